//! Servers and sockets as a program sees them: the ticks and buffers of Node's `net` and streams.

mod closing;
mod opening;
mod ports;
mod reading;
mod writing;

use std::net::SocketAddr;

use rustc_hash::FxHashMap;

pub(crate) use opening::{Endpoint, LookUp};
pub(crate) use writing::Refusal;

use super::{Flow, Guest, InternalTick, Process, Runner};
use crate::event_loop::{
    Completion, Operation, Reply, SocketCall, SocketCallback, SocketEvent, SocketId, SystemError, Task,
    Tuning,
};
use reading::Reader;
use writing::Writer;

/// An event on a server or a socket.
#[derive(Debug)]
pub(crate) enum NetEvent {
    /// With the port.
    Listening(u16),
    /// The guest makes an object for the socket, and hands it to [`Process::adopt`] first of all.
    Connection(SocketId, SocketAddr),
    Connect,
    Data(Vec<u8>),
    /// A port is to emit its oldest message.
    Message,
    Drain,
    End,
    Finish,
    /// It is thrown if nothing listens.
    Error(SystemError),
    Close {
        had_error: bool,
    },
    /// The first write made while connecting waits among the listeners of `Connect` and `Close`. The guest
    /// marks its place, and calls only the listeners ahead of it.
    AheadOfWrite(Box<NetEvent>),
    /// The guest calls the listeners that are left.
    BehindWrite,
}

/// A tick that Node queues for a stream.
#[derive(Debug)]
pub(super) enum StreamTick {
    Open(SocketAddr),
    Announce(u16),
    Resume,
    EmitEnd,
    EndWriting,
    AfterWrite,
    FailWrite(SystemError),
    FailBuffered,
    Finish,
    /// For a socket with no handle to close.
    Close,
    /// Unlike the others, this one outlives its stream.
    Emit(Task, NetEvent),
}

#[derive(Default)]
pub(super) struct Streams {
    open: FxHashMap<SocketId, Stream>,
    created: u64,
    buffered_bytes: usize,
}

#[derive(Default)]
struct Stream {
    task: Task,
    is_server: bool,
    /// Of a server: those that are still open.
    connections: usize,
    address: Option<SocketAddr>,
    accepted_by: Option<SocketId>,
    /// Its handle is not in the loop yet, or has not connected.
    opening: bool,
    /// It has never been asked to connect.
    lacks_handle: bool,
    unreferenced: bool,
    stays_half_open: bool,
    destroyed: bool,
    destroyed_by_error: bool,
    error: Option<SystemError>,
    reader: Reader,
    writer: Writer,
}

impl Streams {
    pub fn is_unused(&self) -> bool {
        self.created == 0
    }

    pub fn tasks(&self) -> impl Iterator<Item = Task> {
        self.open.values().flat_map(|stream| stream.writer.tasks().chain([stream.task]))
    }

    pub fn bytes(&self) -> usize {
        self.buffered_bytes + self.open.len() * size_of::<Stream>()
    }
}

impl StreamTick {
    pub fn emits_close(&self) -> bool {
        matches!(self, Self::Close | Self::Emit(_, NetEvent::Close { .. }))
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Open(_) => "opening a socket or a server",
            Self::Announce(_) => "a server's `listening` event",
            Self::Resume => "letting a socket's data flow",
            Self::EmitEnd => "a socket's `end` event",
            Self::EndWriting => "ending a socket whose peer has ended",
            Self::AfterWrite => "the callback of a write to a socket",
            Self::FailWrite(_) | Self::FailBuffered => "failing a socket's unsent writes, if any",
            Self::Finish => "a socket's `finish` event",
            Self::Close => "a socket's `close` event",
            Self::Emit(_, NetEvent::Error(_)) => "an `error` event",
            Self::Emit(..) => "a server's `close` event",
        }
    }
}

/// What a program can ask about a socket.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SocketState {
    pub lacks_handle: bool,
    pub connecting: bool,
    pub destroyed: bool,
    pub writable_ended: bool,
    pub writable_finished: bool,
    pub readable_ended: bool,
    pub readable_flowing: Option<bool>,
    pub writable_length: usize,
}

impl Process {
    /// A socket is forgotten after `Close`, so a guest keeps the answer that it gets during that event.
    pub fn state_of(&self, id: SocketId) -> Option<SocketState> {
        let Stream { reader, writer, opening, lacks_handle, destroyed, .. } = self.streams.open.get(&id)?;
        Some(SocketState {
            lacks_handle: *lacks_handle,
            connecting: *opening && !lacks_handle && !destroyed,
            destroyed: *destroyed,
            writable_ended: writer.ending,
            writable_finished: writer.finished,
            readable_ended: reader.end_emitted,
            readable_flowing: reader.flowing,
            writable_length: if *destroyed { 0 } else { writer.length() },
        })
    }

    pub fn task_of_stream(&self, id: SocketId) -> Option<Task> {
        self.streams.open.get(&id).map(|stream| stream.task).filter(|&task| task != Task::NOTHING)
    }

    pub fn reference_stream(&mut self, id: SocketId, referenced: bool) {
        if let Some(stream) = self.streams.open.get_mut(&id) {
            stream.unreferenced = !referenced;
            self.tell_loop(id, SocketCall::Reference(referenced));
        }
    }

    pub fn tune(&mut self, id: SocketId, tuning: Tuning) {
        self.tell_loop(id, SocketCall::Tune(tuning));
    }

    /// Unless it is gone or has been destroyed.
    fn live(&mut self, id: SocketId) -> Option<&mut Stream> {
        self.streams.open.get_mut(&id).filter(|stream| !stream.destroyed)
    }

    fn queue_stream_tick(&mut self, id: SocketId, tick: StreamTick) {
        self.queue_internal_tick(InternalTick::Stream(id, tick));
    }

    fn queue_event(&mut self, id: SocketId, event: NetEvent) {
        if let Some(task) = self.streams.open.get(&id).map(|stream| stream.task) {
            self.queue_stream_tick(id, StreamTick::Emit(task, event));
        }
    }

    /// For the calls that cannot fail.
    fn tell_loop(&mut self, id: SocketId, call: SocketCall) {
        self.scheduler.apply(Operation::socket(id, call));
    }
}

impl<G: Guest> Runner<G> {
    #[inline(never)]
    pub(super) fn on_socket_callback(&mut self, SocketEvent { socket: id, callback }: SocketEvent) -> Flow {
        match callback {
            Ok(SocketCallback::Accepted(socket, peer)) => {
                self.guest.process().note_connection(id, socket);
                self.emit_on_stream(id, NetEvent::Connection(socket, peer))
            }
            Ok(SocketCallback::Connected) => self.after_connect(id),
            Ok(SocketCallback::Data(data)) => self.receive(id, data),
            Ok(SocketCallback::Message) => self.emit_on_stream(id, NetEvent::Message),
            Ok(SocketCallback::Ended) => self.receive_end(id),
            Ok(SocketCallback::Written(error)) => self.after_slow_write(id, error),
            Ok(SocketCallback::ShutDown) => {
                self.guest.process().queue_stream_tick(id, StreamTick::Finish);
                Ok(())
            }
            Ok(SocketCallback::Closed) => self.after_close(id),
            Err(error) if self.with(id, |stream| stream.is_server) == Some(true) => {
                self.emit_on_stream(id, NetEvent::Error(error))
            }
            Err(error) => {
                self.guest.process().destroy(id, Some(error));
                Ok(())
            }
        }
    }

    pub(super) fn run_stream_tick(&mut self, id: SocketId, tick: StreamTick) -> Flow {
        match tick {
            StreamTick::Open(address) => self.guest.process().open(id, address),
            StreamTick::Announce(_) if self.guest.process().live(id).is_none() => {}
            StreamTick::Announce(port) => self.emit_on_stream(id, NetEvent::Listening(port))?,
            StreamTick::Resume => self.flow(id)?,
            StreamTick::EmitEnd => self.emit_end(id)?,
            StreamTick::EndWriting => self.guest.process().end(id, Task::NOTHING),
            StreamTick::AfterWrite => self.after_write(id)?,
            StreamTick::FailWrite(error) => self.fail_write(id, error)?,
            StreamTick::FailBuffered => self.fail_buffered(id)?,
            StreamTick::Finish => self.finish_writing(id)?,
            StreamTick::Close => self.after_close(id)?,
            StreamTick::Emit(task, event) => self.guest.emit_on(task, event)?,
        }
        Ok(())
    }

    fn with<T>(&mut self, id: SocketId, access: impl FnOnce(&mut Stream) -> T) -> Option<T> {
        self.guest.process().streams.open.get_mut(&id).map(access)
    }

    fn emit_on_stream(&mut self, id: SocketId, event: NetEvent) -> Flow {
        self.with(id, |stream| stream.task).map_or(Ok(()), |task| self.guest.emit_on(task, event))
    }

    pub(super) fn call_back(&mut self, task: Task, error: Option<SystemError>) -> Flow {
        if task == Task::NOTHING {
            return Ok(());
        }
        self.guest.complete(Completion { task, result: error.map_or(Ok(Reply::Done), Err) })
    }
}
