//! Traces as one page that works offline. `viewer/` has its markup, style and script.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Fate, Item, Kind, Place, Trace, phase_name};
use crate::event_loop::process::Stream;
use crate::explore::{Need, Order};

const VERSION: u32 = 2;

/// Text is given by its index in `words`, and a place as a file of its own run and a line, which is 0 if it
/// is unknown. `viewer/model.js` names the fields of the rows.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Page<'a> {
    version: u32,
    /// What the search for other orders came to.
    verdict: &'a str,
    side_by_side: bool,
    words: Vec<Cow<'a, str>>,
    runs: Vec<Run<'a>>,
}

/// A test that has failed in a hunt.
#[cfg(target_os = "linux")]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Finding {
    pub test: String,
    /// As in "Flaky".
    pub standing: &'static str,
    pub is_in_baseline: bool,
    pub place: String,
    pub error: String,
    /// As in "12 ms".
    pub needs: Option<String>,
    pub evidence: Vec<String>,
    pub replay: Option<String>,
    /// When the test ended in each run.
    pub ends_ms: Vec<f64>,
    /// One that passes and one that fails, or none.
    #[serde(skip)]
    pub runs: Vec<(Trace, Caption)>,
}

type StepRow<'a> =
    (u64, usize, f64, usize, usize, (usize, u32), Option<usize>, usize, String, String, Option<Pieces<'a>>);
/// What a step printed if it wrote to both streams, as a terminal shows it: whether each piece is of standard
/// error, and its text.
type Pieces<'a> = Vec<(bool, &'a str)>;
type ItemRow<'a> = (usize, usize, (usize, u32), usize, (usize, u32), Option<usize>, u32, bool, &'a [usize]);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    node: u8,
    /// The name and the text of each. Two runs may load other files, or the same in another sequence.
    sources: Vec<[usize; 2]>,
    title: String,
    schedule: Option<String>,
    causes: &'a [String],
    /// The first step at which it differs from each other run, and that run.
    forks: Vec<(usize, usize)>,
    steps: Vec<StepRow<'a>>,
    /// Within each queue, the next to run comes first.
    items: Vec<ItemRow<'a>>,
    cut: bool,
    ending: String,
    /// Of the report of an error that ended the run: its first line, and how many it has.
    error: Option<(&'a str, usize)>,
    kept_alive: Option<String>,
    never_ran: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    real: Option<Real<'a>>,
}

/// What only a run of real Node has.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Real<'a> {
    lanes: Vec<&'a str>,
    /// For each step: its lane, how many steps are folded before it, and what it has sent to its parent.
    steps: Vec<(usize, u32, String)>,
    /// For each item, the time and the step from which it waits, whether it has run, and the call that has led to it.
    items: Vec<(f64, usize, bool, (usize, u32))>,
}

#[derive(Default)]
struct Words<'a> {
    list: Vec<Cow<'a, str>>,
    places: FxHashMap<Cow<'a, str>, usize>,
}

impl<'a> Words<'a> {
    fn index(&mut self, words: impl Into<Cow<'a, str>>) -> usize {
        *self.places.entry(words.into()).or_insert_with_key(|words| {
            self.list.push(words.clone());
            self.list.len() - 1
        })
    }
}

/// What the page says of a run.
pub(crate) struct Caption {
    pub title: String,
    pub schedule: Option<String>,
    pub causes: Vec<String>,
}

impl Caption {
    /// A run has its order if a search has listed that.
    pub fn of(order: Option<&Order>) -> Self {
        let title = match order.map(|order| (order.need, order.stall_ms)) {
            None => "this schedule".to_owned(),
            Some((Need::Usual, _)) => "the usual order".to_owned(),
            Some((Need::Nothing, _)) => "an everyday race".to_owned(),
            Some((Need::FasterMachine, _)) => "on a faster machine".to_owned(),
            Some((Need::Stall, ms)) => format!("after a stall of {ms} ms"),
        };
        let causes = order.map(|order| order.causes.clone()).unwrap_or_default();
        Self { title, schedule: order.map(|order| order.token.to_string()), causes }
    }
}

/// The first run is the one that the page opens on.
pub(crate) fn write(runs: &[(Trace, Caption)], verdict: &str) -> String {
    render(runs, verdict, false)
}

/// It opens on the second run, where that parts from the first.
pub(crate) fn side_by_side(runs: &[(Trace, Caption); 2], verdict: &str) -> String {
    render(runs, verdict, true)
}

/// What the page's script shows, as JSON.
pub(crate) fn data(runs: &[(Trace, Caption)], verdict: &str, side_by_side: bool) -> String {
    let mut words = Words::default();
    let runs =
        runs.iter().map(|(trace, caption)| run(trace, caption, runs, side_by_side, &mut words)).collect();
    let page = Page { version: VERSION, verdict, side_by_side, words: words.list, runs };
    serde_json::to_string(&page).unwrap_or_default()
}

/// It opens on the list, with the runs of the first finding under that.
#[cfg(target_os = "linux")]
pub(crate) fn of_findings(findings: &[Finding], summary: &str) -> String {
    let mut words = Words::default();
    let with_runs = findings.iter().map(|finding| {
        let runs =
            finding.runs.iter().map(|(trace, caption)| run(trace, caption, &finding.runs, true, &mut words));
        serde_json::json!({ "about": finding, "runs": runs.collect::<Vec<_>>() })
    });
    let findings: Vec<_> = with_runs.collect();
    let data = serde_json::json!({
        "version": VERSION, "verdict": "", "summary": summary, "findings": findings, "words": words.list, "runs": [],
    });
    let [script, style] = [include_str!("viewer/findings.js"), include_str!("viewer/findings.css")];
    assemble(&data.to_string(), &[TIMELINE, [script, style]])
}

/// A script and its style. The playground has no run of real Node, and so saves their weight.
const TIMELINE: [&str; 2] = match cfg!(target_os = "linux") {
    true => [include_str!("viewer/timeline.js"), include_str!("viewer/timeline.css")],
    false => [""; 2],
};

fn render(runs: &[(Trace, Caption)], verdict: &str, side_by_side: bool) -> String {
    let is_real = runs.iter().any(|(trace, _)| trace.real.is_some());
    assemble(&data(runs, verdict, side_by_side), if is_real { &[TIMELINE] } else { &[] })
}

/// Each of `extras` is a script and its style.
fn assemble(data: &str, extras: &[[&str; 2]]) -> String {
    // With no `<`, nothing in the program or its output can end the element that holds this.
    let data = data.replace('<', "\\u003c");
    let own = [
        include_str!("viewer/model.js"),
        include_str!("viewer/elements.js"),
        include_str!("viewer/orders.js"),
        include_str!("viewer/panes.js"),
        include_str!("viewer/comparison.js"),
        include_str!("viewer/controls.js"),
    ];
    let script: String = own.into_iter().chain(extras.iter().map(|[script, _]| *script)).collect();
    let style: String =
        [include_str!("viewer/style.css")].into_iter().chain(extras.iter().map(|[_, it]| *it)).collect();
    let (before, after) =
        include_str!("viewer/page.html").split_once("<!-- data and script -->").unwrap_or_default();
    let before = before.replace("<!-- style -->", &format!("<style>\n{style}</style>"));
    format!(
        "{before}<script id=\"trace\" type=\"application/json\">{data}</script>\n<script>\n{script}</script>{after}"
    )
}

fn run<'a>(
    trace: &'a Trace,
    caption: &'a Caption,
    all: &[(Trace, Caption)],
    is_compared: bool,
    words: &mut Words<'a>,
) -> Run<'a> {
    let pair = |place: Option<Place>| place.map_or((0, 0), |place| (place.file, place.line));
    let sequence = in_running_order(&trace.items);
    let mut rows = vec![0; sequence.len()];
    sequence.iter().enumerate().for_each(|(row, &item)| rows[item] = row);
    let steps = trace.steps.iter().map(|step| {
        let [phase, kind, what] =
            [phase_name(step.phase), step.kind.name(), &step.subject.what].map(|text| words.index(text));
        let pieces: Pieces =
            step.printed.pieces().map(|(stream, text)| (stream == Stream::Stderr, text)).collect();
        (
            step.turn,
            phase,
            step.time_ms,
            kind,
            what,
            pair(step.subject.at),
            step.item.map(|item| rows[item]),
            words.index(trace.why(step)),
            step.stdout(),
            step.stderr(),
            (pieces.len() > 1).then_some(pieces),
        )
    });
    let steps = steps.collect();
    let items = sequence.iter().map(|&item| &trace.items[item]).map(|item| {
        let (kind, what) = (words.index(item.kind.name()), words.index(&*item.subject.what));
        (
            kind,
            what,
            pair(item.subject.at),
            item.queued_by,
            pair(item.queued_at),
            item.fate.step(),
            item.delay_ms,
            item.referenced,
            &item.reference_changes[..],
        )
    });
    let items = items.collect();
    let error = trace.outcome.error.as_ref();
    let forks = all
        .iter()
        .enumerate()
        .filter_map(|(other, (them, _))| Some((trace.parts_from(them, !is_compared)?, other)));
    Run {
        node: trace.node(),
        sources: trace.sources.all().map(|(name, text)| [words.index(name), words.index(text)]).collect(),
        title: caption.title.clone(),
        schedule: caption.schedule.clone(),
        causes: &caption.causes,
        forks: forks.collect(),
        steps,
        items,
        cut: trace.exit.is_none(),
        ending: trace.ending(),
        error: error.and_then(|error| {
            // Node's own report starts with the place.
            let words = if trace.real.is_some() { &error.summary } else { &error.report };
            Some((words.lines().next()?, error.report.lines().count()))
        }),
        kept_alive: trace.kept_alive().filter(|_| !is_compared),
        never_ran: trace.never_ran(),
        real: trace.real.as_ref().map(|real| Real {
            lanes: real.lanes.iter().map(|lane| &*lane.name).collect(),
            steps: (trace.steps.iter())
                .map(|step| (step.lane, step.folded, step.sent.pieces().map(|(_, text)| text).collect()))
                .collect(),
            items: (sequence.iter().map(|&item| &trace.items[item]))
                .map(|item| (item.queued_ms, item.since, matches!(item.fate, Fate::Ran(_)), pair(item.from)))
                .collect(),
        }),
    }
}

/// The indices of the items, in an order that holds for each queue at every step.
fn in_running_order(items: &[Item]) -> Vec<usize> {
    let due = |index: usize| items[index].queued_ms + f64::from(items[index].delay_ms);
    let (mut timers, mut others): (Vec<_>, Vec<_>) =
        (0..items.len()).partition(|&index| items[index].kind == Kind::Timer);
    timers.sort_by(|&one, &other| due(one).total_cmp(&due(other)));
    // Node ranks lists of timers by whole milliseconds, so one that is due later may still fire first.
    let has_run = |index: &usize| matches!(items[*index].fate, Fate::Ran(_));
    let mut fired: Vec<usize> = timers.iter().copied().filter(has_run).collect();
    fired.sort_by_key(|&index| items[index].fate.step());
    timers.iter_mut().filter(|index| has_run(index)).zip(fired).for_each(|(place, index)| *place = index);
    // Requests end in any order, and the close phase starts with the latest handle. Other queues are first in, first out.
    others.sort_by_key(|&index| match (items[index].kind, items[index].fate) {
        (Kind::Pool | Kind::Close, Fate::Ran(step)) => (0, step),
        (Kind::Close, _) => (1, items.len() - index),
        _ => (1, index),
    });
    [timers, others].concat()
}
