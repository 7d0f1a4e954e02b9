//! The drain: all ticks, then all promise jobs, again until both are empty, then the rejections.

use super::{Chore, Flow, Guest, Notice, Pace, Runner, Stop};
use crate::event_loop::Task;

/// Which queue a drain is emptying. Neither interrupts the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Draining {
    Ticks,
    Jobs,
}

impl<G: Guest> Runner<G> {
    /// Runs the next part of a drain. Gives where it stands, or `None` if there was nothing left.
    #[inline]
    pub(super) fn continue_drain(&mut self, from: Draining, pace: Pace) -> Flow<Option<Draining>> {
        let first_tick = self.guest.process().ticks.front().copied();
        if (from == Draining::Jobs || first_tick.is_none()) && self.guest.has_jobs() {
            self.guest.run_jobs(pace)?;
            return Ok(Some(Draining::Jobs));
        }
        match first_tick {
            Some(Task::CHORE) => self.run_chore()?,
            Some(_) => self.guest.run_ticks(pace)?,
            None if self.guest.process().rejections.is_empty() => return Ok(None),
            None => self.report_rejections()?,
        }
        Ok(Some(Draining::Ticks))
    }

    fn run_chore(&mut self) -> Flow {
        self.guest.process().ticks.pop_front();
        let chore = self.guest.process().chores.pop_front();
        match chore {
            Some(Chore::Warn(warning)) => {
                self.guest.process().output.print_error(&format!("{}: {}\n", warning.name, warning.message));
                self.guest.emit(Notice::Warning(&warning)).map(drop)
            }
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
