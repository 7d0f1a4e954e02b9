//! Output on a terminal where a line may be being edited. Then it goes above that line.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::time::Duration;

use nix::sys::termios::{SetArg, Termios, tcgetattr, tcsetattr};
use rustyline::ExternalPrinter;

use crate::cli::streams;
use crate::event_loop::process::Output;

const END_BRACKETED_PASTE: &[u8] = b"\x1b[?2004l\n";

#[derive(Clone)]
pub(super) struct Screen {
    editing: Arc<AtomicBool>,
    /// The editor's printer blocks if the line ends as it prints, so it has a thread of its own.
    above: Option<SyncSender<String>>,
    modes: Option<libc::termios>,
}

impl Screen {
    pub fn new(printer: Option<impl ExternalPrinter + Send + 'static>) -> Self {
        let above = printer.and_then(|mut printer| {
            let (sender, texts) = sync_channel(0);
            let print = move || texts.into_iter().try_for_each(|text| printer.print(text));
            std::thread::Builder::new().name("evloop-printer".to_owned()).spawn(print).ok().map(|_| sender)
        });
        Self { editing: Arc::default(), above, modes: tcgetattr(io::stdin()).ok().map(Into::into) }
    }

    pub fn while_editing<T>(&self, edit: impl FnOnce() -> T) -> T {
        self.editing.store(true, Ordering::SeqCst);
        let result = edit();
        self.editing.store(false, Ordering::SeqCst);
        result
    }

    pub fn output(&self) -> Output {
        let stderr: Box<dyn Write> = match io::stderr().is_terminal() && self.above.is_some() {
            true => Box::new(self.clone()),
            false => Box::new(streams::stderr()),
        };
        Output::new(Box::new(self.clone()), stderr, streams::errors_have_colour())
    }

    /// Undoes what the editor has done to the terminal, if it is still at work.
    pub fn restore(&self) {
        if let Some(modes) = self.modes.filter(|_| self.editing.load(Ordering::SeqCst)) {
            // The editor takes each text before the next, so after these all output is on the screen.
            (0..3).for_each(|_| _ = self.print_above(String::new()));
            _ = tcsetattr(io::stdin(), SetArg::TCSADRAIN, &Termios::from(modes));
            _ = streams::stdout().write_all(END_BRACKETED_PASTE);
        }
    }

    /// Gives false if no line is being edited.
    fn print_above(&self, mut text: String) -> bool {
        while let Some(above) = self.above.as_ref().filter(|_| self.editing.load(Ordering::SeqCst)) {
            match above.try_send(text) {
                Err(TrySendError::Full(unsent)) => text = unsent,
                sent => return sent.is_ok(),
            }
            std::thread::sleep(Duration::from_micros(200));
        }
        false
    }
}

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.print_above(String::from_utf8_lossy(bytes).into_owned()) {
            streams::stdout().write_all(bytes)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        streams::stdout().flush()
    }
}
