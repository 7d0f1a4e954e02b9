//! Asks the plan about each choice, under the name that the token's version gives it, and logs the answers.
//!
//! Version 1 counts choices through the whole loop. Version 2 has them from [`Origins`].

use core::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::SteeredLoop;
use crate::origins::Origins;
use crate::process::Process;
use crate::protocol::log::{Event, Level, Record};
use crate::protocol::note::{Note, Origin, Status};
use crate::protocol::plan::{Choice, Kind};
use crate::protocol::timing::{AFTER_A_POST, TRIP, at_usual_phase};
use crate::protocol::{MS, SECOND, US};

#[derive(Clone, Copy)]
pub(super) struct Chooser {
    process: &'static Process,
    loop_name: u32,
    pub now: u64,
}

impl Chooser {
    /// `place` is its name in version 1, and `name` gives that in version 2, where the runner's own have none.
    pub fn choice(
        self,
        kind: Kind,
        (number, step): (u32, u32),
        name: impl FnOnce() -> Option<Choice>,
    ) -> Option<Choice> {
        let origin = Origin { scope: self.loop_name, site: 0, number };
        if self.process.plan.is_by_test { name() } else { Some(Choice { origin, kind, step }) }
    }

    pub fn delay(self, choice: Option<Choice>) -> u64 {
        let Some(choice) = choice else { return 0 };
        let delay = self.process.plan.delay(choice);
        if delay > 0 {
            self.log(Level::Delays, Event::Chose(choice, delay), &[]);
            self.process.memory.delayed.fetch_add(u64::from(delay) * US, Relaxed);
            if self.process.plan.is_by_test {
                self.process.delayed_until.fetch_max(self.now + TRIP + u64::from(delay) * US, Relaxed);
            }
        } else if matches!(choice.kind, Kind::JobWaits | Kind::Ready | Kind::Message | Kind::StallAtDate) {
            // Each of the others goes with a job or a note.
            self.log(Level::Choices, Event::Chose(choice, 0), &[]);
        }
        u64::from(delay) * US
    }

    /// For a choice whose number is no delay.
    pub fn ask(self, choice: Choice) -> Option<u32> {
        let number = self.process.plan.delays.get(&choice).copied();
        let level = if number.is_some() { Level::Delays } else { Level::Choices };
        self.log(level, Event::Chose(choice, number.unwrap_or(0)), &[]);
        number
    }

    pub fn log(self, level: Level, event: Event, text: &[u8]) {
        if self.process.logs(level) {
            let time = self.now - self.process.memory.start.load(Relaxed);
            let record = Record { loop_name: self.loop_name, time, event, text: text.to_vec() };
            let is_essential = matches!(event, Event::Chose(_, 1..) | Event::Note(Note::Text, ..));
            self.process.journal.append(&record, is_essential);
        }
    }
}

impl SteeredLoop {
    pub(super) fn chooser(&self) -> Chooser {
        Chooser { process: self.process, loop_name: self.name, now: self.clock.now() }
    }

    /// Tells whether there was one.
    pub(super) fn stall(
        &mut self,
        kind: Kind,
        place: (u32, u32),
        name: impl FnOnce(&mut Origins) -> Option<Choice>,
    ) -> bool {
        let choice = self.chooser().choice(kind, place, || name(&mut self.origins));
        self.stall_at(choice)
    }

    fn stall_at(&mut self, choice: Option<Choice>) -> bool {
        let length = self.chooser().delay(choice);
        if length > 0 {
            self.clock.advance_to(self.clock.now() + length);
            self.catch_up();
            self.run_due_jobs();
        }
        length > 0
    }

    /// The loop is being closed. Its parent hears of a worker's exit only after that, which can take any time.
    pub fn stall_before_ending(&mut self) {
        let choice = self.origins.exit().filter(|_| self.is_worker);
        self.finish_posting();
        self.stall_at(choice);
    }

    pub(super) fn finish_posting(&mut self) {
        if core::mem::take(&mut self.has_posted) {
            self.clock.advance_to(self.clock.now() + AFTER_A_POST);
            self.catch_up();
        }
    }

    /// What the script reads of its loop. `frame` is an address in the caller's stack frame.
    pub fn status(&mut self, frame: usize) -> Status {
        self.position.note_script();
        let (position, time) = (&self.position, self.clock.now() - self.process.memory.start.load(Relaxed));
        [
            self.name,
            self.origins.is_inherited().into(),
            position.past_turns,
            position.has_polled.into(),
            position.is_in_poll(frame).into(),
            (time / SECOND) as u32,
            (time % SECOND) as u32,
        ]
    }

    pub fn take_note(&mut self, bytes: &[u8]) {
        let Some((note, origin, value, text)) = Note::decode(bytes) else { return };
        // Under a token of version 1 the script is there only for a trace, and must move no choice.
        if !self.process.plan.is_by_test && !matches!(note, Note::Text | Note::Endless) {
            return;
        }
        let origin = self.origins.take(note, origin, value);
        let is_within_a_test = self.origins.is_within_a_test();
        match note {
            // So a test meets the milliseconds at the same points, whatever has run before it.
            Note::Start if !is_within_a_test => {
                self.clock.start_afresh(at_usual_phase(self.clock.now()));
                self.catch_up();
                // Jest starts a file's first test in the turn that has compiled the file, however long that took.
                self.begin_turn();
            }
            Note::Timer | Note::Immediate if origin.site != 0 => {
                self.stall_at(Some(Choice { origin, kind: Kind::Stall, step: 0 }));
            }
            Note::Posted => {
                self.has_posted = self.origins.is_inherited();
                self.stall(Kind::Message, (0, 0), Origins::post);
            }
            Note::Date => self.set_date(origin),
            Note::Endless => self.process.memory.is_endless.store(true, SeqCst),
            _ => {}
        }
        let value = match note {
            Note::Text => is_within_a_test.into(),
            Note::Run => self.origins.scope(),
            _ => value,
        };
        if note == Note::Text || (origin.site != 0 && !matches!(note, Note::Start | Note::Switch)) {
            self.chooser().log(Level::Choices, Event::Note(note, origin, value), text);
        }
    }

    /// The loop has just read its clock, which is the start of a timer if the script has told of one.
    pub(super) fn start_new_timer(&mut self) {
        let Some((origin, ms)) = self.origins.new_timer.take().filter(|(origin, _)| origin.site != 0) else {
            return;
        };
        if self.chooser().delay(Some(Choice { origin, kind: Kind::EarlyTimer, step: 0 })) > 0 {
            self.origins.early_ends.insert(self.clock.now() / MS + u64::from(ms));
        }
        self.stall_at(Some(Choice { origin, kind: Kind::Stall, step: 1 }));
    }

    pub(super) fn ends_early(&self, place: (u32, u32), ms: u64) -> bool {
        let chooser = self.chooser();
        chooser.delay(chooser.choice(Kind::EarlyTimer, place, || None)) > 0
            || self.origins.early_ends.contains(&(chooser.now / MS + ms))
    }
}
