//! What libuv does for one socket in a phase, a callback at a time.

use std::io::{self, ErrorKind};

use super::ports::Received;
use super::{Network, SocketCallback, SocketEvent, SocketId, Sockets, failed, try_write};
use crate::event_loop::{Profile, SystemError};
use crate::system::kind_of;

/// libuv reads this much at once, and this often in a row for one socket.
const READ_BYTES: usize = 64 * 1024;
const READS_IN_A_ROW: u8 = 32;

/// A part of `uv__stream_io`, `uv__server_io` or `uv__finish_close`, with at most one callback.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum IoStep {
    Accept,
    Connect,
    Read {
        left: u8,
    },
    Write,
    /// Lets the socket be listed for the next poll.
    Release,
    ShutDown,
    CancelWrite,
    Close,
    /// Looks whether a port has been signalled.
    VisitPort,
    Receive {
        left: usize,
    },
}

type MaybeCallback = Option<Result<SocketCallback, SystemError>>;

impl Sockets {
    /// Starts on a socket of poll's snapshot.
    pub fn serve(&mut self, id: SocketId) {
        let Some(socket) = self.open.get(&id) else { return };
        let io_steps: &[IoStep] = match socket {
            _ if socket.listening => &[IoStep::Accept],
            _ if socket.connecting.is_some() => &[IoStep::Connect],
            _ if socket.unwritten.is_empty() => &[IoStep::Read { left: READS_IN_A_ROW }],
            _ => &[IoStep::Write, IoStep::Read { left: READS_IN_A_ROW }],
        };
        self.io_steps.extend([IoStep::Release].iter().chain(io_steps).map(|&step| (id, step)));
    }

    #[inline]
    pub fn next_event(&mut self, network: &mut impl Network, profile: Profile) -> Option<Box<SocketEvent>> {
        while let Some((socket, step)) = self.io_steps.pop() {
            if let Some(callback) = self.perform(network, profile, socket, step) {
                return Some(Box::new(SocketEvent { socket, callback }));
            }
        }
        None
    }

    #[inline(never)]
    fn perform(
        &mut self,
        network: &mut impl Network,
        profile: Profile,
        id: SocketId,
        step: IoStep,
    ) -> MaybeCallback {
        match step {
            IoStep::Accept => self.accept(network, profile, id),
            IoStep::Connect => self.finish_connecting(network, id),
            IoStep::Read { left } => self.read(network, id, left),
            IoStep::Write => self.write(network, id),
            IoStep::Release => {
                self.change(id, |socket| socket.listed = false);
                None
            }
            IoStep::ShutDown => {
                self.open.get(&id)?;
                self.change(id, |socket| socket.shutting_down = false);
                // Node does not look at the result.
                _ = network.shut_down(id);
                Some(Ok(SocketCallback::ShutDown))
            }
            IoStep::CancelWrite => {
                let error = failed("write", None)(io::Error::from_raw_os_error(libc::ECANCELED));
                Some(Ok(SocketCallback::Written(Some(error))))
            }
            IoStep::Close => {
                self.ports.finish_closing(id);
                Some(Ok(SocketCallback::Closed))
            }
            IoStep::VisitPort => {
                self.io_steps.extend(self.ports.visit(id).map(|left| (id, IoStep::Receive { left })));
                None
            }
            IoStep::Receive { left } => match self.ports.receive(id, left) {
                Received::Message => {
                    self.io_steps.push((id, IoStep::Receive { left: left - 1 }));
                    Some(Ok(SocketCallback::Message))
                }
                Received::End => {
                    self.closing.extend(self.ports.start_closing(id).then_some((id, false)));
                    None
                }
                Received::Nothing => None,
            },
        }
    }

    /// At the end of poll's snapshot. Tells whether there are ports to visit.
    #[inline(always)]
    pub fn start_port_pass(&mut self) -> bool {
        let Some(pass) = self.ports.take_pass() else { return false };
        self.io_steps.extend(pass.into_iter().rev().map(|id| (id, IoStep::VisitPort)));
        true
    }

    fn accept(&mut self, network: &mut impl Network, profile: Profile, server: SocketId) -> MaybeCallback {
        self.open.get(&server)?;
        let socket = SocketId(2 * self.accepted + 1);
        match network.accept(server, socket) {
            Ok(peer) => {
                self.accepted += 1;
                self.add(socket, |_| {});
                self.io_steps.extend(profile.accepts_all_at_once().then_some((server, IoStep::Accept)));
                Some(Ok(SocketCallback::Accepted(socket, peer)))
            }
            Err(error) if kind_of(&error) == ErrorKind::ConnectionAborted => None,
            Err(error) => {
                self.change(server, |server| server.ready.readable = false);
                (kind_of(&error) != ErrorKind::WouldBlock).then(|| Err(failed("accept", None)(error)))
            }
        }
    }

    fn finish_connecting(&mut self, network: &mut impl Network, id: SocketId) -> MaybeCallback {
        let address = self.open.get(&id)?.connecting;
        match network.finish_connecting(id) {
            Err(error) if kind_of(&error) == ErrorKind::WouldBlock => {
                self.change(id, |socket| socket.ready.writable = false);
                None
            }
            result => {
                self.change(id, |socket| socket.connecting = None);
                Some(result.map(|()| SocketCallback::Connected).map_err(failed("connect", address)))
            }
        }
    }

    fn read(&mut self, network: &mut impl Network, id: SocketId, left: u8) -> MaybeCallback {
        let ready = self.open.get(&id).filter(|socket| socket.reading && socket.ready.readable)?.ready;
        match network.read(id, READ_BYTES) {
            Ok(data) if !data.is_empty() => {
                if data.len() == READ_BYTES {
                    self.io_steps.extend((left > 1).then(|| (id, IoStep::Read { left: left - 1 })));
                } else if !ready.ended {
                    self.change(id, |socket| socket.ready.readable = false);
                }
                Some(Ok(SocketCallback::Data(data)))
            }
            Err(error) if kind_of(&error) == ErrorKind::WouldBlock => {
                self.change(id, |socket| socket.ready.readable = false);
                None
            }
            end => {
                self.change(id, |socket| socket.reading = false);
                Some(end.map(|_| SocketCallback::Ended).map_err(failed("read", None)))
            }
        }
    }

    fn write(&mut self, network: &mut impl Network, id: SocketId) -> MaybeCallback {
        let mut told = None;
        self.change(id, |socket| {
            if !socket.ready.writable || socket.unwritten.is_empty() {
                return;
            }
            match try_write(network, id, socket.unwritten.make_contiguous()) {
                Ok(taken) if taken < socket.unwritten.len() => {
                    socket.unwritten.drain(..taken);
                    socket.ready.writable = false;
                }
                result => {
                    socket.unwritten = Default::default();
                    told = Some(Ok(SocketCallback::Written(result.err())));
                }
            }
        });
        told
    }
}
