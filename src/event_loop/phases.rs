//! Each phase of the loop. A function gives the phase's next step, or `None` once it is over.

use super::requests::Advance;
use super::timers::PassStep;
use super::{Activity, Event, Host, Loop, Phase, Progress, Step, Task, Wait};

impl<H: Host> Loop<H> {
    pub(super) fn main_script(&mut self, threw: bool) -> Option<Step> {
        match self.progress {
            Progress::Starting => {
                self.progress = Progress::Running;
                Some(Step::Main)
            }
            Progress::Running if !threw || self.profile.drains_after_main_throws() => {
                self.progress = Progress::Finishing;
                self.drain()
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn timers_phase(&mut self, threw: bool) -> Option<Step> {
        match self.progress {
            Progress::Starting => {
                self.turn += 1;
                self.host.spend(Activity::Turn);
                if !self.timers.start_phase(&mut self.host) {
                    return None;
                }
            }
            // A throw unwinds Node's pass, which is then called again with the same `now`.
            Progress::Running if threw => self.timers.restart_pass(),
            _ => {}
        }
        loop {
            if self.progress == Progress::Finishing
                && !(self.profile.timers_phase_repeats() && self.timers.start_pass_if_due(&mut self.host))
            {
                return None;
            }
            self.progress = Progress::Running;
            match self.timers.continue_pass(&mut self.host, self.profile, self.microtasks_waiting) {
                PassStep::Call(Task::NOTHING) => {}
                PassStep::Call(task) => return Some(self.callback(Step::Timer(task), false)),
                PassStep::Drain => return Some(Step::Drain),
                PassStep::Over => {
                    self.progress = Progress::Finishing;
                    if self.microtasks_waiting {
                        return Some(Step::Drain);
                    }
                }
            }
        }
    }

    #[inline]
    pub(super) fn pending_phase(&mut self) -> Option<Step> {
        if self.progress == Progress::Starting && !self.sockets.any_pending() {
            return None;
        }
        self.pending_step()
    }

    #[inline(never)]
    fn pending_step(&mut self) -> Option<Step> {
        if self.progress == Progress::Starting {
            (self.progress, self.pending_passes) = (Progress::Running, 0);
        }
        let most = if self.phase == Phase::Pending { 1 } else { self.profile.pending_passes_after_poll() };
        loop {
            if let Some(step) = self.socket_step() {
                return Some(step);
            }
            if self.pending_passes == most || !self.sockets.start_pending_pass() {
                return None;
            }
            self.pending_passes += 1;
        }
    }

    #[inline]
    pub(super) fn close_phase(&mut self) -> Option<Step> {
        if std::mem::replace(&mut self.progress, Progress::Running) == Progress::Starting {
            self.sockets.start_close_phase();
        }
        self.socket_step()
    }

    #[inline]
    fn socket_step(&mut self) -> Option<Step> {
        let event = self.sockets.next_event(self.host.network(), self.profile)?;
        Some(self.callback(Step::Socket(event), true))
    }

    #[inline]
    pub(super) fn poll_phase(&mut self) -> Option<Step> {
        if self.progress != Progress::Running {
            let wait = self.poll_wait();
            if matches!(wait, Wait::Forever) && !self.attended && !self.host.can_wake() {
                return Some(Step::Stranded);
            }
            if self.progress == Progress::Starting && !matches!(wait, Wait::No) {
                self.progress = Progress::Prepared;
                return Some(Step::Sleep);
            }
            self.progress = Progress::Running;
            // Only an unreferenced immediate can tell that a sleep was cut short.
            let may_wake = self.profile.poll_may_wake_early() && !self.immediates.is_empty();
            let wait = if may_wake && !matches!(wait, Wait::No) && self.host.wakes_early() {
                Wait::No
            } else {
                wait
            };
            self.host.poll(wait, &mut self.ready);
            self.sockets.complete_snapshot(&mut self.ready);
        }
        loop {
            if let Some(step) = self.socket_step() {
                return Some(step);
            }
            let quiet = || {
                let has_timers = !matches!(self.timers.wait(), Wait::Forever);
                self.immediates.is_empty()
                    && !has_timers
                    && !self.sockets.any_open()
                    && !self.microtasks_waiting
            };
            match self.host.next_ready(&mut self.ready, quiet)? {
                Event::Socket(id, _) => self.sockets.serve(id),
                Event::Input => return Some(self.callback(Step::Input, true)),
                Event::Trip(request) => match request.advance() {
                    Advance::Again(request) => {
                        self.host.submit(request);
                        // In Node each inner step is a callback too, with a drain after it.
                        if self.microtasks_waiting {
                            return Some(Step::Drain);
                        }
                    }
                    Advance::Done(key, result) => {
                        let task = self.requests.remove(key);
                        let completion = Box::new(super::Completion { task, result });
                        return Some(self.callback(Step::Completion(completion), true));
                    }
                },
            }
        }
    }

    fn poll_wait(&self) -> Wait<H::Time> {
        if self.immediates.any_referenced() || self.sockets.any_urgent() || !self.is_alive() {
            Wait::No
        } else {
            self.timers.wait()
        }
    }

    #[inline]
    pub(super) fn check_phase(&mut self, threw: bool) -> Option<Step> {
        if self.progress == Progress::Starting {
            self.progress = Progress::Prepared;
            if self.microtasks_waiting && self.profile.drains_as_check_begins(self.turn == 1) {
                return Some(Step::Drain);
            }
        }
        if self.progress == Progress::Prepared {
            self.progress = Progress::Running;
            if !self.immediates.start_batch() {
                return None;
            }
        }
        let drains_between = self.profile.drains_between_callbacks();
        while let Some(task) = self.immediates.next_in_batch() {
            if task != Task::NOTHING {
                return Some(self.callback(Step::Immediate(task), drains_between));
            }
            if drains_between && self.microtasks_waiting {
                return Some(Step::Drain);
            }
        }
        let just_ended = std::mem::replace(&mut self.progress, Progress::Finishing) == Progress::Running;
        self.drain().filter(|_| just_ended && !drains_between && !threw)
    }

    pub(super) fn before_exit(&mut self) -> Option<Step> {
        let starting = self.progress == Progress::Starting;
        self.progress = Progress::Running;
        starting.then(|| self.callback(Step::BeforeExit, true))
    }

    /// Does what Node's `finally` clauses do as an uncaught exception leaves the running step.
    pub(super) fn unwind_step(&mut self) {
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
    }

    #[inline]
    fn callback(&mut self, step: Step, drains: bool) -> Step {
        self.host.spend(match step {
            Step::Timer(_) => Activity::RunTimer,
            Step::Immediate(_) => Activity::RunImmediate,
            _ => Activity::Callback,
        });
        self.drain_due = drains;
        step
    }

    fn drain(&self) -> Option<Step> {
        self.microtasks_waiting.then_some(Step::Drain)
    }
}
