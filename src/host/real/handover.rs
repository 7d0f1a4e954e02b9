//! Passes requests to worker threads and back, with no lock and as few wake-ups as it can.
//!
//! Both directions follow one pattern. The sender pushes, fences, then looks whether anyone needs
//! waking; the receiver says that it will sleep, fences, then looks at the queue once more. So at
//! least one of the two sees the other.
//!
//! Invariant: while a request waits, some worker is searching or every worker is busy.

use super::sync::{AtomicBool, AtomicU8, Ordering, Queue, fence};

/// Parked or not yet started. Whoever changes this wakes the worker.
const RESTING: u8 = 0;
/// Awake or being woken, and sure to look at the queue again.
const SEARCHING: u8 = 1;
const BUSY: u8 = 2;

pub(super) struct Handover<T> {
    requests: Queue<T>,
    finished: Queue<T>,
    states: Box<[AtomicU8]>,
    loop_asleep: AtomicBool,
    closed: AtomicBool,
}

/// How threads wait for each other.
pub(super) trait Signals {
    /// Unparks a worker, or starts it.
    fn wake_worker(&self, worker: usize);
    fn wake_loop(&self);
    /// Blocks the calling worker until it is woken. It may return early.
    fn park(&self, worker: usize);
    /// Waits a moment for `ready`, which is cheaper than sleeping if it comes true.
    fn spin_until(&self, ready: impl Fn() -> bool);
}

impl<T> Handover<T> {
    pub fn new(workers: usize) -> Self {
        Self {
            requests: Queue::new(),
            finished: Queue::new(),
            states: (0..workers).map(|_| AtomicU8::new(RESTING)).collect(),
            loop_asleep: AtomicBool::new(false),
            closed: AtomicBool::new(false),
        }
    }

    pub fn submit(&self, request: T, signals: &impl Signals) {
        self.requests.push(request);
        fence(Ordering::SeqCst);
        self.ensure_a_searcher(signals);
    }

    /// Gives false if something has finished. Otherwise the next to finish wakes the loop.
    pub fn prepare_to_sleep(&self) -> bool {
        self.loop_asleep.store(true, Ordering::Relaxed);
        fence(Ordering::SeqCst);
        self.finished.is_empty()
    }

    pub fn woke_up(&self) {
        self.loop_asleep.store(false, Ordering::Relaxed);
    }

    pub fn any_finished(&self) -> bool {
        !self.finished.is_empty()
    }

    /// One snapshot, in order of finishing. What finishes meanwhile is left for the next.
    pub fn take_finished(&self) -> impl Iterator<Item = T> {
        (0..self.finished.len()).map_while(|_| self.finished.pop())
    }

    /// Tells the workers to end. Those that are parked need waking to see it.
    pub fn close(&self) {
        self.closed.store(true, Ordering::Release);
    }

    /// A worker's whole life. It starts as one that has just been woken. What `perform` gives is dropped
    /// once the loop has been told.
    pub fn work<Rest>(&self, worker: usize, signals: &impl Signals, mut perform: impl FnMut(&mut T) -> Rest) {
        while !self.closed.load(Ordering::Acquire) {
            signals.spin_until(|| !self.requests.is_empty());
            let Some(mut request) = self.requests.pop() else {
                self.rest(worker, signals);
                continue;
            };
            self.states[worker].store(BUSY, Ordering::Relaxed);
            fence(Ordering::SeqCst);
            // This request may block for ever, so those behind it need another worker.
            if !self.requests.is_empty() {
                self.ensure_a_searcher(signals);
            }
            // While requests wait, it stays busy. Each change of its state is a cache miss for the other threads.
            loop {
                let _rest = perform(&mut request);
                let next = if self.closed.load(Ordering::Acquire) { None } else { self.requests.pop() };
                if next.is_none() {
                    self.states[worker].store(SEARCHING, Ordering::Relaxed);
                }
                self.finish(request, signals);
                let Some(next) = next else { break };
                request = next;
            }
        }
    }

    fn finish(&self, request: T, signals: &impl Signals) {
        self.finished.push(request);
        fence(Ordering::SeqCst);
        if self.loop_asleep.load(Ordering::Relaxed) && self.loop_asleep.swap(false, Ordering::Relaxed) {
            signals.wake_loop();
        }
    }

    fn rest(&self, worker: usize, signals: &impl Signals) {
        let state = &self.states[worker];
        state.store(RESTING, Ordering::Relaxed);
        fence(Ordering::SeqCst);
        if !self.requests.is_empty() {
            claim(state);
        }
        while state.load(Ordering::Acquire) == RESTING && !self.closed.load(Ordering::Acquire) {
            signals.park(worker);
        }
    }

    fn ensure_a_searcher(&self, signals: &impl Signals) {
        if self.states.iter().all(|state| state.load(Ordering::Relaxed) != SEARCHING)
            && let Some(worker) = self.states.iter().position(claim)
        {
            signals.wake_worker(worker);
        }
    }
}

/// Turns a resting worker into a searching one, unless someone else just has.
fn claim(state: &AtomicU8) -> bool {
    state.load(Ordering::Relaxed) == RESTING
        && state.compare_exchange(RESTING, SEARCHING, Ordering::AcqRel, Ordering::Relaxed).is_ok()
}
