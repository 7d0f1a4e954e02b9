//! Who is at the other end of a descriptor. Time may be skipped only if they are all steered.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::os::fd::RawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::memory::Memory;
use crate::process::lock;
use crate::protocol::layout::{self, Outside};
use crate::protocol::{MS, US};
use crate::sys;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// libuv's `eventfd`.
    Wakeup,
    /// libuv's pipe for signals.
    Signal,
    /// A socket of this process.
    Local,
    /// Another process of the run, which evloop watches.
    Relative,
    /// A server that no client has come to yet. The first may be from outside.
    NewListener,
    Remote,
    /// A terminal, or a pipe.
    Input,
    /// Any process may change a watched file, though it is mostly this one.
    FileWatch,
}

impl Source {
    pub fn is_outside(self) -> bool {
        matches!(self, Self::NewListener | Self::Remote | Self::Input | Self::FileWatch)
    }

    /// What an event from it says about the run.
    pub fn outside(self) -> Option<Outside> {
        match self {
            Self::Relative => Some(Outside::Child),
            Self::Remote => Some(Outside::Socket),
            Self::Input => Some(Outside::Input),
            _ => None,
        }
    }
}

/// With the inode, by which a descriptor that has been closed and reused is told.
static KNOWN: Mutex<BTreeMap<RawFd, (u64, Source)>> = Mutex::new(BTreeMap::new());

fn inode_of(fd: RawFd) -> u64 {
    sys::as_file(fd, |file| file.metadata().map_or(0, |metadata| metadata.ino()))
}

pub fn note(fd: RawFd, source: Source) {
    let inode = inode_of(fd);
    lock(&KNOWN).insert(fd, (inode, source));
}

pub fn identify(memory: Memory, fd: RawFd) -> (u64, Source) {
    let Ok(metadata) = sys::as_file(fd, std::fs::File::metadata) else { return (0, Source::Input) };
    let known = lock(&KNOWN).get(&fd).copied().filter(|&(inode, _)| inode == metadata.ino());
    let kind = metadata.file_type();
    known.unwrap_or_else(|| match () {
        () if kind.is_socket() && fd > 2 => (metadata.ino(), of_unix_peer(memory, fd, Source::Remote)),
        () if kind.is_socket() => (metadata.ino(), of_unix_peer(memory, fd, Source::Input)),
        () if kind.is_fifo() || kind.is_char_device() => (metadata.ino(), Source::Input),
        () => (metadata.ino(), Source::FileWatch),
    })
}

fn of_unix_peer(memory: Memory, fd: RawFd, otherwise: Source) -> Source {
    sys::peer_process(fd).filter(|&pid| memory.is_steered(pid)).map_or(otherwise, of_steered)
}

fn of_steered(pid: u32) -> Source {
    if pid == std::process::id() { Source::Local } else { Source::Relative }
}

fn listener_on(memory: Memory, port: u16) -> &'static [AtomicU64] {
    &memory.part(layout::LISTENERS)[2 * usize::from(port)..][..2]
}

pub fn note_listener(memory: Memory, fd: RawFd) {
    note(fd, Source::NewListener);
    if let Ok(address) = sys::as_tcp(fd, std::net::TcpStream::local_addr) {
        let entry = listener_on(memory, address.port());
        entry[0].store(u64::from(std::process::id()) << 32 | fd as u64, SeqCst);
        entry[1].store(inode_of(fd), SeqCst);
    }
}

/// The process that listens on a port, if it is steered. Its socket may have been closed since, and the
/// port given to a server outside.
fn steered_listener(memory: Memory, port: u16) -> Option<u32> {
    let [place, inode] = [0, 1].map(|word| listener_on(memory, port)[word].load(SeqCst));
    let (pid, fd) = ((place >> 32) as u32, place as u32);
    std::fs::metadata(format!("/proc/{pid}/fd/{fd}")).ok().filter(|socket| socket.ino() == inode).map(|_| pid)
}

/// Makes a connection by `connect`, and notes where it leads. `to` is `None` for a Unix socket.
pub fn connecting<T>(memory: Memory, fd: RawFd, to: Option<SocketAddr>, connect: impl FnOnce() -> T) -> T {
    memory.word(layout::CONNECTING).fetch_add(1, SeqCst);
    let result = connect();
    sys::keeping_errno(|| {
        if let Some((to, from)) = to.zip(sys::as_tcp(fd, std::net::TcpStream::local_addr).ok()) {
            note(fd, of_connection(memory, fd, from, to));
        }
        memory.word(layout::CONNECTING).fetch_sub(1, SeqCst);
    });
    result
}

fn of_connection(memory: Memory, fd: RawFd, from: SocketAddr, to: SocketAddr) -> Source {
    let is_here = to.ip().to_canonical().is_loopback() || to.ip().is_unspecified() || to.ip() == from.ip();
    match steered_listener(memory, to.port()).filter(|_| is_here && send_at_once(fd)) {
        Some(server) => {
            let entry = u64::from(std::process::id()) << 16 | u64::from(to.port());
            memory.part(layout::CLIENTS)[usize::from(from.port())].store(entry, SeqCst);
            of_steered(server)
        }
        None if is_here && sys::is_broken(fd) => Source::Local,
        None => Source::Remote,
    }
}

/// Nagle's algorithm would keep data in the kernel for a real 40 ms, where no loop knows of it. Gives false
/// for a socket that is not TCP.
fn send_at_once(fd: RawFd) -> bool {
    sys::as_tcp(fd, |socket| socket.set_nodelay(true)).is_ok()
}

/// Notes where a new connection is from. Gives what its listener counts as from now on.
pub fn accepted(memory: Memory, listener: RawFd, fd: RawFd) -> Source {
    let addresses = sys::as_tcp(fd, |socket| Some((socket.local_addr().ok()?, socket.peer_addr().ok())));
    let source = match addresses {
        None => of_unix_peer(memory, fd, Source::Remote),
        Some((own, Some(peer))) => steered_client(memory, own, peer).map_or(Source::Remote, of_steered),
        // It has been reset already, and tells nothing of its listener.
        Some((_, None)) => Source::Local,
    };
    if source != Source::Remote {
        send_at_once(fd);
    }
    note(fd, source);
    let stays_open = source == Source::Remote || identify(memory, listener).1 == Source::Remote;
    let of_listener = if stays_open { Source::Remote } else { Source::Local };
    note(listener, of_listener);
    of_listener
}

fn steered_client(memory: Memory, own: SocketAddr, peer: SocketAddr) -> Option<u32> {
    let (slot, end) = (&memory.part(layout::CLIENTS)[usize::from(peer.port())], sys::real_time() + 50 * MS);
    // A client learns its port only after it has connected.
    while slot.load(SeqCst) == 0 && memory.get(layout::CONNECTING) > 0 && sys::real_time() < end {
        sys::nap(50 * US);
    }
    let entry = slot.swap(0, SeqCst);
    (entry as u16 == own.port()).then_some((entry >> 16) as u32)
}
