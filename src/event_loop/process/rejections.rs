//! Rejected promises that the end of a drain has yet to report.

use std::collections::VecDeque;

use crate::event_loop::Task;

#[derive(Debug, Default)]
pub(crate) struct Rejections {
    /// Some of these may have been handled since. The guest knows.
    pub(super) unhandled: Vec<Task>,
    pub(super) handled_late: VecDeque<Task>,
    /// What is left of the group being reported.
    pub(super) reporting: VecDeque<Task>,
}

impl Rejections {
    /// A promise with no handler has been rejected.
    pub fn rejected(&mut self, promise: Task) {
        self.unhandled.push(promise);
    }

    /// A rejected promise has got its first handler, before or after it was `reported`.
    pub fn handled(&mut self, promise: Task, reported: bool) {
        if reported {
            self.handled_late.push_back(promise);
        } else if self.unhandled.last() == Some(&promise) {
            self.unhandled.pop();
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.unhandled.is_empty() && self.handled_late.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.unhandled.len() + self.handled_late.len()
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = Task> {
        self.unhandled.iter().chain(&self.handled_late).chain(&self.reporting).copied()
    }
}
