//! The numbers that give a token its meaning. Changing one needs a new version of the token.
//!
//! A calm run is that of a machine on which computing is free and each step outside JavaScript takes about what it
//! takes on an idle laptop. Other tuned numbers only decide how long evloop really waits, and stand where they are used.

use super::plan::{Choice, Kind, Scatter};
use super::{MS, US};

// What steps take on the calm schedule.

/// A job's trip to the pool and back, which is about that of `fs.stat`.
pub const TRIP: u64 = 70 * US;
/// A turn that does not sleep. It is above zero, or a chain of immediates would keep timers from falling due.
pub const TURN: u64 = 4 * US;
/// The callback of a socket or a pipe. It is longer than a trip, as parsing a request is.
pub const SOCKET_CALLBACK: u64 = 100 * US;
/// From a message to the waking of the loop that it is for: a switch between threads.
pub const WAKING: u64 = 20 * US;
/// Hearing of a child's exit. No child comes and goes within one millisecond of `Date`.
pub const CHILD_EXIT: u64 = MS;
/// The start of a worker and of a Node, at their quickest. Tests count on a short timer coming first.
pub const WORKER_START: u64 = 10 * MS;
pub const NODE_START: u64 = 20 * MS;
/// In version 2, the rest of a worker's turn once it has posted a message. Its parent has woken before that is over.
pub const AFTER_A_POST: u64 = 2 * WAKING;

// Where milliseconds begin.

/// Where in its millisecond a loop's clock starts, and is after a long sleep. Runs that have drifted apart, as when an
/// earlier delay is left out, then go on alike. It is early, so that a script's timers share a millisecond.
pub const USUAL_PHASE: u64 = 100 * US;
/// Moving to that phase adds up to 1 ms, which is at most a fifth of a sleep this long.
pub const LONG_SLEEP: u64 = 5 * MS;
/// The wall clock's milliseconds begin just after the loop's. Only an early timer can tell.
pub const WALL_LAG: u64 = US / 2;

// How loops take turns.

/// How far a loop moves the clock before the others are looked at again. It is the grain of Node's timers.
pub const QUANTUM: u64 = MS;
/// The step of a busy wait beside another one. With their usual step, the two would do little but take turns.
pub const CONTENDED_STEP: u64 = 100 * US;

// Busy waits. V8 reads the clock a varying number of times, so the first readings must be free.

/// Loading a large module graph stays below this many readings from one place in one turn.
pub const FREE_READINGS: u32 = 5000;
/// After those, a reading takes about as long as it really does.
pub const READINGS_IN_A_MICROSECOND: u32 = 10;
/// A loop that asks about one path, or wakes itself, this often at one instant is waiting for something.
pub const FREE_REPEATS: u32 = 1000;

// How choices are numbered.

/// A reading of the loop's clock this many bytes below the frame of `uv_run` is Node's own, as it runs the timers
/// that are due, and one below that is for a new timer. Only the latter count in a choice's first number, since any
/// delay changes how many of the former there are. They lie about 500 and over 2,000 bytes deep in Node 18 to 26.
pub const NATIVE_FRAMES: usize = 1024;
/// Later readings of `Date` since a timer was set are no choices, or a busy wait would be thousands.
pub const MOST_DATES: u32 = 8;
/// In version 2, neither are a resource's later jobs and events in one test, which keeps the log in bounds.
pub const MOST_STEPS: u32 = 1000;
/// In version 2, the number of the message that tells of a worker's exit.
pub const WORKER_EXIT: u32 = 9999;
/// Likewise, that of a worker's stalls after it has posted a message, and how many of its messages have one.
pub const WORKER_POST: u32 = 9998;
pub const MOST_POSTS: u32 = 6;

// The network's pieces, in bytes.

/// A packet on the loopback of macOS, and the buffer of its pipes.
pub const PIECE: u32 = 16 << 10;
/// The buffer from which macOS sends on a TCP socket, `net.inet.tcp.sendspace`.
pub const SEND_BUFFER: u32 = 128 << 10;
/// The second number of a write's choice is this for a pipe, and 0 for a TCP socket.
pub const OF_A_PIPE: u32 = 1;

// What a seed does.

/// A seed is rough only with the first few choices of a kind, so that a snippet takes all its orders and a suite
/// still keeps within its timeouts.
const FIRST_FEW: u32 = 24;

/// Seeds come in three sets: few long delays, some of any length, and many. Between them, these shares and lengths
/// reached the most orders that `explore` lists for generated programs.
pub fn scatter_of_seed(seed: u64, choice: Choice) -> Scatter {
    let is_first = choice.origin.number < FIRST_FEW && choice.step < FIRST_FEW;
    let pick = |options: [u32; 3]| options[(seed % 3) as usize];
    let (in_a_thousand, shortest, longest) = match (choice.kind, is_first) {
        (Kind::JobWaits | Kind::JobTakes | Kind::Ready | Kind::Message, true) => {
            (pick([60, 250, 800]), pick([1000, 100, 60]), pick([4000, 9000, 9000]))
        }
        (Kind::JobWaits | Kind::JobTakes | Kind::Ready | Kind::Message, false) => (150, 20, 1000),
        (Kind::Stall, true) if choice.step == 0 => (pick([350, 350, 250]), pick([700, 50, 50]), 5000),
        (Kind::Stall | Kind::StallAtSubmit, true) => (pick([110, 150, 350]), 70, pick([5000, 2800, 3400])),
        (Kind::Stall | Kind::StallAtSubmit, false) => (20, 20, 1000),
        (Kind::EarlyTimer, true) => (pick([300, 0, 0]), 1, 1),
        _ => (0, 0, 0),
    };
    Scatter { kinds: u32::MAX, in_a_thousand, shortest, longest }
}

/// The first time at or after `earliest` that is at the usual phase.
pub fn at_usual_phase(earliest: u64) -> u64 {
    earliest.saturating_sub(USUAL_PHASE).next_multiple_of(MS) + USUAL_PHASE
}
