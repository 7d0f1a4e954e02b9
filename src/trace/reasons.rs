//! One sentence on why a step is next. It only words what the loop has already decided.

use super::{Kind, Trace};
use crate::event_loop::Phase;

impl Trace {
    pub(super) fn reason(&self, index: usize) -> &'static str {
        let step = &self.steps[index];
        let previous = index.checked_sub(1).map(|previous| &self.steps[previous]);
        let after = previous.map_or(Kind::Main, |previous| previous.kind);
        let same_phase =
            previous.is_some_and(|previous| (previous.turn, previous.phase) == (step.turn, step.phase));
        match (step.kind, after) {
            (Kind::Main, _) => "The main script runs to its end before any callback does.",
            (Kind::Tick, Kind::Tick) => "Ticks run first in, first out, until none is left.",
            (Kind::Tick, Kind::Job) => {
                "No promise job is left, so the ticks that were queued meanwhile run now."
            }
            (Kind::Tick, _) => "When a callback or the main script returns, ticks run before anything else.",
            (Kind::Job, Kind::Job) => {
                "Promise jobs run first in, first out, until none is left. Even a new tick has to wait."
            }
            (Kind::Job, _) => "No tick is waiting, so promise jobs run before the loop goes on.",
            (Kind::Timer, _) if same_phase => "This timer was due too when the timers phase read the clock.",
            (Kind::Timer, _) => {
                "The loop has come to the timers phase, and this is the first timer that is due."
            }
            (Kind::Pool, _) if same_phase => {
                "This request had finished too when poll looked, so it is in the same batch."
            }
            (Kind::Pool, _) => {
                "The poll phase finds that this request's last round trip to the thread pool is over."
            }
            (Kind::Socket, _) if step.phase == Phase::Poll => "The poll phase finds this socket ready.",
            (Kind::Socket, _) if step.phase == Phase::Close => {
                "A write that was cut short is told so in the close phase."
            }
            (Kind::Socket, _) => "The pending phase delivers what a socket could not report at once.",
            (Kind::Immediate, _) if same_phase => {
                "The check phase runs, in order, every immediate that was queued before it began."
            }
            (Kind::Immediate, _) => "Poll is over, so the check phase runs the oldest immediate.",
            (Kind::Close, _) => {
                "The close phase ends the turn, with the handle that was closed last going first."
            }
            (Kind::Event, _) if step.phase == Phase::BeforeExit => {
                "Nothing keeps the loop alive, so the process gets a last chance to add work."
            }
            (Kind::Event, _) if step.phase == Phase::Exit => "Nothing is left to do, so the process exits.",
            (Kind::Event, _) => {
                "Ticks and promise jobs have run out, so a rejection with no handler now counts as unhandled."
            }
        }
    }
}
