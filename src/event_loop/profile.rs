//! The ways in which Node's major versions order callbacks differently.

use std::fmt;
use std::str::FromStr;

/// The major version of Node whose ordering a run follows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// Node 10, as far as it shows what changed in Node 11.
    Node10 = 10,
    /// Node 18, with libuv 1.44.
    Node18 = 18,
    /// Node 20, with libuv 1.46.
    Node20 = 20,
    /// Node 22.
    Node22 = 22,
    /// Node 24.
    Node24 = 24,
    /// Node 26.
    #[default]
    Node26 = 26,
}

use Profile::{Node10, Node18, Node20, Node22, Node24, Node26};

const KIB: usize = 1024;

impl Profile {
    pub(crate) const ALL: [Self; 6] = [Node10, Node18, Node20, Node22, Node24, Node26];

    /// Node 10 drains only after a whole list of timers or batch of immediates.
    pub(crate) fn drains_between_callbacks(self) -> bool {
        self >= Node18
    }

    pub(crate) fn drains_after_main_throws(self) -> bool {
        self >= Node18
    }

    /// V8 and Node leave these for the first poll, and each is followed by a drain. There can be more.
    pub(crate) fn start_up_tasks(self) -> u8 {
        match self {
            Node10 => 0,
            Node18 | Node20 => 1,
            Node22 | Node24 | Node26 => 3,
        }
    }

    /// With the one as check begins. They find work only when a throw made the loop skip an earlier drain.
    pub(crate) fn drains_until_immediates(self, first_turn: bool) -> u8 {
        u8::from(!matches!(self, Node10 | Node26)) + if first_turn { self.start_up_tasks() } else { 0 }
    }

    pub(crate) fn restarts_check_after_last_throws(self) -> bool {
        self >= Node18
    }

    /// Node 10 wraps even a promise in a new one, which makes an `await` take three jobs.
    pub(crate) fn awaits_promises_directly(self) -> bool {
        self >= Node18
    }

    pub(crate) fn unhandled_rejection_is_fatal(self) -> bool {
        self >= Node18
    }

    /// Whether a rejection is still reported when the listener for an earlier one has handled it.
    pub(crate) fn reports_whole_rejection_group(self) -> bool {
        self >= Node20
    }

    /// libuv 1.45 moved the test from after the close phase to after the timers phase.
    pub(crate) fn tests_liveness_after_timers(self) -> bool {
        self >= Node20
    }

    /// Until libuv 1.48 the timers phase went on for as long as the cached clock said it was due.
    pub(crate) fn timers_phase_repeats(self) -> bool {
        self <= Node20
    }

    /// Node 10 gives each list a libuv timer of its own, which keeps its deadline however overdue.
    pub(crate) fn overdue_timers_wait(self) -> bool {
        self >= Node18
    }

    pub(crate) fn warns_of_negative_and_nan_delays(self) -> bool {
        self >= Node24
    }

    /// Until Node 20 the source of an ES module came from the pool.
    pub(crate) fn module_body_runs_in_poll(self) -> bool {
        self <= Node20
    }

    /// How many generations of promise jobs run before a throw in a module's body is uncaught.
    pub(crate) fn jobs_after_module_throws(self) -> u32 {
        match self {
            Node10 | Node18 => 6,
            Node20 => 3,
            _ => 4,
        }
    }

    pub(crate) fn poll_may_wake_early(self) -> bool {
        !matches!(self, Node10 | Node20)
    }

    pub(crate) fn pending_passes_after_poll(self) -> u8 {
        if self >= Node18 { 8 } else { 0 }
    }

    /// From libuv 1.45 a server takes one connection in each poll phase.
    pub(crate) fn accepts_all_at_once(self) -> bool {
        self <= Node18
    }

    /// How much a stream buffers, in either direction, before it pushes back.
    pub(crate) fn high_water_mark(self) -> usize {
        if self >= Node22 { 64 * KIB } else { 16 * KIB }
    }

    /// Whether a large write asks the writer to wait even if the system takes all of it at once.
    pub(crate) fn judges_writes_before_trying(self) -> bool {
        self <= Node20
    }

    /// Up to Node 20, a write that `destroy` cuts short is told that it succeeded.
    pub(crate) fn reports_cancelled_writes(self) -> bool {
        self >= Node22
    }

    /// Up to Node 20, a server that is closed before it has bound its port listens all the same.
    pub(crate) fn close_cancels_listen(self) -> bool {
        self >= Node22
    }

    /// The largest file that is opened, read or written, and closed in a single round trip.
    pub(crate) fn one_trip_limit(self) -> Option<usize> {
        (self >= Node26).then_some(512 * KIB)
    }

    /// How much of a file one round trip moves.
    pub(crate) fn chunk_size(self, promised: bool) -> usize {
        match (self, promised) {
            (Node10, false) => 8 * KIB,
            (Node10, true) => 16 * KIB,
            _ => 512 * KIB,
        }
    }

    /// Node 10's `fs.promises.readFile` ignores the file's size and reads until it gets nothing.
    pub(crate) fn reads_to_the_end(self, promised: bool) -> bool {
        self == Node10 && promised
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (*self as u8).fmt(formatter)
    }
}

impl FromStr for Profile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|profile| profile.to_string() == text)
            .ok_or_else(|| "evloop models Node 10, 18, 20, 22, 24 and 26".to_owned())
    }
}
