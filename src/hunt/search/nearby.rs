//! Searches around a token, to check a fix: its delays at other lengths, and at the other turns of their calls.

use fastrand::Rng;

use super::strategy::{Aim, Strategy, View};
use crate::hunt::trial::Delays;
use crate::steer::{Choice, Kind, US};

const MOST_TURNS: usize = 8;

/// With the token's delays in this test.
pub(super) struct Nearby(pub Delays);

impl Strategy for Nearby {
    fn aims(&self, view: &View, _: &mut Rng) -> Vec<Aim> {
        let aim = |delays: Delays| Aim { delays, is_needed: true, ..Aim::default() };
        let scaled = |factor: u64| {
            aim(self
                .0
                .iter()
                .map(|&(choice, us)| (choice, view.delay(u64::from(us) * US * factor)))
                .collect())
        };
        let mut aims: Vec<Aim> =
            [2, 4, 1000].into_iter().filter(|_| !self.0.is_empty()).map(scaled).collect();
        for &(choice, length) in &self.0 {
            let kind = if choice.kind == Kind::JobTakes { Kind::JobWaits } else { choice.kind };
            let turns = view
                .scope
                .io
                .iter()
                .map(|io| io.choice)
                .filter(|it| it.origin.site == choice.origin.site && it.kind == kind);
            aims.extend(
                turns.take(MOST_TURNS).map(|turn| aim(vec![(Choice { kind: choice.kind, ..turn }, length)])),
            );
        }
        aims
    }
}
