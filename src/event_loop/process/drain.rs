//! The drain: all ticks, then all promise jobs, again until both are empty, then the rejections.

use super::{Chore, Flow, Guest, Notice, Pace, Runner, Stop};
use crate::event_loop::Task;

/// One part of a drain. Neither queue interrupts the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    /// With the first of them.
    Ticks(Task),
    Jobs,
    Rejections,
}

impl<G: Guest> Runner<G> {
    /// What the drain does next, if it is not over.
    #[inline]
    pub(super) fn next_part(&mut self, in_jobs: bool) -> Option<Part> {
        let first_tick = self.guest.process().ticks.front();
        if (in_jobs || first_tick.is_none()) && self.guest.has_jobs() {
            return Some(Part::Jobs);
        }
        first_tick
            .map(Part::Ticks)
            .or_else(|| (!self.guest.process().rejections.is_empty()).then_some(Part::Rejections))
    }

    #[inline]
    pub(super) fn run_part(&mut self, part: Part, pace: Pace) -> Flow {
        match part {
            Part::Ticks(Task::CHORE) => self.run_chore(),
            Part::Ticks(_) => self.guest.run_ticks(pace),
            Part::Jobs => match self.guest.run_jobs(pace) {
                // The engine reports a microtask's exception itself, and goes on with the next.
                Err(Stop::Threw) => self.handle_uncaught(),
                flow => flow,
            },
            Part::Rejections => self.report_rejections(),
        }
    }

    fn run_chore(&mut self) -> Flow {
        self.guest.process().ticks.pop_front();
        let chore = self.guest.process().chores.pop_front();
        match chore {
            Some(Chore::Warn(warning)) => {
                self.guest.process().output.print_error(&format!("{}: {}\n", warning.name, warning.message));
                self.guest.emit(Notice::Warning(&warning)).map(drop)
            }
            Some(Chore::Stream(id, errand)) => self.run_errand(id, errand),
            Some(Chore::CallBack(task, error)) => self.call_back(task, error),
            None => Ok(()),
        }
    }

    #[cold]
    fn report_rejections(&mut self) -> Flow {
        while let Some(promise) = { self.guest.process().rejections.handled_late.pop_front() } {
            if !self.guest.emit(Notice::RejectionHandled(promise))? {
                let message = "Promise rejection was handled asynchronously".to_owned();
                self.guest.process().warn("PromiseRejectionHandledWarning", message);
            }
        }
        let whole_group = self.guest.process().profile.reports_whole_rejection_group();
        let mut group = std::mem::take(&mut self.guest.process().rejections.unhandled);
        group.retain(|&promise| !self.guest.is_handled(promise));
        self.guest.process().rejections.reporting = group.into();
        while let Some(promise) = { self.guest.process().rejections.reporting.front().copied() } {
            // It stays in the queue meanwhile, so that the guest's collector keeps it.
            let reported =
                if whole_group || !self.guest.is_handled(promise) { self.report(promise) } else { Ok(()) };
            let rejections = &mut self.guest.process().rejections;
            rejections.reporting.pop_front();
            if reported.is_err() && !whole_group {
                // Node 20 and later lose the rest of the group when a listener throws.
                rejections.unhandled.splice(..0, rejections.reporting.drain(..));
            }
            reported?;
        }
        Ok(())
    }

    fn report(&mut self, promise: Task) -> Flow {
        if self.guest.emit(Notice::UnhandledRejection(promise))? {
            return Ok(());
        }
        self.guest.raise_rejection(promise);
        if self.guest.process().profile.unhandled_rejection_is_fatal() {
            // This is a plain call in Node, so unlike a throw it does not end the drain.
            return self.handle_uncaught();
        }
        let message = self.guest.describe(Stop::Threw);
        self.guest.process().warn("UnhandledPromiseRejectionWarning", message.trim_end().to_owned());
        Ok(())
    }
}
