//! Polling, and the calls that make what is polled.

use std::ffi::c_int;
use std::net::SocketAddr;
use std::os::fd::RawFd;

use super::{Role, role, threading, with_loop};
use crate::descriptors::{self, Source};
use crate::sys::{self, EPOLL_CTL_ADD, EPOLL_CTL_DEL, EpollEvent};
use crate::{process, threads};

const AF_INET: u16 = 2;
const AF_INET6: u16 = 10;

hook! {
    fn epoll_create1(flags: c_int) -> RawFd, |real| {
        threading::note_new_poll();
        real(flags)
    }
}

hook! {
    fn epoll_ctl(epoll: RawFd, operation: c_int, fd: RawFd, interest: *mut EpollEvent) -> c_int, |real| {
        let result = real(epoll, operation, fd, interest);
        with_loop(|own| match operation {
            EPOLL_CTL_DEL => own.watchers.remove(fd),
            _ if result != 0 => {}
            EPOLL_CTL_ADD => own.watch(epoll, fd, *interest),
            _ => own.watchers.modify(fd, *interest),
        });
        result
    }
}

unsafe fn poll(epoll: RawFd, events: *mut EpollEvent, most: c_int, timeout: c_int) -> Option<c_int> {
    threading::note_no_worker();
    let (count, error) = with_loop(|own| {
        let events = std::slice::from_raw_parts_mut(events, usize::try_from(most).unwrap_or(0));
        (own.poll(epoll, events, timeout), sys::errno())
    })?;
    Some(count.map_or_else(
        || {
            sys::set_errno(error);
            -1
        },
        |count| count as c_int,
    ))
}

hook! {
    fn epoll_wait(epoll: RawFd, events: *mut EpollEvent, most: c_int, timeout: c_int) -> c_int, |real| {
        poll(epoll, events, most, timeout).unwrap_or_else(|| real(epoll, events, most, timeout))
    }
}

hook! {
    /// libuv passes a mask only to keep a profiler's signal from ending a sleep, and none ends this one.
    fn epoll_pwait(epoll: RawFd, events: *mut EpollEvent, most: c_int, timeout: c_int, mask: usize) -> c_int, |real| {
        poll(epoll, events, most, timeout).unwrap_or_else(|| real(epoll, events, most, timeout, mask))
    }
}

fn note(made: &[RawFd], source: Source) {
    if role().is_some() {
        sys::keeping_errno(|| {
            made.iter().filter(|&&fd| fd >= 0).for_each(|&fd| descriptors::note(fd, source))
        });
    }
}

hook! {
    fn eventfd(count: u32, flags: c_int) -> RawFd, |real| {
        let fd = real(count, flags);
        note(&[fd], Source::Wakeup);
        fd
    }
}

hook! {
    /// It would have the inode of an `eventfd` that had its number before.
    fn inotify_init1(flags: c_int) -> RawFd, |real| {
        let fd = real(flags);
        note(&[fd], Source::FileWatch);
        fd
    }
}

hook! {
    fn pipe2(ends: *mut [RawFd; 2], flags: c_int) -> c_int, |real| {
        let result = real(ends, flags);
        note(if result == 0 { &*ends } else { &[] }, Source::Signal);
        result
    }
}

hook! {
    /// The streams of a child are made this way.
    fn socketpair(family: c_int, kind: c_int, protocol: c_int, ends: *mut [RawFd; 2]) -> c_int, |real| {
        let result = real(family, kind, protocol, ends);
        note(if result == 0 { &*ends } else { &[] }, Source::Relative);
        result
    }
}

hook! {
    fn listen(fd: RawFd, backlog: c_int) -> c_int, |real| {
        let result = real(fd, backlog);
        with_loop(|own| (result == 0).then(|| descriptors::note_listener(own.process.memory, fd)));
        result
    }
}

hook! {
    fn accept4(listener: RawFd, address: usize, length: usize, flags: c_int) -> RawFd, |real| {
        let fd = real(listener, address, length, flags);
        if fd >= 0 {
            with_loop(|own| own.watchers.reclassify(listener, descriptors::accepted(own.process.memory, listener, fd)));
        }
        fd
    }
}

hook! {
    fn connect(fd: RawFd, address: *const u8, length: u32) -> c_int, |real| {
        let Some(process) = process::steered().filter(|_| !address.is_null()) else { return real(fd, address, length) };
        let to = internet_address(std::slice::from_raw_parts(address, length as usize));
        if role() == Some(Role::Other) && to.is_some() {
            threads::note_connection();
        }
        descriptors::connecting(process.memory, fd, to, || real(fd, address, length))
    }
}

/// Reads a `sockaddr_in` or a `sockaddr_in6`.
fn internet_address(bytes: &[u8]) -> Option<SocketAddr> {
    let port = u16::from_be_bytes(*bytes.get(2..)?.first_chunk()?);
    match u16::from_ne_bytes(*bytes.first_chunk()?) {
        AF_INET => Some((*bytes.get(4..)?.first_chunk::<4>()?, port).into()),
        AF_INET6 => Some((*bytes.get(8..)?.first_chunk::<16>()?, port).into()),
        _ => None,
    }
}
