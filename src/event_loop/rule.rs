//! Why a callback is next. The loop and the drain name the rule at the place where they apply it.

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
    Pending,
    FirstImmediate,
    SameBatch,
    CancelledWrite,
    ClosingHandles,
    BeforeExit,
    Exit,
}

/// Hears each rule as it is applied. A plain run passes `()`, for which all of this compiles to nothing.
pub(super) trait Observer {
    fn note(&mut self, rule: Rule);
}

impl Observer for () {
    #[inline(always)]
    fn note(&mut self, _: Rule) {}
}

impl Observer for Rule {
    fn note(&mut self, rule: Rule) {
        *self = rule;
    }
}

impl Rule {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::MainScript => "The main script runs to its end before any callback does.",
            Self::TicksFirst => "When a callback or the main script returns, ticks run before anything else.",
            Self::TicksInOrder => "Ticks run first in, first out, until none is left.",
            Self::TicksAfterJobs => {
                "No promise job is left, so the ticks that were queued meanwhile run now."
            }
            Self::JobsAfterTicks => "No tick is waiting, so promise jobs run before the loop goes on.",
            Self::JobsInOrder => {
                "Promise jobs run first in, first out, until none is left. Even a new tick has to wait."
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
        }
    }
}
