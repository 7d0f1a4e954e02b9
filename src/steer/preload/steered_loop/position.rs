//! Where in `uv_run` a loop is, for a trace.

use crate::protocol::timing::NATIVE_FRAMES;

#[derive(Default)]
pub(super) struct Position {
    /// How many turns are over. As in the model, a turn starts with its timers.
    pub past_turns: u32,
    pub has_polled: bool,
    /// The address of the events of the latest poll.
    events: usize,
    /// No reading of the clock is made from a higher frame, once the script has started.
    frame_of_uv_run: Option<usize>,
}

impl Position {
    pub fn note_script(&mut self) {
        self.frame_of_uv_run.get_or_insert(0);
    }

    pub fn note_poll(&mut self, events: usize) {
        (self.has_polled, self.events) = (true, events);
    }

    /// `uv_run` reads the clock before it looks at the timers. JavaScript does from deeper down, as it sets one.
    pub fn note_reading(&mut self, frame: usize) {
        self.frame_of_uv_run = self.frame_of_uv_run.map(|highest| highest.max(frame));
        if self.has_polled && self.frame_of_uv_run.is_some_and(|highest| frame + NATIVE_FRAMES > highest) {
            (self.past_turns, self.has_polled) = (self.past_turns.wrapping_add(1), false);
        }
    }

    /// `uv__io_poll` keeps its 1,024 events on the stack, which takes 12 KB. So a callback starts below them if it
    /// comes from there, and above them in any other phase.
    pub fn is_in_poll(&self, frame: usize) -> bool {
        self.has_polled && frame < self.events
    }
}

#[test]
fn a_turn_ends_with_the_next_reading_of_uv_run() {
    let mut own = Position::default();
    own.note_reading(95_000);
    own.note_script();
    own.note_reading(90_000);
    own.note_poll(78_000);
    [77_000, 87_000].into_iter().for_each(|frame| own.note_reading(frame));
    assert_eq!((own.past_turns, own.is_in_poll(74_000), own.is_in_poll(86_000)), (0, true, false));
    [90_000, 89_500].into_iter().for_each(|frame| own.note_reading(frame));
    assert_eq!((own.past_turns, own.is_in_poll(74_000)), (1, false));
}
