//! Clocks and timed waits.

use std::ffi::{c_int, c_long, c_void};
use std::sync::atomic::Ordering::SeqCst;

use super::{Role, role, threading, with_loop};
use crate::process;
use crate::protocol::{MS, SECOND, US};
use crate::sys::{self, CLOCK_MONOTONIC, CLOCK_MONOTONIC_COARSE, CLOCK_REALTIME, Timespec};

const ETIMEDOUT: c_int = 110;
/// No monotonic clock gets this far, and the wall clock is past it.
const YEAR_2001: u64 = 1_000_000_000 * SECOND;

hook! {
    /// libuv then takes the coarse clock for its loop, so that its readings can be told from V8's.
    fn clock_getres(clock: c_int, resolution: *mut Timespec) -> c_int, |real| {
        if clock == CLOCK_MONOTONIC_COARSE && process::steered().is_some() && !resolution.is_null() {
            *resolution = Timespec::of(MS);
            return 0;
        }
        real(clock, resolution)
    }
}

hook! {
    fn clock_gettime(clock: c_int, time: *mut Timespec) -> c_int, |real| {
        let frame = (&raw const time).addr();
        let reading = match clock {
            CLOCK_MONOTONIC_COARSE => {
                with_loop(|own| own.read_loop_clock(frame)).or_else(|| role().filter(|&role| role != Role::Loop).map(|_| threading::coarse_clock()))
            }
            CLOCK_MONOTONIC => with_loop(|own| own.read_fine_clock(frame)),
            CLOCK_REALTIME => with_loop(|own| own.read_wall_clock(None)),
            _ => None,
        };
        let Some(reading) = reading else { return real(clock, time) };
        *time = Timespec::of(reading);
        0
    }
}

/// Where Node is a shared library, its constructors run before this one's, and note when the process began.
/// By the real clock that could lie after the first virtual reading, and `performance.now()` would wrap around.
#[unsafe(no_mangle)]
unsafe extern "C" fn uv_hrtime() -> u64 {
    super::start();
    let mut time = Timespec::of(0);
    clock_gettime(CLOCK_MONOTONIC, &raw mut time);
    time.time()
}

hook! {
    /// `Date` reads this one.
    fn gettimeofday(time: *mut [i64; 2], zone: *mut c_void) -> c_int, |real| {
        let (result, frame) = (real(time, zone), (&raw const time).addr());
        if let Some((time, reading)) = time.as_mut().zip(with_loop(|own| own.read_wall_clock(Some(frame)))) {
            *time = [(reading / SECOND) as i64, (reading % SECOND / US) as i64];
        }
        result
    }
}

hook! {
    fn time(copy: *mut i64) -> i64, |real| {
        let Some(reading) = with_loop(|own| own.read_wall_clock(None)) else { return real(copy) };
        let seconds = (reading / SECOND) as i64;
        copy.as_mut().into_iter().for_each(|copy| *copy = seconds);
        seconds
    }
}

hook! {
    fn nanosleep(length: *const Timespec, left: *mut Timespec) -> c_int, |real| {
        let (asked, result) = (length.as_ref().map_or(0, |length| length.time()), real(length, left));
        with_loop(|own| own.after_real_sleep(if result == 0 { asked } else { 0 }));
        result
    }
}

/// Waits until a deadline of the virtual clock by `wait`, which takes one of the real clock and gives an
/// error number. It may give 0 without cause, as a wait on a condition may.
unsafe fn wait_until(deadline: *const Timespec, mut wait: impl FnMut(*const Timespec) -> c_int) -> c_int {
    let steered = deadline.as_ref().and_then(|deadline| {
        let is_of_the_wall = deadline.time() > YEAR_2001;
        let clock = if is_of_the_wall { CLOCK_REALTIME } else { CLOCK_MONOTONIC };
        with_loop(|own| {
            let length = own.time_until(deadline.time(), is_of_the_wall);
            own.wait_a_little(length, |length| {
                wait(&Timespec::of(sys::read_clock(clock) + length)) != ETIMEDOUT
            })
        })
    });
    steered.map_or_else(|| wait(deadline), |woken| if woken.is_some() { 0 } else { ETIMEDOUT })
}

/// A wait with no deadline, in which another loop of the process may move time on.
pub(super) fn blocking<T>(wait: impl FnOnce() -> T) -> T {
    let shared = process::steered().filter(|process| process.loops.load(SeqCst) > 1);
    let (before, result) = (shared.map(|process| process.memory.elapsed()), wait());
    before.map(|before| with_loop(|own| own.after_blocking(before)));
    result
}

hook! {
    fn pthread_cond_timedwait(condition: usize, mutex: usize, deadline: *const Timespec) -> c_int, |real| {
        wait_until(deadline, |deadline| real(condition, mutex, deadline))
    }
}

hook! {
    fn pthread_cond_clockwait(condition: usize, mutex: usize, clock: c_int, deadline: *const Timespec) -> c_int, |real| {
        wait_until(deadline, |deadline| real(condition, mutex, clock, deadline))
    }
}

hook! {
    /// It really waits, since a semaphore is never taken without cause.
    fn sem_timedwait(semaphore: usize, deadline: *const Timespec) -> c_int, |real| {
        let length = deadline.as_ref().and_then(|deadline| with_loop(|own| own.time_until(deadline.time(), true)));
        let Some(length) = length else { return real(semaphore, deadline) };
        let result = real(semaphore, &Timespec::of(sys::read_clock(CLOCK_REALTIME).saturating_add(length)));
        with_loop(|own| own.after_real_timeout(if result != 0 && sys::errno() == ETIMEDOUT { length } else { 0 }));
        result
    }
}

const FUTEX_WAIT: usize = 0;
const FUTEX_WAIT_BITSET: usize = 9;
const FUTEX_COMMAND: usize = 0x7F;

/// From Node 24 on, V8 waits on a futex of its own. `call` takes the operation and the timeout.
pub(super) unsafe fn futex(
    operation: usize,
    timeout: usize,
    call: impl Fn(usize, usize) -> c_long,
) -> c_long {
    let wait = |timeout: *const Timespec| if call(operation, timeout.addr()) < 0 { sys::errno() } else { 0 };
    let timeout = timeout as *const Timespec;
    let error = match operation & FUTEX_COMMAND {
        FUTEX_WAIT | FUTEX_WAIT_BITSET if timeout.is_null() => blocking(|| wait(timeout)),
        FUTEX_WAIT_BITSET => wait_until(timeout, wait),
        FUTEX_WAIT => {
            let briefly = |length| wait(&Timespec::of(length)) != ETIMEDOUT;
            let steered = with_loop(|own| own.wait_a_little((*timeout).time(), briefly));
            steered.map_or_else(|| wait(timeout), |woken| if woken.is_some() { 0 } else { ETIMEDOUT })
        }
        _ => return call(operation, timeout.addr()),
    };
    if error != 0 {
        sys::set_errno(error);
    }
    -c_long::from(error != 0)
}
