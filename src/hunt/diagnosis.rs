//! Finds out what kind of failure a run has had. A race is shrunk, replayed, confirmed and explained.

use std::time::Duration;

use super::shrink::{Delays, plan_of};
use super::shrink_runs::Shrinking;
use super::trial::Request;
use super::{
    Ending, Explanation, FIRST_PATIENCE, Finding, Hunt, SPARE_VIRTUAL_TIME, Symptom, Trial, Verdict,
};
use crate::source::error::Error;
use crate::steer::{Kind, Patience, Plan, Random};

/// A slow command gets fewer replays, once they have taken this long.
const REPLAYS: u32 = 10;
const FEWEST_REPLAYS: u32 = 3;
const REPLAYING_TIME: Duration = Duration::from_secs(10);
/// For a run that should fail again, in case it has parts that keep their own time.
const TRIES: u32 = 3;
/// The delays of a race may add up to this many times the longest that one may be.
const MOST_BAD_LUCK: u64 = 2;

/// With real waiting, the spare time would all have to be waited out.
const PATIENCE_AFTER_A_HANG: Patience =
    Patience { real: Duration::from_secs(20), simulated: SPARE_VIRTUAL_TIME };

fn passes(trial: &Trial) -> bool {
    trial.ending == Ending::Exit(0)
}

impl Hunt<'_> {
    /// `None` if the calm run passes. Otherwise what is wrong with it, and a run that passes if there is one.
    pub(super) fn check_calm(&mut self, calm: &Trial) -> Result<Option<(Finding, Option<Trial>)>, Error> {
        self.learn_from(calm);
        if passes(calm) {
            let request = self.request(&Plan::default());
            let differing = self.first(&request, self.setup.same_output.into(), |trial| self.fails(trial))?;
            return Ok(differing.map(|trial| (self.finding(Verdict::Random, Plan::default(), trial), None)));
        }
        (self.progress)("the calm run failed; trying other ways to run it");
        // It may have failed long before a run that passes would end.
        self.patience = if calm.ending == Ending::Hang { PATIENCE_AFTER_A_HANG } else { FIRST_PATIENCE };
        let (verdict, passing) = self.find_a_way_to_pass(self.repetitions(calm))?;
        self.usual_output = passing.as_ref().map(|passing| passing.output.clone()).unwrap_or_default();
        Ok(Some((self.finding(verdict, Plan::default(), calm.clone()), passing)))
    }

    fn find_a_way_to_pass(&self, tries: u32) -> Result<(Verdict, Option<Trial>), Error> {
        let calm = self.request(&Plan::default());
        if let Some(passing) = self.first(&calm, tries, passes)? {
            return Ok((Verdict::Random, Some(passing)));
        }
        let seeded = |seed| Some(Plan { random: Some(Random::Seed(seed)), ..Plan::default() }.to_string());
        for schedule in [None, None, seeded(1), seeded(2), seeded(3)] {
            let Some(slower) = self.first(&Request { schedule, ..calm.clone() }, 1, passes)? else {
                continue;
            };
            return Ok(match self.first(&Request { real_time: true, ..calm }, 1, passes)? {
                Some(waited) => (Verdict::OnlyWhenSkipped, Some(waited)),
                None => (Verdict::ReliesOnSlowness, Some(slower)),
            });
        }
        Ok((Verdict::AlwaysFails, None))
    }

    pub(super) fn diagnose(&self, first: Trial, longest: u32) -> Result<Finding, Error> {
        let all: Delays = first.delays().collect();
        let is_same = |trial: &Trial| self.is_like(&first, trial);
        (self.progress)("it failed; trying that again");
        let Some(again) = self.first(&self.request(&plan_of(&all)), TRIES, is_same)? else {
            return Ok(self.finding(Verdict::Random, plan_of(&all), first));
        };

        let met = again.delays().collect();
        let mut shrinking = Shrinking::new(self, &first, again);
        let is_timeout = Symptom::of(&first.output, &self.usual_output).is_timeout();
        let Some(met) = (if is_timeout { shrinking.thinnest(met) } else { Some(met) }) else {
            return Ok(self.finding(Verdict::TooUnlucky, plan_of(&all), shrinking.failing));
        };
        let few = shrinking.fewest(met, longest);
        let short = shrinking.shortest(few.clone());
        let trial = shrinking.failing;
        // On the very edge, a run with parts that keep their own time can go either way.
        let (mut delays, mut replays) = (short.clone(), self.replay(&plan_of(&short), &trial)?);
        if replays.0 < replays.1 && short != few {
            replays = self.replay(&plan_of(&few), &trial)?;
            delays = few;
        }

        let (plan, total) = (
            plan_of(&delays),
            delays
                .iter()
                .filter(|(choice, _)| choice.kind != Kind::EarlyTimer)
                .map(|&(_, delay)| u64::from(delay)),
        );
        let is_unsteady = replays.0 < replays.1;
        let verdict = if is_unsteady
            && (trial.outside.is_empty() || replays.0 == 0 || self.replay(&Plan::default(), &trial)?.0 > 0)
            || delays.is_empty()
        {
            Verdict::Random
        } else if total.sum::<u64>() > MOST_BAD_LUCK * u64::from(longest) {
            Verdict::TooUnlucky
        } else if self.real_time || self.holds_with_real_waiting(&plan, &trial)? {
            Verdict::Race
        } else {
            Verdict::OnlyWhenSkipped
        };
        let explanation = if verdict == Verdict::Race { Some(self.explain(&delays, &trial)?) } else { None };
        Ok(Finding { replays, explanation, ..self.finding(verdict, plan, trial) })
    }

    fn finding(&self, verdict: Verdict, plan: Plan, trial: Trial) -> Finding {
        let symptom = Symptom::of(&trial.output, &self.usual_output);
        Finding {
            verdict,
            plan,
            trial,
            symptom,
            replays: (0, 0),
            explanation: None,
            needs_real_time: self.real_time,
        }
    }

    /// A verdict cannot rest on runs that were not made.
    fn run_to_its_end(&self, request: &Request) -> Result<Trial, Error> {
        self.run(request, None)?.ok_or_else(|| {
            let schedule = request.schedule.as_ref().filter(|token| token.len() < 2000);
            let last = schedule.map(|token| format!(". The last schedule was {token}")).unwrap_or_default();
            Error::plain(format!("the hunt was stopped while it looked into a failure{last}"))
        })
    }

    /// The first of a number of runs that is `wanted`.
    fn first(
        &self,
        request: &Request,
        tries: u32,
        wanted: impl Fn(&Trial) -> bool,
    ) -> Result<Option<Trial>, Error> {
        (0..tries)
            .map(|_| self.run_to_its_end(request))
            .find(|trial| trial.as_ref().map_or(true, &wanted))
            .transpose()
    }

    fn repetitions(&self, like: &Trial) -> u32 {
        (REPLAYING_TIME.div_duration_f64(like.real_time) as u32).clamp(FEWEST_REPLAYS, REPLAYS)
    }

    fn replay(&self, plan: &Plan, failure: &Trial) -> Result<(u32, u32), Error> {
        let (count, mut failed) = (self.repetitions(failure), 0);
        for number in 1..=count {
            (self.progress)(&format!("replay {number} of {count}"));
            failed += u32::from(self.is_like(failure, &self.run_to_its_end(&self.request(plan))?));
        }
        Ok((failed, count))
    }

    fn holds_with_real_waiting(&self, plan: &Plan, failure: &Trial) -> Result<bool, Error> {
        (self.progress)("confirming it with real waiting");
        let request = Request { real_time: true, ..self.request(plan) };
        Ok(self.first(&request, TRIES, |trial| self.is_like(failure, trial))?.is_some())
    }

    /// With no log of a run that still fails, the delays have no names.
    fn explain(&self, delays: &Delays, failure: &Trial) -> Result<Explanation, Error> {
        (self.progress)("finding the lines");
        let request = |plan: &Plan| Request { explains: true, ..self.request(plan) };
        let failing = self.first(&request(&plan_of(delays)), TRIES, |trial| self.is_like(failure, trial))?;
        let passing =
            self.first(&request(&Plan::default()), failing.is_some().into(), |trial| !self.fails(trial))?;
        let [passing, failing] =
            [passing, failing].map(|trial| trial.map(|trial| trial.log).unwrap_or_default());
        Ok(Explanation::new(delays, &passing, &failing))
    }
}
