//! The memory that all the processes of a run share, as an array of 64-bit words.

use std::ops::Range;

/// Written by evloop before the command starts.
pub const REAL_TIME: usize = 0;
pub const LOG_LEVEL: usize = 1;
/// In bytes.
pub const PLAN_LENGTH: usize = 2;
/// The virtual monotonic clock as the run starts, and what the wall clock adds to it.
pub const START: usize = 3;
pub const WALL_OFFSET: usize = 4;

/// The latest virtual time that any loop has reached.
pub const FRONTIER: usize = 8;
/// All the time that has passed without being waited for.
pub const SKIPPED: usize = 16;
/// In words.
pub const LOG_LENGTH: usize = 24;
pub const FILE_TIMES_LENGTH: usize = 32;
/// The real time at which the latest change of a file had ended.
pub const LAST_FILE_CHANGE: usize = 33;
/// How many calls of `connect` are under way.
pub const CONNECTING: usize = 40;
/// A bit for each `Outside` that has had a part in the run.
pub const OUTSIDE: usize = 48;

const fn after(before: Range<usize>, words: usize) -> Range<usize> {
    before.end..before.end + words
}

/// A bit for each process id. Pages that are never touched take no memory.
pub const STEERED: Range<usize> = after(0..512, 1 << 16);
/// For each TCP port, two words on the steered server there, and one on the steered client.
pub const LISTENERS: Range<usize> = after(STEERED, 2 << 16);
pub const CLIENTS: Range<usize> = after(LISTENERS, 1 << 16);
pub const FILE_TIMES: Range<usize> = after(CLIENTS, 1 << 22);
pub const SET_TIMES: Range<usize> = after(FILE_TIMES, 1 << 20);
pub const PATH_TIMES: Range<usize> = after(SET_TIMES, 1 << 16);
pub const PLAN: Range<usize> = after(PATH_TIMES, 1 << 23);
pub const LOG: Range<usize> = after(PLAN, 1 << 25);
pub const WORDS: usize = LOG.end;

/// Something whose timing evloop does not control.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outside {
    Socket,
    Input,
    Child,
    Thread,
    Job,
    /// One so long that the clock followed the real one.
    Turn,
}

impl Outside {
    pub const ALL: [Self; 6] = [Self::Socket, Self::Input, Self::Child, Self::Thread, Self::Job, Self::Turn];

    pub fn bit(self) -> u64 {
        1 << self as u32
    }
}
