//! Standard output and standard error.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};

use crate::error::Error;
use crate::event_loop::process::Output;

/// Follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
pub(super) fn errors_have_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

pub(super) fn output() -> Output {
    Output::new(Box::new(io::stdout()), Box::new(io::stderr()), errors_have_colour())
}

pub(super) fn complain(error: &Error) {
    // A failure here has nowhere to go.
    _ = io::stderr().write_all(error.render(errors_have_colour()).as_bytes());
}

/// Prints a command's result and gives its exit code. A reader that has had enough is no failure.
pub(super) fn print(text: &str) -> i32 {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            complain(&Error::plain(format!("cannot write to standard output: {error}")));
            1
        }
        _ => 0,
    }
}

/// `COLUMNS`, or else the terminal's width, or else what suits a file.
pub(super) fn width() -> usize {
    let terminal = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).or_else(terminal).unwrap_or(100)
}
