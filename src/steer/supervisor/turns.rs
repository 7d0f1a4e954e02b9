//! Handing the turn from one loop to the next. Each function gives the real time at which to look again.

use std::io;
use std::sync::atomic::Ordering::SeqCst;

use super::Supervisor;
use super::holder::{Holder, Stuck};
use crate::steer::platform::real_time;
use crate::steer::protocol::memory::Outside;
use crate::steer::protocol::message::{Message, Turn};
use crate::steer::protocol::{MS, NEVER, mix};
use crate::steer::scheduler::{Decision, Grant, LoopId, World};

impl Supervisor<'_> {
    pub(super) fn hand_on_the_turn(&mut self) -> io::Result<u64> {
        // It will speak in a moment.
        if self.connections.all.values().any(|each| each.thread.is_none()) {
            return Ok(self.decide(World::Settling).max(real_time() + MS));
        }
        let is_surveyed = real_time() >= self.surveyor.expires;
        if is_surveyed {
            self.surveyor.survey(&self.connections, None);
        }
        // Polls are looked at only after the world, and only once it has settled, so that each run finds the same.
        let news = self.take_news(0, true)?;
        if news.has_messages || news.has_signals {
            self.surveyor.expires = if is_surveyed { 0 } else { self.surveyor.expires };
            return Ok(0);
        }
        if !news.ready.is_empty() && !is_surveyed && self.surveyor.note_waking(real_time()) {
            return Ok(0);
        }
        let would_skip =
            self.surveyor.world == World::AtRest && news.ready.is_empty() && self.scheduler.would_jump();
        if would_skip && !is_surveyed && !self.surveyor.is_still_at_rest() {
            return Ok(0);
        }
        let world = if self.computing.is_empty() { self.surveyor.world } else { World::Active };
        if world != World::Settling {
            news.ready.into_iter().for_each(|id| self.wake(id));
        }
        Ok(self.decide(world))
    }

    fn wake(&mut self, id: LoopId) {
        self.scheduler.wake(id);
        // Its poll stays ready until it has had its turn, and must not be watched meanwhile.
        self.connections
            .all
            .entry(id)
            .and_modify(|each| each.woken = each.wait.map_or(each.woken, |wait| wait.number));
    }

    fn decide(&mut self, world: World) -> u64 {
        let (clock, files) = (&self.shared.memory.clock, &self.shared.memory.file_times);
        let (real, had_run) = (real_time(), self.running.is_some());
        self.stop_waiting(real);
        self.scheduler.advance_to(clock.now());
        let decision = self.scheduler.decide(real, world);
        self.waited_for = self.surveyor.cause.as_ref().map(|&(outside, _)| outside).or(self.waited_for);
        if let Decision::Run { offset, limit } = decision {
            // The highest limit is kept for a run that has ended.
            clock.run(offset as u64, limit.min(NEVER - 1));
            clock.read(real);
            self.shared.note_clock_for_files(true);
            self.running = Some((real, self.cause_of_waiting().filter(|_| limit != NEVER)));
            return limit.saturating_add_signed(-offset).min(self.surveyor.expires);
        }
        if had_run {
            clock.read(real);
            clock.stop();
        }
        if world != World::Active && !self.scheduler.awaits_outside() && files.runs() {
            self.shared.note_clock_for_files(false);
        }
        let Decision::Grant(grant) = decision else { return self.surveyor.expires };
        if let Some(outside) = self.waited_for.take().filter(|_| grant.has_drifted && !self.names.is_empty())
        {
            self.shared.memory.note(outside);
        }
        self.grant(grant);
        self.holder = Holder::new(real);
        self.holder.next_look
    }

    fn cause_of_waiting(&self) -> Option<String> {
        let awaited = self.connections.all.values().find_map(|each| each.wait?.awaits);
        let awaited = awaited.or((!self.computing.is_empty()).then_some(Outside::Turn));
        let cause = self.surveyor.cause.as_ref().map(|(_, name)| name.clone());
        cause.or_else(|| Some(crate::steer::name_all(&[awaited?])))
    }

    pub(super) fn stop_waiting(&mut self, real: u64) {
        if let Some((since, Some(cause))) = self.running.take() {
            *self.real_waits.entry(cause).or_default() += real - since;
        }
    }

    fn grant(&mut self, Grant { id, now, lease, is_only_loop, has_drifted }: Grant) {
        let Some(connection) = self.connections.all.get_mut(&id) else { return };
        let mut name = connection.name.unwrap_or_default();
        if !std::mem::replace(&mut connection.has_had_a_turn, true) {
            while !self.names.insert(name) {
                name = mix([name.into()]) as u32;
            }
        }
        (connection.name, connection.wait) = (Some(name), None);
        self.shared.memory.clock.advance_to(now);
        let is_alone = is_only_loop && self.surveyor.is_inert() && self.scheduler.skips_time();
        connection.send(Message::Turn(Turn { name, now, lease, is_alone, has_drifted }));
    }

    pub(super) fn watch_holder(&mut self, id: LoopId, real: u64) -> io::Result<u64> {
        let thread = self.connections.all.get(&id).and_then(|each| Some((each.pid, each.thread?)));
        let Some(thread) = thread.filter(|_| real >= self.holder.next_look) else {
            return Ok(self.holder.next_look);
        };
        let Some(stuck) = self.holder.look(self.shared.memory, thread, real, self.times_overtaken) else {
            return Ok(self.holder.next_look);
        };
        if stuck == Stuck::Spinning
            && self.connections.all.values().filter(|each| each.pid == thread.0).count() == 1
        {
            return Ok(self.holder.next_look);
        }
        self.surveyor.survey(&self.connections, Some(id));
        let (world, news) = (self.surveyor.world, self.take_news(0, true)?);
        self.surveyor.disturb();
        let is_overtaken = match stuck {
            // It may be waiting for just what is settling, as `spawn` does for its child.
            Stuck::Blocked => world != World::Settling && self.holder.is_still_asleep(thread),
            Stuck::Spinning | Stuck::Computing => {
                world == World::Active || self.scheduler.is_anything_due() || !news.ready.is_empty()
            }
        };
        if !is_overtaken || self.scheduler.holder() != Some(id) {
            return Ok(if news.has_messages { 0 } else { self.holder.next_look });
        }
        self.shared.memory.turn.store(0, SeqCst);
        self.scheduler.overtake(id);
        if stuck != Stuck::Blocked {
            self.shared.memory.note(Outside::Turn);
            self.computing.insert(id);
            self.times_overtaken += 1;
        }
        Ok(0)
    }
}
