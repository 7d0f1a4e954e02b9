//! Listening, accepting and connecting.

use std::net::SocketAddr;

use super::{Errand, Signal, Stream};
use crate::event_loop::process::{Flow, Guest, Process, Runner};
use crate::event_loop::{Call, Order, SocketId, SystemError, Task};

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
    /// A server that was given no host.
    None,
    /// Even a numeric host takes a tick.
    Numeric,
    /// A name takes a round trip. The guest hands its completion on to [`Process::open`].
    Name(Task),
}

impl Process {
    pub fn listen(&mut self, task: Task, endpoint: Endpoint) -> SocketId {
        self.create_stream(task, endpoint, true)
    }

    pub fn connect(&mut self, task: Task, endpoint: Endpoint) -> SocketId {
        self.create_stream(task, endpoint, false)
    }

    /// Ties an accepted socket to the guest's object for it.
    pub fn adopt(&mut self, id: SocketId, task: Task) {
        if let Some(stream) = self.live(id) {
            stream.task = task;
        }
    }

    fn create_stream(&mut self, task: Task, endpoint: Endpoint, is_server: bool) -> SocketId {
        self.streams.created += 1;
        let (id, stays_half_open) = (SocketId(2 * self.streams.created), endpoint.stays_half_open);
        self.streams
            .open
            .insert(id, Stream { task, is_server, opening: true, stays_half_open, ..Stream::default() });
        match endpoint.look_up {
            LookUp::None => self.open(id, endpoint.address),
            LookUp::Numeric => self.queue_errand(id, Errand::Open(endpoint.address)),
            LookUp::Name(task) => self.scheduler.request(task, Call::Nothing),
        }
        id
    }

    pub fn open(&mut self, id: SocketId, address: SocketAddr) {
        match self.live(id).map(|stream| stream.is_server) {
            Some(true) => self.bind(id, address),
            Some(false) => self.start_connecting(id, address),
            None => {}
        }
    }

    /// Of a server that is listening.
    pub fn port_of(&mut self, id: SocketId) -> Option<u16> {
        self.live(id)?.port
    }

    fn bind(&mut self, id: SocketId, address: SocketAddr) {
        let Some(server) = self.live(id) else { return };
        server.opening = false;
        match self.open_handle(id, Order::Listen(address)) {
            Ok(port) => {
                self.live(id).into_iter().for_each(|server| server.port = Some(port as u16));
                self.queue_errand(id, Errand::Announce(port as u16));
            }
            Err(error) => {
                self.queue_signal(id, Signal::Error(error));
                self.streams.open.remove(&id);
            }
        }
    }

    fn start_connecting(&mut self, id: SocketId, address: SocketAddr) {
        if self.live(id).is_some()
            && let Err(error) = self.open_handle(id, Order::Connect(address))
        {
            self.destroy(id, Some(error));
        }
    }

    fn open_handle(&mut self, id: SocketId, order: Order<'_>) -> Result<usize, SystemError> {
        let answer = self.scheduler.order(id, order)?;
        if self.live(id).is_some_and(|stream| stream.unreferenced) {
            self.tell_loop(id, Order::Reference(false));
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
        let emitted = self.signal(id, Signal::Connect);
        self.guest.process().read_after_connect(id);
        emitted.and_then(|()| self.write_after_connect(id))
    }
}
