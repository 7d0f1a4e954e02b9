//! Makes the times of files agree with the virtual clock. The files themselves keep their real times.
//!
//! A table pairs ticks of the real clock that stamps files with the virtual wall clock. The first change
//! of a file in a tick adds an entry, and so does a loop that waits while another program may make one.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::memory::Memory;
use crate::protocol::{MS, US, layout, mix};
use crate::sys;

/// Changes that are further apart on the virtual clock get different ticks. A real tick is up to 10 ms.
const RESOLUTION: u64 = 2 * MS;
const LONGEST_TICK: u64 = 10 * MS;
/// For the next tick. A busy virtual machine misses several, and the real clock can be set back.
const LONGEST_WAIT: u64 = 200 * MS;

/// How many threads of this process are.
static AWAITING_A_TICK: AtomicU64 = AtomicU64::new(0);

#[derive(Debug, Clone, Copy)]
struct Entry {
    tick: u64,
    virtual_time: u64,
    /// The real time at which the last change that it covers had ended. A busy disk can hold one up for long.
    end: u64,
}

fn table(memory: Memory) -> &'static [[AtomicU64; 3]] {
    let all = memory.part(layout::FILE_TIMES).as_chunks().0;
    &all[..all.len().min(memory.get(layout::FILE_TIMES_LENGTH) as usize)]
}

/// One that is still being written counts as the latest.
fn read([tick, virtual_time, end]: &[AtomicU64; 3]) -> Entry {
    let tick = Some(tick.load(SeqCst)).filter(|&tick| tick != 0).unwrap_or(u64::MAX);
    Entry { tick, virtual_time: virtual_time.load(SeqCst), end: end.load(SeqCst) }
}

fn tick() -> u64 {
    sys::read_clock(sys::CLOCK_REALTIME_COARSE)
}

pub fn is_awaiting_a_tick() -> bool {
    AWAITING_A_TICK.load(SeqCst) > 0
}

/// Changes a file, at a time of the virtual wall clock.
pub fn change<T>(memory: Memory, virtual_time: u64, change: impl FnOnce() -> T) -> T {
    sys::keeping_errno(|| {
        let is_later =
            table(memory).last().is_some_and(|last| virtual_time >= read(last).virtual_time + RESOLUTION);
        let stamped = memory.get(layout::LAST_FILE_CHANGE).min(tick() + LONGEST_WAIT);
        while is_later && tick() <= stamped {
            AWAITING_A_TICK.fetch_add(1, SeqCst);
            sys::nap(200 * US);
            AWAITING_A_TICK.fetch_sub(1, SeqCst);
        }
        note(memory, virtual_time);
    });
    let (first, result) = (table(memory).len().saturating_sub(1), change());
    sys::keeping_errno(|| {
        // The call may have ended in a later tick, and since Linux 6.13 a stamp can be finer than the ticks.
        add_entry(memory, tick(), virtual_time);
        let now = sys::read_clock(sys::CLOCK_REALTIME);
        table(memory)[first..].iter().for_each(|[.., end]| _ = end.fetch_max(now, SeqCst));
        memory.word(layout::LAST_FILE_CHANGE).fetch_max(now, SeqCst);
    });
    result
}

/// Unless the entry would take over the stamp of an earlier change.
pub fn note(memory: Memory, virtual_time: u64) {
    Some(tick())
        .filter(|&tick| tick > memory.get(layout::LAST_FILE_CHANGE))
        .into_iter()
        .for_each(|tick| add_entry(memory, tick, virtual_time));
}

fn add_entry(memory: Memory, tick: u64, virtual_time: u64) {
    if table(memory).last().is_none_or(|last| read(last).tick < tick) {
        let index = memory.word(layout::FILE_TIMES_LENGTH).fetch_add(1, SeqCst) as usize;
        if let Some([own_tick, own_time, _]) = table(memory).get(index) {
            own_time.store(virtual_time, SeqCst);
            own_tick.store(tick, SeqCst);
        }
    }
}

/// The program gives a file this time itself, so it is a virtual one already.
pub fn note_set(memory: Memory, stamp: u64) {
    slot_for(memory, stamp).store(stamp, SeqCst);
}

fn slot_for(memory: Memory, stamp: u64) -> &'static AtomicU64 {
    &memory.part(layout::SET_TIMES)[mix([stamp]) as usize % layout::SET_TIMES.len()]
}

/// `latest` is the virtual wall clock now.
pub fn to_virtual(memory: Memory, stamp: u64, latest: u64) -> u64 {
    let table = table(memory);
    let before = table.partition_point(|entry| read(entry).tick <= stamp).checked_sub(1);
    let is_of_the_run = |_: &usize| {
        stamp <= sys::read_clock(sys::CLOCK_REALTIME) && slot_for(memory, stamp).load(SeqCst) != stamp
    };
    before.filter(is_of_the_run).map_or(stamp, |index| read(&table[index]).translate(stamp).min(latest))
}

impl Entry {
    /// A later tick with no entry is of another program's change, while time passed at the real pace.
    fn translate(self, stamp: u64) -> u64 {
        self.virtual_time + stamp.saturating_sub(self.end.max(self.tick + LONGEST_TICK))
    }
}

#[test]
fn a_stamp_gets_the_virtual_time_of_its_tick() {
    let entry = Entry { tick: 1000 * MS, virtual_time: 9000 * MS, end: 0 };
    assert_eq!([1000, 1003, 1510].map(|ms| entry.translate(ms * MS) / MS), [9000, 9000, 9500]);
}

#[test]
fn a_slow_call_takes_no_virtual_time() {
    let entry = Entry { tick: 1000 * MS, virtual_time: 9000 * MS, end: 1300 * MS };
    assert_eq!(entry.translate(1290 * MS), 9000 * MS);
}
