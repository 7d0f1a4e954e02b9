//! Sleeps and timed waits. A deadline is of the virtual clock, and the kernel needs one of the real clock.

use core::ffi::{c_int, c_long};
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::SeqCst;

use super::time::run_with_monotonic_clock;
use super::{blocking, role, with_loop};
use crate::protocol::{MS, NEVER, SECOND, US};
use crate::steered_loop::SteeredLoop;
use crate::sys::numbers::*;
use crate::sys::{self, Timespec, real};
use crate::thread::Role;
use crate::{libuv, owner, process, run, threads};

/// No monotonic clock gets this far, and the real wall clock is past it.
const YEAR_2001: u64 = 1_000_000_000 * SECOND;
const YEAR: u64 = 365 * 24 * 3600 * SECOND;
/// No lock of Node's sleeps for longer before it tries again.
const LONGEST_BACK_OFF: u64 = 100 * MS;

/// Whether a deadline is of the wall clock, which a plan may have set back.
fn is_a_date(time: u64) -> bool {
    time > YEAR_2001
        || run::current().is_some_and(|run| time + YEAR > run.memory.wall_time(run.memory.clock.now()))
}

/// Calls `wait` with the same deadline by the real clock.
unsafe fn with_real_deadline<T>(deadline: *const Timespec, wait: impl FnOnce(*const Timespec) -> T) -> T {
    let real =
        deadline.as_ref().and_then(|deadline| deadline.time()).filter(|&time| time != 0).and_then(|time| {
            let (now, clock) = match is_a_date(time) {
                true => (run::current()?.wall_time(), CLOCK_REALTIME),
                false => (run_with_monotonic_clock()?.now(), CLOCK_MONOTONIC),
            };
            Some(Timespec::of(sys::read_clock(clock).saturating_add(time.saturating_sub(now))))
        });
    wait(real.as_ref().map_or(deadline, core::ptr::from_ref))
}

/// A deadline of either clock, by the virtual monotonic one.
unsafe fn monotonic(deadline: *const Timespec) -> u64 {
    let time = deadline.as_ref().and_then(|deadline| deadline.time());
    let of_the_wall = |time: u64| {
        time.saturating_sub(run::current().map_or(0, |run| run.memory.wall_time(SECOND) - SECOND))
    };
    time.map_or(NEVER, |time| if is_a_date(time) { of_the_wall(time) } else { time })
}

/// A thread has really waited until a time, while the virtual clock may have stood. It goes on once that is there too.
fn wait_for_the_clock(until: u64) {
    if with_loop(|own| own.note_sleep_until(until)).is_none() {
        while let Some(left @ 1..) = run::current().map(|run| until.saturating_sub(run.now())) {
            sys::nap(left.clamp(200 * US, 20 * MS));
        }
    }
}

/// `sleep` tells whether it has lasted its whole length. Node itself sleeps only when a lock is contended, which must
/// not change a run.
fn sleeping<T>(
    caller: usize,
    length: Option<u64>,
    sleep: impl Fn() -> T,
    has_lasted: impl FnOnce(&T) -> bool,
) -> T {
    if !libuv::is_in_an_addon(caller) {
        return match role() {
            Some(Role::Helper) => threads::napping(&sleep),
            // Within the library, a loop is not taken for blocked.
            _ if length.is_some_and(|length| length <= LONGEST_BACK_OFF) => {
                with_loop(|_| sleep()).unwrap_or_else(&sleep)
            }
            _ => sleep(),
        };
    }
    let until = length
        .filter(|&length| length > 0)
        .and_then(|length| Some(run::current()?.now().saturating_add(length)));
    let result = sleep();
    until.filter(|_| has_lasted(&result)).into_iter().for_each(wait_for_the_clock);
    result
}

unsafe fn length_of(length: *const Timespec) -> Option<u64> {
    length.as_ref()?.time()
}

hook! {
    fn nanosleep(length: *const Timespec, left: usize) -> c_int, |real, caller in "rdx" "x2"| {
        sleeping(caller, length_of(length), || real(length, left), |&result| result == 0)
    }
}

hook! {
    fn usleep(length: u32) -> c_int, |real, caller in "rsi" "x1"| {
        sleeping(caller, Some(u64::from(length) * US), || real(length), |&result| result == 0)
    }
}

hook! {
    fn sleep(length: u32) -> u32, |real, caller in "rsi" "x1"| {
        sleeping(caller, Some(u64::from(length) * SECOND), || real(length), |&left| left == 0)
    }
}

hook! {
    fn clock_nanosleep(clock: c_int, flags: c_int, time: *const Timespec, left: usize) -> c_int, |real, caller in "r8" "x4"| {
        if !matches!(clock, CLOCK_REALTIME | CLOCK_MONOTONIC) {
            return real(clock, flags, time, left);
        }
        if flags & TIMER_ABSTIME == 0 {
            return sleeping(caller, length_of(time), || real(clock, flags, time, left), |&error| error == 0);
        }
        with_real_deadline(time, |time| {
            let length = length_of(time).map(|time| time.saturating_sub(sys::read_clock(clock)));
            sleeping(caller, length, || real(clock, flags, time, left), |&error| error == 0)
        })
    }
}

// In another program these two are its event loop, which must not be held up unless it only sleeps.

hook! {
    fn poll(descriptors: usize, count: usize, ms: c_int) -> c_int, |real, caller in "rcx" "x3"| {
        let length = u64::try_from(ms).ok().filter(|_| count == 0 || role() == Some(Role::Loop)).map(|ms| ms * MS);
        sleeping(caller, length, || real(descriptors, count, ms), |&ready| ready == 0)
    }
}

hook! {
    fn select(count: c_int, read: usize, write: usize, fail: usize, time: *const [u64; 2]) -> c_int, |real, caller in "r9" "x5"| {
        let time_if_it_counts = time.as_ref().filter(|_| count == 0 || role() == Some(Role::Loop));
        let length = time_if_it_counts.and_then(|&[seconds, us]| seconds.checked_mul(SECOND)?.checked_add(us.checked_mul(US)?));
        sleeping(caller, length, || real(count, read, write, fail, time), |&ready| ready == 0)
    }
}

/// Each of these really waits, and takes only whole numbers and pointers. The pattern picks out its deadline.
macro_rules! has_deadline {
    ($($name:ident)*, $index:literal) => {$(
        hook!(fn $name(a: usize, b: usize, c: usize, d: usize) -> c_int, |real| {
            let mut arguments = [a, b, c, d];
            let deadline = arguments[$index] as *const Timespec;
            let result = with_real_deadline(deadline, |deadline| {
                arguments[$index] = deadline as usize;
                blocking(|| real(arguments[0], arguments[1], arguments[2], arguments[3]))
            });
            if result == ETIMEDOUT || (result == -1 && sys::errno() == ETIMEDOUT) {
                with_loop(|own| own.note_sleep_until(monotonic(deadline)));
            }
            result
        });
    )*};
}

has_deadline!(sem_timedwait pthread_mutex_timedlock pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock, 1);
has_deadline!(sem_clockwait pthread_mutex_clocklock pthread_timedjoin_np, 2);

/// A timer that ends a wait with a signal is one that evloop cannot see from the wait.
fn note_alarm(is_set: bool) {
    run::current().inspect(|run| run.memory.alarm_of(sys::process_id()).store(is_set, SeqCst));
}

hook! {
    fn alarm(seconds: u32) -> u32, |real| {
        note_alarm(seconds != 0);
        real(seconds)
    }
}

hook! {
    fn setitimer(which: c_int, timer: *const [i64; 4], old: usize) -> c_int, |real| {
        const ITIMER_REAL: c_int = 0;
        if which == ITIMER_REAL {
            note_alarm(timer.as_ref().is_some_and(|timer| timer[2..] != [0, 0]));
        }
        real(which, timer, old)
    }
}

unsafe fn setting_timer(
    flags: c_int,
    timer: *const [Timespec; 2],
    set: impl FnOnce(*const [Timespec; 2]) -> c_int,
) -> c_int {
    match timer.as_ref().filter(|_| flags & TIMER_ABSTIME != 0) {
        Some([interval, deadline]) => with_real_deadline(deadline, |deadline| set(&[*interval, *deadline])),
        None => set(timer),
    }
}

hook! {
    fn timerfd_settime(fd: c_int, flags: c_int, timer: *const [Timespec; 2], old: usize) -> c_int, |real| {
        setting_timer(flags, timer, |timer| real(fd, flags, timer, old))
    }
}

hook! {
    fn timer_settime(id: usize, flags: c_int, timer: *const [Timespec; 2], old: usize) -> c_int, |real| {
        note_alarm(true);
        setting_timer(flags, timer, |timer| real(id, flags, timer, old))
    }
}

// A loop's waits on a condition or a futex are made by the library, since another loop may be the one to end them.

/// A signal on a condition is a message if a loop gives it. One on a futex is not: Abseil has a loop pass on the
/// wake-ups that V8's helpers ask for, and those differ from run to run.
pub(super) fn signal(address: usize, is_a_condition: bool) -> usize {
    let woken = owner::signal(address, || is_a_condition && role() == Some(Role::Loop));
    if woken > 0 && role() == Some(Role::Loop) {
        process::note_waking();
        // Until the woken loop has run, Abseil wakes nobody else who waits for that lock. So no helper may take it.
        if !is_a_condition {
            with_loop(|_| threads::wait_for_helpers());
        }
    }
    woken
}

pub(super) unsafe fn on_condition(
    condition: usize,
    mutex: usize,
    deadline: *const Timespec,
    wait: impl FnOnce(*const Timespec) -> c_int,
) -> c_int {
    // glibc keeps in this bit of `__wrefs` that other processes share it. Their signals would not be seen.
    let is_shared = || (*(condition as *const [AtomicU32; 9]))[8].load(SeqCst) & 1 != 0;
    let unlock = || real!(pthread_mutex_unlock: fn(usize) -> c_int)(mutex) == 0;
    let is_steered = role() == Some(Role::Loop) && !is_shared();
    let was_woken =
        is_steered.then(|| with_loop(|own| own.wait_for_signal(condition, monotonic(deadline), unlock)));
    let Some(was_woken) = was_woken.flatten() else { return with_real_deadline(deadline, wait) };
    real!(pthread_mutex_lock: fn(usize) -> c_int)(mutex);
    if was_woken { 0 } else { ETIMEDOUT }
}

hook! {
    fn pthread_cond_timedwait(condition: usize, mutex: usize, deadline: *const Timespec) -> c_int, |real| {
        on_condition(condition, mutex, deadline, |deadline| real(condition, mutex, deadline))
    }
}

hook! {
    fn pthread_cond_clockwait(condition: usize, mutex: usize, clock: c_int, deadline: *const Timespec) -> c_int, |real| {
        on_condition(condition, mutex, deadline, |deadline| real(condition, mutex, clock, deadline))
    }
}

/// From Node 24 on, V8 waits on a futex of its own, and so does Rust. `call` takes the timeout.
pub(super) unsafe fn futex(
    address: usize,
    operation: usize,
    value: u32,
    timeout: *const Timespec,
    call: impl FnOnce(*const Timespec) -> c_long,
) -> c_long {
    let (command, is_private) = (operation & FUTEX_COMMAND, operation & FUTEX_PRIVATE != 0);
    if !matches!(command, FUTEX_WAIT | FUTEX_WAIT_BITSET) {
        let woken = if process::steered().is_some() { signal(address, false) } else { 0 };
        return call(timeout) + woken as c_long;
    }
    let mut has_changed = false;
    let wait = |own: &mut SteeredLoop| {
        let after = || length_of(timeout).map_or(NEVER, |length| own.now().saturating_add(length));
        let until = if command == FUTEX_WAIT { after() } else { monotonic(timeout) };
        own.wait_for_signal(address, until, || {
            has_changed = (*(address as *const AtomicU32)).load(SeqCst) != value;
            !has_changed
        })
    };
    match is_private.then(|| with_loop(wait)).flatten() {
        Some(_) if has_changed => sys::fail(EAGAIN),
        Some(true) => 0,
        Some(false) => sys::fail(ETIMEDOUT),
        None if command == FUTEX_WAIT => call(timeout),
        None => with_real_deadline(timeout, call),
    }
}
