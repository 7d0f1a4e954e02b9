//! The worker threads. Each starts when there is first a request that the others cannot take.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_utils::sync::{Parker, Unparker};
use mio::Waker;

use super::files::Disk;
use super::handover::{Handover, Signals};
use super::spinning::Spinning;
use crate::event_loop::Request;
use crate::limits::Interrupt;

type PoolRequest = Box<Request<File>>;

pub(super) struct Pool {
    shared: Arc<Shared>,
    unfinished: usize,
}

struct Shared {
    handover: Handover<PoolRequest>,
    workers: Box<[Worker]>,
    waker: Arc<Waker>,
    abandoned: Interrupt,
    spinning: Spinning,
}

struct Worker {
    /// Only its own thread ever locks this.
    parker: std::sync::Mutex<Parker>,
    unparker: Unparker,
    started: AtomicBool,
}

impl Pool {
    pub fn new(threads: usize, waker: Arc<Waker>) -> Self {
        let workers = std::iter::repeat_with(Parker::new).take(threads).map(|parker| Worker {
            unparker: parker.unparker().clone(),
            parker: parker.into(),
            started: AtomicBool::new(false),
        });
        let shared = Shared {
            handover: Handover::new(threads),
            workers: workers.collect(),
            waker,
            abandoned: Interrupt::default(),
            spinning: Spinning::default(),
        };
        Self { shared: Arc::new(shared), unfinished: 0 }
    }

    pub fn waker(&self) -> Arc<Waker> {
        Arc::clone(&self.shared.waker)
    }

    pub fn submit(&mut self, job: PoolRequest) {
        self.unfinished += 1;
        self.shared.handover.submit(job, &self.shared);
    }

    /// Gives false if something has finished. Otherwise the next job to finish wakes the poller.
    pub fn prepare_to_sleep(&self) -> bool {
        let handover = &self.shared.handover;
        if self.unfinished > 0 {
            self.shared.spin_until(|| handover.any_finished());
        }
        !handover.any_finished() && handover.prepare_to_sleep()
    }

    pub fn woke_up(&self) {
        self.shared.handover.woke_up();
    }

    #[inline]
    pub fn take_finished(&mut self, mut take: impl FnMut(PoolRequest)) {
        if self.unfinished > 0 {
            for job in self.shared.handover.take_finished() {
                self.unfinished -= 1;
                take(job);
            }
        }
    }
}

impl Drop for Pool {
    /// Does not wait: a worker may be stuck in a read that never ends.
    fn drop(&mut self) {
        self.shared.abandoned.request();
        self.shared.handover.close();
        self.shared.workers.iter().for_each(|worker| worker.unparker.unpark());
    }
}

impl Signals for Arc<Shared> {
    fn wake_worker(&self, worker: usize) {
        if self.workers[worker].started.swap(true, Ordering::Relaxed) {
            return self.workers[worker].unparker.unpark();
        }
        let shared = Arc::clone(self);
        let work = move || {
            let disk = Disk::new(shared.abandoned.clone());
            shared.handover.work(worker, &shared, |job| {
                job.run_trip(&mut &disk);
                disk.finished_with.take()
            });
        };
        if let Err(error) = std::thread::Builder::new().name(format!("evloop-worker-{worker}")).spawn(work) {
            // libuv gives up here too: a request has no way to report it.
            eprintln!("error: cannot start a worker thread: {error}");
            std::process::exit(1);
        }
    }

    fn wake_loop(&self) {
        // Waking fails only if the loop is gone.
        _ = self.waker.wake();
    }

    fn park(&self, worker: usize) {
        if let Ok(parker) = self.workers[worker].parker.lock() {
            parker.park();
        }
    }

    fn spin_until(&self, ready: impl Fn() -> bool) {
        self.spinning.until(ready);
    }
}
