//! TCP handles as libuv keeps them: in which phase each callback of a socket runs.
//!
//! Hosts report a socket once, when it becomes ready. It then stays in `still_ready` from one poll
//! to the next for as long as that matters, which makes polling level-triggered as libuv's is.

mod network;
mod ports;
mod serve;

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::io;
use std::net::SocketAddr;

use rustc_hash::FxHashMap;

pub(crate) use network::{Network, Readiness, SocketId, Tuning};
pub(crate) use ports::PortCall;

use super::{Activity, Event, SystemError};
use ports::Ports;
use serve::IoStep;

/// libuv's calls on a TCP handle.
#[derive(Debug, Clone, Hash)]
pub(crate) enum SocketCall {
    Listen(SocketAddr),
    Connect(SocketAddr),
    Read(bool),
    /// What the system does not take at once ends with `Written`. Only one write at a time.
    Write(Vec<u8>),
    /// After the last write has ended.
    ShutDown,
    Close,
    Reference(bool),
    Tune(Tuning),
    /// A message port is a handle too, and shares `Close` and `Reference`.
    Port(PortCall),
}

impl SocketCall {
    pub(super) fn activity(&self) -> Option<Activity> {
        match self {
            Self::Listen(_) => Some(Activity::Listen),
            Self::Connect(_) => Some(Activity::Connect),
            Self::Write(_) => Some(Activity::Send),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SocketEvent {
    pub socket: SocketId,
    pub callback: Result<SocketCallback, SystemError>,
}

impl SocketEvent {
    /// What people call it.
    pub fn noun(&self) -> &'static str {
        match self.callback {
            Ok(SocketCallback::Accepted(..)) => "`connection` event",
            Ok(SocketCallback::Connected) => "`connect` event",
            Ok(SocketCallback::Data(_)) => "`data` event",
            Ok(SocketCallback::Message) => "`message` event",
            Ok(SocketCallback::Ended) => "`end` event",
            Ok(SocketCallback::Written(_)) => "write callback",
            Ok(SocketCallback::ShutDown) => "`finish` event",
            Ok(SocketCallback::Closed) => "`close` event",
            Err(_) => "`error` event",
        }
    }

    pub fn data(&self) -> Option<&[u8]> {
        if let Ok(SocketCallback::Data(data)) = &self.callback { Some(data) } else { None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum SocketCallback {
    Accepted(SocketId, SocketAddr),
    Connected,
    Data(Vec<u8>),
    Ended,
    Written(Option<SystemError>),
    ShutDown,
    /// A port's oldest message is due. The guest keeps the messages.
    Message,
    Closed,
}

#[derive(Debug, Clone, Default, Hash)]
struct Socket {
    listening: bool,
    connecting: Option<SocketAddr>,
    reading: bool,
    unwritten: VecDeque<u8>,
    shutting_down: bool,
    unreferenced: bool,
    ready: Readiness,
    /// It is in `still_ready` or in poll's snapshot.
    listed: bool,
}

impl Socket {
    /// Requests keep the loop alive even if their handle is unreferenced.
    fn is_active(&self) -> bool {
        let has_request = self.connecting.is_some() || !self.unwritten.is_empty() || self.shutting_down;
        has_request || ((self.listening || self.reading) && !self.unreferenced)
    }

    fn needs_serving(&self) -> bool {
        (self.ready.readable && (self.listening || self.reading))
            || (self.ready.writable && (self.connecting.is_some() || !self.unwritten.is_empty()))
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Sockets {
    open: FxHashMap<SocketId, Socket>,
    active: usize,
    unwritten_bytes: usize,
    accepted: u64,
    still_ready: Vec<SocketId>,
    pending: Vec<SocketId>,
    /// Oldest first, each with whether it had a write in progress.
    closing: Vec<(SocketId, bool)>,
    /// What the running phase has yet to do, last first.
    io_steps: Vec<(SocketId, IoStep)>,
    pub ports: Ports,
}

impl Sockets {
    pub fn call(
        &mut self,
        network: &mut impl Network,
        id: SocketId,
        call: SocketCall,
    ) -> Result<usize, SystemError> {
        match call {
            SocketCall::Listen(address) => {
                let port = network.listen(id, address).map_err(failed("listen", Some(address)))?;
                self.add(id, |socket| socket.listening = true);
                return Ok(port.into());
            }
            SocketCall::Connect(address) => {
                network.connect(id, address).map_err(failed("connect", Some(address)))?;
                self.add(id, |socket| socket.connecting = Some(address));
            }
            SocketCall::Read(reading) => self.change(id, |socket| socket.reading = reading),
            SocketCall::Write(data) => {
                let taken = try_write(network, id, &data)?;
                if taken < data.len() {
                    self.change(id, |socket| {
                        socket.ready.writable = false;
                        socket.unwritten.extend(&data[taken..]);
                    });
                }
                return Ok(taken);
            }
            SocketCall::ShutDown => {
                self.change(id, |socket| socket.shutting_down = true);
                self.pending.push(id);
            }
            SocketCall::Close => {
                let mut was_writing = false;
                self.change(id, |socket| was_writing = !std::mem::take(socket).unwritten.is_empty());
                if self.open.remove(&id).is_some() {
                    network.close(id);
                }
                if self.ports.start_closing(id) {
                    self.closing.push((id, was_writing));
                }
            }
            SocketCall::Reference(referenced) => {
                self.change(id, |socket| socket.unreferenced = !referenced);
                self.ports.set_referenced(id, referenced);
            }
            SocketCall::Tune(tuning) => network.tune(id, tuning),
            SocketCall::Port(call) => self.ports.call(id, call),
        }
        Ok(0)
    }

    fn add(&mut self, id: SocketId, set_up: impl FnOnce(&mut Socket)) {
        self.open.insert(id, Socket::default());
        self.change(id, set_up);
    }

    /// Every change goes through here, which keeps the counts and `still_ready` true.
    fn change(&mut self, id: SocketId, change: impl FnOnce(&mut Socket)) {
        let Some(socket) = self.open.get_mut(&id) else { return };
        let (was_active, had_bytes) = (socket.is_active(), socket.unwritten.len());
        change(socket);
        self.active = self.active + usize::from(socket.is_active()) - usize::from(was_active);
        self.unwritten_bytes = self.unwritten_bytes + socket.unwritten.len() - had_bytes;
        if socket.needs_serving() && !std::mem::replace(&mut socket.listed, true) {
            self.still_ready.push(id);
        }
    }

    pub fn any_open(&self) -> bool {
        !self.open.is_empty()
            || !self.closing.is_empty()
            || !self.io_steps.is_empty()
            || self.ports.any_open()
    }

    pub fn any_active(&self) -> bool {
        self.active > 0 || !self.closing.is_empty() || self.any_pending() || self.ports.any_referenced()
    }

    pub fn any_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Whether poll must not sleep.
    pub fn any_urgent(&self) -> bool {
        let needs_serving = |id: &SocketId| self.open.get(id).is_some_and(Socket::needs_serving);
        self.any_pending()
            || !self.closing.is_empty()
            || self.ports.is_signalled()
            || self.still_ready.iter().any(needs_serving)
    }

    /// Leaves in the snapshot each socket that there is something to do for, once.
    #[inline]
    pub fn complete_snapshot<F>(&mut self, snapshot: &mut VecDeque<Event<F>>) {
        self.ports.take_snapshot();
        if !self.open.is_empty() {
            self.merge_readiness(snapshot);
        }
    }

    #[inline(never)]
    fn merge_readiness<F>(&mut self, snapshot: &mut VecDeque<Event<F>>) {
        let mut still_ready = std::mem::take(&mut self.still_ready);
        snapshot.retain(|event| {
            let &Event::Socket(id, news) = event else { return true };
            let Some(socket) = self.open.get_mut(&id) else { return false };
            socket.ready.readable |= news.readable;
            socket.ready.writable |= news.writable;
            socket.ready.ended |= news.ended;
            socket.needs_serving() && !std::mem::replace(&mut socket.listed, true)
        });
        still_ready
            .drain(..)
            .rev()
            .for_each(|id| snapshot.push_front(Event::Socket(id, Readiness::default())));
        self.still_ready = still_ready;
    }

    /// Tells whether there is anything to make a pass over.
    pub fn start_pending_pass(&mut self) -> bool {
        self.io_steps.extend(self.pending.drain(..).rev().map(|id| (id, IoStep::ShutDown)));
        !self.io_steps.is_empty()
    }

    /// The socket that was closed last is told first. One closed meanwhile waits a turn.
    #[inline(always)]
    pub fn start_close_phase(&mut self) {
        if self.closing.is_empty() {
            return;
        }
        for (id, was_writing) in self.closing.drain(..) {
            self.io_steps.push((id, IoStep::Close));
            self.io_steps.extend(was_writing.then_some((id, IoStep::CancelWrite)));
        }
    }

    pub fn summarise(&self, state: &mut impl Hasher) {
        let mut open: Vec<_> = self.open.iter().collect();
        open.sort_by_key(|&(id, _)| id);
        (open, &self.still_ready, &self.pending, &self.closing, &self.io_steps, &self.ports).hash(state);
    }

    pub fn bytes(&self) -> usize {
        self.unwritten_bytes + self.open.len() * size_of::<Socket>() + self.ports.bytes()
    }
}

fn try_write(network: &mut impl Network, id: SocketId, data: &[u8]) -> Result<usize, SystemError> {
    match network.write(id, data) {
        Err(error) if crate::system::kind_of(&error) == io::ErrorKind::WouldBlock => Ok(0),
        result => result.map_err(failed("write", None)),
    }
}

fn failed(call: &str, address: Option<SocketAddr>) -> impl Fn(io::Error) -> SystemError {
    move |error| SystemError::on_socket(&error, call, address)
}
