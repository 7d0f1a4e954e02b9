//! What happened in a run, test by test. Times are virtual, in nanoseconds since its start.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Delays;
use super::notes::{Call, Invocation, Place, Reading, Runner};
use crate::steer::{Choice, Note, Origin};
use crate::trace::steered;

#[derive(Default)]
pub(crate) struct Timeline {
    pub scopes: BTreeMap<u32, Scope>,
    pub resources: Vec<Resource>,
    pub callbacks: Vec<Callback>,
    pub calls: FxHashMap<u32, Call>,
    /// Those that found their place.
    pub delays: Delays,
    /// The first from each line of each scope.
    pub draws: Vec<Reading>,
    /// Only a run whose plan has a date has these.
    pub date_readings: Vec<Reading>,
    /// The Nodes that no test has started.
    pub invocations: Vec<Invocation>,
    pub workers: Vec<u32>,
    pub node: u8,
    /// For all tests of a file together.
    pub file_timeout: Option<u64>,
    /// For a trace, each with its loop and its scope.
    pub traced: Vec<(u32, u32, steered::Note)>,
}

/// As reports name it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Test {
    /// From the outermost suite in. A whole process has none.
    pub names: Vec<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub runner: Option<Runner>,
    /// It stands for the hooks around the tests of a suite.
    pub is_suite: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Test,
    Suite,
    #[default]
    Process,
}

/// A test, the hooks of a suite, or all else in a process. Choices are named within it.
#[derive(Default)]
pub(crate) struct Scope {
    pub kind: ScopeKind,
    pub test: Test,
    pub loop_name: u32,
    pub start: u64,
    /// For a test or a suite, how many scopes began before it. Simulated time can stand still through several.
    pub position: usize,
    pub end: Option<u64>,
    /// In milliseconds.
    pub timeout: Option<u32>,
    pub is_concurrent: bool,
    pub is_skipped: bool,
    /// It counts as a test: it is one, or a process of the user's in which no runner has any.
    pub is_counted: bool,
    pub io: Vec<Io>,
    /// Its timers and immediates, each with the timers that were pending as it was set.
    pub timers: Vec<(usize, Vec<Rival>)>,
    pub dates: Vec<(Choice, u64)>,
    /// The reads and writes that can be cut into pieces, each with when it first was long enough.
    pub pieces: Vec<(Choice, u64)>,
    /// When and where its code has written much to a stream, and has been given data from one.
    pub writes: Vec<(u64, Vec<Place>)>,
    pub reads: Vec<(u64, Vec<Place>)>,
    pub callbacks: Vec<usize>,
    /// When each happened.
    pub marks: FxHashMap<Mark, u64>,
}

impl Scope {
    /// Whether it can have been harmed by what `other` did at `time`. Only a test has a start that rules that out.
    pub fn may_follow(&self, other: &Self, time: u64) -> bool {
        let is_later = time <= self.start && other.position < self.position;
        other.loop_name == self.loop_name && (is_later || self.kind != ScopeKind::Test)
    }
}

/// An event that has the same name in other runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Mark {
    Io(Choice),
    /// With how often that resource's callback had run before.
    Run(Origin, u32),
}

/// Something that was under way too, and when it is due.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rival {
    pub mark: Mark,
    pub time: u64,
}

/// A pool job, an event of a descriptor or a message: what can be late.
pub(crate) struct Io {
    pub choice: Choice,
    pub time: u64,
    pub loop_name: u32,
    pub resource: Option<usize>,
    pub path: Option<String>,
    pub rivals: Vec<Rival>,
}

/// One of Node's asynchronous resources.
pub(crate) struct Resource {
    pub origin: Origin,
    pub note: Note,
    pub call: u32,
    pub made: u64,
    /// The callback in which it was made, and that in which it was cleared.
    pub parent: Option<usize>,
    pub cleared_in: Option<usize>,
    /// The first of the steps that have led to it one by one, each from the callback of the one before.
    pub chain: usize,
    /// A timer's, in milliseconds.
    pub length: u32,
    pub runs: u32,
    /// When a timer fires next.
    pub due: u64,
    /// What its latest job has worked on.
    pub path: Option<String>,
}

pub(crate) struct Callback {
    pub resource: usize,
    pub occurrence: u32,
    pub time: u64,
    pub loop_name: u32,
    /// The first event that it has told a listener of the user's, and where that was added.
    pub listener: Option<(String, Vec<Place>)>,
}

impl Test {
    /// As in "cache > the newer save wins".
    pub fn name(&self) -> Option<String> {
        (!self.names.is_empty()).then(|| self.names.join(" > "))
    }
}

impl Timeline {
    /// Those of several scopes, in the order in which they ran.
    pub fn callbacks_in(&self, scopes: &FxHashSet<u32>) -> Vec<usize> {
        let scopes = scopes.iter().filter_map(|id| self.scopes.get(id));
        let mut all: Vec<usize> = scopes.flat_map(|scope| &scope.callbacks).copied().collect();
        all.sort_unstable();
        all
    }

    /// Those of `all` that can bear on a scope: its own first, and then those made outside the tests of its file.
    pub fn bearing_on<'a>(&self, id: u32, all: &'a [Reading]) -> Vec<&'a Reading> {
        let test = self.scopes.get(&id).filter(|scope| scope.kind == ScopeKind::Test);
        let is_around = |reading: &Reading| {
            let (Some(test), Some(scope)) = (test, self.scopes.get(&reading.origin.scope)) else {
                return true;
            };
            let file = self.file_of(reading);
            scope.kind != ScopeKind::Test && (file.is_none() || file == test.test.file.as_deref())
        };
        let (own, others): (Vec<_>, Vec<_>) = all.iter().partition(|reading| reading.origin.scope == id);
        own.into_iter().chain(others.into_iter().filter(|reading| is_around(reading))).collect()
    }

    /// What may read the date where the script does not see it, with its scope: a child, or the check of a certificate.
    pub fn unseen_date_readers(&self) -> impl Iterator<Item = (u32, &Call)> {
        let all = self.resources.iter().filter_map(|it| Some((it.origin.scope, self.calls.get(&it.call)?)));
        all.filter(|(_, call)| matches!(&*call.class, "PROCESSWRAP" | "TLSWRAP"))
    }

    /// The file of tests that it belongs to, if that is known.
    pub fn file_of<'a>(&'a self, reading: &'a Reading) -> Option<&'a str> {
        reading.file.as_deref().or_else(|| self.test_file(reading.origin.scope))
    }

    pub fn test_file(&self, id: u32) -> Option<&str> {
        self.scopes.get(&id)?.test.file.as_deref()
    }

    pub fn call_of(&self, resource: usize) -> Option<&Call> {
        self.calls.get(&self.resources[resource].call)
    }
}
