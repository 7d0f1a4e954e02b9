//! The calls that change a file's times or read them, and what is logged of writes.

use std::ffi::{CStr, c_char, c_int, c_long};
use std::os::fd::RawFd;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::with_loop;
use crate::clock::WALL_LAG;
use crate::process::{self, Process};
use crate::protocol::log::{Event, NOTES};
use crate::protocol::{SECOND, layout};
use crate::sys::{self, Timespec};
use crate::{file_times, path_times};

const O_WRITABLE: c_int = 3;
const O_CREAT_OR_TRUNC: c_int = 0o1100;

/// The descriptors that were opened for writing by name. It is read in signal handlers, so it has no lock.
static IS_A_FILE: [AtomicBool; 1 << 16] = [const { AtomicBool::new(false) }; 1 << 16];

pub(super) fn wall_time(process: &Process) -> u64 {
    process.latest.load(SeqCst) + process.memory.get(layout::WALL_OFFSET) - WALL_LAG
}

fn changing<T>(change: impl FnOnce() -> T) -> T {
    let Some(process) = process::steered() else { return change() };
    file_times::change(process.memory, wall_time(process), change)
}

/// For a call on a path, which gives a negative number if it fails.
pub(super) unsafe fn touching<T: Copy + Default + PartialOrd>(
    path: usize,
    is_change: bool,
    call: impl FnOnce() -> T,
) -> T {
    let Some(process) = process::steered().filter(|_| path != 0) else { return call() };
    let (path, mut result) = (CStr::from_ptr(path as *const c_char).to_bytes(), T::default());
    let now = is_change.then(|| process.latest.load(SeqCst));
    path_times::touch(process.memory.part(layout::PATH_TIMES), path, now, &process.heard, || {
        result = if is_change { changing(call) } else { call() };
        result >= T::default()
    });
    result
}

pub(super) fn writing<T>(fd: RawFd, write: impl FnOnce() -> T) -> T {
    let Some(flag) = IS_A_FILE.get(fd as usize).filter(|flag| flag.load(Relaxed)) else { return write() };
    let is_still =
        sys::keeping_errno(|| sys::as_file(fd, |file| file.metadata().is_ok_and(|it| it.is_file())));
    flag.store(is_still, Relaxed);
    if is_still { changing(write) } else { write() }
}

unsafe fn opening(path: usize, flags: c_int, open: impl FnOnce() -> RawFd) -> RawFd {
    let fd = touching(path, flags & O_CREAT_OR_TRUNC != 0, open);
    if let Some(flag) = process::steered().and(IS_A_FILE.get(fd as usize)) {
        flag.store(flags & O_WRITABLE != 0, Relaxed);
    }
    fd
}

// Both are variadic in C, as `syscall` is.
hook!(fn open(path: usize, flags: c_int, mode: u32) -> RawFd, |real| opening(path, flags, || real(path, flags, mode)));
hook!(fn open64(path: usize, flags: c_int, mode: u32) -> RawFd, |real| opening(path, flags, || real(path, flags, mode)));

/// Each of these takes only whole numbers and pointers, which are passed on in the registers that they came in.
macro_rules! pass_on {
    ($($name:ident)*, |$first:ident, $call:ident| $body:expr) => {$(
        hook!(fn $name($first: usize, b: usize, c: usize, d: usize) -> isize, |real| {
            let $call = || real($first, b, c, d);
            $body
        });
    )*};
}

hook!(fn access(path: usize, mode: c_int) -> c_int, |real| touching(path, false, || real(path, mode)));

macro_rules! changes_path {
    ($($name:ident($first:ident, $second:ident) at $path:ident,)*) => {$(
        hook!(fn $name($first: usize, $second: usize) -> c_int, |real| touching($path, true, || real($first, $second)));
    )*};
}

changes_path! {
    mkdir(path, mode) at path,
    rmdir(path, unused) at path,
    unlink(path, unused) at path,
    rename(from, to) at to,
    link(from, to) at to,
    symlink(from, to) at to,
}

pass_on!(mkdtemp chmod fchmod chown fchown lchown, |a, call| changing(call));
pass_on!(ftruncate ftruncate64, |a, call| changing(call));
pass_on!(writev pwrite pwrite64 pwritev pwritev64 sendfile sendfile64, |fd, call| writing(fd as RawFd, call));

fn setting_times(times: Option<&[Timespec; 2]>, set: impl FnOnce() -> c_int) -> c_int {
    if let Some((process, times)) = process::steered().zip(times) {
        times.iter().for_each(|time| file_times::note_set(process.memory, time.time()));
    }
    changing(set)
}

hook! {
    fn utimensat(folder: RawFd, path: usize, times: *const [Timespec; 2], flags: c_int) -> c_int, |real| {
        setting_times(times.as_ref(), || real(folder, path, times, flags))
    }
}

hook! {
    fn futimens(fd: RawFd, times: *const [Timespec; 2]) -> c_int, |real| {
        setting_times(times.as_ref(), || real(fd, times))
    }
}

hook! {
    fn write(fd: RawFd, bytes: *const u8, length: usize) -> isize, |real| {
        let log = |event, length| with_loop(|own| own.log(event, std::slice::from_raw_parts(bytes, length)));
        if fd == NOTES && length > 0 && log(Event::Note, length).is_some() {
            return length as isize;
        }
        let written = writing(fd, || real(fd, bytes, length));
        if matches!(fd, 1 | 2) && written > 0 {
            log(Event::Output, written as usize);
        }
        written
    }
}

/// Where a `statx` has its four times.
#[repr(C)]
pub(super) struct Statx {
    before: [u8; 64],
    stamps: [Stamp; 4],
}

#[repr(C)]
struct Stamp {
    seconds: i64,
    nanoseconds: u32,
    reserved: u32,
}

pub(super) unsafe fn after_statx(process: &Process, result: c_long, statx: *mut Statx) -> c_long {
    for stamp in statx.as_mut().filter(|_| result == 0).into_iter().flat_map(|statx| &mut statx.stamps) {
        if let Some(real) = u64::try_from(stamp.seconds).ok().and_then(|seconds| seconds.checked_mul(SECOND))
        {
            let real = real.saturating_add(stamp.nanoseconds.into());
            let time = file_times::to_virtual(process.memory, real, wall_time(process));
            (stamp.seconds, stamp.nanoseconds) = ((time / SECOND) as i64, (time % SECOND) as u32);
        }
    }
    result
}
