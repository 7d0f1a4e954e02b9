//! Finds the fewest and shortest delays that still fail.

use crate::steer::{Choice, Kind, Plan};

/// In the order in which they came, and in microseconds.
pub(super) type Delays = Vec<(Choice, u32)>;

const MS: u32 = 1000;
/// Of up to this many that are left, each is tried alone at the greatest length.
const MOST_TRIED_ALONE: usize = 6;

/// Up to this many, leaving parts out is as quick as looking for the last one first.
pub(super) const FEW: usize = 8;
/// More than this many are thinned out, to one in so many.
const DENSE: usize = 64;
const THINNING: usize = 4;
/// By how many timers the estimate of a stall's new name is usually out, and at most.
const MISCOUNTS: [i32; 3] = [0, 1, -1];
const GREATEST_MISCOUNT: i32 = 16;

pub(super) fn plan_of(delays: &Delays) -> Plan {
    Plan { random: None, delays: delays.iter().copied().collect() }
}

/// Leaves out all that come after the last one that is needed, which renames none of the others. Here and below,
/// `fails` gives `None` once there is no time for more.
pub(super) fn earliest(mut delays: Delays, mut fails: impl FnMut(&Delays) -> Option<bool>) -> Delays {
    let mut passing = 0;
    while delays.len() > passing + 1 {
        let first = delays[..passing.midpoint(delays.len())].to_vec();
        match fails(&first) {
            None => break,
            Some(true) => delays = first,
            Some(false) => passing = first.len(),
        }
    }
    delays
}

/// For a test that has run into its timeout. One that waits for ever still does so with a fraction of the delays.
/// One that is only slow does not, and then this gives `None`, in far fewer runs than it takes to find them all.
pub(super) fn thinnest(mut delays: Delays, mut fails: impl FnMut(&Delays) -> Option<bool>) -> Option<Delays> {
    while delays.len() > DENSE {
        let part = |first: usize| delays[first..].iter().step_by(THINNING).copied().collect();
        delays = (0..THINNING).map(part).find(|part| fails(part) == Some(true))?;
    }
    Some(delays)
}

/// One delay without those before it. They have made the loop set `extra_timers`, as a runner does that shows its
/// progress by an interval, and a stall is named by the timers before it. If no guess at its new name is right,
/// it is tried under all the likely names at once.
pub(super) fn alone(
    (choice, length): (Choice, u32),
    extra_timers: i32,
    mut fails: impl FnMut(&Delays) -> Option<bool>,
) -> Option<Delays> {
    let renamed = |miscount: i32| {
        Some((
            Choice { number: choice.number.checked_add_signed(miscount - extra_timers)?, ..choice },
            length,
        ))
    };
    let candidates: Vec<Delays> = match choice.kind {
        Kind::Stall | Kind::StallAtDate | Kind::EarlyTimer if extra_timers != 0 => {
            let all = (-GREATEST_MISCOUNT..=GREATEST_MISCOUNT).filter_map(renamed).collect();
            MISCOUNTS.into_iter().filter_map(renamed).map(|one| vec![one]).chain([all]).collect()
        }
        _ => vec![vec![(choice, length)]],
    };
    candidates.into_iter().find(|candidate| fails(candidate) == Some(true))
}

pub(super) fn fewest(
    mut delays: Delays,
    longest: u32,
    mut fails: impl FnMut(&Delays) -> Option<bool>,
) -> Delays {
    // Zeller's delta debugging: leave out ever smaller parts.
    let mut parts = 2;
    'reduce: while delays.len() > 1 {
        let size = delays.len().div_ceil(parts);
        for start in (0..delays.len()).step_by(size).rev() {
            let rest = [&delays[..start], &delays[delays.len().min(start + size)..]].concat();
            match fails(&rest) {
                None => return delays,
                Some(true) => {
                    (delays, parts) = (rest, (parts - 1).max(2));
                    continue 'reduce;
                }
                Some(false) => {}
            }
        }
        if size == 1 {
            break;
        }
        parts = (2 * parts).min(delays.len());
    }
    // Several short delays often add up to what one could do.
    let alone = delays.iter().rev().take(MOST_TRIED_ALONE).map(|&(choice, _)| vec![(choice, longest)]);
    alone
        .filter(|one| delays.len() > 1 && one[0].0.kind != Kind::EarlyTimer)
        .find(|one| fails(one) == Some(true))
        .unwrap_or(delays)
}

/// To whole milliseconds, and to within a fifth of each.
pub(super) fn shortest(mut delays: Delays, mut fails: impl FnMut(&Delays) -> Option<bool>) -> Delays {
    for index in
        (0..delays.len()).filter(|&index| delays[index].0.kind != Kind::EarlyTimer).collect::<Vec<_>>()
    {
        let (mut passing_ms, mut is_whole) = (0, delays[index].1.is_multiple_of(MS));
        loop {
            let failing_ms = delays[index].1.div_ceil(MS);
            let is_close = failing_ms - passing_ms <= (failing_ms / 5).max(1);
            if is_close && is_whole {
                break;
            }
            let ms = if is_close {
                failing_ms
            } else {
                (failing_ms * passing_ms.max(1)).isqrt().clamp(passing_ms + 1, failing_ms - 1)
            };
            let mut candidate = delays.clone();
            candidate[index].1 = ms * MS;
            match fails(&candidate) {
                None => return delays,
                Some(true) => (delays, is_whole) = (candidate, true),
                Some(false) if is_close => break,
                Some(false) => passing_ms = ms,
            }
        }
    }
    delays
}

#[cfg(test)]
mod tests {
    use super::*;

    fn many() -> Delays {
        (0..500)
            .map(|number| (Choice { loop_name: 0, kind: Kind::JobWaits, number, step: 0 }, 40_123))
            .collect()
    }

    fn of(delays: &Delays, number: u32) -> u32 {
        delays.iter().find(|(choice, _)| choice.number == number).map_or(0, |&(_, delay)| delay)
    }

    #[test]
    fn one_in_five_hundred_is_found_in_few_runs() {
        let mut runs = 0;
        let mut fails = |delays: &Delays| {
            runs += 1;
            Some(of(delays, 321) > 2500)
        };
        let delays = shortest(fewest(many(), 100 * MS, &mut fails), &mut fails);
        assert_eq!((delays.len(), of(&delays, 321)), (1, 3 * MS));
        assert!(runs <= 22, "{runs}");
    }

    #[test]
    fn a_stall_is_found_under_the_name_that_it_has_without_the_others() {
        let stall = |number| (Choice { loop_name: 0, kind: Kind::Stall, number, step: 0 }, 40_123);
        // Every third stall lets an interval fire.
        let fails = |delays: &Delays| {
            Some((0..).zip(delays).any(|(before, (choice, _))| choice.number == 300 + before / 3))
        };
        let first = earliest((0..250).map(|number| stall(2 * number)).collect(), fails);
        assert_eq!(first.last(), Some(&stall(360)));
        assert_eq!(alone(stall(360), 61, fails), Some(vec![stall(300)]));
        assert!(alone(stall(360), 50, fails).unwrap().contains(&stall(300)));
    }

    #[test]
    fn thinning_keeps_one_that_is_needed_and_gives_up_on_a_long_row() {
        let fewer = thinnest(many(), |delays| Some(of(delays, 321) > 0)).unwrap();
        assert!(fewer.len() <= DENSE && of(&fewer, 321) > 0);
        let in_a_row = |delays: &Delays| (300..330).map(|number| of(delays, number)).sum::<u32>();
        assert_eq!(thinnest(many(), |delays| Some(in_a_row(delays) > 1000 * MS)), None);
    }

    #[test]
    fn two_that_are_both_needed_stay_and_two_that_add_up_become_one() {
        let both = fewest(many(), 100 * MS, |delays| Some(of(delays, 3) > 0 && of(delays, 400) > 0));
        assert_eq!(both.iter().map(|(choice, _)| choice.number).collect::<Vec<_>>(), [3, 400]);
        assert_eq!(fewest(many(), 100 * MS, |delays| Some(of(delays, 3) + of(delays, 4) > 70 * MS)).len(), 1);
    }
}
