//! Polling, and the calls that make what is polled.

use core::ffi::c_int;

use super::{files, steered_thread, threading, with_loop};
use crate::descriptors::{self, Sink, Source};
use crate::libuv::{self, Assumption};
use crate::sys::numbers::{EINPROGRESS, EPOLL_CTL_ADD, EPOLL_CTL_DEL};
use crate::sys::{self, EpollEvent, Fd};
use crate::{process, run};

hook! {
    fn epoll_create1(flags: c_int) -> Fd, |real| {
        steered_thread().inspect(|thread| thread.habits.note_new_poll());
        with_loop(|own| own.note_new_poll());
        real(flags)
    }
}

hook! {
    fn epoll_ctl(epoll: Fd, operation: c_int, fd: Fd, interest: *mut EpollEvent) -> c_int, |real, caller in "r8" "x4"| {
        let result = real(epoll, operation, fd, interest);
        if libuv::is_in_libuv(caller) {
            with_loop(|own| match operation {
                EPOLL_CTL_DEL => own.watchers.remove(fd),
                _ if result != 0 => {}
                EPOLL_CTL_ADD => own.watch(epoll, fd, *interest),
                _ => own.watchers.modify(fd, *interest),
            });
        }
        result
    }
}

/// An addon's own poll is left alone.
unsafe fn poll(
    caller: usize,
    epoll: Fd,
    events: *mut EpollEvent,
    most: c_int,
    timeout: c_int,
) -> Option<c_int> {
    let thread = steered_thread().filter(|_| libuv::is_in_libuv(caller))?;
    libuv::note(Assumption::Epoll);
    threading::note_poll(thread);
    let events = core::slice::from_raw_parts_mut(events, usize::try_from(most).ok()?);
    Some(
        with_loop(|own| own.poll(epoll, events, timeout, &thread.habits))?
            .map_or_else(sys::fail, |count| count as c_int),
    )
}

hook! {
    fn epoll_wait(epoll: Fd, events: *mut EpollEvent, most: c_int, timeout: c_int) -> c_int, |real, caller in "r8" "x4"| {
        poll(caller, epoll, events, most, timeout).unwrap_or_else(|| real(epoll, events, most, timeout))
    }
}

hook! {
    /// libuv passes a mask only to keep a profiler's signal from ending a sleep, and none ends this one.
    fn epoll_pwait(epoll: Fd, events: *mut EpollEvent, most: c_int, timeout: c_int, mask: usize) -> c_int, |real, caller in "r9" "x5"| {
        poll(caller, epoll, events, most, timeout).unwrap_or_else(|| real(epoll, events, most, timeout, mask))
    }
}

fn note(made: &[Fd], source: Source, sink: Sink) {
    for &fd in made.iter().filter(|&&fd| fd >= 0 && process::steered().is_some()) {
        descriptors::note(fd, source);
        sink.set(fd);
    }
}

hook! {
    fn eventfd(count: u32, flags: c_int) -> Fd, |real| {
        let fd = real(count, flags);
        let thread = steered_thread().map_or(0, |thread| thread.id);
        note(&[fd], Source::Wakeup, Sink::Wakeup { thread, has_message: false });
        fd
    }
}

hook! {
    /// It would have the inode of an `eventfd` that had its number before.
    fn inotify_init1(flags: c_int) -> Fd, |real| {
        let fd = real(flags);
        note(&[fd], Source::FileWatch, Sink::Stream);
        fd
    }
}

hook! {
    fn pipe2(ends: *mut [Fd; 2], flags: c_int) -> c_int, |real, caller in "rdx" "x2"| {
        let result = real(ends, flags);
        note(if result == 0 && libuv::is_in_libuv(caller) { &*ends } else { &[] }, Source::Signal, Sink::Signal);
        result
    }
}

hook! {
    /// The streams of a child are made this way.
    fn socketpair(family: c_int, kind: c_int, protocol: c_int, ends: *mut [Fd; 2]) -> c_int, |real| {
        let result = real(family, kind, protocol, ends);
        note(if result == 0 { &*ends } else { &[] }, Source::Relative, Sink::Stream);
        with_loop(|own| (result == 0).then(|| own.origins.note_stream_of_a_child((*ends)[0])));
        result
    }
}

hook! {
    fn bind(fd: Fd, address: *const u8, length: u32) -> c_int, |real| {
        let result = real(fd, address, length);
        with_loop(|own| own.origins.note_socket(fd));
        with_loop(|_| (result == 0).then(|| descriptors::note_bound(fd, core::slice::from_raw_parts(address, length as usize))));
        result
    }
}

hook! {
    fn listen(fd: Fd, backlog: c_int) -> c_int, |real| {
        let result = real(fd, backlog);
        with_loop(|own| (result == 0).then(|| descriptors::note_listener(own.process.memory, fd)));
        result
    }
}

hook! {
    fn accept4(listener: Fd, address: usize, length: usize, flags: c_int) -> Fd, |real| {
        let fd = real(listener, address, length, flags);
        if fd >= 0 {
            with_loop(|own| own.origins.note_accepted(fd));
            with_loop(|own| own.watchers.reclassify(listener, descriptors::accepted(own.process.memory, listener, fd)));
        }
        fd
    }
}

hook! {
    fn connect(fd: Fd, address: *const u8, length: u32) -> c_int, |real| {
        let call = || real(fd, address, length);
        let Some(run) = run::current().filter(|_| !address.is_null()) else { return call() };
        let (memory, address) = (run.memory, core::slice::from_raw_parts(address, length as usize));
        let wait = || descriptors::wait_out_skipped_time(memory, address);
        if process::steered().is_none() {
            wait();
            let result = call();
            let is_under_way = result == 0 || sys::errno() == EINPROGRESS;
            let scope = run.parent.and_then(|parent| memory.scope_handed_to(parent.name_of_child));
            if let Some(scope) = scope.filter(|_| is_under_way && !descriptors::is_steered_address(memory, address)) {
                memory.note_talk_to_the_outside(scope);
            }
            return result;
        }
        with_loop(|own| own.origins.note_socket(fd));
        if !descriptors::is_steered_address(memory, address) {
            with_loop(|_| wait()).unwrap_or_else(wait);
        }
        files::waking(|| descriptors::connecting(memory, fd, address, call))
    }
}
