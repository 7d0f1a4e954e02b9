//! libuv's thread pool. A thread is held as it takes a job, and again before it tells the loop of the result.
//!
//! The loop that submitted a job lets it past each point at its virtual time, and waits meanwhile. So one
//! job takes effect at a time. A job that cannot be waited for is set free, and runs as it would in Node.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::process::{self, lock};
use crate::protocol::layout::Outside;
use crate::protocol::{MS, SECOND};
use crate::waiters::Waiters;
use crate::{file_times, sys, threads};

/// libuv's own mutex and condition variable for the queue.
pub static QUEUE_MUTEX: AtomicUsize = AtomicUsize::new(0);
pub static QUEUE_CONDITION: AtomicUsize = AtomicUsize::new(0);

const LOOK_AT_JOB_EVERY: Duration = Duration::from_millis(1);
/// A job that is asleep on this many looks in a row waits for a FIFO, a lock or the network.
const LOOKS_OF_A_BLOCKED_JOB: u32 = 10;
/// A job that has used this much of a processor is computing, and others may start beside it.
const COMPUTING: u64 = 2 * MS;
/// One that has used this much would keep timers waiting for too long.
const LONGEST_COMPUTATION: u64 = 250 * MS;
const LOOK_AT_OWNER_EVERY: Duration = Duration::from_millis(15);
/// A loop that has not polled for this long may be spinning until a job takes effect.
const LONGEST_TURN: u64 = 2 * SECOND;

/// A loop, as the threads that hold its jobs see it.
#[derive(Default)]
pub struct Owner {
    pub thread: u32,
    /// It is in this library, and will come to its jobs.
    pub is_attentive: AtomicBool,
    /// On the real clock.
    pub last_poll: AtomicU64,
    /// Changed only with the pool locked.
    is_asleep: AtomicBool,
}

impl Owner {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { thread: sys::thread_id(), last_poll: sys::real_time().into(), ..Self::default() })
    }
}

#[derive(Clone)]
pub struct Submission {
    pub owner: Arc<Owner>,
    pub number: u32,
    pub time: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    Taken,
    Running {
        stops: bool,
    },
    Finished,
    /// It is telling the loop.
    Reporting,
    Free,
}

/// The virtual times at which a job takes effect, and at which the loop can hear of it.
#[derive(Debug, Clone, Copy)]
pub struct Times {
    pub effect: u64,
    pub end: u64,
}

struct Job {
    id: u64,
    submission: Submission,
    thread: u32,
    stage: Stage,
    times: Option<Times>,
    release: Arc<Condvar>,
}

struct Pool {
    /// The threads that have no job.
    waiters: Waiters,
    /// In step with libuv's queue, except while a look-up is put off or after a job is cancelled. That only
    /// gives a job another's number.
    submitted: VecDeque<Submission>,
    latest: Option<Submission>,
    /// In the order in which they were taken.
    jobs: Vec<Job>,
    taken: u64,
    /// The mutexes that guard each loop's list of finished jobs.
    loop_mutexes: Vec<usize>,
    is_closing: bool,
}

static POOL: Mutex<Pool> = Mutex::new(Pool {
    waiters: Waiters::new(),
    submitted: VecDeque::new(),
    latest: None,
    jobs: Vec::new(),
    taken: 0,
    loop_mutexes: Vec::new(),
    is_closing: false,
});
/// Loops wait on this.
static CHANGED: Condvar = Condvar::new();

type Guard = MutexGuard<'static, Pool>;

fn wait(condition: &Condvar, pool: Guard, longest: Duration) -> (Guard, bool) {
    let (pool, wait) = condition.wait_timeout(pool, longest).unwrap_or_else(PoisonError::into_inner);
    (pool, wait.timed_out())
}

impl Job {
    fn is_of(&self, owner: &Arc<Owner>) -> bool {
        Arc::ptr_eq(&self.submission.owner, owner)
    }

    fn due(&self) -> Option<u64> {
        match (self.stage, self.times?) {
            (Stage::Taken, times) => Some(times.effect),
            (Stage::Running { stops: true } | Stage::Finished, times) => Some(times.end),
            _ => None,
        }
    }

    fn go_on(&mut self, stage: Stage) {
        self.stage = stage;
        self.release.notify_one();
    }
}

impl Pool {
    fn job(&mut self, id: u64) -> Option<&mut Job> {
        self.jobs.iter_mut().find(|job| job.id == id)
    }

    fn stage(&mut self, id: u64) -> Option<Stage> {
        self.job(id).map(|job| job.stage)
    }

    fn next_due(&self, owner: &Arc<Owner>) -> Option<(u64, u64)> {
        self.jobs.iter().filter(|job| job.is_of(owner)).filter_map(|job| Some((job.due()?, job.id))).min()
    }

    fn wake_loops_if_at_rest(&self) {
        if self.waiters.are_at_rest() {
            CHANGED.notify_all();
        }
    }
}

// What the threads of the pool call.

pub fn change_waiters(change: impl FnOnce(&mut Waiters)) {
    change(&mut lock(&POOL).waiters);
}

/// A thread has found the queue empty.
pub fn begin_wait() {
    let mut pool = lock(&POOL);
    pool.waiters.begin_wait();
    pool.submitted.clear();
    pool.wake_loops_if_at_rest();
}

/// With libuv's queue still locked, so that jobs are numbered in its order.
pub fn take() -> Option<u64> {
    let mut pool = lock(&POOL);
    let submission = pool.submitted.pop_front().or_else(|| pool.latest.clone())?;
    let is_free = pool.is_closing || submission.owner.is_asleep.load(SeqCst) || submission.owner.thread == 0;
    pool.taken += 1;
    let (id, stage) = (pool.taken, if is_free { Stage::Free } else { Stage::Taken });
    pool.jobs.push(Job { id, submission, thread: thread_id(), stage, times: None, release: Arc::default() });
    pool.waiters.remove_awake();
    pool.wake_loops_if_at_rest();
    Some(id)
}

fn thread_id() -> u32 {
    thread_local!(static ID: u32 = sys::thread_id());
    ID.with(|id| *id)
}

pub fn hold_before_effect(id: u64) {
    hold(lock(&POOL), id, Stage::Taken);
}

/// A job is about to lock a mutex, which ends it if that is a loop's.
pub fn hold_if_finished(id: u64, mutex: usize) {
    let mut pool = lock(&POOL);
    if pool.loop_mutexes.contains(&mutex)
        && let Some(job) = pool.job(id).filter(|job| job.stage == Stage::Running { stops: true })
    {
        job.stage = Stage::Finished;
        CHANGED.notify_all();
        hold(pool, id, Stage::Finished);
    }
}

/// An owner that is blocked may be waiting for this very job, or for its thread.
fn hold(mut pool: Guard, id: u64, stage: Stage) {
    let mut looks_blocked = 0;
    while let Some(job) = pool.job(id).filter(|job| job.stage == stage) {
        let (release, owner) = (Arc::clone(&job.release), Arc::clone(&job.submission.owner));
        let timed_out;
        (pool, timed_out) = wait(&release, pool, LOOK_AT_OWNER_EVERY);
        let is_debugged = process::steered().is_some_and(|process| process.is_debugged);
        if !timed_out || is_debugged || owner.is_attentive.load(SeqCst) {
            looks_blocked = 0;
            continue;
        }
        looks_blocked = if is_blocked(owner.thread) { looks_blocked + 1 } else { 0 };
        if looks_blocked == 3 || sys::real_time() > owner.last_poll.load(SeqCst) + LONGEST_TURN {
            pool.job(id).filter(|job| job.stage == stage).into_iter().for_each(set_free);
        }
    }
}

/// A thread also sleeps while it waits for one of V8's helpers, or for this library. On a busy machine that can
/// take long, but it ends without any job's help.
fn is_blocked(thread: u32) -> bool {
    // Looked at on both sides, since a helper that ends wakes the thread.
    !sys::is_running(thread)
        && !file_times::is_awaiting_a_tick()
        && !threads::a_helper_is_running()
        && !sys::is_running(thread)
}

fn set_free(job: &mut Job) {
    job.go_on(Stage::Free);
    process::steered().into_iter().for_each(|process| process.memory.note(Outside::Job));
}

/// The thread is back for another job.
pub fn end(id: u64) {
    let mut pool = lock(&POOL);
    pool.jobs.retain(|job| job.id != id);
    pool.waiters.add_awake();
}

// What loops call.

pub fn add_loop_mutex(mutex: usize) {
    let mutexes = &mut lock(&POOL).loop_mutexes;
    mutexes.extend((!mutexes.contains(&mutex)).then_some(mutex));
}

/// With libuv's queue locked.
pub fn submit(submission: Submission) {
    let mut pool = lock(&POOL);
    pool.submitted.push_back(submission.clone());
    pool.latest = Some(submission);
}

/// Lets the jobs of a loop go, or all jobs for good.
pub fn release(owner: Option<&Arc<Owner>>) {
    let mut pool = lock(&POOL);
    pool.is_closing |= owner.is_none();
    owner.inspect(|owner| owner.is_asleep.store(true, SeqCst));
    let jobs = pool.jobs.iter_mut().filter(|job| owner.is_none_or(|owner| job.is_of(owner)));
    jobs.for_each(|job| job.go_on(Stage::Free));
}

/// Waits until every job that can have a thread has one, and times the new ones. Gives the next time at
/// which one is due.
pub fn schedule(owner: &Arc<Owner>, mut times_of: impl FnMut(&Submission) -> Times) -> Option<u64> {
    let (mut pool, start) = (lock(&POOL), sys::real_time());
    while !pool.waiters.are_at_rest() && !pool.is_closing && sys::real_time() < start + 10 * SECOND {
        pool = wait(&CHANGED, pool, LOOK_AT_OWNER_EVERY).0;
    }
    for job in pool.jobs.iter_mut().filter(|job| job.is_of(owner) && job.stage == Stage::Taken) {
        job.times.get_or_insert_with(|| times_of(&job.submission));
    }
    pool.next_due(owner).map(|(due, _)| due)
}

/// Takes the job that is due first past its next point. Gives its number if the loop can now hear of it.
pub fn advance(owner: &Arc<Owner>, now: u64) -> Option<u32> {
    let mut pool = lock(&POOL);
    let (_, id) = pool.next_due(owner)?;
    let job = pool.job(id)?;
    let number = job.submission.number;
    let stops = job.stage == Stage::Taken && job.times.is_some_and(|times| times.end > times.effect);
    match job.stage {
        Stage::Finished => job.go_on(Stage::Reporting),
        _ => job.go_on(Stage::Running { stops }),
    }
    await_job(pool, id, owner, now);
    (!stops).then_some(number)
}

fn await_job(mut pool: Guard, id: u64, owner: &Arc<Owner>, now: u64) {
    let (mut looks_blocked, mut awaited, mut newest) = (0, Usage::of(id), Usage::of(id));
    while let Some(job) =
        pool.job(id).filter(|job| matches!(job.stage, Stage::Running { .. } | Stage::Reporting))
    {
        let (thread, timed_out) = (job.thread, {
            let timed_out;
            (pool, timed_out) = wait(&CHANGED, pool, LOOK_AT_JOB_EVERY);
            timed_out
        });
        if !timed_out {
            continue;
        }
        looks_blocked = if is_blocked(thread) { looks_blocked + 1 } else { 0 };
        if looks_blocked == LOOKS_OF_A_BLOCKED_JOB || awaited.so_far(&mut pool) > LONGEST_COMPUTATION {
            pool.job(id).into_iter().for_each(set_free);
        } else if newest.so_far(&mut pool) > COMPUTING || pool.stage(newest.id) == Some(Stage::Finished) {
            let ready = pool.jobs.iter_mut().filter(|job| job.is_of(owner) && job.stage == Stage::Taken);
            let due = ready.filter(|job| job.due().is_some_and(|due| due <= now));
            if let Some(next) = due.min_by_key(|job| job.due()) {
                next.go_on(Stage::Running { stops: true });
                newest = Usage::of(next.id);
            }
        }
    }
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

    fn so_far(&mut self, pool: &mut Pool) -> u64 {
        let used = pool.job(self.id).map_or(0, |job| sys::processor_time(job.thread));
        used.saturating_sub(*self.at_first_look.get_or_insert(used))
    }
}

/// Whether a job of this loop may end at any real moment.
pub fn has_free_job(owner: &Arc<Owner>) -> bool {
    let pool = lock(&POOL);
    let is_queued = pool.submitted.iter().any(|submission| Arc::ptr_eq(&submission.owner, owner));
    pool.jobs.iter().any(|job| if job.is_of(owner) { job.stage == Stage::Free } else { is_queued })
}

/// A sleeping loop cannot time a job, so one that gets a thread meanwhile runs free.
pub fn set_asleep(owner: &Arc<Owner>, is_asleep: bool) {
    let mut pool = lock(&POOL);
    owner.is_asleep.store(is_asleep, SeqCst);
    let untimed = |job: &&mut Job| job.is_of(owner) && job.stage == Stage::Taken && job.times.is_none();
    pool.jobs.iter_mut().filter(untimed).filter(|_| is_asleep).for_each(|job| job.go_on(Stage::Free));
}
