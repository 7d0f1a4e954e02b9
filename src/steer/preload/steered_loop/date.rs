//! Sets the date as the user's code reads it, so that a second or a day ends at just that place.

use core::sync::atomic::Ordering::SeqCst;

use super::SteeredLoop;
use crate::protocol::MS;
use crate::protocol::note::Origin;
use crate::protocol::plan::{Choice, Kind};

impl SteeredLoop {
    /// It moves by whole milliseconds, which so keep ending where the loop's do.
    pub(super) fn set_date(&mut self, origin: Origin) {
        let (memory, plan) = (self.process.memory, &self.process.plan);
        // A run of the search sets it for every test, and those in other loops take turns with this one.
        self.wall_offsets.get(&origin.scope).inspect(|&&offset| memory.wall_offset.store(offset, SeqCst));
        let choice = Choice { origin, kind: Kind::Date, step: 0 };
        let after = plan.delays.contains_key(&choice).then(|| self.chooser().ask(choice)).flatten();
        if let Some((start, after)) = plan.date.zip(after) {
            let now = memory.wall_time(self.clock.now()) / MS;
            let offset = memory.wall_offset.load(SeqCst) + (start + u64::from(after)) * MS - now * MS;
            memory.wall_offset.store(offset, SeqCst);
            self.wall_offsets.insert(origin.scope, offset);
        }
    }
}
