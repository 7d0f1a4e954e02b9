//! The evidence for a seed or a date: every replay fails, every control passes, and some lines make the difference.

use std::ffi::OsString;
use std::time::Instant;

use rustc_hash::FxHashSet;

use super::probes::Probes;
use super::{Lead, Luck, may_follow};
use crate::hunt::events::{Cause, Finding, Verdict};
use crate::hunt::explanation::{Act, Explanation, Source};
use crate::hunt::inquiry::{REPLAYING_TIME, REPLAYS, ROUNDS_IN_DOUBT};
use crate::hunt::runs::Halt;
use crate::hunt::trial::{Delays, Key, Reading, Request, Timeline, Trial};
use crate::steer::{Plan, Settings, Spared};

/// Of a test that draws or reads the date at more lines, only this many are tried.
const MOST_LINES_SPARED: usize = 8;

impl Luck<'_> {
    /// `None` unless every replay fails and every control passes.
    pub(super) fn confirm(
        &self,
        probes: &Probes,
        first: &Trial,
        key: &Key,
        lead: Lead,
    ) -> Result<Option<Finding>, Halt> {
        let (runs, started, Lead { failing, passing, .. }) = (self.inquiry.runs, Instant::now(), &lead);
        // The search for the right words has made many controls already.
        let rounds = if lead.when.is_some() { ROUNDS_IN_DOUBT / 2 } else { ROUNDS_IN_DOUBT };
        let fails =
            |number: u32, real_time: bool| Ok(probes.ask(key, failing, number, real_time)? == Some(true));
        for round in 0..rounds {
            if !fails(round, false)? || probes.ask(key, passing, round, false)? != Some(false) {
                return Ok(None);
            }
        }
        runs.tell("finding the lines");
        let alone = self.commands_for(std::slice::from_ref(key)).remove(0);
        let both_on = |command: &[OsString]| {
            let shown = self.explain(command, failing, None)?;
            let control =
                (probes.result_in(&shown, key) == Some(true)).then(|| self.explain(command, passing, None));
            Ok(control
                .transpose()?
                .filter(|control| control.fails(key) == Some(false))
                .map(|control| (shown, control)))
        };
        let (command, both) = match both_on(&alone)? {
            None if alone != probes.command && !may_follow(self.inquiry.calm, first, key) => {
                (probes.command, both_on(probes.command)?)
            }
            both => (&alone[..], both),
        };
        let Some((shown, control)) = both else { return Ok(None) };
        let mut replays = rounds + 1;
        while replays + 1 < REPLAYS && started.elapsed() + shown.real_time < REPLAYING_TIME {
            if !fails(replays, false)? {
                return Ok(None);
            }
            replays += 1;
        }
        let is_waited_out = !runs.real_time && runs.can_wait_out(&shown);
        if is_waited_out && !fails(0, true)? {
            return Ok(None);
        }
        replays += u32::from(is_waited_out);
        let (run, control) = (&shown.timeline, &control.timeline);
        let sources = self.sources(key, command, &lead, run)?;
        let Lead { failing, passing, when, remarks } = lead;
        Ok(Some(Finding {
            cause: if when.is_some() { Cause::Date } else { Cause::Random },
            explanation: Explanation {
                when,
                sources,
                race: None,
                ..Explanation::new(key.scope, &Delays::new(), control, run, None, false)
            },
            plan: failing,
            passing_plan: Some(passing),
            replays: (replays, replays),
            is_confirmed_by_waiting: is_waited_out || runs.real_time,
            remarks,
            ..runs.finding(Verdict::Race, key, &shown, &Delays::new(), command)
        }))
    }

    fn explain(&self, command: &[OsString], plan: &Plan, spared: Option<Spared>) -> Result<Trial, Halt> {
        let (runs, script) = (self.inquiry.runs, Settings { explains: true, spared, ..Settings::default() });
        runs.run(command, &Request { script, ..runs.request_for(plan) })
    }

    /// The lines of `run` that make the difference, or all that can if no one of them does.
    fn sources(
        &self,
        key: &Key,
        command: &[OsString],
        lead: &Lead,
        run: &Timeline,
    ) -> Result<Vec<Source>, Halt> {
        let (act, all) = if lead.when.is_some() {
            (Act::ReadsTheDate, &run.date_readings)
        } else {
            (Act::Draws, &run.draws)
        };
        let readings = run.bearing_on(key.scope, all);
        let [from, to] = [&lead.failing, &lead.passing].map(|plan| plan.date.unwrap_or(0));
        let mut lines = FxHashSet::default();
        let firsts: Vec<&Reading> =
            readings.iter().copied().filter(|reading| lines.insert(reading.line)).collect();
        let mut deciding = around_the_turn(&lead.failing, &readings, key);
        let unseen =
            if act == Act::ReadsTheDate { Source::unseen_readers(run, key.scope) } else { Vec::new() };
        if deciding.is_empty() && firsts.len() + unseen.len() > 1 {
            for &reading in firsts.iter().take(MOST_LINES_SPARED) {
                let spared = Spared { line: reading.line, shift: to.wrapping_sub(from) as i64 };
                let passes = self.explain(command, &lead.failing, Some(spared))?.fails(key) == Some(false);
                deciding.extend(passes.then_some(reading));
            }
        }
        let of = |readings| Source::all(act, readings, run.test_file(key.scope));
        if !deciding.is_empty() {
            return Ok(of(deciding));
        }
        let is_likely = |reading: &&Reading| unseen.is_empty() || reading.origin.scope == key.scope;
        Ok(of(firsts.into_iter().filter(is_likely).collect()).into_iter().chain(unseen).collect())
    }
}

/// The two readings between which a plan lets something end, if it does so within the test.
fn around_the_turn<'a>(plan: &Plan, readings: &[&'a Reading], key: &Key) -> Vec<&'a Reading> {
    let date_at = |reading: &Reading| {
        let (_, &after) = plan.delays.iter().find(|(choice, _)| choice.origin == reading.origin)?;
        Some(plan.date? + u64::from(after))
    };
    let is_just_before = |reading: &&Reading| date_at(reading).is_some_and(|date| date % 1000 == 999);
    let pair = readings.iter().rposition(is_just_before).and_then(|last| readings.get(last..last + 2));
    pair.filter(|pair| pair[1].origin.scope == key.scope).unwrap_or_default().to_vec()
}
