//! Each phase of the loop. A function breaks with the phase's next step, and continues once it is over.

use std::ops::ControlFlow::{self, Break, Continue};

use super::requests::Advance;
use super::timers::PassStep;
use super::{
    Activity, Completion, Event, Host, Loop, Observer, Phase, Progress, Request, Rule, SocketCallback, Step,
    Task, Wait,
};

type Next = ControlFlow<Step>;

impl<H: Host> Loop<H> {
    pub(super) fn run_main_script(&mut self, observer: &mut impl Observer) -> Next {
        match self.progress {
            Progress::Starting => {
                self.progress = Progress::Running;
                observer.note(Rule::MainScript);
                Break(Step::Main)
            }
            Progress::Running if !self.threw || self.profile.drains_after_main_throws() => {
                self.progress = Progress::Finishing;
                self.drain_if(true)
            }
            _ => Continue(()),
        }
    }

    #[inline]
    pub(super) fn run_timers(&mut self, observer: &mut impl Observer) -> Next {
        let rule = if self.progress == Progress::Starting { Rule::FirstTimer } else { Rule::SameTimersPass };
        match self.progress {
            Progress::Starting => {
                self.turn += 1;
                self.host.spend(Activity::Turn);
                if !self.timers.start_phase(&mut self.host) {
                    return Continue(());
                }
            }
            // A throw unwinds Node's pass, which is then called again with the same `now`.
            Progress::Running if self.threw => self.timers.restart_pass(),
            _ => {}
        }
        loop {
            if self.progress == Progress::Finishing
                && !(self.profile.timers_phase_repeats() && self.timers.start_pass_if_due(&mut self.host))
            {
                return Continue(());
            }
            self.progress = Progress::Running;
            match self.timers.continue_pass(&mut self.host, self.profile, self.microtasks_waiting) {
                PassStep::Call(Task::NOTHING) => {}
                PassStep::Call(task) => {
                    observer.note_beside(Rule::ListInOrder, self.turn);
                    observer.note_beside(Rule::ListsByExpiry, self.turn);
                    return self.call_back(Step::Timer(task), false, rule, observer);
                }
                PassStep::Drain => return Break(Step::Drain),
                PassStep::Over => {
                    self.progress = Progress::Finishing;
                    self.drain_if(true)?;
                }
            }
        }
    }

    #[inline]
    pub(super) fn run_pending(&mut self, most_passes: u8, observer: &mut impl Observer) -> Next {
        if self.progress == Progress::Starting && !self.sockets.any_pending() {
            return Continue(());
        }
        self.make_pending_passes(most_passes, observer)
    }

    #[inline(never)]
    fn make_pending_passes(&mut self, most: u8, observer: &mut impl Observer) -> Next {
        if self.progress == Progress::Starting {
            (self.progress, self.pending_passes) = (Progress::Running, 0);
        }
        loop {
            self.serve_sockets(|_| Rule::Pending, observer)?;
            if self.pending_passes == most || !self.sockets.start_pending_pass() {
                return Continue(());
            }
            self.pending_passes += 1;
        }
    }

    #[inline]
    pub(super) fn io_poll(&mut self, observer: &mut impl Observer) -> Next {
        let rule = if self.progress == Progress::Running { Rule::SamePoll } else { Rule::FirstRequest };
        if self.progress != Progress::Running {
            let wait = self.backend_timeout();
            if matches!(wait, Wait::Forever) && !self.attended && !self.host.can_wake() {
                return Break(Step::Deadlock);
            }
            if self.progress == Progress::Starting && !matches!(wait, Wait::No) {
                self.progress = Progress::Prepared;
                return Break(Step::Sleep);
            }
            self.progress = Progress::Running;
            // Only an unreferenced immediate can tell that a sleep was cut short.
            let may_wake = !matches!(wait, Wait::No)
                && self.profile.poll_may_wake_early()
                && !self.immediates.is_empty();
            let wait = if may_wake && self.host.wakes_early() { Wait::No } else { wait };
            self.host.poll(wait, &mut self.ready);
            self.sockets.complete_snapshot(&mut self.ready);
        }
        loop {
            observer.note_beside(Rule::IoAsReported, self.turn);
            self.serve_sockets(|_| Rule::SocketReady, observer)?;
            let quiet = || {
                let has_timers = !matches!(self.timers.wait(), Wait::Forever);
                self.immediates.is_empty()
                    && !has_timers
                    && !self.sockets.any_open()
                    && !self.microtasks_waiting
            };
            match self.host.next_ready(&mut self.ready, quiet) {
                None if self.sockets.start_port_pass() => {}
                None if self.microtasks_waiting
                    && self.turn == 1
                    && self.late_drains < self.profile.start_up_tasks() =>
                {
                    self.late_drains += 1;
                    return Break(Step::Drain);
                }
                None => {
                    let leaves_for = match self.immediates.any_referenced() {
                        true => Rule::PollLeavesForImmediate,
                        false => Rule::PollLeavesForTimer,
                    };
                    observer.note_beside(leaves_for, self.turn);
                    return Continue(());
                }
                Some(Event::Socket(id, _)) => self.sockets.serve(id),
                Some(Event::Yield) => return Break(Step::Sleep),
                Some(Event::Input) => return self.call_back(Step::Input, true, rule, observer),
                Some(Event::Trip(request)) => match self.receive(request) {
                    Advance::Again(request) => {
                        observer.note_trip(request.key(), false);
                        self.host.submit(request);
                        // In Node each inner step is a callback too, with a drain after it.
                        self.drain_if(true)?;
                    }
                    Advance::Done(key, result) => {
                        observer.note_trip(key, true);
                        observer.note_beside(Rule::RequestsAsTheyFinish, self.turn);
                        let completion = Box::new(Completion { task: self.requests.remove(key), result });
                        return self.call_back(Step::Completion(completion), true, rule, observer);
                    }
                },
            }
        }
    }

    /// Node drains after each of V8's tasks, and a poll takes those up after the pool's results. `step` comes after
    /// the loop has been in the poll phase with ticks or jobs waiting.
    #[cold]
    pub(super) fn can_swap_with_a_drain_in_poll(&self, step: &Step) -> bool {
        match step {
            Step::Immediate(_) | Step::Socket(_) => true,
            // If the thrower's request was slow, the tasks from starting up are gone by now.
            Step::Drain if self.phase == Phase::Poll && self.threw && self.late_drains > 0 => {
                let has_immediates = self.immediates.tasks().any(|task| task != Task::NOTHING);
                self.sockets.any_pending()
                    || (has_immediates && self.profile.drains_until_immediates(false) == 0)
            }
            _ => false,
        }
    }

    #[inline]
    fn receive(&mut self, request: Box<Request<H::File>>) -> Advance<H::File> {
        self.sockets.ports.wake();
        request.advance(&mut self.open_files)
    }

    /// As `uv__backend_timeout`: poll does not sleep while a later phase has work.
    fn backend_timeout(&self) -> Wait<H::Time> {
        if self.immediates.any_referenced() || self.sockets.any_urgent() || !self.is_alive() {
            Wait::No
        } else {
            self.timers.wait()
        }
    }

    #[inline]
    pub(super) fn run_check(&mut self, observer: &mut impl Observer) -> Next {
        let rule = if self.progress == Progress::Running || self.threw {
            Rule::SameBatch
        } else {
            Rule::FirstImmediate
        };
        if self.progress == Progress::Starting {
            if self.microtasks_waiting
                && self.late_drains < self.profile.drains_until_immediates(self.turn == 1)
            {
                self.late_drains += 1;
                return Break(Step::Drain);
            }
            (self.progress, self.late_drains) = (Progress::Prepared, 0);
        }
        if self.progress == Progress::Prepared {
            self.progress = Progress::Running;
            if !self.immediates.start_batch() {
                return Continue(());
            }
        }
        if let Some(task) = self.immediates.next_if_ordinary() {
            return self.run_immediate(task, rule, observer);
        }
        let drains_between = self.profile.drains_between_callbacks();
        while let Some(task) = self.immediates.next_in_batch() {
            if task != Task::NOTHING {
                return self.run_immediate(task, rule, observer);
            }
            self.drain_if(drains_between)?;
        }
        let just_ended = std::mem::replace(&mut self.progress, Progress::Finishing) == Progress::Running;
        self.drain_if(just_ended && !drains_between && !self.threw)
    }

    #[inline(always)]
    fn run_immediate(&mut self, task: Task, rule: Rule, observer: &mut impl Observer) -> Next {
        self.call_back(Step::Immediate(task), self.profile.drains_between_callbacks(), rule, observer)
    }

    /// A short way to the next immediate of a batch, for when no tick or promise job is waiting.
    #[inline(always)]
    pub(super) fn continue_batch(&mut self, observer: &mut impl Observer) -> Next {
        if self.threw {
            return Continue(());
        }
        match self.immediates.next_if_ordinary() {
            Some(task) => self.run_immediate(task, Rule::SameBatch, observer),
            None => Continue(()),
        }
    }

    #[inline]
    pub(super) fn run_closing_handles(&mut self, observer: &mut impl Observer) -> Next {
        if std::mem::replace(&mut self.progress, Progress::Running) == Progress::Starting {
            self.sockets.start_close_phase();
        }
        self.serve_sockets(
            |is_close| if is_close { Rule::ClosingHandles } else { Rule::CancelledWrite },
            observer,
        )
    }

    pub(super) fn emit_before_exit(&mut self, observer: &mut impl Observer) -> Next {
        match std::mem::replace(&mut self.progress, Progress::Running) {
            Progress::Starting => self.call_back(Step::BeforeExit, true, Rule::BeforeExit, observer),
            _ => Continue(()),
        }
    }

    /// Does what Node's `finally` clauses do as an uncaught exception leaves the running step. Tells whether that
    /// was a drain as check begins.
    pub(super) fn unwind_step(&mut self) -> bool {
        self.threw = true;
        self.timers.finish_running(&mut self.host);
        // `drain_due` is still set only if an immediate threw, and not the drain after it.
        if self.phase == Phase::Check
            && self.drain_due
            && self.immediates.batch_is_over()
            && self.profile.restarts_check_after_last_throws()
        {
            self.progress = Progress::Prepared;
        }
        self.late_drains > 0
    }

    /// Whether Node's pass over its timers or immediates goes on after the running drain.
    pub(super) fn is_between_callbacks(&self) -> bool {
        self.progress == Progress::Running
            && (self.phase == Phase::Timers
                || (self.phase == Phase::Check && !self.immediates.batch_is_over()))
    }

    /// `rule` is told whether the callback is that of a closed handle.
    #[inline]
    fn serve_sockets(&mut self, rule: impl Fn(bool) -> Rule, observer: &mut impl Observer) -> Next {
        let Some(event) = self.sockets.next_event(self.host.network(), self.profile) else {
            return Continue(());
        };
        let rule = match event.callback {
            Ok(SocketCallback::Message) => Rule::PortMessage,
            _ => rule(matches!(event.callback, Ok(SocketCallback::Closed))),
        };
        self.call_back(Step::Socket(event), true, rule, observer)
    }

    #[inline(always)]
    fn call_back(&mut self, step: Step, drains: bool, rule: Rule, observer: &mut impl Observer) -> Next {
        self.host.spend(match step {
            Step::Timer(_) => Activity::RunTimer,
            Step::Immediate(_) => Activity::RunImmediate,
            _ => Activity::Callback,
        });
        self.drain_due = drains;
        observer.note(rule);
        Break(step)
    }

    #[inline(always)]
    fn drain_if(&self, is_due: bool) -> Next {
        if self.microtasks_waiting && is_due { Break(Step::Drain) } else { Continue(()) }
    }
}
