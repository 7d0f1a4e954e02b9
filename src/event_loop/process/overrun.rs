//! Words for a program that was stopped at a limit.

use super::{Process, Stop};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl Process {
    /// `culprit` names the callback that was running, as in "the `tick` block at line 3".
    pub fn limit_report(&self, stop: Stop, span: Span, culprit: Option<&str>) -> Diagnostic {
        let label = format!("stopped here, in {}", culprit.unwrap_or("the event loop"));
        let message = match stop {
            Stop::OutOfMemory => format!("out of memory: the limit is {} MiB", self.limits.memory >> 20),
            Stop::OutOfSteps => format!("the program did not end within {} steps", self.limits.steps),
            _ => "interrupted".to_owned(),
        };
        Diagnostic::new(message, span).label(label)
    }
}
