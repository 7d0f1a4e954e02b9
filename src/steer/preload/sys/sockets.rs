//! The socket to evloop, and questions about the program's own.

use core::net::SocketAddr;

use super::numbers::*;
use super::{Fd, address_of, call, close};

const SOCK_SEQPACKET: usize = 5;
const F_DUPFD_CLOEXEC: usize = 1030;
const F_GETFL: usize = 3;
const O_NONBLOCK: isize = 0o4000;
const FIONREAD: usize = 0x541B;
const SO_TYPE: usize = 3;
const SOCK_STREAM: u32 = 1;
const SOL_SOCKET: usize = 1;
const SO_PEERCRED: usize = 17;
const SCM_RIGHTS: usize = 1;
const MSG_NOSIGNAL: usize = 0x4000;
const IPPROTO_TCP: usize = 6;
const TCP_NODELAY: usize = 1;
/// Above the descriptors that most programs use, so that theirs keep their numbers.
const HIGH_DESCRIPTOR: usize = 900;

/// To a name in the abstract namespace.
pub fn connect(name: &str) -> Option<Fd> {
    let address = [&AF_UNIX.to_ne_bytes()[..], b"\0", name.as_bytes()].concat();
    // SAFETY: the address is a `sockaddr_un` of that length.
    unsafe {
        let low = usize::try_from(call(SYS_SOCKET, [AF_UNIX.into(), SOCK_SEQPACKET | O_CLOEXEC])).ok()?;
        let is_connected = call(SYS_CONNECT, [low, address_of(address.as_ptr()), address.len()]) == 0;
        let high = if is_connected { call(SYS_FCNTL, [low, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR]) } else { -1 };
        if high >= 0 || !is_connected {
            close(low as Fd);
        }
        is_connected.then_some(if high >= 0 { high as Fd } else { low as Fd })
    }
}

pub fn send(socket: Fd, bytes: &[u8], attached: Option<Fd>) {
    let part = [address_of(bytes), bytes.len()];
    let control = [20, SOL_SOCKET | SCM_RIGHTS << 32, attached.unwrap_or(0) as usize];
    let control_length = if attached.is_some() { size_of_val(&control) } else { 0 };
    let header = [0, 0, address_of(&part), 1, address_of(&control), control_length, 0];
    // SAFETY: the three arrays are an `iovec`, a `cmsghdr` with one descriptor, and a `msghdr`.
    while unsafe { call(SYS_SENDMSG, [socket as usize, address_of(&header), MSG_NOSIGNAL]) }
        == -EINTR as isize
    {}
}

/// `None` once the other end is gone.
pub fn receive<const N: usize>(socket: Fd) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    loop {
        // SAFETY: the kernel writes no more than the array holds.
        let length = unsafe { call(SYS_READ, [socket as usize, address_of(&raw mut bytes), N]) };
        if length != -EINTR as isize {
            return (length == N as isize).then_some(bytes);
        }
    }
}

/// The process at the other end of a Unix socket, or the one that made the pair.
pub fn peer_process(socket: Fd) -> Option<u32> {
    let (mut credentials, mut length) = ([0_u32; 3], 12_u32);
    let pointers = [address_of(&raw mut credentials), address_of(&raw mut length)];
    // SAFETY: the array is a `ucred`, of that length.
    unsafe { call(SYS_GETSOCKOPT, [socket as usize, SOL_SOCKET, SO_PEERCRED, pointers[0], pointers[1]]) };
    Some(credentials[0]).filter(|&pid| pid != 0)
}

fn name(number: usize, socket: Fd) -> Option<SocketAddr> {
    let (mut bytes, mut length) = ([0_u8; 128], 128_u32);
    // SAFETY: the array is a `sockaddr_storage`, of that length.
    unsafe { call(number, [socket as usize, address_of(&raw mut bytes), address_of(&raw mut length)]) };
    internet_address(&bytes)
}

pub fn own_address(socket: Fd) -> Option<SocketAddr> {
    name(SYS_GETSOCKNAME, socket)
}

pub fn peer_address(socket: Fd) -> Option<SocketAddr> {
    name(SYS_GETPEERNAME, socket)
}

/// Reads a `sockaddr_in` or a `sockaddr_in6`.
pub fn internet_address(bytes: &[u8]) -> Option<SocketAddr> {
    let port = u16::from_be_bytes(*bytes.get(2..)?.first_chunk()?);
    match u16::from_ne_bytes(*bytes.first_chunk()?) {
        AF_INET => Some((*bytes.get(4..)?.first_chunk::<4>()?, port).into()),
        AF_INET6 => Some((*bytes.get(8..)?.first_chunk::<16>()?, port).into()),
        _ => None,
    }
}

/// Reads a `sockaddr_un`. An abstract name begins with a NUL.
pub fn unix_path(bytes: &[u8]) -> Option<&[u8]> {
    let path = bytes.strip_prefix(&AF_UNIX.to_ne_bytes())?;
    Some(&path[..path.iter().skip(1).position(|&byte| byte == 0).map_or(path.len(), |end| end + 1)])
}

/// Nagle's algorithm would keep data in the kernel for a real 40 ms, where no loop knows of it. Gives false for a
/// socket that is not TCP.
pub fn send_at_once(socket: Fd) -> bool {
    // SAFETY: the pointer is to an `int`.
    unsafe { call(SYS_SETSOCKOPT, [socket as usize, IPPROTO_TCP, TCP_NODELAY, address_of(&1_i32), 4]) == 0 }
}

/// As against one for datagrams.
pub fn is_a_stream(socket: Fd) -> bool {
    let (mut kind, mut length) = (0_u32, 4_u32);
    let pointers = [address_of(&raw mut kind), address_of(&raw mut length)];
    // SAFETY: both pointers are to an `int`.
    unsafe { call(SYS_GETSOCKOPT, [socket as usize, SOL_SOCKET, SO_TYPE, pointers[0], pointers[1]]) };
    kind == SOCK_STREAM
}

pub fn never_blocks(fd: Fd) -> bool {
    // SAFETY: it takes no pointer.
    let flags = unsafe { call(SYS_FCNTL, [fd as usize, F_GETFL]) };
    flags >= 0 && flags & O_NONBLOCK != 0
}

pub fn unread_bytes(socket: Fd) -> usize {
    let mut count = 0_u32;
    // SAFETY: the pointer is to an `int`.
    unsafe { call(SYS_IOCTL, [socket as usize, FIONREAD, address_of(&raw mut count)]) };
    count as usize
}

pub fn is_broken(socket: Fd) -> bool {
    // No events are asked for, so any that comes is an error or a hang-up.
    let (mut entry, mut no_time) = ([socket, 0], [0_i64; 2]);
    // SAFETY: the arrays are a `pollfd` and a `timespec`.
    unsafe { call(SYS_PPOLL, [address_of(&raw mut entry), 1, address_of(&raw mut no_time)]) == 1 }
}
