//! Why a callback is next, and why others wait. The loop and the drain name a rule at the place where they apply it.
//!
//! Each sentence about ordering is here, and nowhere else.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Rule {
    #[default]
    MainScript,
    TicksFirst,
    TicksInOrder,
    TicksAfterJobs,
    JobsAfterTicks,
    JobsInOrder,
    RejectionsLast,
    FirstTimer,
    SameTimersPass,
    FirstRequest,
    SamePoll,
    SocketReady,
    PortMessage,
    LastMessages,
    OffspringEnded,
    EventReported,
    Pending,
    NativeImmediate,
    FirstImmediate,
    SameBatch,
    CancelledWrite,
    ClosingHandles,
    BeforeExit,
    Exit,

    // These hold something back.
    TimersNotDue,
    ListInOrder,
    ListsByExpiry,
    PollLeavesForImmediate,
    PollLeavesForTimer,
    RequestsAsTheyFinish,
    IoAsReported,
    BatchBeforeDrain,
    DrainSkipped,

    // These bear on one callback, or on all.
    PhasesInOrder,
    ZeroDelay,
    OneTripEachTurn,
    CloseIsATick,
    LoopsSideBySide,
}

/// What a rule makes wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiter {
    Microtask,
    Timer,
    /// These two wait behind another timer.
    TimerOfSameDelay,
    TimerOfOtherDelay,
    Io,
    /// Behind another request.
    Request,
    /// Behind other I/O that the same poll has found.
    ReadyIo,
}

/// All that was ruled on the way to one step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Rulings {
    /// Why it is next, if it is a callback.
    pub next: Rule,
    /// The others, each with the last turn in which it was applied.
    pub beside: Vec<(Rule, u64)>,
    /// For each round trip that poll has delivered: the key of its request, and whether that is over.
    pub trips: Vec<(usize, bool)>,
}

/// Hears each rule as it is applied. A plain run passes `()`, for which all of this compiles to nothing.
pub(super) trait Observer {
    fn note(&mut self, rule: Rule);
    fn note_beside(&mut self, rule: Rule, turn: u64);
    fn note_trip(&mut self, key: usize, is_last: bool);
}

impl Observer for () {
    #[inline(always)]
    fn note(&mut self, _: Rule) {}

    #[inline(always)]
    fn note_beside(&mut self, _: Rule, _: u64) {}

    #[inline(always)]
    fn note_trip(&mut self, _: usize, _: bool) {}
}

impl Observer for Rulings {
    fn note(&mut self, rule: Rule) {
        self.next = rule;
    }

    fn note_beside(&mut self, rule: Rule, turn: u64) {
        self.beside.retain(|&(earlier, _)| earlier != rule);
        self.beside.push((rule, turn));
    }

    fn note_trip(&mut self, key: usize, is_last: bool) {
        self.trips.push((key, is_last));
    }
}

impl Rule {
    pub fn holds_back(self) -> Option<Waiter> {
        Some(match self {
            Self::TimersNotDue => Waiter::Timer,
            Self::ListInOrder => Waiter::TimerOfSameDelay,
            Self::ListsByExpiry => Waiter::TimerOfOtherDelay,
            Self::PollLeavesForImmediate | Self::PollLeavesForTimer => Waiter::Io,
            Self::RequestsAsTheyFinish => Waiter::Request,
            Self::IoAsReported | Self::PortMessage | Self::LastMessages => Waiter::ReadyIo,
            Self::BatchBeforeDrain | Self::DrainSkipped => Waiter::Microtask,
            _ => return None,
        })
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::MainScript => "The main script runs to its end before any callback does.",
            Self::TicksFirst => {
                "When a callback or the main script returns, all ticks run before any promise job, and before the loop goes on."
            }
            Self::TicksInOrder => "Ticks run first in, first out, and all else waits until none is left.",
            Self::TicksAfterJobs => {
                "No promise job is left, so the ticks that were queued meanwhile run before the loop goes on."
            }
            Self::JobsAfterTicks => "No tick is waiting, so promise jobs run before the loop goes on.",
            Self::JobsInOrder => {
                "Once promise jobs have started, they run first in, first out, and all else, even a new tick, waits until none is left."
            }
            Self::RejectionsLast => {
                "Ticks and promise jobs have run out, so a rejection with no handler now counts as unhandled."
            }
            Self::FirstTimer => {
                "The loop has come to the timers phase, and this is the first timer that is due."
            }
            Self::SameTimersPass => "This timer was due too when the timers phase read the clock.",
            Self::FirstRequest => {
                "The poll phase finds that this request's last round trip to the thread pool is over."
            }
            Self::SamePoll => "This request had finished too when poll looked, so it is in the same batch.",
            Self::SocketReady => "The poll phase finds this socket ready.",
            Self::PortMessage => {
                "After the thread pool's callbacks, the poll phase empties each message port in turn."
            }
            Self::LastMessages => {
                "The worker has ended, so Node takes up what is left in its ports, its messages first, and then tells of its exit."
            }
            Self::OffspringEnded => "The poll phase hears that this child or worker has ended.",
            Self::EventReported => "The poll phase finds that the system has reported this event.",
            Self::NativeImmediate => "Node has put this off until the check phase, ahead of the immediates.",
            Self::Pending => "The pending phase delivers what a socket could not report at once.",
            Self::FirstImmediate => "Poll is over, so the check phase runs the oldest immediate.",
            Self::SameBatch => {
                "The check phase runs, in order, every immediate that was queued before it began."
            }
            Self::CancelledWrite => "A write that was cut short is told so in the close phase.",
            Self::ClosingHandles => {
                "The close phase ends the turn, with the handle that was closed last going first."
            }
            Self::BeforeExit => {
                "Nothing keeps the loop alive, so the process gets a last chance to add work."
            }
            Self::Exit => "Nothing is left to do, so the process exits.",
            Self::TimersNotDue => {
                "Timers run only at the start of a turn, and only those that are due by then."
            }
            Self::ListInOrder => "Timers of the same delay run in the order in which they are set.",
            Self::ListsByExpiry => {
                "A delay counts from the moment of its own call. Node keeps a list for each delay, ranks the lists by whole milliseconds, and runs all that is due in one before the next."
            }
            Self::PollLeavesForImmediate => "Poll does not wait for I/O while an immediate is queued.",
            Self::PollLeavesForTimer => {
                "Poll waits only until some I/O is ready or the next timer is due, and then the loop goes on."
            }
            Self::RequestsAsTheyFinish => {
                "Requests run side by side on the pool's threads, and their callbacks run in the order in which they finish."
            }
            Self::IoAsReported => "Poll delivers I/O in the order in which the system reports it.",
            Self::BatchBeforeDrain => {
                "Node 10 runs a whole list of timers, or batch of immediates, before any tick or promise job. That changed in Node 11."
            }
            Self::DrainSkipped => {
                "An uncaught exception made Node skip the ticks and promise jobs that were due."
            }
            Self::PhasesInOrder => {
                "Each turn goes through timers, pending, poll (for I/O), check (for immediates) and close."
            }
            Self::ZeroDelay => "A delay of 0 counts as 1 ms.",
            Self::OneTripEachTurn => {
                "A round trip starts only when poll has delivered the one before, so each takes a turn at best."
            }
            Self::LoopsSideBySide => {
                "Each worker and each process has a loop of its own. They run side by side, and only what they send each other orders them."
            }
            Self::CloseIsATick => {
                "This `close` event is a tick, and no callback of the close phase, which has only those of sockets and message ports."
            }
        }
    }
}
