//! The partial-order reduction of the pool's round trips.
//!
//! A trip is independent if it is not its request's last, and its system call touches no shared path. It then
//! commutes with every other step, so it is a source set by itself: the search delivers it at once, and tries nothing
//! else there. No order is lost, since the request's next trip can be as late as this one would have been.
//!
//! That argument has two conditions. No other step may turn out to depend on such a trip, and one that does is
//! reported as a [`Dependence`]. And a request that is ahead must not keep another from a thread, so the pool's limit
//! is lifted where it would. What is found after that is only possible until a `guide` has reached it on the real pool.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::guide::{Guide, Move};
use super::pool::Pool;
use super::snapshot::Next;
use super::timeline::Moment;
use super::{Mode, World};
use crate::event_loop::{Call, Wait};

/// The paths, as the program spells them, of calls that are known to conflict with another in some run.
pub(crate) type SharedPaths = Arc<BTreeSet<String>>;

/// Why a trip that was taken for independent is not.
#[derive(Debug, Clone)]
pub(crate) enum Dependence {
    OnFile(String),
    /// The program can tell when the loop wakes up, or which request has a thread.
    OnEveryTrip,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Reduction {
    found: Vec<Dependence>,
    latest_move: Option<Arc<Moves>>,
}

/// The latest move and those before it, which the branches of a search share.
#[derive(Debug)]
struct Moves(Move, Option<Arc<Moves>>);

impl Drop for Moves {
    /// A long run would otherwise be dropped by as many nested calls.
    fn drop(&mut self) {
        while let Some(mut earlier) = self.1.take().and_then(Arc::into_inner) {
            self.1 = earlier.1.take();
        }
    }
}

impl Pool {
    pub(super) fn source_set_of_one(&self, options: &[Next]) -> Option<Next> {
        // The pool's results come together, so an early one would keep the others from following a socket's event.
        if self.shared_paths.is_none() || options.iter().any(|option| matches!(option, Next::Socket(_))) {
            return None;
        }
        let running = self.running();
        (0..running.len())
            .filter(|&index| running[index].is_independent() && options.contains(&Next::Trip(index)))
            .min_by_key(|&index| running[index].finish)
            .map(Next::Trip)
    }
}

impl World {
    /// For a world in which nothing has happened yet. With no `shared_paths`, no trip is taken for independent.
    pub fn reduce(&mut self, shared_paths: Option<SharedPaths>) {
        (self.mode, self.pool.shared_paths) = (Mode::Reduced(Reduction::default()), shared_paths);
    }

    /// For a reduced world in which nothing has happened yet. It is to make the same moves as `model` has made,
    /// and to have the next `lookahead` requests ready for theirs.
    pub fn follow(&mut self, model: &Self, lookahead: usize) {
        let latest = if let Mode::Reduced(reduction) = &model.mode { &reduction.latest_move } else { &None };
        let moves = std::iter::successors(latest.as_deref(), |moves| moves.1.as_deref());
        self.mode = Mode::Guided(Guide::new(moves.map(|moves| moves.0).collect(), lookahead));
    }

    pub fn is_reduced(&self) -> bool {
        !matches!(self.mode, Mode::Plain)
    }

    /// Whether the pool's limit has been lifted, so that Node may not be able to do what has been done here.
    pub fn is_unlimited(&self) -> bool {
        self.pool.is_unlimited()
    }

    pub fn take_dependences(&mut self) -> Vec<Dependence> {
        if let Mode::Reduced(reduction) = &mut self.mode {
            std::mem::take(&mut reduction.found)
        } else {
            Vec::new()
        }
    }

    pub(super) fn look_for_conflicts(&mut self, call: &Call) {
        let (Mode::Reduced(reduction), Some(shared)) = (&mut self.mode, &self.pool.shared_paths) else {
            return;
        };
        let is_unshared = |call: &Call| call.path().is_some_and(|path| !shared.contains(path));
        for other in self.pool.trips().iter().map(|trip| trip.call()) {
            if (is_unshared(call) || is_unshared(other)) && self.pool.files.conflict(call, other) {
                let paths = [call, other].into_iter().filter_map(Call::path);
                reduction.found.extend(paths.map(|path| Dependence::OnFile(path.to_owned())));
            }
        }
    }

    /// A late trip would have ended such a sleep closer to its timer.
    pub(super) fn look_for_oversleeping(&mut self, wait: Wait<Moment>) {
        if let (Mode::Reduced(reduction), Wait::Timed { .. }) = (&mut self.mode, wait)
            && self.timeline.would_oversleep()
            && self.pool.has_inner_trips()
        {
            reduction.found.push(Dependence::OnEveryTrip);
        }
    }

    pub(super) fn lift_limit_if_it_binds(&mut self) {
        let is_reduced = matches!(self.mode, Mode::Reduced(_)) && self.pool.shared_paths.is_some();
        if is_reduced && self.pool.has_waiting_trips() && self.pool.has_inner_trips() {
            self.pool.lift_limit(&mut self.timeline);
        }
    }

    /// Independent trips are left out, since a guide has its own times for those.
    pub(super) fn note_move(&mut self, next: Next) {
        let (Mode::Reduced(reduction), Next::Trip(index) | Next::Touch(index)) = (&mut self.mode, next)
        else {
            return;
        };
        let trip = &self.pool.running()[index];
        if self.pool.shared_paths.is_some() && !trip.is_independent() {
            let made = Move { task: trip.task, delivers: next == Next::Trip(index), after_steps: self.steps };
            reduction.latest_move = Some(Arc::new(Moves(made, reduction.latest_move.take())));
        }
    }
}
