//! What libuv does for one socket in a phase, a callback at a time.

use std::io::{self, ErrorKind};

use super::{Happening, Network, SocketEvent, SocketId, Sockets, failed, try_write};
use crate::event_loop::{Profile, SystemError};

/// libuv reads this much at once, and this often in a row for one socket.
const READ_BYTES: usize = 64 * 1024;
const READS_IN_A_ROW: u8 = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Duty {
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
}

type Told = Option<Result<Happening, SystemError>>;

impl Sockets {
    /// Starts on a socket of poll's snapshot.
    pub fn serve(&mut self, id: SocketId) {
        let Some(socket) = self.open.get(&id) else { return };
        let duties: &[Duty] = match socket {
            _ if socket.listening => &[Duty::Accept],
            _ if socket.connecting.is_some() => &[Duty::Connect],
            _ if socket.unwritten.is_empty() => &[Duty::Read { left: READS_IN_A_ROW }],
            _ => &[Duty::Write, Duty::Read { left: READS_IN_A_ROW }],
        };
        self.duties.extend([Duty::Release].iter().chain(duties).map(|&duty| (id, duty)));
    }

    #[inline]
    pub fn next_event(&mut self, network: &mut impl Network, profile: Profile) -> Option<Box<SocketEvent>> {
        while let Some((socket, duty)) = self.duties.pop() {
            if let Some(happening) = self.perform(network, profile, socket, duty) {
                return Some(Box::new(SocketEvent { socket, happening }));
            }
        }
        None
    }

    #[inline(never)]
    fn perform(&mut self, network: &mut impl Network, profile: Profile, id: SocketId, duty: Duty) -> Told {
        match duty {
            Duty::Accept => self.accept(network, profile, id),
            Duty::Connect => self.finish_connecting(network, id),
            Duty::Read { left } => self.read(network, id, left),
            Duty::Write => self.write(network, id),
            Duty::Release => {
                self.change(id, |socket| socket.listed = false);
                None
            }
            Duty::ShutDown => {
                self.open.get(&id)?;
                self.change(id, |socket| socket.shutting_down = false);
                // Node does not look at the result.
                _ = network.shut_down(id);
                Some(Ok(Happening::ShutDown))
            }
            Duty::CancelWrite => {
                let error = failed("write", None)(io::Error::from_raw_os_error(libc::ECANCELED));
                Some(Ok(Happening::Written(Some(error))))
            }
            Duty::Close => Some(Ok(Happening::Closed)),
        }
    }

    fn accept(&mut self, network: &mut impl Network, profile: Profile, server: SocketId) -> Told {
        self.open.get(&server)?;
        let socket = SocketId(2 * self.accepted + 1);
        match network.accept(server, socket) {
            Ok(peer) => {
                self.accepted += 1;
                self.add(socket, |_| {});
                self.duties.extend(profile.accepts_all_at_once().then_some((server, Duty::Accept)));
                Some(Ok(Happening::Accepted(socket, peer)))
            }
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => None,
            Err(error) => {
                self.change(server, |server| server.ready.readable = false);
                (error.kind() != ErrorKind::WouldBlock).then(|| Err(failed("accept", None)(error)))
            }
        }
    }

    fn finish_connecting(&mut self, network: &mut impl Network, id: SocketId) -> Told {
        let address = self.open.get(&id)?.connecting;
        match network.finish_connecting(id) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                self.change(id, |socket| socket.ready.writable = false);
                None
            }
            result => {
                self.change(id, |socket| socket.connecting = None);
                Some(result.map(|()| Happening::Connected).map_err(failed("connect", address)))
            }
        }
    }

    fn read(&mut self, network: &mut impl Network, id: SocketId, left: u8) -> Told {
        let ready = self.open.get(&id).filter(|socket| socket.reading && socket.ready.readable)?.ready;
        match network.read(id, READ_BYTES) {
            Ok(data) if !data.is_empty() => {
                if data.len() == READ_BYTES {
                    self.duties.extend((left > 1).then(|| (id, Duty::Read { left: left - 1 })));
                } else if !ready.ended {
                    self.change(id, |socket| socket.ready.readable = false);
                }
                Some(Ok(Happening::Data(data)))
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                self.change(id, |socket| socket.ready.readable = false);
                None
            }
            end => {
                self.change(id, |socket| socket.reading = false);
                Some(end.map(|_| Happening::Ended).map_err(failed("read", None)))
            }
        }
    }

    fn write(&mut self, network: &mut impl Network, id: SocketId) -> Told {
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
                    told = Some(Ok(Happening::Written(result.err())));
                }
            }
        });
        told
    }
}
