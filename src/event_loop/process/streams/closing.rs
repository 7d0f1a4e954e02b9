//! Destroying a socket and closing a server.

use super::{NetEvent, StreamTick};
use crate::event_loop::process::{Flow, Guest, Process, Runner};
use crate::event_loop::{SocketCall, SocketId, SystemError, Task};

impl Process {
    /// An error is emitted from a tick, and `Close` in the close phase, or from a tick if there is no handle.
    pub fn destroy(&mut self, id: SocketId, error: Option<SystemError>) {
        let Some(stream) = self.live(id) else { return };
        stream.destroyed = true;
        stream.destroyed_by_error = error.is_some();
        stream.error = stream.error.take().or(error.clone());
        let server = stream.accepted_by;
        if stream.lacks_handle {
            error.into_iter().for_each(|error| self.queue_event(id, NetEvent::Error(error)));
            return self.queue_stream_tick(id, StreamTick::Close);
        }
        self.queue_stream_tick(id, StreamTick::FailBuffered);
        self.tell_loop(id, SocketCall::Close);
        error.into_iter().for_each(|error| self.queue_event(id, NetEvent::Error(error)));
        if let Some((id, server)) = server.and_then(|id| Some((id, self.streams.open.get_mut(&id)?))) {
            server.connections -= 1;
            self.finish_server_if_drained(id);
        }
    }

    /// A server's `Close` is a tick, once its last connection has been destroyed. Closing it again
    /// repeats the event, for which `task` is the one that it listened with.
    pub fn close_server(&mut self, id: SocketId, task: Task) {
        if !self.streams.open.contains_key(&id) {
            return self.queue_stream_tick(id, StreamTick::Emit(task, NetEvent::Close { had_error: false }));
        }
        let cancels_listen = self.profile.close_cancels_listen();
        let Some(server) = self.live(id) else { return };
        if server.opening && !cancels_listen {
            return self.queue_event(id, NetEvent::Close { had_error: false });
        }
        server.destroyed = true;
        if !server.opening {
            self.tell_loop(id, SocketCall::Close);
        }
        self.finish_server_if_drained(id);
    }

    fn finish_server_if_drained(&mut self, id: SocketId) {
        if self.streams.open.get(&id).is_some_and(|server| server.destroyed && server.connections == 0) {
            self.queue_event(id, NetEvent::Close { had_error: false });
            self.streams.open.remove(&id);
        }
    }
}

impl<G: Guest> Runner<G> {
    pub(super) fn after_close(&mut self, id: SocketId) -> Flow {
        let Some(had_error) =
            self.with(id, |stream| (!stream.is_server).then_some(stream.destroyed_by_error)).flatten()
        else {
            return Ok(());
        };
        let emitted = self.fail_buffered(id).and_then(|()| {
            self.emit_around_early_write(id, NetEvent::Close { had_error }, Self::fail_early_write)
        });
        let streams = &mut self.guest.process().streams;
        if let Some(stream) = streams.open.remove(&id) {
            streams.buffered_bytes -= stream.reader.length + stream.writer.waiting.len();
        }
        emitted
    }
}
