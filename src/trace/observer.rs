//! Stands between a guest and the loop, and reports all that enters and leaves the loop's queues.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Kind;
use crate::event_loop::{
    Activity, Backlog, Call, ImmediateId, Order, Phase, Reply, Scan, Scheduler, SocketId, Steer, Step,
    SystemError, Task, TimerId, TimerSpec, Waiting,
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

    fn note(&mut self, event: Option<Event>) {
        let time = self.inner.elapsed_ms();
        self.log.borrow_mut().events.extend(event.map(|event| (event, time)));
    }

    /// Gives the task that the loop is to hold in place of the guest's.
    fn issue(&mut self, task: Task, kind: Kind, timer: Option<TimerSpec>) -> Task {
        if task == Task::NOTHING {
            return task;
        }
        self.note(Some(Event::Queued { ticket: self.tasks.len(), task, kind, timer }));
        self.tasks.push(task);
        Task(FIRST_TASK + self.tasks.len() as u64 - 1)
    }
}

fn ticket_of(task: Task) -> Option<Ticket> {
    task.0.checked_sub(FIRST_TASK).map(|ticket| ticket as usize)
}

impl Scheduler for Observer {
    fn next_step(&mut self, microtasks_waiting: bool) -> Step {
        let mut step = self.inner.next_step(microtasks_waiting);
        let task = match &mut step {
            Step::Timer(task) | Step::Immediate(task) => task,
            Step::Completion(completion) => &mut completion.task,
            _ => &mut { Task::NOTHING },
        };
        self.log.borrow_mut().running = ticket_of(*task);
        *task = ticket_of(*task).map_or(*task, |ticket| self.tasks[ticket]);
        step
    }

    fn set_timer(&mut self, task: Task, spec: TimerSpec) -> TimerId {
        let task = self.issue(task, Kind::Timer, Some(spec));
        let id = self.inner.set_timer(task, spec);
        self.timers.extend(ticket_of(task).map(|ticket| (id, ticket)));
        id
    }

    fn clear_timer(&mut self, id: TimerId) -> bool {
        let was_live = self.inner.clear_timer(id);
        self.note(self.timers.get(&id).copied().filter(|_| was_live).map(Event::Cancelled));
        was_live
    }

    fn refresh_timer(&mut self, id: TimerId) -> bool {
        let was_live = self.inner.refresh_timer(id);
        self.note(self.timers.get(&id).copied().filter(|_| was_live).map(Event::Refreshed));
        was_live
    }

    fn reference_timer(&mut self, id: TimerId, referenced: bool) {
        self.note(self.timers.get(&id).map(|&ticket| Event::Referenced(ticket, referenced)));
        self.inner.reference_timer(id, referenced);
    }

    fn set_immediate(&mut self, task: Task) -> ImmediateId {
        let task = self.issue(task, Kind::Immediate, None);
        let id = self.inner.set_immediate(task);
        self.immediates.extend(ticket_of(task).map(|ticket| (id, ticket)));
        id
    }

    fn clear_immediate(&mut self, id: ImmediateId) {
        self.note(self.immediates.get(&id).copied().map(Event::Cancelled));
        self.inner.clear_immediate(id);
    }

    fn reference_immediate(&mut self, id: ImmediateId, referenced: bool) {
        self.note(self.immediates.get(&id).map(|&ticket| Event::Referenced(ticket, referenced)));
        self.inner.reference_immediate(id, referenced);
    }

    fn request(&mut self, task: Task, call: Call) {
        let task = self.issue(task, Kind::Pool, None);
        self.inner.request(task, call);
    }

    fn order(&mut self, socket: SocketId, order: Order<'_>) -> Result<usize, SystemError> {
        self.note(matches!(order, Order::Close).then_some(Event::Closing(socket)));
        self.inner.order(socket, order)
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

    fn unwind(&mut self) {
        self.inner.unwind();
    }

    fn perform(&mut self, call: Call) -> Result<Reply, SystemError> {
        self.inner.perform(call)
    }

    fn busy(&mut self, ms: u64) {
        self.inner.busy(ms);
    }

    fn elapsed_ms(&mut self) -> f64 {
        self.inner.elapsed_ms()
    }

    fn read_wall_clock(&mut self) -> f64 {
        self.inner.read_wall_clock()
    }

    fn random(&mut self) -> f64 {
        self.inner.random()
    }

    fn spend(&mut self, activity: Activity) {
        self.inner.spend(activity);
    }

    fn steer(&mut self, steer: Steer) {
        self.inner.steer(steer);
    }

    fn position(&self) -> (u64, Phase) {
        self.inner.position()
    }

    fn backlog(&self) -> Backlog {
        self.inner.backlog()
    }
}
