//! Attends a run: hands the scheduler what the loops say and what the world does, and carries out what it decides.

mod connections;
mod holder;
mod leftovers;
mod nodes;
mod signals;
mod turns;
mod world;

use std::io;
use std::ops::ControlFlow;
use std::os::fd::AsFd;
use std::process::ExitStatus;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{getpid, set_child_subreaper};

pub(crate) use leftovers::TIME_TO_FINISH;

use super::platform::real_time;
use super::protocol::memory::Outside;
use super::protocol::message::{EndsBy, Message};
use super::protocol::timing::{NODE_START, WORKER_START};
use super::protocol::{MS, SECOND};
use super::scheduler::{LoopId, Scheduler, World};
use super::shared::Shared;
use super::{Patience, Run, Setup};
use connections::Connections;
use holder::Holder;
use signals::Signals;
use world::Surveyor;

/// The clock is told this often that evloop is still there, and a run is checked for a hang.
const HEARTBEAT: u64 = 100 * MS;
/// A run that nothing can wake is given this long to prove that wrong.
const DEADLOCK: u64 = 2 * SECOND;
const DEADLOCK_IF_SELF_CONTAINED: u64 = 150 * MS;
/// Once evloop is gone, a program that is just being loaded would complain that the library is too.
const TIME_TO_LOAD: u64 = 200 * MS;

pub(super) struct Supervisor<'a> {
    shared: &'a Shared,
    patience: Option<Patience>,
    signals: Signals,
    connections: Connections,
    scheduler: Scheduler,
    surveyor: Surveyor<'a>,
    holder: Holder,
    /// The loops that compute without the turn, and how often one has come to.
    computing: FxHashSet<LoopId>,
    times_overtaken: u32,
    /// While the clock runs: since which real time, and because of what if some loop is due.
    running: Option<(u64, Option<String>)>,
    real_waits: FxHashMap<String, u64>,
    /// What has let the clock run since the last turn. A program has often ended by the time that it wakes a loop.
    waited_for: Option<Outside>,
    names: FxHashSet<u32>,
    unsteered: Vec<String>,
    warnings: Vec<String>,
}

/// What a look at all descriptors has found.
#[derive(Default)]
struct News {
    has_signals: bool,
    has_messages: bool,
    /// The loops whose poll has something.
    ready: Vec<LoopId>,
}

impl<'a> Supervisor<'a> {
    pub fn new(shared: &'a Shared, setup: &Setup) -> io::Result<Self> {
        set_child_subreaper(Some(getpid()))?;
        Ok(Self {
            shared,
            patience: setup.patience,
            signals: Signals::take_over(setup.patience.is_some())?,
            connections: Connections::listen(&shared.memory.socket_name())?,
            scheduler: Scheduler::new(shared.memory.clock.now(), !setup.real_time),
            surveyor: Surveyor::new(shared.memory),
            holder: Holder::new(0),
            computing: FxHashSet::default(),
            times_overtaken: 0,
            running: None,
            real_waits: FxHashMap::default(),
            waited_for: None,
            names: FxHashSet::default(),
            unsteered: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// Returns when the command has ended, or with `None` when it hangs.
    pub fn supervise(&mut self, command: u32) -> io::Result<Option<ExitStatus>> {
        let (started, mut last_message, mut next_look) = (real_time(), real_time(), 0_u64);
        loop {
            let news =
                self.take_news(next_look.saturating_sub(real_time()).min(HEARTBEAT), self.running.is_some())?;
            if news.has_signals {
                self.surveyor.disturb();
                if let ControlFlow::Break(status) = self.signals.take(command) {
                    return Ok(status);
                }
            }
            let real = real_time();
            self.shared.memory.clock.beat(real);
            last_message = if news.has_messages { real } else { last_message };
            next_look = match self.scheduler.holder() {
                Some(id) => self.watch_holder(id, real)?,
                None => self.hand_on_the_turn()?,
            };
            // Delays are waited out while anything real is awaited, and are no sign of a hang.
            let undelayed = (real - started).saturating_sub(self.shared.memory.delayed.load(SeqCst));
            let deadlock =
                |is_self_contained| if is_self_contained { DEADLOCK_IF_SELF_CONTAINED } else { DEADLOCK };
            if let Some(patience) = self.patience
                && (Duration::from_nanos(undelayed) > patience.real
                    || Duration::from_nanos(self.shared.virtual_time()) > patience.simulated
                    || self.shared.memory.is_endless.load(SeqCst)
                    || (real - last_message > deadlock(patience.is_self_contained) && self.is_deadlocked()))
            {
                return Ok(None);
            }
        }
    }

    /// Waits for at most `longest`, and takes the messages that have come.
    fn take_news(&mut self, longest: u64, watches_polls: bool) -> io::Result<News> {
        let loops = &self.connections.all;
        let polls = loops
            .iter()
            .filter(|_| watches_polls)
            .filter_map(|(&id, each)| Some((id, each.polled()?.as_fd())));
        let (ids, descriptors): (Vec<_>, Vec<_>) =
            loops.iter().map(|(&id, each)| (id, each.socket.as_fd())).chain(polls).unzip();
        let own = [self.signals.descriptor(), self.connections.listener.as_fd()];
        let mut all: Vec<_> = own
            .into_iter()
            .chain(descriptors)
            .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN))
            .collect();
        match poll(&mut all, Timespec::try_from(Duration::from_nanos(longest)).ok().as_ref()) {
            Err(rustix::io::Errno::INTR) => return Ok(News { has_signals: true, ..News::default() }),
            result => result?,
        };
        let is_ready: Vec<bool> = all.iter().map(|each| !each.revents().is_empty()).collect();
        let ready_in = |range: std::ops::Range<usize>| {
            range.filter(|at| is_ready[at + 2]).map(|at| ids[at]).collect::<Vec<_>>()
        };
        let (speaking, ready) = (ready_in(0..loops.len()), ready_in(loops.len()..ids.len()));
        if is_ready[1] {
            self.connections.accept()?;
        }
        for &id in &speaking {
            if let Some(message) = self.connections.all.get_mut(&id).and_then(|each| each.receive()) {
                self.take_message(id, message);
            }
        }
        Ok(News { has_signals: is_ready[0], has_messages: is_ready[1] || !speaking.is_empty(), ready })
    }

    fn take_message(&mut self, id: LoopId, message: Message) {
        let Some(connection) = self.connections.all.get_mut(&id) else { return };
        let pid = connection.pid;
        self.scheduler.advance_to(self.shared.memory.clock.now());
        match message {
            Message::Hello { name, is_worker } => {
                connection.name = Some(name);
                self.scheduler.add(id, (name, pid), if is_worker { WORKER_START } else { NODE_START });
                self.surveyor.have_spoken.insert(pid);
                self.surveyor.disturb();
            }
            Message::Unknown(unknown) => {
                let words = nodes::unknown(pid, unknown);
                let list = if unknown.is_steered { &mut self.warnings } else { &mut self.unsteered };
                list.extend((!list.contains(&words)).then_some(words));
                self.surveyor.have_spoken.insert(pid);
                if !unknown.is_steered {
                    self.connections.all.remove(&id);
                }
            }
            Message::Wait(wait) => {
                (connection.thread, connection.wait) = (Some(wait.thread), Some(wait));
                if connection.has_had_a_turn {
                    self.scheduler.wait(id, wait.until, wait.awaits.is_some());
                }
                if self.computing.remove(&id) {
                    self.surveyor.disturb();
                }
                self.surveyor.note(pid, wait);
            }
            Message::Wake { number } => connection.woken = number,
            Message::End | Message::Turn(_) => {
                self.connections.all.remove(&id);
                self.scheduler.remove(id);
                self.computing.remove(&id);
                self.surveyor.disturb();
                return;
            }
        }
        let is_woken = |each: &connections::Connection| {
            each.wait.is_some_and(|it| it.number == each.woken && it.ends_by != EndsBy::Nothing)
        };
        if self.connections.all.get(&id).is_some_and(is_woken) {
            self.scheduler.wake(id);
        }
    }

    fn is_deadlocked(&self) -> bool {
        !self.connections.all.is_empty()
            && self.running.is_some()
            && self.surveyor.world == World::AtRest
            && !self.scheduler.is_anything_due()
            && !self.scheduler.awaits_outside()
    }

    /// Lets go of the processes that are left, which go on at the real pace. A hunt then ends them.
    pub fn finish(mut self, status: Option<ExitStatus>) -> Run {
        let (memory, started) = (self.shared.memory, real_time());
        let virtual_time = Duration::from_nanos(self.shared.virtual_time());
        self.stop_waiting(started);
        memory.has_ended.store(true, SeqCst);
        memory.clock.run_for_ever(started);
        self.shared.note_clock_for_files(true);
        memory.turn.store(0, SeqCst);
        let Self { connections, mut signals, mut unsteered, .. } = self;
        drop(connections);
        let ended =
            if self.patience.is_some() { leftovers::end(&mut signals, status.is_some()) } else { Vec::new() };
        while real_time() < started + TIME_TO_LOAD && super::platform::survey::is_any_running() {
            std::thread::sleep(Duration::from_millis(1));
        }
        unsteered.extend(self.surveyor.unreached.iter().map(|command| nodes::unreached(command)));
        let real_wait = self.real_waits.into_iter().max_by_key(|&(_, length)| length);
        Run {
            status,
            loops: self.names.len(),
            unsteered,
            warnings: self.warnings,
            outside: memory.outside(),
            talkers: memory.talkers().collect(),
            date: self.shared.date,
            real_wait: real_wait.map(|(cause, length)| (cause, Duration::from_nanos(length))),
            ended,
            virtual_time,
            journal: self.shared.journal,
            was_stopped: signals.has_ended_the_run,
        }
    }
}
