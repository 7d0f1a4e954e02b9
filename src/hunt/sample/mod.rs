//! Samples the orders of a program on the user's own Node, with the delays that a hunt would try.

mod program;
mod varying;

use std::time::{Duration, Instant};

pub(crate) use program::{Bounds, Program};

use super::Cause;
use super::explanation::{self, Delay};
use super::inquiry::{Question, Shrinking};
use super::search::Search;
use super::trial::{Delays, total};
use crate::event_loop::process::Stream;
use crate::explore::Outcome;
use crate::source::error::Error;
use crate::steer::Plan;
use program::Traced;
use varying::Varying;

/// Once the aimed delays are used up, the search ends after this many runs in a row with nothing new.
const QUIET_RUNS: u32 = 25;
const MOST_ORDERS: usize = 200;
/// The search leaves the rest of the time for shrinking.
const SHARE_OF_THE_SEARCH: f64 = 0.7;
/// It changes the weekday, and each field of the time.
const OTHER_DATE_MS: u64 = (25 * 3600 + 61) * 1000;

pub(crate) struct Effort<'a> {
    pub bounds: Bounds,
    pub longest_delay: Duration,
    /// If there is one, the search ends with the first order that it accepts, and lists only that.
    pub wanted: Option<&'a dyn Fn(&Outcome) -> bool>,
}

pub(crate) struct Sample {
    pub node: u8,
    /// That of the calm schedule first, and then by how little bad luck each needs.
    pub orders: Vec<Order>,
    pub runs: u32,
    pub longest_delay: Duration,
    /// Some lines differ in each run, and were not compared.
    pub varies: bool,
    /// There was more to try.
    pub was_cut_short: bool,
    /// The calm run has not come to an end, so nothing else was tried.
    pub is_endless: bool,
    pub warnings: Vec<String>,
    pub doubt: Option<String>,
}

pub(crate) struct Order {
    pub outcome: Outcome,
    /// For a program that does not exit, what keeps it alive.
    pub ending: Option<String>,
    pub plan: Plan,
    pub delays: Vec<Delay>,
    key: Key,
}

/// Each line, the error and the exit code.
type Key = (Vec<(Stream, String)>, Option<String>, Option<i32>);

struct Sampler<'a> {
    program: &'a Program,
    effort: &'a Effort<'a>,
    started: Instant,
    calm: Traced,
    varying: Varying,
    orders: Vec<Order>,
    /// One for each order, with the plan that gives that. Its delays come on top.
    searches: Vec<(Plan, Search)>,
    runs: u32,
}

pub(crate) fn sample(program: &Program, effort: &Effort) -> Result<Sample, Error> {
    let (started, seeded) = (Instant::now(), Plan { seed: Some(1), ..Plan::by_test([]) });
    let calm = program.run(&seeded, effort.bounds, true)?;
    let plan = Plan { seed: seeded.seed.filter(|_| !calm.trial.timeline.draws.is_empty()), ..seeded };
    let (varying, orders, searches) = Default::default();
    let mut own = Sampler { program, effort, started, calm, varying, orders, searches, runs: 1 };
    let is_endless = own.calm.is_unfinished;
    if !is_endless
        && let Some(again) =
            own.run(&Plan { date: Some(own.calm.trial.date + OTHER_DATE_MS), ..plan.clone() }, 1.0)?
    {
        own.varying = Varying::between(&own.calm.trace.outcome, &again.trace.outcome);
    }
    own.orders.push(own.order_of(&plan, &own.calm));
    own.searches.push((plan, own.search_from(&own.calm)));
    let was_cut_short = is_endless || !own.search()?;
    own.orders.retain(|order| effort.wanted.is_none_or(|wanted| wanted(&order.outcome)));
    own.shrink_all()?;
    let Sampler { calm, varying, mut orders, runs, .. } = own;
    orders.sort_by_key(|order| (total(&order.plan.delays.clone().into_iter().collect()), order.delays.len()));
    Ok(Sample {
        node: calm.trace.node(),
        orders,
        runs,
        longest_delay: effort.longest_delay,
        varies: !varying.is_empty(),
        was_cut_short,
        is_endless,
        warnings: calm.warnings,
        doubt: calm.doubt,
    })
}

impl Sampler<'_> {
    /// `None` once this `share` of the time is over, or a signal has come.
    fn run(&mut self, plan: &Plan, share: f64) -> Result<Option<Traced>, Error> {
        let time = self.effort.bounds.time.mul_f64(share).saturating_sub(self.started.elapsed());
        if time < self.calm.trial.real_time || self.program.interrupt.is_requested() {
            return Ok(None);
        }
        let traced = self.program.run(plan, Bounds { time, ..self.effort.bounds }, true);
        if self.program.interrupt.is_requested() {
            return Ok(None);
        }
        self.runs += 1;
        traced.map(|traced| Some(traced).filter(|it| it.trial.real_time < time))
    }

    fn search_from(&self, traced: &Traced) -> Search {
        let seed = self.searches.len() as u64;
        Search::new(
            &traced.trial,
            |_, _| true,
            Some(Cause::Timing),
            self.effort.longest_delay,
            &Delays::new(),
            seed,
        )
    }

    /// Tells whether it has tried all that it meant to.
    fn search(&mut self) -> Result<bool, Error> {
        let mut quiet_runs = 0;
        while self.orders.len() < MOST_ORDERS {
            if self.effort.wanted.is_some_and(|wanted| self.orders.iter().any(|order| wanted(&order.outcome)))
            {
                return Ok(true);
            }
            let aimed = self.searches.iter().position(|(_, search)| search.has_needed_aims(|_| true));
            let index = aimed.unwrap_or(self.runs as usize % self.searches.len());
            let (base, search) = &mut self.searches[index];
            if aimed.is_none()
                && (quiet_runs >= QUIET_RUNS || !(search.has_choices(|_| true) || base.seed.is_some()))
            {
                return Ok(true);
            }
            let (round, mut plan) = (search.next(|_| true, &Delays::new()), base.clone());
            plan.delays.extend(round.delays());
            if aimed.is_none() && self.runs.is_multiple_of(2) {
                plan.seed = plan.seed.map(|_| self.runs);
            }
            let Some(traced) = self.run(&plan, SHARE_OF_THE_SEARCH)? else { break };
            self.searches[index].1.learn(round, &traced.trial, |_| false);
            quiet_runs = if self.note(&plan, &traced) { 0 } else { quiet_runs + u32::from(aimed.is_none()) };
        }
        Ok(false)
    }

    /// Tells whether its order is new.
    fn note(&mut self, plan: &Plan, traced: &Traced) -> bool {
        let order = self.order_of(plan, traced);
        let is_new = !self.orders.iter().any(|known| known.key == order.key);
        if is_new {
            self.searches.push((order.plan.clone(), self.search_from(traced)));
            self.orders.push(order);
        }
        is_new
    }

    /// Each order gets one run in its turn, so that all are cut down somewhat if time runs out.
    fn shrink_all(&mut self) -> Result<(), Error> {
        let longest = u32::try_from(self.effort.longest_delay.as_micros()).unwrap_or(u32::MAX);
        let start = |order: &Order| {
            Shrinking::new(order.plan.delays.clone().into_iter().collect(), longest, Vec::new())
        };
        let (mut all, mut is_open) = (Vec::new(), true);
        while std::mem::take(&mut is_open) {
            all.extend(self.orders[all.len()..].iter().map(start));
            for (index, shrinking) in all.iter_mut().enumerate() {
                let Err(Question(delays)) = shrinking.result() else { continue };
                let plan =
                    Plan { delays: delays.iter().copied().collect(), ..self.orders[index].plan.clone() };
                let Some(traced) = self.run(&plan, 1.0)? else { return Ok(()) };
                let order = self.order_of(&plan, &traced);
                let is_same = order.key == self.orders[index].key;
                if is_same {
                    self.orders[index] = order;
                } else if self.effort.wanted.is_none() && self.orders.len() < MOST_ORDERS {
                    self.note(&plan, &traced);
                }
                shrinking.answer(delays, is_same);
                is_open = true;
            }
        }
        Ok(())
    }

    fn order_of(&self, plan: &Plan, Traced { trace, trial, .. }: &Traced) -> Order {
        let (outcome, met) = (trace.outcome.clone(), &trial.timeline.delays);
        let pieces = outcome.transcript.pieces();
        let lines =
            pieces.flat_map(|(stream, text)| text.lines().map(move |it| (stream, self.varying.normal(it))));
        let key =
            (lines.collect(), outcome.error.as_ref().map(|it| self.varying.normal(&it.summary)), trace.exit);
        let runs = [&self.calm.trial.timeline, &trial.timeline];
        Order {
            ending: trace.exit.is_none().then(|| trace.ending()),
            plan: Plan { delays: met.iter().copied().collect(), ..plan.clone() },
            delays: met
                .iter()
                .map(|&(choice, length)| explanation::describe(choice, length, runs, None))
                .collect(),
            outcome,
            key,
        }
    }
}
