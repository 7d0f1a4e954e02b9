//! What `os` tells of the machine. It is read once, so that all the runs of a search agree.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::system;

/// Where a system lacks one of these, its text is empty.
const FILES: [(&str, &str); 10] = [
    ("hostname", "/proc/sys/kernel/hostname"),
    ("release", "/proc/sys/kernel/osrelease"),
    ("version", "/proc/sys/kernel/version"),
    ("memory", "/proc/meminfo"),
    ("processors", "/proc/cpuinfo"),
    ("times", "/proc/stat"),
    ("load", "/proc/loadavg"),
    ("uptime", "/proc/uptime"),
    ("status", "/proc/self/status"),
    ("users", "/etc/passwd"),
];

pub(super) fn describe() -> HashMap<&'static str, String> {
    static FACTS: LazyLock<HashMap<&str, String>> = LazyLock::new(|| {
        let (machine, parallelism) = system::machine();
        let text_of = |path| String::from_utf8(system::read(path).ok()?).ok();
        let files = FILES.map(|(name, path)| (name, text_of(path).unwrap_or_default()));
        let rest = [("machine", machine), ("parallelism", parallelism.to_string())];
        files.into_iter().chain(rest).collect()
    });
    FACTS.clone()
}
