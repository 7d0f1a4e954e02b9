//! What the loop needs from the world: a clock, a thread pool and a way to wait.

use std::collections::VecDeque;
use std::fmt::Debug;

use super::SystemError;
use super::requests::{Reply, Request};
use super::sockets::{Network, Readiness, SocketId};
use super::timers::ListQueue;

/// A reading of the loop's millisecond clock. Only its [`Clock`] can compare two.
pub(crate) trait Time: Copy + Debug {
    fn plus(self, ms: u32) -> Self;
}

impl Time for u64 {
    fn plus(self, ms: u32) -> Self {
        self + u64::from(ms)
    }
}

/// Every reading and every comparison goes through here, so a search can branch on them.
pub(crate) trait Clock {
    type Time: Time;

    fn read_clock(&mut self) -> Self::Time;
    fn is_before(&mut self, first: Self::Time, second: Self::Time) -> bool;
}

pub(crate) trait Host: Clock {
    type Queue: ListQueue<Self::Time>;
    /// An open file, between the round trips of a request.
    type File;

    fn network(&mut self) -> &mut impl Network;
    /// Hands a request to the pool for its next round trip.
    fn submit(&mut self, request: Box<Request<Self::File>>);
    /// Carries a request out at once, on this thread.
    fn perform(&mut self, request: Request<Self::File>) -> Result<Reply, SystemError>;
    /// Waits as told, then appends one snapshot of what is ready.
    fn poll(&mut self, wait: Wait<Self::Time>, ready: &mut VecDeque<Event<Self::File>>);
    /// Takes the next event of the snapshot. If the loop is `quiet`, nothing in it could tell
    /// whether the rest comes now or in the next turn.
    #[inline]
    fn next_ready(
        &mut self,
        ready: &mut VecDeque<Event<Self::File>>,
        _quiet: impl FnOnce() -> bool,
    ) -> Option<Event<Self::File>> {
        ready.pop_front()
    }
    /// Whether the engine's own housekeeping cuts this sleep short.
    fn wakes_early(&mut self) -> bool {
        false
    }
    /// The memory that stands in for the disk and the network.
    fn bytes(&self) -> usize {
        0
    }
    /// Whether a poll with no deadline could ever end.
    fn can_wake(&self) -> bool {
        true
    }
    /// Holds the thread until the wall clock has advanced by `ms`.
    fn busy(&mut self, ms: u64);
    /// Milliseconds since the program started, for whoever watches it.
    fn elapsed_ms(&mut self) -> f64;
    /// The same for the program itself, which may be waiting for it to change.
    fn read_wall_clock(&mut self) -> f64 {
        self.elapsed_ms()
    }
    fn random(&mut self) -> f64;
    /// Sets the clock forward to where that of another host stood.
    fn continue_from(&mut self, _time: Self::Time) {}
    /// Notes something that takes time in Node. Real time passes by itself.
    fn spend(&mut self, _activity: Activity) {}
}

/// How long poll may sleep if nothing is ready.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Wait<T> {
    No,
    /// For `wake - loop_time` from now: libuv does not refresh its cached clock first.
    Timed {
        wake: T,
        loop_time: T,
    },
    Forever,
}

#[derive(Clone)]
pub(crate) enum Event<F> {
    /// A request is back from one round trip.
    Trip(Box<Request<F>>),
    /// A socket has become ready. It is not reported again until it has been found not to be.
    Socket(SocketId, Readiness),
    Input,
    /// Nothing for the program. A search wants control back, to see whether it has been here before.
    Yield,
}

/// What a simulated clock charges for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Activity {
    Log,
    SetTimer,
    SetImmediate,
    Request,
    /// A synchronous file call.
    Blocking,
    Listen,
    Connect,
    Send,
    EnterLoop,
    Turn,
    RunTimer,
    RunImmediate,
    /// Any other callback.
    Callback,
    /// About a million steps of plain computation.
    Compute,
}
