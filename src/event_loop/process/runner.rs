//! Takes a guest through the loop's steps, and ends the process as Node would.

use std::mem::forget;
use std::ops::ControlFlow;

use super::drain::Last;
use super::{CALLBACK_STEPS, Caveat, Description, Flow, Guest, Pace, ProcessEvent, Stop};
use crate::event_loop::{Operation, Rulings, Step, Task};
use crate::source::Span;

/// Node's exit code when the listener for uncaught exceptions throws too.
const LISTENER_FAILED: i32 = 7;
const UNSETTLED_AWAIT: i32 = 13;

/// The kinds of report with which a process can end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Failure {
    /// An uncaught error or an unhandled rejection.
    Crash,
    UnsettledAwait,
    /// evloop stops these two, and Node would have gone on.
    Refusal,
    Limit,
}

pub(crate) struct Runner<G> {
    pub guest: G,
    pub ended_by: Option<Stop>,
    /// The error or the limit that ended the process, if one did.
    pub failure: Option<(Failure, Description)>,
    /// Set during a drain that is taken one callback at a time.
    pub(super) draining: Option<Last>,
    /// In a watched run, where the latest uncaught error has come from.
    latest_throw: Option<Option<Span>>,
}

impl<G: Guest> Runner<G> {
    pub fn new(guest: G) -> Self {
        Self { guest, ended_by: None, failure: None, draining: None, latest_throw: None }
    }

    /// Runs the program to its end and gives the exit code.
    pub fn run(&mut self) -> i32 {
        if let ControlFlow::Break(code) = self.finish_drain() {
            return code;
        }
        loop {
            let step = self.next_step(None);
            if let ControlFlow::Break(code) = self.perform(step) {
                return code;
            }
        }
    }

    #[inline(always)]
    pub(super) fn next_step(&mut self, rulings: Option<&mut Rulings>) -> Step {
        let microtasks_waiting = self.has_microtasks();
        let mut process = self.guest.process();
        process.flush_ahead_of_writes();
        match rulings {
            None => process.scheduler.next_step(microtasks_waiting),
            rulings => process.scheduler.next_step_and_rulings(microtasks_waiting, rulings),
        }
    }

    /// Whether a watched run has had an uncaught error.
    pub fn has_thrown(&self) -> bool {
        self.latest_throw.is_some()
    }

    #[inline]
    pub fn has_microtasks(&mut self) -> bool {
        let has_jobs = self.guest.has_jobs();
        let process = self.guest.process();
        has_jobs || !process.ticks.is_empty() || !process.rejections.is_empty()
    }

    #[inline(always)]
    pub fn perform(&mut self, step: Step) -> ControlFlow<i32> {
        self.guest.process().steps += CALLBACK_STEPS;
        self.guest.process().recent.loop_step.has_begun = true;
        if self.latest_throw.is_some() {
            self.doubt_an_overtaking();
        }
        let flow = match step {
            // These own nothing, and dropping one would be a call.
            Step::Timer(task) | Step::Immediate(task) => (forget(step), self.guest.run_callback(task)).1,
            Step::Drain => (forget(step), self.drain(Last::Neither)).1,
            step => self.perform_other(step),
        };
        self.conclude(flow)
    }

    #[inline(never)]
    fn perform_other(&mut self, step: Step) -> Flow {
        match step {
            Step::Timer(_) | Step::Immediate(_) | Step::Drain => unreachable!("`perform` takes {step:?}"),
            Step::Input => Ok(()),
            Step::Completion(completion) => {
                let admitted = self.guest.process().admit(&completion.result);
                admitted.and_then(|()| self.guest.complete(*completion))
            }
            Step::Socket(event) => self.on_socket_callback(*event),
            Step::Main => self.guest.run_main(),
            Step::Sleep => {
                let mut process = self.guest.process();
                process.output.flush().and_then(|()| process.check_interrupt())
            }
            Step::Deadlock => self.guest.process().give_up_waiting(),
            Step::BeforeExit => {
                let code = self.exit_code();
                self.guest.emit(ProcessEvent::BeforeExit(code)).map(drop)
            }
            Step::Exit => self.exit_naturally(),
        }
    }

    /// Deals with whatever ended a step early. Breaks with the exit code if the process is over.
    #[inline]
    pub fn conclude(&mut self, flow: Flow) -> ControlFlow<i32> {
        match flow {
            Ok(()) => ControlFlow::Continue(()),
            Err(stop) => self.recover(stop),
        }
    }

    #[inline(always)]
    pub(super) fn drain(&mut self, mut last: Last) -> Flow {
        while let Some((part, _)) = self.next_part(last) {
            self.run_part(part, Pace::All)?;
            last = part.as_last();
        }
        Ok(())
    }

    #[cold]
    fn recover(&mut self, mut stop: Stop) -> ControlFlow<i32> {
        self.draining = None;
        loop {
            let flow = match stop {
                Stop::Interrupted | Stop::OutOfMemory | Stop::OutOfSteps | Stop::Refused
                    if self.guest.process().forgiving =>
                {
                    self.abandon_microtasks(stop);
                    Ok(())
                }
                Stop::Threw => {
                    let is_late_drain = self.guest.process().scheduler.apply(Operation::Unwind).flag();
                    if self.guest.process().watched {
                        self.latest_throw = Some(self.guest.span_of_throw());
                        if is_late_drain && self.has_microtasks() {
                            self.doubt_the_next_drain("throws a second uncaught error in a row");
                        }
                    }
                    self.handle_uncaught()
                }
                Stop::Exit if !self.guest.process().exiting => self.emit_exit().and(Err(Stop::Exit)),
                _ => return ControlFlow::Break(self.finish(stop)),
            };
            match flow {
                Ok(()) if self.guest.process().exiting => stop = Stop::Exit,
                Ok(()) => return ControlFlow::Continue(()),
                Err(next) => stop = next,
            }
        }
    }

    #[cold]
    fn doubt_an_overtaking(&mut self) {
        if self.has_microtasks() && self.guest.process().scheduler.apply(Operation::DependsOnV8Tasks).flag() {
            self.doubt_the_next_drain("throws an uncaught error");
        }
    }

    /// Node also drains after each of V8's own tasks, such as a collection, and those come by chance in any poll.
    fn doubt_the_next_drain(&mut self, does: &str) {
        let span = self.latest_throw.flatten();
        self.guest.process().note_caveat(Caveat {
            does: does.to_owned(),
            but: "it is left to chance when Node runs the ticks and promise jobs that are left".to_owned(),
            span,
            only_changes_text: false,
        });
    }

    /// Gives the current error to its listeners, or ends the process. It never gives `Stop::Threw`.
    pub(super) fn handle_uncaught(&mut self) -> Flow {
        match self.guest.emit(ProcessEvent::UncaughtException) {
            Ok(heard) if heard || self.guest.process().forgiving => {
                if !heard {
                    let report = self.guest.describe(Stop::Threw).report;
                    self.guest.process().output.print_error(&report);
                }
                // Node's way to make sure that the drain that was skipped happens after all.
                self.guest.process().scheduler.set_immediate(Task::NOTHING);
                Ok(())
            }
            Ok(_) => {
                let report = self.guest.describe(Stop::Threw);
                if !self.guest.process().exiting {
                    self.guest.process().exit_code = Some(1);
                    // Node ignores whatever these listeners throw.
                    _ = self.emit_exit();
                }
                self.guest.process().exit_code.get_or_insert(1);
                self.fail(Failure::Crash, report);
                Err(Stop::Exit)
            }
            Err(Stop::Threw) => {
                let report = self.guest.describe(Stop::Threw);
                self.fail(Failure::Crash, report);
                let mut process = self.guest.process();
                (process.exiting, process.exit_code) = (true, Some(LISTENER_FAILED));
                Err(Stop::Exit)
            }
            Err(stop) => Err(stop),
        }
    }

    /// Promise jobs still run after a natural `exit` event. Ticks do not.
    fn exit_naturally(&mut self) -> Flow {
        self.emit_exit()?;
        self.guest.run_jobs(Pace::All)?;
        if self.exit_code() == 0 && self.guest.process().main_is_unsettled {
            self.guest.process().exit_code = Some(UNSETTLED_AWAIT);
            let summary = "a top-level `await` never settled".to_owned();
            let report = format!("warning: {summary}, and nothing is left to run\n");
            self.fail(Failure::UnsettledAwait, Description { report, summary, span: None, remark: None });
        }
        Err(Stop::Exit)
    }

    fn fail(&mut self, kind: Failure, failure: Description) {
        self.guest.process().output.print_error(&failure.report);
        self.failure = Some((kind, failure));
    }

    fn emit_exit(&mut self) -> Flow {
        self.guest.process().exiting = true;
        let code = self.exit_code();
        self.guest.emit(ProcessEvent::Exit(code)).map(drop)
    }

    fn exit_code(&mut self) -> i32 {
        self.guest.process().exit_code.unwrap_or(0)
    }

    fn finish(&mut self, stop: Stop) -> i32 {
        self.ended_by = Some(stop);
        let mut code = self.exit_code();
        if matches!(stop, Stop::OutOfMemory | Stop::OutOfSteps | Stop::Refused) {
            let report = self.guest.describe(stop);
            self.fail(if stop == Stop::Refused { Failure::Refusal } else { Failure::Limit }, report);
            code = 1;
        }
        if self.guest.process().output.close() { code } else { 1 }
    }
}
