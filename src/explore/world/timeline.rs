//! The clock of a search, on which a reading has no value, only bounds; and of a replay, on which it has.
//!
//! Beside the bounds runs a guess in microseconds, by the table of costs. It never limits what can
//! happen. It only says which way a choice usually goes, and how unusual the other way is.

use super::chooser::{Chooser, Plan};
use super::journal::{Bound, Departure, Journal, Point, PointKind, Scene};
use super::zone::Zone;
use crate::event_loop::{Task, Time};
use crate::host::costs::{MS, START, WALL_START};

/// Longer waits are cut to this, which is longer than any timer.
const LONGEST_WAIT_MS: u64 = 1 << 32;

/// The reading at a point, plus a number of milliseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Moment {
    pub point: u32,
    pub offset: i64,
}

impl Time for Moment {
    fn plus(self, ms: u32) -> Self {
        self.later_by(ms.into())
    }
}

impl Moment {
    fn later_by(self, ms: i64) -> Self {
        Self { offset: self.offset + ms, ..self }
    }
}

#[derive(Debug, Clone)]
enum Knowledge {
    Bounds(Zone),
    /// The value at every point, and what each reading adds to the least that it could be.
    Values(Vec<i64>, Chooser),
}

#[derive(Debug, Clone)]
pub(crate) struct Timeline {
    knowledge: Knowledge,
    pub chooser: Chooser,
    pub journal: Option<Box<Journal>>,
    pub scene: Scene,
    points: u32,
    latest: Moment,
    /// The end of the latest busy wait. The wall clock may then be a millisecond ahead of this one.
    wall: Option<Moment>,
    /// Milliseconds of busy waiting since the latest reading.
    busy_ms: u64,
    /// The guess for now, and for each reading that is still in use.
    pub now: u64,
    guesses: Vec<(u32, u64)>,
    cost: u64,
    /// In a replay, as the token has it.
    early_timer: Option<u32>,
    /// The usual way of a comparison is that less time has passed, whatever the guess.
    pub is_hasty: bool,
}

impl Timeline {
    pub fn for_search() -> Self {
        Self::new(Knowledge::Bounds(Zone::default()), Chooser::default())
    }

    pub fn for_replay(plan: &Plan) -> Self {
        let values = Knowledge::Values(Vec::new(), Chooser::new(plan.delays.clone()));
        Self { early_timer: plan.early_timer, ..Self::new(values, Chooser::new(plan.picks.clone())) }
    }

    fn new(knowledge: Knowledge, chooser: Chooser) -> Self {
        let (latest, scene, guesses) = (Moment { point: 0, offset: 0 }, Scene::default(), Vec::new());
        let mut timeline = Self {
            knowledge,
            chooser,
            journal: None,
            scene,
            points: 0,
            latest,
            wall: None,
            busy_ms: 0,
            now: MS + START,
            guesses,
            cost: 0,
            early_timer: None,
            is_hasty: false,
        };
        timeline.advance(PointKind::Start, &[]);
        timeline
    }

    /// For a timeline on which nothing has happened yet.
    pub fn keep_journal(&mut self) {
        let points = vec![Point { cost: 0, kind: PointKind::Start, scene: self.scene }];
        self.journal = Some(Box::new(Journal { points, ..Journal::default() }));
    }

    pub fn spend(&mut self, cost: u64) {
        self.now += cost;
        self.cost += cost;
    }

    /// Adds a point at which nothing reads the clock.
    pub fn mark(&mut self, kind: PointKind) -> u32 {
        let (cost, scene) = (std::mem::take(&mut self.cost), self.scene);
        self.note(|journal| journal.points.push(Point { cost, kind, scene }));
        if let Knowledge::Values(values, _) = &mut self.knowledge {
            values.push(values.last().copied().unwrap_or(0));
        }
        self.points += 1;
        self.points - 1
    }

    pub fn note(&mut self, note: impl FnOnce(&mut Journal)) {
        self.journal.as_deref_mut().map(note);
    }

    fn advance(&mut self, kind: PointKind, floors: &[Moment]) -> Moment {
        let point = self.mark(kind);
        let bounds =
            floors.iter().map(|floor| Bound { first: point, second: floor.point, gap: floor.offset });
        self.note(|journal| journal.bounds.extend(bounds));
        match &mut self.knowledge {
            Knowledge::Bounds(zone) => {
                zone.add(point, &floors.iter().map(|floor| (floor.point, floor.offset)).collect::<Vec<_>>());
                self.now = floors.iter().map(|&floor| self.guess(floor) / MS * MS).fold(self.now, u64::max);
                self.guesses.push((point, self.now));
            }
            Knowledge::Values(values, delays) => {
                let least =
                    floors.iter().map(|floor| values[floor.point as usize] + floor.offset).max().unwrap_or(0);
                let delay = if matches!(kind, PointKind::Reading) { delays.told().unwrap_or(0) } else { 0 };
                values[point as usize] = least + delay as i64;
            }
        }
        self.latest = Moment { point, offset: 0 };
        self.latest
    }

    fn guess(&self, moment: Moment) -> u64 {
        let found = self.guesses.binary_search_by_key(&moment.point, |&(point, _)| point);
        found.map_or(self.now, |index| self.guesses[index].1).saturating_add_signed(moment.offset * MS as i64)
    }

    /// In a replay, the clock itself.
    pub fn elapsed_ms(&self) -> f64 {
        match &self.knowledge {
            Knowledge::Values(values, _) => values.last().copied().unwrap_or(0) as f64,
            Knowledge::Bounds(_) => (self.now - MS) as f64 / MS as f64,
        }
    }

    pub fn read(&mut self) -> Moment {
        self.busy_ms = 0;
        self.advance(PointKind::Reading, &[self.latest])
    }

    pub fn busy(&mut self, ms: u64) {
        let ms = ms.min(LONGEST_WAIT_MS);
        if ms == 0 {
            return;
        }
        let wall_zero = MS + START - WALL_START;
        self.now = (self.now.saturating_sub(wall_zero) / MS + ms) * MS + wall_zero;
        self.busy_ms = (self.busy_ms + ms).min(LONGEST_WAIT_MS);
        let own = self.latest.later_by(ms as i64 - 1);
        self.wall = Some(
            self.advance(PointKind::Busy(ms), &[own, self.wall.map_or(own, |wall| wall.later_by(ms as i64))]),
        );
    }

    /// When a sleep that starts now would usually end.
    pub fn usual_end_of_sleep(&self, wake: Moment, loop_time: Moment) -> u64 {
        self.now + (self.guess(wake) / MS).saturating_sub(self.guess(loop_time) / MS) * MS
    }

    /// The length of a sleep is reckoned from the cached clock, so busy waits since then add to it.
    pub fn would_oversleep(&self) -> bool {
        self.busy_ms > 1
    }

    pub fn sleep(&mut self, wake: Moment, loop_time: Moment) -> u32 {
        let overshoots = self.would_oversleep() && self.is_before(loop_time, wake);
        let end = wake.later_by(if overshoots { self.busy_ms as i64 - 1 } else { 0 });
        self.now = self.usual_end_of_sleep(wake, loop_time);
        self.advance(PointKind::Sleep { wake, loop_time }, &[self.latest, end]).point
    }

    pub fn is_before(&mut self, first: Moment, second: Moment) -> bool {
        let before =
            Bound { first: second.point, second: first.point, gap: first.offset - second.offset + 1 };
        let not_before =
            Bound { first: first.point, second: second.point, gap: second.offset - first.offset };
        let zone = match &self.knowledge {
            Knowledge::Bounds(zone) => zone,
            Knowledge::Values(values, _) => {
                let holds = values[before.first as usize] - values[before.second as usize] >= before.gap;
                self.note(|journal| journal.bounds.push(if holds { before } else { not_before }));
                return holds;
            }
        };
        let options = [not_before, before];
        if let Some(certain) =
            options.iter().position(|bound| zone.least_gap(bound.first, bound.second) >= bound.gap)
        {
            return certain == 1;
        }
        let penalties = options.map(|bound| (self.shortfall(bound), bound.first > bound.second));
        let usual = usize::from(if self.is_hasty { penalties[0].1 } else { penalties[0].0 > 0 });
        let taken = self.chooser.choose(usual, penalties.into_iter());
        self.impose(options[taken], penalties[taken].0);
        taken == 1
    }

    /// By how much the later of its two readings would have to move for a bound to hold of the guesses.
    fn shortfall(&self, Bound { first, second, gap }: Bound) -> u64 {
        let [at_first, at_second] =
            [first, second].map(|point| self.guess(Moment { point, offset: 0 }) as i64);
        let ms = MS as i64;
        let missing = if first > second {
            (at_second / ms + gap) * ms - at_first
        } else {
            at_second - ((at_first / ms - gap + 1) * ms - 1)
        };
        missing.max(0) as u64
    }

    fn impose(&mut self, bound: Bound, shortfall: u64) {
        if let Knowledge::Bounds(zone) = &mut self.knowledge {
            zone.constrain(bound.first, bound.second, bound.gap);
        }
        let is_slow = bound.first > bound.second;
        let shift = if is_slow { shortfall as i64 } else { -(shortfall as i64) };
        let moved = self.guesses.iter_mut().filter(|(point, _)| *point >= bound.first.max(bound.second));
        moved
            .map(|(_, guess)| guess)
            .chain([&mut self.now])
            .for_each(|guess| *guess = guess.saturating_add_signed(shift).max(MS));
        self.note(|journal| {
            journal.bounds.push(bound);
            let [first, second] =
                [bound.first, bound.second].map(|point| journal.points[point as usize].scene);
            journal.departures.extend((shortfall > 0).then_some(match is_slow {
                true => Departure::Slow { from: second, to: first, ms: bound.gap },
                false => Departure::Quick { from: first, to: second, ms: 1 - bound.gap },
            }));
        });
    }

    /// Makes a choice that is not about the clock. In a replay the first option is the default, so that
    /// a token does not depend on the table of costs.
    pub fn pick(&mut self, usual: usize, penalties: &[u64]) -> usize {
        if penalties.len() < 2 {
            return 0;
        }
        let taken = match self.knowledge {
            Knowledge::Bounds(_) => {
                self.chooser.choose(usual, penalties.iter().map(|&penalty| (penalty, true)))
            }
            Knowledge::Values(..) => self.chooser.told().unwrap_or(0).min(penalties.len() - 1),
        };
        self.insist(taken)
    }

    /// In place of `pick`, where the search has no choice. A replay has one, so a token must say what it was.
    pub fn insist(&mut self, option: usize) -> usize {
        self.note(|journal| journal.picks.push(option as u32));
        option
    }

    /// Whether a timer has fired early by the guest's clock. Tokens number these choices apart from the rest.
    pub fn fires_early(&mut self, number: u32, timer: Task) -> bool {
        let is_early = match self.knowledge {
            Knowledge::Bounds(_) => self.chooser.choose(0, [(0, false); 2].into_iter()) == 1,
            Knowledge::Values(..) => self.early_timer == Some(number),
        };
        if is_early {
            self.note(|journal| {
                journal.early_timer = Some(number);
                journal.departures.push(Departure::FiresEarly(timer));
            });
        }
        is_early
    }

    /// The memory that the bounds take.
    pub fn bytes(&self) -> usize {
        if let Knowledge::Bounds(zone) = &self.knowledge { size_of_val(zone.bounds()) } else { 0 }
    }

    /// Forgets the readings that neither `times` nor this refers to. Gives the bounds on the rest, and
    /// each time by the rank of its reading.
    pub fn settle(&mut self, mut times: Vec<Moment>) -> (&[i64], Vec<(u32, i64)>) {
        let Knowledge::Bounds(zone) = &mut self.knowledge else { return (&[], Vec::new()) };
        self.wall =
            self.wall.filter(|wall| !times.is_empty() && zone.least_gap(self.latest.point, wall.point) < 1);
        times.extend([self.latest].into_iter().chain(self.wall));
        let mut wanted: Vec<u32> = times.iter().map(|time| time.point).collect();
        wanted.sort_unstable();
        wanted.dedup();
        zone.keep(&wanted);
        self.guesses.retain(|(point, _)| wanted.binary_search(point).is_ok());
        let mut ranked: Vec<_> =
            times.iter().map(|time| (zone.rank(time.point) as u32, time.offset)).collect();
        ranked.push((u32::MAX, if wanted.len() > 1 { self.busy_ms as i64 } else { 0 }));
        (zone.bounds(), ranked)
    }
}
