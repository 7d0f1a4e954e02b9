//! Takes a guest through the loop one callback at a time, for whoever watches it.

use std::ops::ControlFlow;

use super::drain::{Last, Part};
use super::{Guest, InternalTick, Pace, Runner, Stop};
use crate::event_loop::rule::Observer;
use crate::event_loop::{Rule, Rulings, Step, Task};

/// A step of the loop other than a drain, or one callback of a drain.
#[derive(Debug, Clone)]
pub(crate) enum Action {
    Step(Step),
    Drain(Part),
}

impl<G: Guest> Runner<G> {
    /// Decides what comes next, and says why if that is a callback. The caller must then [`Runner::take`] it.
    pub fn upcoming(&mut self) -> (Action, Rulings) {
        let mut rulings = Rulings::default();
        loop {
            if let Some((part, rule)) = self.draining.take().and_then(|last| self.next_part(last)) {
                self.draining = Some(part.as_last());
                rulings.note(rule);
                let process = self.guest.process();
                if part == Part::Ticks(Task::INTERNAL)
                    && matches!(process.internal_ticks.front(), Some(InternalTick::Stream(_, tick)) if tick.emits_close())
                {
                    rulings.note_beside(Rule::CloseIsATick, process.scheduler.position().0);
                }
                return (Action::Drain(part), rulings);
            }
            match self.next_step(Some(&mut rulings)) {
                Step::Drain => self.draining = Some(Last::Neither),
                step => return (Action::Step(step), rulings),
            }
        }
    }

    /// Breaks with the exit code if the process is over.
    pub fn take(&mut self, action: Action) -> ControlFlow<i32> {
        match action {
            Action::Step(step) => self.perform(step),
            Action::Drain(part) => {
                let flow = self.run_part(part, Pace::One);
                self.conclude(flow)
            }
        }
    }

    /// Runs whatever ticks and promise jobs there are, at full speed.
    pub fn drain_now(&mut self) -> ControlFlow<i32> {
        self.draining.get_or_insert(Last::Neither);
        self.finish_drain()
    }

    pub fn finish_drain(&mut self) -> ControlFlow<i32> {
        let flow = self.draining.take().map_or(Ok(()), |last| self.drain(last));
        self.conclude(flow)
    }

    /// Gets a prompt out of a runaway callback, or out of a chain of ticks or promise jobs.
    pub(super) fn abandon_microtasks(&mut self, stop: Stop) {
        let report = self.guest.describe(stop).report;
        self.guest.forget_jobs();
        let mut process = self.guest.process();
        process.output.print_error(&report);
        process.abandoned += 1;
        process.ticks.retain(|task| task == Task::INTERNAL);
        process.start_afresh();
    }
}
