//! Makes real threads keep to the [`Pool`]. A loop waits while its job runs, so one job takes effect at a time.

use alloc::sync::Arc;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::owner::Owner;
use crate::pool::{Pool, Stage, Submission};
use crate::protocol::memory::Outside;
use crate::protocol::{MS, SECOND};
use crate::spinning::{self, Processor, Spinner};
use crate::sys::lock::{self, Condition, Mutex};
use crate::{files, process, sys, threads};

const LOOK_AT_JOB_EVERY: u64 = MS;
/// A job that is asleep on this many looks in a row waits for a FIFO, a lock or the network.
const LOOKS_OF_A_BLOCKED_JOB: u32 = 10;
/// A job that has used this much of a processor is computing, and others may start beside it.
const COMPUTING: u64 = 2 * MS;
/// One that has used this much would keep timers waiting for too long.
const LONGEST_COMPUTATION: u64 = 250 * MS;
const LOOK_AT_OWNER_EVERY: u64 = 15 * MS;
const LOOKS_OF_A_BLOCKED_OWNER: u32 = 3;
/// A loop that has not polled for this long may be spinning until a job takes effect.
const LONGEST_TURN: u64 = 2 * SECOND;
const LONGEST_SETTLING: u64 = 10 * SECOND;

type Guard = lock::Guard<'static, Pool<Arc<Owner>>>;

static POOL: Mutex<Pool<Arc<Owner>>> = Mutex::new(Pool::new());
/// Loops wait on this.
static CHANGED: Condition = Condition::new();
/// A held job waits at one of these, by its id.
static GATES: [Gate; 64] = [const { Gate { opened: Condition::new(), holds: Processor::new() } }; _];
/// The id of the oldest job, which is usually the next to go on, and where the loop that lets it runs.
static OLDEST: AtomicU64 = AtomicU64::new(0);
static LOOP_PROCESSOR: Processor = Processor::new();

/// Each has a cache line of its own, since its thread spins on it.
#[repr(align(64))]
struct Gate {
    opened: Condition,
    holds: Processor,
}

fn gate_of(id: u64) -> &'static Gate {
    &GATES[id as usize % GATES.len()]
}

pub fn with_pool<T>(change: impl FnOnce(&mut Pool<Arc<Owner>>) -> T) -> T {
    change(&mut POOL.lock())
}

// What the threads of the pool call.

pub fn begin_wait() {
    let mut pool = POOL.lock();
    pool.begin_wait();
    if pool.is_settled() {
        CHANGED.notify();
    }
}

/// With libuv's queue still locked, so that jobs are numbered in its order.
pub fn take(thread: u32) -> Option<u64> {
    let mut pool = POOL.lock();
    let job = pool.take(thread)?;
    // If another loop has freed the thread, the owner has yet to time the job.
    job.submission.owner.iter().for_each(|owner| owner.wake());
    let id = job.id;
    OLDEST.store(pool.oldest().unwrap_or(id), Relaxed);
    if pool.is_settled() {
        CHANGED.notify();
    }
    Some(id)
}

pub fn hold_before_effect(id: u64) {
    hold(POOL.lock(), id, Stage::Taken);
}

pub fn hold_before_report(id: u64) {
    let mut pool = POOL.lock();
    if pool.finish(id) {
        CHANGED.notify();
        hold(pool, id, Stage::Finished);
    }
}

/// An owner that is blocked may be waiting for this very job, or for its thread.
fn hold(mut pool: Guard, id: u64, stage: Stage) {
    let (mut looks_blocked, mut spinner, gate) = (0, Spinner::default(), gate_of(id));
    let is_in_the_way = || {
        gate.holds.set_to_own();
        OLDEST.load(Relaxed) != id || LOOP_PROCESSOR.is_own()
    };
    while let Some(owner) =
        pool.job(id).filter(|job| job.stage == stage).and_then(|job| job.submission.owner.clone())
    {
        let timed_out;
        (pool, timed_out) = spinner.wait(&gate.opened, pool, LOOK_AT_OWNER_EVERY, is_in_the_way);
        let may_wait =
            process::steered().is_some_and(|it| it.is_debugged || it.memory.is_in_library(owner.thread));
        if !timed_out || may_wait {
            looks_blocked = 0;
            continue;
        }
        looks_blocked = if is_blocked(owner.thread) { looks_blocked + 1 } else { 0 };
        let is_overdue = sys::real_time() > owner.last_poll.load(SeqCst).saturating_add(LONGEST_TURN);
        if (looks_blocked == LOOKS_OF_A_BLOCKED_OWNER || is_overdue) && pool.stage(id) == Some(stage) {
            set_free(&mut pool, id);
        }
    }
}

/// A thread also sleeps while it waits for one of V8's helpers, or for this library. On a busy machine that can
/// take long, but it ends without any job's help.
fn is_blocked(thread: u32) -> bool {
    let is_asleep = || sys::is_running(thread) != Some(true);
    // Looked at on both sides, since a helper that ends wakes the thread.
    is_asleep() && !files::is_awaiting_a_tick() && !threads::a_helper_is_running() && is_asleep()
}

fn set_free(pool: &mut Guard, id: u64) {
    pool.set_free(id);
    gate_of(id).opened.notify();
    process::steered().inspect(|process| process.memory.note(Outside::Job));
}

// What loops call.

/// With libuv's queue locked.
pub fn submit(owner: Option<&Arc<Owner>>, number: u32, time: u64) {
    POOL.lock().submit(Submission { owner: owner.cloned(), number, time });
}

pub fn release(owner: Option<&Arc<Owner>>) {
    let mut pool = POOL.lock();
    pool.release(owner);
    GATES.iter().map(|gate| &gate.opened).chain([&CHANGED]).for_each(Condition::notify);
}

/// Waits until every job that can have a thread has one.
pub fn settled() -> Guard {
    let mut pool = POOL.lock();
    if pool.is_settled() {
        return pool;
    }
    let (started, mut spinner) = (sys::real_time(), Spinner::default());
    while !pool.is_settled() && sys::real_time() < started + LONGEST_SETTLING {
        pool = spinner.wait(&CHANGED, pool, LOOK_AT_OWNER_EVERY, || true).0;
    }
    spinning::note_wait(sys::real_time() - started);
    pool
}

/// Takes a job past its next point, and waits for that. Gives its number if the loop can now hear of it.
pub fn advance(mut pool: Guard, id: u64, owner: &Arc<Owner>, now: u64) -> Option<u32> {
    let number = pool.advance(id);
    gate_of(id).opened.notify();
    let (mut looks_blocked, mut awaited, mut newest) = (0, Usage::of(id), Usage::of(id));
    let (started, mut spinner) = (sys::real_time(), Spinner::default());
    LOOP_PROCESSOR.set_to_own();
    while let Some(job) =
        pool.job(id).filter(|job| matches!(job.stage, Stage::Running { .. } | Stage::Reporting))
    {
        let (thread, timed_out);
        thread = job.thread;
        (pool, timed_out) = spinner.wait(&CHANGED, pool, LOOK_AT_JOB_EVERY, || gate_of(id).holds.is_own());
        if !timed_out {
            continue;
        }
        looks_blocked = if is_blocked(thread) { looks_blocked + 1 } else { 0 };
        if looks_blocked == LOOKS_OF_A_BLOCKED_JOB || awaited.so_far(&pool) > LONGEST_COMPUTATION {
            set_free(&mut pool, id);
        } else if (newest.so_far(&pool) > COMPUTING || pool.stage(newest.id) == Some(Stage::Finished))
            && let Some(next) = pool.start_another(owner, now)
        {
            gate_of(next).opened.notify();
            newest = Usage::of(next);
        }
    }
    spinning::note_wait(sys::real_time() - started);
    number
}

/// The processor time of a job, from the first look at it. Unlike real time, load does not change it.
struct Usage {
    id: u64,
    at_first_look: Option<u64>,
}

impl Usage {
    fn of(id: u64) -> Self {
        Self { id, at_first_look: None }
    }

    fn so_far(&mut self, pool: &Guard) -> u64 {
        let used = pool.job(self.id).map_or(0, |job| sys::processor_time(job.thread));
        used.saturating_sub(*self.at_first_look.get_or_insert(used))
    }
}
