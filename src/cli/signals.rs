//! Lets SIGINT and SIGTERM end a run without losing what it has logged.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::error::Error;
use crate::interrupt::Interrupt;

/// How long a run has to flush its output, which a full pipe may never allow.
const GRACE: Duration = Duration::from_secs(1);

pub(super) struct Watch(Arc<OnceLock<i32>>);

impl Watch {
    pub fn start(interrupt: Interrupt) -> Result<Self, Error> {
        let received = Arc::new(OnceLock::new());
        let watch = Self(Arc::clone(&received));
        listen(&[SIGINT, SIGTERM], move |mut signals| {
            _ = signals.forever().next().map(|signal| received.set(signal));
            interrupt.request();
            std::thread::sleep(GRACE);
            Self(received).pass_on();
        })?;
        Ok(watch)
    }

    /// Ends the process by the signal that came, if one did, as Node ends.
    pub fn pass_on(&self) {
        _ = self.0.get().map(|&signal| emulate_default_handler(signal));
    }
}

/// At a prompt, Ctrl-C stops what is running and nothing more.
pub(super) fn interrupt_on_ctrl_c(interrupt: Interrupt) -> Result<(), Error> {
    listen(&[SIGINT], move |mut signals| signals.forever().for_each(|_| interrupt.request()))
}

fn listen(numbers: &[i32], listener: impl FnOnce(Signals) + Send + 'static) -> Result<(), Error> {
    let thread = std::thread::Builder::new().name("evloop-signals".to_owned());
    let started = Signals::new(numbers).and_then(|signals| thread.spawn(move || listener(signals)));
    started.map(drop).map_err(|error| Error::plain(format!("cannot watch for signals: {error}")))
}
