//! The writable half of a socket. One write at a time is with the loop, and the rest wait here.

use std::collections::VecDeque;
use std::mem::{replace, take};

use super::{Errand, Signal};
use crate::event_loop::process::{Chore, Flow, Guest, Process, Runner};
use crate::event_loop::{Order, SocketId, SystemError, Task};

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

impl Writer {
    pub fn tasks(&self) -> impl Iterator<Item = Task> {
        self.callbacks.iter().chain(&self.after_finish).copied()
    }

    fn length(&self) -> usize {
        self.waiting.len() + self.in_progress.map_or(0, |batch| batch.length)
    }
}

impl Process {
    /// Gives false if the program should wait for `Drain` before it writes more.
    pub fn write(&mut self, id: SocketId, data: &[u8], callback: Task) -> bool {
        let (most, judges_first) =
            (self.profile.high_water_mark(), self.profile.judges_writes_before_trying());
        let refusal = match self.streams.open.get(&id) {
            Some(stream) if stream.writer.ending && stream.reader.end_emitted && !stream.stays_half_open => {
                SystemError::of_node("EPIPE", "This socket has been ended by the other party")
            }
            Some(stream) if stream.writer.ending => {
                SystemError::of_node("ERR_STREAM_WRITE_AFTER_END", "write after end")
            }
            Some(stream) if !stream.destroyed => {
                let before = stream.writer.length() + data.len();
                self.accept_write(id, data, callback);
                let Some(stream) = self.live(id) else { return false };
                let has_room = if judges_first { before } else { stream.writer.length() } < most;
                stream.writer.needs_drain |= !has_room;
                return has_room && stream.error.is_none();
            }
            _ => destroyed("write"),
        };
        self.queue_chore(Chore::CallBack(callback, Some(refusal.clone())));
        self.destroy(id, Some(refusal));
        false
    }

    fn accept_write(&mut self, id: SocketId, data: &[u8], callback: Task) {
        let Some(stream) = self.live(id) else { return };
        let writer = &mut stream.writer;
        writer.callbacks.push_back(callback);
        if stream.opening
            || stream.error.is_some()
            || writer.in_progress.is_some()
            || writer.waiting_count > 0
        {
            writer.waiting.extend_from_slice(data);
            writer.waiting_count += 1;
            self.streams.buffered_bytes += data.len();
        } else if let Some(errand) = self.start_write(id, data, 1) {
            self.queue_errand(id, errand);
        }
    }

    /// Gives what comes next if the write is over at once.
    fn start_write(&mut self, id: SocketId, data: &[u8], count: usize) -> Option<Errand> {
        let result = self.scheduler.order(id, Order::Write(data));
        let stream = self.live(id)?;
        if result.as_ref().is_ok_and(|&taken| taken < data.len()) {
            stream.writer.in_progress = Some(Batch { count, length: data.len() });
            return None;
        }
        stream.writer.over.push_back(count);
        stream.error = stream.error.take().or(result.clone().err());
        Some(result.map_or_else(Errand::FailWrite, |_| Errand::AfterWrite))
    }

    fn start_waiting_writes(&mut self, id: SocketId) -> Option<Errand> {
        let writer = &mut self.live(id).filter(|stream| stream.writer.waiting_count > 0)?.writer;
        let (data, count) = (take(&mut writer.waiting), take(&mut writer.waiting_count));
        self.streams.buffered_bytes -= data.len();
        self.start_write(id, &data, count)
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
            _ => destroyed("end"),
        };
        self.queue_chore(Chore::CallBack(callback, Some(refusal)));
    }

    fn shut_down_if_idle(&mut self, id: SocketId) {
        let Some(stream) = self.live(id).filter(|stream| !stream.opening && stream.error.is_none()) else {
            return;
        };
        let writer = &mut stream.writer;
        let idle = writer.in_progress.is_none() && writer.waiting_count == 0;
        if writer.ending && idle && !replace(&mut writer.shutting_down, true) {
            self.tell_loop(id, Order::ShutDown);
        }
    }
}

impl<G: Guest> Runner<G> {
    /// Writes made while connecting go out now, and are told without a tick.
    pub(super) fn write_after_connect(&mut self, id: SocketId) -> Flow {
        let errand = self.guest.process().start_waiting_writes(id);
        errand.map_or(Ok(()), |errand| self.run_errand(id, errand))?;
        self.guest.process().shut_down_if_idle(id);
        Ok(())
    }

    pub(super) fn after_slow_write(&mut self, id: SocketId, error: Option<SystemError>) -> Flow {
        self.with(id, |stream| {
            stream.writer.over.extend(stream.writer.in_progress.take().map(|batch| batch.count))
        });
        if let Some(error) = error {
            return self.fail_write(id, error);
        }
        let errand = self.guest.process().start_waiting_writes(id);
        errand.into_iter().for_each(|errand| self.guest.process().queue_errand(id, errand));
        self.after_write(id)
    }

    pub(super) fn after_write(&mut self, id: SocketId) -> Flow {
        let drained = self.with(id, |stream| {
            let writer = &mut stream.writer;
            !writer.ending && !stream.destroyed && writer.length() == 0 && take(&mut writer.needs_drain)
        });
        // Whatever a listener throws, the callbacks of this write must not pass for those of the next.
        let emitted = if drained == Some(true) { self.signal(id, Signal::Drain) } else { Ok(()) };
        let told = self.tell_oldest_write(id, None, emitted);
        self.guest.process().shut_down_if_idle(id);
        told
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
        let is_next = |writer: &Writer| writer.in_progress.is_none() && writer.over.is_empty();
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
        self.signal(id, Signal::Finish)?;
        if self.with(id, |stream| stream.reader.end_emitted) == Some(true) {
            self.guest.process().destroy(id, None);
        }
        Ok(())
    }
}

fn destroyed(call: &str) -> SystemError {
    SystemError::of_node("ERR_STREAM_DESTROYED", &format!("Cannot call {call} after a stream was destroyed"))
}
