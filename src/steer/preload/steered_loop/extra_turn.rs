//! V8 wakes a loop for a task of its collector, at a point that differs from run to run. libuv then goes round once
//! more before it sleeps. This keeps that turn from taking time and from renumbering the choices after it.

use core::ffi::c_int;

use crate::protocol::MS;

#[derive(Default)]
pub(super) struct ExtraTurn {
    /// Set once the loop talks with another, whose order the smallest shift would change. Tokens of a loop that is
    /// by itself count such turns.
    pub is_hidden: bool,
    /// The poll that is under way has found a job, an event or a message.
    pub has_news: bool,
    /// What libuv has last read.
    pub loop_time: u64,
    is_under_way: bool,
    /// It has cut a sleep short, which goes on after it. This is whether that ends early.
    sleep: Option<bool>,
}

impl ExtraTurn {
    pub fn new(is_hidden: bool) -> Self {
        Self { is_hidden, ..Self::default() }
    }

    /// `sleep` is set if the poll had a timeout, and `coming_sleep` gives that of the next poll otherwise.
    pub fn after_poll(
        &mut self,
        was_woken: bool,
        sleep: Option<bool>,
        now: u64,
        coming_sleep: impl FnOnce() -> Option<c_int>,
    ) {
        if core::mem::take(&mut self.has_news) {
            self.sleep = None;
        } else if self.is_hidden && was_woken {
            // If libuv would not have slept, it goes round anyway.
            let passed = (now / MS - self.loop_time / MS) as i64;
            self.is_under_way =
                sleep.is_some() || coming_sleep().is_some_and(|ms| ms < 0 || i64::from(ms) > passed);
            self.sleep = sleep.or(self.sleep).filter(|_| self.is_under_way);
        }
    }

    /// A new timer shows that the turn is for the program's own port, and so comes in every run.
    pub fn covers_reading(&mut self, is_for_a_timer: bool) -> bool {
        if is_for_a_timer || !self.is_under_way {
            (self.is_under_way, self.sleep) = (false, None);
        }
        self.is_under_way
    }

    /// If the poll has been counted already, gives whether it ends early.
    pub fn covers_poll(&mut self, is_at_once: bool) -> Option<bool> {
        let was_under_way = core::mem::take(&mut self.is_under_way);
        if is_at_once { was_under_way.then_some(false) } else { self.sleep.take() }
    }
}

#[test]
fn only_a_turn_that_libuv_would_not_have_made_is_hidden() {
    let hides = |has_news, coming_sleep| {
        let mut own = ExtraTurn { has_news, ..ExtraTurn::new(true) };
        own.after_poll(true, None, 2 * MS, || Some(coming_sleep));
        (own.covers_reading(false), own.covers_poll(true), own.covers_poll(false))
    };
    assert_eq!([hides(false, -1), hides(false, 3)], [(true, Some(false), None); 2]);
    assert_eq!([hides(true, -1), hides(false, 0), hides(false, 2)], [(false, None, None); 3]);
}
