//! Departures from the usual schedule, in plain words.

use rustc_hash::FxHashMap;

use super::world::{Departure, Scene};
use crate::event_loop::Task;

const MOST_CAUSES: usize = 3;

pub(crate) struct Names<'a>(pub FxHashMap<Task, &'a str>);

impl Names<'_> {
    pub fn causes(&self, departures: &[Departure]) -> Vec<String> {
        let mut causes: Vec<String> = Vec::new();
        let mut tightest = FxHashMap::default();
        for (stretch, ms) in departures.iter().filter_map(|&departure| self.demand(departure)) {
            tightest.entry(stretch).and_modify(|most| *most = ms.max(*most)).or_insert(ms);
        }
        let is_needed = |departure: &&Departure| {
            self.demand(**departure).is_none_or(|(stretch, ms)| tightest[&stretch] == ms)
        };
        for cause in departures.iter().filter(is_needed).map(|&departure| self.cause(departure)) {
            if !causes.contains(&cause) {
                causes.push(cause);
            }
        }
        if causes.len() > MOST_CAUSES + 1 {
            let rest = causes.len() - MOST_CAUSES;
            causes.truncate(MOST_CAUSES);
            causes.push(format!("{rest} more things go otherwise than usual"));
        }
        causes
    }

    /// A stretch of time that has to be long or short, and a number that grows with the demand.
    fn demand(&self, departure: Departure) -> Option<((bool, String), i64)> {
        match departure {
            Departure::Slow { from, to, ms } => Some(((true, self.between(from, to)), ms)),
            Departure::Quick { from, to, ms } => Some(((false, self.between(from, to)), -ms)),
            _ => None,
        }
    }

    fn cause(&self, departure: Departure) -> String {
        match departure {
            Departure::Slow { from, to, ms: ..=1 } => {
                format!("a millisecond ends {}", self.between(from, to))
            }
            Departure::Slow { from, to, ms } => format!("at least {ms} ms pass {}", self.between(from, to)),
            Departure::Quick { from, to, ms: ..=1 } => {
                format!("no millisecond ends {}", self.between(from, to))
            }
            Departure::Quick { from, to, ms } => format!("less than {ms} ms pass {}", self.between(from, to)),
            Departure::Overtakes { request, other } if self.of(request) == self.of(other) => {
                format!("{} finishes out of turn", self.of(request))
            }
            Departure::Overtakes { request, other } => {
                format!("{} finishes after {}", self.of(other), self.of(request))
            }
            Departure::Early { request, by } => {
                format!("{} is back in time for {}", self.of(request), self.poll(by))
            }
            Departure::Late { request, by } => {
                format!("{} is not back in time for {}", self.of(request), self.poll(by))
            }
            Departure::TouchesFile(request) => {
                format!("{} gets to the file before another call does", self.of(request))
            }
            Departure::SocketLate => "the system is slow to tell of a socket".to_owned(),
            Departure::SocketOrder => {
                "poll reports a socket ahead of something else that is ready".to_owned()
            }
            Departure::WakesEarly => "Node's own housekeeping ends a poll early".to_owned(),
            Departure::FiresEarly(timer) => {
                format!("{} fires a fraction of a millisecond early by the program's clock", self.of(timer))
            }
        }
    }

    pub fn contrary_of(&self, departure: Departure) -> String {
        self.cause(match departure {
            Departure::Slow { from, to, ms } => Departure::Quick { from, to, ms },
            Departure::Quick { from, to, ms } => Departure::Slow { from, to, ms },
            Departure::Overtakes { request, other } => {
                Departure::Overtakes { request: other, other: request }
            }
            Departure::Early { request, by } => Departure::Late { request, by },
            Departure::Late { request, by } => Departure::Early { request, by },
            _ => return format!("it does not happen that {}", self.cause(departure)),
        })
    }

    fn of(&self, task: Task) -> &str {
        self.0.get(&task).copied().unwrap_or("a callback")
    }

    fn between(&self, from: Scene, to: Scene) -> String {
        let [first, second] = [from, to].map(|scene| self.reading(scene));
        match (first == second, to.scheduling) {
            (false, None) if to.after.is_none() => format!("between {first} and {second}"),
            // Once callbacks have run, a bare "the timeout" would read as its firing.
            (false, _) => {
                let verb = |scene: Scene| if scene.scheduling.is_some() { "setting " } else { "" };
                format!("between {}{first} and {}{second}", verb(from), verb(to))
            }
            (true, Some(_)) => format!("between two calls that set {first}"),
            (true, None) => format!("during {first}"),
        }
    }

    fn reading(&self, scene: Scene) -> String {
        match scene {
            Scene { scheduling: Some(task), .. } => self.of(task).to_owned(),
            Scene { after: Some(task), .. } => format!("the timers phase after {}", self.of(task)),
            Scene { turn: ..=1, .. } => "the start of the loop".to_owned(),
            Scene { turn, .. } => format!("the timers phase of turn {turn}"),
        }
    }

    fn poll(&self, scene: Scene) -> String {
        match scene {
            Scene { turn: ..=1, .. } => "the first poll".to_owned(),
            Scene { after: Some(task), .. } => format!("the poll after {}", self.of(task)),
            Scene { turn, .. } => format!("the poll of turn {turn}"),
        }
    }
}
