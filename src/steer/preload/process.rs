//! This process's part in a run, and how it passes that on to its children.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::memory::Memory;
use crate::protocol::log::Level;
use crate::protocol::plan::Plan;
use crate::protocol::{Invitation, VARIABLE, layout, mix, without_library};
use crate::sys;

pub struct Process {
    pub invitation: Invitation,
    pub memory: Memory,
    pub plan: Plan,
    pub skips_time: bool,
    /// The versions of V8 and libuv.
    pub versions: (u32, u32),
    /// A debugger may hold the main thread for any time, which must change nothing.
    pub is_debugged: bool,
    /// The latest virtual time of any loop here.
    pub latest: AtomicU64,
    /// The virtual time of the latest change to any file that it has touched.
    pub heard: AtomicU64,
    pub loops: AtomicU32,
    log_level: u64,
}

static PROCESS: OnceLock<Process> = OnceLock::new();
static IS_STEERED: AtomicBool = AtomicBool::new(false);

/// `None` in any program but Node, and in a child between `fork` and `exec`.
#[inline]
pub fn steered() -> Option<&'static Process> {
    PROCESS.get().filter(|_| IS_STEERED.load(SeqCst))
}

pub fn set_steered(is_steered: bool) {
    IS_STEERED.store(is_steered, SeqCst);
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Process {
    /// Gives the process and the name that its main loop should ask for, if it is a Node in a run.
    pub fn join() -> Option<(&'static Self, u32)> {
        let (versions, invitation) =
            (sys::node_versions()?, Invitation::parse(&std::env::var(VARIABLE).ok()?)?);
        let memory = Memory::open(&invitation.memory)?;
        // This can run ahead of the constructor that gives Rust its arguments.
        let line = String::from_utf8_lossy(&std::fs::read("/proc/self/cmdline").ok()?).into_owned();
        let arguments: Vec<String> = line.split_terminator('\0').map(str::to_owned).collect();
        let options = std::env::var("NODE_OPTIONS").unwrap_or_default();
        let process = Self {
            plan: memory.plan()?,
            skips_time: memory.get(layout::REAL_TIME) == 0,
            log_level: memory.get(layout::LOG_LEVEL),
            is_debugged: arguments.iter().chain([&options]).any(|words| words.contains("--inspect")),
            latest: 0.into(),
            heard: 0.into(),
            loops: 0.into(),
            invitation,
            memory,
            versions,
        };
        let is_direct = std::os::unix::process::parent_id() == process.invitation.spawner;
        let name = name_of(process.invitation.lineage, &arguments, is_direct);
        Some((PROCESS.get_or_init(|| process), name))
    }

    /// The program sees the environment that it would have had. Its children get these back.
    pub fn hide_from_the_environment(&self) {
        sys::set_variable(VARIABLE, "");
        sys::set_variable("LD_PRELOAD", &without_library(&std::env::var("LD_PRELOAD").unwrap_or_default()));
    }

    pub fn logs(&self, level: Level) -> bool {
        self.log_level >= level as u64
    }

    /// The two entries that a child's environment needs, given its own `LD_PRELOAD`.
    pub fn variables_for_child(&self, spawner: u32, lineage: u32, preload: &str) -> [String; 2] {
        let invitation = Invitation { spawner, lineage, ..self.invitation.clone() };
        [format!("{VARIABLE}={}", invitation.words()), format!("LD_PRELOAD={}", invitation.preload(preload))]
    }
}

/// Also between `fork` and `exec`.
pub fn joined() -> Option<&'static Process> {
    PROCESS.get()
}

/// A shell can start several Nodes for one spawn, and those are told apart by their scripts. Other arguments
/// often hold a port or a temporary folder, which would differ in the next run.
fn name_of(lineage: u32, arguments: &[String], is_direct: bool) -> u32 {
    if is_direct {
        return lineage;
    }
    let script = arguments.iter().skip(1).find(|argument| !argument.starts_with('-'));
    let file = script.and_then(|script| script.rsplit('/').next()).unwrap_or_default();
    mix(file.bytes().filter(u8::is_ascii_alphabetic).map(u64::from).chain([lineage.into()])) as u32
}

#[test]
fn a_name_depends_on_neither_options_nor_folders() {
    let name = |words: &str| name_of(5, &words.split(' ').map(str::to_owned).collect::<Vec<_>>(), false);
    assert_eq!(name("node /tmp/x1/test.js 8080"), name("node --inspect test.js 9090"));
    assert_ne!(name("node server.js"), name("node client.js"));
}
