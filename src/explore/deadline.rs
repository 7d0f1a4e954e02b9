//! Turns a time limit into an interrupt.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::limits::Interrupt;
use crate::source::error::Error;

#[cfg(unix)]
pub(super) struct Deadline {
    done: Sender<()>,
    watcher: JoinHandle<bool>,
    interrupt: Interrupt,
}

#[cfg(unix)]
impl Deadline {
    pub fn start(interrupt: &Interrupt, limit: Duration) -> Result<Self, Error> {
        let ((done, timer), own) = (channel(), interrupt.clone());
        let watch = move || {
            let has_passed = timer.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
            has_passed.then(|| own.request()).is_some()
        };
        let watcher = std::thread::Builder::new()
            .spawn(watch)
            .map_err(|error| Error::plain(format!("cannot start the search: {error}")))?;
        Ok(Self { done, watcher, interrupt: interrupt.clone() })
    }

    /// Withdraws the interrupt, and tells whether it came from elsewhere, as from Ctrl-C.
    pub fn end(self) -> bool {
        drop(self.done);
        // Or its request could come late, and stop whatever runs next.
        let has_passed = self.watcher.join().unwrap_or(true);
        let is_from_elsewhere = self.interrupt.is_requested() && !has_passed;
        self.interrupt.withdraw();
        is_from_elsewhere
    }
}

#[cfg(target_family = "wasm")]
pub(super) struct Deadline(Interrupt);

#[cfg(target_family = "wasm")]
impl Deadline {
    pub fn start(interrupt: &Interrupt, limit: Duration) -> Result<Self, Error> {
        interrupt.set_deadline(Some(crate::system::since_epoch().saturating_add(limit)));
        Ok(Self(interrupt.clone()))
    }

    /// With one thread, nothing else can interrupt.
    pub fn end(self) -> bool {
        self.0.set_deadline(None);
        false
    }
}
