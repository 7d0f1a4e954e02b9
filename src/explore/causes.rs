//! Departures from the usual schedule, in plain words.

use rustc_hash::FxHashMap;

use super::world::{Departure, Scene};
use crate::event_loop::Task;

const MOST_CAUSES: usize = 3;

pub(crate) struct Names<'a>(pub FxHashMap<Task, &'a str>);

impl Names<'_> {
    pub fn causes(&self, departures: &[Departure]) -> Vec<String> {
        let mut causes: Vec<String> = Vec::new();
        for cause in departures.iter().map(|&departure| self.cause(departure)) {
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
            Departure::WakesEarly => "Node's own housekeeping ends the first poll early".to_owned(),
        }
    }

    fn of(&self, task: Task) -> &str {
        self.0.get(&task).copied().unwrap_or("a callback")
    }

    fn between(&self, from: Scene, to: Scene) -> String {
        let [first, second] = [from, to].map(|scene| self.reading(scene));
        match (first == second, to.scheduling) {
            (false, _) => format!("between {first} and {second}"),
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
