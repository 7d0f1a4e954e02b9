//! Ways to share a value between threads. The C library's would come back to its hooks.

use alloc::boxed::Box;
use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicPtr, AtomicU32};

use super::{wait_while, wake_all};
use crate::protocol::NEVER;

const FREE: u32 = 0;
const LOCKED: u32 = 1;
const CONTENDED: u32 = 2;
/// A thread that has just been notified finds the lock still held, for less time than these take.
const TRIES_BEFORE_SLEEPING: u32 = 100;

pub struct Mutex<T> {
    state: AtomicU32,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only through a guard, of which there is one at a time.
unsafe impl<T: Send> Sync for Mutex<T> {}

pub struct Guard<'a, T>(&'a Mutex<T>);

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self { state: AtomicU32::new(FREE), value: UnsafeCell::new(value) }
    }

    pub fn lock(&self) -> Guard<'_, T> {
        let takes = || {
            self.state.load(Relaxed) == FREE
                && self.state.compare_exchange(FREE, LOCKED, Acquire, Relaxed).is_ok()
        };
        if !(0..TRIES_BEFORE_SLEEPING).any(|_| takes() || (core::hint::spin_loop(), false).1) {
            while self.state.swap(CONTENDED, Acquire) != FREE {
                wait_while(&self.state, CONTENDED, NEVER);
            }
        }
        Guard(self)
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: this is the only guard.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this is the only guard.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        if self.0.state.swap(FREE, Release) == CONTENDED {
            wake_all(&self.0.state);
        }
    }
}

/// It counts notifications. Its methods are called with the mutex locked.
pub struct Condition {
    notified: AtomicU32,
    waiting: AtomicU32,
}

impl Condition {
    pub const fn new() -> Self {
        Self { notified: AtomicU32::new(0), waiting: AtomicU32::new(0) }
    }

    /// Also tells whether the time has run out.
    pub fn wait<'a, T>(&self, guard: Guard<'a, T>, longest: u64) -> (Guard<'a, T>, bool) {
        let (mutex, count) = (guard.0, self.notified.load(SeqCst));
        self.waiting.fetch_add(1, SeqCst);
        drop(guard);
        let timed_out = wait_while(&self.notified, count, longest);
        self.waiting.fetch_sub(1, SeqCst);
        (mutex.lock(), timed_out)
    }

    /// Waits without sleeping, for as long as `pause` gives true. Also tells whether it has been notified.
    pub fn spin<'a, T>(&self, guard: Guard<'a, T>, mut pause: impl FnMut() -> bool) -> (Guard<'a, T>, bool) {
        let (mutex, count) = (guard.0, self.notified.load(SeqCst));
        drop(guard);
        while self.notified.load(SeqCst) == count && pause() {}
        let guard = mutex.lock();
        (guard, self.notified.load(SeqCst) != count)
    }

    pub fn notify(&self) {
        self.notified.fetch_add(1, SeqCst);
        if self.waiting.load(SeqCst) > 0 {
            wake_all(&self.notified);
        }
    }
}

/// A value that is set once, by the constructor.
pub struct Once<T>(AtomicPtr<T>);

impl<T: Sync + 'static> Once<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(core::ptr::null_mut()))
    }

    #[inline]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: it is null, or was leaked by `set`.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    pub fn set(&self, value: T) -> &'static T {
        let value: &'static T = Box::leak(Box::new(value));
        self.0.store(core::ptr::from_ref(value).cast_mut(), Release);
        value
    }
}
