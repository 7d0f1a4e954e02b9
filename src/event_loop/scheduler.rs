//! The loop as a guest sees it, whatever the host.
//!
//! All that a guest asks of the loop is an [`Operation`]. What stands between the two, to trace a run or to
//! explore it, looks at the few that concern it and passes on the rest, so a new one is added only here.

use std::any::Any;

use super::{
    Activity, Answer, Call, Control, Host, ImmediateId, Loop, Phase, Reply, Request, Rulings, SocketCall,
    SocketId, Step, Task, TimerId, TimerSpec, Waiting,
};

#[derive(Debug, Clone)]
pub(crate) enum Operation {
    /// An uncaught exception is leaving the running step. Answers whether that is a drain as check begins.
    Unwind,
    /// Answers whether the running drain lies between two timers or two immediates of one pass.
    IsBetweenCallbacks,
    /// Answers whether V8's own tasks decide if the waiting ticks and jobs come before the running step.
    DependsOnV8Tasks,
    SetTimer(Task, TimerSpec),
    /// These two answer whether the timer was still waiting.
    ClearTimer(TimerId),
    RefreshTimer(TimerId),
    RefTimer(TimerId, bool),
    SetImmediate(Task),
    ClearImmediate(ImmediateId),
    RefImmediate(ImmediateId, bool),
    Request(Task, Box<Call>),
    /// The synchronous form of a request.
    Perform(Box<Call>),
    /// Answers with the port for `Listen`, and for `Write` with how many bytes the system took at once.
    Socket(SocketId, Box<SocketCall>),
    Busy(u64),
    Spend(Activity),
    ElapsedMs,
    ReadWallClock,
    Random,
    Control(Control),
}

/// Which of the loop's tasks a guest's collector wants to see.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scan {
    All,
    /// May leave out timers that an earlier scan has seen.
    Recent,
}

/// How much work waits in the loop.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Backlog {
    pub timers: usize,
    pub immediates: usize,
    pub requests: usize,
    pub request_bytes: usize,
    pub host_bytes: usize,
}

pub(crate) trait Scheduler: Any {
    /// Ends the running step and gives the next. `rulings` hears of each rule that is applied on the way.
    fn next_step_and_rulings(&mut self, microtasks_waiting: bool, rulings: Option<&mut Rulings>) -> Step;
    fn apply(&mut self, operation: Operation) -> Answer;

    fn waiting(&self) -> Vec<Waiting>;
    /// The turn and the phase of the running step.
    fn position(&self) -> (u64, Phase);
    fn visit_tasks(&mut self, scan: Scan, visit: &mut dyn FnMut(Task));
    /// The memory that waiting work takes.
    fn bytes(&self) -> usize;
    /// Takes as long as there is work to count.
    fn backlog(&self) -> Backlog;

    // The hottest calls have a method each, which nobody overrides. Each is compiled for its own implementor,
    // where the `match` in `apply` folds away.

    fn next_step(&mut self, microtasks_waiting: bool) -> Step {
        self.next_step_and_rulings(microtasks_waiting, None)
    }

    fn set_timer(&mut self, task: Task, spec: TimerSpec) -> TimerId {
        self.apply(Operation::SetTimer(task, spec)).timer()
    }

    fn clear_timer(&mut self, id: TimerId) -> bool {
        self.apply(Operation::ClearTimer(id)).flag()
    }

    fn set_immediate(&mut self, task: Task) -> ImmediateId {
        self.apply(Operation::SetImmediate(task)).immediate()
    }
}

impl Operation {
    /// The task that it hands to the loop.
    pub fn task(&mut self) -> Option<&mut Task> {
        match self {
            Self::SetTimer(task, _) | Self::SetImmediate(task) | Self::Request(task, _) => Some(task),
            _ => None,
        }
    }

    /// An answer of the right kind, for a guest that no loop hears any more.
    pub fn stand_in(&self) -> Answer {
        match self {
            Self::SetTimer(..) => Answer::Timer(TimerId::from_bits(0)),
            Self::SetImmediate(_) => Answer::Immediate(ImmediateId(0)),
            Self::ClearTimer(_)
            | Self::RefreshTimer(_)
            | Self::Unwind
            | Self::IsBetweenCallbacks
            | Self::DependsOnV8Tasks => Answer::Flag(false),
            Self::Perform(_) => Answer::Reply(Box::new(Ok(Reply::Done))),
            Self::Socket(..) => Answer::Count(Ok(0)),
            Self::ElapsedMs | Self::ReadWallClock | Self::Random => Answer::of_float(0.0),
            Self::RefTimer(..)
            | Self::ClearImmediate(_)
            | Self::RefImmediate(..)
            | Self::Request(..)
            | Self::Busy(_)
            | Self::Spend(_)
            | Self::Control(_) => Answer::Nothing,
        }
    }

    pub fn socket(id: SocketId, call: SocketCall) -> Self {
        Self::Socket(id, Box::new(call))
    }
}

impl<H: Host + 'static> Scheduler for Loop<H> {
    #[inline(always)]
    fn next_step_and_rulings(&mut self, microtasks_waiting: bool, rulings: Option<&mut Rulings>) -> Step {
        match rulings {
            None => self.advance(microtasks_waiting, &mut ()),
            Some(rulings) => self.advance(microtasks_waiting, rulings),
        }
    }

    #[inline(always)]
    fn apply(&mut self, operation: Operation) -> Answer {
        match operation {
            Operation::Unwind => return Answer::Flag(self.unwind_step()),
            Operation::IsBetweenCallbacks => return Answer::Flag(self.is_between_callbacks()),
            Operation::DependsOnV8Tasks => return Answer::Flag(self.depends_on_v8_tasks),
            Operation::SetTimer(task, spec) => {
                let id = self.timers.set(&mut self.host, task, spec);
                self.host.spend(Activity::SetTimer);
                return Answer::Timer(id);
            }
            Operation::ClearTimer(id) => return Answer::Flag(self.timers.clear(id)),
            Operation::RefreshTimer(id) => {
                return Answer::Flag(self.timers.refresh(&mut self.host, id));
            }
            Operation::RefTimer(id, referenced) => self.timers.set_referenced(id, referenced),
            Operation::SetImmediate(task) => {
                self.host.spend(Activity::SetImmediate);
                return Answer::Immediate(self.immediates.push(task));
            }
            Operation::ClearImmediate(id) => self.immediates.clear(id),
            Operation::RefImmediate(id, referenced) => self.immediates.set_referenced(id, referenced),
            Operation::Request(task, call) => {
                self.host.spend(Activity::Request);
                let key = self.requests.insert(task);
                let mut request = Box::new(Request::new(key, *call, self.profile, self.request_data.share()));
                self.open_files.lend(&mut request);
                self.host.submit(request);
            }
            Operation::Perform(call) => {
                self.host.spend(Activity::Blocking);
                let request = Request::new(0, *call, self.profile, Default::default());
                return Answer::Reply(Box::new(self.host.perform(request)));
            }
            Operation::Socket(id, call) => {
                call.activity().into_iter().for_each(|activity| self.host.spend(activity));
                return Answer::Count(self.sockets.call(self.host.network(), id, *call).map_err(Box::new));
            }
            Operation::Busy(ms) => self.host.busy(ms),
            Operation::Spend(activity) => self.host.spend(activity),
            Operation::ElapsedMs => return Answer::of_float(self.host.elapsed_ms()),
            Operation::ReadWallClock => return Answer::of_float(self.host.read_wall_clock()),
            Operation::Random => return Answer::of_float(self.host.random()),
            Operation::Control(control) => self.change_course(control),
        }
        Answer::Nothing
    }

    fn position(&self) -> (u64, Phase) {
        (self.turn, self.phase)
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
            request_bytes: self.request_data.bytes(),
            host_bytes: self.host.bytes(),
        }
    }

    fn bytes(&self) -> usize {
        let request = size_of::<Request<H::File>>() + 4 * size_of::<Task>();
        let data = self.request_data.bytes() + self.sockets.bytes() + self.host.bytes();
        self.timers.bytes() + self.immediates.bytes() + self.requests.len() * request + data
    }
}
