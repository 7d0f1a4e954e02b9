//! The process's own streams.

use std::io;

use anstream::{AutoStream, ColorChoice};

use crate::system::Blocking;

pub(in crate::cli) fn stdin() -> Blocking<io::Stdin> {
    Blocking(io::stdin())
}

pub(in crate::cli) fn stdout() -> Blocking<io::Stdout> {
    Blocking(io::stdout())
}

pub(in crate::cli) fn stderr() -> Blocking<io::Stderr> {
    Blocking(io::stderr())
}

/// Follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
pub(in crate::cli) fn errors_have_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

pub(super) fn output_has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

pub(super) fn terminal_width() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0))
}
