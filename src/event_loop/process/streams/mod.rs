//! Servers and sockets as a program sees them: the ticks and buffers of Node's `net` and streams.

mod closing;
mod opening;
mod reading;
mod writing;

use std::net::SocketAddr;

use rustc_hash::FxHashMap;

pub(crate) use opening::{Endpoint, LookUp};
pub(crate) use writing::Refusal;

use super::{Chore, Flow, Guest, Process, Runner};
use crate::event_loop::{Completion, Happening, Order, Reply, SocketEvent, SocketId, SystemError, Task};
use reading::Reader;
use writing::Writer;

/// An event on a server or a socket.
#[derive(Debug)]
pub(crate) enum Signal {
    /// With the port.
    Listening(u16),
    /// The guest makes an object for the socket, and hands it to [`Process::adopt`] first of all.
    Connection(SocketId, SocketAddr),
    Connect,
    Data(Vec<u8>),
    Drain,
    End,
    Finish,
    /// It is thrown if nothing listens.
    Error(SystemError),
    Close {
        had_error: bool,
    },
}

/// A tick that Node queues for a stream.
#[derive(Debug)]
pub(super) enum Errand {
    Open(SocketAddr),
    Announce(u16),
    Resume,
    EmitEnd,
    EndWriting,
    AfterWrite,
    FailWrite(SystemError),
    FailBuffered,
    Finish,
    /// Unlike the others, this one outlives its stream.
    Emit(Task, Signal),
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
    port: Option<u16>,
    accepted_by: Option<SocketId>,
    /// Its handle is not in the loop yet, or has not connected.
    opening: bool,
    unreferenced: bool,
    stays_half_open: bool,
    destroyed: bool,
    destroyed_by_error: bool,
    has_close_listener: bool,
    error: Option<SystemError>,
    reader: Reader,
    writer: Writer,
}

impl Streams {
    pub fn tasks(&self) -> impl Iterator<Item = Task> {
        self.open.values().flat_map(|stream| stream.writer.tasks().chain([stream.task]))
    }

    pub fn bytes(&self) -> usize {
        self.buffered_bytes + self.open.len() * size_of::<Stream>()
    }
}

impl Errand {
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
            Self::Emit(_, Signal::Error(_)) => "an `error` event",
            Self::Emit(..) => "a server's `close` event",
        }
    }
}

impl Process {
    pub fn task_of_stream(&self, id: SocketId) -> Option<Task> {
        self.streams.open.get(&id).map(|stream| stream.task).filter(|&task| task != Task::NOTHING)
    }

    pub fn reference_stream(&mut self, id: SocketId, referenced: bool) {
        if let Some(stream) = self.streams.open.get_mut(&id) {
            stream.unreferenced = !referenced;
            self.tell_loop(id, Order::Reference(referenced));
        }
    }

    /// Unless it is gone or has been destroyed.
    fn live(&mut self, id: SocketId) -> Option<&mut Stream> {
        self.streams.open.get_mut(&id).filter(|stream| !stream.destroyed)
    }

    fn queue_errand(&mut self, id: SocketId, errand: Errand) {
        self.queue_chore(Chore::Stream(id, errand));
    }

    fn queue_signal(&mut self, id: SocketId, signal: Signal) {
        if let Some(task) = self.streams.open.get(&id).map(|stream| stream.task) {
            self.queue_errand(id, Errand::Emit(task, signal));
        }
    }

    /// For the orders that cannot fail.
    fn tell_loop(&mut self, id: SocketId, order: Order<'_>) {
        _ = self.scheduler.order(id, order);
    }
}

impl<G: Guest> Runner<G> {
    #[inline(never)]
    pub(super) fn hear(&mut self, SocketEvent { socket: id, happening }: SocketEvent) -> Flow {
        match happening {
            Ok(Happening::Accepted(socket, peer)) => {
                self.guest.process().note_connection(id, socket);
                self.signal(id, Signal::Connection(socket, peer))
            }
            Ok(Happening::Connected) => self.after_connect(id),
            Ok(Happening::Data(data)) => self.receive(id, data),
            Ok(Happening::Ended) => self.receive_end(id),
            Ok(Happening::Written(error)) => self.after_slow_write(id, error),
            Ok(Happening::ShutDown) => {
                self.guest.process().queue_errand(id, Errand::Finish);
                Ok(())
            }
            Ok(Happening::Closed) => self.after_close(id),
            Err(error) if self.with(id, |stream| stream.is_server) == Some(true) => {
                self.signal(id, Signal::Error(error))
            }
            Err(error) => {
                self.guest.process().destroy(id, Some(error));
                Ok(())
            }
        }
    }

    pub(super) fn run_errand(&mut self, id: SocketId, errand: Errand) -> Flow {
        match errand {
            Errand::Open(address) => self.guest.process().open(id, address),
            Errand::Announce(_) if self.guest.process().live(id).is_none() => {}
            Errand::Announce(port) => self.signal(id, Signal::Listening(port))?,
            Errand::Resume => self.flow(id)?,
            Errand::EmitEnd => self.emit_end(id)?,
            Errand::EndWriting => self.guest.process().end(id, Task::NOTHING),
            Errand::AfterWrite => self.after_write(id)?,
            Errand::FailWrite(error) => self.fail_write(id, error)?,
            Errand::FailBuffered => self.fail_buffered(id)?,
            Errand::Finish => self.finish_writing(id)?,
            Errand::Emit(task, signal) => self.guest.signal(task, signal)?,
        }
        Ok(())
    }

    fn with<T>(&mut self, id: SocketId, access: impl FnOnce(&mut Stream) -> T) -> Option<T> {
        self.guest.process().streams.open.get_mut(&id).map(access)
    }

    fn signal(&mut self, id: SocketId, signal: Signal) -> Flow {
        self.with(id, |stream| stream.task).map_or(Ok(()), |task| self.guest.signal(task, signal))
    }

    pub(super) fn call_back(&mut self, task: Task, error: Option<SystemError>) -> Flow {
        if task == Task::NOTHING {
            return Ok(());
        }
        self.guest.complete(Completion { task, result: error.map_or(Ok(Reply::Done), Err) })
    }
}
