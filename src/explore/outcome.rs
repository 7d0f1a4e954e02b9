//! All that a user can see of a run. Two schedules have the same order if their outcomes are equal.

use std::hash::{Hash, Hasher};

use crate::event_loop::process::{Capture, Failure, Inspect, Remark, Runner, Stream, Transcript};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Outcome {
    /// Without the report of `error`.
    pub transcript: Transcript,
    pub exit: i32,
    pub error: Option<Uncaught>,
}

/// The error that ended a run.
#[derive(Debug, Clone, Eq)]
pub(crate) struct Uncaught {
    pub kind: Failure,
    /// As in "TypeError: not a function".
    pub summary: String,
    /// The file and the line.
    pub place: Option<(String, u32)>,
    /// It also tells how the run got there, which makes no difference to an order.
    pub report: String,
    /// The gist of that, if it is more than `summary` says.
    pub remark: Option<Remark>,
}

impl PartialEq for Uncaught {
    fn eq(&self, other: &Self) -> bool {
        (&self.summary, &self.place) == (&other.summary, &other.place)
    }
}

impl Hash for Uncaught {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.summary, &self.place).hash(state);
    }
}

impl Outcome {
    /// Takes what has been printed since the last call. `exit` is 0 for a run that goes on.
    pub fn take<G: Inspect>(runner: &mut Runner<G>, capture: &Capture, exit: i32) -> Self {
        _ = runner.guest.process().output.flush();
        let mut transcript = capture.take_both();
        let error = runner.failure.take().map(|(kind, failure)| {
            transcript.remove_from_end(&failure.report);
            let sources = runner.guest.sources();
            let location = failure.span.map(|span| sources.locate(span.start));
            let place = location.map(|at| (sources.name(at.file).to_owned(), at.line));
            Uncaught { kind, summary: failure.summary, place, report: failure.report, remark: failure.remark }
        });
        Self { transcript, exit, error }
    }

    pub fn append(&mut self, later: Self) {
        later.transcript.pieces().for_each(|(stream, text)| self.transcript.push(stream, text));
        (self.exit, self.error) = (later.exit, later.error);
    }

    pub fn stdout(&self) -> String {
        self.transcript.of(Stream::Stdout)
    }

    pub fn stderr(&self) -> String {
        self.transcript.of(Stream::Stderr) + self.error.as_ref().map_or("", |error| &error.report)
    }

    /// Whether evloop ended the run, and so knows nothing of what Node does after that.
    pub fn was_stopped(&self) -> bool {
        self.error.as_ref().is_some_and(|error| matches!(error.kind, Failure::Refusal | Failure::Limit))
    }

    pub fn fails(&self) -> bool {
        self.exit != 0 || self.error.is_some()
    }
}
