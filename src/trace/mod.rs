//! A run as a list of steps, and all that is made of that: the table, `why`, the page and Perfetto's events.
//!
//! Tracing drives the ordinary loop a callback at a time, through an `observer`. A run that is not traced
//! has neither.

pub(crate) mod diff;
pub(crate) mod json;
mod observer;
pub(crate) mod page;
pub(crate) mod perfetto;
mod reason;
mod recorder;
#[cfg(target_os = "linux")]
pub(crate) mod steered;
mod summary;
pub(crate) mod table;
pub(crate) mod why;

use std::rc::Rc;

use serde::Serialize;

pub(crate) use recorder::record;

use crate::event_loop::process::{Stream, Transcript};
use crate::event_loop::{Phase, Profile, Rule};
use crate::explore::Outcome;
use crate::source::Sources;

pub(crate) struct Trace {
    pub profile: Profile,
    pub pool_threads: usize,
    pub sources: Sources,
    pub steps: Vec<Step>,
    /// In the order in which they were queued, within each queue.
    pub items: Vec<Item>,
    /// `None` if the trace was cut before the program ended.
    pub exit: Option<i32>,
    pub outcome: Outcome,
    /// The program used a part of Node that is not modelled.
    pub was_refused: bool,
    /// What was left waiting outside any queue.
    pub stuck: Vec<Stuck>,
    /// `None` for a run of the model.
    pub real: Option<Real>,
}

/// What only a run of real Node has.
#[derive(Default)]
pub(crate) struct Real {
    pub node: u8,
    /// One for each process and each worker.
    pub lanes: Vec<Lane>,
    /// That of the first step, on the run's own clock.
    pub start_ms: f64,
    /// A loop has had as many steps as it may.
    pub is_cut: bool,
    /// A sentence, if there is more to say than an exit code.
    pub ending: Option<String>,
}

pub(crate) struct Lane {
    pub name: String,
    pub has_exited: bool,
}

/// As in "the `then` callback at line 5", "the promise made at line 2" and "never settled".
pub(crate) struct Stuck {
    pub waiter: Subject,
    pub obstacle: Subject,
    pub fate: String,
}

/// One callback.
pub(crate) struct Step {
    pub turn: u64,
    pub phase: Phase,
    pub time_ms: f64,
    pub end_ms: f64,
    pub kind: Kind,
    pub subject: Subject,
    /// Why it was next.
    pub rule: Option<Rule>,
    /// The other rules that were applied since the step before, each with its turn.
    pub beside: Vec<(Rule, u64)>,
    /// Of a promise job, as far as its guest knows.
    pub waited_for: Option<WaitedFor>,
    /// What it was while it waited, if it did.
    pub item: Option<usize>,
    /// With the report of an error that ended the run.
    pub printed: Transcript,
    /// What it printed for its parent to read, as a worker does.
    pub sent: Transcript,
    pub lane: usize,
    /// How many steps that ran only Node's code have come in its lane since the one before.
    pub folded: u32,
}

impl Step {
    fn new(turn: u64, phase: Phase, time_ms: f64, kind: Kind, subject: Subject) -> Self {
        let (rule, beside, waited_for, item, printed, sent, lane, folded) = Default::default();
        let end_ms = time_ms;
        Self {
            turn,
            phase,
            time_ms,
            end_ms,
            kind,
            subject,
            rule,
            beside,
            waited_for,
            item,
            printed,
            sent,
            lane,
            folded,
        }
    }

    fn stdout(&self) -> String {
        self.printed.of(Stream::Stdout)
    }

    fn stderr(&self) -> String {
        self.printed.of(Stream::Stderr)
    }
}

/// A promise.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WaitedFor {
    pub made_at: Option<Place>,
    pub settled_by: Option<usize>,
}

/// A callback in a queue.
pub(crate) struct Item {
    pub kind: Kind,
    pub subject: Subject,
    /// The step in which it entered its queue.
    pub queued_by: usize,
    /// The step from which it waits. That is a later one for a socket that has had an event before.
    pub since: usize,
    /// How many folded steps lie between that one and this.
    pub through: u32,
    /// The call that scheduled it. For a job, that attached it to its promise, perhaps in an earlier step.
    pub queued_at: Option<Place>,
    /// On real Node, the call in another file that has led to that one.
    pub from: Option<Place>,
    pub queued_ms: f64,
    /// Of a timer, and whether the program asked for 0.
    pub delay_ms: u32,
    pub was_zero: bool,
    /// Of a request that has run: its round trips to the pool.
    pub trips: u32,
    /// In the end.
    pub referenced: bool,
    /// The steps in which `referenced` changed.
    pub reference_changes: Vec<usize>,
    pub fate: Fate,
}

impl Item {
    fn new(kind: Kind, subject: Subject, queued_by: usize, queued_at: Option<Place>, queued_ms: f64) -> Self {
        Self {
            kind,
            subject,
            queued_by,
            since: queued_by,
            through: 0,
            queued_at,
            from: None,
            queued_ms,
            delay_ms: 0,
            was_zero: false,
            trips: 0,
            referenced: true,
            reference_changes: Vec::new(),
            fate: Fate::Waiting,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Waiting,
    /// Each with the step.
    Ran(usize),
    Cancelled(usize),
    /// Also for a wait that has ended with no step of its own.
    Refreshed(usize),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Subject {
    pub what: Rc<str>,
    pub at: Option<Place>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Place {
    pub file: usize,
    pub line: u32,
}

/// The queue that a callback comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Main,
    Tick,
    Job,
    Timer,
    Pool,
    Socket,
    Immediate,
    Close,
    /// An event on the process.
    Event,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Tick => "tick",
            Self::Job => "promise",
            Self::Timer => "timer",
            Self::Pool => "pool",
            Self::Socket => "socket",
            Self::Immediate => "immediate",
            Self::Close => "close",
            Self::Event => "event",
        }
    }

    fn is_microtask(self) -> bool {
        matches!(self, Self::Tick | Self::Job)
    }
}

impl Fate {
    fn step(self) -> Option<usize> {
        match self {
            Self::Waiting => None,
            Self::Ran(step) | Self::Cancelled(step) | Self::Refreshed(step) => Some(step),
        }
    }
}

fn phase_name(phase: Phase) -> &'static str {
    match phase {
        Phase::Main => "main",
        Phase::Timers => "timers",
        Phase::Pending | Phase::PendingAgain => "pending",
        Phase::Poll => "poll",
        Phase::Check => "check",
        Phase::Close => "close",
        Phase::BeforeExit | Phase::Exit => "exit",
    }
}

impl Trace {
    pub fn stdout(&self) -> String {
        self.outcome.stdout()
    }

    pub fn node(&self) -> u8 {
        self.real.as_ref().map_or(self.profile as u8, |real| real.node)
    }

    /// None unless there are several.
    fn lanes(&self) -> &[Lane] {
        self.real.as_ref().map(|real| &real.lanes[..]).filter(|lanes| lanes.len() > 1).unwrap_or_default()
    }

    fn item_of(&self, step: usize) -> Option<&Item> {
        self.steps[step].item.map(|item| &self.items[item])
    }

    /// "3", or "lib.js:3" outside the main file.
    fn line(&self, place: Place) -> String {
        if place.file == 0 {
            place.line.to_string()
        } else {
            format!("{}:{}", self.sources.name(place.file), place.line)
        }
    }

    /// Tells apart the runs of one callback, and the jobs that have no line.
    fn name_step(&self, step: usize) -> String {
        let Step { subject, lane, .. } = &self.steps[step];
        let runs =
            |steps: &[Step]| steps.iter().filter(|it| (&it.subject, it.lane) == (subject, *lane)).count();
        let name = match runs(&self.steps) {
            1 => self.name(subject),
            _ if subject.at.is_none() => format!("step {} ({})", step + 1, subject.what),
            _ => format!("run {} of {}", runs(&self.steps[..=step]), self.name(subject)),
        };
        if *lane == 0 { name } else { format!("{name} in {}", self.lanes()[*lane].name) }
    }

    /// Why a step was next, in the loop's own words.
    fn why(&self, step: &Step) -> String {
        let rule = step.rule.map_or("", Rule::in_words);
        step.waited_for.map_or(rule.to_owned(), |promise| format!("{} {rule}", self.describe_wait(promise)))
    }

    /// As in "It waited for the promise made at line 2, which the timeout at line 3 settled in step 4."
    fn describe_wait(&self, WaitedFor { made_at, settled_by }: WaitedFor) -> String {
        let promise = made_at.map_or("a promise".to_owned(), |at| {
            self.name(&Subject { what: "the promise made".into(), at: Some(at) })
        });
        match settled_by {
            Some(step) => format!(
                "It waited for {promise}, which {} settled in step {}.",
                self.name(&self.steps[step].subject),
                step + 1
            ),
            None => format!("It waited for {promise}, which was settled already."),
        }
    }

    /// As in "the `tick` block at line 3".
    fn name(&self, Subject { what, at }: &Subject) -> String {
        match *at {
            Some(place) if place.file == 0 => format!("{what} at line {}", place.line),
            Some(place) => format!("{what} at {}", self.line(place)),
            None => what.to_string(),
        }
    }
}
