//! What a guest does after each sequence of steps. A guest cannot be copied, but it can be remembered.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::{Arc, PoisonError, RwLock, Weak};

use super::effect::{Answer, Effect};
use super::link::{Link, Linked};
use super::world::World;
use super::{Gap, Setup, fingerprint};
use crate::error::Error;
use crate::event_loop::process::{Capture, Inspect, Launch, Output, Process, Runner, Stop};
use crate::event_loop::{Loop, Step, Task};

/// One step, and all that came of it.
#[derive(Default)]
pub(crate) struct History {
    pub parent: Weak<History>,
    /// `None` before the main script.
    pub step: Option<Step>,
    pub calls: Vec<(Effect, Answer)>,
    /// For each task that it scheduled, words such as "the timeout at line 3".
    pub names: Vec<(Task, String)>,
    pub output: String,
    /// Of all the output so far.
    pub output_length: usize,
    pub output_hash: DefaultHasher,
    pub has_microtasks: bool,
    pub exit: Option<i32>,
    pub gaps: Vec<Gap>,
    pub fingerprint: u128,
    pub depth: usize,
    children: RwLock<Vec<Arc<History>>>,
}

impl Drop for History {
    /// A long run would otherwise be dropped by as many nested calls.
    fn drop(&mut self) {
        let children_of = |history: &mut Self| {
            std::mem::take(history.children.get_mut().unwrap_or_else(PoisonError::into_inner))
        };
        let mut doomed = children_of(self);
        while let Some(child) = doomed.pop() {
            doomed.extend(Arc::into_inner(child).iter_mut().flat_map(children_of));
        }
    }
}

impl History {
    /// From the main script to this.
    pub fn path(self: &Arc<Self>) -> Vec<Arc<Self>> {
        let mut path: Vec<_> =
            std::iter::successors(Some(Arc::clone(self)), |history| history.parent.upgrade()).collect();
        path.pop();
        path.reverse();
        path
    }

    /// Stands for a step that could not be taken.
    fn cut_short(gap: Gap) -> Self {
        let mut history = Self::default();
        history.gaps.push(gap);
        history
    }

    /// Whether the search has to leave the schedule here, with no result.
    pub fn is_abandoned(&self) -> bool {
        self.gaps.contains(&Gap::Time) || (self.step.is_none() && !self.gaps.is_empty())
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.calls[..]) + 64 * self.names.len() + self.output.len()
    }

    fn child(&self, step: &Step, answers: &[Answer]) -> Option<Arc<Self>> {
        let agrees =
            |child: &Self| child.calls.iter().map(|(_, answer)| answer).take(answers.len()).eq(answers);
        let children = self.children.read().unwrap_or_else(PoisonError::into_inner);
        children.iter().find(|child| child.step.as_ref() == Some(step) && agrees(child)).cloned()
    }

    fn adopt(&self, child: Self) -> Arc<Self> {
        let mut children = self.children.write().unwrap_or_else(PoisonError::into_inner);
        children.iter().find(|twin| twin.fingerprint == child.fingerprint).cloned().unwrap_or_else(|| {
            children.push(Arc::new(child));
            Arc::clone(&children[children.len() - 1])
        })
    }
}

/// Takes a loop through a step, with a guest only if that step has never been taken after that history.
pub(crate) struct Actor<'a, P: Launch> {
    program: &'a P,
    setup: &'a Setup,
    live: Option<Live<P::Guest>>,
    /// The memory of the histories that it has added.
    pub bytes: usize,
}

struct Live<G> {
    runner: Runner<G>,
    link: Linked,
    stdout: Capture,
    at: Arc<History>,
}

impl<'a, P: Launch> Actor<'a, P> {
    pub fn new(program: &'a P, setup: &'a Setup) -> Self {
        Self { program, setup, live: None, bytes: 0 }
    }

    pub fn perform(
        &mut self,
        mut event_loop: Box<Loop<World>>,
        after: &Arc<History>,
        step: Step,
    ) -> Result<(Box<Loop<World>>, Arc<History>), Error> {
        let task = match &step {
            Step::Timer(task) | Step::Immediate(task) => Some(*task),
            Step::Completion(completion) => Some(completion.task),
            _ => None,
        };
        let scene = &mut event_loop.host().timeline.scene;
        scene.after = task.or(scene.after);
        // The loop may answer a call otherwise than it did before, and the guest may then go on otherwise.
        let mut answers = Vec::new();
        while let Some(known) = after.child(&step, &answers) {
            let agreed = known.calls[answers.len()..].iter().all(|(effect, expected)| {
                answers.push(effect.apply(&mut event_loop));
                answers.last() == Some(expected)
            });
            if agreed {
                return Ok((event_loop, known));
            }
        }
        let mut live = self.guest_at(after)?;
        let (event_loop, history) = match live.gap() {
            Some(gap) => (event_loop, History::cut_short(gap)),
            None => live.record(event_loop, step, answers),
        };
        // Such a step is no part of what the guest does, so it must not be remembered.
        if history.is_abandoned() {
            return Ok((event_loop, Arc::new(history)));
        }
        self.bytes += history.bytes();
        live.at = after.adopt(history);
        let history = Arc::clone(&live.at);
        self.live = Some(live);
        Ok((event_loop, history))
    }

    /// The guest does not get that far if it is stopped on the way.
    fn guest_at(&mut self, history: &Arc<History>) -> Result<Live<P::Guest>, Error> {
        let mut ahead = Vec::new();
        let (mut ancestor, reusable) = (Arc::clone(history), self.live.take());
        while !reusable.as_ref().is_some_and(|live| Arc::ptr_eq(&live.at, &ancestor))
            && let Some(parent) = ancestor.parent.upgrade()
        {
            ahead.push(std::mem::replace(&mut ancestor, parent));
        }
        let mut live = match reusable.filter(|live| Arc::ptr_eq(&live.at, &ancestor)) {
            Some(live) => live,
            None => self.launch(ancestor)?,
        };
        for past in ahead.into_iter().rev() {
            live.link.0.borrow_mut().recorded_answers =
                past.calls.iter().map(|(_, answer)| answer.clone()).collect();
            past.step.iter().for_each(|step| _ = live.take(step.clone()));
            if live.gap().is_some() {
                break;
            }
            live.at = past;
        }
        Ok(live)
    }

    fn launch(&self, at: Arc<History>) -> Result<Live<P::Guest>, Error> {
        let Setup { profile, limits, interrupt, .. } = self.setup;
        let (link, stdout) = (Linked(Rc::new(RefCell::new(Link::new(None)))), Capture::new(limits.memory));
        let output = Output::new(Box::new(stdout.clone()), Box::new(io::sink()), false);
        let mut process = Process::new(Box::new(link.clone()), *profile, *limits, output, interrupt.clone());
        process.watched = true;
        Ok(Live { runner: Runner::new(self.program.launch(process)?), link, stdout, at })
    }
}

impl<G: Inspect> Live<G> {
    /// Gives the output, and the exit code if the process is over.
    fn take(&mut self, step: Step) -> (String, Option<i32>) {
        let step = self.link.0.borrow_mut().begin(step);
        let exit = if let ControlFlow::Break(code) = self.runner.perform(step) { Some(code) } else { None };
        self.link.0.borrow_mut().end_readings();
        _ = self.runner.guest.process().output.flush();
        (self.stdout.take(), exit)
    }

    /// What the search misses, if evloop has stopped this guest.
    fn gap(&self) -> Option<Gap> {
        match self.runner.ended_by {
            Some(Stop::Interrupted) => Some(Gap::Time),
            Some(Stop::OutOfSteps | Stop::OutOfMemory | Stop::OutputFailed | Stop::Refused) => Some(Gap::Cut),
            _ => None,
        }
    }

    /// The loop has already given the first `answers`.
    fn record(
        &mut self,
        event_loop: Box<Loop<World>>,
        step: Step,
        answers: Vec<Answer>,
    ) -> (Box<Loop<World>>, History) {
        {
            let mut link = self.link.0.borrow_mut();
            (link.event_loop, link.recorded_answers, link.calls) =
                (Some(event_loop), answers.into(), Some(Vec::new()));
        }
        let (output, exit) = self.take(step.clone());
        let (event_loop, calls, mut gaps) = {
            let mut link = self.link.0.borrow_mut();
            (
                link.event_loop.take().expect("it was lent above"),
                link.calls.take().unwrap_or_default(),
                link.gaps.clone(),
            )
        };
        gaps.extend(self.runner.guest.process().caveats.iter().copied().map(Gap::Caveat));
        gaps.extend(self.gap());
        let mut output_hash = self.at.output_hash.clone();
        output_hash.write(output.as_bytes());
        let history = History {
            parent: Arc::downgrade(&self.at),
            fingerprint: fingerprint(|state| {
                (self.at.fingerprint, &step).hash(state);
                calls.iter().for_each(|(_, answer)| answer.hash(state));
            }),
            names: calls
                .iter()
                .filter_map(|(effect, _)| effect.subject())
                .map(|(task, noun)| (task, self.name(task, noun)))
                .collect(),
            step: Some(step),
            calls,
            output_length: self.at.output_length + output.len(),
            output_hash,
            output,
            has_microtasks: self.runner.has_microtasks(),
            exit,
            gaps,
            depth: self.at.depth + 1,
            children: RwLock::default(),
        };
        (event_loop, history)
    }

    fn name(&mut self, task: Task, noun: &str) -> String {
        let own = self.link.0.borrow().own_task(task);
        let origin = (own != Task::NOTHING).then(|| self.runner.guest.origin_of(own));
        match origin.and_then(|origin| origin.queued_at.or(origin.span)) {
            Some(span) => format!("the {noun} at {}", self.runner.guest.sources().place(span.start)),
            None => format!("an earlier {noun}"),
        }
    }
}
