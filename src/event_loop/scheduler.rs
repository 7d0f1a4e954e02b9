//! The loop as a guest sees it, whatever the host.

use std::any::Any;

use super::{
    Activity, Call, Host, ImmediateId, Loop, Order, Phase, Reply, Request, SocketId, Steer, Step,
    SystemError, Task, TimerId, TimerSpec, Waiting,
};

/// Which of the loop's tasks a guest's collector wants to see.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scan {
    All,
    /// May leave out timers that an earlier scan has seen.
    Recent,
}

/// How much work waits in the loop.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Backlog {
    pub timers: usize,
    pub immediates: usize,
    pub requests: usize,
}

pub(crate) trait Scheduler: Any {
    /// Ends the running step and gives the next.
    fn next_step(&mut self, microtasks_waiting: bool) -> Step;
    /// Says that an uncaught exception is leaving the running step.
    fn unwind(&mut self);

    fn set_timer(&mut self, task: Task, spec: TimerSpec) -> TimerId;
    /// Gives false if the timer had already fired or been cleared.
    fn clear_timer(&mut self, id: TimerId) -> bool;
    /// Gives false if the timer had already fired or been cleared.
    fn refresh_timer(&mut self, id: TimerId) -> bool;
    fn reference_timer(&mut self, id: TimerId, referenced: bool);

    fn set_immediate(&mut self, task: Task) -> ImmediateId;
    fn clear_immediate(&mut self, id: ImmediateId);
    fn reference_immediate(&mut self, id: ImmediateId, referenced: bool);

    fn request(&mut self, task: Task, call: Call);
    fn perform(&mut self, call: Call) -> Result<Reply, SystemError>;
    /// Gives the port for `Listen`, and for `Write` how many bytes the system took at once.
    fn order(&mut self, socket: SocketId, order: Order<'_>) -> Result<usize, SystemError>;

    fn busy(&mut self, ms: u64);
    fn elapsed_ms(&mut self) -> f64;
    fn read_wall_clock(&mut self) -> f64;
    fn random(&mut self) -> f64;
    fn spend(&mut self, activity: Activity);

    fn steer(&mut self, steer: Steer);
    fn waiting(&self) -> Vec<Waiting>;
    /// The turn and the phase of the running step.
    fn position(&self) -> (u64, Phase);

    fn visit_tasks(&mut self, scan: Scan, visit: &mut dyn FnMut(Task));
    /// The memory that waiting work takes.
    fn bytes(&self) -> usize;
    /// Takes as long as there is work to count.
    fn backlog(&self) -> Backlog;
}

impl<H: Host + 'static> Scheduler for Loop<H> {
    fn next_step(&mut self, microtasks_waiting: bool) -> Step {
        self.advance(microtasks_waiting)
    }

    fn unwind(&mut self) {
        self.unwind_step();
    }

    fn set_timer(&mut self, task: Task, spec: TimerSpec) -> TimerId {
        let id = self.timers.set(&mut self.host, task, spec);
        self.host.spend(Activity::SetTimer);
        id
    }

    fn clear_timer(&mut self, id: TimerId) -> bool {
        self.timers.clear(id)
    }

    fn refresh_timer(&mut self, id: TimerId) -> bool {
        self.timers.refresh(&mut self.host, id)
    }

    fn reference_timer(&mut self, id: TimerId, referenced: bool) {
        self.timers.set_referenced(id, referenced);
    }

    fn set_immediate(&mut self, task: Task) -> ImmediateId {
        self.host.spend(Activity::SetImmediate);
        self.immediates.push(task)
    }

    fn clear_immediate(&mut self, id: ImmediateId) {
        self.immediates.clear(id);
    }

    fn reference_immediate(&mut self, id: ImmediateId, referenced: bool) {
        self.immediates.set_referenced(id, referenced);
    }

    fn request(&mut self, task: Task, call: Call) {
        self.host.spend(Activity::Request);
        let key = self.requests.insert(task);
        self.host.submit(Box::new(Request::new(key, call, self.profile)));
    }

    fn perform(&mut self, call: Call) -> Result<Reply, SystemError> {
        self.host.spend(Activity::Blocking);
        self.host.perform(Request::new(0, call, self.profile))
    }

    fn order(&mut self, socket: SocketId, order: Order<'_>) -> Result<usize, SystemError> {
        match order {
            Order::Listen(_) => self.host.spend(Activity::Listen),
            Order::Connect(_) => self.host.spend(Activity::Connect),
            Order::Write(_) => self.host.spend(Activity::Send),
            _ => {}
        }
        self.sockets.obey(self.host.network(), socket, order)
    }

    fn busy(&mut self, ms: u64) {
        self.host.busy(ms);
    }

    fn elapsed_ms(&mut self) -> f64 {
        self.host.elapsed_ms()
    }

    fn read_wall_clock(&mut self) -> f64 {
        self.host.read_wall_clock()
    }

    fn random(&mut self) -> f64 {
        self.host.random()
    }

    fn spend(&mut self, activity: Activity) {
        self.host.spend(activity);
    }

    fn position(&self) -> (u64, Phase) {
        (self.turn, self.phase)
    }

    fn steer(&mut self, steer: Steer) {
        self.change_course(steer);
    }

    fn waiting(&self) -> Vec<Waiting> {
        self.list_waiting()
    }

    fn visit_tasks(&mut self, scan: Scan, visit: &mut dyn FnMut(Task)) {
        self.timers.visit_tasks(scan, visit);
        self.immediates.tasks().chain(self.requests.iter().map(|(_, &task)| task)).for_each(visit);
    }

    fn backlog(&self) -> Backlog {
        Backlog {
            timers: self.timers.count_waiting(),
            immediates: self.immediates.tasks().count(),
            requests: self.requests.len(),
        }
    }

    fn bytes(&self) -> usize {
        let request = size_of::<Request<H::File>>() + 4 * size_of::<Task>();
        self.timers.bytes() + self.immediates.bytes() + self.requests.len() * request + self.sockets.bytes()
    }
}
