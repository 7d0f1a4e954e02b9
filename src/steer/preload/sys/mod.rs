//! Safe calls into Linux. They go past the C library, so they leave `errno` alone and come back to no hook.

#![allow(unsafe_code)]

#[cfg(preloaded)]
mod heap;
pub mod lock;
pub mod numbers;
pub mod sockets;
pub mod symbols;

use alloc::format;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_int};
use core::sync::atomic::AtomicU32;

use crate::protocol::{NEVER, SECOND};
use numbers::*;
pub(crate) use symbols::real;

pub type Fd = c_int;

/// Gives a negative error number if it fails.
unsafe fn call<const N: usize>(number: usize, arguments: [usize; N]) -> isize {
    let [a, b, c, d, e, f] = core::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
    let result;
    // SAFETY: this is the kernel's calling convention. The caller answers for the call.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!("syscall", inlateout("rax") number => result, in("rdi") a, in("rsi") b, in("rdx") c,
            in("r10") d, in("r8") e, in("r9") f, lateout("rcx") _, lateout("r11") _, options(nostack));
        #[cfg(target_arch = "aarch64")]
        core::arch::asm!("svc 0", in("x8") number, inlateout("x0") a => result, in("x1") b, in("x2") c, in("x3") d,
            in("x4") e, in("x5") f, options(nostack));
    }
    result
}

fn address_of<T: ?Sized>(pointer: *const T) -> usize {
    pointer.cast::<u8>().expose_provenance()
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Timespec {
    pub seconds: i64,
    pub nanoseconds: i64,
}

impl Timespec {
    pub fn of(time: u64) -> Self {
        Self { seconds: (time / SECOND) as i64, nanoseconds: (time % SECOND) as i64 }
    }

    /// `None` for one that is before 1970, too far off, or no time at all.
    pub fn time(self) -> Option<u64> {
        let nanoseconds = u64::try_from(self.nanoseconds).ok().filter(|&part| part < SECOND)?;
        u64::try_from(self.seconds).ok()?.checked_mul(SECOND)?.checked_add(nanoseconds)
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

/// The C library's own function is used, since that needs no system call.
pub fn read_clock(clock: c_int) -> u64 {
    let mut time = Timespec::default();
    // SAFETY: the pointer is to a `timespec`.
    unsafe { real!(last clock_gettime: fn(c_int, *mut Timespec) -> c_int)(clock, &raw mut time) };
    time.time().unwrap_or(0)
}

pub fn real_time() -> u64 {
    read_clock(CLOCK_MONOTONIC)
}

pub fn processor_time(thread: u32) -> u64 {
    // Linux's encoding of a thread's clock.
    let (clock, mut time) = ((!(thread as c_int) << 3) | 6, Timespec::default());
    // SAFETY: the pointer is to a `timespec`.
    unsafe { call(SYS_CLOCK_GETTIME, [clock as usize, address_of(&raw mut time)]) };
    time.time().unwrap_or(0)
}

fn id(number: usize) -> u32 {
    // SAFETY: these calls have no arguments.
    unsafe { call(number, []) as u32 }
}

pub fn thread_id() -> u32 {
    id(SYS_GETTID)
}

pub fn process_id() -> u32 {
    id(SYS_GETPID)
}

pub fn parent_id() -> u32 {
    id(SYS_GETPPID)
}

pub fn open(path: &CStr, flags: usize) -> Option<Fd> {
    // SAFETY: the path ends in a NUL.
    let fd = unsafe { call(SYS_OPENAT, [AT_FDCWD, address_of(path), flags | O_CLOEXEC]) };
    (fd >= 0).then_some(fd as Fd)
}

/// Only for a descriptor that this library has opened.
pub fn close(fd: Fd) {
    // SAFETY: it has no pointers.
    unsafe { call(SYS_CLOSE, [fd as usize]) };
}

/// The path must end in a NUL.
pub fn read_file(path: &str) -> Option<Vec<u8>> {
    let fd = open(CStr::from_bytes_with_nul(path.as_bytes()).ok()?, O_RDONLY)?;
    let (mut bytes, mut part) = (Vec::new(), [0_u8; 512]);
    // SAFETY: the kernel writes no more than the array holds.
    while let length @ 1.. = unsafe { call(SYS_READ, [fd as usize, address_of(&raw mut part), part.len()]) } {
        bytes.extend(&part[..length as usize]);
    }
    close(fd);
    Some(bytes)
}

/// Whether a thread of this process is computing, or waiting for a processor or a disk. `None` once it has ended.
pub fn is_running(thread: u32) -> Option<bool> {
    let stat = read_file(&format!("/proc/self/task/{thread}/stat\0"))?;
    Some(b"RD".contains(stat.rsplit(|&byte| byte == b')').next()?.get(1)?))
}

#[derive(Clone, Copy)]
pub struct Stat {
    pub device: u64,
    pub inode: u64,
    /// The bits of its mode that tell a file from a socket or a pipe.
    pub kind: u32,
    pub modified: u64,
}

fn stat_at(folder: usize, path: &CStr, flags: usize) -> Option<Stat> {
    let mut words = [0_u64; 18];
    // SAFETY: the array is as large as a `stat`, and the path ends in a NUL.
    let result =
        unsafe { call(SYS_NEWFSTATAT, [folder, address_of(path), address_of(&raw mut words), flags]) };
    (result == 0).then(|| Stat {
        device: words[0],
        inode: words[1],
        kind: words[WORD_OF_MODE] as u32 & S_IFMT,
        modified: words[WORD_OF_STAT_TIMES + 2]
            .wrapping_mul(SECOND)
            .wrapping_add(words[WORD_OF_STAT_TIMES + 3]),
    })
}

pub fn stat(fd: Fd) -> Option<Stat> {
    stat_at(fd as usize, c"", AT_EMPTY_PATH)
}

/// The path must end in a NUL.
pub fn stat_path(path: &str) -> Option<Stat> {
    stat_at(AT_FDCWD, CStr::from_bytes_with_nul(path.as_bytes()).ok()?, 0)
}

/// Gives a file the stamp that a change gets now, and tells what that is.
pub fn touch(path: &CStr) -> Option<u64> {
    // SAFETY: the path ends in a NUL, and no times are given.
    (unsafe { call(SYS_UTIMENSAT, [AT_FDCWD, address_of(path), 0, 0]) } == 0).then_some(())?;
    Some(stat_at(AT_FDCWD, path, 0)?.modified)
}

/// The number of the one that this thread runs on.
pub fn processor() -> u32 {
    // SAFETY: it has no arguments.
    unsafe { real!(sched_getcpu: fn() -> u32)() }
}

pub fn yield_processor() {
    // SAFETY: it has no arguments.
    unsafe { call(SYS_SCHED_YIELD, []) };
}

/// A signal may end it early.
pub fn nap(length: u64) {
    let mut length = Timespec::of(length);
    // SAFETY: there are no descriptors, and the pointer is to a `timespec`.
    unsafe { call(SYS_PPOLL, [0, 0, address_of(&raw mut length)]) };
}

/// Sleeps while the word has that value, for at most `longest`. Tells whether that has run out.
pub fn wait_while(word: &AtomicU32, value: u32, longest: u64) -> bool {
    let length = Timespec::of(longest);
    let length = if longest == NEVER { 0 } else { address_of(&raw const length) };
    // SAFETY: both pointers are valid for the call.
    unsafe {
        call(SYS_FUTEX, [address_of(word), FUTEX_WAIT | FUTEX_PRIVATE, value as usize, length])
            == -ETIMEDOUT as isize
    }
}

pub fn wake_all(word: &AtomicU32) {
    // SAFETY: the word is not touched.
    unsafe { call(SYS_FUTEX, [address_of(word), FUTEX_WAKE | FUTEX_PRIVATE, i32::MAX as usize]) };
}

/// Gives how many are ready now, or an error number.
pub fn epoll_now(epoll: Fd, events: &mut [EpollEvent]) -> Result<usize, c_int> {
    // SAFETY: the kernel writes no more events than the slice holds.
    let count =
        unsafe { call(SYS_EPOLL_PWAIT, [epoll as usize, address_of(events.as_mut_ptr()), events.len()]) };
    usize::try_from(count).map_err(|_| -count as c_int)
}

pub fn epoll_control(epoll: Fd, operation: c_int, fd: Fd, event: EpollEvent) {
    // SAFETY: the pointer is to an `epoll_event`.
    unsafe {
        call(SYS_EPOLL_CTL, [epoll as usize, operation as usize, fd as usize, address_of(&raw const event)])
    };
}

/// Fresh memory with no file, or a part of a file that is shared.
fn map(length: usize, file: Option<(Fd, usize)>) -> Option<*mut u8> {
    let (flags, (fd, offset)) =
        (if file.is_some() { MAP_SHARED } else { MAP_PRIVATE_ANONYMOUS }, file.unwrap_or((-1, 0)));
    // SAFETY: the kernel picks a place that is free.
    let start = unsafe { call(SYS_MMAP, [0, length, PROT_READ_AND_WRITE, flags, fd as usize, offset]) };
    (start > 0).then(|| core::ptr::with_exposed_provenance_mut(start as usize))
}

/// Types that are all atomics, for which zeros are valid.
pub trait Shared {
    const AT: usize;
}

impl Shared for crate::protocol::memory::Memory {
    const AT: usize = crate::protocol::memory::MEMORY_AT;
}

impl Shared for crate::protocol::memory::Journal {
    const AT: usize = crate::protocol::memory::JOURNAL_AT;
}

/// `library` is the file of the run, from which this library was loaded.
pub fn map_shared<T: Shared>(library: &CStr) -> Option<&'static T> {
    let fd = open(library, O_RDWR)?;
    let start = map(size_of::<T>(), Some((fd, T::AT)));
    close(fd);
    // SAFETY: evloop has made the file that long, and the mapping is never removed.
    start.map(|start| unsafe { &*start.cast() })
}

/// Zeroed words that come from no heap, so they can be used between `fork` and `exec`.
pub fn with_scratch<T>(words: usize, work: impl FnOnce(Option<&mut [usize]>) -> T) -> T {
    let Some(start) = map(8 * words, None) else { return work(None) };
    // SAFETY: the mapping is that long and new, and nothing refers to it once `work` has returned.
    unsafe {
        let result = work(Some(core::slice::from_raw_parts_mut(start.cast(), words)));
        call(SYS_MUNMAP, [address_of(start), 8 * words]);
        result
    }
}

/// Runs `work` in a copy of this process, which must have one thread. `None` if it gave no answer in five seconds.
pub fn in_a_child(work: impl FnOnce() -> u8) -> Option<u8> {
    let (timer, mut status) = ([0_i64, 0, 5, 0], 0_i32);
    // SAFETY: with one thread, the child may do anything. The pointers are to an `itimerval` and an `int`.
    unsafe {
        let pid = real!(fork: fn() -> c_int)();
        if pid == 0 {
            call(SYS_SETITIMER, [0, address_of(&raw const timer)]);
            call(SYS_EXIT_GROUP, [work().into()]);
        }
        let has_ended = pid > 0 && call(SYS_WAIT4, [pid as usize, address_of(&raw mut status)]) > 0;
        (has_ended && status & 0x7F == 0).then_some((status >> 8) as u8)
    }
}

unsafe extern "C" {
    safe fn __errno_location() -> *mut c_int;
    pub static mut environ: *const *const c_char;
}

pub fn errno() -> c_int {
    // SAFETY: each thread has its own, for as long as it lives.
    unsafe { *__errno_location() }
}

/// Gives -1, as a function of the C library that fails does.
pub fn fail<T: From<i8>>(number: c_int) -> T {
    // SAFETY: as in `errno`.
    unsafe { *__errno_location() = number };
    T::from(-1)
}

/// The entries of a list that ends in a null pointer, as an environment does.
pub unsafe fn entries<'a>(list: *const *const c_char) -> impl Iterator<Item = &'a CStr> + Clone {
    // SAFETY: the caller answers for the list, and it is not read past its end.
    let entry = move |index: usize| unsafe {
        list.as_ref().and_then(|_| (*list.add(index)).as_ref()).map(|it| CStr::from_ptr(it))
    };
    (0..).map_while(entry)
}

pub fn value_of<'a>(entry: &'a CStr, name: &str) -> Option<&'a [u8]> {
    entry.to_bytes().strip_prefix(name.as_bytes())?.strip_prefix(b"=")
}

/// As with `getenv`, no other thread may change the environment meanwhile.
pub fn variable(name: &str) -> Option<&'static [u8]> {
    // SAFETY: nothing changes the environment meanwhile, and the C library frees no entry.
    unsafe { entries(environ).find_map(|entry| value_of(entry, name)) }
}

/// As for `variable`. An empty value removes it.
pub fn set_variable(name: &str, value: &[u8]) {
    let [name, value] = [name.as_bytes(), value].map(|text| [text, b"\0"].concat());
    // SAFETY: both end in a NUL.
    unsafe {
        match value.len() {
            1 => real!(unsetenv: fn(*const u8) -> c_int)(name.as_ptr()),
            _ => real!(setenv: fn(*const u8, *const u8, c_int) -> c_int)(name.as_ptr(), value.as_ptr(), 1),
        }
    };
}
