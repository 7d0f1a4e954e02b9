//! The schedule to try next. Each kind of race needs its own kind of bad luck, so the strategies take turns.

use std::collections::BTreeMap;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::trial::timers_set;
use crate::steer::{Choice, Event, Kind, Plan, Random, Record, Scatter};

const POOL: u32 = Kind::JobWaits.bit() | Kind::JobTakes.bit();
const INPUT: u32 = Kind::Ready.bit() | Kind::Message.bit();
const STALLS: u32 = Kind::Stall.bit() | Kind::StallAtSubmit.bit();
const CLOCK: u32 = Kind::StallAtDate.bit() | Kind::EarlyTimer.bit();
/// In microseconds, as all delays are.
const MS: u32 = 1000;
/// In a large suite, this many choices in a thousand still get a long delay, or no one test would.
const LEAST_SHARE: u32 = 160;
/// With this many choices of a kind, chance alone would take many runs to reach each.
const MANY: u32 = 100;

/// Events this close together in the calm run were under way at the same time, since a job takes longer.
const SIMULTANEOUS: u64 = 60_000;

#[derive(Debug, Clone, Copy)]
enum Strategy {
    /// Each with the kinds of choice that it delays.
    FewLong(u32),
    /// Lets timers overtake, which no other delay can undo.
    ManyLong(u32),
    ManySmall(u32),
    /// In a large suite, every other choice gets the longest delay, and next time those between them.
    Sweep(Kind),
    /// In a large suite, a stall after each timer is set. Stalls rename each other, which this one does not mind.
    AfterEachTimer,
    /// One of the events that were under way together comes last. A second delay nearby would undo that.
    OneLast,
    /// Each delay is just long enough for something to be overtaken by what followed it closely.
    Aimed,
}

const TURNS: [Strategy; 20] = [
    Strategy::Sweep(Kind::JobWaits),
    Strategy::Sweep(Kind::JobWaits),
    Strategy::ManyLong(POOL),
    Strategy::OneLast,
    Strategy::AfterEachTimer,
    Strategy::ManyLong(STALLS | Kind::EarlyTimer.bit()),
    Strategy::ManySmall(POOL | INPUT | STALLS | CLOCK),
    Strategy::OneLast,
    Strategy::Sweep(Kind::Ready),
    Strategy::Sweep(Kind::Ready),
    Strategy::FewLong(INPUT),
    Strategy::ManySmall(CLOCK),
    Strategy::FewLong(STALLS),
    Strategy::OneLast,
    Strategy::Aimed,
    Strategy::FewLong(POOL),
    Strategy::ManySmall(POOL | INPUT),
    Strategy::OneLast,
    Strategy::FewLong(POOL | INPUT | STALLS),
    Strategy::Aimed,
];

pub(super) struct Strategies {
    rng: Rng,
    longest: u32,
    /// For each kind of choice.
    least_shares: [u32; Kind::ALL.len()],
    turn: usize,
    /// How many sweeps there have been of each kind.
    sweeps: [u32; Kind::ALL.len()],
    /// How many choices of each kind the calm run had.
    counts: [u32; Kind::ALL.len()],
    /// The jobs and the socket events that had company in the calm run, each with how often it has come last.
    simultaneous: Vec<(Choice, u32)>,
    /// How many each loop set in the calm run.
    timers: FxHashMap<u32, u32>,
    calm: Vec<Record>,
    latest: Vec<Record>,
}

impl Strategies {
    pub fn new(seed: u64, longest: u32, calm: Vec<Record>) -> Self {
        let mut counts = [0; Kind::ALL.len()];
        for record in &calm {
            if let Event::Chose(choice, _) = record.event {
                counts[choice.kind as usize] += 1;
            }
        }
        Self {
            rng: Rng::with_seed(seed),
            longest,
            least_shares: [LEAST_SHARE; Kind::ALL.len()],
            turn: 0,
            sweeps: [0; Kind::ALL.len()],
            counts,
            simultaneous: simultaneous(&calm),
            timers: timers_set(&calm),
            calm,
            latest: Vec::new(),
        }
    }

    /// From a run that passed.
    pub fn learn(&mut self, log: Vec<Record>) {
        self.latest = log;
    }

    /// After a failure that took too many delays together, as a test that runs into its timeout does.
    pub fn ease_off(&mut self, kinds: u32) {
        Kind::all_in(kinds).for_each(|kind| self.least_shares[kind as usize] /= 2);
    }

    fn least_share(&self, kinds: u32) -> u32 {
        Kind::all_in(kinds).map(|kind| self.least_shares[kind as usize]).min().unwrap_or(LEAST_SHARE).max(1)
    }

    pub fn next(&mut self) -> Plan {
        for _ in TURNS {
            self.turn += 1;
            let (kinds, in_a_thousand, shortest, longest) = match TURNS[(self.turn - 1) % TURNS.len()] {
                Strategy::Aimed => return self.aimed(),
                Strategy::Sweep(kind) if self.count(kind.bit()) < MANY => continue,
                Strategy::Sweep(kind) => return self.sweep(kind),
                Strategy::AfterEachTimer if self.timers.values().sum::<u32>() < MANY => continue,
                Strategy::AfterEachTimer => return self.after_each_timer(),
                Strategy::OneLast if self.simultaneous.is_empty() => continue,
                Strategy::OneLast => return self.one_last(),
                Strategy::FewLong(kinds) | Strategy::ManyLong(kinds) | Strategy::ManySmall(kinds)
                    if self.count(kinds) == 0 =>
                {
                    continue;
                }
                Strategy::FewLong(kinds) => {
                    (kinds, self.share(kinds), self.longest / self.rng.u32(2..=8), self.longest)
                }
                Strategy::ManyLong(kinds) => {
                    let share = (20_000 / self.count(kinds))
                        .clamp(self.least_share(kinds), 4 * self.least_share(kinds));
                    (kinds, share, self.longest / 2, self.longest)
                }
                Strategy::ManySmall(kinds) => {
                    (kinds, self.rng.u32(300..=600), 20.min(self.longest), self.longest.min(4 * MS))
                }
            };
            let scatter = Scatter { kinds, in_a_thousand, shortest, longest };
            return Plan {
                random: Some(Random::Scattered(self.rng.u32(..).into(), scatter)),
                ..Plan::default()
            };
        }
        Plan::default()
    }

    fn count(&self, kinds: u32) -> u32 {
        Kind::all_in(kinds).map(|kind| self.counts[kind as usize]).sum()
    }

    /// Enough for two or three delays.
    fn share(&mut self, kinds: u32) -> u32 {
        (self.rng.u32(1500..=4000) / self.count(kinds).max(1)).clamp(self.least_share(kinds), 400)
    }

    /// Which numbers to take: those that leave the second when divided by the first. Once each has had its
    /// delay, the next round leaves one more out between two, and so tries other pairs.
    fn stride(&mut self, kind: Kind, least: u32) -> (u32, u32) {
        let mut stride = least * LEAST_SHARE / self.least_share(kind.bit());
        let mut offset = self.sweeps[kind as usize];
        while offset >= stride {
            (offset, stride) = (offset - stride, stride + 1);
        }
        self.sweeps[kind as usize] += 1;
        (stride, offset)
    }

    fn after_each_timer(&mut self) -> Plan {
        let ((stride, offset), longest) = (self.stride(Kind::Stall, 1), self.longest);
        // A slower run sets more of them.
        let own = |(&loop_name, &count): (&u32, &u32)| {
            let numbers = (offset..=count.saturating_mul(3)).step_by(stride as usize);
            numbers.map(move |number| (Choice { loop_name, kind: Kind::Stall, number, step: 1 }, longest))
        };
        Plan { random: None, delays: self.timers.iter().flat_map(own).collect() }
    }

    fn sweep(&mut self, kind: Kind) -> Plan {
        let (stride, offset) = self.stride(kind, 2);
        let own = self.calm.iter().filter_map(|record| match record.event {
            Event::Chose(choice, _) if choice.kind == kind => Some(choice),
            _ => None,
        });
        let swept = own.filter(|choice| choice.number.wrapping_add(choice.step) % stride == offset);
        Plan { random: None, delays: swept.map(|choice| (choice, self.longest)).collect() }
    }

    fn one_last(&mut self) -> Plan {
        let (mut plan, neighbours) = (Plan::default(), self.rng.usize(16..=48));
        let loops = self.simultaneous.chunk_by_mut(|(one, _), (other, _)| one.loop_name == other.loop_name);
        for group in loops.flat_map(|all| all.chunks_mut(neighbours)) {
            // What started first has the most to be overtaken by.
            let rank =
                |(place, (_, tries)): &(usize, &mut (Choice, u32))| (*tries, self.rng.usize(..=place + 2));
            let Some((_, (choice, tries))) = group.iter_mut().enumerate().min_by_key(rank) else { continue };
            let is_heard_of_late = choice.kind == Kind::JobWaits && *tries % 2 == 1;
            let kind = if is_heard_of_late { Kind::JobTakes } else { choice.kind };
            plan.delays.insert(Choice { kind, ..*choice }, self.longest);
            *tries += 1;
        }
        plan
    }

    /// Adds to the calm run, or to the latest, whose own delays have brought other events together.
    fn aimed(&mut self) -> Plan {
        let share = self.share(POOL | INPUT | STALLS);
        let log =
            if self.turn.is_multiple_of(2) && !self.latest.is_empty() { &self.latest } else { &self.calm };
        let mut moments: BTreeMap<u32, Vec<u64>> = BTreeMap::new();
        log.iter().for_each(|record| moments.entry(record.loop_name).or_default().push(record.time / 1000));
        // The steps of one turn are one moment.
        moments.values_mut().for_each(|times| times.dedup_by(|later, earlier| later.abs_diff(*earlier) < 50));
        let mut plan = Plan::default();
        for record in log {
            let Event::Chose(choice, delay) = record.event else { continue };
            let (times, now) = (&moments[&record.loop_name], record.time / 1000);
            let ahead = &times[times.partition_point(|&time| time <= now + u64::from(delay))..];
            let ahead = &ahead[..ahead.partition_point(|&time| time - now < self.longest.into())];
            let is_aimed =
                choice.kind.bit() & CLOCK == 0 && !ahead.is_empty() && self.rng.u32(..1000) < share;
            let delay = if is_aimed {
                let among = self.rng.usize(1..=ahead.len());
                self.longest.min((ahead[self.rng.usize(..among)] - now) as u32 + MS)
            } else {
                delay
            };
            plan.delays.extend((delay > 0).then_some((choice, delay)));
        }
        plan
    }
}

fn simultaneous(log: &[Record]) -> Vec<(Choice, u32)> {
    let chosen = |record: &Record| match record.event {
        Event::Chose(choice @ Choice { kind: Kind::JobWaits | Kind::Ready | Kind::Message, .. }, _) => {
            Some((choice, record.time))
        }
        _ => None,
    };
    let mut all: Vec<(Choice, u64)> = log.iter().filter_map(chosen).collect();
    all.sort_by_key(|(choice, _)| choice.loop_name);
    let together = all.chunk_by(|(one, earlier), (other, later)| {
        one.loop_name == other.loop_name && later.abs_diff(*earlier) < SIMULTANEOUS
    });
    together.filter(|group| group.len() > 1).flatten().map(|&(choice, _)| (choice, 0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choices(kind: Kind, count: u32) -> impl Iterator<Item = Choice> {
        (0..count).map(move |number| Choice { loop_name: 0, kind, number, step: 0 })
    }

    fn after_a_calm_run_with(kind: Kind, count: u32) -> Strategies {
        let record = |choice: Choice| Record {
            loop_name: 0,
            time: u64::from(choice.number) << 20,
            event: Event::Chose(choice, 0),
            text: vec![],
        };
        Strategies::new(1, 3 * MS, choices(kind, count).map(record).collect())
    }

    #[test]
    fn no_delay_is_longer_than_allowed_and_absent_kinds_are_passed_over() {
        let mut strategies = after_a_calm_run_with(Kind::Stall, 200);
        for plan in (0..30).map(|_| strategies.next()) {
            let places = choices(Kind::Stall, 200).flat_map(|choice| [choice, Choice { step: 1, ..choice }]);
            let longest = places.map(|choice| plan.delay(choice)).max().unwrap();
            assert!((1..=3 * MS).contains(&longest), "{plan}");
        }
    }

    #[test]
    fn the_first_two_runs_delay_each_job_of_a_large_suite_once() {
        let mut strategies = after_a_calm_run_with(Kind::JobWaits, 700);
        let plans = [strategies.next(), strategies.next()];
        assert!(choices(Kind::JobWaits, 700).all(|job| plans[0].delay(job) + plans[1].delay(job) == 3 * MS));
    }

    #[test]
    fn easing_off_one_kind_leaves_the_others() {
        let mut strategies = after_a_calm_run_with(Kind::JobWaits, 400);
        strategies.ease_off(POOL);
        assert_eq!([POOL, STALLS].map(|kinds| strategies.least_share(kinds)), [LEAST_SHARE / 2, LEAST_SHARE]);
        assert_eq!(strategies.next().delays.len(), 100);
    }
}
