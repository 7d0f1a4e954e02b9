//! Reads a run's log, record by record, into a [`Timeline`].

use rustc_hash::FxHashMap;

use super::failures::Failures;
use super::notes::{Reading, Text};
use super::timeline::{Callback, Io, Mark, Resource, Rival, Scope, ScopeKind, Test, Timeline};
use crate::hunt::paths::relative;
use crate::steer::{Choice, Event, Kind, MS, Note, Origin, Record, TRIP, TURN, US};

/// These keep the work on each event constant.
const MOST_RIVALS: usize = 8;
const MOST_PENDING_TIMERS: usize = 256;

#[derive(Default)]
pub(super) struct Observer {
    timeline: Timeline,
    failures: Failures,
    loops: FxHashMap<u32, Loop>,
    /// By site and number, since a resource has its later choices in whichever scope runs then.
    by_site: FxHashMap<(u32, u32), usize>,
    by_origin: FxHashMap<Origin, usize>,
    /// For each scope, the I/O whose callback has yet to run.
    under_way: FxHashMap<u32, Vec<usize>>,
}

#[derive(Default)]
struct Loop {
    timers: Vec<usize>,
    latest_callback: Option<usize>,
    /// That of the latest resource.
    latest_parent: Option<Option<usize>>,
    process: Option<u32>,
}

fn located(reading: Reading, origin: Origin, time: u64) -> Reading {
    Reading { origin, time, file: reading.file.as_deref().map(relative), ..reading }
}

impl Observer {
    pub fn take(&mut self, Record { loop_name, time, event, text }: Record) {
        match event {
            Event::Chose(choice, delay) => self.take_choice(choice, delay, loop_name, time),
            Event::Touched(choice) => {
                let path = Some(relative(&String::from_utf8_lossy(&text)));
                let all =
                    self.timeline.scopes.get_mut(&choice.origin.scope).into_iter().flat_map(|it| &mut it.io);
                let Some(io) = all.rev().find(|io| io.choice == choice) else { return };
                io.path.clone_from(&path);
                io.resource.inspect(|&resource| self.timeline.resources[resource].path = path);
            }
            Event::Note(Note::Text, origin, is_within_a_test) => {
                if let Ok(text) = serde_json::from_slice(&text) {
                    self.take_text(text, origin.scope, is_within_a_test == 1, loop_name, time);
                }
            }
            Event::Note(Note::Date, origin, _) => {
                let reading = serde_json::from_slice(&text).map(|reading| located(reading, origin, time));
                self.timeline.date_readings.extend(reading);
            }
            Event::Note(Note::Run, origin, scope) => self.take_callback(origin, scope, loop_name, time),
            Event::Note(Note::Cleared, origin, _) => {
                let (Some(&index), own) =
                    (self.by_origin.get(&origin), self.loops.entry(loop_name).or_default())
                else {
                    return;
                };
                own.timers.retain(|&timer| timer != index);
                self.timeline.resources[index].cleared_in = own.latest_callback;
            }
            Event::Note(Note::Start | Note::Switch | Note::Endless, ..) => {}
            Event::Note(note, origin, length) => {
                let call = String::from_utf8_lossy(&text).parse().unwrap_or_default();
                self.take_resource(note, origin, length, call, loop_name, time);
            }
        }
    }

    /// With no test and no script of the user's, the tool that runs the user's code is the test.
    pub fn finish(mut self) -> (Timeline, Failures) {
        let scopes = &mut self.timeline.scopes;
        if scopes.values().all(|scope| scope.kind == ScopeKind::Process && !scope.is_counted) {
            scopes
                .values_mut()
                .for_each(|scope| scope.is_counted = !(scope.io.is_empty() && scope.timers.is_empty()));
        }
        (self.timeline, self.failures)
    }

    fn latest_callback(&mut self, loop_name: u32) -> Option<&mut Callback> {
        self.timeline.callbacks.get_mut(self.loops.get(&loop_name)?.latest_callback?)
    }

    fn take_text(&mut self, text: Text, id: u32, is_within_a_test: bool, loop_name: u32, time: u64) {
        let (scopes, own) = (&mut self.timeline.scopes, self.loops.entry(loop_name).or_default());
        match text {
            Text::Trace(note) => self.timeline.traced.push((loop_name, id, note)),
            Text::Call(call) => _ = self.timeline.calls.insert(call.id, call),
            Text::Draw(draw) => {
                self.timeline.draws.push(located(draw, Origin { scope: id, ..Origin::default() }, time));
            }
            Text::Write { places } => scopes.entry(id).or_default().writes.push((time, places)),
            Text::Listener { event, places } => {
                if matches!(&*event, "data" | "readable") {
                    scopes.entry(id).or_default().reads.push((time, places.clone()));
                }
                if let Some(callback) =
                    self.latest_callback(loop_name).filter(|callback| callback.time <= time)
                {
                    callback.listener.get_or_insert((event, places));
                }
            }
            Text::Process { is_worker: true, .. } => self.timeline.workers.push(loop_name),
            _ if is_within_a_test => {}
            Text::Process { node, is_tool, file, command, .. } => {
                (self.timeline.node, own.process) = (node, Some(id));
                self.timeline.invocations.push(command);
                let test =
                    Test { file: file.filter(|_| !is_tool).as_deref().map(relative), ..Test::default() };
                let is_counted = !is_tool;
                scopes.entry(id).or_insert(Scope {
                    test,
                    loop_name,
                    start: time,
                    is_counted,
                    ..Scope::default()
                });
            }
            Text::FileTimeout(ms) => self.timeline.file_timeout = Some(ms as u64 * MS),
            Text::Uncaught { error, test } => self.failures.note_uncaught(loop_name, error, test, time),
            Text::Exit(code) => {
                if let Some(scope) = scopes.get_mut(&id).filter(|scope| scope.loop_name == loop_name) {
                    scope.end = Some(time);
                }
                self.failures.note_exit(loop_name, code);
            }
            Text::Start { runner, file, names, is_test, timeout, line, is_concurrent } => {
                own.process
                    .and_then(|id| scopes.get_mut(&id))
                    .into_iter()
                    .for_each(|it| it.is_counted = false);
                own.latest_callback = None;
                // The first of several had been alone as it started.
                if is_concurrent {
                    let open = scopes.values_mut().filter(|it| it.loop_name == loop_name && it.end.is_none());
                    open.filter(|it| it.kind == ScopeKind::Test).for_each(|it| it.is_concurrent = true);
                }
                let file = Some(relative(&file)).filter(|file| !file.is_empty());
                let test = Test { names, file, line, runner: Some(runner), is_suite: !is_test };
                let kind = if is_test { ScopeKind::Test } else { ScopeKind::Suite };
                let position = scopes.len();
                let fresh =
                    Scope { kind, test, start: time, position, is_counted: is_test, ..Scope::default() };
                let scope = scopes.entry(id).or_insert(fresh);
                (scope.loop_name, scope.timeout, scope.is_concurrent, scope.end) =
                    (loop_name, timeout, is_concurrent, None);
                self.failures.note_start(id);
            }
            Text::Failure { error, timeout } => {
                let scope = scopes.entry(id).or_default();
                let timeout = timeout.filter(|&ms| time + MS >= scope.start + u64::from(ms) * MS);
                self.failures.note_failure(id, error, timeout, time);
            }
            Text::End { is_skipped, is_retried } => {
                let scope = scopes.entry(id).or_default();
                (scope.end, scope.is_skipped) = (Some(time), is_skipped);
                scope.is_counted &= !is_skipped;
                self.failures.note_end(id, is_retried);
            }
        }
    }

    /// The soonest first. Among tests that run at once, only a test's own are its rivals.
    fn pending_timers(&self, loop_name: u32, id: u32) -> Vec<Rival> {
        let scope = self.timeline.scopes.get(&id);
        let loops = [Some(loop_name), scope.map(|scope| scope.loop_name).filter(|&own| own != loop_name)];
        let all =
            loops.into_iter().flatten().filter_map(|name| self.loops.get(&name)).flat_map(|it| &it.timers);
        let mut rivals: Vec<Rival> = all
            .map(|&index| &self.timeline.resources[index])
            .filter(|timer| timer.origin.scope == id || !scope.is_some_and(|scope| scope.is_concurrent))
            .map(|timer| Rival { mark: Mark::Run(timer.origin, timer.runs), time: timer.due })
            .collect();
        rivals.sort_by_key(|rival| rival.time);
        rivals.truncate(MOST_RIVALS);
        rivals
    }

    fn take_resource(
        &mut self,
        note: Note,
        origin: Origin,
        length: u32,
        call: u32,
        loop_name: u32,
        time: u64,
    ) {
        let index = self.timeline.resources.len();
        if matches!(note, Note::Timer | Note::Immediate) {
            let rivals = self.pending_timers(loop_name, origin.scope);
            self.timeline.scopes.entry(origin.scope).or_default().timers.push((index, rivals));
        }
        let own = self.loops.entry(loop_name).or_default();
        if note == Note::Timer {
            own.timers.drain(..own.timers.len().saturating_sub(MOST_PENDING_TIMERS));
            own.timers.push(index);
        }
        // Tests that run at once take turns in one loop.
        let is_of_its_test = |&parent: &usize| {
            let scope = self.timeline.resources[self.timeline.callbacks[parent].resource].origin.scope;
            scope == origin.scope || !self.timeline.scopes.get(&scope).is_some_and(|it| it.is_concurrent)
        };
        let (parent, due) = (own.latest_callback.filter(is_of_its_test), time + u64::from(length) * MS);
        let is_first_child = own.latest_parent.replace(parent) != Some(parent);
        let before = parent.filter(|_| is_first_child).map(|parent| self.timeline.callbacks[parent].resource);
        let chain = before.map_or(index, |before| self.timeline.resources[before].chain);
        self.timeline.resources.push(Resource {
            chain,
            origin,
            note,
            call,
            made: time,
            parent,
            cleared_in: None,
            length,
            runs: 0,
            due,
            path: None,
        });
        self.by_origin.insert(origin, index);
        self.by_site.insert((origin.site, origin.number), index);
    }

    fn take_callback(&mut self, origin: Origin, id: u32, loop_name: u32, time: u64) {
        // What follows a callback of the runner's does not come from the one before.
        let Some(&index) = self.by_origin.get(&origin) else {
            return self.loops.entry(loop_name).or_default().latest_callback = None;
        };
        let Timeline { scopes, resources, callbacks, .. } = &mut self.timeline;
        let (scope, resource) = (scopes.entry(id).or_default(), &mut resources[index]);
        scope.marks.insert(Mark::Run(origin, resource.runs), time);
        scope.callbacks.push(callbacks.len());
        self.loops.entry(loop_name).or_default().latest_callback = Some(callbacks.len());
        callbacks.push(Callback {
            resource: index,
            occurrence: resource.runs,
            time,
            loop_name,
            listener: None,
        });
        (resource.runs, resource.due) = (resource.runs + 1, time + u64::from(resource.length) * MS);
        // What comes in the same poll can still lose to the next step of the others.
        let is_under_way = |&io: &usize| {
            let io = &scope.io[io];
            io.choice.kind == Kind::JobWaits && (io.resource != Some(index) || time <= io.time + TRIP)
        };
        self.under_way.entry(id).or_default().retain(is_under_way);
    }

    fn take_choice(&mut self, choice: Choice, delay: u32, loop_name: u32, time: u64) {
        let (id, length) = (choice.origin.scope, u64::from(delay) * US);
        self.timeline.delays.extend((delay > 0).then_some((choice, delay)));
        match choice.kind {
            // A token of version 1 names no resource.
            _ if choice.origin.site == 0 => {}
            Kind::JobWaits | Kind::Ready | Kind::Message => self.take_io(choice, length, loop_name, time),
            Kind::StallAtDate => self.timeline.scopes.entry(id).or_default().dates.push((choice, time)),
            Kind::ShortRead | Kind::ShortWrite => {
                self.timeline.scopes.entry(id).or_default().pieces.push((choice, time));
            }
            Kind::JobTakes => {
                let job = Mark::Io(Choice { kind: Kind::JobWaits, ..choice });
                *self.timeline.scopes.entry(id).or_default().marks.entry(job).or_insert(time) += length;
            }
            Kind::Stall if choice.step == 0 => {
                self.by_origin
                    .get(&choice.origin)
                    .inspect(|&&timer| self.timeline.resources[timer].due += length);
            }
            _ => {}
        }
    }

    fn take_io(&mut self, choice: Choice, length: u64, loop_name: u32, time: u64) {
        let Origin { scope: id, site, number } = choice.origin;
        let resource = self.by_origin.get(&choice.origin).or(self.by_site.get(&(site, number))).copied();
        let mut rivals = self.pending_timers(loop_name, id);
        let (own, under_way) =
            (Rival { mark: Mark::Io(choice), time }, self.under_way.entry(id).or_default());
        let Timeline { scopes, resources, calls, .. } = &mut self.timeline;
        let scope = scopes.entry(id).or_default();
        // What comes from another thread or process may have been on its way for any time.
        let is_from_elsewhere = |resource: Option<usize>| {
            resource.map(|index| &resources[index]).is_none_or(|it| {
                matches!(it.note, Note::Process | Note::Port | Note::FileWatch)
                    || calls.get(&it.call).is_some_and(|call| call.class == "PIPEWRAP")
            })
        };
        let before = scope.io.len().checked_sub(1).filter(|&before| {
            let before = &scope.io[before];
            let is_other = before.choice.origin != choice.origin || choice.kind == Kind::Message;
            is_other && (is_from_elsewhere(resource) || before.loop_name != loop_name)
        });
        let chain_of = |resource: Option<usize>| resource.map(|index| resources[index].chain);
        under_way.retain(|&other| {
            let other = &scope.io[other];
            let has_run = other.resource.is_some_and(|it| resources[it].runs > other.choice.step);
            other.choice.kind != Kind::JobWaits
                || !has_run
                || (time <= other.time + TRIP + TURN && chain_of(other.resource) != chain_of(resource))
        });
        for other in under_way.iter().copied().chain(before.filter(|before| !under_way.contains(before))) {
            let other = &mut scope.io[other];
            other.rivals.extend((other.rivals.len() < 2 * MOST_RIVALS).then_some(own));
        }
        // A timer that is long past has fired with no note.
        rivals.retain(|rival| rival.time + MS > time);
        under_way.drain(..under_way.len().saturating_sub(MOST_RIVALS));
        under_way.push(scope.io.len());
        scope.marks.insert(own.mark, time + length);
        scope.io.push(Io { choice, time, loop_name, resource, path: None, rivals });
    }
}
