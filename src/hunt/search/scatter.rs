//! A few delays at random, for a race that needs two or three at once. It takes over when the other aims are used up.
//!
//! As in PCT (Burckhardt and others, 2010), few changes at random places have a fair chance of hitting a race of
//! small depth. As in rr's chaos mode, each delay's scale is drawn first, since the window's is not known.

use fastrand::Rng;

use super::strategy::{Aim, Strategy, View};
use crate::steer::{Choice, Kind, Note, US};

const MOST_DELAYS: usize = 4;
/// About a job's trip to the pool.
const SHORTEST: u64 = 64 * US;

pub(super) struct Scatter;

impl Strategy for Scatter {
    fn aims(&self, view: &View, rng: &mut Rng) -> Vec<Aim> {
        let (io, timers) = (&view.scope.io, &view.scope.timers);
        let (count, mut left) = (io.len() + timers.len(), view.longest);
        let scales = (view.longest / SHORTEST).max(1).ilog2() + 1;
        let mut delays = Vec::new();
        for _ in 0..rng.usize(2..=MOST_DELAYS).min(count) {
            let index = rng.usize(..count);
            let choice = match io.get(index).map(|io| io.choice) {
                Some(job) if job.kind == Kind::JobWaits => Choice {
                    kind: [Kind::JobWaits, Kind::JobTakes, Kind::StallAtSubmit][rng.usize(..3)],
                    ..job
                },
                Some(event) => event,
                None => {
                    let timer = &view.timeline.resources[timers[index - io.len()].0];
                    Choice {
                        origin: timer.origin,
                        kind: Kind::Stall,
                        step: u32::from(timer.note == Note::Timer && rng.bool()),
                    }
                }
            };
            let scale = SHORTEST << rng.u32(..scales);
            let length = rng.u64(scale..=2 * scale).min(left);
            left -= length;
            delays.extend((length > 0).then(|| (choice, view.delay(length))));
        }
        Vec::from_iter((!delays.is_empty()).then(|| Aim { delays, ..Aim::default() }))
    }
}
