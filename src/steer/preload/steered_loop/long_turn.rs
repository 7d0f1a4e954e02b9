//! Lets the clock follow the real one in a turn that would otherwise hardly ever end, such as one that works until a
//! deadline.

use core::sync::atomic::Ordering::SeqCst;

use super::SteeredLoop;
use crate::protocol::memory::Outside;
use crate::protocol::{MS, SECOND};
use crate::sys;

const LOOK_EVERY: u64 = 10 * MS;
/// That is a turn which has computed for this long and keeps reading the clock, or any that is very long.
const LONG_COMPUTATION: u64 = 250 * MS;
const LONG_TURN: u64 = 4 * SECOND;
/// A collection also keeps reading the clock, but not for this many looks in a row.
const LOOKS_AT_A_WATCHER: u32 = 8;

#[derive(Default)]
pub(super) struct LongTurn {
    /// The real time of the next look, and the processor time at the first.
    next_look: u64,
    processor_time: Option<u64>,
    watched_looks: u32,
    /// The real time up to which the clock has followed.
    followed: Option<u64>,
}

impl SteeredLoop {
    pub(super) fn begin_turn(&mut self) {
        let now = sys::real_time();
        self.clock.begin_turn();
        self.owner.last_poll.store(now, SeqCst);
        self.long_turn = LongTurn { next_look: now + LOOK_EVERY, ..LongTurn::default() };
    }

    /// That much real time has gone to others.
    pub(super) fn leave_out_of_turn(&mut self, length: u64) {
        self.owner.last_poll.fetch_add(length, SeqCst);
        self.long_turn.followed = self.long_turn.followed.map(|followed| followed + length);
    }

    pub(super) fn follow_long_turn(&mut self) {
        let (now, own) = (sys::real_time(), &mut self.long_turn);
        if let Some(followed) = &mut own.followed {
            let passed = now.saturating_sub(core::mem::replace(followed, now));
            self.busy_step(|clock| clock.drift_to(clock.now() + passed));
        } else if now >= own.next_look && !self.process.is_debugged {
            let used = sys::processor_time(self.owner.thread);
            let has_computed = used - *own.processor_time.get_or_insert(used) > LONG_COMPUTATION;
            own.watched_looks = if self.clock.is_watched() { own.watched_looks + 1 } else { 0 };
            let is_long = (has_computed && own.watched_looks >= LOOKS_AT_A_WATCHER)
                || now.saturating_sub(self.owner.last_poll.load(SeqCst)) > LONG_TURN;
            (own.next_look, own.followed) = (now + LOOK_EVERY, is_long.then_some(now));
            if is_long {
                self.process.memory.note(Outside::Turn);
            }
        }
    }
}
