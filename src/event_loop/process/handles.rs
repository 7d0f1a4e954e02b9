//! Timers and immediates as a program holds them. A handle outlives its timer, since `refresh` revives it.

use super::Process;
use crate::event_loop::{ImmediateId, Operation, Task, TimerId, TimerSpec};

const MAX_DELAY_MS: f64 = i32::MAX as f64;

#[derive(Debug, Clone, Copy)]
pub(crate) struct TimerHandle {
    id: TimerId,
    ms: u32,
    repeats: bool,
    referenced: bool,
    state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Armed,
    Cleared,
    /// Node can still revive such a timer, though it has no callback left to run.
    ClearedAfterFiring,
}

impl TimerHandle {
    pub fn has_ref(self) -> bool {
        self.referenced
    }

    pub fn is_cleared(self) -> bool {
        self.state != State::Armed
    }

    /// For a guest to keep in an object of its own: the id, the duration and four bits.
    #[inline]
    pub fn pack(self) -> (u64, u32, u8) {
        let flags = (self.state as u8) << 2 | u8::from(self.referenced) << 1 | u8::from(self.repeats);
        (self.id.to_bits(), self.ms, flags)
    }

    #[inline]
    pub fn unpack(id: u64, ms: u32, flags: u8) -> Self {
        let state = match flags >> 2 {
            0 => State::Armed,
            1 => State::Cleared,
            _ => State::ClearedAfterFiring,
        };
        Self { id: TimerId::from_bits(id), ms, repeats: flags & 1 != 0, referenced: flags & 2 != 0, state }
    }
}

impl Process {
    /// `delay` is `None` if the program gave none.
    #[inline]
    pub fn set_timer(&mut self, task: Task, delay: Option<f64>, repeats: bool) -> TimerHandle {
        // Node's `Timeout` takes any delay outside this range, 0 included, for 1 ms. So a timer of 0 ms shares a
        // list with those of 1 ms, and never overtakes one.
        let ms = match delay {
            Some(ms) if (1.0..=MAX_DELAY_MS).contains(&ms) => ms as u32,
            Some(ms) if ms != 0.0 => self.warn_of_delay(ms),
            _ => 1,
        };
        let was_zero = delay.is_none_or(|ms| ms == 0.0);
        let had_fraction = delay.is_some_and(|given| given > f64::from(ms));
        let id = self
            .scheduler
            .set_timer(task, TimerSpec { ms, was_zero, had_fraction, repeats, referenced: true });
        TimerHandle { id, ms, repeats, referenced: true, state: State::Armed }
    }

    /// Gives the delay that is used instead.
    #[cold]
    fn warn_of_delay(&mut self, ms: f64) -> u32 {
        let warns = self.profile.warns_of_negative_and_nan_delays();
        let (name, fault) = if ms > MAX_DELAY_MS {
            ("TimeoutOverflowWarning", "does not fit into a 32-bit signed integer")
        } else if warns && ms < 0.0 && !std::mem::replace(&mut self.warned_of_negative_delay, true) {
            ("TimeoutNegativeWarning", "is a negative number")
        } else if warns && ms.is_nan() && !std::mem::replace(&mut self.warned_of_nan_delay, true) {
            ("TimeoutNaNWarning", "is not a number")
        } else {
            return 1;
        };
        self.warn(
            name,
            format!("{} {fault}.\nTimeout duration was set to 1.", ryu_js::Buffer::new().format(ms)),
        );
        1
    }

    #[inline]
    pub fn clear_timer(&mut self, timer: &mut TimerHandle) {
        if timer.state == State::Armed {
            let was_waiting = self.scheduler.clear_timer(timer.id);
            timer.state = if was_waiting { State::Cleared } else { State::ClearedAfterFiring };
        }
    }

    pub fn refresh_timer(&mut self, timer: &mut TimerHandle, task: Task) {
        if timer.state != State::Cleared && !self.scheduler.apply(Operation::RefreshTimer(timer.id)).flag() {
            let task = if timer.state == State::Armed { task } else { Task::NOTHING };
            let TimerHandle { ms, repeats, referenced, .. } = *timer;
            timer.id = self
                .scheduler
                .set_timer(task, TimerSpec { ms, was_zero: false, had_fraction: false, repeats, referenced });
        }
    }

    pub fn reference_timer(&mut self, timer: &mut TimerHandle, referenced: bool) {
        timer.referenced = referenced;
        self.scheduler.apply(Operation::RefTimer(timer.id, referenced));
    }

    pub fn clear_immediate(&mut self, id: ImmediateId) {
        self.scheduler.apply(Operation::ClearImmediate(id));
    }

    pub fn reference_immediate(&mut self, id: ImmediateId, referenced: bool) {
        self.scheduler.apply(Operation::RefImmediate(id, referenced));
    }
}
