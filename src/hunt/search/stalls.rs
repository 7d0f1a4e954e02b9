//! Stalls the loop where a timer or an immediate is set while other timers are pending.
//!
//! A stall before it lets those fall due first. A stall after it has them all fall due in one pass, with no I/O and
//! no new timer between them.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::strategy::{Aim, Strategy, View, first_and_last_turns};
use crate::hunt::trial::{Mark, Rival};
use crate::steer::{Choice, Kind, MS, Note};

pub(super) struct Stalls;

impl Strategy for Stalls {
    fn aims(&self, view: &View, _: &mut Rng) -> Vec<Aim> {
        let resources = &view.timeline.resources;
        let within_reach = |(index, rivals): &(usize, Vec<Rival>)| {
            let own =
                rivals.iter().copied().filter(|it| view.is_within_reach(resources[*index].made, it.time));
            Some((&resources[*index], own.collect::<Vec<_>>())).filter(|(_, rivals)| !rivals.is_empty())
        };
        let contested: Vec<_> = view.scope.timers.iter().filter_map(within_reach).collect();
        let is_needed = first_and_last_turns(contested.iter().map(|(resource, _)| resource.call));
        let (mut ranked, mut turns) = (Vec::new(), FxHashMap::<u32, u32>::default());
        for ((resource, rivals), is_needed) in contested.into_iter().zip(is_needed) {
            let (own, due) = (Mark::Run(resource.origin, 0), resource.made + u64::from(resource.length) * MS);
            // Each call has one try before any has a second, and those with a line of the user's come first.
            let has_a_line =
                view.timeline.calls.get(&resource.call).is_some_and(|call| !call.places.is_empty());
            let turn = *turns.entry(resource.call).and_modify(|turn| *turn += 1).or_default()
                + u32::from(!has_a_line);
            let last = rivals.iter().map(|rival| rival.time).max().unwrap_or_default();
            let aim = |step: u32, length: u32, pairs| Aim {
                delays: vec![(Choice { origin: resource.origin, kind: Kind::Stall, step }, length)],
                pairs,
                span: Some((resource.made, last.max(due.min(resource.made + view.longest)))),
                is_needed,
                is_likely: turn == 0,
            };
            let later: Vec<&Rival> = rivals.iter().filter(|rival| rival.time >= due).collect();
            let pairs = later.iter().map(|rival| (own, rival.mark)).collect();
            let length = view.just_past(resource.made, last);
            if resource.note == Note::Immediate {
                ranked.push(((turn, 0), aim(0, length, pairs)));
            } else if later.is_empty() {
                // The earlier timers may set others, which then start late.
                ranked.push(((turn, 2), aim(1, view.just_past(resource.made, due), Vec::new())));
            } else {
                ranked.push(((turn, 0), aim(0, length, pairs)));
                ranked.push(((turn, 1), aim(1, length, Vec::new())));
            }
        }
        ranked.sort_by_key(|(rank, aim)| (!aim.is_needed, *rank));
        ranked.into_iter().map(|(_, aim)| aim).collect()
    }
}
