//! The writable half of a socket. One write at a time is with the loop, and the rest wait here.

use std::collections::VecDeque;
use std::mem::{replace, take};

use super::{NetEvent, Stream, StreamTick};
use crate::event_loop::process::{Flow, Guest, InternalTick, Process, Runner};
use crate::event_loop::{Operation, SocketCall, SocketId, SystemError, Task};

#[derive(Default)]
pub(super) struct Writer {
    /// The callback of every write that has not been told yet, oldest first.
    callbacks: VecDeque<Task>,
    /// How many of those belong to each write that is over, then to the one in progress.
    over: VecDeque<usize>,
    in_progress: Option<Batch>,
    /// The writes that have yet to start.
    pub waiting: Vec<u8>,
    waiting_count: usize,
    /// The length of the first write made while connecting. It heads `waiting`, but Node counts it as started.
    early: Option<usize>,
    needs_drain: bool,
    pub ending: bool,
    shutting_down: bool,
    pub finished: bool,
    after_finish: VecDeque<Task>,
}

#[derive(Clone, Copy)]
struct Batch {
    count: usize,
    length: usize,
}

/// Why a socket takes no more writes.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Refusal {
    PeerEnded,
    Ended,
    Destroyed,
}

impl Refusal {
    pub const ALL: [Self; 3] = [Self::PeerEnded, Self::Ended, Self::Destroyed];
}

impl Writer {
    pub fn tasks(&self) -> impl Iterator<Item = Task> {
        self.callbacks.iter().chain(&self.after_finish).copied()
    }

    pub fn length(&self) -> usize {
        self.waiting.len() + self.in_progress.map_or(0, |batch| batch.length)
    }
}

impl Process {
    /// Gives false if the program should wait for `Drain` before it writes more.
    pub fn write(&mut self, id: SocketId, data: &[u8], callback: Task) -> bool {
        let (most, judges_first) =
            (self.profile.high_water_mark(), self.profile.judges_writes_before_trying());
        if let Some(refusal) = self.refusal_of(id) {
            self.refuse_write(id, refusal, callback);
            return false;
        }
        let before = self.live(id).map_or(0, |stream| stream.writer.length()) + data.len();
        self.accept_write(id, data, callback);
        let Some(stream) = self.live(id) else { return false };
        let has_room = if judges_first { before } else { stream.writer.length() } < most;
        stream.writer.needs_drain |= !has_room;
        has_room && stream.error.is_none()
    }

    /// A socket is forgotten after `Close`, so a guest keeps the answer that it gets during that event.
    pub fn refusal_of(&self, id: SocketId) -> Option<Refusal> {
        match self.streams.open.get(&id) {
            Some(stream) if stream.writer.ending && stream.reader.end_emitted && !stream.stays_half_open => {
                Some(Refusal::PeerEnded)
            }
            Some(stream) if stream.writer.ending => Some(Refusal::Ended),
            Some(stream) if !stream.destroyed => None,
            _ => Some(Refusal::Destroyed),
        }
    }

    pub fn refuse_write(&mut self, id: SocketId, refusal: Refusal, callback: Task) {
        let error = match refusal {
            Refusal::PeerEnded => {
                SystemError::of_node("EPIPE", "This socket has been ended by the other party")
            }
            Refusal::Ended => SystemError::of_node("ERR_STREAM_WRITE_AFTER_END", "write after end"),
            Refusal::Destroyed => destroyed("write"),
        };
        self.queue_internal_tick(InternalTick::CallBack(callback, Some(error.clone())));
        self.destroy(id, Some(error));
    }

    fn accept_write(&mut self, id: SocketId, data: &[u8], callback: Task) {
        let Some(stream) = self.live(id) else { return };
        let writer = &mut stream.writer;
        writer.callbacks.push_back(callback);
        if stream.opening {
            writer.early.get_or_insert(data.len());
        }
        if stream.opening
            || stream.error.is_some()
            || writer.in_progress.is_some()
            || writer.waiting_count > 0
        {
            writer.waiting.extend_from_slice(data);
            writer.waiting_count += 1;
            self.streams.buffered_bytes += data.len();
        } else if let Some(tick) = self.start_write(id, data.to_vec(), 1) {
            self.queue_stream_tick(id, tick);
        }
    }

    /// Gives what comes next if the write is over at once.
    fn start_write(&mut self, id: SocketId, data: Vec<u8>, count: usize) -> Option<StreamTick> {
        let length = data.len();
        let result = self.scheduler.apply(Operation::socket(id, SocketCall::Write(data))).count();
        let stream = self.live(id)?;
        if result.as_ref().is_ok_and(|&taken| taken < length) {
            stream.writer.in_progress = Some(Batch { count, length });
            return None;
        }
        stream.writer.over.push_back(count);
        stream.error = stream.error.take().or(result.clone().err());
        Some(result.map_or_else(StreamTick::FailWrite, |_| StreamTick::AfterWrite))
    }

    fn start_early_write(&mut self, id: SocketId) -> Option<StreamTick> {
        let Stream { writer, destroyed, .. } = self.streams.open.get_mut(&id)?;
        let length = writer.early.take()?;
        if *destroyed {
            writer.over.push_back(1);
            return Some(StreamTick::FailWrite(SystemError::of_node(
                "ERR_SOCKET_CLOSED",
                "Socket is closed",
            )));
        }
        let rest = writer.waiting.split_off(length);
        let data = replace(&mut writer.waiting, rest);
        writer.waiting_count -= 1;
        self.streams.buffered_bytes -= data.len();
        self.start_write(id, data, 1)
    }

    fn start_waiting_writes(&mut self, id: SocketId) -> Option<StreamTick> {
        let writer = &mut self.live(id).filter(|stream| stream.writer.waiting_count > 0)?.writer;
        let (data, count) = (take(&mut writer.waiting), take(&mut writer.waiting_count));
        self.streams.buffered_bytes -= data.len();
        self.start_write(id, data, count)
    }

    pub fn end(&mut self, id: SocketId, callback: Task) {
        let refusal = match self.streams.open.get_mut(&id) {
            Some(stream) if stream.writer.finished => SystemError::of_node(
                "ERR_STREAM_ALREADY_FINISHED",
                "Cannot call end after a stream was finished",
            ),
            Some(stream) if !stream.destroyed => {
                stream.writer.ending = true;
                stream.writer.after_finish.extend((callback != Task::NOTHING).then_some(callback));
                return self.shut_down_if_idle(id);
            }
            Some(stream) => {
                stream.writer.ending |= stream.error.is_none();
                destroyed("end")
            }
            None => destroyed("end"),
        };
        self.queue_internal_tick(InternalTick::CallBack(callback, Some(refusal)));
    }

    fn shut_down_if_idle(&mut self, id: SocketId) {
        let Some(stream) = self.live(id).filter(|stream| !stream.opening && stream.error.is_none()) else {
            return;
        };
        let writer = &mut stream.writer;
        let idle = writer.in_progress.is_none() && writer.waiting_count == 0;
        if writer.ending && idle && !replace(&mut writer.shutting_down, true) {
            self.tell_loop(id, SocketCall::ShutDown);
        }
    }
}

impl<G: Guest> Runner<G> {
    /// `settle` takes the turn of the first write made while connecting, or else follows all the listeners.
    pub(super) fn emit_around_early_write(
        &mut self,
        id: SocketId,
        event: NetEvent,
        settle: fn(&mut Self, SocketId) -> Flow,
    ) -> Flow {
        if self.with(id, |stream| stream.writer.early).flatten().is_none() {
            self.emit_on_stream(id, event)?;
            return settle(self, id);
        }
        self.emit_on_stream(id, NetEvent::AheadOfWrite(Box::new(event)))?;
        settle(self, id)?;
        self.emit_on_stream(id, NetEvent::BehindWrite)
    }

    /// The first write made while connecting goes out now, and is told without a tick.
    pub(super) fn write_after_connect(&mut self, id: SocketId) -> Flow {
        let tick = self.guest.process().start_early_write(id);
        match tick {
            Some(StreamTick::AfterWrite) => self.move_on(id),
            Some(tick) => self.run_stream_tick(id, tick),
            None => {
                self.guest.process().shut_down_if_idle(id);
                Ok(())
            }
        }
    }

    pub(super) fn fail_early_write(&mut self, id: SocketId) -> Flow {
        if self.with(id, |stream| stream.writer.early.take()).flatten().is_none() {
            return Ok(());
        }
        self.with(id, |stream| stream.writer.over.push_back(1));
        let message = "Socket closed before the connection was established";
        self.fail_write(id, SystemError::of_node("ERR_SOCKET_CLOSED_BEFORE_CONNECTION", message))
    }

    pub(super) fn after_slow_write(&mut self, id: SocketId, error: Option<SystemError>) -> Flow {
        self.with(id, |stream| {
            stream.writer.over.extend(stream.writer.in_progress.take().map(|batch| batch.count))
        });
        let hides_error = self.with(id, |stream| stream.destroyed) == Some(true)
            && !self.guest.process().profile.reports_cancelled_writes();
        if let Some(error) = error.filter(|_| !hides_error) {
            return self.fail_write(id, error);
        }
        self.move_on(id)
    }

    /// The writes that waited start before the one that is over is told.
    fn move_on(&mut self, id: SocketId) -> Flow {
        let tick = self.guest.process().start_waiting_writes(id);
        tick.into_iter().for_each(|tick| self.guest.process().queue_stream_tick(id, tick));
        self.after_write(id)
    }

    pub(super) fn after_write(&mut self, id: SocketId) -> Flow {
        let drained = self.with(id, |stream| {
            let writer = &mut stream.writer;
            !writer.ending && !stream.destroyed && writer.length() == 0 && take(&mut writer.needs_drain)
        });
        // Whatever a listener throws, the callbacks of this write must not pass for those of the next.
        let emitted = if drained == Some(true) { self.emit_on_stream(id, NetEvent::Drain) } else { Ok(()) };
        let told = self.tell_oldest_write(id, None, emitted);
        self.guest.process().shut_down_if_idle(id);
        match self.with(id, |stream| stream.destroyed) {
            Some(true) => told.and_then(|()| self.fail_buffered(id)),
            _ => told,
        }
    }

    pub(super) fn fail_write(&mut self, id: SocketId, error: SystemError) -> Flow {
        self.with(id, |stream| _ = stream.error.get_or_insert_with(|| error.clone()));
        let told = self.tell_oldest_write(id, Some(&error), Ok(())).and_then(|()| self.fail_buffered(id));
        self.guest.process().destroy(id, Some(error));
        told
    }

    fn tell_oldest_write(&mut self, id: SocketId, error: Option<&SystemError>, mut flow: Flow) -> Flow {
        for _ in 0..self.with(id, |stream| stream.writer.over.pop_front()).flatten().unwrap_or(0) {
            let callback = self.with(id, |stream| stream.writer.callbacks.pop_front()).flatten();
            flow = flow.and_then(|()| self.call_back(callback.unwrap_or(Task::NOTHING), error.cloned()));
        }
        flow
    }

    /// Tells the writes that will never start, unless an earlier one has yet to be told.
    pub(super) fn fail_buffered(&mut self, id: SocketId) -> Flow {
        let is_next = |writer: &Writer| {
            writer.early.is_none() && writer.in_progress.is_none() && writer.over.is_empty()
        };
        let Some(Some(cause)) = self.with(id, |stream| is_next(&stream.writer).then(|| stream.error.clone()))
        else {
            return Ok(());
        };
        while let Some(Some(callback)) = self.with(id, |stream| stream.writer.callbacks.pop_front()) {
            self.call_back(callback, Some(cause.clone().unwrap_or_else(|| destroyed("write"))))?;
        }
        self.tell_those_ending(id, Some(cause.unwrap_or_else(|| destroyed("end"))))
    }

    fn tell_those_ending(&mut self, id: SocketId, error: Option<SystemError>) -> Flow {
        while let Some(Some(callback)) = self.with(id, |stream| stream.writer.after_finish.pop_front()) {
            self.call_back(callback, error.clone())?;
        }
        Ok(())
    }

    pub(super) fn finish_writing(&mut self, id: SocketId) -> Flow {
        self.with(id, |stream| stream.writer.finished = true);
        self.tell_those_ending(id, None)?;
        self.emit_on_stream(id, NetEvent::Finish)?;
        if self.with(id, |stream| stream.reader.end_emitted) == Some(true) {
            self.guest.process().destroy(id, None);
        }
        Ok(())
    }
}

fn destroyed(call: &str) -> SystemError {
    SystemError::of_node("ERR_STREAM_DESTROYED", &format!("Cannot call {call} after a stream was destroyed"))
}
