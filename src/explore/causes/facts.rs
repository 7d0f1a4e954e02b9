//! Finds few facts that tell one course from all the others.
//!
//! Two courses are alike up to a fork, and what comes next there is a fact that is true of one and false of the
//! other. With the courses sorted as the paths of a trie, the forks on one path give a fact against every other course.

use rustc_hash::{FxHashMap, FxHashSet};

use super::course::{Aspect, Course, Event};

/// To leave out every needless fact takes time by the number of orders times the events of them all.
const MOST_COMPARISONS: usize = 50_000_000;
/// Ends both parts of a path.
const END: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fact<T> {
    /// The first happens, and the second later or never.
    Before(T, T),
    Happens(T),
    Never(T),
}

/// A set of orders, by their indices.
#[derive(Clone)]
pub(super) struct Orders(Vec<u64>);

pub(super) struct Comparison<'a> {
    events: Vec<&'a Event>,
    /// For each course: the events that lead to output, and then all of them. So a fork that a user can see comes
    /// before one that may be beside the point.
    paths: Vec<Vec<u32>>,
    sorted: Vec<usize>,
    /// For an event, the one like it that comes before it in every course, as one run of an interval does the next.
    forerunners: FxHashMap<u32, Option<u32>>,
    /// For each course, when each of its events happens. Empty if there are too many to compare.
    times: Vec<FxHashMap<u32, usize>>,
    ruled_out: FxHashMap<Fact<u32>, Orders>,
}

impl<'a> Comparison<'a> {
    pub fn new(courses: &'a [Course]) -> Self {
        let (mut numbers, mut events, mut prints) = (FxHashMap::default(), Vec::new(), Vec::new());
        let mut number = |(event, has_printed): &'a (Event, bool)| {
            let number = *numbers.entry(event).or_insert_with(|| {
                events.push(event);
                prints.push(false);
                events.len() as u32 - 1
            });
            prints[number as usize] |= has_printed;
            number
        };
        let wholes: Vec<Vec<u32>> =
            courses.iter().map(|course| course.events.iter().map(&mut number).collect()).collect();
        let path = |whole: &Vec<u32>| {
            let seen = whole.iter().filter(|&&event| prints[event as usize]);
            seen.chain(&[END]).chain(whole).chain(&[END]).copied().collect()
        };
        let paths: Vec<Vec<u32>> = wholes.iter().map(path).collect();
        let mut sorted: Vec<usize> = (0..courses.len()).collect();
        sorted.sort_by_key(|&index| &paths[index]);
        let is_small = courses.len().saturating_mul(wholes.iter().map(Vec::len).sum()) <= MOST_COMPARISONS;
        let times = if is_small { paths.iter().map(|path| times_on(path)).collect() } else { Vec::new() };
        let forerunners = forerunners(&wholes, &events);
        Self { events, paths, sorted, forerunners, times, ruled_out: FxHashMap::default() }
    }

    pub fn is_thorough(&self) -> bool {
        !self.times.is_empty()
    }

    /// In the order in which they happen. Given the orders that are already ruled out, it leaves out every needless
    /// fact, and otherwise only those that follow from the rest.
    pub fn facts_of(&mut self, course: usize, ruled_out: Option<Orders>) -> Vec<Fact<&'a Event>> {
        let (forks, times) = (self.forks(course), times_on(&self.paths[course]));
        let time = |event| times.get(&event).copied().unwrap_or(usize::MAX);
        let mut facts = match ruled_out {
            Some(ruled_out) => self.needed(&forks, ruled_out),
            None => without_shortcuts(forks, time, &self.forerunners),
        };
        facts.sort_by_key(|&fact| match fact {
            Fact::Before(first, second) => (time(first), time(second)),
            Fact::Happens(event) | Fact::Never(event) => (time(event), 0),
        });
        let event = |number: u32| self.events[number as usize];
        let spell_out = |fact| match fact {
            Fact::Before(first, second) => Fact::Before(event(first), event(second)),
            Fact::Happens(number) => Fact::Happens(event(number)),
            Fact::Never(number) => Fact::Never(event(number)),
        };
        facts.into_iter().map(spell_out).collect()
    }

    fn forks(&self, course: usize) -> Vec<Fact<u32>> {
        let (mut facts, mut known, mut alike) = (Vec::new(), FxHashSet::default(), &self.sorted[..]);
        for (depth, &own) in self.paths[course].iter().enumerate() {
            let mut rest = alike;
            while let Some(&first) = rest.first().filter(|_| alike.len() > 1) {
                let next = self.paths[first][depth];
                if next != own {
                    facts.extend(Some(self.fact_at_fork(own, next)).filter(|&fact| known.insert(fact)));
                }
                rest = &rest[rest.partition_point(|&other| self.paths[other][depth] == next)..];
            }
            let start = alike.partition_point(|&other| self.paths[other][depth] < own);
            alike = &alike[start..alike.partition_point(|&other| self.paths[other][depth] <= own)];
        }
        facts
    }

    fn fact_at_fork(&self, own: u32, other: u32) -> Fact<u32> {
        let is_news = |event: u32| matches!(self.events[event as usize].aspect, Aspect::News(_));
        match (own, other) {
            (END, _) => Fact::Never(other),
            (_, END) => Fact::Happens(own),
            // The program is told something else at the same point.
            _ if is_news(own) => Fact::Happens(own),
            _ if is_news(other) => Fact::Never(other),
            _ => Fact::Before(own, other),
        }
    }

    /// The last forks are the first to go.
    fn needed(&mut self, facts: &[Fact<u32>], mut ruled_out: Orders) -> Vec<Fact<u32>> {
        for &fact in facts {
            self.ruled_out
                .entry(fact)
                .or_insert_with(|| self.times.iter().map(|times| !holds(fact, times)).collect());
        }
        let mut by_earlier = vec![ruled_out.clone()];
        for (index, fact) in facts.iter().enumerate() {
            by_earlier.push(by_earlier[index].with(&self.ruled_out[fact]));
        }
        let mut needed = Vec::new();
        for (fact, by_earlier) in facts.iter().zip(&by_earlier).rev() {
            if !by_earlier.with(&ruled_out).includes(&self.ruled_out[fact]) {
                ruled_out = ruled_out.with(&self.ruled_out[fact]);
                needed.push(*fact);
            }
        }
        needed
    }
}

fn forerunners(courses: &[Vec<u32>], events: &[&Event]) -> FxHashMap<u32, Option<u32>> {
    let mut forerunners = FxHashMap::default();
    for course in courses {
        let mut latest = FxHashMap::default();
        for &number in course {
            let Event { call, aspect, .. } = events[number as usize];
            let earlier = latest.insert((&call.name, aspect), number);
            forerunners
                .entry(number)
                .and_modify(|known: &mut Option<u32>| *known = known.filter(|_| *known == earlier))
                .or_insert(earlier);
        }
    }
    forerunners
}

/// The second part of a path has the last word.
fn times_on(path: &[u32]) -> FxHashMap<u32, usize> {
    path.iter().copied().zip(0..).collect()
}

fn holds(fact: Fact<u32>, times: &FxHashMap<u32, usize>) -> bool {
    match fact {
        Fact::Before(first, second) => {
            times.get(&first).is_some_and(|first| times.get(&second).is_none_or(|second| first < second))
        }
        Fact::Happens(event) => times.contains_key(&event),
        Fact::Never(event) => !times.contains_key(&event),
    }
}

/// If A is before B and B before C, it goes without saying that A is before C.
fn without_shortcuts(
    mut facts: Vec<Fact<u32>>,
    time: impl Fn(u32) -> usize,
    forerunners: &FxHashMap<u32, Option<u32>>,
) -> Vec<Fact<u32>> {
    let (all, mut next): (FxHashSet<_>, FxHashMap<u32, u32>) =
        (facts.iter().copied().collect(), FxHashMap::default());
    let mut implied = FxHashSet::default();
    for &fact in &facts {
        if let Fact::Before(first, second) = fact {
            implied.extend(forerunners[&first].map(|earlier| Fact::Before(earlier, second)));
            let next = next.entry(first).or_insert(second);
            *next = std::cmp::min_by_key(*next, second, |&event| time(event));
        }
    }
    facts.retain(
        |fact| !matches!(*fact, Fact::Before(first, last) if all.contains(&Fact::Before(next[&first], last))),
    );
    facts.retain(|fact| !implied.contains(fact));
    facts
}

impl Orders {
    fn with(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own | other).collect())
    }

    fn includes(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| other & !own == 0)
    }
}

/// From whether each order is in the set.
impl FromIterator<bool> for Orders {
    fn from_iter<I: IntoIterator<Item = bool>>(members: I) -> Self {
        let members: Vec<bool> = members.into_iter().collect();
        let word = |bits: &[bool]| bits.iter().fold(0, |word, &bit| word << 1 | u64::from(bit));
        Self(members.chunks(u64::BITS as usize).map(word).collect())
    }
}
