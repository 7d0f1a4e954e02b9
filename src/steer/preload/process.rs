//! This process, if it is a Node that is steered.

use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU64};

use crate::protocol::log::Level;
use crate::protocol::memory::{Journal, Memory};
use crate::protocol::mix;
use crate::protocol::plan::Plan;
use crate::run::Run;
use crate::sys;
use crate::sys::lock::Once;

pub struct Process {
    pub pid: u32,
    pub memory: &'static Memory,
    pub journal: &'static Journal,
    pub plan: Plan,
    /// The one that its main loop asks for.
    pub name: u32,
    /// The scope that has started it, for a token of version 2.
    pub scope: Option<u32>,
    /// A debugger may hold the main thread for any time, which must change nothing.
    pub is_debugged: bool,
    may_read_any_file: bool,
    /// When the last of the delays that it has been given by test is over.
    pub delayed_until: AtomicU64,
    /// Since a loop last gave up the turn, it has started a process or a thread, or sent a signal.
    pub has_disturbed: AtomicBool,
    /// Since then, it has written to a stream or closed one, which may wake any program.
    pub has_written: AtomicBool,
    /// Since then, it has woken another of its loops.
    pub has_woken: AtomicBool,
}

static PROCESS: Once<Process> = Once::new();
static IS_STEERED: AtomicBool = AtomicBool::new(false);

/// `None` in any program but Node, in a child between `fork` and `exec`, and once the run has ended.
#[inline]
pub fn steered() -> Option<&'static Process> {
    PROCESS.get().filter(|_| IS_STEERED.load(Relaxed))
}

/// If so, its monotonic clock stays the virtual one.
pub fn has_been_steered() -> bool {
    HAS_BEEN_STEERED.load(Relaxed)
}

static HAS_BEEN_STEERED: AtomicBool = AtomicBool::new(false);

pub fn set_steered(is_steered: bool) {
    IS_STEERED.store(is_steered, SeqCst);
    HAS_BEEN_STEERED.fetch_or(is_steered, SeqCst);
}

pub fn note_disturbance() {
    steered().inspect(|process| process.has_disturbed.store(true, SeqCst));
}

pub fn note_write() {
    steered().inspect(|process| process.has_written.store(true, SeqCst));
}

pub fn note_waking() {
    steered().inspect(|process| process.has_woken.store(true, SeqCst));
}

impl Process {
    pub fn join(run: &'static Run) -> Option<&'static Self> {
        let journal: &Journal = sys::map_shared(run.library)?;
        // This can run ahead of the constructor that gives Node its arguments.
        let line = sys::read_file("/proc/self/cmdline\0")?;
        let arguments: Vec<&[u8]> = line.split(|&byte| byte == 0).filter(|word| !word.is_empty()).collect();
        let options = sys::variable("NODE_OPTIONS").unwrap_or_default().split(|&byte| byte == b' ');
        let name = match run.parent {
            Some(parent) if parent.pid == sys::parent_id() => parent.name_of_child,
            Some(parent) => name_of(parent.name_of_child, &arguments),
            // As under Turborepo, which runs the same script in each package.
            None => name_of(letters_of(sys::variable("npm_package_name").unwrap_or_default(), 0), &arguments),
        };
        let is_debugged = arguments.iter().copied().chain(options.clone()).any(starts_the_inspector);
        let may_read_any_file = !arguments.iter().copied().chain(options).any(limits_permissions);
        Some(PROCESS.set(Self {
            pid: sys::process_id(),
            memory: run.memory,
            journal,
            plan: journal.token.get().parse().ok()?,
            name,
            scope: run.parent.and_then(|parent| run.memory.scope_handed_to(parent.name_of_child)),
            is_debugged,
            may_read_any_file,
            delayed_until: 0.into(),
            has_disturbed: false.into(),
            has_written: false.into(),
            has_woken: false.into(),
        }))
    }

    /// Has Node load the script, whatever environment it was given. The script takes the option out again.
    pub fn load_script(&self) {
        let ours = self.journal.script_option.get();
        if !ours.is_empty() && self.may_read_any_file {
            let all: Vec<&[u8]> =
                [ours.as_bytes()].into_iter().chain(sys::variable("NODE_OPTIONS")).collect();
            sys::set_variable("NODE_OPTIONS", &all.join(&b' '));
        }
    }

    pub fn logs(&self, level: Level) -> bool {
        self.memory.log_level.load(Relaxed) >= level as u8
    }
}

fn limits_permissions(option: &[u8]) -> bool {
    matches!(option, b"--permission" | b"--experimental-permission")
}

fn starts_the_inspector(option: &[u8]) -> bool {
    matches!(
        option.split(|&byte| byte == b'=').next(),
        Some(b"--inspect" | b"--inspect-brk" | b"--inspect-wait")
    )
}

/// A shell can start several Nodes for one spawn, and those are told apart by their scripts. Other arguments
/// often hold a port or a temporary folder, which would differ in the next run.
fn name_of(name_of_spawn: u32, arguments: &[&[u8]]) -> u32 {
    let script = arguments.iter().skip(1).find(|argument| !argument.starts_with(b"-"));
    letters_of(
        script.and_then(|script| script.rsplit(|&byte| byte == b'/').next()).unwrap_or_default(),
        name_of_spawn,
    )
}

fn letters_of(text: &[u8], salt: u32) -> u32 {
    mix(text.iter().copied().filter(u8::is_ascii_alphabetic).map(u64::from).chain([salt.into()])) as u32
}

#[test]
fn a_name_depends_on_neither_options_nor_folders() {
    let name = |words: &str| name_of(5, &words.split(' ').map(str::as_bytes).collect::<Vec<_>>());
    assert_eq!(name("node /tmp/x1/test.js 8080"), name("node --inspect test.js 9090"));
    assert_ne!(name("node server.js"), name("node client.js"));
}

#[test]
fn a_port_for_the_inspector_does_not_start_it() {
    let options = ["--inspect", "--inspect-brk=0", "--inspect-port=9229", "--inspect-publish-uid=stderr"];
    assert_eq!(options.map(|option| starts_the_inspector(option.as_bytes())), [true, true, false, false]);
}
