//! The steps by which a loop moves the clock, and the names of the places where it can stall. After a step the loop is
//! ahead of the run, and waits until that has caught up.
//!
//! It moves only by steps that are the same in every run. V8 reads the fine clock a varying number of times,
//! so those readings do not move it unless there are enough for a busy wait.

use crate::protocol::timing::{
    FREE_READINGS, FREE_REPEATS, LONG_SLEEP, NATIVE_FRAMES, READINGS_IN_A_MICROSECOND, at_usual_phase,
};
use crate::protocol::{MS, US};

/// A program that reads a clock from one place this often between two looks at it is watching the time.
const READINGS_OF_A_WATCHER: u32 = 16;

#[derive(Default)]
pub struct Clock {
    now: u64,
    latest_frame: usize,
    /// How many readings in a row have come from that frame.
    streak: u32,
    fine_readings: u32,
    wall_readings: u32,
    has_read_the_date: bool,
    /// The frame that most of this turn's readings of the date come from, and by how many (Boyer and Moore's vote).
    date_frame: usize,
    date_lead: u32,
    /// The hash of what it has last done at this instant, and how often in a row.
    repeated: (u64, u32),
    /// Where `uv_run` has its frame when it reads the clock. The stack grows down, and all else is deeper.
    frame_of_uv_run: Option<usize>,
    /// Where in its millisecond a timer last read the clock.
    phase_of_timer: u64,
    /// Something that is not the same in every run has moved it.
    has_drifted: bool,
    timer_readings: u32,
    places_since: u32,
    dates_since: u32,
}

impl Clock {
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

    /// Whatever has drifted before this time no longer shows.
    pub fn start_afresh(&mut self, time: u64) {
        self.advance_to(time);
        self.has_drifted = false;
    }

    pub fn begin_turn(&mut self) {
        (self.fine_readings, self.wall_readings, self.date_lead) = (0, 0, 0);
    }

    /// Counts something that takes no time. Tells whether it is being done again and again in wait for a change.
    pub fn is_repeating(&mut self, hash: u64) -> bool {
        self.repeated = (hash, if self.repeated.0 == hash { self.repeated.1.saturating_add(1) } else { 0 });
        self.repeated.1 > FREE_REPEATS
    }

    /// V8 times all that it compiles, but only a busy wait reads again and again from one stack `frame`.
    pub fn note_fine_reading(&mut self, frame: usize) {
        let is_again = core::mem::replace(&mut self.latest_frame, frame) == frame;
        self.streak = if is_again { self.streak.saturating_add(1) } else { 0 };
        if is_again && is_paid_for(&mut self.fine_readings) {
            self.drift_to(self.now + US);
        }
    }

    /// Whether the program keeps looking at the clock in this turn, and has done so since this was last asked.
    pub fn is_watched(&mut self) -> bool {
        let has_read_the_date = core::mem::take(&mut self.has_read_the_date);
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

    pub fn note_wall_reading(&mut self) {
        self.now += if is_paid_for(&mut self.wall_readings) { US } else { 0 };
    }

    /// The reading that libuv makes as a poll returns shows where `uv_run` has its frame.
    pub fn note_reading_after_poll(&mut self, frame: usize) {
        self.frame_of_uv_run.get_or_insert(frame);
    }

    /// Whether a reading of the loop's clock is for a new timer, as against a step of `uv_run`.
    pub fn is_for_a_timer(&mut self, frame: usize) -> bool {
        let highest = self.frame_of_uv_run.filter(|&highest| frame + NATIVE_FRAMES > highest);
        highest.map(|highest| self.frame_of_uv_run = Some(highest.max(frame))).is_none()
    }

    /// Names a reading that Node makes as it sets a timer.
    pub fn next_timer_reading(&mut self) -> (u32, u32) {
        if core::mem::take(&mut self.has_drifted) {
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

fn is_paid_for(readings: &mut u32) -> bool {
    *readings = readings.checked_add(1).unwrap_or(FREE_READINGS);
    *readings > FREE_READINGS && readings.is_multiple_of(READINGS_IN_A_MICROSECOND)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::protocol::timing::WALL_LAG;

    fn at(time: u64) -> Clock {
        Clock { now: time, ..Clock::default() }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_step_goes_back(steps in prop::collection::vec((0..7_u8, 0..20 * MS), 1..100)) {
            let mut clock = at(10 * MS);
            for (step, number) in steps {
                let before = clock.now();
                match step {
                    0 => clock.advance_to(number),
                    1 => clock.drift_to(number),
                    2 => clock.note_fine_reading(number as usize % 2),
                    3 => clock.note_wall_reading(),
                    4 => _ = clock.next_timer_reading(),
                    5 => clock.note_timer_reading(),
                    _ => prop_assert!(clock.end_of_sleep(1 + number / MS, number % 2 == 0) > before),
                }
                prop_assert!(clock.now() >= before);
            }
        }

        #[test]
        fn a_timer_is_early_only_when_told(phase in WALL_LAG..MS, later in 0..MS, ms in 1..200_u64) {
            let (mut clock, set) = (at(MS + phase), MS + phase);
            clock.note_timer_reading();
            clock.advance_to((set + later).min(2 * MS - 1));
            prop_assert!((ms * MS..(ms + 1) * MS).contains(&(clock.end_of_sleep(ms, false) - set)));
            let early = clock.end_of_sleep(ms, true);
            prop_assert_eq!((early / MS - 1, (early - WALL_LAG) / MS - 1), (ms, ms - 1));
        }

        #[test]
        fn runs_that_have_drifted_apart_meet_at_the_next_timer(drifts in [0..9 * MS, 0..9 * MS]) {
            let [one, other] = drifts.map(|drift| {
                let mut clock = at(MS);
                clock.drift_to(MS + drift);
                clock.next_timer_reading();
                clock.now() % MS
            });
            prop_assert_eq!(one, other);
        }

        #[test]
        fn readings_are_free_until_they_are_a_busy_wait(few in 0..FREE_READINGS) {
            let mut clock = at(MS);
            (0..few).for_each(|_| [clock.note_fine_reading(1), clock.note_wall_reading()][0]);
            prop_assert_eq!(clock.now(), MS);
            (0..FREE_READINGS + 1000 * READINGS_IN_A_MICROSECOND).for_each(|_| clock.note_wall_reading());
            prop_assert!(clock.now() >= 2 * MS);
        }
    }

    #[test]
    fn the_date_is_watched_only_from_one_frame() {
        let is_watched = |frame_of: fn(usize) -> usize| {
            let mut clock = at(MS);
            (0..100).for_each(|reading| clock.note_date_reading(frame_of(reading)));
            clock.is_watched()
        };
        assert!(is_watched(|reading| if reading % 4 == 0 { reading } else { 7 }));
        assert!(!is_watched(|reading| reading % 5));
    }
}
