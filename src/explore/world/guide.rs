//! Makes the moves of a schedule with an unlimited pool on a pool of the real size.
//!
//! It delivers an independent trip only when that helps, since a request that is at its last trip holds a thread until
//! its turn comes. It can fail, which proves nothing.

use std::cmp::Reverse;

use super::pool::Pool;
use super::snapshot::Next;
use super::timeline::Moment;
use crate::event_loop::{Task, Wait};

/// A request makes a system call on a shared path, or has a trip delivered that is not independent.
#[derive(Debug, Clone, Copy)]
pub(super) struct Move {
    pub task: Task,
    pub delivers: bool,
    /// How many steps the guest had been given.
    pub after_steps: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Guide {
    /// The next is the last.
    moves: Vec<Move>,
    /// For how many requests it prepares. One leaves the most threads free, but callbacks in one poll need more.
    lookahead: usize,
    /// This poll could have slept, and has been spent on an independent trip instead.
    has_spent_a_poll: bool,
}

impl Guide {
    pub fn new(moves: Vec<Move>, lookahead: usize) -> Self {
        Self { moves, lookahead, has_spent_a_poll: false }
    }

    pub fn start_poll(&mut self) {
        self.has_spent_a_poll = false;
    }

    /// One of `options`, or `None` if it has no preference.
    pub fn choose(
        &mut self,
        pool: &Pool,
        options: &[Next],
        steps: usize,
        wait: Wait<Moment>,
    ) -> Option<Next> {
        let offered = |next: Next| options.contains(&next).then_some(next);
        let has_socket = options.iter().any(|option| matches!(option, Next::Socket(_)));
        if self.has_spent_a_poll {
            return offered(Next::End);
        }
        if let Some(preparation) = self.preparation(pool, options).filter(|_| !has_socket) {
            self.has_spent_a_poll = !matches!(wait, Wait::No);
            return Some(preparation);
        }
        let due = self.moves.last().filter(|next| next.after_steps <= steps);
        let made = due.and_then(|next| {
            let index = pool.running().iter().position(|trip| trip.task == next.task)?;
            let option = if next.delivers { Next::Trip(index) } else { Next::Touch(index) };
            offered(option).filter(|_| !pool.running()[index].is_independent())
        });
        if made.is_some() {
            self.moves.pop();
        }
        made.or(offered(Next::End))
    }

    /// An independent trip that brings one of the next requests closer to its move. While one of those waits for a
    /// thread, another must make way: the one with most trips left, so that few come to hold a thread with their last.
    fn preparation(&self, pool: &Pool, options: &[Next]) -> Option<Next> {
        let running = pool.running();
        let is_ready =
            |&index: &usize| running[index].is_independent() && options.contains(&Next::Trip(index));
        let place_of = |next: &Move| pool.trips().iter().position(|trip| trip.task == next.task);
        let wanted = || self.moves.iter().rev().take(self.lookahead).filter_map(place_of);
        let own = wanted().filter(|&place| place < running.len()).find(is_ready);
        let making_way = || {
            wanted().find(|&place| place >= running.len())?;
            let turn = |index: usize| self.moves.iter().rposition(|next| next.task == running[index].task);
            (0..running.len())
                .filter(is_ready)
                .min_by_key(|&index| (Reverse(running[index].trips_after), Reverse(turn(index))))
        };
        own.or_else(making_way).map(Next::Trip)
    }
}
