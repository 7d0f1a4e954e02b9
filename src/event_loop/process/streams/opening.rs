//! Listening, accepting and connecting.

use std::net::{Ipv4Addr, SocketAddr};

use super::{NetEvent, Stream, StreamTick};
use crate::event_loop::process::{Flow, Guest, Process, Runner};
use crate::event_loop::{Operation, SocketCall, SocketId, SystemError, Task};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Endpoint {
    pub address: SocketAddr,
    /// Whether a socket goes on writing after its peer has ended.
    pub stays_half_open: bool,
    pub look_up: LookUp,
}

/// How Node comes by the address, which decides when the handle is opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LookUp {
    /// A server that was given no host. It listens on IPv4 alone if it cannot have both stacks.
    None,
    /// Even a numeric host takes a tick.
    Numeric,
    /// A name takes a round trip. The guest hands its completion on to [`Process::open`].
    Name(Task),
}

impl Process {
    pub fn listen(&mut self, task: Task, endpoint: Endpoint) -> SocketId {
        let id = self.create_stream(Stream { task, is_server: true, ..Stream::default() });
        self.start_opening(id, endpoint);
        id
    }

    pub fn connect(&mut self, task: Task, endpoint: Endpoint) -> SocketId {
        let id = self.create_socket(task);
        self.start_opening(id, endpoint);
        id
    }

    /// One that [`Process::start_opening`] may connect later.
    pub fn create_socket(&mut self, task: Task) -> SocketId {
        self.create_stream(Stream { task, ..Stream::default() })
    }

    /// Ties an accepted socket to the guest's object for it.
    pub fn adopt(&mut self, id: SocketId, task: Task) {
        if let Some(stream) = self.live(id) {
            stream.task = task;
        }
    }

    fn create_stream(&mut self, stream: Stream) -> SocketId {
        self.streams.created += 1;
        let id = SocketId(2 * self.streams.created);
        self.streams.open.insert(id, Stream { opening: true, lacks_handle: true, ..stream });
        id
    }

    pub fn start_opening(&mut self, id: SocketId, endpoint: Endpoint) {
        let Some(stream) = self.live(id) else { return };
        (stream.lacks_handle, stream.stays_half_open) = (false, endpoint.stays_half_open);
        match endpoint.look_up {
            LookUp::None => {
                let fallback = (Ipv4Addr::UNSPECIFIED, endpoint.address.port()).into();
                self.bind(id, endpoint.address, Some(fallback));
            }
            LookUp::Numeric => self.queue_stream_tick(id, StreamTick::Open(endpoint.address)),
            LookUp::Name(task) => self.take_round_trip(task),
        }
    }

    pub fn open(&mut self, id: SocketId, address: SocketAddr) {
        match self.live(id).map(|stream| stream.is_server) {
            Some(true) => self.bind(id, address, None),
            Some(false) => self.start_connecting(id, address),
            None => {}
        }
    }

    /// Of a server that is listening.
    pub fn address_of(&mut self, id: SocketId) -> Option<SocketAddr> {
        self.live(id)?.address
    }

    fn bind(&mut self, id: SocketId, mut address: SocketAddr, fallback: Option<SocketAddr>) {
        let Some(server) = self.live(id) else { return };
        server.opening = false;
        match self.open_handle(id, SocketCall::Listen(address)) {
            Ok(port) => {
                address.set_port(port as u16);
                self.live(id).into_iter().for_each(|server| server.address = Some(address));
                self.queue_stream_tick(id, StreamTick::Announce(port as u16));
            }
            Err(error) => {
                if let Some(fallback) = fallback.filter(|_| error.code != "EADDRINUSE") {
                    return self.bind(id, fallback, None);
                }
                self.queue_event(id, NetEvent::Error(error));
                self.streams.open.remove(&id);
            }
        }
    }

    fn start_connecting(&mut self, id: SocketId, address: SocketAddr) {
        if self.live(id).is_some()
            && let Err(error) = self.open_handle(id, SocketCall::Connect(address))
        {
            self.destroy(id, Some(error));
        }
    }

    fn open_handle(&mut self, id: SocketId, call: SocketCall) -> Result<usize, SystemError> {
        let answer = self.scheduler.apply(Operation::socket(id, call)).count()?;
        if self.live(id).is_some_and(|stream| stream.unreferenced) {
            self.tell_loop(id, SocketCall::Reference(false));
        }
        Ok(answer)
    }

    pub(super) fn note_connection(&mut self, server_id: SocketId, id: SocketId) {
        let Some(server) = self.live(server_id) else { return };
        server.connections += 1;
        let stream = Stream {
            accepted_by: Some(server_id),
            stays_half_open: server.stays_half_open,
            ..Stream::default()
        };
        self.streams.open.insert(id, stream);
        self.start_reading(id);
    }
}

impl<G: Guest> Runner<G> {
    pub(super) fn after_connect(&mut self, id: SocketId) -> Flow {
        self.with(id, |stream| stream.opening = false);
        let emitted = self.emit_around_early_write(id, NetEvent::Connect, Self::write_after_connect);
        self.guest.process().read_after_connect(id);
        emitted
    }
}
