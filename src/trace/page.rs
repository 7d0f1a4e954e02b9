//! Traces as one page that works offline. `viewer/` has its markup, style and script.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Kind, Place, Trace, phase_name};
use crate::explore::{Need, Order};

const VERSION: u32 = 1;

/// Text is given by its index in `words`, and a place as a file and a line, which is 0 if it is unknown.
/// `viewer/model.js` names the fields of the rows.
#[derive(Serialize)]
struct Page<'a> {
    version: u32,
    node: u8,
    /// What the search for other orders came to.
    verdict: &'a str,
    sources: Vec<(&'a str, &'a str)>,
    words: Vec<&'a str>,
    runs: Vec<Run<'a>>,
}

type StepRow<'a> = (u64, usize, f64, usize, usize, (usize, u32), Option<usize>, usize, &'a str, &'a str);
type ItemRow = (usize, usize, (usize, u32), usize, (usize, u32), Option<usize>, u32, bool);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    title: String,
    schedule: Option<String>,
    causes: &'a [String],
    /// The first step at which it differs from each other run, and that run.
    forks: Vec<(usize, usize)>,
    steps: Vec<StepRow<'a>>,
    items: Vec<ItemRow>,
    cut: bool,
    ending: String,
    kept_alive: Option<String>,
    never_ran: Vec<String>,
}

#[derive(Default)]
struct Words<'a> {
    list: Vec<&'a str>,
    places: FxHashMap<&'a str, usize>,
}

impl<'a> Words<'a> {
    fn index(&mut self, words: &'a str) -> usize {
        *self.places.entry(words).or_insert_with(|| {
            self.list.push(words);
            self.list.len() - 1
        })
    }
}

/// The first run is the one that the page opens on. A run has its order if a search has listed that.
pub(crate) fn write(runs: &[(Trace, Option<&Order>)], verdict: &str) -> String {
    let Some((fullest, _)) = runs.iter().max_by_key(|(trace, _)| trace.sources.all().count()) else {
        return String::new();
    };
    let mut words = Words::default();
    let runs = runs.iter().map(|(trace, order)| run(trace, *order, runs, &mut words)).collect();
    let page = Page {
        version: VERSION,
        node: fullest.profile as u8,
        verdict,
        sources: fullest.sources.all().collect(),
        words: words.list,
        runs,
    };
    // With no `<`, nothing in the program or its output can end the element that holds this.
    let data = serde_json::to_string(&page).unwrap_or_default().replace('<', "\\u003c");
    let script = [
        include_str!("viewer/model.js"),
        include_str!("viewer/panes.js"),
        include_str!("viewer/controls.js"),
    ]
    .concat();
    let (before, after) =
        include_str!("viewer/page.html").split_once("<!-- data and script -->").unwrap_or_default();
    let before =
        before.replace("<!-- style -->", &format!("<style>\n{}</style>", include_str!("viewer/style.css")));
    format!(
        "{before}<script id=\"trace\" type=\"application/json\">{data}</script>\n<script>\n{script}</script>{after}"
    )
}

fn run<'a>(
    trace: &'a Trace,
    order: Option<&'a Order>,
    all: &[(Trace, Option<&Order>)],
    words: &mut Words<'a>,
) -> Run<'a> {
    let pair = |place: Option<Place>| place.map_or((0, 0), |place| (place.file, place.line));
    let steps = trace.steps.iter().enumerate().map(|(index, step)| {
        let [phase, kind, what, why] =
            [phase_name(step.phase), step.kind.name(), &step.subject.what, trace.reason(index)]
                .map(|text| words.index(text));
        (
            step.turn,
            phase,
            step.time_ms,
            kind,
            what,
            pair(step.subject.at),
            step.item,
            why,
            &*step.output,
            &*step.errors,
        )
    });
    let steps = steps.collect();
    let items = trace.items.iter().map(|item| {
        let (kind, what) = (words.index(item.kind.name()), words.index(&item.subject.what));
        (
            kind,
            what,
            pair(item.subject.at),
            item.queued_by,
            pair(item.queued_at),
            item.fate.step(),
            item.delay_ms,
            item.referenced,
        )
    });
    let forks =
        all.iter().enumerate().filter_map(|(other, (them, _))| Some((trace.parts_from(them)?, other)));
    Run {
        title: match order.map(|order| (order.need, order.stall_ms)) {
            None => "this schedule".to_owned(),
            Some((Need::Usual, _)) => "the usual order".to_owned(),
            Some((Need::Nothing, _)) => "an everyday race".to_owned(),
            Some((Need::FasterMachine, _)) => "on a faster machine".to_owned(),
            Some((Need::Stall, ms)) => format!("after a stall of {ms} ms"),
        },
        schedule: order.map(|order| order.token.to_string()),
        causes: order.map_or(&[], |order| &order.causes),
        forks: forks.collect(),
        steps,
        items: items.collect(),
        cut: trace.exit.is_none(),
        ending: trace.ending(),
        kept_alive: trace.kept_alive(),
        never_ran: trace.never_ran(),
    }
}

impl Trace {
    /// The first step that is not the same callback with the same output in both.
    fn parts_from(&self, other: &Self) -> Option<usize> {
        fn essence(step: &super::Step) -> (Kind, &super::Subject, &str) {
            (step.kind, &step.subject, &step.output)
        }
        let shared = self
            .steps
            .iter()
            .zip(&other.steps)
            .take_while(|(own, theirs)| essence(own) == essence(theirs))
            .count();
        (shared < self.steps.len().max(other.steps.len())).then(|| shared.min(self.steps.len() - 1))
    }
}
