//! Finds the tests that fail when a second, a minute or a day ends while they run, and says which it takes.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::time::Duration;

use jiff::{ToSpan, ZonedDateTime};

use super::calendar::{Boundary, Calendar, in_words, milliseconds};
use super::days::Days;
use super::{Dates, starting_at, turns};
use crate::hunt::events::Verdict;
use crate::hunt::luck::Lead;
use crate::hunt::luck::probes::Probes;
use crate::hunt::runs::Halt;
use crate::hunt::trial::{Key, Test, Trial};
use crate::steer::Plan;

/// Each boundary is tried in this many gaps of each test, and in more for this long.
const FEWEST_GAPS: usize = 4;
const TIME_FOR_MORE_GAPS: Duration = Duration::from_secs(10);
/// A test that minds its date being set back is tried by itself, in this many gaps.
const GAPS_ALONE: usize = 8;

impl Dates<'_> {
    pub(super) fn try_boundary(
        &mut self,
        command: &[OsString],
        survey: &Trial,
        boundary: &Boundary,
        readers: &[&(u32, Test)],
    ) -> Result<(), Halt> {
        let (runs, mut searched, mut done) = (self.luck.inquiry.runs, Duration::ZERO, BTreeSet::new());
        for round in 0.. {
            let is_open = |id: u32| self.is_open(&Key::of(id)) && !done.contains(&id);
            let (plan, gaps) = turns::screening(&survey.timeline, is_open, round, milliseconds(&boundary.at));
            if self.is_over(readers)
                || gaps.is_empty()
                || (round >= FEWEST_GAPS && searched > TIME_FOR_MORE_GAPS)
            {
                break;
            }
            runs.tell(format!("a run {}", boundary.words[1]));
            let trial = runs.try_luck(command, &plan)?;
            searched += trial.real_time;
            for key in self.news_in(&trial) {
                let Some(&gap) = gaps.get(&key.scope) else { continue };
                done.insert(key.scope);
                let (keys, mut has_run) = ([key], false);
                let commands = self.commands_for(&keys);
                // A wider command is only for a test that cannot run alone.
                let lead_to = |probes: &Probes, key: &Key| {
                    let survey =
                        (!has_run).then(|| survey_on(probes, key, &self.calendar)).transpose()?.flatten();
                    has_run |= survey.is_some();
                    survey.map_or(Ok(None), |survey| {
                        lead_to_a_turn(probes, key, (&survey, gap), boundary, &self.calendar)
                    })
                };
                let result = self.luck.look_into(&trial, &keys, &commands, lead_to);
                result
                    .inspect_err(|_| self.luck.leave_unsettled(Verdict::Unsettled, &keys, &trial, &plan))?;
            }
        }
        Ok(())
    }
}

/// A run on an ordinary day, if the test passes in it.
fn survey_on(probes: &Probes, key: &Key, calendar: &Calendar) -> Result<Option<Trial>, Halt> {
    let survey =
        probes.runs.run(probes.command, &probes.runs.request_for(&starting_at(&calendar.ordinary_day())))?;
    Ok((survey.fails(key) == Some(false)).then_some(survey))
}

/// The first of `all` whose plan fails the test.
fn first_failing<T>(
    probes: &Probes,
    key: &Key,
    all: impl IntoIterator<Item = T>,
    plan: impl Fn(&T) -> Plan,
) -> Result<Option<T>, Halt> {
    for each in all {
        if probes.fails(key, &plan(&each))? {
            return Ok(Some(each));
        }
    }
    Ok(None)
}

/// Tries the turn in runs that can really happen, and then finds the most common boundary that is enough.
fn lead_to_a_turn(
    probes: &Probes,
    key: &Key,
    (survey, likeliest): (&Trial, usize),
    boundary: &Boundary,
    calendar: &Calendar,
) -> Result<Option<Lead>, Halt> {
    let Some(readings) = turns::by_scope(&survey.timeline).remove(&key.scope) else { return Ok(None) };
    let plan_at =
        |gap: usize, at: &ZonedDateTime| readings.plan(gap, milliseconds(at), !survey.outside.is_empty());
    let gaps = [likeliest.min(readings.last_gap())].into_iter().chain(readings.gaps()).take(1 + GAPS_ALONE);
    let Some(gap) = first_failing(probes, key, gaps, |&gap| plan_at(gap, &boundary.at))? else {
        return Ok(None);
    };
    let ordinary = calendar.ordinary_day();
    let control_for = |gap: usize| plan_at(gap, &ordinary.saturating_add(500.milliseconds()));
    if !probes.passes(key, &control_for(gap))? {
        return Ok(None);
    }
    let commoner = first_failing(probes, key, calendar.ordinary_boundaries(), |it| plan_at(gap, &it.at))?;
    let Boundary { at, words: [before, across, after] } = commoner.as_ref().unwrap_or(boundary);
    let (gap, words, moment) = if probes.fails(key, &plan_at(readings.last_gap(), at))? {
        (readings.last_gap(), before, at.saturating_sub(1.second()))
    } else if probes.fails(key, &readings.plan_after(milliseconds(at)))? {
        (0, after, at.clone())
    } else {
        (gap, across, at.clone())
    };
    let fails = |moment: &ZonedDateTime| probes.passes(key, &starting_at(moment)).map(|passes| !passes);
    let within_the_hour = moment.with().minute(20).second(20).build().unwrap_or_default();
    let when = if words != across && across.contains("midnight") && fails(&within_the_hour)? {
        Days { calendar, fails: &fails }
            .hours(&moment.with_time_zone(ordinary.time_zone().clone()), &ordinary)?
    } else {
        (*words).to_owned()
    };
    let remarks = vec![format!("The token has the clock reach {} during the test.", in_words(at))];
    Ok(Some(Lead { failing: plan_at(gap, at), passing: control_for(gap), when: Some(when), remarks }))
}
