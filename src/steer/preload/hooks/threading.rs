//! New threads, and the locks of the pool and of V8's helpers.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ffi::{c_int, c_void};
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::SeqCst;

use super::{blocking, set_thread, steered_thread, waiting, with_loop};
use crate::libuv::{self, Assumption, Habits};
use crate::process::{self, Process};
use crate::steered_loop::{self, SteeredLoop};
use crate::sys::lock::Mutex;
use crate::sys::{self, Fd, real};
use crate::thread::{Role, Thread};
use crate::waiters::Waiters;
use crate::{jobs, threads};

type Routine = unsafe extern "C" fn(*mut c_void) -> *mut c_void;

struct Start {
    process: &'static Process,
    routine: Routine,
    argument: *mut c_void,
    /// `None` for a thread of an addon or of another library.
    habits: Option<Habits>,
    creator_clock: u64,
    /// For a worker, its socket to evloop.
    socket: Option<Fd>,
}

static POOL_THREADS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

hook! {
    fn pthread_create(thread: usize, attributes: usize, routine: Routine, argument: *mut c_void) -> c_int, |real| {
        let Some(process) = process::steered() else { return real(thread, attributes, routine, argument) };
        let creator = steered_thread();
        let habits = creator.map_or_else(|| Habits::default().hand_down(argument.addr()), |it| it.habits.hand_down(argument.addr()));
        let name = with_loop(|own| (!habits.has_argument_on_a_stack()).then(|| own.name_descendant(false))).flatten();
        let is_of_node = libuv::is_in_node(routine as usize);
        let name = name.filter(|_| is_of_node && libuv::is_a_worker(argument.cast()));
        // Its creator announces a worker, so that each run hears of it at the same point.
        let socket = name.and_then(|name| steered_loop::announce(process, name, true, None));
        let creator_clock = with_loop(|own| own.now()).or(creator.map(Thread::coarse_clock)).unwrap_or(0);
        if socket.is_some() {
            with_loop(SteeredLoop::note_company);
        }
        if socket.is_some() || !is_of_node {
            process::note_disturbance();
        }
        let start = Start { process, routine, argument, habits: is_of_node.then_some(habits), creator_clock, socket };
        let start = Box::into_raw(Box::new(start));
        threads::add_other(None);
        let error = real(thread, attributes, run_thread, start.cast());
        if error != 0 {
            Box::from_raw(start).socket.into_iter().for_each(sys::close);
            threads::remove_other(None);
        }
        error
    }
}

unsafe extern "C" fn run_thread(start: *mut c_void) -> *mut c_void {
    let Start { process, routine, argument, habits, creator_clock, socket } = *Box::from_raw(start.cast());
    let (id, role) = (sys::thread_id(), if socket.is_some() { Role::Loop } else { Role::Other });
    if role != Role::Loop {
        threads::add_other(Some(id));
    }
    threads::remove_other(None);
    let thread = habits.map(|habits| Thread::new(role, habits, creator_clock));
    process.memory.mark_thread(id, if thread.is_some() { process.pid } else { 0 }, false);
    if let Some(thread) = &thread {
        thread.steered_loop.replace(socket.and_then(|socket| SteeredLoop::start(process, socket, true)));
        set_thread(Some(thread));
    }
    let result = routine(argument);
    with_loop(|_| ());
    set_thread(None);
    match thread.as_ref().map(|thread| thread.role.get()) {
        Some(Role::Helper) => threads::change_helpers(Waiters::remove_awake),
        // What it took for a job was libuv's word to exit.
        Some(Role::Pool) => jobs::release(None),
        _ => {}
    }
    threads::remove_other(Some(id));
    process.memory.mark_thread(id, 0, false);
    result
}

/// The first of Node's other threads to poll only times V8's tasks. Any later one, such as the watchdog of `vm`, may
/// be waiting for something, so evloop must look at it.
pub(super) fn note_poll(thread: &Thread) {
    static FIRST: AtomicU32 = AtomicU32::new(0);
    if thread.role.get() == Role::Other
        && FIRST.compare_exchange(0, thread.id, SeqCst, SeqCst).is_err_and(|first| first != thread.id)
        && let Some(process) =
            process::steered().filter(|it| !it.is_debugged && it.memory.is_marked(thread.id, it.pid))
    {
        process.memory.mark_thread(thread.id, 0, false);
        process::note_disturbance();
    }
}

hook! {
    fn sem_post(semaphore: usize) -> c_int, |real| {
        if let Some(thread) = steered_thread().filter(|thread| thread.habits.joins_the_pool_by_posting(semaphore)) {
            thread.role.set(Role::Pool);
            jobs::with_pool(|pool| pool.waiters.add_awake());
            POOL_THREADS.lock().push(real!(pthread_self: fn() -> usize)());
            threads::remove_other(Some(thread.id));
        }
        real(semaphore)
    }
}

hook!(fn sem_wait(semaphore: usize) -> c_int, |real| blocking(|| real(semaphore)));

hook! {
    /// Node joins the pool as it exits, whatever the threads are doing.
    fn pthread_join(thread: usize, result: usize) -> c_int, |real| {
        if process::steered().is_some() && POOL_THREADS.lock().contains(&thread) {
            jobs::release(None);
        }
        blocking(|| real(thread, result))
    }
}

hook! {
    fn pthread_mutex_init(mutex: usize, attributes: usize) -> c_int, |real, caller in "rdx" "x2"| {
        steered_thread().filter(|_| libuv::is_in_libuv(caller)).inspect(|thread| thread.habits.note_new_mutex(mutex));
        real(mutex, attributes)
    }
}

hook! {
    fn pthread_mutex_lock(mutex: usize) -> c_int, |real| {
        if process::steered().is_none() {
            return real(mutex);
        }
        let (thread, is_the_queue) = (steered_thread(), libuv::is_the_queue(mutex));
        match thread.and_then(|thread| Some((thread, thread.job.get()?))) {
            Some((thread, job)) if is_the_queue => {
                thread.job.set(None);
                jobs::with_pool(|pool| pool.end(job));
            }
            Some((_, job)) if libuv::is_of_a_loop(mutex) => {
                libuv::note(Assumption::LoopLock);
                jobs::hold_before_report(job);
            }
            _ => {}
        }
        if !is_the_queue || thread.is_some_and(|thread| thread.role.get() == Role::Pool) {
            return real(mutex);
        }
        with_loop(|own| (real(mutex), own.submit_job()).0).unwrap_or_else(|| (real(mutex), jobs::submit(None, 0, 0)).0)
    }
}

hook! {
    fn pthread_mutex_unlock(mutex: usize) -> c_int, |real| {
        let Some(thread) = libuv::is_the_queue(mutex).then(steered_thread).flatten() else { return real(mutex) };
        let job = (thread.role.get() == Role::Pool).then(|| jobs::take(thread.id)).flatten();
        let error = real(mutex);
        thread.job.set(job);
        if let Some(job) = job {
            libuv::note(Assumption::QueueLock);
            jobs::hold_before_effect(job);
        }
        with_loop(SteeredLoop::stall_after_submitting);
        error
    }
}

hook! {
    fn pthread_cond_wait(condition: usize, mutex: usize) -> c_int, |real, caller in "rdx" "x2"| {
        let Some(thread) = steered_thread() else { return real(condition, mutex) };
        if thread.role.get() == Role::Other && libuv::is_wait_for_a_task(condition) {
            thread.role.set(Role::Helper);
            threads::add_helper(thread.id);
        }
        match thread.role.get() {
            Role::Pool if libuv::is_the_queue(mutex) => {
                libuv::note_queue_condition(condition);
                jobs::begin_wait();
                let error = real(condition, mutex);
                jobs::with_pool(|pool| pool.waiters.end_wait());
                error
            }
            Role::Helper if libuv::is_helpers_condition(condition) => {
                threads::change_helpers(Waiters::begin_wait);
                let error = real(condition, mutex);
                threads::change_helpers(Waiters::end_wait);
                error
            }
            // At a breakpoint the loop keeps the turn, so that time stands still.
            Role::Loop if process::steered().is_some_and(|it| it.is_debugged) && libuv::is_in_uv_cond_wait(caller) => {
                with_loop(|_| real(condition, mutex)).unwrap_or_else(|| real(condition, mutex))
            }
            _ => waiting::on_condition(condition, mutex, core::ptr::null(), |_| real(condition, mutex)),
        }
    }
}

fn note_signal(condition: usize, threads: u32) {
    if process::steered().is_none() {
        return;
    }
    if libuv::is_queue_condition(condition) {
        jobs::with_pool(|pool| pool.waiters.signal(threads));
    } else if libuv::is_helpers_condition(condition) {
        threads::change_helpers(|waiters| waiters.signal(threads));
    } else {
        waiting::signal(condition, true);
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
