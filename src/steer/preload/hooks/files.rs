//! The calls that change a file's times or read them, and writes to any descriptor.

use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_int};
use core::sync::atomic::Ordering::SeqCst;

use super::{blocking, steered_thread, with_loop};
use crate::descriptors::{self, Sink};
use crate::protocol::log::Level;
use crate::protocol::note::{NOTES, Status};
use crate::sys::numbers::{CLOCK_REALTIME, EAGAIN, S_IFREG, WORD_OF_STAT_TIMES, WORD_OF_STATX_TIMES};
use crate::sys::{self, Fd, Timespec};
use crate::thread::Role;
use crate::{files, process, run, touched};

const O_WRITABLE: c_int = 3;
const O_CREAT_OR_TRUNC: c_int = 0o1100;

/// Whether a hunt wants to know what this call works on.
fn is_logged_job() -> bool {
    process::steered().is_some_and(|process| process.logs(Level::Choices))
        && super::role() == Some(Role::Pool)
}

unsafe fn touching<T>(path: usize, call: impl FnOnce() -> T) -> T {
    if path != 0 && is_logged_job() {
        touched::note_path(CStr::from_ptr(path as *const c_char).to_bytes());
    }
    call()
}

fn touching_open<T>(fd: Fd, call: impl FnOnce() -> T) -> T {
    if matches!(Sink::of(fd), Sink::File | Sink::ReadOnlyFile) && is_logged_job() {
        touched::note_descriptor(fd);
    }
    call()
}

fn changing<T>(change: impl FnOnce() -> T) -> T {
    let Some(process) = process::steered() else { return change() };
    with_loop(|_| ());
    files::change(process.memory, change)
}

/// A program that is about to be woken may change a file at once.
pub(super) fn waking<T>(wake: impl FnOnce() -> T) -> T {
    if let Some(process) = process::steered().filter(|process| process.memory.has_readers.load(SeqCst)) {
        files::prepare(process.memory);
    }
    let result = blocking(wake);
    process::note_write();
    result
}

pub(super) unsafe fn looking_at<T>(path: usize, call: impl FnOnce() -> T) -> T {
    if path != 0 {
        with_loop(|own| own.note_look_at(CStr::from_ptr(path as *const c_char).to_bytes()));
    }
    touching(path, call)
}

pub(super) fn writing<T>(fd: Fd, write: impl FnOnce() -> T) -> T {
    if process::steered().is_none() {
        return write();
    }
    match Sink::of(fd) {
        Sink::File if sys::stat(fd).is_some_and(|stat| stat.kind == S_IFREG) => {
            touching_open(fd, || changing(write))
        }
        Sink::Signal => write(),
        Sink::Wakeup { thread, .. } => {
            if steered_thread().is_some_and(|own| own.role.get() == Role::Loop && own.id != thread) {
                with_loop(|_| ());
                Sink::Wakeup { thread, has_message: true }.set(fd);
                process::note_waking();
            }
            write()
        }
        _ => waking(write),
    }
}

pub(super) fn closing<T>(fd: Fd, close: impl FnOnce() -> T) -> T {
    if process::steered().is_none() {
        return close();
    }
    let sink = Sink::of(fd);
    if matches!(sink, Sink::Wakeup { thread, .. } if steered_thread().is_some_and(|own| own.id == thread)) {
        with_loop(|own| own.stall_before_ending());
    }
    if sink == Sink::Stream {
        with_loop(|own| own.forget_pieces(fd));
    }
    descriptors::note_closed(fd);
    if sink == Sink::Stream { waking(close) } else { close() }
}

hook!(fn close(fd: Fd) -> c_int, |real| closing(fd, || real(fd)));

unsafe fn opening(path: usize, flags: c_int, open: impl FnOnce() -> Fd) -> Fd {
    if process::steered().is_none() {
        return open();
    }
    let fd = blocking(|| {
        if flags & O_CREAT_OR_TRUNC != 0 { touching(path, || changing(open)) } else { looking_at(path, open) }
    });
    (if flags & O_WRITABLE != 0 { Sink::File } else { Sink::ReadOnlyFile }).set(fd);
    if fd >= 0 && is_logged_job() {
        touched::note_opened(fd, CStr::from_ptr(path as *const c_char).to_bytes());
    }
    fd
}

// Both are variadic in C, as `syscall` is.
hook!(fn open(path: usize, flags: c_int, mode: u32) -> Fd, |real| opening(path, flags, || real(path, flags, mode)));
hook!(fn open64(path: usize, flags: c_int, mode: u32) -> Fd, |real| opening(path, flags, || real(path, flags, mode)));

/// Each of these takes only whole numbers and pointers, which are passed on in the registers that they came in.
macro_rules! pass_on {
    ($($name:ident)*, |$arguments:pat_param, $call:ident| $body:expr) => {$(
        hook!(fn $name(a: usize, b: usize, c: usize, d: usize, e: usize) -> isize, |real| {
            let ($arguments, $call) = ([a, b, c, d, e], || real(a, b, c, d, e));
            $body
        });
    )*};
}

pass_on!(access, |[path, ..], call| looking_at(path, call));
pass_on!(mkdir rmdir unlink mkdtemp, |[path, ..], call| touching(path, || changing(call)));
pass_on!(rename link symlink, |[_, new_path, ..], call| touching(new_path, || changing(call)));
pass_on!(chmod fchmod chown fchown lchown ftruncate ftruncate64, |_, call| changing(call));
pass_on!(pwrite pwrite64 pwritev pwritev64 sendfile sendfile64, |[fd, ..], call| writing(fd as Fd, call));
pass_on!(sendmsg shutdown, |_, call| waking(call));

/// Reading makes room in a pipe, which wakes a program that waits to write.
fn reading<T>(fd: Fd, read: impl FnOnce() -> T) -> T {
    let Some(process) = process::steered() else { return read() };
    match Sink::of(fd) {
        // libuv takes a lock in its handler of signals by reading one of these.
        Sink::Signal => read(),
        Sink::Stream if process.memory.has_readers.load(SeqCst) => (blocking(read), process::note_write()).0,
        _ => touching_open(fd, || blocking(read)),
    }
}

pass_on!(recvmsg, |[fd, ..], call| reading(fd as Fd, call));

/// Only a token of version 2 cuts what goes through a stream into pieces.
fn may_be_cut(fd: Fd) -> bool {
    process::steered().is_some_and(|process| process.plan.is_by_test) && Sink::of(fd) == Sink::Stream
}

hook! {
    fn read(fd: Fd, bytes: *mut u8, length: usize) -> isize, |real| {
        if fd == NOTES && length == size_of::<Status>() && let Some(status) = with_loop(|own| own.status((&raw const bytes).addr())) {
            bytes.cast::<Status>().write_unaligned(status);
            return length as isize;
        }
        let piece = may_be_cut(fd).then(|| with_loop(|own| own.piece_to_read(fd))).flatten().flatten();
        reading(fd, || real(fd, bytes, length.min(piece.unwrap_or(length))))
    }
}

hook! {
    /// Each part is an address and a length.
    fn writev(fd: Fd, parts: *const [usize; 2], count: c_int) -> isize, |real| {
        if !may_be_cut(fd) || count <= 0 || parts.is_null() {
            return writing(fd, || real(fd, parts, count));
        }
        let all = core::slice::from_raw_parts(parts, count as usize);
        let shorten = |mut room: usize| {
            let take = |&[address, length]: &[usize; 2]| {
                let taken = length.min(room);
                room -= taken;
                [address, taken]
            };
            all.iter().map(take).collect::<Vec<_>>()
        };
        match with_loop(|own| own.room_for(fd, all.iter().map(|&[_, length]| length)).map(shorten)) {
            None => writing(fd, || real(fd, parts, count)),
            Some(None) => sys::fail(EAGAIN),
            Some(Some(shorter)) => writing(fd, || real(fd, shorter.as_ptr(), count)),
        }
    }
}

hook! {
    fn write(fd: Fd, bytes: *const u8, length: usize) -> isize, |real| {
        let Some(process) = process::steered().filter(|_| length > 0 && !bytes.is_null()) else { return real(fd, bytes, length) };
        let start = |length: usize| core::slice::from_raw_parts(bytes, length);
        if fd == NOTES && with_loop(|own| own.take_note(start(length))).is_some() {
            return length as isize;
        }
        let room = may_be_cut(fd).then(|| with_loop(|own| own.room_for(fd, [length].into_iter()))).flatten();
        let Some(length) = room.unwrap_or(Some(length)) else { return sys::fail(EAGAIN) };
        let written = writing(fd, || real(fd, bytes, length));
        if written > 0 && matches!(Sink::of(fd), Sink::Stream | Sink::File) {
            let note = || descriptors::note_written(process.memory, fd, start(written as usize));
            // Any other thread could be in the handler of a signal.
            if super::role() == Some(Role::Pool) {
                note();
            }
            with_loop(|_| note());
        }
        written
    }
}

// The times of files are translated in every program of the run.

unsafe fn setting_times(
    times: *const [Timespec; 2],
    set: impl FnOnce(*const [Timespec; 2]) -> c_int,
) -> c_int {
    let Some((run, times)) = run::current().zip(times.as_ref()) else { return changing(|| set(times)) };
    let (real, now) = (sys::read_clock(CLOCK_REALTIME), run.wall_time());
    let stored = |time: u64| Timespec::of(run.memory.file_times.to_stored(time, real, now));
    changing(|| set(&times.map(|time| time.time().map_or(time, stored))))
}

hook! {
    fn utimensat(folder: Fd, path: usize, times: *const [Timespec; 2], flags: c_int) -> c_int, |real| {
        setting_times(times, |times| real(folder, path, times, flags))
    }
}

hook!(fn futimens(fd: Fd, times: *const [Timespec; 2]) -> c_int, |real| setting_times(times, |times| real(fd, times)));

/// `stamps` is the address of `count` times in a row. A `statx` has zeros where a `timespec` has the upper half of
/// its nanoseconds.
unsafe fn translate(has_succeeded: bool, stamps: usize, count: usize) {
    let Some(run) = run::current().filter(|_| has_succeeded) else { return };
    let (real, now) = (sys::read_clock(CLOCK_REALTIME), run.wall_time());
    for stamp in core::slice::from_raw_parts_mut(stamps as *mut Timespec, count) {
        *stamp = stamp
            .time()
            .map_or(*stamp, |time| Timespec::of(run.memory.file_times.to_virtual(time, real, now)));
    }
}

unsafe fn after_stat(result: isize, stat: usize) -> isize {
    translate(result as c_int == 0, stat.wrapping_add(8 * WORD_OF_STAT_TIMES), 3);
    result
}

pub(super) unsafe fn after_statx(result: i64, statx: usize) -> i64 {
    translate(result as c_int == 0, statx.wrapping_add(8 * WORD_OF_STATX_TIMES), 4);
    result
}

pass_on!(stat stat64 lstat lstat64, |[path, stat, ..], call| after_stat(looking_at(path, call), stat));
pass_on!(fstat fstat64, |[_, stat, ..], call| after_stat(call(), stat));
pass_on!(fstatat fstatat64, |[_, _, stat, ..], call| after_stat(call(), stat));
pass_on!(statx, |[.., statx], call| after_statx(call() as i64, statx) as isize);
// Programs that were built for glibc before 2.33 call these.
pass_on!(__xstat __xstat64 __lxstat __lxstat64, |[_, path, stat, ..], call| after_stat(looking_at(path, call), stat));
pass_on!(__fxstat __fxstat64, |[_, _, stat, ..], call| after_stat(call(), stat));
pass_on!(__fxstatat __fxstatat64, |[.., stat, _], call| after_stat(call(), stat));
