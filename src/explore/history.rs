//! What a guest does after each sequence of steps. A guest cannot be copied, but it can be remembered.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, Weak};

use rustc_hash::FxHashMap;

use super::causes::Name;
use super::effect::Effect;
use super::link::{Allowance, Link, Linked};
use super::world::World;
use super::{Gap, Outcome, Setup, Uncaught};
use crate::event_loop::process::{Capture, Inspect, Launch, Runner, Stop, Stream, Transcript};
use crate::event_loop::{
    Answer, Loop, Operation, Profile, Scan, Scheduler, SocketCall, SocketEvent, Step, Task, fingerprint,
};
use crate::source::Span;
use crate::source::error::Error;

/// One step, and all that came of it.
#[derive(Default)]
pub(crate) struct History {
    pub parent: Weak<History>,
    /// `None` before the main script.
    pub step: Option<Step>,
    pub calls: Vec<(Effect, Answer)>,
    /// Of each task that it scheduled.
    pub names: Vec<(Task, Arc<Name>)>,
    /// Of the step itself, if that is a socket's.
    pub socket_name: Option<Arc<Name>>,
    pub output: Transcript,
    /// Of all the output so far.
    pub stdout_length: usize,
    pub output_hash: DefaultHasher,
    pub has_microtasks: bool,
    pub exit: Option<i32>,
    pub error: Option<Box<Uncaught>>,
    pub gaps: Vec<Gap>,
    /// The search has to leave the schedule here, with no result.
    pub is_abandoned: bool,
    pub fingerprint: u128,
    /// How many steps lead to it, with its own.
    pub steps: usize,
    summary: OnceLock<Option<Summary>>,
    children: RwLock<Vec<Arc<History>>>,
}

/// What tells the guest's state from others, whichever steps have led to it.
pub(crate) struct Summary {
    pub fingerprint: u128,
    /// In rising order.
    names: Box<[(Task, u128)]>,
}

impl Summary {
    pub fn name_of(&self, task: Task) -> u128 {
        self.names
            .binary_search_by_key(&task.0, |(task, _)| task.0)
            .map_or(task.0.into(), |at| self.names[at].1)
    }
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

    /// Of one that has ended the process: a hash of all that a user can see of the run.
    pub fn outcome_key(&self) -> u64 {
        let mut key = self.output_hash.clone();
        (self.exit, &self.error).hash(&mut key);
        key.finish()
    }

    /// Whether the program can now tell when a trip wakes the loop: by an unreferenced immediate that counts turns,
    /// by a port's messages, which come with the pool's results, or by the ticks that a throw has left for any drain.
    pub fn notices_wake_ups(&self) -> bool {
        let notices = |operation: &Operation| match operation {
            Operation::Socket(_, call) => matches!(**call, SocketCall::Port(_)),
            operation => matches!(operation, Operation::RefImmediate(_, false) | Operation::Unwind),
        };
        self.exit.is_none() && self.calls.iter().filter_map(|(effect, _)| effect.operation()).any(notices)
    }

    /// Stands for a step that could not be taken.
    fn cut_short(gap: Gap) -> Self {
        let mut history = Self::default();
        history.gaps.push(gap);
        history.is_abandoned = true;
        history
    }

    fn uses_the_clock(&self) -> bool {
        self.gaps.iter().any(|gap| matches!(gap, Gap::ReadsTheClock(_)))
    }

    pub fn bytes(&self) -> usize {
        let data: usize = self.calls.iter().map(|(effect, _)| effect.bytes()).sum();
        size_of::<Self>() + size_of_val(&self.calls[..]) + data + 64 * self.names.len() + self.output.bytes()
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
    allowance: Allowance,
    /// For each file that has read the clock, by its span.
    busy_waits: FxHashMap<Span, Vec<Span>>,
    /// The memory of the histories that it has added.
    pub bytes: usize,
}

struct Live<G> {
    runner: Runner<G>,
    link: Linked,
    capture: Capture,
    at: Arc<History>,
}

impl<'a, P: Launch> Actor<'a, P> {
    pub fn new(program: &'a P, setup: &'a Setup) -> Self {
        let allowance = Allowance { interrupt: setup.interrupt.clone(), memory: setup.limits.memory };
        Self { program, setup, live: None, allowance, busy_waits: FxHashMap::default(), bytes: 0 }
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
            let mut agreed = true;
            for (effect, expected) in &known.calls[answers.len()..] {
                if let Some(gap) = self.allowance.exceeded_by(&mut event_loop) {
                    return Ok((event_loop, Arc::new(History::cut_short(gap))));
                }
                answers.push(effect.apply(&mut event_loop));
                agreed = answers.last() == Some(expected);
                if !agreed {
                    break;
                }
            }
            if agreed {
                return Ok((event_loop, known));
            }
        }
        let mut live = self.guest_at(after)?;
        let (event_loop, history) = match live.gap() {
            Some(gap) => (event_loop, History::cut_short(gap)),
            None => live.record(event_loop, step, answers, &mut self.busy_waits),
        };
        // Such a step is no part of what the guest does, so it must not be remembered.
        if history.step.is_none() {
            return Ok((event_loop, Arc::new(history)));
        }
        self.bytes += history.bytes();
        live.at = after.adopt(history);
        let history = Arc::clone(&live.at);
        self.live = Some(live);
        Ok((event_loop, history))
    }

    /// `None` if only its steps tell what state the guest is in. `event_loop` has taken them.
    pub fn summary_of<'h>(
        &mut self,
        history: &'h Arc<History>,
        event_loop: &mut Loop<World>,
    ) -> Result<Option<&'h Summary>, Error> {
        // The link keeps more of a run that uses the clock or random numbers, and of any on Node 10.
        let is_plain = history.gaps.is_empty() && self.setup.profile != Profile::Node10;
        if !P::Guest::SUMMARISES || history.has_microtasks || !is_plain {
            return Ok(None);
        }
        if history.summary.get().is_none() {
            let mut live = self.guest_at(history)?;
            if !Arc::ptr_eq(&live.at, history) {
                return Ok(None);
            }
            let summary = history.summary.get_or_init(|| live.summarise(event_loop));
            self.bytes += summary.as_ref().map_or(0, |summary| size_of_val(&*summary.names));
            self.live = Some(live);
        }
        Ok(history.summary.get().and_then(Option::as_ref))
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
            live.link.0.borrow_mut().answer_from(past.calls.iter().map(|(_, answer)| answer.clone()));
            past.step.iter().for_each(|step| _ = live.take(step.clone()));
            if live.gap().is_some() {
                break;
            }
            live.at = past;
        }
        Ok(live)
    }

    fn launch(&self, at: Arc<History>) -> Result<Live<P::Guest>, Error> {
        let mut link = Link::new(None);
        link.allowance = Some(self.allowance.clone());
        let (link, capture) = (Linked(Rc::new(RefCell::new(link))), Capture::new(self.setup.limits.memory));
        let process = self.setup.process(Box::new(link.clone()), &capture);
        Ok(Live { runner: Runner::new(self.program.launch(process)?), link, capture, at })
    }
}

impl<G: Inspect> Live<G> {
    /// Gives what the step showed, and the exit code if the process is over.
    fn take(&mut self, step: Step) -> (Outcome, Option<i32>) {
        self.link.0.borrow_mut().guest_uses_the_clock = self.at.uses_the_clock();
        let step = self.link.0.borrow_mut().begin(step);
        let exit = self.runner.perform(step).break_value();
        self.link.0.borrow_mut().end_readings();
        (Outcome::take(&mut self.runner, &self.capture, exit.unwrap_or_default()), exit)
    }

    fn summarise(&mut self, event_loop: &mut Loop<World>) -> Option<Summary> {
        let mut tasks = Vec::new();
        event_loop.visit_tasks(Scan::All, &mut |task| tasks.extend((task != Task::NOTHING).then_some(task)));
        tasks.sort_unstable_by_key(|task| task.0);
        tasks.dedup();
        let own: Vec<Task> = tasks.iter().map(|&task| self.link.0.borrow().own_task(task)).collect();
        let (summary, at) = (self.runner.guest.summarise(&own)?, &self.at);
        let mut names: Box<[_]> = tasks.iter().copied().zip(summary.tasks).collect();
        // What a job computes is neither in the guest nor in its request's hash, but follows from what started it.
        for job in event_loop.host().jobs() {
            let mut ancestors =
                std::iter::successors(Some(Arc::clone(at)), |history| history.parent.upgrade());
            let start = ancestors.find(|history| history.names.iter().any(|&(task, _)| task == job))?;
            let (_, name) = names.iter_mut().find(|(task, _)| *task == job)?;
            *name = fingerprint(|state| (*name, start.fingerprint, job).hash(state));
        }
        // Without the count of steps, a run that never ends would only come back to a known state.
        let rest = (at.steps, at.stdout_length, at.output_hash.finish(), self.runner.has_thrown());
        Some(Summary { fingerprint: fingerprint(|state| (summary.whole, rest).hash(state)), names })
    }

    /// What the search misses, if evloop has stopped this guest.
    fn gap(&self) -> Option<Gap> {
        self.link.0.borrow().is_cut_off().or(match self.runner.ended_by {
            Some(Stop::Interrupted) => Some(Gap::Time),
            Some(Stop::OutOfSteps | Stop::OutOfMemory | Stop::OutputFailed | Stop::Refused) => Some(Gap::Cut),
            _ => None,
        })
    }

    /// The loop has already given the first `answers`.
    fn record(
        &mut self,
        event_loop: Box<Loop<World>>,
        step: Step,
        answers: Vec<Answer>,
        busy_waits: &mut FxHashMap<Span, Vec<Span>>,
    ) -> (Box<Loop<World>>, History) {
        {
            let mut link = self.link.0.borrow_mut();
            (link.event_loop, link.calls) = (Some(event_loop), Some(Vec::new()));
            link.answer_from(answers);
            link.gaps.clear();
        }
        // A socket is forgotten once it has closed.
        let socket_name =
            if let Step::Socket(event) = &step { Some(self.name_of_socket(event)) } else { None };
        self.runner.guest.process().clock_readers = Some(Vec::new());
        let (Outcome { transcript, error, .. }, exit) = self.take(step.clone());
        let (event_loop, calls) = {
            let mut link = self.link.0.borrow_mut();
            (link.event_loop.take().expect("it was lent above"), link.calls.take().unwrap_or_default())
        };
        let stop = match (self.gap(), &error) {
            (Some(gap @ (Gap::Time | Gap::Memory)), _) => return (event_loop, History::cut_short(gap)),
            (Some(_), Some(refusal)) if self.runner.ended_by == Some(Stop::Refused) => {
                Some(Gap::Refused(refusal.report.trim_end().into()))
            }
            (gap, _) => gap,
        };
        let mut output_hash = self.at.output_hash.clone();
        transcript.feed(&mut output_hash);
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
            socket_name,
            steps: self.at.steps + 1,
            summary: OnceLock::new(),
            step: Some(step),
            calls,
            stdout_length: self.at.stdout_length + transcript.of(Stream::Stdout).len(),
            output_hash,
            output: transcript,
            has_microtasks: self.runner.has_microtasks(),
            exit,
            error: error.map(Box::new),
            // A run that evloop stopped is none that Node could have.
            is_abandoned: stop.is_some(),
            gaps: self.gaps_so_far(busy_waits).into_iter().chain(stop).collect(),
            children: RwLock::default(),
        };
        (event_loop, history)
    }

    fn gaps_so_far(&mut self, busy_waits: &mut FxHashMap<Span, Vec<Span>>) -> Vec<Gap> {
        let readers = self.runner.guest.process().clock_readers.take().unwrap_or_default();
        let habits = self.habits_of_node_10();
        let caveats = self.runner.guest.process().caveats.clone();
        let sources = self.runner.guest.sources();
        let mut only_waits = |reader: Span| {
            let file = sources.whole(reader.start);
            let waits =
                busy_waits.entry(file).or_insert_with(|| G::busy_waits(sources.text(file), file.start));
            waits.iter().any(|wait| wait.contains(reader.start))
        };
        let reads = |reader: Option<Span>| {
            Gap::ReadsTheClock(reader.map(|span| format!("at {}", sources.place(span.start))))
        };
        let user = readers.iter().find(|reader| !reader.is_some_and(&mut only_waits));
        // The link knows when readings were no whole wait, but not where.
        let of_link = self.link.0.borrow().gaps.clone().into_iter().map(|gap| match gap {
            Gap::ReadsTheClock(_) => reads(*user.or(readers.last()).unwrap_or(&None)),
            gap => gap,
        });
        let caveats = caveats.iter().map(|caveat| Gap::Caveat {
            words: caveat.in_words(&sources).into(),
            only_changes_text: caveat.only_changes_text,
        });
        let mut gaps = self.at.gaps.clone();
        for gap in user.copied().map(reads).into_iter().chain(of_link).chain(caveats).chain(habits) {
            if !gaps.contains(&gap) {
                gaps.push(gap);
            }
        }
        gaps
    }

    fn habits_of_node_10(&mut self) -> Vec<Gap> {
        if self.runner.guest.process().profile != Profile::Node10 {
            return Vec::new();
        }
        let met = self.link.0.borrow().habits_of_node_10.met.clone();
        let gap = |(does, task)| {
            let own = self.link.0.borrow().own_task(task);
            let place = self.place_of(own).map(|place| format!(" {place}")).unwrap_or_default();
            let words =
                format!("the program {does}{place}, and Node 10 has habits there that evloop does not model");
            Gap::Caveat { words: words.into(), only_changes_text: false }
        };
        met.into_iter().map(gap).collect()
    }

    fn name(&mut self, task: Task, noun: &'static str) -> Arc<Name> {
        let own = self.link.0.borrow().own_task(task);
        Arc::new(Name { noun, place: self.place_of(own).unwrap_or_else(|| "inside Node".to_owned()) })
    }

    fn name_of_socket(&mut self, event: &SocketEvent) -> Arc<Name> {
        let own = self.runner.guest.process().task_of_stream(event.socket).unwrap_or(Task::NOTHING);
        let place =
            self.place_of(own).map_or("of a socket".to_owned(), |place| format!("of the handle {place}"));
        Arc::new(Name { noun: event.noun(), place })
    }

    fn place_of(&mut self, own: Task) -> Option<String> {
        let origin = (own != Task::NOTHING).then(|| self.runner.guest.origin_of(own))?;
        let span = origin.queued_at.or(origin.span)?;
        let (caller, sources) = (self.runner.guest.caller_of(own), self.runner.guest.sources());
        let caller = caller.map(|call| format!(" (called from {})", sources.place(call.start)));
        Some(format!("at {}{}", sources.place(span.start), caller.unwrap_or_default()))
    }
}
