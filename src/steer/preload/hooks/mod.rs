//! The functions of the C library that this one stands in for. Each passes its call on unchanged unless the
//! process is steered.
//!
//! SAFETY: throughout, a hook has the signature and the contract of the function of its name. It uses its
//! arguments only as that function may, and passes them on to it.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

/// Defines a function of the C library. In its body, `$real` is the one that it hides.
macro_rules! hook {
    ($(#[$note:meta])* fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty, |$real:ident| $body:expr) => {
        $(#[$note])*
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $kind),*) -> $result {
            let $real = $crate::sys::real!($name: fn($($kind),*) -> $result);
            $body
        }
    };
}

mod files;
mod sockets;
mod spawning;
mod threading;
mod time;

use std::cell::Cell;
use std::ffi::{c_int, c_long};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use crate::process::{self, Process};
use crate::steered_loop::{self, SteeredLoop};
use crate::sys;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Started before the main loop: one of V8's helpers, unless it never waits for a task.
    Early,
    Helper,
    Pool,
    Loop,
    Other,
}

thread_local! {
    static ROLE: Cell<Role> = const { Cell::new(Role::Other) };
}

#[inline]
fn role() -> Option<Role> {
    process::steered().map(|_| ROLE.get())
}

#[inline]
fn with_loop<T>(work: impl FnOnce(&mut SteeredLoop) -> T) -> Option<T> {
    (role()? == Role::Loop).then(|| sys::keeping_errno(|| steered_loop::with_loop(work)))?
}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = start;

extern "C" fn start() {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if HAS_STARTED.load(SeqCst) || HAS_STARTED.swap(true, SeqCst) {
        return;
    }
    sys::keeping_errno(|| {
        if let Some((process, name)) = Process::join()
            && SteeredLoop::start(process, name)
        {
            process.memory.mark_as_steered(std::process::id());
            process.hide_from_the_environment();
            crate::file_times::note(process.memory, files::wall_time(process));
            ROLE.set(Role::Loop);
            process::set_steered(true);
        }
    });
}

const IS_X86: bool = cfg!(target_arch = "x86_64");
const SYS_FUTEX: c_long = if IS_X86 { 202 } else { 98 };
const SYS_STATX: c_long = if IS_X86 { 332 } else { 291 };
const SYS_PWRITEV: c_long = if IS_X86 { 296 } else { 70 };
const SYS_COPY_FILE_RANGE: c_long = if IS_X86 { 326 } else { 285 };
const SYS_IO_URING_SETUP: c_long = 425;
const ENOSYS: c_int = 38;

hook! {
    /// It is variadic in C. On Linux, whole numbers are passed alike either way.
    fn syscall(number: c_long, a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> c_long, |real| {
        let Some(process) = process::steered() else { return real(number, a, b, c, d, e, f) };
        let call = || real(number, a, b, c, d, e, f);
        match number {
            // libuv then keeps file calls on the pool, and changes what it polls through `epoll_ctl`.
            SYS_IO_URING_SETUP => {
                sys::set_errno(ENOSYS);
                -1
            }
            SYS_FUTEX => time::futex(b, d, |operation, timeout| real(number, a, operation, c, timeout, e, f)),
            SYS_STATX => files::after_statx(process, files::touching(b, false, call), e as *mut _),
            SYS_PWRITEV => files::writing(a as c_int, call),
            SYS_COPY_FILE_RANGE => files::writing(c as c_int, call),
            _ => call(),
        }
    }
}
