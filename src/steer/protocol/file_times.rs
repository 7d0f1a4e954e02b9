//! Makes the times of files agree with the virtual wall clock. On disk they stay real.
//!
//! A table says, for each stretch of real time, where the virtual clock stood or from where it ran.

use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use super::{MS, mix};

/// A stamp may be off by less than this. The kernel's own are up to 10 ms behind.
const RESOLUTION: u64 = 2 * MS;

#[repr(C)]
pub struct FileTimes<const N: usize> {
    length: AtomicUsize,
    /// No file has a real stamp later than this, unless it was changed while the clock ran.
    latest_change: AtomicU64,
    stretches: [Slot; N],
    /// By their hash, the stamps that programs have set themselves, and that are virtual already.
    set: [AtomicU64; N],
}

#[repr(C)]
#[derive(Default)]
struct Slot {
    from: AtomicU64,
    time: AtomicU64,
    runs: AtomicBool,
}

#[derive(Clone, Copy)]
struct Stretch {
    from: u64,
    time: u64,
    runs: bool,
}

impl Slot {
    /// One that is still being written has not begun.
    fn get(&self) -> Stretch {
        match self.from.load(SeqCst) {
            0 => Stretch { from: u64::MAX, time: u64::MAX, runs: false },
            from => Stretch { from, time: self.time.load(SeqCst), runs: self.runs.load(SeqCst) },
        }
    }
}

impl Stretch {
    fn at(self, real: u64) -> u64 {
        self.time.saturating_add(if self.runs { real.saturating_sub(self.from) } else { 0 })
    }
}

impl<const N: usize> FileTimes<N> {
    fn all(&self) -> &[Slot] {
        &self.stretches[..N.min(self.length.load(SeqCst))]
    }

    fn last(&self) -> Option<Stretch> {
        self.all().iter().rev().map(Slot::get).find(|stretch| stretch.from != u64::MAX)
    }

    pub fn note_change(&self, real: u64) {
        self.latest_change.fetch_max(real, SeqCst);
    }

    /// The virtual wall clock stands at `time`, or `runs` from there. `tick` is the stamp that a change would get now,
    /// and `real` the fine clock. Gives the tick from which stamps are right, which is later if this one is taken.
    pub fn note_clock(&self, tick: u64, real: u64, time: u64, runs: bool) -> u64 {
        let last = self.last();
        if let Some(last) = last.filter(|last| last.runs == runs && last.at(real).abs_diff(time) < RESOLUTION)
        {
            return last.from;
        }
        let earliest = last.map_or(0, |last| if last.runs { real } else { last.from });
        let from = (if runs { real } else { tick }).max(earliest).max(self.latest_change.load(SeqCst) + 1);
        // A stretch in which nothing has been stamped gives way.
        let unused = self.all().last().filter(|slot| slot.get().from == from);
        if let Some(slot) = unused.or_else(|| self.stretches.get(self.length.fetch_add(1, SeqCst))) {
            slot.time.store(time, SeqCst);
            slot.runs.store(runs, SeqCst);
            slot.from.store(from, SeqCst);
        }
        from
    }

    pub fn runs(&self) -> bool {
        self.last().is_some_and(|last| last.runs)
    }

    /// `real` and `now` are the two wall clocks.
    pub fn to_virtual(&self, stamp: u64, real: u64, now: u64) -> u64 {
        let all = self.all();
        let next = all.partition_point(|slot| slot.get().from <= stamp);
        if next == 0 || stamp > real || self.slot_for(stamp).load(SeqCst) == stamp {
            return stamp;
        }
        all[next - 1].get().at(stamp).min(all.get(next).map_or(now, |slot| slot.get().time)).min(now)
    }

    /// The stamp to store for a time that a program sets. One that it has copied from another file becomes real again.
    pub fn to_stored(&self, time: u64, real: u64, now: u64) -> u64 {
        let all = self.all();
        let stretch = all[..all.partition_point(|slot| slot.get().time <= time)].last().map(Slot::get);
        let stamp = stretch.map(|stretch| stretch.from + if stretch.runs { time - stretch.time } else { 0 });
        stamp.filter(|&stamp| time <= now && self.to_virtual(stamp, real, u64::MAX) == time).unwrap_or_else(
            || {
                self.slot_for(time).store(time, SeqCst);
                time
            },
        )
    }

    fn slot_for(&self, stamp: u64) -> &AtomicU64 {
        &self.set[mix([stamp]) as usize % N]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LATER: u64 = 1 << 50;

    fn table() -> FileTimes<8> {
        FileTimes {
            length: 0.into(),
            latest_change: 0.into(),
            stretches: <_>::default(),
            set: <_>::default(),
        }
    }

    #[test]
    fn a_stamp_gets_the_time_of_its_stretch() {
        let times = table();
        for (real, time, runs) in [(1000, 9000, false), (2000, 9500, true), (3000, 9800, false)] {
            times.note_clock(real * MS, real * MS, time * MS, runs);
        }
        let shown =
            [900, 1000, 1999, 2100, 2900, 3500].map(|ms| times.to_virtual(ms * MS, LATER, LATER) / MS);
        assert_eq!(shown, [900, 9000, 9000, 9600, 9800, 9800]);
    }

    #[test]
    fn a_tick_that_has_stamped_a_file_keeps_its_time() {
        let times = table();
        assert_eq!(times.note_clock(1000 * MS, 1001 * MS, 8000 * MS, false), 1000 * MS);
        assert_eq!(times.note_clock(1000 * MS, 1001 * MS, 9000 * MS, false), 1000 * MS);
        times.note_change(1002 * MS);
        assert_eq!(times.note_clock(1000 * MS, 1003 * MS, 9001 * MS, false), 1000 * MS);
        assert!(times.note_clock(1000 * MS, 1003 * MS, 9500 * MS, false) > 1002 * MS);
        assert_eq!(times.to_virtual(1002 * MS, LATER, LATER), 9000 * MS);
    }

    #[test]
    fn a_time_that_is_set_is_read_back_and_changes_no_other() {
        let times = table();
        times.note_clock(1000 * MS, 1000 * MS, 9000 * MS, false);
        assert_eq!(times.to_stored(9000 * MS, LATER, LATER), 1000 * MS);
        for time in [500 * MS, 1500 * MS, 9000 * MS, 9007 * MS] {
            assert_eq!(times.to_virtual(times.to_stored(time, LATER, LATER), LATER, LATER), time);
        }
        assert_eq!(times.to_virtual(1001 * MS, LATER, LATER), 9000 * MS);
    }
}
