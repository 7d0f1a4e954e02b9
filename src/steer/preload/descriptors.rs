//! Who is at the other end of a descriptor. Time may be skipped only if they all belong to the run.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::net::SocketAddr;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU32};

use crate::protocol::memory::{Memory, Outside};
use crate::protocol::{MS, US, mix};
use crate::sys::lock::Mutex;
use crate::sys::numbers::{S_IFCHR, S_IFIFO, S_IFSOCK};
use crate::sys::{self, Fd, sockets};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// libuv's `eventfd`.
    Wakeup,
    /// libuv's pipe for signals.
    Signal,
    /// A socket to a server or a client that is steered.
    Local,
    /// A stream between a parent and its child, both of the run.
    Relative,
    /// A server whose address the system has picked, and that no client has come to yet. The first may be from outside.
    NewListener,
    /// A server whose address the outside may know.
    OpenListener,
    Remote,
    /// A terminal, or a pipe from outside.
    Input,
    /// Any process may change a watched file, though it is mostly this one.
    FileWatch,
}

impl Source {
    pub fn awaited(self) -> Option<Outside> {
        match self {
            Self::Wakeup | Self::Signal | Self::Local | Self::Relative => None,
            Self::NewListener | Self::OpenListener => Some(Outside::Server),
            Self::Remote => Some(Outside::Socket),
            Self::Input => Some(Outside::Input),
            Self::FileWatch => Some(Outside::FileWatch),
        }
    }
}

/// What a write to a descriptor does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sink {
    /// It may wake another loop or program.
    Stream,
    /// It was opened for writing by name.
    File,
    ReadOnlyFile,
    /// It is written by a signal's handler.
    Signal,
    /// The `eventfd` of the loop with that thread, and whether another loop has written to it.
    Wakeup {
        thread: u32,
        has_message: bool,
    },
}

/// It is read in signal handlers, so it has no lock.
static SINKS: [AtomicU32; 1 << 16] = [const { AtomicU32::new(0) }; _];

impl Sink {
    pub fn of(fd: Fd) -> Self {
        match SINKS.get(fd as usize).map_or(0, |word| word.load(Relaxed)) {
            0 => Self::Stream,
            1 => Self::File,
            2 => Self::ReadOnlyFile,
            3 => Self::Signal,
            word => Self::Wakeup { thread: word >> 3, has_message: word & 1 != 0 },
        }
    }

    pub fn set(self, fd: Fd) {
        let word = match self {
            Self::Stream => 0,
            Self::File => 1,
            Self::ReadOnlyFile => 2,
            Self::Signal => 3,
            Self::Wakeup { thread, has_message } => thread << 3 | 4 | u32::from(has_message),
        };
        SINKS.get(fd as usize).inspect(|slot| slot.store(word, Relaxed));
    }
}

/// With the inode, by which a descriptor that has been closed and reused is told.
static KNOWN: Mutex<BTreeMap<Fd, (u64, Source)>> = Mutex::new(BTreeMap::new());
/// The servers whose port the system has picked: its digits, and whether they have been written where others can read.
static PICKED_PORTS: Mutex<Vec<(Fd, String, bool)>> = Mutex::new(Vec::new());
static HAS_PICKED_PORTS: AtomicBool = AtomicBool::new(false);

fn inode_of(fd: Fd) -> u64 {
    sys::stat(fd).map_or(0, |stat| stat.inode)
}

pub fn note(fd: Fd, source: Source) {
    let inode = inode_of(fd);
    KNOWN.lock().insert(fd, (inode, source));
}

pub fn identify(memory: &Memory, fd: Fd) -> (u64, Source) {
    let Some(stat) = sys::stat(fd) else { return (0, Source::Input) };
    let known = KNOWN.lock().get(&fd).copied().filter(|&(inode, _)| inode == stat.inode);
    let guess = || match stat.kind {
        S_IFSOCK => of_unix_peer(memory, fd, if fd > 2 { Source::Remote } else { Source::Input }),
        S_IFIFO if stat.device == memory.pipe_device.load(Relaxed) && !memory.is_inherited(stat.inode) => {
            Source::Relative
        }
        S_IFIFO | S_IFCHR => Source::Input,
        _ => Source::FileWatch,
    };
    known.unwrap_or_else(|| (stat.inode, guess()))
}

fn of_unix_peer(memory: &Memory, fd: Fd, otherwise: Source) -> Source {
    let of_steered = |pid: u32| if pid == sys::process_id() { Source::Local } else { Source::Relative };
    sockets::peer_process(fd).filter(|&pid| memory.is_steered(pid)).map_or(otherwise, of_steered)
}

fn contains_number(text: &[u8], digits: &str) -> bool {
    text.split(|byte| !byte.is_ascii_digit()).any(|number| number == digits.as_bytes())
}

/// A path with a process id in it is made anew in each run, as tsx's is.
fn is_made_for_this_run(path: &[u8]) -> bool {
    [sys::process_id(), sys::parent_id()].into_iter().any(|pid| contains_number(path, &format!("{pid}")))
}

/// `address` is what it has been bound to.
pub fn note_bound(fd: Fd, address: &[u8]) {
    let is_picked = sockets::internet_address(address).is_some_and(|address| address.port() == 0);
    if is_picked || sockets::unix_path(address).is_some_and(is_made_for_this_run) {
        note(fd, Source::NewListener);
    }
}

pub fn note_listener(memory: &Memory, fd: Fd) {
    let (inode, source) = identify(memory, fd);
    note(fd, if source == Source::NewListener { source } else { Source::OpenListener });
    let Some(address) = sockets::own_address(fd) else { return };
    let entry = &memory.listeners[usize::from(address.port())];
    entry[0].store(u64::from(sys::process_id()) << 32 | fd as u64, SeqCst);
    entry[1].store(inode, SeqCst);
    if source == Source::NewListener {
        PICKED_PORTS.lock().push((fd, format!("{}", address.port()), false));
        HAS_PICKED_PORTS.store(true, SeqCst);
    }
}

pub fn note_closed(fd: Fd) {
    if Sink::of(fd) == Sink::Stream && HAS_PICKED_PORTS.load(Relaxed) {
        let mut ports = PICKED_PORTS.lock();
        ports.retain(|(own, ..)| *own != fd);
        HAS_PICKED_PORTS.store(!ports.is_empty(), SeqCst);
    }
    Sink::Stream.set(fd);
}

/// A port that has been printed, saved or sent out of the run may be called from outside.
pub fn note_written(memory: &Memory, fd: Fd, bytes: &[u8]) {
    if HAS_PICKED_PORTS.load(Relaxed) {
        let named: Vec<Fd> = PICKED_PORTS
            .lock()
            .iter()
            .filter(|(_, port, _)| contains_number(bytes, port))
            .map(|it| it.0)
            .collect();
        if !named.is_empty() && (fd <= 2 || identify(memory, fd).1.awaited().is_some()) {
            PICKED_PORTS.lock().iter_mut().for_each(|(own, _, is_told)| *is_told |= named.contains(own));
        }
    }
}

pub fn has_told_a_port() -> bool {
    HAS_PICKED_PORTS.load(Relaxed) && PICKED_PORTS.lock().iter().any(|&(.., is_told)| is_told)
}

/// Whether a steered process listens on a port. Its socket may have been closed since, and the port given to another.
fn has_steered_listener(memory: &Memory, port: u16) -> bool {
    let [place, inode] = [0, 1].map(|word| memory.listeners[usize::from(port)][word].load(SeqCst));
    let (pid, fd) = ((place >> 32) as u32, place as u32);
    pid != 0 && sys::stat_path(&format!("/proc/{pid}/fd/{fd}\0")).is_some_and(|socket| socket.inode == inode)
}

/// A program that tries an address again may be waiting for a service, which keeps real time. So what has been
/// skipped since the last attempt is waited out. It allocates nothing, since a child may connect just after `fork`.
pub fn wait_out_skipped_time(memory: &Memory, address: &[u8]) {
    let port = sockets::internet_address(address).map(|address| mix([address.port().into()]));
    let Some(hash) = port.or_else(|| Some(mix(sockets::unix_path(address)?.iter().map(|&byte| byte.into()))))
    else {
        return;
    };
    let [known, then, really_then] = &memory.attempts[hash as usize % memory.attempts.len()];
    let now = memory.clock.read(sys::real_time());
    let end = really_then.load(SeqCst) + now.saturating_sub(then.swap(now, SeqCst));
    let is_again = known.swap(hash, SeqCst) == hash;
    while let Some(left) = end.checked_sub(sys::real_time()).filter(|_| is_again) {
        sys::nap(left);
    }
    really_then.store(sys::real_time(), SeqCst);
}

/// Whether a connection to this address stays within the steered processes.
pub fn is_steered_address(memory: &Memory, address: &[u8]) -> bool {
    match sockets::internet_address(address) {
        Some(to) => has_steered_listener(memory, to.port()),
        None => sockets::unix_path(address).is_some_and(is_made_for_this_run),
    }
}

/// Makes a connection by `connect`, and notes where it leads.
pub fn connecting<T>(memory: &Memory, fd: Fd, address: &[u8], connect: impl FnOnce() -> T) -> T {
    memory.connecting.fetch_add(1, SeqCst);
    let result = connect();
    if let Some((to, from)) = sockets::internet_address(address).zip(sockets::own_address(fd)) {
        note(fd, of_connection(memory, fd, from, to));
    }
    memory.connecting.fetch_sub(1, SeqCst);
    result
}

fn of_connection(memory: &Memory, fd: Fd, from: SocketAddr, to: SocketAddr) -> Source {
    let is_here = to.ip().to_canonical().is_loopback() || to.ip().is_unspecified() || to.ip() == from.ip();
    if is_here && has_steered_listener(memory, to.port()) && sockets::send_at_once(fd) {
        memory.note_client(from.port(), to.port());
        return Source::Local;
    }
    if is_here && sockets::is_broken(fd) { Source::Local } else { Source::Remote }
}

/// Notes where a new connection is from. Gives what its listener counts as from now on.
pub fn accepted(memory: &Memory, listener: Fd, fd: Fd) -> Source {
    let source = match (sockets::own_address(fd), sockets::peer_address(fd)) {
        (None, _) => of_unix_peer(memory, fd, Source::Remote),
        (Some(own), Some(peer)) if !is_steered_client(memory, own, peer) => Source::Remote,
        // One that has been reset already tells nothing of its listener.
        (Some(_), _) => Source::Local,
    };
    if source == Source::Local {
        sockets::send_at_once(fd);
    }
    note(fd, source);
    let stays_open = source == Source::Remote || identify(memory, listener).1 == Source::OpenListener;
    let of_listener = if stays_open { Source::OpenListener } else { Source::Local };
    note(listener, of_listener);
    of_listener
}

fn is_steered_client(memory: &Memory, own: SocketAddr, peer: SocketAddr) -> bool {
    let end = sys::real_time() + 50 * MS;
    // A client learns its port only after it has connected.
    while memory.connecting.load(SeqCst) > 0 && sys::real_time() < end {
        if memory.take_client(peer.port(), own.port()) {
            return true;
        }
        sys::nap(50 * US);
    }
    memory.take_client(peer.port(), own.port())
}
