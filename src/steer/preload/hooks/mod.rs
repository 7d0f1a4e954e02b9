//! The functions of the C library that this one stands in for. Outside a steered Node, nearly all just pass their call on.
//!
//! SAFETY: throughout, a hook has the signature and the contract of the function of its name. It uses its
//! arguments only as that function may, and passes them on to it.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

/// Defines a function of the C library. In its body, `$real` is the one that it hides, and `$caller` the address that
/// it will return to. That comes in the register after the last argument, which is named for x86-64 and for arm64.
macro_rules! hook {
    ($(#[$note:meta])* fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty, |$real:ident| $body:expr) => {
        $(#[$note])*
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $kind),*) -> $result {
            let $real = $crate::sys::real!($name: fn($($kind),*) -> $result);
            $body
        }
    };
    (
        $(#[$note:meta])* fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty,
        |$real:ident, $caller:ident in $x86_64:literal $aarch64:literal| $body:expr
    ) => {
        $(#[$note])*
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        unsafe extern "C" fn $name($($argument: $kind),*) -> $result {
            #[cfg(target_arch = "x86_64")]
            core::arch::naked_asm!(concat!("mov ", $x86_64, ", [rsp]"), "jmp {}", sym $name::body);
            #[cfg(target_arch = "aarch64")]
            core::arch::naked_asm!(concat!("mov ", $aarch64, ", x30"), "b {}", sym $name::body);
        }

        mod $name {
            use super::*;

            pub(super) unsafe extern "C" fn body($($argument: $kind,)* $caller: usize) -> $result {
                let $real = $crate::sys::real!($name: fn($($kind),*) -> $result);
                $body
            }
        }
    };
}

mod files;
mod sockets;
mod spawning;
mod threading;
mod time;
mod waiting;

use alloc::boxed::Box;
use core::ffi::{c_char, c_int, c_long};
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU32};

use crate::libuv::{Habits, Node};
use crate::process::{self, Process};
use crate::run::{self, Run};
use crate::steered_loop::{self, SteeredLoop};
use crate::sys::numbers::*;
use crate::sys::{self, real};
use crate::thread::{Role, Thread};

/// The key under which each of Node's threads keeps its `Thread`. A library that has thread-local variables of its own
/// would need more of the loader than musl's and glibc's have in common.
static KEY: AtomicU32 = AtomicU32::new(u32::MAX);

/// The `Thread` must stay where it is until this is called with `None`.
unsafe fn set_thread(thread: Option<&Thread>) {
    real!(pthread_setspecific: fn(u32, Option<&Thread>) -> c_int)(KEY.load(Relaxed), thread);
}

/// Also once the process is no longer steered.
#[inline]
fn this_thread<'a>() -> Option<&'a Thread> {
    let key = Some(KEY.load(Relaxed)).filter(|&key| key != u32::MAX)?;
    // SAFETY: only `set_thread` uses the key, and no hook outlives the `Thread` of the thread that it runs on.
    unsafe { real!(pthread_getspecific: fn(u32) -> *const Thread)(key).as_ref() }
}

#[inline]
fn steered_thread<'a>() -> Option<&'a Thread> {
    process::steered().and_then(|_| this_thread())
}

fn role() -> Option<Role> {
    steered_thread().map(|thread| thread.role.get())
}

/// `None` on any other thread, and in the handler of a signal that has interrupted this library.
#[inline]
fn with_loop<T>(work: impl FnOnce(&mut SteeredLoop) -> T) -> Option<T> {
    let mut own = steered_thread()?.steered_loop.try_borrow_mut().ok()?;
    own.as_mut()?.enter(|own| process::steered().map(|_| work(own)))
}

/// For a call that can block, after which a loop may have been overtaken.
fn blocking<T>(call: impl FnOnce() -> T) -> T {
    let result = call();
    with_loop(|_| ());
    result
}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = start;

extern "C" fn start() {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if !HAS_STARTED.load(Relaxed) && !HAS_STARTED.swap(true, SeqCst) {
        let errno = sys::errno();
        if let Some((run, node)) = Run::join().and_then(|run| Some((run, Node::find()?)))
            && steer(run, node).is_none()
        {
            run.unmark_process();
        }
        sys::fail::<c_int>(errno);
    }
}

fn steer(run: &'static Run, node: &Node) -> Option<()> {
    let (process, mut key) = (Process::join(run)?, 0);
    run.memory.mark_thread(process.pid, process.pid, true);
    let main: &Thread = Box::leak(Box::new(Thread::new(Role::Loop, Habits::default(), 0)));
    // SAFETY: the key has no destructor, and the `Thread` is never freed.
    unsafe {
        (real!(pthread_key_create: fn(*mut u32, usize) -> c_int)(&raw mut key, 0) == 0).then_some(())?;
        KEY.store(key, SeqCst);
        set_thread(Some(main));
    }
    let unknown = node.check(run.memory, || process::set_steered(true));
    let socket = steered_loop::announce(process, process.name, false, unknown)?;
    main.steered_loop.replace(Some(SteeredLoop::start(process, socket, false)?));
    run::hide_from_the_environment();
    process.load_script();
    process::set_steered(true);
    Some(())
}

/// AddressSanitizer refuses to start unless it is the first library. It need not be, since this one has no allocator
/// for others and passes every call on.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const c_char {
    c"verify_asan_link_order=0".as_ptr()
}

hook! {
    /// It is variadic in C. On Linux, whole numbers are passed alike either way.
    fn syscall(number: usize, a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> c_long, |real| {
        let call = || real(number, a, b, c, d, e, f);
        match number {
            SYS_FUTEX => waiting::futex(a, b, c as u32, d as *const _, |timeout| real(number, a, b, c, timeout as usize, e, f)),
            SYS_STATX => files::after_statx(files::looking_at(b, call), e),
            _ if process::steered().is_none() => call(),
            // libuv then keeps file calls on the pool, and changes what it polls through `epoll_ctl`.
            SYS_IO_URING_SETUP => sys::fail(ENOSYS),
            SYS_CLOSE => files::closing(a as c_int, call),
            SYS_PWRITEV => files::writing(a as c_int, call),
            SYS_COPY_FILE_RANGE => files::writing(c as c_int, call),
            _ => call(),
        }
    }
}
