//! The embedder's streams.

use crate::system::{Stream, var};
pub(in crate::cli) use crate::system::{stderr, stdin, stdout};

fn has_colour(stream: Stream) -> bool {
    let is_set = |name| var(name).is_ok_and(|value| !value.is_empty());
    let is_able = || stream.columns().is_some() && var("TERM").as_deref() != Ok("dumb");
    !is_set("NO_COLOR") && (is_set("CLICOLOR_FORCE") || is_able())
}

pub(in crate::cli) fn errors_have_colour() -> bool {
    has_colour(stderr())
}

pub(super) fn output_has_colour() -> bool {
    has_colour(stdout())
}

pub(super) fn terminal_width() -> Option<usize> {
    stdout().columns()
}
