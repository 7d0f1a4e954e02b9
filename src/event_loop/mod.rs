//! Node's event loop: which callback runs next.
//!
//! The loop is plain data and never calls a guest. [`Loop::advance`] says what to run, and the
//! guest schedules more through [`Scheduler`] while it runs. So a run can be paused, copied and
//! compared between any two steps. The drain itself is in [`process`], on the guest's side.

mod host;
mod immediates;
mod phases;
pub(crate) mod process;
mod profile;
mod requests;
mod scheduler;
mod sockets;
mod steering;
mod system_error;
mod timers;

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

pub(crate) use host::{Activity, Clock, Event, Host, Time, Wait};
pub(crate) use immediates::ImmediateId;
pub use profile::Profile;
pub(crate) use requests::{
    Call, Completion, FileInfo, FileSystem, Job, Opaque, OpenFor, Reply, Request, Shape,
};
pub(crate) use scheduler::{Backlog, Scan, Scheduler};
pub(crate) use sockets::{Happening, Network, Order, Readiness, SocketEvent, SocketId};
pub(crate) use steering::{Queue, Steer, Waiting};
pub(crate) use system_error::SystemError;
pub(crate) use timers::{SortedQueue, TimerId, TimerSpec, Wheel};

use immediates::Immediates;
use sockets::Sockets;
use timers::Timers;

/// A callback, as the guest names it. The loop only stores it and hands it back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Task(pub u64);

impl Task {
    /// Takes its turn like any callback and does nothing.
    pub const NOTHING: Self = Self(0);
    /// In the tick queue, the place of a tick that Node itself queued.
    pub const CHORE: Self = Self(1);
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
    Stranded,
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
    /// The opening timers phase is followed by the other phases whether or not anything is alive.
    just_entered: bool,
    /// An open prompt keeps the loop alive, as a terminal that is being read does in Node.
    attended: bool,
    /// The last step ended in an uncaught exception.
    threw: bool,
    microtasks_waiting: bool,
    /// The last step was a callback that is followed by a drain unless it throws.
    drain_due: bool,
    timers: Timers<H::Time, H::Queue>,
    immediates: Immediates,
    /// The tasks of unfinished requests, which keep the loop alive.
    requests: slab::Slab<Task>,
    sockets: Sockets,
    /// Passes made over the pending queue in this phase.
    pending_passes: u8,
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
            drain_due: false,
            timers: Timers::default(),
            immediates: Immediates::default(),
            requests: slab::Slab::new(),
            sockets: Sockets::default(),
            pending_passes: 0,
            ready: VecDeque::new(),
        }
    }

    /// Goes on to the next step. A drain with nothing to do is left out.
    fn advance(&mut self, microtasks_waiting: bool) -> Step {
        self.microtasks_waiting = microtasks_waiting;
        let mut threw = std::mem::take(&mut self.threw);
        if std::mem::take(&mut self.drain_due) && !threw && microtasks_waiting {
            return Step::Drain;
        }
        // Spelt out in the order of a turn, one phase falls into the next with no jump through a table.
        macro_rules! pass_through {
            ($($phase:ident),*) => {
                // Does not compile if a phase is left out, which would make the loop spin.
                let ($(Phase::$phase)|*) = self.phase;
                $(
                    if self.phase == Phase::$phase {
                        if let Some(step) = self.step_in(Phase::$phase, std::mem::take(&mut threw)) {
                            return step;
                        }
                        self.progress = Progress::Starting;
                        self.phase = self.phase_after(Phase::$phase);
                    }
                )*
            };
        }
        loop {
            pass_through!(Check, Close, Timers, Pending, Poll, PendingAgain, Main, BeforeExit, Exit);
        }
    }

    #[inline(always)]
    fn step_in(&mut self, phase: Phase, threw: bool) -> Option<Step> {
        match phase {
            Phase::Main => self.main_script(threw),
            Phase::Timers => self.timers_phase(threw),
            Phase::Pending | Phase::PendingAgain => self.pending_phase(),
            // Idle and prepare come here, and run no code of the program.
            Phase::Poll => self.poll_phase(),
            Phase::Check => self.check_phase(threw),
            Phase::Close => self.close_phase(),
            Phase::BeforeExit => self.before_exit(),
            Phase::Exit => Some(Step::Exit),
        }
    }

    #[inline(always)]
    fn phase_after(&mut self, phase: Phase) -> Phase {
        let tests_after_timers = self.profile.tests_liveness_after_timers();
        match phase {
            Phase::Main | Phase::BeforeExit if self.is_alive() => {
                self.host.spend(Activity::EnterLoop);
                self.just_entered = true;
                Phase::Timers
            }
            Phase::Main => Phase::BeforeExit,
            Phase::Timers => {
                let goes_on = std::mem::take(&mut self.just_entered) || !tests_after_timers;
                if goes_on || self.is_alive() { Phase::Pending } else { Phase::BeforeExit }
            }
            Phase::Pending => Phase::Poll,
            Phase::Poll => Phase::PendingAgain,
            Phase::PendingAgain => Phase::Check,
            Phase::Check => Phase::Close,
            Phase::Close if tests_after_timers || self.is_alive() => Phase::Timers,
            Phase::Close => Phase::BeforeExit,
            Phase::BeforeExit | Phase::Exit => Phase::Exit,
        }
    }

    fn is_alive(&self) -> bool {
        self.immediates.any_referenced()
            || self.timers.any_referenced()
            || !self.requests.is_empty()
            || self.sockets.any_active()
            || self.attended
    }
}

impl<H: Host<Queue = SortedQueue<<H as Clock>::Time>>> Loop<H> {
    pub fn host(&mut self) -> &mut H {
        &mut self.host
    }

    /// Hashes all that can differ between two loops that have run the same steps, except for the host
    /// and for times, which it lists.
    pub fn summarise(&self, state: &mut impl Hasher, times: &mut Vec<H::Time>) {
        (self.phase, self.progress, self.turn.min(2), self.pending_passes).hash(state);
        [self.just_entered, self.threw, self.drain_due].hash(state);
        self.timers.summarise(state, times);
        self.immediates.hash(state);
        self.sockets.summarise(state);
        for event in &self.ready {
            if let Event::Socket(id, _) = event {
                id.hash(state);
            }
        }
    }
}
