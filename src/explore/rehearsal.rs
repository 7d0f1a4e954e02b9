//! A replay that keeps a record of all that happens in it.

use std::cell::RefCell;
use std::rc::Rc;

use super::effect::Effect;
use super::link::{Link, Linked};
use super::token::Token;
use super::world::{Journal, Timeline, World};
use crate::error::Error;
use crate::event_loop::process::{Capture, Launch, Output, Process, Runner, Stop};
use crate::event_loop::{Loop, Scheduler};
use crate::host::{Files, SimulatedHost};
use crate::interrupt::Interrupt;
use crate::limits::Limits;

pub(crate) struct Rehearsal {
    pub stdout: String,
    pub exit: i32,
    /// Empty for the token that stands for `--virtual`, as `calls` is.
    pub journal: Journal,
    pub calls: Vec<Effect>,
}

pub(crate) fn rehearse(program: &impl Launch, token: &Token, limits: Limits) -> Result<Rehearsal, Error> {
    let interrupt = Interrupt::default();
    let files = Files::new(limits.memory, interrupt.clone());
    let link = Rc::new(RefCell::new(Link::new(None)));
    let scheduler: Box<dyn Scheduler> = match &token.plan {
        None => Box::new(Loop::new(SimulatedHost::new(token.pool_threads, None, files), token.profile)),
        Some(plan) => {
            let mut timeline = Timeline::for_replay(plan.delays.clone(), plan.picks.clone());
            timeline.keep_journal();
            let world = World::new(timeline, token.pool_threads, files);
            link.borrow_mut().event_loop = Some(Box::new(Loop::new(world, token.profile)));
            link.borrow_mut().calls = Some(Vec::new());
            Box::new(Linked(Rc::clone(&link)))
        }
    };
    let [stdout, stderr] = [(); 2].map(|()| Capture::new(limits.memory));
    let output = Output::new(Box::new(stdout.clone()), Box::new(stderr.clone()), false);
    let mut runner =
        Runner::new(program.launch(Process::new(scheduler, token.profile, limits, output, interrupt))?);
    let exit = runner.run();
    if runner.ended_by != Some(Stop::Exit) {
        let report = stderr.take();
        return Err(Error::plain(format!(
            "the run of that schedule had to be stopped:\n\n{}",
            report.trim_end()
        )));
    }
    let mut link = link.borrow_mut();
    let journal = link.event_loop.as_mut().and_then(|event_loop| event_loop.host().timeline.journal.take());
    let calls = link.calls.take().into_iter().flatten().map(|(effect, _)| effect).collect();
    Ok(Rehearsal { stdout: stdout.take(), exit, journal: *journal.unwrap_or_default(), calls })
}
