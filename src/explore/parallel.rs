//! Shares work between the threads of a search. None waits for another while there is work to be had.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crossbeam_channel::{Sender, unbounded};

use super::Setup;
use super::history::Actor;
use crate::event_loop::process::Launch;
use crate::source::error::Error;

/// Until this many items are waiting, starting threads costs more than it saves.
const FEWEST_TO_SHARE: usize = 6;

/// Numbers the items, and passes on their results in that order, however they arrive.
struct Sequencer<T, R, F> {
    /// `None` once the work is over, which ends the threads.
    sender: Option<Sender<(usize, T)>>,
    sent: usize,
    taken: usize,
    early: BTreeMap<usize, R>,
    take: F,
}

impl<T, R, F: FnMut(R) -> Vec<T>> Sequencer<T, R, F> {
    fn send(&mut self, items: Vec<T>) {
        for item in items {
            _ = self.sender.as_ref().map(|sender| sender.send((self.sent, item)));
            self.sent += 1;
        }
        if self.taken == self.sent {
            self.sender = None;
        }
    }

    fn receive(&mut self, results: &mut Vec<(usize, R)>) {
        self.early.extend(results.drain(..));
        while let Some(result) = self.early.remove(&self.taken) {
            self.taken += 1;
            let more = (self.take)(result);
            self.send(more);
        }
    }
}

/// Ends the other threads when one fails or panics, since they would wait for its results.
struct Ending<'a, T, R, F>(&'a Mutex<Sequencer<T, R, F>>);

impl<T, R, F> Drop for Ending<'_, T, R, F> {
    fn drop(&mut self) {
        lock(self.0).sender = None;
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `take` gets the results in the order of their items, and gives more items to work on.
pub(super) fn in_parallel<P: Launch, T: Send, R: Send>(
    program: &P,
    setup: &Setup,
    items: Vec<T>,
    work: impl Fn(T, &mut Actor<'_, P>) -> Result<R, Error> + Sync,
    take: impl FnMut(R) -> Vec<T> + Send,
) -> Result<(), Error> {
    let (sender, waiting) = unbounded();
    let mut sequencer = Sequencer { sender: Some(sender), sent: 0, taken: 0, early: BTreeMap::new(), take };
    sequencer.send(items);
    let sequencer = Mutex::new(sequencer);
    let serve = |before_each: &mut dyn FnMut()| {
        let (mut actor, mut done, _ending) = (Actor::new(program, setup), Vec::new(), Ending(&sequencer));
        loop {
            let next = waiting.try_recv().or_else(|_| {
                lock(&sequencer).receive(&mut done);
                waiting.recv()
            });
            let Ok((number, item)) = next else { return Ok(()) };
            before_each();
            done.push((number, work(item, &mut actor)?));
            if let Ok(mut sequencer) = sequencer.try_lock() {
                sequencer.receive(&mut done);
            }
        }
    };
    std::thread::scope(|scope| {
        let help = || program.with_stack(|| serve(&mut || ()));
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, help).ok();
        let mut helpers: Option<Vec<_>> = None;
        let own = serve(&mut || {
            if helpers.is_none() && waiting.len() >= FEWEST_TO_SHARE {
                helpers = Some((1..setup.search_threads).filter_map(spawn).collect());
            }
        });
        let joined = helpers.into_iter().flatten().map(|helper| helper.join());
        joined
            .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .chain([own])
            .collect()
    })
}
