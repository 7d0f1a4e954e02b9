//! Model-checks the hand-over between the loop and its workers, with loom.
//!
//! A lost wake-up or a starved request leaves every thread asleep, which loom reports as a deadlock.

#[path = "../src/host/real/handover.rs"]
mod handover;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use handover::{Handover, Signals};
use loom::sync::{Mutex, Notify};

/// Stands in for `src/host/real/sync.rs`.
mod sync {
    use std::collections::VecDeque;
    use std::sync::Mutex;

    use loom::sync::atomic::AtomicUsize;
    pub use loom::sync::atomic::{Ordering, fence};

    /// Loom can put a store between the read and the write of an earlier swap, which the memory model
    /// forbids, and then reports a deadlock that cannot happen. So here each store is a swap too.
    macro_rules! atomic {
        ($name:ident, $value:ty) => {
            pub struct $name(loom::sync::atomic::$name);

            impl $name {
                pub fn new(value: $value) -> Self {
                    Self(value.into())
                }

                pub fn store(&self, value: $value, ordering: Ordering) {
                    self.0.swap(value, ordering);
                }
            }

            impl std::ops::Deref for $name {
                type Target = loom::sync::atomic::$name;

                fn deref(&self) -> &Self::Target {
                    &self.0
                }
            }
        };
    }

    atomic!(AtomicBool, bool);
    atomic!(AtomicU8, u8);

    /// Promises only release and acquire, so a thread may see it out of date. A queue behind one of
    /// loom's locks would order the threads by itself and hide a missing fence.
    pub struct Queue<T> {
        pushed: AtomicUsize,
        popped: AtomicUsize,
        /// Unknown to loom, which never switches threads between a count and the item that goes with it.
        items: Mutex<VecDeque<T>>,
    }

    impl<T> Queue<T> {
        pub fn new() -> Self {
            Self { pushed: AtomicUsize::new(0), popped: AtomicUsize::new(0), items: Mutex::default() }
        }

        pub fn push(&self, item: T) {
            self.pushed.fetch_add(1, Ordering::Release);
            self.items.lock().unwrap().push_back(item);
        }

        pub fn pop(&self) -> Option<T> {
            let next = |popped| (popped < self.pushed.load(Ordering::Acquire)).then_some(popped + 1);
            self.popped.fetch_update(Ordering::AcqRel, Ordering::Acquire, next).ok()?;
            self.items.lock().unwrap().pop_front()
        }

        pub fn len(&self) -> usize {
            let popped = self.popped.load(Ordering::Acquire);
            self.pushed.load(Ordering::Acquire) - popped
        }

        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }
    }
}

/// The request with this number blocks for as long as the gate is held.
const BLOCKER: u32 = 0;

struct Request {
    number: u32,
    times_performed: u32,
}

struct Shared {
    handover: Handover<Request>,
    workers: Vec<Worker>,
    poller: Notify,
    gate: Mutex<()>,
}

#[derive(Default)]
struct Worker {
    parker: Notify,
    started: AtomicBool,
}

/// Uses the hand-over as the real pool does.
#[derive(Clone)]
struct Pool(Arc<Shared>);

impl Pool {
    fn new(workers: usize) -> Self {
        Self(Arc::new(Shared {
            handover: Handover::new(workers),
            workers: (0..workers).map(|_| Worker::default()).collect(),
            poller: Notify::new(),
            gate: Mutex::new(()),
        }))
    }

    fn submit(&self, number: u32) {
        self.0.handover.submit(Request { number, times_performed: 0 }, self);
    }

    /// Sleeps until `count` requests are back, and gives their numbers in order of arrival.
    fn collect(&self, count: usize) -> Vec<u32> {
        let handover = &self.0.handover;
        let mut numbers = Vec::new();
        while numbers.len() < count {
            while !handover.any_finished() && handover.prepare_to_sleep() {
                self.0.poller.wait();
            }
            handover.woke_up();
            for request in handover.take_finished() {
                assert_eq!(request.times_performed, 1);
                numbers.push(request.number);
            }
        }
        numbers
    }

    fn perform(&self, request: &mut Request) {
        if request.number == BLOCKER {
            drop(self.0.gate.lock());
        }
        request.times_performed += 1;
    }

    fn close(&self) {
        self.0.handover.close();
        self.0.workers.iter().for_each(|worker| worker.parker.notify());
    }
}

impl Signals for Pool {
    fn wake_worker(&self, worker: usize) {
        if self.0.workers[worker].started.swap(true, Ordering::Relaxed) {
            return self.0.workers[worker].parker.notify();
        }
        let pool = self.clone();
        loom::thread::spawn(move || pool.0.handover.work(worker, &pool, |request| pool.perform(request)));
    }

    fn wake_loop(&self) {
        self.0.poller.notify();
    }

    fn park(&self, worker: usize) {
        self.0.workers[worker].parker.wait();
    }

    /// Spinning only ever saves a sleep, so nothing may depend on it.
    fn spin_until(&self, _: impl Fn() -> bool) {}
}

/// Tries every schedule with at most so many pre-emptions, or `LOOM_MAX_PREEMPTIONS` if that is set.
/// In each, all workers must end on closing.
fn check(workers: usize, preemptions: usize, scenario: fn(&Pool)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(preemptions);
    model.check(move || {
        let pool = Pool::new(workers);
        scenario(&pool);
        pool.close();
    });
}

#[test]
fn a_request_wakes_a_worker_that_is_falling_asleep() {
    check(1, 2, |pool| {
        for number in [1, 2] {
            pool.submit(number);
            assert_eq!(pool.collect(1), [number]);
        }
    });
}

#[test]
fn one_worker_returns_requests_in_order() {
    check(1, 2, |pool| {
        pool.submit(1);
        pool.submit(2);
        assert_eq!(pool.collect(2), [1, 2]);
    });
}

#[test]
fn two_workers_return_each_request_once() {
    check(2, 1, |pool| {
        pool.submit(1);
        pool.submit(2);
        assert!(matches!(pool.collect(2)[..], [1, 2] | [2, 1]));
    });
}

#[test]
fn a_blocked_request_does_not_starve_the_one_behind_it() {
    check(2, 1, |pool| {
        let gate = pool.0.gate.lock();
        pool.submit(BLOCKER);
        pool.submit(1);
        assert_eq!(pool.collect(1), [1]);
        drop(gate);
        assert_eq!(pool.collect(1), [BLOCKER]);
    });
}
