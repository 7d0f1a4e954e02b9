//! Threads and their locks, by which the pool, V8's helpers and workers are recognised.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::{ROLE, Role, role, time, with_loop};
use crate::pool::{self, QUEUE_CONDITION, QUEUE_MUTEX, Submission};
use crate::process::{self, lock};
use crate::steered_loop::SteeredLoop;
use crate::sys;
use crate::threads::{self, HELPERS_CONDITION};
use crate::waiters::Waiters;

type Routine = unsafe extern "C" fn(*mut c_void) -> *mut c_void;

/// An address this close to a local variable is on the same stack.
const NEAR: usize = 1 << 16;

/// What a new thread is told by the one that starts it.
#[derive(Clone, Copy, Default)]
struct Origin {
    /// Its argument, if that is on its creator's stack. A thread of the pool posts it as a semaphore.
    semaphore: usize,
    /// The mutex that its creator made last, which for the pool is the queue's.
    mutex: usize,
    /// What it is called if it turns out to be a worker.
    name: Option<u32>,
    /// Its creator's loop clock, and the real time at which it first read its own.
    clock: u64,
    first_reading: Option<u64>,
}

struct Start {
    routine: Routine,
    argument: *mut c_void,
    role: Role,
    origin: Origin,
}

thread_local! {
    static ORIGIN: Cell<Origin> = const { Cell::new(Origin { semaphore: 0, mutex: 0, name: None, clock: 0, first_reading: None }) };
    static LATEST_MUTEX: Cell<usize> = const { Cell::new(0) };
    /// `uv_loop_init` makes the poll, and next the mutex for finished jobs.
    static IS_MAKING_A_LOOP: Cell<bool> = const { Cell::new(false) };
    static HAS_A_LOOP: Cell<bool> = const { Cell::new(false) };
    static JOB: Cell<Option<u64>> = const { Cell::new(None) };
}

static HAS_EARLY_THREADS: AtomicBool = AtomicBool::new(false);
static HAS_AN_ISOLATE: AtomicBool = AtomicBool::new(false);
static POOL_THREADS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

unsafe extern "C" {
    safe fn pthread_self() -> usize;
}

hook! {
    fn pthread_create(thread: *mut usize, attributes: usize, routine: Routine, argument: *mut c_void) -> c_int, |real| {
        if role().is_none() {
            return real(thread, attributes, routine, argument);
        }
        let is_on_the_stack = argument.addr().abs_diff((&raw const thread).addr()) < NEAR;
        let role = if HAS_AN_ISOLATE.load(SeqCst) { Role::Other } else { Role::Early };
        HAS_EARLY_THREADS.store(true, Relaxed);
        let origin = Origin {
            semaphore: if is_on_the_stack { argument.addr() } else { 0 },
            mutex: LATEST_MUTEX.get(),
            name: with_loop(|own| (!is_on_the_stack).then(|| own.name_descendant(false))).flatten(),
            clock: with_loop(|own| own.now()).unwrap_or_else(coarse_clock),
            first_reading: None,
        };
        let entry = (role == Role::Other).then_some(None);
        threads::replace_other(None, entry);
        let start = Box::into_raw(Box::new(Start { routine, argument, role, origin }));
        let error = real(thread, attributes, run_thread, start.cast());
        if error != 0 {
            drop(Box::from_raw(start));
            threads::replace_other(entry, None);
        }
        error
    }
}

unsafe extern "C" fn run_thread(start: *mut c_void) -> *mut c_void {
    let Start { routine, argument, role, origin } = *Box::from_raw(start.cast());
    ROLE.set(role);
    ORIGIN.set(origin);
    if role == Role::Other {
        threads::replace_other(Some(None), Some(Some(sys::thread_id())));
    }
    let result = routine(argument);
    match ROLE.get() {
        Role::Helper => threads::change_helpers(Waiters::remove_awake),
        _ => {
            note_no_worker();
            leave_the_others();
        }
    }
    result
}

fn leave_the_others() {
    threads::replace_other(Some(Some(sys::thread_id())), None);
}

/// libuv's clock on a thread that is not steered. It goes at the real pace, but from where its creator's stood:
/// the watchdog of `vm` has its timer set by that one, and a worker's clock must not go back once it is steered.
pub(super) fn coarse_clock() -> u64 {
    let (mut origin, now) = (ORIGIN.get(), sys::real_time());
    let elapsed = now - *origin.first_reading.get_or_insert(now);
    ORIGIN.set(origin);
    origin.clock + elapsed
}

pub(super) fn note_new_poll() {
    IS_MAKING_A_LOOP.set(true);
    if role() == Some(Role::Other) && !HAS_A_LOOP.replace(true) {
        // It may be a worker, and must not be taken for idle if it waits for a lock as it starts.
        threads::replace_other(Some(Some(sys::thread_id())), Some(None));
    }
}

/// A thread polls that is not steered, or ends.
pub(super) fn note_no_worker() {
    if HAS_A_LOOP.replace(false) {
        threads::replace_other(Some(None), Some(Some(sys::thread_id())));
    }
}

hook! {
    /// V8 calls this as it makes a heap. A thread that has one and a loop of its own is a worker.
    fn mprotect(address: usize, length: usize, access: c_int) -> c_int, |real| {
        match process::steered().zip(role()) {
            Some((_, Role::Loop)) if HAS_EARLY_THREADS.load(Relaxed) => HAS_AN_ISOLATE.store(true, Relaxed),
            Some((process, Role::Other)) if HAS_A_LOOP.get() => {
                let is_steered = ORIGIN.get().name.is_some_and(|name| SteeredLoop::start(process, name));
                note_no_worker();
                if is_steered {
                    ROLE.set(Role::Loop);
                    leave_the_others();
                }
            }
            _ => {}
        }
        real(address, length, access)
    }
}

hook! {
    fn sem_post(semaphore: usize) -> c_int, |real| {
        if role().is_some() && ORIGIN.get().semaphore == semaphore {
            ROLE.set(Role::Pool);
            QUEUE_MUTEX.store(ORIGIN.replace(Origin { semaphore: 0, ..ORIGIN.get() }).mutex, SeqCst);
            pool::change_waiters(Waiters::add_awake);
            lock(&POOL_THREADS).push(pthread_self());
            leave_the_others();
        }
        real(semaphore)
    }
}

hook! {
    /// Node joins the pool as it exits, whatever the threads are doing.
    fn pthread_join(thread: usize, result: usize) -> c_int, |real| {
        if role().is_some() && lock(&POOL_THREADS).contains(&thread) {
            pool::release(None);
        }
        real(thread, result)
    }
}

hook! {
    fn pthread_mutex_init(mutex: usize, attributes: usize) -> c_int, |real| {
        if role().is_some() {
            LATEST_MUTEX.set(mutex);
            if IS_MAKING_A_LOOP.replace(false) {
                pool::add_loop_mutex(mutex);
            }
        }
        real(mutex, attributes)
    }
}

hook! {
    fn pthread_mutex_lock(mutex: usize) -> c_int, |real| {
        let Some(role) = role() else { return real(mutex) };
        let is_the_queue = mutex == QUEUE_MUTEX.load(Relaxed);
        if role == Role::Pool && let Some(job) = JOB.get() {
            if is_the_queue {
                JOB.set(None);
                pool::end(job);
            } else {
                sys::keeping_errno(|| pool::hold_if_finished(job, mutex));
            }
        }
        let error = real(mutex);
        if is_the_queue && role != Role::Pool && with_loop(SteeredLoop::submit_job).is_none() {
            pool::submit(Submission { owner: Default::default(), number: 0, time: 0 });
        }
        error
    }
}

hook! {
    fn pthread_mutex_unlock(mutex: usize) -> c_int, |real| {
        if mutex != QUEUE_MUTEX.load(Relaxed) || role().is_none() {
            return real(mutex);
        }
        // A thread of the pool unlocks the queue only with a job in hand.
        let job = (ROLE.get() == Role::Pool).then(pool::take).flatten();
        let error = real(mutex);
        JOB.set(job);
        job.into_iter().for_each(pool::hold_before_effect);
        with_loop(SteeredLoop::stall_after_submitting);
        error
    }
}

hook! {
    fn pthread_cond_wait(condition: usize, mutex: usize) -> c_int, |real| {
        if role() == Some(Role::Early) {
            ROLE.set(Role::Helper);
            threads::add_helper(condition);
        }
        match role() {
            Some(Role::Pool) if mutex == QUEUE_MUTEX.load(Relaxed) => {
                QUEUE_CONDITION.store(condition, SeqCst);
                pool::begin_wait();
                let error = real(condition, mutex);
                pool::change_waiters(Waiters::end_wait);
                error
            }
            Some(Role::Helper) if condition == HELPERS_CONDITION.load(Relaxed) => {
                threads::change_helpers(Waiters::begin_wait);
                let error = real(condition, mutex);
                threads::change_helpers(Waiters::end_wait);
                error
            }
            _ => time::blocking(|| real(condition, mutex)),
        }
    }
}

fn note_signal(condition: usize, threads: u32) {
    if role().is_some() && condition == QUEUE_CONDITION.load(Relaxed) {
        pool::change_waiters(|waiters| waiters.signal(threads));
    } else if role().is_some() && condition == HELPERS_CONDITION.load(Relaxed) {
        threads::change_helpers(|waiters| waiters.signal(threads));
    }
}

hook! {
    fn pthread_cond_signal(condition: usize) -> c_int, |real| {
        note_signal(condition, 1);
        real(condition)
    }
}

hook! {
    fn pthread_cond_broadcast(condition: usize) -> c_int, |real| {
        note_signal(condition, u32::MAX);
        real(condition)
    }
}
