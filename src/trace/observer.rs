//! Stands between a guest and the loop, and reports all that enters and leaves the loop's queues.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Kind;
use crate::event_loop::{
    Answer, Backlog, ImmediateId, Operation, Phase, Rulings, Scan, Scheduler, SocketCall, SocketId, Step,
    Task, TimerId, TimerSpec, Waiting,
};

/// The loop reserves the numbers below this.
const FIRST_TASK: u64 = 2;

/// One call that scheduled something. A guest may use the same task for many.
pub(super) type Ticket = usize;

#[derive(Debug, Clone, Copy)]
pub(super) enum Event {
    Queued { ticket: Ticket, task: Task, kind: Kind, timer: Option<TimerSpec> },
    Cancelled(Ticket),
    Refreshed(Ticket),
    Referenced(Ticket, bool),
    Closing(SocketId),
}

#[derive(Default)]
pub(super) struct Log {
    /// Each with its time.
    pub events: Vec<(Event, f64)>,
    /// Of the step that the loop gave last.
    pub running: Option<Ticket>,
}

pub(super) struct Observer {
    inner: Box<dyn Scheduler>,
    log: Rc<RefCell<Log>>,
    tasks: Vec<Task>,
    /// How many of them the guest's collector has seen.
    scanned: usize,
    timers: FxHashMap<TimerId, Ticket>,
    immediates: FxHashMap<ImmediateId, Ticket>,
}

impl Observer {
    pub fn new(inner: Box<dyn Scheduler>, log: Rc<RefCell<Log>>) -> Self {
        Self {
            inner,
            log,
            tasks: Vec::new(),
            scanned: 0,
            timers: FxHashMap::default(),
            immediates: FxHashMap::default(),
        }
    }

    fn note(&mut self, event: Event) {
        let time = self.inner.apply(Operation::ElapsedMs).float();
        self.log.borrow_mut().events.push((event, time));
    }

    /// Gives the task that the loop is to hold in place of the guest's.
    fn issue(&mut self, task: Task, kind: Kind, timer: Option<TimerSpec>) -> Task {
        if task == Task::NOTHING {
            return task;
        }
        self.note(Event::Queued { ticket: self.tasks.len(), task, kind, timer });
        self.tasks.push(task);
        Task(FIRST_TASK + self.tasks.len() as u64 - 1)
    }
}

fn ticket_of(task: Task) -> Option<Ticket> {
    task.0.checked_sub(FIRST_TASK).map(|ticket| ticket as usize)
}

impl Scheduler for Observer {
    fn next_step_and_rulings(&mut self, microtasks_waiting: bool, rulings: Option<&mut Rulings>) -> Step {
        let mut step = self.inner.next_step_and_rulings(microtasks_waiting, rulings);
        let task = match &mut step {
            Step::Timer(task) | Step::Immediate(task) => task,
            Step::Completion(completion) => &mut completion.task,
            _ => &mut { Task::NOTHING },
        };
        self.log.borrow_mut().running = ticket_of(*task);
        *task = ticket_of(*task).map_or(*task, |ticket| self.tasks[ticket]);
        step
    }

    fn apply(&mut self, mut operation: Operation) -> Answer {
        let (kind, timer) = match operation {
            Operation::SetTimer(_, spec) => (Kind::Timer, Some(spec)),
            Operation::SetImmediate(_) => (Kind::Immediate, None),
            _ => (Kind::Pool, None),
        };
        let ticket = operation.task().and_then(|task| {
            *task = self.issue(*task, kind, timer);
            ticket_of(*task)
        });
        let answer = self.inner.apply(operation.clone());
        let (timer, immediate) = (|id| self.timers.get(&id).copied(), |id| self.immediates.get(&id).copied());
        let event = match operation {
            Operation::ClearTimer(id) if answer.clone().flag() => timer(id).map(Event::Cancelled),
            Operation::RefreshTimer(id) if answer.clone().flag() => timer(id).map(Event::Refreshed),
            Operation::RefTimer(id, referenced) => {
                timer(id).map(|ticket| Event::Referenced(ticket, referenced))
            }
            Operation::ClearImmediate(id) => immediate(id).map(Event::Cancelled),
            Operation::RefImmediate(id, referenced) => {
                immediate(id).map(|ticket| Event::Referenced(ticket, referenced))
            }
            Operation::Socket(id, call) => matches!(*call, SocketCall::Close).then_some(Event::Closing(id)),
            _ => None,
        };
        match (ticket, &answer) {
            (Some(ticket), &Answer::Timer(id)) => _ = self.timers.insert(id, ticket),
            (Some(ticket), &Answer::Immediate(id)) => _ = self.immediates.insert(id, ticket),
            _ => event.into_iter().for_each(|event| self.note(event)),
        }
        answer
    }

    fn waiting(&self) -> Vec<Waiting> {
        let own = |waiting: Waiting| Some(Waiting { task: self.tasks[ticket_of(waiting.task)?], ..waiting });
        self.inner.waiting().into_iter().filter_map(own).collect()
    }

    /// All tasks are kept, so that one can still be described after it has been cancelled.
    fn visit_tasks(&mut self, scan: Scan, visit: &mut dyn FnMut(Task)) {
        let seen = std::mem::replace(&mut self.scanned, self.tasks.len());
        self.tasks[if scan == Scan::All { 0 } else { seen }..].iter().copied().for_each(visit);
    }

    fn bytes(&self) -> usize {
        self.inner.bytes() + self.tasks.len() * size_of::<super::Item>()
    }

    fn position(&self) -> (u64, Phase) {
        self.inner.position()
    }

    fn backlog(&self) -> Backlog {
        self.inner.backlog()
    }
}
