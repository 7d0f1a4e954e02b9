//! Words for a program that was stopped at a limit, and for what brought it there.

use super::{Flow, Process, Stop};
use crate::event_loop::Backlog;
use crate::limits::Count;
use crate::source::Span;
use crate::source::diagnostic::{Diagnostic, render_plain};
use crate::source::remedy::Remedy;

/// A queue with an entry for every so many bytes of the limit is worth naming when memory is full.
const BYTES_PER_NOTABLE_ENTRY: usize = 1024;
/// The cause is judged by what began in the last of this many parts of the run.
const PARTS_OF_A_RUN: u64 = 4;

/// What makes a callback run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    Tick,
    Promise,
    Timeout,
    Interval,
    Immediate,
    Other,
}

pub(crate) struct Suspect {
    /// As in "the `tick` block at line 3".
    pub name: String,
    pub trigger: Trigger,
}

/// What only the guest knows of the moment at which it stopped.
pub(crate) struct Scene {
    pub span: Span,
    /// The callback that was running, then those that scheduled it, as far as they are known.
    pub suspects: Vec<Suspect>,
    pub waiting_jobs: usize,
    pub calls: usize,
    pub stack_bytes: usize,
    /// All that counts against the limit.
    pub bytes_in_use: usize,
}

/// When one kind of work was last seen to begin. Ticks and jobs are hot, so they only set a flag, which each
/// checkpoint samples.
#[derive(Default)]
pub(super) struct LastSeen {
    pub has_begun: bool,
    last_seen: Option<u64>,
}

#[derive(Default)]
pub(super) struct RecentWork {
    pub loop_step: LastSeen,
    pub tick: LastSeen,
    pub job: LastSeen,
}

impl RecentWork {
    pub fn sample(&mut self, steps: u64) {
        for work in [&mut self.loop_step, &mut self.tick, &mut self.job] {
            if std::mem::take(&mut work.has_begun) {
                work.last_seen = Some(steps);
            }
        }
    }
}

impl Process {
    pub fn limit_report(&self, stop: Stop, scene: &Scene) -> Diagnostic {
        let report = |message: String| Diagnostic::new(message, scene.span).label("stopped here");
        match stop {
            Stop::OutOfMemory => report(format!("out of memory: {}", self.what_fills_memory(scene)))
                .hint(Remedy::MoreMemory(self.limits.memory)),
            Stop::OutOfSteps => {
                report(format!("evloop gave up at a limit: {}", self.what_keeps_it_going(scene)))
                    .hint(Remedy::MoreSteps(self.limits.steps))
            }
            _ => report("interrupted".to_owned()),
        }
    }

    /// Ends the run as a limit does, with no `exit` event.
    #[cold]
    pub(super) fn give_up_waiting(&mut self) -> Flow {
        self.output.print_error(Self::report_of_waiting(self.output.colour));
        (self.exiting, self.exit_code) = (true, Some(1));
        Err(Stop::Exit)
    }

    pub fn report_of_waiting(colour: bool) -> String {
        let problem = "a server or socket is still open, so the program never ends: nothing outside can reach a simulated run";
        render_plain(&format!("{problem}; {}", Remedy::StopWaiting), colour)
    }

    /// Only what has been seen: a program that reaches the limit might still have ended.
    fn what_keeps_it_going(&self, scene: &Scene) -> String {
        let since = self.steps - self.steps / PARTS_OF_A_RUN;
        let lately = |work: &LastSeen| work.last_seen.is_some_and(|seen| seen > since);
        let find = |trigger| scene.suspects.iter().find(|suspect| suspect.trigger == trigger);
        let running = scene.suspects.first().map_or("a callback", |suspect| &suspect.name);
        let blame = |trigger| find(trigger).map_or(running, |suspect| &suspect.name);
        if lately(&self.recent.loop_step) {
            let repeating = [Trigger::Timeout, Trigger::Immediate];
            let requeued = scene.suspects.iter().find(|suspect| repeating.contains(&suspect.trigger));
            return match (find(Trigger::Interval), requeued) {
                (Some(interval), _) => format!("{} has not been cancelled", interval.name),
                (None, Some(suspect)) => format!("{} is queued again and again", suspect.name),
                (None, None) => format!("{running} runs again and again"),
            };
        }
        let [ticks, jobs, others @ ..] = self.waiting(scene);
        let (cause, starved_microtasks) = match (lately(&self.recent.tick), lately(&self.recent.job)) {
            (true, true) => (format!("ticks and promise jobs keep queuing each other in {running}"), vec![]),
            (true, false) => (format!("{} keeps queuing itself", blame(Trigger::Tick)), vec![jobs]),
            (false, true) => {
                (format!("the promise chain through {} keeps growing", blame(Trigger::Promise)), vec![ticks])
            }
            (false, false) => (format!("{running} is still running"), vec![ticks, jobs]),
        };
        let starved: Vec<_> =
            starved_microtasks.into_iter().chain(others).filter(|queue| queue.length > 0).collect();
        let mut names: Vec<_> = starved.iter().map(Queue::counted).collect();
        match (names.pop(), &starved[..]) {
            (None, _) => cause,
            (Some(only), [Queue { length: 1, .. }]) => format!("{cause}, while {only} waits"),
            (Some(only), [_]) => format!("{cause}, while {only} wait"),
            (Some(last), _) => format!("{cause}, while {} and {last} wait", names.join(", ")),
        }
    }

    fn what_fills_memory(&self, scene: &Scene) -> String {
        let limit = self.limits.memory;
        let longest = self.waiting(scene).into_iter().max_by_key(|queue| queue.length);
        let Backlog { requests, request_bytes, host_bytes, .. } = self.scheduler.backlog();
        if self.result_had_no_room {
            "the results of reads and jobs arrive faster than their callbacks run".to_owned()
        } else if scene.stack_bytes > limit / 2 {
            format!("{} calls are in progress", Count(scene.calls as u64))
        } else if scene.bytes_in_use <= limit {
            "a single value grows too large".to_owned()
        } else if let Some(queue) = longest.filter(|queue| queue.length > 1 + limit / BYTES_PER_NOTABLE_ENTRY)
        {
            format!("{} are waiting to run", queue.counted())
        } else if request_bytes > limit / 2 {
            format!("too much data is queued for {}", Queue { noun: "request", length: requests }.counted())
        } else if host_bytes > limit / 2 {
            "a simulated run keeps its files and its sockets' data in memory, and they are too large"
                .to_owned()
        } else {
            "the program holds on to too many values".to_owned()
        }
    }

    fn waiting(&self, scene: &Scene) -> [Queue; 5] {
        let backlog = self.scheduler.backlog();
        [
            ("tick", self.ticks.len()),
            ("promise job", scene.waiting_jobs),
            ("timer", backlog.timers),
            ("immediate", backlog.immediates),
            ("I/O callback", backlog.requests),
        ]
        .map(|(noun, length)| Queue { noun, length })
    }
}

struct Queue {
    noun: &'static str,
    length: usize,
}

impl Queue {
    fn counted(&self) -> String {
        format!("{} {}{}", Count(self.length as u64), self.noun, if self.length == 1 { "" } else { "s" })
    }
}
