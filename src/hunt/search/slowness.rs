//! Gives one step of a test the longest delay, though nothing is seen to compete with it.
//!
//! That finds a test that measures time, and one whose rival is out of sight, such as another program.

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::strategy::{Aim, Strategy, View};
use crate::steer::{Choice, Kind, Note};

/// A test that measures time mostly does so around its first step or its last.
const NEEDED: usize = 2;
const MOST_DATES: usize = 4;

pub(super) struct Slowness;

impl Strategy for Slowness {
    fn aims(&self, view: &View, _: &mut Rng) -> Vec<Aim> {
        let resources = &view.timeline.resources;
        let io =
            view.scope.io.iter().map(|io| (io.time, io.choice, io.resource.map(|it| resources[it].call)));
        let timers = view.scope.timers.iter().map(|&(index, _)| &resources[index]).map(|it| {
            let step = u32::from(it.note == Note::Timer);
            (it.made, Choice { origin: it.origin, kind: Kind::Stall, step }, Some(it.call))
        });
        let mut steps: Vec<_> = io.chain(timers).collect();
        steps.sort_by_key(|&(time, ..)| time);
        let mut calls = FxHashSet::default();
        steps.retain(|&(_, choice, call)| calls.insert((call, choice.kind)));
        // A test with no such step can only be slow between two of its readings.
        let dates = view.scope.dates.iter().skip(1).map(|&(choice, _)| choice).take(if steps.is_empty() {
            MOST_DATES
        } else {
            0
        });
        let choices: Vec<Choice> = steps.iter().map(|&(_, choice, _)| choice).chain(dates).collect();
        let aim = |(turn, index): (usize, usize)| Aim {
            delays: vec![(choices[index], view.delay(view.longest))],
            is_needed: turn < NEEDED,
            ..Aim::default()
        };
        spread(choices.len()).into_iter().enumerate().map(aim).collect()
    }
}

/// The last, the first, and then ever again the middles of the gaps.
fn spread(count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&index| (index + 1 != count, index.reverse_bits()));
    order
}

#[test]
fn steps_are_taken_from_all_over_a_test() {
    assert_eq!(spread(9), [8, 0, 4, 2, 6, 1, 5, 3, 7]);
}
