//! A way for another thread to stop a run or hand it input, whether it is computing or asleep.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Debug, Clone, Default)]
pub(crate) struct Interrupt(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    requested: AtomicBool,
    input: AtomicBool,
    #[cfg(unix)]
    waker: Mutex<Option<Arc<mio::Waker>>>,
    /// Since the epoch. With no other thread to make a request, the run itself looks at the clock.
    #[cfg(target_family = "wasm")]
    deadline: Mutex<Option<std::time::Duration>>,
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
        #[cfg(unix)]
        if let Some(waker) = &*self.0.waker.lock().unwrap_or_else(PoisonError::into_inner) {
            // Waking fails only if the loop is gone.
            _ = waker.wake();
        }
    }

    #[cfg(target_family = "wasm")]
    pub fn set_deadline(&self, deadline: Option<std::time::Duration>) {
        *self.0.deadline.lock().unwrap_or_else(PoisonError::into_inner) = deadline;
    }

    pub fn is_requested(&self) -> bool {
        #[cfg(target_family = "wasm")]
        if let Some(deadline) = *self.0.deadline.lock().unwrap_or_else(PoisonError::into_inner) {
            return crate::system::since_epoch() >= deadline;
        }
        self.0.requested.load(Ordering::Relaxed)
    }

    /// For long work outside a guest, which ends as a cancelled request of libuv does.
    #[inline]
    pub fn check(&self) -> io::Result<()> {
        if self.is_requested() { Err(io::Error::from_raw_os_error(libc::ECANCELED)) } else { Ok(()) }
    }

    /// Makes a request end the sleep of the loop that `waker` belongs to.
    #[cfg(unix)]
    pub fn wake_with(&self, waker: Arc<mio::Waker>) {
        *self.0.waker.lock().unwrap_or_else(PoisonError::into_inner) = Some(waker);
    }
}
