//! Watches the loop that has the turn. One that is blocked, or spins, may be waiting for another, and is overtaken.

use std::sync::atomic::Ordering::Relaxed;

use crate::steer::platform::processes::{State, Status, processor_time, threads_of};
use crate::steer::protocol::memory::Memory;
use crate::steer::protocol::{MS, SECOND};

const SOONEST_LOOK: u64 = MS;
const LATEST_LOOK: u64 = 10 * MS;
/// Processor time with no call of the library, as in a spin on shared memory. Real work reads a clock or a file.
const LONGEST_SILENCE: u64 = 250 * MS;
/// Processor time in one turn. Loading a large test suite takes less.
const LONGEST_TURN: u64 = 4 * SECOND;
/// A loop that sleeps while one of Node's own threads runs is probably waiting for that, but not for this long.
const LONGEST_HELP: u64 = 250 * MS;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stuck {
    Blocked,
    /// Only another loop of its process can end that.
    Spinning,
    Computing,
}

pub(super) struct Holder {
    pub next_look: u64,
    between_looks: u64,
    /// How it was at the last look if it was asleep, and since when.
    asleep: Option<(Status, u64)>,
    /// Its processor time at the first look, and at the last one that found a new call, with their number.
    first: Option<u64>,
    last_call: Option<(u64, u64)>,
}

impl Holder {
    pub fn new(real: u64) -> Self {
        Self {
            next_look: real + SOONEST_LOOK,
            between_looks: SOONEST_LOOK,
            asleep: None,
            first: None,
            last_call: None,
        }
    }

    /// Each time that loops were `overtaken` for computing halves the patience, so that a spin lock stays usable.
    pub fn look(
        &mut self,
        memory: &Memory,
        (pid, thread): (u32, u32),
        real: u64,
        overtaken: u32,
    ) -> Option<Stuck> {
        let status = Status::of(pid, thread);
        let is_asleep = status.state == State::Stopped
            || (status.state == State::Asleep && !memory.is_in_library(thread));
        let since = self.asleep.filter(|&(before, _)| before == status).map(|(_, since)| since);
        self.asleep = is_asleep.then_some((status, since.unwrap_or(real)));
        self.between_looks =
            if is_asleep && since.is_none() { SOONEST_LOOK } else { LATEST_LOOK.min(2 * self.between_looks) };
        self.next_look = real + self.between_looks;
        if is_asleep {
            let is_helping =
                |other: u32| memory.is_marked(other, pid) && Status::of(pid, other).state == State::Running;
            let is_helped = real - since? < LONGEST_HELP && threads_of(pid).into_iter().any(is_helping);
            return (!is_helped).then_some(Stuck::Blocked);
        }
        let (used, calls) = (processor_time(pid, thread), memory.calls.load(Relaxed));
        let (silent_since, _) =
            *self.last_call.insert(self.last_call.filter(|last| last.1 == calls).unwrap_or((used, calls)));
        let has_passed = |since: u64, longest: u64| used.saturating_sub(since) > longest >> overtaken.min(4);
        let stuck = match has_passed(*self.first.get_or_insert(used), LONGEST_TURN) {
            true => Some(Stuck::Computing),
            false => has_passed(silent_since, LONGEST_SILENCE).then_some(Stuck::Spinning),
        };
        stuck.filter(|_| !memory.is_in_library(thread))
    }

    /// Whether it has stayed asleep since the last look.
    pub fn is_still_asleep(&self, (pid, thread): (u32, u32)) -> bool {
        self.asleep.is_some_and(|(status, _)| status == Status::of(pid, thread))
    }
}
