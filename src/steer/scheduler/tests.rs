use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::steer::protocol::{SECOND, US};

const START: u64 = 1000 * SECOND;

/// What a loop does with its turn.
#[derive(Debug, Clone, Copy)]
struct Turn {
    /// Thousandths of its lease.
    uses: u64,
    wakes: Option<LoopId>,
    starts_a_loop: bool,
    /// With none, it ends.
    sleeps: Option<u64>,
    awaits_outside: bool,
}

fn turns(awaits_outside: f64) -> impl Strategy<Value = Vec<Turn>> {
    let sleep = prop_oneof![Just(0), 0..3 * MS, 0..SECOND, Just(NEVER)];
    let parts = (
        0..=1000_u64,
        prop::option::of(0..4_u64),
        prop::bool::weighted(0.1),
        prop::option::weighted(0.95, sleep),
        prop::bool::weighted(awaits_outside),
    );
    let turn = |(uses, wakes, starts_a_loop, sleeps, awaits_outside)| Turn {
        uses,
        wakes,
        starts_a_loop,
        sleeps,
        awaits_outside,
    };
    prop::collection::vec(parts.prop_map(turn), 1..60)
}

/// For each decision, the real time since the last one, and the world.
fn machine(worlds: &'static [World]) -> impl Strategy<Value = Vec<(u64, World)>> {
    let moment = (prop_oneof![0..50 * US, 0..5 * MS, 0..SECOND], prop::sample::select(worlds));
    prop::collection::vec(moment, 1..40).prop_map(|mut all| {
        all.push((MS, worlds[0]));
        all
    })
}

const ANY: &[World] = &[World::AtRest, World::Settling, World::Active];

/// Plays the turns, checks what must hold of any run, and gives each grant with its real time.
fn play(turns: &[Turn], machine: &[(u64, World)], skips_time: bool) -> Vec<(u64, Grant)> {
    let (mut scheduler, mut real, mut now) = (Scheduler::new(START, skips_time), 5 * SECOND, START);
    let (mut moments, mut grants, mut next_id) = (machine.iter().cycle(), Vec::new(), 1);
    // When each waiting loop is due, and whether it has been woken.
    let mut waits: BTreeMap<LoopId, (u64, bool)> = BTreeMap::new();
    scheduler.add(0, (0, 0), 0);
    for turn in turns {
        let grant = loop {
            if !scheduler.is_anything_due() {
                return grants;
            }
            let &(passed, world) = moments.next().unwrap();
            real += passed;
            match scheduler.decide(real, world) {
                Decision::Grant(grant) if world != World::Settling => break grant,
                Decision::Grant(_) => panic!("a turn was given while the world was settling"),
                Decision::Run { offset, limit } => {
                    assert!(
                        waits.values().all(|&(until, _)| limit <= until.max(now)),
                        "the clock runs past a loop"
                    );
                    assert!(real.saturating_add_signed(offset) < limit, "a loop that is due is kept waiting");
                }
                Decision::Hold => assert_eq!(world, World::Settling),
            }
        };
        assert_eq!(scheduler.holder(), Some(grant.id));
        assert_eq!(scheduler.decide(real, World::AtRest), Decision::Hold, "two loops have the turn");
        assert!(now <= grant.now && grant.now <= grant.lease, "the clock goes back");
        if let Some((until, is_woken)) = waits.remove(&grant.id) {
            assert!(is_woken || grant.now >= until, "a sleep ends early");
        }
        assert!(waits.values().all(|&(until, _)| grant.lease <= until.max(now)), "a loop is passed over");
        grants.push((real, grant));

        now = grant.now + (grant.lease - grant.now) * turn.uses / 1000;
        scheduler.advance_to(now);
        if let Some((id, (_, is_woken))) = turn.wakes.and_then(|id| Some((id, waits.get_mut(&id)?))) {
            scheduler.wake(id);
            *is_woken = true;
        }
        if turn.starts_a_loop {
            scheduler.add(next_id, (next_id as u32, 0), 10 * MS);
            next_id += 1;
        }
        match turn.sleeps.map(|length| now.saturating_add(length)) {
            Some(until) => {
                scheduler.wait(grant.id, until, turn.awaits_outside);
                waits.insert(grant.id, (until, false));
            }
            None => scheduler.remove(grant.id),
        }
    }
    grants
}

fn keeps_to_real_time(grants: &[(u64, Grant)]) -> bool {
    let keeps = |index: usize, &(real, first): &(u64, Grant)| {
        let mut later = grants[index..].iter();
        later.all(|(later_real, later)| later.now - first.now <= later_real - real + MOST_CREDIT + QUANTUM)
    };
    grants.iter().enumerate().all(|(index, first)| keeps(index, first))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn loops_take_turns_in_the_order_of_time(turns in turns(0.2), machine in machine(ANY)) {
        prop_assert!(!play(&turns, &machine, true).is_empty());
    }

    #[test]
    fn nothing_is_skipped_in_an_active_world(turns in turns(0.2), machine in machine(&[World::Active, World::Settling])) {
        prop_assert!(keeps_to_real_time(&play(&turns, &machine, true)));
    }

    #[test]
    fn nothing_is_skipped_while_the_outside_is_awaited(turns in turns(1.0), machine in machine(ANY)) {
        let plain = |turn: &Turn| Turn { starts_a_loop: false, ..*turn };
        prop_assert!(keeps_to_real_time(&play(&turns.iter().map(plain).collect::<Vec<_>>(), &machine, true)));
    }

    #[test]
    fn nothing_is_skipped_in_real_time(turns in turns(0.0), machine in machine(ANY)) {
        prop_assert!(keeps_to_real_time(&play(&turns, &machine, false)));
    }

    #[test]
    fn the_speed_of_the_machine_changes_no_turn(
        turns in turns(0.0),
        machines in [machine(&[World::AtRest, World::Settling]), machine(&[World::AtRest])],
    ) {
        let [one, other] = machines.map(|machine| {
            play(&turns, &machine, true).into_iter().map(|(_, grant)| grant).collect::<Vec<_>>()
        });
        prop_assert!(one.iter().all(|grant| !grant.has_drifted));
        prop_assert_eq!(one, other);
    }
}

fn with_one_loop_waiting(until: u64) -> Scheduler {
    let mut scheduler = Scheduler::new(START, true);
    scheduler.wait(0, until, false);
    scheduler
}

#[test]
fn a_sleep_is_skipped_at_once_but_not_past_the_horizon() {
    let decide = |until| with_one_loop_waiting(until).decide(SECOND, World::AtRest);
    assert!(matches!(decide(START + 3600 * SECOND), Decision::Grant(Grant { is_only_loop: true, .. })));
    assert!(matches!(decide(START + HORIZON), Decision::Run { .. }));
}

#[test]
fn an_answer_in_real_time_comes_at_that_time() {
    let mut scheduler = with_one_loop_waiting(START + 5 * SECOND);
    scheduler.decide(SECOND, World::Active);
    scheduler.wake(0);
    let Decision::Grant(grant) = scheduler.decide(SECOND + 300 * MS, World::Active) else { panic!() };
    assert!(grant.has_drifted && (299 * MS..=302 * MS).contains(&(grant.now - START)));
}

#[test]
fn loops_that_start_together_go_by_rank_and_an_overtaken_one_lets_others_go_on() {
    let mut scheduler = Scheduler::new(START, true);
    scheduler.add(0, (9, 0), 0);
    scheduler.add(1, (3, 0), 0);
    assert!(matches!(scheduler.decide(0, World::AtRest), Decision::Grant(Grant { id: 1, .. })));
    scheduler.overtake(1);
    assert!(matches!(
        scheduler.decide(0, World::AtRest),
        Decision::Grant(Grant { id: 0, is_only_loop: false, .. })
    ));
}
