//! In which millisecond each reading of the clock is to fall.
//!
//! The plan is made for the slowest machine that can keep the schedule's bounds. A faster one waits.

use super::cues::{Cue, Kind};
use super::pool::{self, Trip};
use crate::explore::{Journal, Moment, PointKind};
use crate::host::costs::MS;

/// Machines to try, by what things cost on them as a percentage of `cost_of`, each with a margin.
const PACES: [(u64, u64); 9] =
    [(300, 16), (300, 8), (300, 4), (200, 4), (140, 3), (100, 2), (60, 2), (30, 2), (10, 2)];
/// Bounds that have not settled after this many sweeps keep pushing each other later.
const MOST_SWEEPS: usize = 40;
/// Microseconds from freeing a thread until its trip is back.
const RELEASE: u64 = 100;
/// Microseconds that the system takes to follow one of the script's symbolic links.
const LINK: u64 = 100;
/// By how much the system oversleeps.
const OVERSLEEP: u64 = 100;

pub(super) struct Timing {
    /// For each point, in microseconds.
    pub times: Vec<u64>,
    /// By how many links a slowed trip is to outlast the one before.
    pub margin: u64,
    /// It takes a machine several times as fast as an ordinary one.
    pub is_tight: bool,
}

/// What the script waits for at a cue.
pub(super) struct Wait {
    pub ms: u64,
    /// Earlier cues, and how many milliseconds must have passed since each, even if it came late.
    pub after: Vec<(usize, i64)>,
}

/// Microseconds from a cue to the next, in a process that the script has warmed up.
fn cost_of(kind: Kind) -> u64 {
    match kind {
        Kind::Start => 0,
        Kind::Set | Kind::Drained | Kind::Check => 30,
        Kind::Submit(_) | Kind::Deliver(_) | Kind::Timer | Kind::Immediate => 80,
    }
}

pub(super) fn solve(journal: &Journal, cues: &[Cue], trips: &[Trip]) -> Timing {
    let attempt = |(pace, margin)| settle(journal, &costs(journal, cues, trips, margin), pace);
    let solved = PACES.into_iter().find_map(|machine| Some((machine, attempt(machine).ok()?)));
    // Even a plan that breaks a bound is worth trying, since not every bound shows in the output.
    let ((pace, margin), times) =
        solved.unwrap_or_else(|| ((0, 2), attempt((0, 2)).unwrap_or_else(|first| first)));
    Timing { times, margin, is_tight: pace < 30 }
}

/// For each point, the time since the one before.
fn costs(journal: &Journal, cues: &[Cue], trips: &[Trip], margin: u64) -> Vec<u64> {
    let mut costs = vec![0; journal.points.len() + 1];
    cues.windows(2).for_each(|pair| costs[pair[1].point] += cost_of(pair[0].kind));
    for delivery in pool::deliveries(trips) {
        let margin = if trips[delivery.trip].is_overtaken { margin * LINK } else { 0 };
        costs[cues[delivery.released].point] += RELEASE + margin;
    }
    for (cost, point) in costs.iter_mut().zip(&journal.points) {
        *cost += if matches!(point.kind, PointKind::Sleep { .. }) { OVERSLEEP } else { 0 };
    }
    costs
}

/// The earliest times that keep all bounds. Failing that, those that keep the lower bounds.
fn settle(journal: &Journal, costs: &[u64], pace: u64) -> Result<Vec<u64>, Vec<u64>> {
    let mut bounds = journal.bounds.clone();
    bounds.sort_by_key(|bound| bound.first);
    let (mut times, mut first_sweep) = (vec![0; journal.points.len()], None);
    for _ in 0..MOST_SWEEPS {
        let (mut changed, mut bounds) =
            (false, bounds.iter().skip_while(|bound| bound.first == 0).peekable());
        for point in 1..times.len() {
            let ms =
                |moment: Moment| (times[moment.point as usize] / MS).saturating_add_signed(moment.offset);
            let mut time = times[point - 1] + costs[point] * pace / 100;
            time += match journal.points[point].kind {
                PointKind::Sleep { wake, loop_time } => ms(wake).saturating_sub(ms(loop_time)) * MS,
                PointKind::Busy(length) => (length - 1) * MS + pace.min(100) * MS / 100,
                _ => 0,
            };
            while let Some(bound) = bounds.next_if(|bound| bound.first as usize == point) {
                time = time.max(ms(Moment { point: bound.second, offset: bound.gap }) * MS);
            }
            changed |= time > times[point];
            times[point] = times[point].max(time);
        }
        if !changed {
            return Ok(times);
        }
        first_sweep.get_or_insert_with(|| times.clone());
    }
    Err(first_sweep.unwrap_or(times))
}

/// For each cue that is followed by a reading.
pub(super) fn waits(journal: &Journal, cues: &[Cue], times: &[u64]) -> Vec<(usize, Wait)> {
    let (mut waits, mut owners) = (Vec::new(), vec![None; times.len()]);
    for (index, cue) in cues.iter().enumerate() {
        let Some(&last) = cue.readings.last() else { continue };
        cue.readings.iter().for_each(|&point| owners[point] = Some(waits.len()));
        waits.push((index, Wait { ms: times[last] / MS, after: Vec::new() }));
    }
    for bound in journal.bounds.iter().filter(|bound| bound.gap > 0) {
        if let (Some(later), Some(earlier)) = (owners[bound.first as usize], owners[bound.second as usize])
            && later > earlier
        {
            let entry = (waits[earlier].0, bound.gap);
            waits[later].1.after.push(entry);
        }
    }
    for (_, wait) in &mut waits {
        wait.after.sort_unstable_by_key(|&(cue, gap)| (cue, -gap));
        wait.after.dedup_by_key(|&mut (cue, _)| cue);
    }
    waits
}
