//! Writes random programs that have exactly one order on Node 18 and later, whatever the timing.
//!
//! A program is a series of stages. Each starts from `beforeExit`, when the one before it has run
//! dry, and waits on one source whose callbacks Node keeps in order: immediates, timers of a single
//! delay, or one read at a time. Ticks and promises never race, so they appear anywhere. Stages
//! share only plain data, so code written for one source cannot run in the stage of another.

mod callbacks;
mod collections;
mod data;
mod expressions;
mod project;
pub mod racy;
mod stages;
mod statements;

use std::env;
use std::ops::Range;

use fastrand::Rng;
pub use project::Project;

/// One file, which needs nothing from outside but `example.txt`.
#[cfg(feature = "javascript")]
pub fn program(seed: u64) -> String {
    indented(&Generator::new(seed, false).program())
}

/// `EVLOOP_PROGRAMS` seeds, from `EVLOOP_FIRST_SEED` on.
pub fn seeds(default_count: u64) -> Range<u64> {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = setting("EVLOOP_FIRST_SEED", 0);
    first..first + setting("EVLOOP_PROGRAMS", default_count)
}

struct Generator {
    rng: Rng,
    /// What is in scope and already initialised. No function sees itself, so programs end.
    names: Vec<(String, Kind)>,
    serial: u32,
    /// How many more compound statements this stage may have.
    budget: u32,
    catches_uncaught: bool,
    hears_rejections: bool,
    has_used_timers: bool,
    is_last_stage: bool,
    /// It may use its arguments, its environment, its standard input and sockets.
    is_project: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A number that can be assigned.
    Counter,
    /// A number that cannot.
    Index,
    /// Anything at all.
    Value,
    List,
    /// Its field `n` is a number.
    Record,
    Text,
    Map,
    Chunk,
    Promise,
    Deferred,
    Handle,
    Function,
    AsyncFunction,
}

/// What, beyond ticks and promises, code may schedule.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Nothing,
    Immediates,
    Timers { delay: u8 },
}

/// What is allowed at a point of the program.
#[derive(Clone, Copy)]
struct Place {
    source: Source,
    depth: u8,
    in_loop: bool,
    in_async: bool,
    /// Whether a throw would reach a `catch` or a promise.
    may_throw: bool,
}

impl Place {
    fn stage(source: Source) -> Self {
        Self { source, depth: 0, in_loop: false, in_async: false, may_throw: false }
    }

    fn callback(self) -> Self {
        Self { depth: self.depth, ..Self::stage(self.source) }
    }

    fn reaction(self) -> Self {
        Self { may_throw: true, ..self.callback() }
    }

    fn async_body(self) -> Self {
        Self { in_async: true, ..self.reaction() }
    }
}

impl Generator {
    fn new(seed: u64, is_project: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (catches_uncaught, hears_rejections) = (rng.u8(..3) == 0, rng.u8(..4) != 0);
        Self {
            rng,
            names: Vec::new(),
            serial: 0,
            budget: 0,
            catches_uncaught,
            hears_rejections,
            has_used_timers: false,
            is_last_stage: false,
            is_project,
        }
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.serial += 1;
        format!("{stem}{}", self.serial)
    }

    fn declare(&mut self, stem: &str, kind: Kind) -> String {
        let name = self.fresh(stem);
        self.names.push((name.clone(), kind));
        name
    }

    fn known(&mut self, kind: Kind) -> Option<String> {
        let names: Vec<_> = self.names.iter().filter(|(_, other)| *other == kind).collect();
        self.rng.choice(names).map(|(name, _)| name.clone())
    }

    fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.names.len();
        let text = write(self);
        self.names.truncate(outer);
        text
    }

    fn repeated(&mut self, count: Range<u8>, mut write: impl FnMut(&mut Self) -> String) -> Vec<String> {
        (0..self.rng.u8(count)).map(|_| write(self)).collect()
    }
}

fn indented(program: &str) -> String {
    let mut text = String::new();
    let mut depth = 0;
    for line in program.lines().filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}'));
        text += &format!("{}{line}\n", "  ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
    }
    text
}
