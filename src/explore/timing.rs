//! The earliest times that keep a schedule's bounds: a longest-path problem.

use super::world::{Journal, Moment, PointKind};
use crate::host::costs::MS;

/// A program can start anywhere within a millisecond, which is luck and no stall.
const PHASES: u64 = 8;
/// Bounds that have not settled after this many sweeps keep pushing each other later.
const MOST_SWEEPS: usize = 24;

/// How long something must be held up for a schedule to happen on the machine of the table of costs,
/// in microseconds. `None` if that machine is too slow for it.
pub(crate) fn least_stall(journal: &Journal, speed: u64) -> Option<u64> {
    let stall_from = |phase: u64| {
        let solver = Solver { journal, speed: Some(speed) };
        solver.solve(phase * MS / PHASES, MOST_SWEEPS).map(|times| solver.stall(&times))
    };
    let mut least = None;
    for stall in (0..PHASES).filter_map(stall_from) {
        least = least.min(Some(stall)).or(Some(stall));
        if stall == 0 {
            break;
        }
    }
    least
}

/// For each reading that is later than it has to be on a machine that takes no time: its number, and by
/// how many milliseconds.
pub(crate) fn delays(journal: &Journal) -> Vec<(u32, u32)> {
    let solved = Solver { journal, speed: None }.solve(0, journal.points.len() + 1);
    let times = solved.expect("the search keeps only bounds that can hold together");
    let readings =
        journal.points.iter().enumerate().filter(|(_, point)| matches!(point.kind, PointKind::Reading));
    let delays =
        readings.map(|(point, _)| u32::try_from((times[point] - times[point - 1]) / MS).unwrap_or(u32::MAX));
    (0..).zip(delays).filter(|&(_, delay)| delay > 0).collect()
}

struct Solver<'a> {
    journal: &'a Journal,
    /// How many times as fast as the table the machine is. `None` if nothing takes any time.
    speed: Option<u64>,
}

impl Solver<'_> {
    /// When a point comes if nothing holds it up.
    #[inline]
    fn natural(&self, point: usize, times: &[u64]) -> u64 {
        let (this, Some(speed)) = (self.journal.points[point], self.speed) else { return times[point - 1] };
        let ms = |moment: Moment| (times[moment.point as usize] / MS).saturating_add_signed(moment.offset);
        let now = times[point - 1] + this.cost / speed;
        match this.kind {
            PointKind::Busy(length) => now + length * MS - MS / 2,
            PointKind::Sleep { wake, loop_time } => now + ms(wake).saturating_sub(ms(loop_time)) * MS,
            PointKind::Trip { start, length, was_awaited: true } => {
                now.max(times[start as usize] + length / speed)
            }
            _ => now,
        }
    }

    fn solve(&self, start: u64, most_sweeps: usize) -> Option<Vec<u64>> {
        let mut bounds = self.journal.bounds.clone();
        bounds.sort_by_key(|bound| bound.first);
        let mut times = vec![start; self.journal.points.len()];
        for _ in 0..most_sweeps {
            let (mut changed, mut bounds) =
                (false, bounds.iter().skip_while(|bound| bound.first == 0).peekable());
            for point in 1..times.len() {
                let mut time = self.natural(point, &times);
                if let (PointKind::Trip { start, length, .. }, Some(speed)) =
                    (self.journal.points[point].kind, self.speed)
                {
                    time = time.max(times[start as usize] + length / speed);
                }
                while let Some(bound) = bounds.next_if(|bound| bound.first as usize == point) {
                    time =
                        time.max((times[bound.second as usize] / MS).saturating_add_signed(bound.gap) * MS);
                }
                changed |= time > times[point];
                times[point] = times[point].max(time);
            }
            if !changed {
                return Some(times);
            }
        }
        None
    }

    /// All that the main thread is held up, or the most that a request is, if that is more.
    fn stall(&self, times: &[u64]) -> u64 {
        let (mut of_main, mut of_pool, mut passed) = (0, 0, 0);
        for (point, this) in self.journal.points.iter().enumerate().skip(1) {
            if !matches!(this.kind, PointKind::Busy(_)) {
                of_main += times[point].saturating_sub(self.natural(point, times));
            }
            match this.kind {
                PointKind::SnapshotEnd(snapshot) => passed = times[snapshot as usize].max(passed),
                PointKind::Trip { start, length, .. } => {
                    let finish = times[start as usize] + length / self.speed.unwrap_or(1);
                    of_pool = of_pool.max(passed.saturating_sub(finish));
                    passed = passed.max(finish);
                }
                _ => {}
            }
        }
        of_main.max(of_pool)
    }
}
