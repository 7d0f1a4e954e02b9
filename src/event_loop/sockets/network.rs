//! What the loop needs from a host's TCP. No call blocks: it fails with `WouldBlock` instead.

use std::io;
use std::net::SocketAddr;

/// A guest's side numbers its sockets evenly, and the loop gives odd numbers to those it accepts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SocketId(pub u64);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Readiness {
    pub readable: bool,
    pub writable: bool,
    /// The peer sends no more, so reading will never block again.
    pub ended: bool,
}

/// An option of a connected socket. None changes the order of callbacks.
#[derive(Debug, Clone, Copy, Hash)]
pub(crate) enum Tuning {
    NoDelay(bool),
    /// With the idle seconds before the first probe, or zero for the system's.
    KeepAlive(bool, u32),
}

pub(crate) trait Network {
    /// Gives the port.
    fn listen(&mut self, server: SocketId, address: SocketAddr) -> io::Result<u16>;
    fn accept(&mut self, server: SocketId, socket: SocketId) -> io::Result<SocketAddr>;
    /// The socket becomes writable when `finish_connecting` has the result.
    fn connect(&mut self, socket: SocketId, address: SocketAddr) -> io::Result<()>;
    fn finish_connecting(&mut self, socket: SocketId) -> io::Result<()>;
    /// Gives at most `most` bytes, and none at the end.
    fn read(&mut self, socket: SocketId, most: usize) -> io::Result<Vec<u8>>;
    fn write(&mut self, socket: SocketId, data: &[u8]) -> io::Result<usize>;
    fn shut_down(&mut self, socket: SocketId) -> io::Result<()>;
    fn tune(&mut self, _socket: SocketId, _tuning: Tuning) {}
    fn close(&mut self, socket: SocketId);
}
