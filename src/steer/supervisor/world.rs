//! Keeps the latest verdict on the world, and surveys it again only when that can have changed.

use std::sync::atomic::Ordering::SeqCst;

use rustc_hash::FxHashSet;
use rustix::time::ClockId;

use super::connections::Connections;
use crate::steer::platform::processes::{Status, command_of, program_of};
use crate::steer::platform::survey::{Known, has_stirred, survey};
use crate::steer::platform::{read_clock, real_time};
use crate::steer::protocol::memory::{Memory, Outside};
use crate::steer::protocol::message::Wait;
use crate::steer::protocol::{MS, NEVER, US};
use crate::steer::rest::Rest;
use crate::steer::scheduler::{LoopId, World};

/// While the world is not at rest, the wait for the next survey doubles between these.
const SOONEST_SURVEY: u64 = 50 * US;
const LATEST_SURVEY: u64 = 4 * MS;
/// An active world is surveyed for at most one part in this many of the time. A browser has hundreds of threads.
const SHARE_OF_SURVEYS: u64 = 20;

pub(super) struct Surveyor<'a> {
    memory: &'a Memory,
    rest: Rest,
    pub world: World,
    /// What makes the world active, with its name for the user.
    pub cause: Option<(Outside, String)>,
    /// The real time at which the verdict is out of date.
    pub expires: u64,
    between_surveys: u64,
    /// How long the last survey took, and when one may next be made because a loop has been woken.
    cost: u64,
    next_on_waking: u64,
    sleepers: Vec<(u32, u32, Status)>,
    /// The processes that have ever said something, steered or not.
    pub have_spoken: FxHashSet<u32>,
    /// The commands of the Nodes that the library has not reached.
    pub unreached: Vec<String>,
}

impl<'a> Surveyor<'a> {
    pub fn new(memory: &'a Memory) -> Self {
        let (rest, cause, sleepers, have_spoken, unreached) = Default::default();
        let (world, between_surveys) = (World::Settling, SOONEST_SURVEY);
        Self {
            memory,
            rest,
            world,
            cause,
            expires: 0,
            between_surveys,
            cost: 0,
            next_on_waking: 0,
            sleepers,
            have_spoken,
            unreached,
        }
    }

    pub fn disturb(&mut self) {
        (self.expires, self.between_surveys) = (0, SOONEST_SURVEY);
    }

    /// A loop has given up the turn.
    pub fn note(&mut self, pid: u32, wait: Wait) {
        // It can wake a thread of its own process in many ways, and one of another only through a stream.
        let mut reachable = self.sleepers.iter().filter(|&&(own, ..)| own == pid || wait.has_written);
        if wait.has_disturbed || (self.expires == NEVER && reachable.any(has_stirred)) {
            self.disturb();
        }
    }

    /// Before time is skipped, rest is not taken on trust: the library does not see every way to wake a program.
    pub fn is_still_at_rest(&mut self) -> bool {
        if self.sleepers.iter().any(has_stirred) {
            self.disturb();
        }
        self.expires != 0
    }

    /// A program that has woken a loop may be about to exit, and then the loop should hear of both. Tells whether the
    /// world must be surveyed first.
    pub fn note_waking(&mut self, real: u64) -> bool {
        let is_due = self.world == World::Active && real >= self.next_on_waking;
        if is_due {
            self.next_on_waking = real + MS.max(SHARE_OF_SURVEYS * self.cost);
            self.disturb();
        }
        is_due
    }

    /// Whether only a new process, a new thread or a signal can end the rest.
    pub fn is_inert(&self) -> bool {
        self.world == World::AtRest && self.sleepers.is_empty()
    }

    pub fn survey(&mut self, connections: &Connections, holder: Option<LoopId>) {
        let started = real_time();
        let known = |pid: u32| match connections.loops_of(pid, holder) {
            Some(steered) => steered,
            None if self.have_spoken.contains(&pid) => Known::WasSteered,
            None => Known::Nothing,
        };
        let found = survey(self.memory, &known);
        for command in found.unsteered_nodes.iter().map(|&pid| command_of(pid)) {
            self.unreached.extend((!self.unreached.contains(&command)).then_some(command));
        }
        let (real, verdict) = (real_time(), self.rest.judge(started, &found.seen));
        (self.world, self.sleepers) = (verdict.world, found.sleepers);
        self.cause = verdict.cause.map(|pid| match connections.has_process(pid) {
            true => (Outside::Thread, format!("a thread of `{}`", command_of(pid))),
            false => (Outside::Program, format!("`{}`", program_of(pid))),
        });
        self.memory.has_readers.store(verdict.has_readers, SeqCst);
        // Whatever has run since the last survey may have changed a file.
        self.memory.file_times.note_change(read_clock(ClockId::Realtime));
        self.cost = real - started;
        self.expires = match verdict.world {
            World::AtRest => NEVER,
            World::Settling => real + self.between_surveys,
            World::Active => real + self.between_surveys.max(SHARE_OF_SURVEYS * self.cost),
        };
        self.between_surveys = LATEST_SURVEY.min(2 * self.between_surveys);
    }
}
