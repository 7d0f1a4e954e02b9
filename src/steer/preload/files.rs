//! Sees that a file gets a stamp which stands for the present virtual time.

use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicU32, AtomicU64};

use crate::protocol::memory::Memory;
use crate::protocol::{MS, US};
use crate::run;
use crate::sys::numbers::{CLOCK_REALTIME, CLOCK_REALTIME_COARSE};
use crate::sys::{self, read_clock};

/// For the next tick. A busy virtual machine misses several, and the real clock can be set back.
const LONGEST_WAIT: u64 = 200 * MS;

/// How many threads of this process are.
static AWAITING_A_TICK: AtomicU32 = AtomicU32::new(0);

pub fn is_awaiting_a_tick() -> bool {
    AWAITING_A_TICK.load(SeqCst) > 0
}

/// Before this process changes a file, or has another program do so. If a file has been stamped in this tick of the
/// kernel's clock at an earlier virtual time, it waits for the next.
pub fn prepare(memory: &Memory) {
    let (tick, real) = (|| read_clock(CLOCK_REALTIME_COARSE), sys::real_time());
    let time = memory.wall_time(memory.clock.read(real));
    let from = memory.file_times.note_clock(tick(), read_clock(CLOCK_REALTIME), time, memory.clock.runs());
    while !memory.clock.runs()
        && tick() < from
        && !raise_stamps_to(from)
        && sys::real_time() < real + LONGEST_WAIT
    {
        AWAITING_A_TICK.fetch_add(1, SeqCst);
        sys::nap(200 * US);
        AWAITING_A_TICK.fetch_sub(1, SeqCst);
    }
}

/// From Linux 6.13 on, a file whose times have been read gets its next stamp from the fine clock, and no file gets an
/// earlier one after that. So touching the run's own file saves the wait for a tick. Tells whether it has.
fn raise_stamps_to(stamp: u64) -> bool {
    static LATEST: AtomicU64 = AtomicU64::new(0);
    let touches = || run::current().and_then(|run| sys::touch(run.library)).unwrap_or(0);
    // The first touch in a tick may only bring the file up to that tick.
    for _ in 0..2 {
        if LATEST.load(SeqCst) < stamp {
            LATEST.fetch_max(touches(), SeqCst);
        }
    }
    LATEST.load(SeqCst) >= stamp
}

pub fn change<T>(memory: &Memory, change: impl FnOnce() -> T) -> T {
    prepare(memory);
    let result = change();
    memory.file_times.note_change(read_clock(CLOCK_REALTIME));
    result
}
