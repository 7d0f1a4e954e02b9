//! The one virtual clock of a run. No reading is earlier than one before it, whichever process made that.
//!
//! It stands while a loop has the turn, unless that loop moves it. While something real is awaited, it runs.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::SeqCst;

use super::timing::SOCKET_CALLBACK;
use super::{NEVER, SECOND, US};

/// When evloop has not been heard of for this long, it has been stopped or killed, and the clock runs by itself.
const LONGEST_SILENCE: u64 = 2 * SECOND;

#[repr(C)]
#[derive(Default)]
pub struct SharedClock {
    now: AtomicU64,
    /// While it runs, it is the real clock plus `offset`, up to `limit`. Offsets wrap around.
    offset: AtomicU64,
    limit: AtomicU64,
    /// The real time and the offset at which evloop was last heard of.
    heartbeat: AtomicU64,
    heartbeat_offset: AtomicU64,
    latest_fine_reading: AtomicU64,
    latest_date: AtomicU64,
}

impl SharedClock {
    /// The latest time that anyone has seen.
    pub fn now(&self) -> u64 {
        self.now.load(SeqCst)
    }

    pub fn advance_to(&self, time: u64) {
        self.now.fetch_max(time, SeqCst);
    }

    /// For whoever does not take turns.
    pub fn read(&self, real: u64) -> u64 {
        let time = match self.limit.load(SeqCst) {
            NEVER => real.wrapping_add(self.offset.load(SeqCst)),
            _ if real > self.heartbeat.load(SeqCst) + LONGEST_SILENCE => {
                (real - LONGEST_SILENCE).wrapping_add(self.heartbeat_offset.load(SeqCst))
            }
            0 => return self.now(),
            limit => limit.min(real.wrapping_add(self.offset.load(SeqCst))),
        };
        self.now.fetch_max(time, SeqCst).max(time)
    }

    /// Makes a reading later than all before it, since programs expect a duration to be above zero.
    pub fn distinct(&self, time: u64) -> u64 {
        raise(&self.latest_fine_reading, |latest| time.max(latest + 1))
    }

    /// The same for the date in another program, which may keep only microseconds. It gets no further ahead than a
    /// loop moves as it hears from that program.
    pub fn distinct_date(&self, time: u64) -> u64 {
        raise(&self.latest_date, |latest| {
            time.max(latest + if latest < time + SOCKET_CALLBACK { US } else { 1 })
        })
    }

    pub fn run(&self, offset: u64, limit: u64) {
        self.offset.store(offset, SeqCst);
        self.limit.store(limit, SeqCst);
    }

    pub fn runs(&self) -> bool {
        self.limit.load(SeqCst) != 0
    }

    pub fn stop(&self) {
        self.limit.store(0, SeqCst);
    }

    /// For the processes that outlive the run.
    pub fn run_for_ever(&self, real: u64) {
        if self.limit.load(SeqCst) != NEVER {
            self.run(self.read(real).wrapping_sub(real), NEVER);
        }
    }

    pub fn beat(&self, real: u64) {
        self.heartbeat_offset.store(self.now().wrapping_sub(real), SeqCst);
        self.heartbeat.store(real, SeqCst);
    }
}

fn raise(latest: &AtomicU64, next: impl Fn(u64) -> u64) -> u64 {
    next(latest.fetch_update(SeqCst, SeqCst, |latest| Some(next(latest))).unwrap_or_default())
}

#[test]
fn it_stands_runs_to_its_limit_and_goes_on_without_evloop() {
    let clock = SharedClock::default();
    clock.advance_to(500);
    clock.beat(1000);
    assert_eq!(clock.read(1100), 500);
    clock.run(500_u64.wrapping_sub(1100), 800);
    assert_eq!([1200, 1150, 1900].map(|real| clock.read(real)), [600, 600, 800]);
    clock.stop();
    clock.beat(2000);
    assert_eq!([3000, 2007 + LONGEST_SILENCE].map(|real| clock.read(real)), [800, 807]);
    assert_eq!([900, 900, 950].map(|time| clock.distinct(time)), [900, 901, 950]);
}
