//! Where in `uv_run` a loop is, for a trace.

#[derive(Default)]
pub(super) struct Position {
    /// How many turns are over. As in the model, a turn starts with its timers.
    pub past_turns: u32,
    pub has_polled: bool,
    /// The address of the events of the latest poll.
    events: usize,
}

impl Position {
    pub fn note_poll(&mut self, events: usize) {
        (self.has_polled, self.events) = (true, events);
    }

    /// `uv_run` reads the clock before it looks at the timers.
    pub fn note_reading_of_libuv(&mut self, frame: usize) {
        if self.has_polled && !self.is_in_poll(frame) {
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
fn a_turn_ends_with_the_first_reading_outside_its_poll() {
    let mut own = Position::default();
    own.note_reading_of_libuv(90_000);
    own.note_poll(78_000);
    own.note_reading_of_libuv(77_000);
    assert_eq!((own.past_turns, own.is_in_poll(74_000), own.is_in_poll(86_000)), (0, true, false));
    [90_000, 89_500].into_iter().for_each(|frame| own.note_reading_of_libuv(frame));
    assert_eq!((own.past_turns, own.is_in_poll(74_000)), (1, false));
}
