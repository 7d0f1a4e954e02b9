//! Lets SIGINT and SIGTERM end a run without losing what it has logged, and SIGXFSZ end nothing.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::limits::Interrupt;
use crate::source::error::Error;

/// How long a run has to flush its output, which a full pipe may never allow.
const GRACE: Duration = Duration::from_millis(500);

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

/// Ctrl-C stops what is running and nothing more. If that is a call of the engine that cannot be
/// stopped, a later Ctrl-C ends the process.
pub(super) fn interrupt_on_ctrl_c(interrupt: Interrupt) -> Result<(), Error> {
    listen(&[SIGINT], move |mut signals| {
        let mut requested_at = None;
        for signal in signals.forever() {
            match requested_at.filter(|_| interrupt.is_requested()).as_ref().map(Instant::elapsed) {
                Some(waited) if waited > GRACE => _ = emulate_default_handler(signal),
                Some(_) => {}
                None => requested_at = Some(Instant::now()),
            }
            interrupt.request();
        }
    })
}

pub(super) fn interrupt_on(numbers: &[i32], interrupt: Interrupt) -> Result<(), Error> {
    listen(numbers, move |mut signals| signals.forever().for_each(|_| interrupt.request()))
}

/// A write past `ulimit -f` then fails with `EFBIG`, as in Node.
pub(super) fn survive_file_size_limit() {
    // This fails only for a signal that cannot be caught.
    _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
}

fn listen(numbers: &[i32], listener: impl FnOnce(Signals) + Send + 'static) -> Result<(), Error> {
    let thread = std::thread::Builder::new().name("evloop-signals".to_owned());
    let started = Signals::new(numbers).and_then(|signals| thread.spawn(move || listener(signals)));
    started.map(drop).map_err(|error| Error::plain(format!("cannot watch for signals: {error}")))
}
