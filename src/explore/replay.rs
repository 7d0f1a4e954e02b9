//! A replay that keeps a record of all that happens in it.

use std::cell::RefCell;
use std::rc::Rc;

use super::link::{Link, Linked};
use super::outcome::Outcome;
use super::token::Token;
use super::world::{Journal, Timeline, World};
use crate::event_loop::process::{Capture, Launch, Process, Runner, Stop};
use crate::event_loop::{Loop, Operation, Scheduler};
use crate::host::{Files, SimulatedHost};
use crate::limits::Interrupt;
use crate::limits::Limits;
use crate::source::error::Error;

pub(crate) struct Replay {
    pub outcome: Outcome,
    /// Empty for the token that stands for `--virtual`, as `calls` is.
    pub journal: Journal,
    pub calls: Vec<Operation>,
}

pub(crate) fn replay_with_journal(
    program: &impl Launch,
    token: &Token,
    limits: Limits,
) -> Result<Replay, Error> {
    let interrupt = Interrupt::default();
    let files = Files::new(limits.memory, interrupt.clone());
    let link = Rc::new(RefCell::new(Link::new(None)));
    let scheduler: Box<dyn Scheduler> = match &token.plan {
        None => Box::new(Loop::new(SimulatedHost::new(token.pool_threads, None, files), token.profile)),
        Some(plan) => {
            let mut timeline = Timeline::for_replay(plan);
            timeline.keep_journal();
            let world = World::new(timeline, token.pool_threads, files);
            link.borrow_mut().event_loop = Some(Box::new(Loop::new(world, token.profile)));
            link.borrow_mut().calls = Some(Vec::new());
            Box::new(Linked(Rc::clone(&link)))
        }
    };
    let capture = Capture::new(limits.memory);
    let process = Process::new(scheduler, token.profile, limits, capture.output(), interrupt);
    let mut runner = Runner::new(program.launch(process)?);
    let exit = runner.run();
    let outcome = Outcome::take(&mut runner, &capture, exit);
    if runner.ended_by != Some(Stop::Exit) {
        let report = outcome.stderr();
        return Err(Error::plain(format!(
            "the run of that schedule had to be stopped:\n\n{}",
            report.trim_end()
        )));
    }
    let mut link = link.borrow_mut();
    let journal = link.event_loop.as_mut().and_then(|event_loop| event_loop.host().timeline.journal.take());
    let calls = link
        .calls
        .take()
        .into_iter()
        .flatten()
        .filter_map(|(effect, _)| effect.operation().cloned())
        .collect();
    Ok(Replay { outcome, journal: *journal.unwrap_or_default(), calls })
}
