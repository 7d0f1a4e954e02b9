//! Makes a trace of what the loops of a steered run have told.

mod loops;
mod notes;
mod output;
mod rules;

use rustc_hash::FxHashMap;

pub(crate) use notes::Note;
pub(crate) use output::Streams;

use super::{Fate, Item, Kind, Lane, Place, Real, Step, Stuck, Subject, Trace, WaitedFor};
use crate::event_loop::process::{Failure, Stream};
use crate::event_loop::{Phase, Profile};
use crate::explore::{Outcome, Uncaught};
use crate::source::Sources;
use crate::steer::without_the_script;
use loops::Loop;
use notes::{Callback, Limit, Link};
use output::Piece;

/// libuv's default. It only decides how many tracks Perfetto gets.
const POOL_THREADS: usize = 4;

pub(crate) const TOO_MUCH_OUTPUT: &str =
    "The trace is cut here, since the program prints more than a trace holds.";

pub(crate) struct Run<'a> {
    /// Each with the name of its loop.
    pub notes: Vec<(u32, &'a Note)>,
    /// With none, the trace is of a test, and has what that itself prints.
    pub streams: Option<&'a Streams>,
    /// `None` if evloop has ended it.
    pub exit: Option<i32>,
    /// Its lines need no name before them.
    pub main_file: Option<&'a str>,
    /// Gives the name to show for a file, and its text.
    pub open: &'a dyn Fn(&str) -> (String, String),
}

struct Builder<'a> {
    open: &'a dyn Fn(&str) -> (String, String),
    loops: FxHashMap<u32, Loop<'a>>,
    files: FxHashMap<String, usize>,
    trace: Trace,
    real: Real,
    pieces: Vec<Piece>,
    /// The step in which the first loop last had an uncaught error.
    uncaught: Option<(usize, Uncaught)>,
}

pub(crate) fn trace_of(run: &Run) -> Trace {
    let (loops, lanes) = loops::survey(&run.notes, run.streams.is_some());
    let node = loops.values().filter(|own| own.lane == Some(0) || lanes.is_empty()).map(|own| own.node).max();
    let node = node.unwrap_or_default();
    let trace = Trace {
        profile: Profile::ALL.into_iter().rfind(|&profile| profile as u8 <= node).unwrap_or_default(),
        pool_threads: POOL_THREADS,
        sources: Sources::default(),
        steps: Vec::new(),
        items: Vec::new(),
        exit: run.exit,
        outcome: Outcome::default(),
        was_refused: false,
        stuck: Vec::new(),
        real: None,
    };
    let real = Real { node, lanes, ..Real::default() };
    let (files, pieces) = Default::default();
    let mut builder = Builder { open: run.open, loops, files, trace, real, pieces, uncaught: None };
    run.main_file.into_iter().for_each(|file| _ = builder.file(file));
    run.notes.iter().for_each(|&(name, note)| _ = builder.take(name, note));
    builder.finish(run)
}

impl<'a> Builder<'a> {
    fn take(&mut self, name: u32, note: &'a Note) -> Option<()> {
        let own = self.loops.get_mut(&name).filter(|own| own.lane.is_some())?;
        match note {
            Note::Loop { .. } | Note::Offspring { .. } => {}
            Note::Step(step) => self.begin(name, step)?,
            Note::Show { step, callback, wait, handle, promise, folded } => {
                let index = own.row_of(*step)?;
                let wait = wait.and_then(|wait| own.waits.get(&wait).copied());
                let cause = own.steps[*step].cause;
                self.trace.steps[index].subject = self.subject(callback);
                self.trace.steps[index].folded = *folded;
                self.trace.steps[index].waited_for = promise.as_ref().map(|promise| WaitedFor {
                    made_at: self.place(promise.made_at.as_ref()),
                    settled_by: promise.settled_by.and_then(|link| Some(self.resolve(name, link)?.0)),
                });
                let of_a_handle = handle.clone().map(|what| Callback {
                    what,
                    at: callback.queued_at.clone(),
                    ..callback.clone()
                });
                self.note_run(name, index, wait, cause, of_a_handle.as_ref().unwrap_or(callback));
            }
            Note::Name { step, callback } => {
                let index = own.row_of(*step)?;
                self.trace.steps[index].subject = self.subject(callback);
                let Step { item, subject, kind, .. } = &self.trace.steps[index];
                item.filter(|_| kind.is_microtask())
                    .inspect(|&it| self.trace.items[it].subject = subject.clone());
            }
            Note::End { step, ms } => self.trace.steps[own.row_of(*step)?].end_ms = ms - self.real.start_ms,
            Note::Print { step, is_error, is_own, text } => {
                let stream = if *is_error { Stream::Stderr } else { Stream::Stdout };
                let text = without_the_script(text);
                self.pieces.push(Piece { step: own.row_of(*step)?, stream, is_own: *is_own, text });
            }
            Note::Enter { wait, kind, callback, from, cause, ms, delay } => {
                own.waits.insert(*wait, self.trace.items.len());
                let (queued_by, through) = self.resolve(name, *cause).unwrap_or_default();
                let item = self.item(kind.0, callback, queued_by, through);
                // Node has made 1 of 0 before any hook can look.
                let (queued_ms, was_zero) = (ms - self.real.start_ms, *delay == 1);
                let from = self.place(from.as_ref());
                self.trace.items.push(Item { from, queued_ms, delay_ms: *delay, was_zero, ..item });
            }
            Note::Leave { wait, cancelled_by } => {
                let (item, latest) = (*own.waits.get(wait)?, own.latest_row?);
                let by = cancelled_by.and_then(|link| self.resolve(name, link));
                self.trace.items[item].fate =
                    by.map_or(Fate::Refreshed(latest), |(step, _)| Fate::Cancelled(step));
            }
            Note::Reference { wait, is_referenced } => {
                let item = &mut self.trace.items[*own.waits.get(wait)?];
                item.reference_changes.extend(own.latest_row);
                item.referenced = *is_referenced;
            }
            Note::Uncaught { text, place } => {
                let step = own.latest_row.filter(|_| own.lane == Some(0))?;
                let place = place.as_ref().map(|place| ((self.open)(&place.file).0, place.line));
                let (summary, report) = (text.clone(), String::new());
                self.uncaught =
                    Some((step, Uncaught { kind: Failure::Crash, summary, place, report, remark: None }));
            }
            Note::Unrun { kind, callback, cause } => {
                let (queued_by, through) = self.resolve(name, *cause)?;
                let item = self.item(kind.0, callback, queued_by, through);
                self.trace.items.push(item);
            }
            Note::Stuck { callback, made_at } => {
                let at = self.place(made_at.as_ref());
                let what = if at.is_some() { "the promise made" } else { "its promise" };
                let (waiter, obstacle) = (self.subject(callback), Subject { what: what.into(), at });
                self.trace.stuck.push(Stuck { waiter, obstacle, fate: "never settled".to_owned() });
            }
            Note::Exit => own.has_exited = true,
            Note::Cut(limit) => {
                self.real.is_cut = true;
                self.real.ending = (*limit == Limit::Output).then(|| TOO_MUCH_OUTPUT.to_owned());
            }
        }
        Some(())
    }

    fn begin(&mut self, name: u32, step: &'a notes::Step) -> Option<()> {
        let (own, index) = (self.loops.get_mut(&name)?, self.trace.steps.len());
        let earlier = own.latest_row.map(|row| &self.trace.steps[row]);
        let is_shown = own.shown.contains(&own.steps.len());
        own.steps.push(step);
        own.rows.push(is_shown.then_some(index));
        is_shown.then_some(())?;
        own.latest_row = Some(index);
        if index == 0 {
            self.real.start_ms = step.ms;
        }
        let (turn, time_ms) =
            (if step.phase == Phase::Main { 0 } else { step.turn }, step.ms - self.real.start_ms);
        let (rule, beside) = (Some(rules::applied_to(step, earlier)), rules::applied_before(step, earlier));
        let subject = Subject { what: "the main script".into(), at: None };
        let plain = Step::new(turn, step.phase, time_ms, step.kind.0, subject);
        self.trace.steps.push(Step { lane: own.lane?, rule, beside, ..plain });
        let (parent, cause, at) = own.parent.filter(|_| step.kind.0 == Kind::Main)?;
        let (queued_by, through) = self.resolve(parent, cause)?;
        let callback = Callback { what: "the main script".to_owned(), at: None, queued_at: Some(at.clone()) };
        let item = Item { fate: Fate::Ran(index), ..self.item(Kind::Main, &callback, queued_by, through) };
        self.trace.steps[index].item = Some(self.trace.items.len());
        self.trace.items.push(item);
        Some(())
    }

    /// What has not been told of as a wait gets its item only now.
    fn note_run(&mut self, name: u32, index: usize, wait: Option<usize>, cause: Link, callback: &Callback) {
        let kind = self.trace.steps[index].kind;
        let has_a_queue = !matches!(kind, Kind::Main | Kind::Event);
        let cause = self.resolve(name, cause).filter(|&(step, _)| step < index);
        let late = || {
            let (queued_by, through) = cause?;
            let item = self.item(kind, callback, queued_by, through);
            // Since when a handle has waited for this is not known.
            let (since, queued_ms) = match kind {
                Kind::Socket => (index, self.trace.steps[index].time_ms),
                _ => (item.since, item.queued_ms),
            };
            self.trace.items.push(Item { since, queued_ms, ..item });
            Some(self.trace.items.len() - 1)
        };
        let Some(item) = has_a_queue.then(|| wait.or_else(late)).flatten() else { return };
        self.trace.steps[index].item = Some(item);
        let item = &mut self.trace.items[item];
        item.fate = Fate::Ran(index);
        // One wait stands for all handles of a call, and an event of one does not come from the event before.
        let of_its_handle = cause.filter(|_| item.kind == Kind::Socket);
        (item.queued_by, item.through) =
            of_its_handle.unwrap_or((item.queued_by.min(index.saturating_sub(1)), item.through));
    }

    fn item(&mut self, kind: Kind, callback: &Callback, queued_by: usize, through: u32) -> Item {
        let queued_ms = self.trace.steps.get(queued_by).map_or(0.0, |step| step.end_ms);
        let queued_at = self.place(callback.queued_at.as_ref());
        Item { through, ..Item::new(kind, self.subject(callback), queued_by, queued_at, queued_ms) }
    }

    /// The nearest step that has a row, and how many lie between.
    fn resolve(&self, name: u32, mut link: Link) -> Option<(usize, u32)> {
        let own = self.loops.get(&name)?;
        loop {
            if let Some(row) = own.row_of(link.step) {
                return Some((row, link.through));
            }
            let cause = Some(own.steps.get(link.step)?.cause).filter(|cause| cause.step < link.step)?;
            link = Link { step: cause.step, through: link.through + cause.through + 1 };
        }
    }

    fn subject(&mut self, callback: &Callback) -> Subject {
        Subject { what: callback.what.as_str().into(), at: self.place(callback.at.as_ref()) }
    }

    fn place(&mut self, place: Option<&notes::Place>) -> Option<Place> {
        place.map(|place| Place { file: self.file(&place.file), line: place.line })
    }

    fn file(&mut self, path: &str) -> usize {
        if let Some(&file) = self.files.get(path) {
            return file;
        }
        let (name, text) = (self.open)(path);
        let known = self.trace.sources.all().position(|(known, _)| known == name);
        let file = known.unwrap_or_else(|| {
            self.trace.sources.add(&name, &text);
            self.trace.sources.all().count() - 1
        });
        self.files.insert(path.to_owned(), file);
        file
    }

    fn finish(self, run: &Run) -> Trace {
        let Self { mut trace, mut real, pieces, uncaught, loops, .. } = self;
        if trace.steps.is_empty() {
            let subject = Subject { what: "the command".into(), at: None };
            trace.steps.push(Step::new(0, Phase::Main, 0.0, Kind::Main, subject));
            real.lanes.push(Lane { name: "main".to_owned(), has_exited: true });
        }
        // As in the model, the first main script is the whole file, and no line of it.
        trace.steps[0].subject.at.take_if(|_| run.main_file.is_some() && run.streams.is_some());
        for (lane, own) in loops.values().filter_map(|own| Some((own.lane?, own))) {
            real.lanes[lane].has_exited = own.has_exited;
        }
        trace.exit = trace.exit.filter(|_| !real.is_cut);
        trace.outcome.exit = trace.exit.unwrap_or_default();
        match run.streams {
            Some(streams) => output::share_out(&mut trace, &pieces, streams, real.is_cut, uncaught),
            None => pieces.iter().for_each(|it| trace.steps[it.step].printed.push(it.stream, &it.text)),
        }
        Trace { real: Some(real), ..trace }
    }
}
