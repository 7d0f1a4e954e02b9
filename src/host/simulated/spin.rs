//! Recognises a program that reads the clock until it changes, so that it need not really spin.

use crate::event_loop::Activity;

/// A few readings in a row are ordinary, as when each item of a list gets a time.
const READINGS_BEFORE_A_MILLISECOND: u32 = 64;
/// After this many the program is surely waiting, and fewer readings make a millisecond.
const READINGS_OF_A_SURE_WAIT: u32 = 4 * READINGS_BEFORE_A_MILLISECOND;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spin {
    readings: u32,
}

impl Spin {
    /// Counts a reading, and tells whether the next millisecond should begin first.
    pub fn should_advance(&mut self) -> bool {
        self.readings = self.readings.wrapping_add(1);
        let period = if self.readings > READINGS_OF_A_SURE_WAIT { 8 } else { READINGS_BEFORE_A_MILLISECOND };
        self.readings.is_multiple_of(period)
    }

    pub fn note(&mut self, activity: Activity) {
        if activity != Activity::Compute {
            self.readings = 0;
        }
    }
}
