//! The drain: all ticks, then all promise jobs, again until both are empty, then the rejections.

use super::{Flow, Guest, InternalTick, Pace, ProcessEvent, Runner, Stop};
use crate::event_loop::{Rule, Task};

/// One part of a drain. Neither queue interrupts the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    /// With the first of them.
    Ticks(Task),
    Jobs,
    Rejections,
}

/// What a drain has run last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Last {
    Neither,
    Tick,
    PromiseJob,
}

impl Part {
    pub(super) fn as_last(self) -> Last {
        match self {
            Self::Ticks(_) => Last::Tick,
            Self::Jobs => Last::PromiseJob,
            Self::Rejections => Last::Neither,
        }
    }
}

impl<G: Guest> Runner<G> {
    /// What the drain does next and why, if it is not over. This is Node's `processTicksAndRejections`.
    #[inline(always)]
    pub(super) fn next_part(&mut self, last: Last) -> Option<(Part, Rule)> {
        let first_tick = self.guest.process().ticks.front();
        Some(match (last, first_tick) {
            (Last::PromiseJob, _) if self.guest.has_jobs() => (Part::Jobs, Rule::JobsInOrder),
            (Last::PromiseJob, Some(tick)) => (Part::Ticks(tick), Rule::TicksAfterJobs),
            (Last::Tick, Some(tick)) => (Part::Ticks(tick), Rule::TicksInOrder),
            (Last::Neither, Some(tick)) => (Part::Ticks(tick), Rule::TicksFirst),
            (Last::Neither | Last::Tick, None) if self.guest.has_jobs() => (Part::Jobs, Rule::JobsAfterTicks),
            _ if self.guest.process().rejections.is_empty() => return None,
            _ => (Part::Rejections, Rule::RejectionsLast),
        })
    }

    #[inline(always)]
    pub(super) fn run_part(&mut self, part: Part, pace: Pace) -> Flow {
        match part {
            Part::Ticks(Task::INTERNAL) => self.run_internal_tick(),
            Part::Ticks(_) => self.guest.run_ticks(pace),
            Part::Jobs => match self.guest.run_jobs(pace) {
                // The engine reports a microtask's exception itself, and goes on with the next.
                Err(Stop::Threw) => self.handle_uncaught(),
                flow => flow,
            },
            Part::Rejections => self.report_rejections(),
        }
    }

    #[inline(never)]
    fn run_internal_tick(&mut self) -> Flow {
        self.guest.process().ticks.pop_front();
        let tick = self.guest.process().internal_ticks.pop_front();
        match tick {
            Some(InternalTick::Warn(warning)) => {
                self.guest.process().output.print_error(format!("{}: {}\n", warning.name, warning.message));
                self.guest.emit(ProcessEvent::Warning(&warning)).map(drop)
            }
            Some(InternalTick::Stream(id, tick)) => self.run_stream_tick(id, tick),
            Some(InternalTick::CallBack(task, error)) => self.call_back(task, error),
            None => Ok(()),
        }
    }

    #[cold]
    fn report_rejections(&mut self) -> Flow {
        while let Some(promise) = { self.guest.process().rejections.handled_late.pop_front() } {
            if !self.guest.emit(ProcessEvent::RejectionHandled(promise))? {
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
        if self.guest.emit(ProcessEvent::UnhandledRejection(promise))? {
            return Ok(());
        }
        self.guest.raise_rejection(promise);
        if self.guest.process().profile.unhandled_rejection_is_fatal() {
            // This is a plain call in Node, so unlike a throw it does not end the drain.
            return self.handle_uncaught();
        }
        let message = self.guest.describe(Stop::Threw).report;
        self.guest.process().warn("UnhandledPromiseRejectionWarning", message.trim_end().to_owned());
        Ok(())
    }
}
