//! Finds the tests that fail on some days, or when a second, a minute or a day ends at the wrong place.

mod boundaries;
mod calendar;
mod days;
mod inside;
mod turns;

use std::collections::BTreeSet;
use std::ffi::OsString;

use jiff::ZonedDateTime;

use super::probes::Probes;
use super::{Lead, Luck};
use crate::hunt::events::{Cause, Event, Verdict};
use crate::hunt::inquiry::Inquiry;
use crate::hunt::runs::Halt;
use crate::hunt::token::tell_of_places;
use crate::hunt::trial::{Ending, Key, Test, Timeline, Trial};
use crate::steer::{Outside, Plan};
use calendar::{Calendar, in_words, milliseconds};
use days::Days;

/// Each run has another seed, so a failure by chance seldom comes this often in a row.
const MOST_RUNS_OF_A_DAY: usize = 4;

fn starting_at(moment: &ZonedDateTime) -> Plan {
    Plan { date: Some(milliseconds(moment)), ..Plan::by_test([]) }
}

fn unseen_readers(run: &Timeline) -> BTreeSet<u32> {
    run.unseen_date_readers().map(|(scope, _)| scope).collect()
}

/// The search among tests that do not talk to the outside.
struct Dates<'a> {
    luck: Luck<'a>,
    calendar: Calendar,
    /// These fail for a reason that is no finding, or that has been reported.
    passed_over: BTreeSet<Key>,
}

impl Luck<'_> {
    /// Tells whether any test reads the date.
    pub fn try_dates(&mut self, tests: &[(u32, Test)]) -> Result<bool, Halt> {
        let (Inquiry { runs, calm, command, .. }, mut has_readers) = (self.inquiry, false);
        let is_open = |(id, _): &(u32, Test)| !self.tally.flaky.contains(&Key::of(*id));
        if calm.ending == Ending::Hang || !tests.iter().any(is_open) {
            return Ok(false);
        }
        let (parts, kept) = inside::parts(calm, command, tests);
        if kept > 0 {
            let which = if kept == 1 { "1 test keeps".to_owned() } else { format!("{kept} tests keep") };
            (runs.emit)(Event::Note(format!(
                "{which} the real date, because of a socket to another program"
            )));
        }
        for (command, tests) in &parts {
            has_readers |= self.dates_on(command).search(tests)?;
        }
        Ok(has_readers)
    }

    /// For tests that fail today.
    pub fn try_other_days(&mut self, keys: &[Key]) -> Result<(), Halt> {
        let Inquiry { runs, calm, command, .. } = self.inquiry;
        if calm.ending == Ending::Hang || !runs.setup.causes.contains(&Cause::Date) {
            return Ok(());
        }
        let tests: Vec<(u32, Test)> =
            keys.iter().map(|key| (key.scope, calm.failures[key].test.clone())).collect();
        for (command, tests) in
            inside::parts(calm, command, &tests).0.iter().filter(|(_, tests)| !tests.is_empty())
        {
            let own = keys.iter().filter(|key| tests.iter().any(|&(id, _)| id == key.scope));
            self.dates_on(command).look_into_broken(own.cloned().collect())?;
        }
        Ok(())
    }

    fn dates_on<'b>(&'b mut self, command: &'b [OsString]) -> Dates<'b> {
        let calm = self.inquiry.calm;
        let zone =
            calm.timeline.invocations.iter().rev().flat_map(|it| &it.env).find(|(name, _)| name == "TZ");
        Dates {
            luck: Luck {
                inquiry: Inquiry { command, ..self.inquiry },
                is_wanted: self.is_wanted,
                tally: self.tally,
            },
            calendar: Calendar::new(calm.date, zone.map(|(_, value)| &**value)),
            passed_over: BTreeSet::new(),
        }
    }
}

impl Dates<'_> {
    fn search(&mut self, tests: &[(u32, Test)]) -> Result<bool, Halt> {
        let Inquiry { runs, command, .. } = self.luck.inquiry;
        let (first_day, first) = self.survey(command)?;
        let of_the_token = runs.setup.schedule.as_ref().filter(|plan| plan.date.is_some());
        let replayed = of_the_token.map(|plan| self.replay(plan).map(|trial| (plan, trial))).transpose()?;
        self.look_into_day(&first, &first_day)?;
        let has_readers = self.try_awkward_moments(tests, &first, &first_day);
        // What the token still shows, and the search has not come upon.
        replayed.inspect(|(plan, trial)| {
            self.luck.leave_unsettled(Verdict::Unsettled, &self.news_in(trial), trial, plan)
        });
        has_readers
    }

    /// The first run shows who reads the date, and in which zone.
    fn survey(&mut self, command: &[OsString]) -> Result<(ZonedDateTime, Trial), Halt> {
        let day = self.calendar.last_day_of_the_year();
        let trial = self.run_at(command, &day)?;
        if let Some(zone) = trial.timeline.date_readings.iter().rev().find_map(|it| it.zone.as_deref()) {
            self.calendar = Calendar::new(self.luck.inquiry.calm.date, Some(zone));
        }
        Ok((day.with_time_zone(self.calendar.now.time_zone().clone()), trial))
    }

    fn replay(&mut self, plan: &Plan) -> Result<Trial, Halt> {
        let Inquiry { runs, command, .. } = self.luck.inquiry;
        let trial = runs.run(command, &runs.request_for(plan))?;
        tell_of_places(runs, plan, &trial);
        if plan.delays.is_empty() {
            let day =
                Calendar::new(trial.date, None).now.with_time_zone(self.calendar.now.time_zone().clone());
            self.look_into_day(&trial, &day)?;
        }
        Ok(trial)
    }

    fn try_awkward_moments(
        &mut self,
        tests: &[(u32, Test)],
        first: &Trial,
        first_day: &ZonedDateTime,
    ) -> Result<bool, Halt> {
        let Inquiry { calm, command, .. } = self.luck.inquiry;
        let mut readers = self.luck.readers(tests, &first.timeline, &first.timeline.date_readings);
        let unseen = unseen_readers(&first.timeline);
        readers.extend(tests.iter().filter(|(id, _)| unseen.contains(id)));
        readers.retain(|(id, _)| self.is_open(&Key::of(*id)));
        if readers.is_empty() {
            return Ok(!first.timeline.date_readings.is_empty());
        }
        let is_whole = calm.talkers.is_empty();
        let narrowed = is_whole
            .then(|| self.luck.narrowed(&readers, &starting_at(first_day), first))
            .transpose()?
            .flatten();
        let command = narrowed.as_deref().unwrap_or(command);
        for day in self.calendar.awkward_days() {
            if self.is_over(&readers) {
                return Ok(true);
            }
            self.try_day(command, &day)?;
        }
        if self.is_hidden_by_chance(first) {
            self.try_day(command, first_day)?;
        }
        for boundary in self.calendar.awkward_boundaries() {
            self.try_boundary(command, first, &boundary, &readers)?;
        }
        Ok(true)
    }

    fn try_day(&mut self, command: &[OsString], day: &ZonedDateTime) -> Result<(), Halt> {
        for _ in 0..MOST_RUNS_OF_A_DAY {
            let trial = self.run_at(command, day)?;
            self.look_into_day(&trial, day)?;
            if !self.is_hidden_by_chance(&trial) {
                break;
            }
        }
        Ok(())
    }

    /// A failure that is still open was taken to follow from an earlier one, which another seed may not bring.
    fn is_hidden_by_chance(&self, trial: &Trial) -> bool {
        let (Luck { inquiry, tally, .. }, open) = (&self.luck, self.news_in(trial));
        let is_by_chance = |key: &Key| {
            trial.seed_for(key).is_some() && !open.contains(key) && !inquiry.calm.failures.contains_key(key)
        };
        !tally.is_enough(inquiry.runs.setup) && !open.is_empty() && trial.failures.keys().any(is_by_chance)
    }

    fn is_open(&self, key: &Key) -> bool {
        !(self.luck.tally.flaky.contains(key)
            || self.passed_over.contains(key)
            || self.luck.inquiry.calm.failures.contains_key(key))
    }

    fn news_in(&self, trial: &Trial) -> Vec<Key> {
        // A package manager that asks its registry finds the certificate out of date.
        let is_of_a_tool = |key: &Key| {
            let failure = &trial.failures[key];
            failure.test == Test::default() && trial.outside.contains(&Outside::Socket)
        };
        self.luck.news_in(trial).into_iter().filter(|key| self.is_open(key) && !is_of_a_tool(key)).collect()
    }

    fn is_over(&self, readers: &[&(u32, Test)]) -> bool {
        self.luck.tally.is_enough(self.luck.inquiry.runs.setup)
            || !readers.iter().any(|(id, _)| self.is_open(&Key::of(*id)))
    }

    fn run_at(&self, command: &[OsString], moment: &ZonedDateTime) -> Result<Trial, Halt> {
        let runs = self.luck.inquiry.runs;
        runs.tell(format!("a run on {}", calendar::day_in_words(moment)));
        runs.try_luck(command, &starting_at(moment))
    }

    /// None of them runs a test that talks to the outside.
    fn commands_for(&self, keys: &[Key]) -> Vec<Vec<OsString>> {
        let mut all = self.luck.commands_for(keys);
        if all.len() > 2 && !self.luck.inquiry.calm.talkers.is_empty() {
            all.remove(1);
        }
        all
    }

    /// `others` are the moments at which the tests may pass. Gives the tests that the date does not explain.
    fn look_into(
        &mut self,
        first: &Trial,
        keys: &[Key],
        failing: &ZonedDateTime,
        others: &[ZonedDateTime],
    ) -> Result<Vec<Key>, Halt> {
        let (commands, calendar, passed_over) =
            (self.commands_for(keys), &self.calendar, &mut self.passed_over);
        let inquiry = self.luck.inquiry;
        let lead_to = |probes: &Probes, key: &Key| {
            if passed_over.contains(key) || !probes.fails(key, &starting_at(failing))? {
                return Ok(None);
            }
            let fails =
                |moment: &ZonedDateTime| probes.passes(key, &starting_at(moment)).map(|passes| !passes);
            for passing in others {
                if !fails(passing)? {
                    let Some(when) = Days { calendar, fails: &fails }.describe(failing, passing)? else {
                        passed_over.insert(key.clone());
                        return Ok(None);
                    };
                    let remarks = vec![match *failing == calendar.now {
                        true => format!("So it fails now. It passes on {}.", in_words(passing)),
                        false => format!("The token starts the run on {}.", in_words(failing)),
                    }];
                    return Ok(Some(Lead {
                        failing: starting_at(failing),
                        passing: starting_at(passing),
                        when: Some(when),
                        remarks,
                    }));
                }
            }
            // One that passes today may just be unable to run alone.
            let is_final = inquiry.calm.failures.contains_key(key) || probes.command == inquiry.command;
            passed_over.extend(is_final.then(|| key.clone()));
            Ok(None)
        };
        let open = self.luck.look_into(first, keys, &commands, lead_to)?;
        Ok(open.into_iter().filter(|key| !self.passed_over.contains(key)).collect())
    }

    fn look_into_day(&mut self, trial: &Trial, day: &ZonedDateTime) -> Result<(), Halt> {
        let (news, plan, today) = (self.news_in(trial), starting_at(day), [self.calendar.now.clone()]);
        let open = self.look_into(trial, &news, day, &today);
        let open = open.and_then(|open| self.luck.look_at_the_seed(trial, &open, 1));
        let open =
            open.inspect_err(|_| self.luck.leave_unsettled(Verdict::Unsettled, &news, trial, &plan))?;
        self.luck.leave_unsettled(Verdict::Random, &open, trial, &plan);
        self.passed_over.extend(open);
        Ok(())
    }

    fn look_into_broken(&mut self, mut keys: Vec<Key>) -> Result<(), Halt> {
        let (_, survey) = self.survey(&self.commands_for(&keys)[0])?;
        let (run, unseen) = (&survey.timeline, unseen_readers(&survey.timeline));
        let reads = |key: &Key| {
            unseen.contains(&key.scope) || !run.bearing_on(key.scope, &run.date_readings).is_empty()
        };
        keys.retain(|key| survey.fails(key) != Some(true) || reads(key));
        let (today, others) = (self.calendar.now.clone(), self.calendar.other_days());
        self.look_into(self.luck.inquiry.calm, &keys, &today, &others).map(|_| ())
    }
}
