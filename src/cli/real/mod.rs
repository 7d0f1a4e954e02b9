//! `explain`, `why` and `explore` with `--real`.

mod json;
mod text;

use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::arguments::{RealNode, Settings};
use super::explore::{self, Effort};
use super::input::Input;
use super::{diff, explain, signals, streams};
use crate::explore::Outcome;
use crate::hunt::{self, Bounds, Program, Sample};
use crate::limits::Limits;
use crate::source::error::Error;
use crate::steer::{Plan, Random};
use crate::trace::page::{self, Caption};
use crate::trace::{Trace, why};

/// A step of real Node takes a hundred times as long to trace as one of the model.
const DEFAULT_STEPS: usize = 20_000;
const TIME_OF_A_FILE: Duration = Duration::from_secs(10);
const TIME_OF_A_COMMAND: Duration = Duration::from_secs(120);
const TIME_OF_A_SEARCH: Duration = Duration::from_secs(30);
const DEFAULT_STALL_MS: u64 = 250;
const LONGEST_STALL_MS: u64 = 3_600_000;

pub(super) fn explain(
    input: &Input,
    node: &RealNode,
    options: &explain::Options,
    settings: &Settings,
) -> Result<i32, Error> {
    let (plan, program) = (plan_of(settings)?, program_of(input, node)?);
    let usual_time = if input.is_given() { TIME_OF_A_FILE } else { TIME_OF_A_COMMAND };
    let bounds = Bounds {
        steps: options.max_trace.unwrap_or(DEFAULT_STEPS),
        time: options.time_limit.unwrap_or(usual_time),
    };
    let run = |plan: &Plan, title: String| {
        let caption = Caption { title, schedule: Some(plan.to_string()), causes: Vec::new() };
        Ok((trace(&program, plan, bounds)?, caption))
    };
    if let [first, second] = &options.diff[..] {
        let refusal = |why| Error::plain(format!("with `--real`, `--diff` takes two tokens: {why}"));
        let plans: [Plan; 2] = [first.parse().map_err(refusal)?, second.parse().map_err(refusal)?];
        let runs = [run(&plans[0], format!("With {first}"))?, run(&plans[1], format!("With {second}"))?];
        return diff::show(&runs, options.html.as_deref());
    }
    let (trace, caption) = run(&plan, "this schedule".to_owned())?;
    let verdict = "This is one run of real Node. The command explore looks for other orders.";
    let read = node.command.iter().filter_map(|word| word.to_str());
    explain::show(trace, options, input.is_stdin(), |trace, in_use| {
        read.for_each(|word| in_use.add_source(word));
        Ok(page::write(&[(trace, caption)], verdict))
    })
}

pub(super) fn why(
    input: &Input,
    wanted: [&str; 2],
    effort: &Effort,
    settings: &Settings,
) -> Result<i32, Error> {
    let (plan, program) = (plan_of(settings)?, program_of(input, &RealNode::default())?);
    let time = effort.time_limit.unwrap_or(TIME_OF_A_FILE).max(TIME_OF_A_FILE);
    let trace = trace(&program, &plan, Bounds { steps: DEFAULT_STEPS, time })?;
    let stdout = trace.stdout();
    let lines = why::find_lines(&trace, &stdout, wanted)?;
    let sample = sample(&program, effort, Some(&|outcome| why::reverses(&outcome.stdout(), lines)))?;
    let verdict = text::reversal(&sample, &lines[1].quoted());
    Ok(streams::print(&explain::fill(why::explain(&trace, lines).into_iter().chain(verdict))))
}

pub(super) fn explore(input: &Input, node: &RealNode, options: &explore::Options) -> Result<i32, Error> {
    let (observed, program) =
        (options.observed_output(Limits::default().source_size)?, program_of(input, node)?);
    let matches = |outcome: &Outcome| Some(outcome.stdout()) == observed;
    let sample = sample(&program, &options.effort, observed.as_ref().map(|_| &matches as _))?;
    let text = match (options.json, &observed) {
        (true, _) => json::of(&sample),
        (false, Some(_)) => text::describe_match(&sample),
        (false, None) => text::describe(&sample, options.all),
    };
    Ok(streams::print(&text).max(i32::from(sample.orders.is_empty() || sample.is_endless)))
}

fn program_of(input: &Input, node: &RealNode) -> Result<Program, Error> {
    let program = match input.is_given() {
        true => Program::of_script(input.load()?, input.has_language(), &node.command)?,
        false => Program::of_command(node.command.clone()),
    };
    signals::interrupt_on(&[SIGHUP, SIGINT, SIGTERM], program.interrupt.clone())?;
    Ok(program)
}

fn plan_of(settings: &Settings) -> Result<Plan, Error> {
    match (settings.real_schedule()?, settings.seed) {
        (Some(token), _) => token.parse().map_err(Error::plain),
        (None, Some(seed)) => Ok(Plan { random: Some(Random::Seed(seed)), ..Plan::default() }),
        (None, None) => Ok(Plan::by_test([])),
    }
}

fn trace(program: &Program, plan: &Plan, bounds: Bounds) -> Result<Trace, Error> {
    let traced = program.trace(plan, bounds)?;
    traced.warnings.iter().for_each(|words| streams::remark("warning", words));
    if let Some(parts) = traced.doubt {
        streams::remark(
            "note",
            &format!("this run may not repeat exactly, since evloop does not time: {parts}"),
        );
    }
    Ok(traced.trace)
}

fn sample(
    program: &Program,
    effort: &Effort,
    wanted: Option<&dyn Fn(&Outcome) -> bool>,
) -> Result<Sample, Error> {
    let bounds = Bounds { steps: DEFAULT_STEPS, time: effort.time_limit.unwrap_or(TIME_OF_A_SEARCH) };
    let longest_delay =
        Duration::from_millis(effort.max_stall.unwrap_or(DEFAULT_STALL_MS).min(LONGEST_STALL_MS));
    let sample = hunt::sample(program, &hunt::Effort { bounds, longest_delay, wanted })?;
    sample.warnings.iter().for_each(|words| streams::remark("warning", words));
    Ok(sample)
}
