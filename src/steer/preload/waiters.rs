//! Knows whether a group of threads that share a condition variable has come to rest.
//!
//! A thread that has been signalled counts as awake at once, long before it gets a processor.

#[derive(Debug, Default)]
pub struct Waiters {
    awake: u32,
    waiting: u32,
    signalled: u32,
}

impl Waiters {
    pub const fn new() -> Self {
        Self { awake: 0, waiting: 0, signalled: 0 }
    }

    pub fn add_awake(&mut self) {
        self.awake += 1;
    }

    pub fn remove_awake(&mut self) {
        self.awake = self.awake.saturating_sub(1);
    }

    pub fn begin_wait(&mut self) {
        self.remove_awake();
        self.waiting += 1;
    }

    pub fn end_wait(&mut self) {
        self.waiting -= 1;
        self.signalled = self.signalled.saturating_sub(1);
        self.add_awake();
    }

    /// A signal that finds nobody waiting is lost.
    pub fn signal(&mut self, threads: u32) {
        self.signalled = self.signalled.saturating_add(threads).min(self.waiting);
    }

    pub fn are_at_rest(&self) -> bool {
        self.awake == 0 && self.signalled == 0
    }
}

#[test]
fn a_signalled_thread_is_not_at_rest_until_it_waits_again() {
    let mut waiters = Waiters::new();
    waiters.add_awake();
    waiters.signal(1);
    waiters.begin_wait();
    assert!(waiters.are_at_rest());
    waiters.signal(u32::MAX);
    assert!(!waiters.are_at_rest());
    waiters.end_wait();
    assert!(!waiters.are_at_rest());
    waiters.begin_wait();
    assert!(waiters.are_at_rest());
}
