//! The standard streams.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(target_family = "wasm", path = "wasm.rs")]
mod platform;

use std::io::{self, Write};

pub(super) use platform::*;

use crate::event_loop::process::Output;
use crate::source::Sources;
use crate::source::diagnostic::{Diagnostic, render};
use crate::source::error::Error;
use crate::system;

pub(super) fn output() -> Output {
    Output::new(Box::new(stdout()), Box::new(stderr()), errors_have_colour())
}

pub(super) fn complain(error: &Error) {
    // A failure here has nowhere to go.
    _ = stderr().write_all(error.render(errors_have_colour()).as_bytes());
}

pub(super) fn warn(warnings: &[Diagnostic], sources: &Sources) {
    if !warnings.is_empty() {
        // A failure here has nowhere to go.
        _ = writeln!(stderr(), "{}", render(warnings, sources, errors_have_colour()));
    }
}

/// A line of evloop's own on standard error, such as a warning or a note.
pub(super) fn remark(kind: &str, text: &str) {
    // A failure here has nowhere to go.
    _ = writeln!(stderr(), "{kind}: {text}");
}

/// Prints a command's result and gives its exit code. A reader that has had enough is no failure.
pub(super) fn print(text: &str) -> i32 {
    let mut stdout = stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            complain(&Error::plain(format!("cannot write to standard output: {error}")));
            1
        }
        _ => 0,
    }
}

/// Prints help, the version or the words for a wrong call, and gives the exit code.
pub(super) fn relay(message: &clap::Error) -> i32 {
    let text =
        |colour| if colour { message.render().ansi().to_string() } else { message.render().to_string() };
    if !message.use_stderr() {
        return print(&text(output_has_colour()));
    }
    _ = stderr().write_all(text(errors_have_colour()).as_bytes());
    message.exit_code()
}

/// `COLUMNS`, or else the terminal's width, or else what suits a file.
pub(super) fn width() -> usize {
    system::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok())
        .or_else(terminal_width)
        .unwrap_or(100)
}
