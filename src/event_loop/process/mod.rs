//! The guest's side of the loop: what Node keeps in JavaScript around libuv.
//!
//! That is the tick queue and the drain, handles, rejections, warnings and the ways to exit.
//! Nothing here depends on timing: given the same steps, a process does the same things.

mod capture;
mod drain;
mod guest;
mod handles;
mod output;
mod overrun;
mod rejections;
mod runner;
mod stepping;
mod streams;

use std::collections::VecDeque;

pub(crate) use capture::Capture;
pub(crate) use drain::Part;
pub(crate) use guest::{Flow, Guest, Inspect, Launch, Notice, Origin, Pace, Stop, Warning};
pub(crate) use handles::TimerHandle;
pub(crate) use output::Output;
pub(crate) use overrun::{Scene, Suspect, Trigger};
pub(crate) use runner::Runner;
pub(crate) use stepping::Action;
pub(crate) use streams::{Endpoint, LookUp, Refusal, Signal};

use super::{Activity, Call, Profile, Scan, Scheduler, SocketId, SystemError, Task};
use crate::interrupt::Interrupt;
use crate::limits::Limits;
use crate::ring::Ring;
use overrun::Pulses;
use rejections::Rejections;
use streams::{Errand, Streams};

/// Steps of computation that a simulated clock charges for at once.
const COMPUTE_QUANTUM: u64 = 1 << 20;
/// A callback and a printed line take longer than a call, and count for more against the limit.
const CALLBACK_STEPS: u64 = 10;
const LOG_STEPS: u64 = 100;
/// Node's own limit for `readFile`.
const MAX_FILE_BYTES: usize = i32::MAX as usize;

/// A tick that Node queues for itself.
#[derive(Debug)]
enum Chore {
    Warn(Warning),
    Stream(SocketId, Errand),
    CallBack(Task, Option<SystemError>),
}

impl Chore {
    fn task(&self) -> Option<Task> {
        match *self {
            Self::Stream(_, Errand::Emit(task, _)) | Self::CallBack(task, _) => Some(task),
            _ => None,
        }
    }
}

pub(crate) struct Process {
    pub scheduler: Box<dyn Scheduler>,
    pub profile: Profile,
    pub limits: Limits,
    pub output: Output,
    pub rejections: Rejections,
    pub exit_code: Option<i32>,
    /// Something will ask where callbacks come from, so a guest should take the trouble to know.
    pub watched: bool,
    pub caveats: Vec<&'static str>,
    /// The main module is waiting at a top-level `await`.
    pub main_is_unsettled: bool,
    /// At a prompt, an uncaught error or a limit is reported and the loop goes on.
    pub forgiving: bool,
    /// How often a forgiving process has been stopped at a limit or by an interrupt.
    pub abandoned: u32,
    pub interrupt: Interrupt,
    ticks: Ring<Task>,
    /// One for each `Task::CHORE` in `ticks`.
    chores: VecDeque<Chore>,
    streams: Streams,
    steps: u64,
    computed: u64,
    pulses: Pulses,
    exiting: bool,
    warned_of_negative_delay: bool,
    warned_of_nan_delay: bool,
}

impl Process {
    pub fn new(
        scheduler: Box<dyn Scheduler>,
        profile: Profile,
        limits: Limits,
        output: Output,
        interrupt: Interrupt,
    ) -> Self {
        Self {
            scheduler,
            profile,
            limits,
            output,
            rejections: Rejections::default(),
            exit_code: None,
            main_is_unsettled: false,
            watched: false,
            caveats: Vec::new(),
            forgiving: false,
            abandoned: 0,
            interrupt,
            ticks: Ring::new(),
            chores: VecDeque::new(),
            streams: Streams::default(),
            steps: 0,
            computed: 0,
            pulses: Pulses::default(),
            exiting: false,
            warned_of_negative_delay: false,
            warned_of_nan_delay: false,
        }
    }

    #[inline(always)]
    pub fn queue_tick(&mut self, task: Task) {
        self.ticks.push_back(task);
    }

    /// The next tick, unless it is one of Node's own, which the drain runs itself.
    #[inline(always)]
    pub fn next_tick(&mut self) -> Option<Task> {
        if self.ticks.front()? == Task::CHORE {
            return None;
        }
        self.pulses.tick.beat = true;
        self.ticks.pop_front()
    }

    /// A guest calls this as it starts a promise job.
    #[inline]
    pub fn note_job(&mut self) {
        self.pulses.job.beat = true;
    }

    pub fn ticks(&self) -> &Ring<Task> {
        &self.ticks
    }

    /// Words for the tick of Node's own that is `back` from the latest, and the task that it concerns.
    pub fn describe_chore(&self, back: usize) -> (&'static str, Option<Task>) {
        match self.chores.iter().nth_back(back) {
            Some(Chore::Stream(id, errand)) => (errand.describe(), self.task_of_stream(*id)),
            Some(Chore::CallBack(task, _)) => ("telling a write that it has failed", Some(*task)),
            _ => ("emitting a warning", None),
        }
    }

    /// Forgets an interrupt and the steps taken so far.
    pub fn start_afresh(&mut self) {
        self.interrupt.withdraw();
        self.steps = 0;
    }

    fn queue_chore(&mut self, chore: Chore) {
        self.chores.push_back(chore);
        self.ticks.push_back(Task::CHORE);
    }

    /// Says, once, where a guest cannot follow Node.
    pub fn note_caveat(&mut self, caveat: &'static str) {
        if !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
            self.output.print_error(&format!("note: {caveat}\n"));
        }
    }

    pub fn warn(&mut self, name: &'static str, message: String) {
        self.queue_chore(Chore::Warn(Warning { name, message }));
    }

    /// An ES module's body is a promise job. Gives true if the guest should queue that job now, and
    /// otherwise completes `task` when it should.
    pub fn start_module(&mut self, task: Task) -> bool {
        self.main_is_unsettled = true;
        let waits = self.profile.module_body_runs_in_poll();
        if waits {
            self.scheduler.request(task, Call::Nothing);
        }
        !waits
    }

    pub fn read_call(&self, path: String, promised: bool) -> Call {
        Call::Read { path, promised, max_bytes: MAX_FILE_BYTES.min(self.limits.memory) }
    }

    pub fn print(&mut self, text: &[u8]) -> Flow {
        self.scheduler.spend(Activity::Log);
        self.steps += LOG_STEPS;
        self.output.print(text)
    }

    /// The program's own words for standard error, which take as long as any line.
    pub fn print_error(&mut self, text: &str) {
        self.scheduler.spend(Activity::Log);
        self.steps += LOG_STEPS;
        self.output.print_error(text);
    }

    pub fn busy(&mut self, ms: f64) -> Flow {
        self.output.flush()?;
        self.scheduler.busy(ms.ceil() as u64);
        self.check_interrupt()
    }

    /// A guest calls this every few thousand steps, and whenever it has done other long work.
    pub fn checkpoint(&mut self, steps: u64) -> Flow {
        self.steps += steps;
        self.computed += steps;
        self.pulses.sample(self.steps);
        if self.computed >= COMPUTE_QUANTUM {
            self.computed -= COMPUTE_QUANTUM;
            self.scheduler.spend(Activity::Compute);
        }
        if self.steps > self.limits.steps {
            return Err(Stop::OutOfSteps);
        }
        self.output.flush_if_stale()?;
        self.check_interrupt()
    }

    fn check_interrupt(&self) -> Flow {
        if self.interrupt.is_requested() { Err(Stop::Interrupted) } else { Ok(()) }
    }

    /// The memory that queued work takes.
    pub fn bytes(&self) -> usize {
        // A warning's text is about this long.
        let chores = self.chores.len() * (size_of::<Chore>() + 96);
        (self.ticks.capacity() + self.rejections.len()) * size_of::<Task>()
            + chores
            + self.streams.bytes()
            + self.scheduler.bytes()
    }

    pub fn visit_tasks(&mut self, scan: Scan, visit: &mut dyn FnMut(Task)) {
        self.ticks.iter().chain(self.rejections.tasks()).for_each(&mut *visit);
        self.chores.iter().filter_map(Chore::task).chain(self.streams.tasks()).for_each(&mut *visit);
        self.scheduler.visit_tasks(scan, visit);
    }
}
