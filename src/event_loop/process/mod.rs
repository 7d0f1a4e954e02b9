//! The guest's side of the loop: what Node keeps in JavaScript around libuv.
//!
//! That is the tick queue and the drain, handles, rejections, warnings and the ways to exit.
//! Given the same steps and the same answers from the loop, a process makes the same calls. Only the moments
//! at which output is flushed, and at which an interrupt or a closed pipe is noticed, follow real time.

mod capture;
mod caveat;
mod drain;
mod guest;
mod handles;
mod maker;
mod output;
mod overrun;
mod rejections;
mod requests;
mod runner;
mod stepping;
mod streams;

use std::collections::VecDeque;
use std::hash::Hash;

pub(crate) use capture::{Capture, Stream, Transcript};
pub(crate) use caveat::Caveat;
pub(crate) use drain::Part;
pub(crate) use guest::{
    Description, EndedJob, EndlessWait, Flow, Guest, Inspect, Launch, Origin, Pace, ProcessEvent, Revision,
    Stop, Summary, Warning,
};
pub(crate) use handles::TimerHandle;
pub(crate) use maker::{Maker, Remark};
pub(crate) use output::Output;
pub(crate) use overrun::{Scene, Suspect, Trigger};
pub(crate) use runner::{Failure, Runner};
pub(crate) use stepping::Action;
pub(crate) use streams::{Endpoint, LookUp, NetEvent, Refusal};

use super::{Activity, Call, Control, Operation, Profile, Scan, Scheduler, SocketId, SystemError, Task};
use crate::event_loop::Fifo;
use crate::limits::Interrupt;
use crate::limits::Limits;
use crate::source::Span;
use overrun::RecentWork;
use rejections::Rejections;
use streams::{StreamTick, Streams};

/// Steps of computation that a simulated clock charges for at once.
const COMPUTE_QUANTUM: u64 = 1 << 20;
/// A callback and a printed line take longer than a call, and count for more against the limit.
const CALLBACK_STEPS: u64 = 10;
const LOG_STEPS: u64 = 100;
/// Node's own limit for `readFile`.
const MAX_FILE_BYTES: usize = i32::MAX as usize;

/// A tick that Node queues for itself.
#[derive(Debug)]
enum InternalTick {
    Warn(Warning),
    Stream(SocketId, StreamTick),
    CallBack(Task, Option<SystemError>),
}

impl InternalTick {
    fn task(&self) -> Option<Task> {
        match *self {
            Self::Stream(_, StreamTick::Emit(task, _)) | Self::CallBack(task, _) => Some(task),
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
    pub caveats: Vec<Caveat>,
    /// Each place that has read the clock, if someone wants to know. `None` is an unknown place.
    pub clock_readers: Option<Vec<Option<Span>>>,
    /// The main module is waiting at a top-level `await`.
    pub main_is_unsettled: bool,
    /// At a prompt, an uncaught error or a limit is reported and the loop goes on.
    pub forgiving: bool,
    /// How often a forgiving process has been stopped at a limit or by an interrupt.
    pub abandoned: u32,
    pub interrupt: Interrupt,
    ticks: Fifo<Task>,
    /// One for each `Task::INTERNAL` in `ticks`.
    internal_ticks: VecDeque<InternalTick>,
    streams: Streams,
    steps: u64,
    computed: u64,
    recent: RecentWork,
    exiting: bool,
    writes_files: bool,
    result_had_no_room: bool,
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
            clock_readers: None,
            forgiving: false,
            abandoned: 0,
            interrupt,
            ticks: Fifo::default(),
            internal_ticks: VecDeque::new(),
            streams: Streams::default(),
            steps: 0,
            computed: 0,
            recent: RecentWork::default(),
            exiting: false,
            writes_files: false,
            result_had_no_room: false,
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
        if self.ticks.front()? == Task::INTERNAL {
            return None;
        }
        self.recent.tick.has_begun = true;
        self.ticks.pop_front()
    }

    /// A guest calls this as it starts a promise job.
    #[inline]
    pub fn note_job(&mut self) {
        self.recent.job.has_begun = true;
    }

    pub fn ticks(&self) -> &Fifo<Task> {
        &self.ticks
    }

    /// Words for an internal tick, counting `back` from the latest, and the task that it concerns.
    pub fn describe_internal_tick(&self, back: usize) -> (&'static str, Option<Task>) {
        match self.internal_ticks.iter().nth_back(back) {
            Some(InternalTick::Stream(id, tick)) => (tick.describe(), self.task_of_stream(*id)),
            Some(InternalTick::CallBack(task, _)) => ("telling a write that it has failed", Some(*task)),
            _ => ("emitting a warning", None),
        }
    }

    /// Forgets an interrupt and the steps taken so far.
    pub fn start_afresh(&mut self) {
        self.interrupt.withdraw();
        self.steps = 0;
    }

    fn queue_internal_tick(&mut self, tick: InternalTick) {
        self.internal_ticks.push_back(tick);
        self.ticks.push_back(Task::INTERNAL);
    }

    pub fn warn(&mut self, name: &'static str, message: String) {
        self.queue_internal_tick(InternalTick::Warn(Warning { name, message }));
    }

    /// An ES module's body is a promise job. Gives true if the guest should queue that job now, and
    /// otherwise completes `task` when it should.
    pub fn start_module(&mut self, task: Task) -> bool {
        self.main_is_unsettled = true;
        let waits = self.profile.module_body_runs_in_poll();
        if waits {
            self.take_round_trip(task);
        }
        !waits
    }

    pub fn read_call(&self, path: String, promised: bool) -> Call {
        let memory_limit = self.limits.memory;
        Call::Read { path, promised, max_bytes: MAX_FILE_BYTES.min(memory_limit), memory_limit }
    }

    pub fn print(&mut self, text: &[u8]) -> Flow {
        self.scheduler.apply(Operation::Spend(Activity::Log));
        self.steps += LOG_STEPS;
        self.output.print(text)
    }

    /// The program's own words for standard error, which take as long as any line.
    pub fn print_error(&mut self, text: impl AsRef<[u8]>) {
        self.scheduler.apply(Operation::Spend(Activity::Log));
        self.steps += LOG_STEPS;
        self.output.print_error(text);
    }

    pub fn read_wall_clock(&mut self, reader: Option<Span>) -> f64 {
        if let Some(readers) = &mut self.clock_readers
            && !readers.contains(&reader)
        {
            readers.push(reader);
        }
        self.scheduler.apply(Operation::ReadWallClock).float()
    }

    /// The time for whoever watches the program. Unlike a reading by the program, it has no effect.
    pub fn elapsed_ms(&mut self) -> f64 {
        self.scheduler.apply(Operation::ElapsedMs).float()
    }

    pub fn random(&mut self) -> f64 {
        self.scheduler.apply(Operation::Random).float()
    }

    pub fn control(&mut self, control: Control) {
        self.scheduler.apply(Operation::Control(control));
    }

    pub fn busy(&mut self, ms: f64) -> Flow {
        self.output.flush()?;
        self.scheduler.apply(Operation::Busy(ms.ceil() as u64));
        self.check_interrupt()
    }

    /// A guest calls this every few thousand steps, and whenever it has done other long work.
    pub fn checkpoint(&mut self, steps: u64) -> Flow {
        self.steps += steps;
        self.computed += steps;
        self.recent.sample(self.steps);
        if self.computed >= COMPUTE_QUANTUM {
            self.computed -= COMPUTE_QUANTUM;
            self.scheduler.apply(Operation::Spend(Activity::Compute));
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

    /// All of the process that a later step can depend on, when no tick waits. `None` if it has had a socket.
    pub fn summary(&self) -> Option<impl Hash + use<>> {
        let warned = [self.warned_of_negative_delay, self.warned_of_nan_delay];
        self.streams.is_unused().then_some((self.exit_code, self.main_is_unsettled, self.exiting, warned))
    }

    /// The memory that queued work takes.
    pub fn bytes(&self) -> usize {
        // A warning's text is about this long.
        let internal_ticks = self.internal_ticks.len() * (size_of::<InternalTick>() + 96);
        (self.ticks.capacity() + self.rejections.len()) * size_of::<Task>()
            + internal_ticks
            + self.streams.bytes()
            + self.scheduler.bytes()
    }

    pub fn visit_tasks(&mut self, scan: Scan, visit: &mut dyn FnMut(Task)) {
        self.ticks.iter().copied().chain(self.rejections.tasks()).for_each(&mut *visit);
        self.internal_ticks
            .iter()
            .filter_map(InternalTick::task)
            .chain(self.streams.tasks())
            .for_each(&mut *visit);
        self.scheduler.visit_tasks(scan, visit);
    }
}
