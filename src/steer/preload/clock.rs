//! One loop's virtual clock, and the names of the places where it can stall.
//!
//! It moves only by steps that are the same in every run. V8 reads the fine clock a varying number of times,
//! so those readings do not move it unless there are enough for a busy wait.

use crate::protocol::{MS, US};

/// Where in its millisecond the clock starts, and is after a long sleep. Runs that have drifted apart, as
/// when an earlier delay is left out, then go on alike.
const USUAL_PHASE: u64 = 100 * US;
const LONG_SLEEP: u64 = 5 * MS;
/// The wall clock's milliseconds begin just after the loop's. Only an early timer can tell.
pub const WALL_LAG: u64 = US / 2;
/// After this many readings in one turn, each takes about as long as it really does.
const FREE_READINGS: u32 = 5000;
const READINGS_OF_A_WATCHER: u32 = 16;
const READINGS_IN_A_MICROSECOND: u32 = 10;
/// V8's locks sleep for a few milliseconds in those runs in which they are contended.
const FREE_SLEEP: u64 = 40 * MS;

#[derive(Default)]
pub struct Clock {
    now: u64,
    latest_fine_reading: u64,
    latest_frame: usize,
    /// How many readings in a row have come from that frame.
    streak: u32,
    fine_readings: u32,
    wall_readings: u32,
    has_read_the_date: bool,
    /// The frame that most of this turn's readings of the date come from, and by how many (Boyer and Moore's vote).
    date_frame: usize,
    date_lead: u32,
    /// How long native code has really slept in this turn.
    slept: u64,
    /// Where in its millisecond a timer last read the clock.
    phase_of_timer: u64,
    /// Something that is not the same in every run has moved it.
    has_drifted: bool,
    timer_readings: u32,
    places_since: u32,
    dates_since: u32,
}

impl Clock {
    pub fn starting_after(time: u64) -> Self {
        Self { now: at_usual_phase(time), ..Self::default() }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn advance_to(&mut self, time: u64) {
        self.now = self.now.max(time);
    }

    /// Advances by an amount that another run will not repeat.
    pub fn drift_to(&mut self, time: u64) {
        self.advance_to(time);
        self.has_drifted = true;
    }

    pub fn begin_turn(&mut self) {
        (self.fine_readings, self.wall_readings, self.date_lead, self.slept) = (0, 0, 0, 0);
    }

    /// The sleeps of a turn take no time, as computing does, until they add up to much. Then all of them count.
    pub fn add_real_sleep(&mut self, length: u64) {
        let counted = |slept| if slept > FREE_SLEEP { slept } else { 0 };
        self.now += counted(self.slept + length) - counted(self.slept);
        self.slept += length;
    }

    /// No two readings are equal, since programs expect a duration to be above zero.
    /// V8 times all that it compiles, but only a busy wait reads again and again from one stack `frame`.
    pub fn read_fine(&mut self, frame: usize) -> u64 {
        let is_again = std::mem::replace(&mut self.latest_frame, frame) == frame;
        self.streak = if is_again { self.streak.saturating_add(1) } else { 0 };
        if is_again && is_paid_for(&mut self.fine_readings) {
            self.drift_to(self.now + US);
        }
        self.latest_fine_reading = self.now.max(self.latest_fine_reading + 1);
        self.latest_fine_reading
    }

    /// Whether the program keeps looking at the clock in this turn, and has done so since this was last asked.
    pub fn is_watched(&mut self) -> bool {
        let has_read_the_date = std::mem::take(&mut self.has_read_the_date);
        self.streak >= READINGS_OF_A_WATCHER || (has_read_the_date && self.date_lead >= READINGS_OF_A_WATCHER)
    }

    /// Loading many modules reads the date often too, but from ever other frames.
    pub fn note_date_reading(&mut self, frame: usize) {
        self.has_read_the_date = true;
        if self.date_lead == 0 {
            self.date_frame = frame;
        }
        self.date_lead = self.date_lead.saturating_add_signed(if frame == self.date_frame { 1 } else { -1 });
    }

    pub fn read_wall(&mut self) -> u64 {
        self.now += if is_paid_for(&mut self.wall_readings) { US } else { 0 };
        self.now - WALL_LAG
    }

    /// Names a reading that Node makes as it sets a timer.
    pub fn next_timer_reading(&mut self) -> (u32, u32) {
        if std::mem::take(&mut self.has_drifted) {
            self.now = at_usual_phase(self.now);
        }
        (self.timer_readings, self.places_since, self.dates_since) =
            (self.timer_readings.wrapping_add(1), 0, 0);
        (self.timer_readings, 0)
    }

    pub fn note_timer_reading(&mut self) {
        self.phase_of_timer = self.now % MS;
    }

    /// Names a place in libuv's own turn.
    pub fn next_place(&mut self) -> (u32, u32) {
        self.places_since = self.places_since.wrapping_add(1);
        self.place()
    }

    pub fn place(&self) -> (u32, u32) {
        (self.timer_readings, self.places_since)
    }

    pub fn next_date(&mut self) -> (u32, u32) {
        self.dates_since = self.dates_since.saturating_add(1);
        (self.timer_readings, self.dates_since)
    }

    /// Unless it `is_early`, the timer that was set last gets its full time by the fine clock too.
    pub fn end_of_sleep(&self, ms: u64, is_early: bool) -> u64 {
        let last_millisecond = (self.now / MS + ms) * MS;
        match (is_early, ms * MS >= LONG_SLEEP) {
            (true, _) => last_millisecond,
            (false, true) => at_usual_phase(last_millisecond + self.phase_of_timer),
            (false, false) => last_millisecond + self.phase_of_timer.max(self.now % MS),
        }
    }
}

fn at_usual_phase(earliest: u64) -> u64 {
    earliest.saturating_sub(USUAL_PHASE).next_multiple_of(MS) + USUAL_PHASE
}

fn is_paid_for(readings: &mut u32) -> bool {
    *readings = readings.checked_add(1).unwrap_or(FREE_READINGS);
    *readings > FREE_READINGS && readings.is_multiple_of(READINGS_IN_A_MICROSECOND)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_a_timer_set_at(phase: u64) -> Clock {
        let mut clock = Clock::starting_after(MS);
        clock.advance_to(MS + phase);
        clock.note_timer_reading();
        clock
    }

    #[test]
    fn a_few_readings_differ_and_move_nothing() {
        let mut clock = Clock::starting_after(MS);
        let (start, readings) = (clock.now(), [(); 100].map(|()| clock.read_fine(0)));
        assert!(readings.is_sorted_by(|a, b| a < b));
        assert_eq!(clock.now(), start);
    }

    #[test]
    fn a_busy_wait_ends() {
        let mut clock = Clock::starting_after(MS);
        let end = clock.read_wall() + 3 * MS;
        assert!((0..50_000).any(|_| clock.read_wall() >= end));
    }

    #[test]
    fn the_date_is_watched_only_from_one_frame() {
        let is_watched = |frame_of: fn(usize) -> usize| {
            let mut clock = Clock::starting_after(MS);
            (0..100).for_each(|reading| clock.note_date_reading(frame_of(reading)));
            clock.is_watched()
        };
        assert!(is_watched(|reading| if reading % 4 == 0 { reading } else { 7 }));
        assert!(!is_watched(|reading| reading % 5));
    }

    #[test]
    fn real_sleeps_count_only_once_they_add_up() {
        let mut clock = Clock::starting_after(MS);
        let start = clock.now();
        let passed = [1, 2, 50, 1].map(|ms| {
            clock.add_real_sleep(ms * MS);
            (clock.now() - start) / MS
        });
        assert_eq!(passed, [0, 0, 53, 54]);
    }

    #[test]
    fn a_timer_is_early_only_when_told() {
        for (phase, ms) in [(100 * US, 1), (700 * US, 2), (700 * US, 100), (998 * US, 5)] {
            let mut clock = with_a_timer_set_at(phase);
            let (start, date) = (clock.now(), clock.read_wall() / MS);
            assert!((ms * MS..(ms + 1) * MS).contains(&(clock.end_of_sleep(ms, false) - start)));
            clock.advance_to(clock.end_of_sleep(ms, true));
            assert_eq!((clock.now() / MS - start / MS, clock.read_wall() / MS - date), (ms, ms - 1));
        }
    }

    #[test]
    fn runs_that_have_drifted_apart_meet_at_the_next_timer() {
        let phases = [3, 456_789].map(|drift| {
            let mut clock = Clock::starting_after(MS);
            clock.drift_to(clock.now() + drift);
            clock.next_timer_reading();
            clock.now() % MS
        });
        assert_eq!(phases[0], phases[1]);
    }
}
