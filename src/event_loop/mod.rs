//! Node's event loop: which callback runs next.
//!
//! The loop is plain data and never calls a guest. [`Loop::advance`] says what to run, and the
//! guest schedules more through [`Scheduler`] while it runs. So a run can be paused, copied and
//! compared between any two steps. The drain itself is in [`process`], on the guest's side.
//!
//! | Section of `docs/ordering.md` | Code |
//! |---|---|
//! | Phases | [`Loop::run`], and `phases` |
//! | The drain | `process/drain` |
//! | Timers | `process/handles` for the delay, `timers` for the lists, `timers/pass` for their order |
//! | Immediates | `immediates` |
//! | Errors and exit | `process/runner`, `process/rejections` |
//! | File round trips | `requests` |
//! | Sockets | `sockets` for libuv's part, `process/streams` for Node's |
//! | Message ports | `sockets/ports`, `process/streams/ports` |
//! | Profiles | `profile` |

mod answer;
mod fifo;
mod fingerprint;
mod host;
mod immediates;
mod phases;
pub(crate) mod process;
mod profile;
mod prompt;
mod requests;
mod rule;
mod scheduler;
mod sockets;
mod system_error;
mod timers;

use std::collections::VecDeque;
use std::convert::Infallible;
use std::hash::{Hash, Hasher};
use std::ops::ControlFlow::{self, Break};

pub(crate) use answer::Answer;
pub(crate) use fifo::Fifo;
pub(crate) use fingerprint::{BufferedHasher, fingerprint};
pub(crate) use host::{Activity, Clock, Event, Host, Time, Wait};
pub(crate) use immediates::ImmediateId;
pub use profile::Profile;
pub(crate) use prompt::{Control, Queue, Waiting};
pub(crate) use requests::{
    Call, Completion, FileAction, FileInfo, FileSystem, Finished, Opaque, OpenFor, Reply, Request, Shape,
    UNKNOWN_SIZE_CHUNK, Work,
};
pub(crate) use rule::{Rule, Rulings, Waiter};
pub(crate) use scheduler::{Backlog, Operation, Scan, Scheduler};
pub(crate) use sockets::{
    Network, PortCall, Readiness, SocketCall, SocketCallback, SocketEvent, SocketId, Tuning,
};
pub(crate) use system_error::SystemError;
pub(crate) use timers::{SortedQueue, TimerId, TimerSpec, Wheel};

use immediates::Immediates;
use requests::{OpenFiles, Tally};
use rule::Observer;
use sockets::Sockets;
use timers::Timers;

/// A callback, as the guest names it. The loop only stores it and hands it back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Task(pub u64);

impl Task {
    /// Takes its turn like any callback and does nothing.
    pub const NOTHING: Self = Self(0);
    /// Stands in the tick queue for a tick that Node queued for itself.
    pub const INTERNAL: Self = Self(1);
}

/// What the guest must do next.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Main,
    Drain,
    Timer(Task),
    Immediate(Task),
    Completion(Box<Completion>),
    Socket(Box<SocketEvent>),
    /// Poll may be about to sleep, so buffered output should go out.
    Sleep,
    /// Open sockets keep the loop alive, on a host where nothing more can happen to them.
    Deadlock,
    /// A prompt has something to say.
    Input,
    BeforeExit,
    Exit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    Main,
    Timers,
    Pending,
    Poll,
    /// The pending phase again, straight after poll.
    PendingAgain,
    Check,
    Close,
    BeforeExit,
    Exit,
}

#[derive(Clone)]
pub(crate) struct Loop<H: Host> {
    host: H,
    profile: Profile,
    phase: Phase,
    /// How far the current phase has come.
    progress: Progress,
    /// Turns begun so far, each counted as its timers phase starts.
    turn: u64,
    /// The first turn runs whole, whether or not anything is still alive after its timers.
    just_entered: bool,
    /// An open prompt keeps the loop alive, as a terminal that is being read does in Node.
    attended: bool,
    /// The last step ended in an uncaught exception.
    threw: bool,
    microtasks_waiting: bool,
    /// Whether the waiting ticks and jobs run before the running step, or after it, depends on V8's own tasks.
    depends_on_v8_tasks: bool,
    /// The last step was a callback that is followed by a drain unless it throws.
    drain_due: bool,
    timers: Timers<H::Time, H::Queue>,
    immediates: Immediates,
    /// The tasks of unfinished requests, which keep the loop alive.
    requests: slab::Slab<Task>,
    request_data: Tally,
    open_files: OpenFiles<H::File>,
    sockets: Sockets,
    /// Passes made over the pending queue in this phase.
    pending_passes: u8,
    /// Drains made as this check phase begins.
    late_drains: u8,
    /// What is left of poll's snapshot.
    ready: VecDeque<Event<H::File>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Progress {
    Starting,
    Prepared,
    Running,
    Finishing,
}

impl<H: Host> Loop<H> {
    pub fn new(host: H, profile: Profile) -> Self {
        Self {
            host,
            profile,
            phase: Phase::Main,
            progress: Progress::Starting,
            turn: 0,
            just_entered: false,
            attended: false,
            threw: false,
            microtasks_waiting: false,
            depends_on_v8_tasks: false,
            drain_due: false,
            timers: Timers::default(),
            immediates: Immediates::default(),
            requests: slab::Slab::new(),
            request_data: Tally::counting(),
            open_files: OpenFiles::new(),
            sockets: Sockets::default(),
            pending_passes: 0,
            late_drains: 0,
            ready: VecDeque::new(),
        }
    }

    /// Goes on to the next step. A drain with nothing to do is left out.
    #[inline(always)]
    fn advance(&mut self, microtasks_waiting: bool, observer: &mut impl Observer) -> Step {
        if !microtasks_waiting && let Break(step) = self.continue_batch(observer) {
            return step;
        }
        (self.microtasks_waiting, self.depends_on_v8_tasks) = (microtasks_waiting, false);
        if std::mem::take(&mut self.drain_due) && !self.threw && microtasks_waiting {
            return Step::Drain;
        }
        self.advance_through_phases(microtasks_waiting, observer)
    }

    #[inline(never)]
    fn advance_through_phases(&mut self, microtasks_waiting: bool, observer: &mut impl Observer) -> Step {
        let is_batch = !self.threw && !self.profile.drains_between_callbacks();
        let Break(step) = self.run(observer);
        self.depends_on_v8_tasks = self.depends_on_v8_tasks && self.can_swap_with_a_drain_in_poll(&step);
        if microtasks_waiting && !matches!(step, Step::Drain) {
            observer
                .note_beside(if is_batch { Rule::BatchBeforeDrain } else { Rule::DrainSkipped }, self.turn);
        }
        self.threw = false;
        step
    }

    /// libuv's `uv_run`, inside Node's `SpinEventLoop`. A phase breaks out with each callback, and the next
    /// call comes back to that phase. This is [`Rule::PhasesInOrder`].
    #[inline(always)]
    fn run(&mut self, observer: &mut impl Observer) -> ControlFlow<Step, Infallible> {
        use Phase::{BeforeExit, Check, Close, Exit, Main, Pending, PendingAgain, Poll, Timers};
        loop {
            if self.phase == Timers {
                self.run_timers(observer)?;
                observer.note_beside(Rule::TimersNotDue, self.turn);
                let is_tested =
                    !std::mem::take(&mut self.just_entered) && self.profile.tests_liveness_after_timers();
                self.enter(if !is_tested || self.is_alive() { Pending } else { BeforeExit });
            }
            if self.phase == Pending {
                self.run_pending(1, observer)?;
                // Idle and prepare come here, and run no code of the program.
                self.enter(Poll);
            }
            if self.phase == Poll {
                self.depends_on_v8_tasks = self.microtasks_waiting;
                self.io_poll(observer)?;
                self.enter(PendingAgain);
            }
            if self.phase == PendingAgain {
                self.run_pending(self.profile.pending_passes_after_poll(), observer)?;
                self.enter(Check);
            }
            if self.phase == Check {
                self.run_check(observer)?;
                self.enter(Close);
            }
            if self.phase == Close {
                self.run_closing_handles(observer)?;
                let goes_on = self.profile.tests_liveness_after_timers() || self.is_alive();
                self.enter(if goes_on { Timers } else { BeforeExit });
            }
            match self.phase {
                Main => self.run_main_script(observer).map_continue(|()| self.enter_loop_or(BeforeExit))?,
                BeforeExit => self.emit_before_exit(observer).map_continue(|()| self.enter_loop_or(Exit))?,
                Exit => {
                    observer.note(Rule::Exit);
                    return Break(Step::Exit);
                }
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn enter(&mut self, phase: Phase) {
        (self.phase, self.progress, self.threw) = (phase, Progress::Starting, false);
    }

    fn enter_loop_or(&mut self, otherwise: Phase) {
        if !self.is_alive() {
            return self.enter(otherwise);
        }
        self.host.spend(Activity::EnterLoop);
        self.just_entered = true;
        self.enter(Phase::Timers);
    }

    fn is_alive(&self) -> bool {
        self.immediates.any_referenced()
            || self.timers.any_referenced()
            || !self.requests.is_empty()
            || self.sockets.any_active()
            || self.attended
    }
}

impl<H: Host<Queue = SortedQueue<<H as Clock>::Time>, File: Hash>> Loop<H> {
    pub fn host(&mut self) -> &mut H {
        &mut self.host
    }

    /// Hashes all that decides what the loop does next, except for the host and for times, which it lists.
    /// A task is known by what `name` gives for it.
    pub fn summarise(&self, state: &mut impl Hasher, times: &mut Vec<H::Time>, name: &impl Fn(Task) -> u128) {
        (self.phase, self.progress, self.turn.min(2), self.pending_passes, self.late_drains).hash(state);
        [self.just_entered, self.threw, self.drain_due].hash(state);
        self.timers.summarise(state, times, name);
        self.immediates.summarise(state, name);
        self.open_files.hash(state);
        self.sockets.summarise(state);
        for event in &self.ready {
            if let Event::Socket(id, _) = event {
                id.hash(state);
            }
        }
    }
}
