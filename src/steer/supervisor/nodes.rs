//! Words for the user on a Node that evloop does not know, or has not reached.

use crate::steer::protocol::message::{ASSUMPTIONS, Unknown};

pub(super) fn unknown(pid: u32, Unknown { v8, libuv, is_steered, broken_assumption }: Unknown) -> String {
    let [_, major, minor, _] = libuv.to_be_bytes();
    let path = std::fs::read_link(format!("/proc/{pid}/exe")).unwrap_or_default();
    let fate = if is_steered { "was steered all the same" } else { "ran on its own timing" };
    let why = match broken_assumption {
        Some(index) => format!("Its libuv does not {}", ASSUMPTIONS[usize::from(index)]),
        None => "evloop knows Node 18 to 26".to_owned(),
    };
    format!("{} has V8 {v8} and libuv {major}.{minor}, and {fate}. {why}", path.display())
}

pub(super) fn unreached(command: &str) -> String {
    format!(
        "`{command}` ran on its own timing. evloop cannot reach a Node that is linked with musl or fully static, that \
         runs as another user or in another namespace, or whose `LD_PRELOAD` a static program has removed"
    )
}
