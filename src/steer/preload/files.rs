//! Sees that a file gets a stamp which stands for the present virtual time.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::SeqCst;

use crate::protocol::memory::Memory;
use crate::protocol::{MS, US};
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
    while !memory.clock.runs() && tick() < from && sys::real_time() < real + LONGEST_WAIT {
        AWAITING_A_TICK.fetch_add(1, SeqCst);
        sys::nap(200 * US);
        AWAITING_A_TICK.fetch_sub(1, SeqCst);
    }
}

pub fn change<T>(memory: &Memory, change: impl FnOnce() -> T) -> T {
    prepare(memory);
    let result = change();
    memory.file_times.note_change(read_clock(CLOCK_REALTIME));
    result
}
