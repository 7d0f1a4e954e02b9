//! Holds the wheel equal to the sorted queue, across cascades and long jumps.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Clock, ListId, ListQueue, SortedQueue, Wheel};

struct Now(u64);

impl Clock for Now {
    type Time = u64;

    fn read_clock(&mut self) -> u64 {
        self.0
    }

    fn is_before(&mut self, first: u64, second: u64) -> bool {
        first < second
    }
}

#[derive(Debug, Clone)]
enum Action {
    /// Files a list so many milliseconds from now, moving it if it is queued already.
    Insert(u32, i64),
    Remove(u32),
    Jump(u64),
    /// To so many milliseconds from the earliest expiry, but never back.
    JumpToEarliest(i64),
    /// Takes the first list that is due, if any.
    Fire,
}

/// Gives both queues the same calls, and compares every answer.
fn check(start: u64, actions: impl IntoIterator<Item = Action>) {
    let (mut wheel, mut sorted, mut clock) = (Wheel::default(), SortedQueue::default(), Now(start));
    let mut queued = BTreeSet::new();
    for action in actions {
        let now = clock.0;
        let mut leaving = None;
        match action {
            Action::Insert(list, _) | Action::Remove(list) => leaving = Some(ListId(list)),
            Action::Jump(ms) => clock.0 += ms,
            Action::JumpToEarliest(ms) => {
                clock.0 = sorted.earliest().unwrap_or(0).saturating_add_signed(ms).max(now);
            }
            Action::Fire => {
                leaving = sorted.first_due(&mut clock, now);
                assert_eq!(wheel.first_due(&mut clock, now), leaving, "first due at {now}");
            }
        }
        if let Some(list) = leaving.filter(|list| queued.remove(list)) {
            wheel.remove(list);
            sorted.remove(list);
        }
        if let Action::Insert(list, ms) = action {
            queued.insert(ListId(list));
            wheel.insert(&mut clock, ListId(list), now.saturating_add_signed(ms));
            sorted.insert(&mut clock, ListId(list), now.saturating_add_signed(ms));
        }
        assert_eq!(wheel.earliest(), sorted.earliest(), "earliest after {action:?} at {now}");
    }
    while let Some(list) = sorted.first_due(&mut clock, u64::MAX) {
        assert_eq!(wheel.first_due(&mut clock, u64::MAX), Some(list));
        wheel.remove(list);
        sorted.remove(list);
    }
    assert_eq!(wheel.earliest(), None);
}

/// Often just before a carry, which files even a short delay at a high level.
fn start() -> impl Strategy<Value = u64> {
    prop_oneof![
        Just(0),
        0..1u64 << 50,
        (2..=10u32, 0..100u64).prop_map(|(level, before)| (1 << (6 * level)) - before),
    ]
}

/// As likely to be tiny as huge, and often right beside a level's boundary.
fn distance() -> impl Strategy<Value = i64> {
    prop_oneof![
        (0..=31u32).prop_flat_map(|bits| 0..1i64 << bits),
        (0..=5u32, -1..=1i64).prop_map(|(level, off)| (1 << (6 * level)) + off),
        Just(i64::from(i32::MAX)),
    ]
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        6 => (0..24u32, distance()).prop_map(|(list, ms)| Action::Insert(list, ms)),
        2 => (0..24u32, -70..3i64).prop_map(|(list, ms)| Action::Insert(list, ms)),
        2 => (0..24u32).prop_map(Action::Remove),
        1 => distance().prop_map(|ms| Action::Jump(ms as u64)),
        2 => (-1..=1i64).prop_map(Action::JumpToEarliest),
        3 => Just(Action::Fire),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_calls_get_the_same_answers(start in start(), actions in vec(action(), 0..200)) {
        check(start, actions);
    }

    #[test]
    fn a_list_cascades_to_its_exact_millisecond(start in start(), delays in vec(distance(), 1..40)) {
        let inserts = delays.iter().zip(0..).map(|(&ms, list)| Action::Insert(list, ms));
        let steps = [Action::JumpToEarliest(-1), Action::Fire, Action::JumpToEarliest(0), Action::Fire];
        check(start, inserts.chain(delays.iter().flat_map(|_| steps.clone())));
    }

    /// The lists reach one expiry through different levels, and a jump may pass it by far.
    #[test]
    fn equal_expiries_keep_their_order(
        start in start(),
        mut delays in vec(distance(), 2..20),
        overshoot in distance(),
    ) {
        delays.sort_by_key(|&ms| Reverse(ms));
        let mut actions = Vec::new();
        // Ids count down, so that they cannot stand in for the order of insertion.
        for (list, pair) in (0..20).rev().zip(delays.windows(2)) {
            let gap = pair[0].abs_diff(pair[1]);
            actions.extend([Action::Insert(list, pair[0]), Action::Jump(gap), Action::Fire]);
        }
        actions.extend([Action::JumpToEarliest(overshoot), Action::Fire]);
        check(start, actions);
    }
}
