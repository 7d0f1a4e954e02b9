//! A way for another thread to stop a run or hand it input, whether it is computing or asleep.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Debug, Clone, Default)]
pub(crate) struct Interrupt(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    requested: AtomicBool,
    input: AtomicBool,
    waker: Mutex<Option<Arc<mio::Waker>>>,
}

impl Interrupt {
    pub fn request(&self) {
        self.0.requested.store(true, Ordering::SeqCst);
        self.wake();
    }

    pub fn withdraw(&self) {
        self.0.requested.store(false, Ordering::SeqCst);
    }

    pub fn announce_input(&self) {
        self.0.input.store(true, Ordering::SeqCst);
        self.wake();
    }

    #[inline]
    pub fn has_input(&self) -> bool {
        self.0.input.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn take_input(&self) -> bool {
        self.has_input() && self.0.input.swap(false, Ordering::SeqCst)
    }

    fn wake(&self) {
        if let Some(waker) = &*self.0.waker.lock().unwrap_or_else(PoisonError::into_inner) {
            // Waking fails only if the loop is gone.
            _ = waker.wake();
        }
    }

    pub fn is_requested(&self) -> bool {
        self.0.requested.load(Ordering::Relaxed)
    }

    /// Makes a request end the sleep of the loop that `waker` belongs to.
    pub fn wake_with(&self, waker: Arc<mio::Waker>) {
        *self.0.waker.lock().unwrap_or_else(PoisonError::into_inner) = Some(waker);
    }
}
