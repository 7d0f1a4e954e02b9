//! Traces one test in a run that passes and in one that fails, for the page.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::events::Finding;
use super::paths::relative;
use super::runs::Runs;
use super::trial::{Key, Request, ScopeKind, Trial};
use crate::source::script::Script;
use crate::steer::{MS, Plan, Settings, Tracing};
use crate::trace::{Trace, steered};

const MOST_SOURCE_BYTES: usize = 4 << 20;
const MOST_STEPS: usize = 5000;
/// For a run with parts that keep their own time.
const TRIES: u32 = 2;

pub(crate) struct TracedTest {
    pub trace: Trace,
    pub plan: Plan,
    /// When the test failed or passed, in the time of the trace.
    pub end_ms: f64,
}

/// The name to show for a file, and its text.
pub(super) fn open_source(file: &str) -> (String, String) {
    let text = Script::open(Path::new(file), MOST_SOURCE_BYTES).map(|script| script.text);
    (relative(file), text.unwrap_or_default())
}

/// The passing run first. `None` if either does not end as it should, or there is no time for it.
pub(super) fn of(runs: &Runs, key: &Key, finding: &Finding) -> Option<[TracedTest; 2]> {
    let passing =
        finding.passing_plan.clone().unwrap_or_else(|| Plan { seed: finding.plan.seed, ..Plan::by_test([]) });
    let delayed = [&passing, &finding.plan].into_iter().flat_map(|plan| plan.delays.keys());
    let scopes: Vec<u32> = delayed.map(|choice| choice.origin.scope).chain([key.scope]).collect();
    let trace = |plan: &Plan, fails: bool| {
        let tracing = Tracing {
            most_steps: MOST_STEPS,
            scopes: Some(scopes.clone()),
            locates: true,
            inodes: Vec::new(),
        };
        let script = Settings { tracing: Some(tracing), ..Settings::default() };
        let request = Request { script, real_time: finding.needs_real_time, ..runs.request_for(plan) };
        let mut trials = (0..TRIES).map_while(|_| runs.run(&finding.command, &request).ok());
        traced(&trials.find(|trial| trial.fails(key) == Some(fails))?, key, &scopes, plan)
    };
    runs.tell("tracing a failure for the page");
    let failing = trace(&finding.plan, true)?;
    Some([trace(&passing, false)?, failing])
}

/// `None` if none of the user's code has run.
fn traced(trial: &Trial, key: &Key, scopes: &[u32], plan: &Plan) -> Option<TracedTest> {
    let (notes, scope) = (&trial.timeline.traced, trial.timeline.scopes.get(&key.scope));
    // A worker or a child does not know which test has started it.
    let is_of_another = |(_, scope, note): &&(u32, u32, steered::Note)| {
        matches!(note, steered::Note::Loop { is_inherited: true, .. }) && !scopes.contains(scope)
    };
    let others: FxHashSet<u32> = notes.iter().filter(is_of_another).map(|&(name, ..)| name).collect();
    let mut trace = steered::trace_of(&steered::Run {
        notes: notes
            .iter()
            .filter(|(name, ..)| !others.contains(name))
            .map(|(name, _, it)| (*name, it))
            .collect(),
        streams: None,
        exit: Some(0),
        main_file: scope.and_then(|scope| scope.test.file.as_deref()),
        open: &open_source,
    });
    let failure = trial.failures.get(key);
    // A failure that only the exit code or the output tells of has no time.
    let end =
        failure.map(|it| it.time).filter(|time| (1..u64::MAX).contains(time)).or(scope.and_then(|it| it.end));
    let real = trace.real.as_mut().filter(|_| trace.steps.iter().any(|step| step.subject.at.is_some()))?;
    let noun = if scope.is_some_and(|scope| scope.kind == ScopeKind::Test) { "test" } else { "program" };
    let cut = if real.is_cut { " Its later steps are not traced." } else { "" };
    let error = failure.and_then(|it| it.error.as_ref()?.lines().next()).map(|it| format!(" with “{it}”"));
    let result = if failure.is_some() { "fails" } else { "passes" };
    real.ending = Some(format!("The {noun} {result}{}.{cut}", error.unwrap_or_default()));
    let end_ms = end.map(|time| (time as f64 / MS as f64 - real.start_ms).max(0.0));
    let end_ms = end_ms.or(trace.steps.last().map(|step| step.end_ms))?;
    Some(TracedTest { trace, plan: plan.clone(), end_ms })
}
