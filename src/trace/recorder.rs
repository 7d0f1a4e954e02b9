//! Runs a program a callback at a time, and writes down what each did to the queues.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::observer::{Event, Log, Observer, Ticket};
use super::{Fate, Item, Kind, Place, Step, Stuck, Subject, Trace, WaitedFor};
use crate::event_loop::process::{
    Action, Capture, EndedJob, Inspect, Launch, Origin, Output, Part, Process, Revision, Runner, Stop, Stream,
};
use crate::event_loop::{self, Rule, Rulings, SocketCallback, SocketEvent, SocketId, Task};
use crate::explore::Outcome;
use crate::source::Span;
use crate::source::error::Error;

/// `make_process` is given the output to use. The trace is cut after `most_steps`.
pub(crate) fn record<P: Launch>(
    program: &P,
    make_process: impl FnOnce(Output) -> Result<Process, Error>,
    pool_threads: usize,
    most_steps: usize,
) -> Result<Trace, Error> {
    let capture = Capture::new(MOST_OUTPUT_BYTES);
    let (mut process, log) = (make_process(capture.output())?, Rc::default());
    process.scheduler = Box::new(Observer::new(process.scheduler, Rc::clone(&log)));
    process.watched = true;
    let profile = process.profile;
    let mut recorder =
        Recorder { runner: Runner::new(program.launch(process)?), capture, log, book: Book::default() };
    recorder.runner.guest.start_tracing();
    let mut exit = None;
    while exit.is_none()
        && recorder.book.steps.len() < most_steps
        && recorder.book.output_bytes < MOST_OUTPUT_BYTES
    {
        exit = recorder.take_one();
    }
    recorder.note_unrun_jobs();
    let stuck = if exit.is_some() { recorder.stuck() } else { Vec::new() };
    let (sources, Book { steps, items, outcome, .. }) =
        (recorder.runner.guest.sources().clone(), recorder.book);
    let was_refused = recorder.runner.ended_by == Some(Stop::Refused);
    Ok(Trace { profile, pool_threads, sources, steps, items, exit, outcome, was_refused, stuck, real: None })
}

const MOST_OUTPUT_BYTES: usize = 64 << 20;

struct Recorder<G> {
    runner: Runner<G>,
    capture: Capture,
    log: Rc<RefCell<Log>>,
    book: Book,
}

#[derive(Default)]
struct Book {
    steps: Vec<Step>,
    items: Vec<Item>,
    outcome: Outcome,
    output_bytes: usize,
    ticks: VecDeque<usize>,
    jobs: VecDeque<usize>,
    /// By ticket: its latest item, and whether it is an interval that is still going.
    tickets: Vec<(usize, bool)>,
    closing: FxHashMap<SocketId, usize>,
    /// By the key of each unfinished request, how many of its round trips are over.
    trips: FxHashMap<usize, u32>,
    /// The rules that were applied on the way to a step that is left out.
    unshown: Vec<(Rule, u64)>,
    /// The items whose callback is a function of the program's.
    with_code: FxHashSet<usize>,
    words: FxHashSet<Rc<str>>,
}

impl<G: Inspect> Recorder<G> {
    /// Gives the exit code if the process is over.
    fn take_one(&mut self) -> Option<i32> {
        let (action, Rulings { next, beside, trips }) = self.runner.upcoming();
        let ticket = self.log.borrow_mut().running.take();
        let (kind, item, subject) = self.identify(&action, ticket);
        let (time_ms, (turn, phase)) = (self.now(), { self.runner.guest.process().scheduler.position() });
        let (index, items_before) = (self.book.steps.len(), self.book.items.len());
        item.into_iter().for_each(|item| self.book.items[item].fate = Fate::Ran(index));
        self.count_trips(&trips, item);
        let beside = [std::mem::take(&mut self.book.unshown), beside].concat();

        self.runner.guest.begin_step(index);
        let exit = self.runner.take(action).break_value();
        let shown = Outcome::take(&mut self.runner, &self.capture, exit.unwrap_or_default());
        let (mut printed, end_ms) = (shown.transcript.clone(), self.now());
        printed.push(Stream::Stderr, shown.error.as_ref().map_or("", |error| &error.report));
        self.book.outcome.append(shown);
        self.book.output_bytes += printed.pieces().map(|(_, text)| text.len()).sum::<usize>();
        let plain = Step::new(turn, phase, time_ms, kind, subject);
        self.book.steps.push(Step { end_ms, rule: Some(next), beside, item, printed, ..plain });
        self.note_events(ticket);
        self.note_microtasks();
        if let Some(job) = self.runner.guest.end_step(index).filter(|_| kind == Kind::Job) {
            self.name_job(index, job);
        }
        if let Some(revision) = self.runner.guest.revision().filter(|_| kind != Kind::Main) {
            self.revise(index, revision);
        }
        let step = &self.book.steps[index];
        if kind == Kind::Event
            && step.subject.at.is_none()
            && step.printed.pieces().next().is_none()
            && self.book.items.len() == items_before
            && !self.runner.has_microtasks()
        {
            self.book.unshown = self.book.steps.pop().map(|step| step.beside).unwrap_or_default();
        }
        exit
    }

    /// A request that is over is that of the running step.
    fn count_trips(&mut self, trips: &[(usize, bool)], running: Option<usize>) {
        for &(key, is_last) in trips {
            *self.book.trips.entry(key).or_default() += 1;
            if is_last && let Some((trips, item)) = self.book.trips.remove(&key).zip(running) {
                self.book.items[item].trips = trips;
            }
        }
    }

    fn revise(&mut self, step: usize, Revision { what, span, emitted_close }: Revision) {
        let (what, at) = (what.map(|what| self.intern(&what)), self.place(span));
        let Step { subject, item, beside, turn, .. } = &mut self.book.steps[step];
        // What such a step calls next, such as a listener for its error, does not move it.
        let at = at.filter(|_| item.is_none_or(|item| !self.book.with_code.contains(&item)));
        *subject = Subject { what: what.unwrap_or_else(|| Rc::clone(&subject.what)), at: at.or(subject.at) };
        beside.extend(emitted_close.then_some((Rule::CloseIsATick, *turn)));
        item.iter().for_each(|&item| self.book.items[item].subject = subject.clone());
    }

    fn note_unrun_jobs(&mut self) {
        let Some(last) = self.book.steps.len().checked_sub(1) else { return };
        for (queued_by, origin) in self.runner.guest.unrun_jobs() {
            let queued_by = queued_by.min(last);
            self.add(Kind::Job, &origin, queued_by, self.book.steps[queued_by].end_ms);
        }
    }

    fn stuck(&mut self) -> Vec<Stuck> {
        let waits = self.runner.guest.endless_waits().into_iter();
        waits
            .map(|wait| Stuck {
                waiter: self.subject(&wait.waiter),
                obstacle: self.subject(&wait.obstacle),
                fate: wait.fate,
            })
            .collect()
    }

    /// For a guest that knows a job only once it has run.
    fn name_job(&mut self, step: usize, EndedJob { queued_by, origin, promise }: EndedJob) {
        let item = self.add(Kind::Job, &origin, queued_by, self.book.steps[queued_by].end_ms);
        let waited_for =
            promise.map(|(made, settled_by)| WaitedFor { made_at: self.place(made), settled_by });
        let Book { items, steps, .. } = &mut self.book;
        // A job inside Node has the line of the code that led to it.
        let (job, cause) = (&mut items[item], &steps[queued_by]);
        let at = job.subject.at.or(waited_for.and_then(|promise| promise.made_at)).or(cause.subject.at);
        (job.fate, job.subject.at, job.queued_at) = (Fate::Ran(step), at, job.queued_at.or(at));
        (steps[step].item, steps[step].subject, steps[step].waited_for) =
            (Some(item), job.subject.clone(), waited_for);
    }

    fn identify(&mut self, action: &Action, ticket: Option<Ticket>) -> (Kind, Option<usize>, Subject) {
        use event_loop::Step::{BeforeExit, Completion, Exit, Immediate, Main, Socket, Timer};
        let ticketed = ticket.map(|ticket| self.book.tickets[ticket].0);
        let (kind, item, words) = match action {
            Action::Drain(Part::Ticks(_)) => (Kind::Tick, self.book.ticks.pop_front(), "a tick"),
            Action::Drain(Part::Jobs) => (Kind::Job, self.book.jobs.pop_front(), "a promise job"),
            Action::Drain(Part::Rejections) => (Kind::Event, None, "the check for unhandled rejections"),
            Action::Step(Main) => (Kind::Main, None, "the main script"),
            Action::Step(Timer(_)) => (Kind::Timer, ticketed, "a timer"),
            Action::Step(Immediate(_)) => (Kind::Immediate, ticketed, "an immediate"),
            Action::Step(Completion(_)) => (Kind::Pool, ticketed, "a request"),
            Action::Step(Socket(event)) => return self.identify_socket(event),
            Action::Step(BeforeExit) => (Kind::Event, None, "the `beforeExit` listeners"),
            Action::Step(Exit) => (Kind::Event, None, "the `exit` listeners"),
            Action::Step(_) => (Kind::Event, None, "waiting in poll"),
        };
        let subject = item.map(|item| self.book.items[item].subject.clone());
        (kind, item, subject.unwrap_or_else(|| Subject { what: self.intern(words), at: None }))
    }

    fn identify_socket(&mut self, event: &SocketEvent) -> (Kind, Option<usize>, Subject) {
        let words = match event.callback {
            Ok(SocketCallback::Accepted(..)) => "a server's `connection` event",
            Ok(SocketCallback::Connected) => "a socket's `connect` event",
            Ok(SocketCallback::Data(_)) => "data arriving on a socket",
            Ok(SocketCallback::Message) => "a message arriving on a port",
            Ok(SocketCallback::Ended) => "a socket's peer ending",
            Ok(SocketCallback::Written(_)) => "a long write ending",
            Ok(SocketCallback::ShutDown) => "a socket's `end` taking effect",
            Ok(SocketCallback::Closed) => "a handle closing",
            Err(_) => "a socket failing",
        };
        let item = (event.callback == Ok(SocketCallback::Closed))
            .then(|| self.book.closing.remove(&event.socket))
            .flatten();
        let origin = self.origin_of_stream(words, event.socket);
        let subject =
            item.map(|item| self.book.items[item].subject.clone()).unwrap_or_else(|| self.subject(&origin));
        (if item.is_some() { Kind::Close } else { Kind::Socket }, item, subject)
    }

    fn origin_of_stream(&mut self, words: &str, id: SocketId) -> Origin {
        let task = self.runner.guest.process().task_of_stream(id);
        self.origin_beside(words, task)
    }

    /// Node's own work, placed at the line of the task that it concerns.
    fn origin_beside(&mut self, words: &str, task: Option<Task>) -> Origin {
        let origin = task.filter(|&task| task != Task::NOTHING).map(|task| self.runner.guest.origin_of(task));
        Origin {
            what: words.to_owned(),
            span: origin.and_then(|origin| origin.span.or(origin.queued_at)),
            queued_at: None,
        }
    }

    fn note_events(&mut self, running: Option<Ticket>) {
        let (events, step) = (std::mem::take(&mut self.log.borrow_mut().events), self.book.steps.len() - 1);
        for (event, time) in events {
            match event {
                Event::Queued { ticket, task, kind, timer } => {
                    let origin = self.runner.guest.origin_of(task);
                    let item = self.add(kind, &origin, step, time);
                    self.book.with_code.extend(origin.span.map(|_| item));
                    self.book.items[item].delay_ms = timer.map_or(0, |timer| timer.ms);
                    self.book.items[item].was_zero = timer.is_some_and(|timer| timer.was_zero);
                    self.book.items[item].referenced = timer.is_none_or(|timer| timer.referenced);
                    debug_assert_eq!(ticket, self.book.tickets.len());
                    self.book.tickets.push((item, timer.is_some_and(|timer| timer.repeats)));
                }
                Event::Cancelled(ticket) => {
                    self.end_wait(ticket, Fate::Cancelled(step));
                    self.book.tickets[ticket].1 = false;
                }
                Event::Refreshed(ticket) => {
                    self.end_wait(ticket, Fate::Refreshed(step));
                    self.requeue(ticket, time);
                }
                Event::Referenced(ticket, referenced) => {
                    let item = &mut self.book.items[self.book.tickets[ticket].0];
                    item.reference_changes.extend((item.referenced != referenced).then_some(step));
                    item.referenced = referenced;
                }
                Event::Closing(id) => {
                    let is_socket = self.runner.guest.process().task_of_stream(id).is_some();
                    let origin = self.origin_of_stream(
                        if is_socket { "a handle closing" } else { "a server's handle closing" },
                        id,
                    );
                    let item = self.add(Kind::Close, &origin, step, time);
                    self.book.closing.insert(id, item);
                }
            }
        }
        if let Some(ticket) = running
            && let (item, true) = self.book.tickets[ticket]
            && self.book.items[item].fate != Fate::Waiting
        {
            self.requeue(ticket, self.book.steps[step].time_ms);
        }
    }

    fn end_wait(&mut self, ticket: Ticket, fate: Fate) {
        let item = &mut self.book.items[self.book.tickets[ticket].0];
        if item.fate == Fate::Waiting {
            item.fate = fate;
        }
    }

    fn requeue(&mut self, ticket: Ticket, queued_ms: f64) {
        let Book { items, tickets, steps, .. } = &mut self.book;
        let earlier = &items[tickets[ticket].0];
        tickets[ticket].0 = items.len();
        items.push(Item {
            subject: earlier.subject.clone(),
            queued_by: steps.len() - 1,
            since: steps.len() - 1,
            queued_ms,
            reference_changes: Vec::new(),
            fate: Fate::Waiting,
            ..*earlier
        });
    }

    fn note_microtasks(&mut self) {
        let (step, time) = (self.book.steps.len() - 1, self.now());
        let ticks: Vec<Task> = {
            let process = self.runner.guest.process();
            let queue = process.ticks();
            // By index, since skipping would walk past every tick that is already known.
            (self.book.ticks.len()..queue.len()).map(|index| queue[index]).collect()
        };
        let mut internal_ticks = ticks.iter().filter(|&&task| task == Task::INTERNAL).count();
        for task in ticks {
            let origin = if task == Task::INTERNAL {
                internal_ticks -= 1;
                let (words, task) = self.runner.guest.process().describe_internal_tick(internal_ticks);
                self.origin_beside(words, task)
            } else {
                self.runner.guest.origin_of(task)
            };
            let item = self.add(Kind::Tick, &origin, step, time);
            self.book.with_code.extend(origin.span.filter(|_| task != Task::INTERNAL).map(|_| item));
            self.book.ticks.push_back(item);
        }
        let jobs = if G::LISTS_JOBS { self.runner.guest.job_count() } else { 0 };
        // Only the jobs after the `exit` event run without a step of their own.
        for item in self.book.jobs.drain(..self.book.jobs.len().saturating_sub(jobs)) {
            self.book.items[item].fate = Fate::Ran(step);
        }
        for index in self.book.jobs.len()..jobs {
            let origin = self.runner.guest.origin_of_job(index);
            let item = self.add(Kind::Job, &origin, step, time);
            self.book.jobs.push_back(item);
        }
    }

    fn add(&mut self, kind: Kind, origin: &Origin, queued_by: usize, queued_ms: f64) -> usize {
        let subject = self.subject(origin);
        let queued_at = self.place(origin.queued_at).or(subject.at);
        self.book.items.push(Item::new(kind, subject, queued_by, queued_at, queued_ms));
        self.book.items.len() - 1
    }

    fn subject(&mut self, origin: &Origin) -> Subject {
        Subject { what: self.intern(&origin.what), at: self.place(origin.span.or(origin.queued_at)) }
    }

    fn place(&self, span: Option<Span>) -> Option<Place> {
        let location = self.runner.guest.sources().locate(span?.start);
        Some(Place { file: location.file, line: location.line })
    }

    fn intern(&mut self, words: &str) -> Rc<str> {
        self.book.words.get(words).cloned().unwrap_or_else(|| {
            let words: Rc<str> = words.into();
            self.book.words.insert(Rc::clone(&words));
            words
        })
    }

    fn now(&mut self) -> f64 {
        (self.runner.guest.process().elapsed_ms() * 1000.0).round() / 1000.0
    }
}
