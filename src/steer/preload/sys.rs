//! Safe calls into the C library, past this library's own definitions.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_long, c_void};
use std::fs::File;
use std::mem::ManuallyDrop;
use std::net::TcpStream;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::AtomicU64;

use crate::protocol::{NEVER, SECOND};

pub const CLOCK_REALTIME: c_int = 0;
pub const CLOCK_MONOTONIC: c_int = 1;
pub const CLOCK_REALTIME_COARSE: c_int = 5;
pub const CLOCK_MONOTONIC_COARSE: c_int = 6;
pub const EPOLL_CTL_ADD: c_int = 1;
pub const EPOLL_CTL_DEL: c_int = 2;
const POLLIN: i16 = 1;
const POLLERR_OR_HUP: i16 = 8 | 16;
const F_DUPFD_CLOEXEC: c_int = 1030;
const SOL_SOCKET: c_int = 1;
const SO_PEERCRED: c_int = 17;
const PROT_READ_AND_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;
const SIGKILL: c_int = 9;
/// Above the descriptors that most programs use, so that theirs keep their numbers.
const HIGH_DESCRIPTOR: c_int = 900;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Timespec {
    seconds: i64,
    nanoseconds: i64,
}

impl Timespec {
    pub fn of(time: u64) -> Self {
        Self { seconds: (time / SECOND) as i64, nanoseconds: (time % SECOND) as i64 }
    }

    pub fn time(self) -> u64 {
        (self.seconds.max(0) as u64).saturating_mul(SECOND).saturating_add(self.nanoseconds as u64)
    }
}

#[repr(C)]
#[cfg_attr(target_arch = "x86_64", repr(packed))]
#[derive(Clone, Copy, Default)]
pub struct EpollEvent {
    pub events: u32,
    /// libuv puts the descriptor here.
    pub data: u64,
}

#[repr(C)]
struct PollFd(RawFd, i16, i16);

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlvsym(handle: *mut c_void, name: *const c_char, version: *const c_char) -> *mut c_void;
    fn ppoll(fds: *mut PollFd, count: usize, timeout: *const Timespec, mask: *const c_void) -> c_int;
    fn fcntl(fd: RawFd, command: c_int, ...) -> c_int;
    fn getsockopt(fd: RawFd, level: c_int, name: c_int, value: *mut c_void, length: *mut u32) -> c_int;
    fn mmap(
        at: *mut c_void,
        length: usize,
        access: c_int,
        flags: c_int,
        fd: RawFd,
        offset: i64,
    ) -> *mut c_void;
    safe fn kill(pid: c_int, signal: c_int) -> c_int;
    safe fn __errno_location() -> *mut c_int;
}

/// The definition that this library hides. `dlsym` alone may give one that is kept for very old programs.
pub fn next_definition(name: &CStr) -> *mut c_void {
    let next = std::ptr::without_provenance_mut(usize::MAX);
    let version = if name.to_bytes().starts_with(b"posix_spawn") { c"GLIBC_2.15" } else { c"GLIBC_2.3.2" };
    // SAFETY: the handle is `RTLD_NEXT`, and both strings end in a NUL.
    unsafe {
        let versioned = dlvsym(next, name.as_ptr(), version.as_ptr());
        if versioned.is_null() { dlsym(next, name.as_ptr()) } else { versioned }
    }
}

/// Gives the C library's function of that name and type. It must be used in an `unsafe` block.
macro_rules! real {
    ($name:ident: fn($($parameter:ty),*) -> $result:ty) => {{
        use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
        const NAME: &std::ffi::CStr =
            match std::ffi::CStr::from_bytes_with_nul(concat!(stringify!($name), "\0").as_bytes()) {
                Ok(name) => name,
                Err(_) => unreachable!(),
            };
        static ADDRESS: AtomicPtr<std::ffi::c_void> = AtomicPtr::new(std::ptr::null_mut());
        if ADDRESS.load(Relaxed).is_null() {
            ADDRESS.store($crate::sys::next_definition(NAME), Relaxed);
        }
        std::mem::transmute::<*mut std::ffi::c_void, unsafe extern "C" fn($($parameter),*) -> $result>(
            ADDRESS.load(Relaxed),
        )
    }};
}
#[cfg(not(test))]
pub(crate) use real;

/// The major version of V8 and the version of libuv, if this process is Node.
pub fn node_versions() -> Option<(u32, u32)> {
    // SAFETY: a null handle is `RTLD_DEFAULT`. The two functions have these types, and return constants.
    unsafe {
        let find = |name: &CStr| Some(dlsym(std::ptr::null_mut(), name.as_ptr())).filter(|at| !at.is_null());
        find(c"_ZN4node5StartEiPPc")?;
        let v8: extern "C" fn() -> *const c_char = std::mem::transmute(find(c"_ZN2v82V810GetVersionEv")?);
        let libuv: extern "C" fn() -> u32 = std::mem::transmute(find(c"uv_version")?);
        Some((CStr::from_ptr(v8()).to_str().ok()?.split('.').next()?.parse().ok()?, libuv()))
    }
}

pub fn read_clock(clock: c_int) -> u64 {
    let mut time = Timespec::default();
    // SAFETY: the pointer is to a `timespec`.
    unsafe { real!(clock_gettime: fn(c_int, *mut Timespec) -> c_int)(clock, &raw mut time) };
    time.time()
}

pub fn real_time() -> u64 {
    read_clock(CLOCK_MONOTONIC)
}

pub fn processor_time(thread: u32) -> u64 {
    // Linux's encoding of a thread's clock.
    read_clock((!(thread as c_int) << 3) | 6)
}

pub fn thread_id() -> u32 {
    const GETTID: c_long = if cfg!(target_arch = "x86_64") { 186 } else { 178 };
    // SAFETY: this call has no arguments.
    unsafe { real!(syscall: fn(c_long) -> c_long)(GETTID) as u32 }
}

/// Whether a thread of this process is computing, or waiting for a processor or a disk.
pub fn is_running(thread: u32) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/self/task/{thread}/stat")).unwrap_or_default();
    stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with(['R', 'D']))
}

/// Waits until one of them can be read, and tells which can. A negative descriptor is left out.
pub fn wait_for<const N: usize>(descriptors: [RawFd; N], timeout: u64) -> [bool; N] {
    poll(descriptors, timeout).map(|events| events != 0)
}

pub fn nap(length: u64) {
    wait_for([], length);
}

pub fn is_broken(socket: RawFd) -> bool {
    poll([socket], 0)[0] & POLLERR_OR_HUP != 0
}

fn poll<const N: usize>(descriptors: [RawFd; N], timeout: u64) -> [i16; N] {
    let (mut all, length) = (descriptors.map(|fd| PollFd(fd, POLLIN, 0)), Timespec::of(timeout));
    let length = if timeout == NEVER { std::ptr::null() } else { &raw const length };
    // SAFETY: the array has `N` entries, and the other pointers may be null.
    unsafe { ppoll(all.as_mut_ptr(), N, length, std::ptr::null()) };
    all.map(|PollFd(_, _, events)| events)
}

/// Gives how many are ready now, or `None` with `errno` set.
pub fn epoll_now(epoll: RawFd, events: &mut [EpollEvent]) -> Option<usize> {
    // SAFETY: the kernel writes no more events than the slice holds.
    let count = unsafe {
        let wait = real!(epoll_wait: fn(RawFd, *mut EpollEvent, c_int, c_int) -> c_int);
        wait(epoll, events.as_mut_ptr(), events.len() as c_int, 0)
    };
    usize::try_from(count).ok()
}

pub fn epoll_control(epoll: RawFd, operation: c_int, fd: RawFd, mut event: EpollEvent) {
    // SAFETY: the pointer is to an `epoll_event`.
    unsafe {
        real!(epoll_ctl: fn(RawFd, c_int, RawFd, *mut EpollEvent) -> c_int)(
            epoll,
            operation,
            fd,
            &raw mut event,
        )
    };
}

pub fn out_of_the_way(stream: UnixStream) -> UnixStream {
    // SAFETY: a descriptor that `fcntl` returns is new, and so has no other owner.
    unsafe {
        match fcntl(stream.as_raw_fd(), F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR) {
            ..0 => stream,
            fd => UnixStream::from_raw_fd(fd),
        }
    }
}

/// The process at the other end of a Unix socket, or the one that made the pair.
pub fn peer_process(socket: RawFd) -> Option<u32> {
    let (mut credentials, mut length) = ([0_u32; 3], 12);
    // SAFETY: the array is a `ucred`, of that length.
    unsafe { getsockopt(socket, SOL_SOCKET, SO_PEERCRED, credentials.as_mut_ptr().cast(), &raw mut length) };
    Some(credentials[0]).filter(|&pid| pid != 0)
}

pub fn as_file<T>(fd: RawFd, look: impl FnOnce(&File) -> T) -> T {
    // SAFETY: it is never closed here.
    look(&ManuallyDrop::new(unsafe { File::from_raw_fd(fd) }))
}

pub fn as_tcp<T>(fd: RawFd, look: impl FnOnce(&TcpStream) -> T) -> T {
    // SAFETY: it is never closed here, and a call on any other kind of descriptor only fails.
    look(&ManuallyDrop::new(unsafe { TcpStream::from_raw_fd(fd) }))
}

pub fn map_shared(file: &File, words: usize) -> Option<&'static [AtomicU64]> {
    file.metadata().ok().filter(|metadata| metadata.len() == 8 * words as u64)?;
    // SAFETY: the file is that long, the mapping is never removed, and every process uses it as atomics.
    unsafe {
        let at = mmap(std::ptr::null_mut(), 8 * words, PROT_READ_AND_WRITE, MAP_SHARED, file.as_raw_fd(), 0);
        (at.addr() != usize::MAX).then(|| std::slice::from_raw_parts(at.cast(), words))
    }
}

/// Only while the process has one thread.
pub fn set_variable(name: &str, value: &str) {
    // SAFETY: this is called from the library's constructor, before Node starts any thread.
    unsafe { if value.is_empty() { std::env::remove_var(name) } else { std::env::set_var(name, value) } }
}

pub fn process_exists(pid: u32) -> bool {
    kill(pid as c_int, 0) == 0
}

pub fn end_this_process() {
    kill(std::process::id() as c_int, SIGKILL);
}

pub fn errno() -> c_int {
    std::io::Error::last_os_error().raw_os_error().unwrap_or(0)
}

pub fn set_errno(number: c_int) {
    // SAFETY: each thread has its own, for as long as it lives.
    unsafe { *__errno_location() = number };
}

/// Does the library's own work unseen by a caller that looks at `errno`.
pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    let (number, result) = (errno(), work());
    set_errno(number);
    result
}
