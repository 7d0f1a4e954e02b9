//! Shares a command's output out among its steps.
//!
//! The script sees only what JavaScript writes. The rest, such as the report of an uncaught error or what another
//! program prints, goes to the latest step before the next piece that the script has seen.

use crate::event_loop::process::Stream;
use crate::explore::Uncaught;
use crate::trace::Trace;

/// Each costs a search through all that is left.
const MOST_MISSES: u32 = 100;
/// In bytes, of what another program has printed since the last step.
const MOST_OF_AN_ENDLESS_RUN: usize = 1 << 20;

/// All that a command has written to standard output, and to standard error.
#[derive(Default)]
pub(crate) struct Streams(pub [String; 2]);

pub(super) struct Piece {
    pub step: usize,
    pub stream: Stream,
    pub is_own: bool,
    pub text: String,
}

pub(super) fn share_out(
    trace: &mut Trace,
    pieces: &[Piece],
    Streams(streams): &Streams,
    is_cut: bool,
    uncaught: Option<(usize, Uncaught)>,
) {
    let (mut left, mut misses, mut latest) = (streams.each_ref().map(String::as_str), 0, 0);
    for &Piece { step, stream, is_own, ref text } in pieces {
        if !is_own {
            trace.steps[step].sent.push(stream, text);
            continue;
        }
        let rest = &mut left[stream as usize];
        let found = rest.strip_prefix(text).map(|after| ("", after));
        let Some((unseen, after)) = found.or_else(|| rest.split_once(text).filter(|_| misses < MOST_MISSES))
        else {
            misses += 1;
            continue;
        };
        *rest = after;
        // The steps, read in their order, must give the output in its order.
        give(trace, step.saturating_sub(1).max(latest), stream, unseen);
        latest = latest.max(step);
        give(trace, latest, stream, text);
    }
    // The rest is of steps that the trace lacks.
    if is_cut {
        return;
    }
    let most = if trace.exit.is_some() { usize::MAX } else { MOST_OF_AN_ENDLESS_RUN };
    let ([output, errors], last) =
        (left.map(|rest| &rest[..rest.floor_char_boundary(most)]), trace.steps.len() - 1);
    give(trace, last, Stream::Stdout, output);
    match uncaught.filter(|_| trace.outcome.exit != 0 && !errors.is_empty()) {
        Some((step, error)) => {
            trace.steps[step.max(latest)].printed.push(Stream::Stderr, errors);
            trace.outcome.error = Some(Uncaught { report: errors.to_owned(), ..error });
        }
        None => give(trace, last, Stream::Stderr, errors),
    }
}

fn give(trace: &mut Trace, step: usize, stream: Stream, text: &str) {
    trace.steps[step].printed.push(stream, text);
    trace.outcome.transcript.push(stream, text);
}
