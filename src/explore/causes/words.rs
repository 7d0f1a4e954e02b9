//! Luck and facts as clauses that can follow "when".

use rustc_hash::FxHashSet;

use super::course::{Aspect, Call, Course, Event, Luck, Name, Occasion, Stretch};
use super::facts::Fact;

/// A call or a run gets its number only if some course has several.
pub(super) struct Words<'a> {
    shared_names: FxHashSet<&'a Name>,
    repeating: FxHashSet<&'a Call>,
}

impl<'a> Words<'a> {
    pub fn new(courses: &'a [Course]) -> Self {
        let events = || courses.iter().flat_map(|course| &course.events).map(|(event, _)| event);
        Self {
            shared_names: events()
                .filter(|event| event.call.earlier > 0)
                .map(|event| &*event.call.name)
                .collect(),
            repeating: events().filter(|event| event.run > 0).map(|event| &event.call).collect(),
        }
    }

    pub fn luck(&self, luck: &Luck) -> String {
        match luck {
            Luck::Stretch(stretch) => match (stretch.is_long, stretch.ms, self.between(stretch)) {
                (true, ..=1, between) => format!("a millisecond ends {between}"),
                (true, ms, between) => format!("at least {ms} ms pass {between}"),
                (false, ..=1, between) => format!("no millisecond ends {between}"),
                (false, ms, between) => format!("less than {ms} ms pass {between}"),
            },
            Luck::Overtakes { request, other } => {
                format!("{} overtakes {}", self.call(request), self.call(other))
            }
            Luck::Poll { request, poll, is_in_time } => {
                let poll = match poll {
                    Occasion::Turn(1) => "the first poll".to_owned(),
                    Occasion::Turn(turn) => format!("the poll of turn {turn}"),
                    Occasion::After(call) | Occasion::Setting(call) => {
                        format!("the poll after {}", self.call(call))
                    }
                };
                format!(
                    "{} is {}back in time for {poll}",
                    self.call(request),
                    if *is_in_time { "" } else { "not " }
                )
            }
            Luck::TouchesFile(request) => {
                format!("{} gets to the file before another call does", self.call(request))
            }
            Luck::SocketLate => "the system is slow to tell of a socket".to_owned(),
            Luck::SocketOrder => "poll reports a socket ahead of something else that is ready".to_owned(),
            Luck::WakesEarly => "Node's own housekeeping ends a poll early".to_owned(),
            Luck::FiresEarly(timer) => {
                format!("{} fires a fraction of a millisecond early by the program's clock", self.call(timer))
            }
        }
    }

    /// Facts that share an event share a clause.
    pub fn facts(&self, facts: &[Fact<&Event>]) -> Vec<String> {
        // Each is a series of groups, in which all of one group come before all of the next.
        let (mut chains, mut others): (Vec<Vec<Vec<&Event>>>, Vec<String>) = Default::default();
        for &fact in facts {
            match fact {
                Fact::Before(first, second) => link(&mut chains, first, second),
                Fact::Happens(event) => others.push(match &event.aspect {
                    Aspect::News(_) => self.event(event),
                    aspect => format!("{} gets to {}", self.event(event), verb(aspect)),
                }),
                Fact::Never(event) => others.push(match &event.aspect {
                    Aspect::News(_) => format!("it does not happen that {}", self.event(event)),
                    aspect => format!("{} never gets to {}", self.event(event), verb(aspect)),
                }),
            }
        }
        chains.iter().map(|chain| self.chain(chain)).chain(others).collect()
    }

    fn chain(&self, chain: &[Vec<&Event>]) -> String {
        let (events, first) = (chain.concat(), chain[0][0]);
        let is_alike = |event: &&Event| {
            (&event.call.name, &event.aspect) == (&first.call.name, &first.aspect)
                && !self.repeating.contains(&event.call)
        };
        match chain {
            [one, later] if one.len() == 1 => {
                let verb = verb(&first.aspect);
                let ending = if verb.ends_with("sh") { "es" } else { "s" };
                format!("{} {verb}{ending} before {}", self.event(first), self.list(later))
            }
            [earlier, later] => format!("{} come before {}", self.list(earlier), self.list(later)),
            _ if first.aspect != Aspect::Drain && events.iter().all(is_alike) => {
                let Name { noun, place } = &*first.call.name;
                let numbers: Vec<String> =
                    events.iter().map(|event| ordinal(event.call.earlier + 1)).collect();
                format!("the {noun}s {place} {} in the order {}", verb(&first.aspect), numbers.join(", "))
            }
            _ => format!("{} come in that order", self.list(&events)),
        }
    }

    fn list(&self, events: &[&Event]) -> String {
        let mut names: Vec<String> = events.iter().map(|event| self.event(event)).collect();
        let last = names.pop().unwrap_or_default();
        if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
    }

    fn event(&self, Event { call, run, aspect }: &Event) -> String {
        let run = if self.repeating.contains(call) { format!("run {} of ", run + 1) } else { String::new() };
        match aspect {
            Aspect::Callback(_) => format!("{run}{}", self.call(call)),
            Aspect::Drain => format!("each tick and job of {run}{}", self.call(call)),
            Aspect::News(news) => format!("{run}{} {news}", self.call(call)),
        }
    }

    fn call(&self, Call { name, earlier }: &Call) -> String {
        match *earlier > 0 || self.shared_names.contains(&**name) {
            true => format!("the {} {} {}", ordinal(earlier + 1), name.noun, name.place),
            false => format!("the {} {}", name.noun, name.place),
        }
    }

    fn between(&self, Stretch { from, to, .. }: &Stretch) -> String {
        let [first, second] = [from, to].map(|reading| match reading {
            Occasion::Setting(call) => self.call(call),
            Occasion::After(call) => format!("the timers phase after {}", self.call(call)),
            Occasion::Turn(1) => "the start of the loop".to_owned(),
            Occasion::Turn(turn) => format!("the timers phase of turn {turn}"),
        });
        // Once callbacks have run, a bare "the timeout" would read as its firing.
        let verb = |reading: &Occasion| if matches!(reading, Occasion::Setting(_)) { "setting " } else { "" };
        match (first == second, to) {
            (true, Occasion::Setting(_)) => format!("between two calls that set {first}"),
            (true, _) => format!("during {first}"),
            (false, Occasion::Turn(_)) => format!("between {first} and {second}"),
            (false, _) => format!("between {}{first} and {}{second}", verb(from), verb(to)),
        }
    }
}

/// A chain of more than two groups has one event in each.
fn link<'a>(chains: &mut Vec<Vec<Vec<&'a Event>>>, first: &'a Event, second: &'a Event) {
    for chain in chains.iter_mut() {
        let is_plain = chain.iter().all(|group| group.len() == 1);
        match &mut chain[..] {
            [.., last] if is_plain && *last == [first] => chain.push(vec![second]),
            [earlier, later] if *earlier == [first] => later.push(second),
            [earlier, later] if *later == [second] => earlier.push(first),
            _ => continue,
        }
        return;
    }
    chains.push(vec![vec![first], vec![second]]);
}

fn verb(aspect: &Aspect) -> &'static str {
    if let Aspect::Callback(verb) = aspect { verb } else { "run" }
}

fn ordinal(number: u32) -> String {
    let ending = match (number % 10, number % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}
