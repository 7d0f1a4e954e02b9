//! Readings of the clocks. Every program of the run has the virtual date. Only Node has the virtual monotonic clock too,
//! since no two programs compare that.

use core::ffi::{c_int, c_void};

use super::{this_thread, with_loop};
use crate::libuv::{self, Assumption};
use crate::process;
use crate::protocol::{MS, SECOND, US};
use crate::run::{self, Run};
use crate::sys::Timespec;
use crate::sys::numbers::{CLOCK_MONOTONIC, CLOCK_MONOTONIC_COARSE, CLOCK_REALTIME, CLOCK_REALTIME_COARSE};
use crate::thread::{Role, Thread};

/// V8's helpers time their own work, and would never be done by a clock that stands.
fn keeps_real_time(thread: &Thread) -> bool {
    matches!(thread.role.get(), Role::Helper | Role::Other)
}

/// The run, if this thread's monotonic clock is the virtual one.
pub(super) fn run_with_monotonic_clock() -> Option<&'static Run> {
    run::current().filter(|_| process::has_been_steered() && !this_thread().is_some_and(keeps_real_time))
}

fn read_fine_clock(frame: usize) -> Option<u64> {
    let without_a_turn = || run_with_monotonic_clock().map(|run| run.memory.clock.distinct(run.now()));
    with_loop(|own| own.read_fine_clock(frame)).or_else(without_a_turn)
}

fn read_wall_clock(date_frame: Option<usize>) -> Option<u64> {
    let without_a_turn =
        || run::current().map(|run| run.memory.wall_time(run.memory.clock.distinct_date(run.now())));
    with_loop(|own| own.read_wall_clock(date_frame)).or_else(without_a_turn)
}

fn read_loop_clock(frame: usize) -> Option<u64> {
    libuv::note(Assumption::CoarseClock);
    let of_another_thread =
        || this_thread().filter(|thread| keeps_real_time(thread)).map(Thread::coarse_clock);
    with_loop(|own| own.read_loop_clock(frame)).or_else(of_another_thread)
}

hook! {
    /// libuv then takes the coarse clock for its loop, so that its readings can be told from V8's.
    fn clock_getres(clock: c_int, resolution: *mut Timespec) -> c_int, |real, caller in "rdx" "x2"| {
        if clock == CLOCK_MONOTONIC_COARSE && process::steered().is_some() && libuv::is_in_libuv(caller) {
            *resolution = Timespec::of(MS);
            return 0;
        }
        real(clock, resolution)
    }
}

hook! {
    fn clock_gettime(clock: c_int, time: *mut Timespec) -> c_int, |real, caller in "rdx" "x2"| {
        let frame = (&raw const time).addr();
        let reading = match clock {
            CLOCK_MONOTONIC_COARSE if process::has_been_steered() => {
                let of_the_loop = if libuv::is_in_libuv(caller) { read_loop_clock(frame) } else { None };
                of_the_loop.or_else(|| run_with_monotonic_clock().map(Run::now))
            }
            CLOCK_MONOTONIC => read_fine_clock(frame),
            CLOCK_REALTIME | CLOCK_REALTIME_COARSE => read_wall_clock(None),
            _ => None,
        };
        let Some((reading, copy)) = reading.zip(time.as_mut()) else { return real(clock, time) };
        *copy = Timespec::of(reading);
        0
    }
}

/// Where Node is a shared library, its constructors run before this one's, and note when the process began.
/// By the real clock that could lie after the first virtual reading, and `performance.now()` would wrap around.
#[unsafe(no_mangle)]
unsafe extern "C" fn uv_hrtime() -> u64 {
    let frame = 0_u8;
    super::start();
    read_fine_clock((&raw const frame).addr()).unwrap_or_else(crate::sys::real_time)
}

hook! {
    /// `Date` reads this one.
    fn gettimeofday(time: *mut [i64; 2], zone: *mut c_void) -> c_int, |real| {
        let (result, frame) = (real(time, zone), (&raw const time).addr());
        if let Some((time, reading)) = time.as_mut().zip(read_wall_clock(Some(frame))) {
            *time = [(reading / SECOND) as i64, (reading % SECOND / US) as i64];
        }
        result
    }
}

hook! {
    fn time(copy: *mut i64) -> i64, |real| {
        let Some(reading) = read_wall_clock(None) else { return real(copy) };
        let seconds = (reading / SECOND) as i64;
        copy.as_mut().into_iter().for_each(|copy| *copy = seconds);
        seconds
    }
}
