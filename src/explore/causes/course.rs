//! What happened along one schedule, in terms that mean the same along any other.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::event_loop::{Answer, Operation, Reply, Step, SystemError, Task};
use crate::explore::effect::Effect;
use crate::explore::history::History;
use crate::explore::world::{Bound, Departure, Journal, PointKind, Scene};

const MOST_BYTES_QUOTED: usize = 24;

/// As in "timeout" and "at line 3".
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    pub noun: &'static str,
    pub place: String,
}

/// Something that the program has scheduled.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Call {
    pub name: Arc<Name>,
    /// How many of that name came before it.
    pub earlier: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Event {
    pub call: Call,
    /// How often its callback has run before.
    pub run: u32,
    pub aspect: Aspect,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Aspect {
    /// With its verb.
    Callback(&'static str),
    /// The ticks and promise jobs that the callback has left.
    Drain,
    /// What the program is told, as in "fails with ENOENT".
    News(String),
}

/// A reading of the clock, or a poll.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Occasion {
    Setting(Call),
    After(Call),
    Turn(u32),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Stretch {
    pub from: Occasion,
    pub to: Occasion,
    pub ms: i64,
    /// It takes at least `ms`, and otherwise less.
    pub is_long: bool,
}

/// A departure from the table of costs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Luck {
    Stretch(Stretch),
    Overtakes { request: Call, other: Call },
    Poll { request: Call, poll: Occasion, is_in_time: bool },
    TouchesFile(Call),
    SocketLate,
    SocketOrder,
    WakesEarly,
    FiresEarly(Call),
}

/// The guest does what follows from its events, so two orders never have the same.
#[derive(Default)]
pub(crate) struct Course {
    /// Each with whether it leads to output.
    pub(super) events: Vec<(Event, bool)>,
    pub(super) luck: Vec<Luck>,
    in_first_turn: Vec<Call>,
    /// The first and the last point that each occasion stands for.
    readings: FxHashMap<Occasion, (u32, u32)>,
    bounds: Vec<Bound>,
}

impl Occasion {
    pub fn is_first(&self) -> bool {
        *self == Self::Turn(1)
    }
}

impl Luck {
    /// `is_later` if this comes after `other` in their run, and so ends no sooner.
    pub fn implies(&self, other: &Stretch, is_later: bool) -> bool {
        let Self::Stretch(own) = self else { return false };
        let has_same_end = own.to == other.to;
        (&own.from, own.is_long) == (&other.from, other.is_long)
            && own != other
            && match own.is_long {
                true => own.ms >= other.ms && (has_same_end || !is_later),
                false => own.ms <= other.ms && (has_same_end || is_later),
            }
    }

    pub fn delay_ms(&self) -> i64 {
        if let Self::Stretch(Stretch { ms, is_long: true, .. }) = *self { ms } else { 1 }
    }

    pub fn contrary(&self) -> Option<Self> {
        match self.clone() {
            Self::Stretch(stretch) => Some(Self::Stretch(Stretch { is_long: !stretch.is_long, ..stretch })),
            Self::Poll { request, poll, is_in_time } => {
                Some(Self::Poll { request, poll, is_in_time: !is_in_time })
            }
            _ => None,
        }
    }
}

impl Course {
    /// `first_turn` is how much of the path lies before the second turn.
    pub fn new(path: &[Arc<History>], first_turn: usize, journal: &Journal) -> Self {
        let mut writer = Writer::default();
        for (index, history) in path.iter().enumerate() {
            writer.add(history, index < first_turn);
        }
        let readings =
            (0..).zip(&journal.points).filter(|(_, point)| matches!(point.kind, PointKind::Reading));
        for (index, point) in readings {
            let occasion = writer.reading(point.scene);
            writer.course.readings.entry(occasion).or_insert((index, index)).1 = index;
        }
        let luck = journal.departures.iter().map(|&departure| writer.luck(departure)).collect();
        let says_something = |bound: &&Bound| bound.first < bound.second || bound.gap > 0;
        Self {
            luck,
            bounds: journal.bounds.iter().filter(says_something).copied().collect(),
            ..writer.course
        }
    }

    /// Whether some luck is known to be false of this course.
    pub(super) fn belies(&self, luck: &Luck) -> bool {
        match luck {
            Luck::Stretch(stretch) => self.belies_stretch(stretch),
            Luck::Poll { request, poll, is_in_time } => {
                poll.is_first() && self.in_first_turn.contains(request) != *is_in_time
            }
            Luck::Overtakes { .. } | Luck::TouchesFile(_) => false,
            // These happen only as departures.
            Luck::SocketLate | Luck::SocketOrder | Luck::WakesEarly | Luck::FiresEarly(_) => {
                !self.luck.contains(luck)
            }
        }
    }

    /// A stretch is short if it lies within a short one, and long if it holds a long one.
    fn belies_stretch(&self, Stretch { from, to, ms, is_long }: &Stretch) -> bool {
        let (Some(&(from, _)), Some(&(_, to))) = (self.readings.get(from), self.readings.get(to)) else {
            return false;
        };
        self.bounds.iter().any(|&Bound { first, second, gap }| match is_long {
            true => first < second && first <= from && to <= second && 1 - gap <= *ms,
            false => second < first && from <= second && first <= to && gap >= *ms,
        })
    }
}

#[derive(Default)]
struct Writer {
    course: Course,
    calls: FxHashMap<Task, Call>,
    counts: FxHashMap<Arc<Name>, u32>,
    sockets: FxHashMap<(Arc<Name>, u64), Call>,
    runs: FxHashMap<Call, u32>,
    /// The event of the first callback whose ticks and promise jobs are waiting.
    undrained: Option<usize>,
}

impl Writer {
    fn add(&mut self, history: &History, is_first_turn: bool) {
        let owner = match &history.step {
            Some(Step::Timer(task)) => Some(self.run(self.call(*task), "fire")),
            Some(Step::Immediate(task)) => Some(self.run(self.call(*task), "run")),
            Some(Step::Completion(completion)) => {
                let call = self.call(completion.task);
                self.course.in_first_turn.extend(is_first_turn.then(|| call.clone()));
                let event = self.run(call, "finish");
                self.follow(event, Aspect::News(news_of(&completion.result)));
                Some(event)
            }
            Some(Step::Socket(event)) => history.socket_name.as_ref().map(|name| {
                let key = (Arc::clone(name), event.socket.0);
                let call = self.sockets.get(&key).cloned().unwrap_or_else(|| self.count(name));
                self.sockets.insert(key, call.clone());
                let run = self.run(call, "come");
                if let Some(data) = event.data() {
                    self.follow(run, Aspect::News(format!("brings {}", quote(data))));
                }
                run
            }),
            Some(Step::Drain) => self.undrained.take().inspect(|&event| self.follow(event, Aspect::Drain)),
            _ => None,
        };
        if let Some(owner) =
            owner.filter(|_| history.output.pieces().next().is_some() || history.error.is_some())
        {
            // What a callback is given may be just what it prints.
            let (callback, later) = self.course.events[owner..].split_at_mut(1);
            let is_its_news = |(next, _): &&mut (Event, bool)| {
                next.call == callback[0].0.call && next.aspect != Aspect::Drain
            };
            later.first_mut().filter(is_its_news).into_iter().for_each(|news| news.1 = true);
            callback[0].1 = true;
        }
        self.undrained = self.undrained.or(owner).filter(|_| history.has_microtasks);
        for (task, name) in &history.names {
            let call = self.count(name);
            self.calls.insert(*task, call);
        }
        history.calls.iter().for_each(|(effect, answer)| self.add_answer(effect, answer));
    }

    fn add_answer(&mut self, effect: &Effect, answer: &Answer) {
        let (call, news) = match (effect, answer) {
            (Effect::FiresEarly(_, timer), &Answer::Flag(is_early)) => {
                let when = if is_early { "early" } else { "on time" };
                (self.call(*timer), format!("fires {when} by the program's clock"))
            }
            (Effect::Operation(Operation::Perform(call), _), Answer::Reply(reply)) => {
                let place = call.path().map(|path| format!("of {path} ")).unwrap_or_default();
                let name = Name { noun: call.noun(), place: format!("{place}on the main thread") };
                (self.count(&Arc::new(name)), news_of(reply))
            }
            _ => return,
        };
        let run = self.runs.get(&call).map_or(0, |runs| runs - 1);
        self.course.events.push((Event { call, run, aspect: Aspect::News(news) }, false));
    }

    /// Gives the index of the event.
    fn run(&mut self, call: Call, verb: &'static str) -> usize {
        let runs = self.runs.entry(call.clone()).or_default();
        self.course.events.push((Event { call, run: *runs, aspect: Aspect::Callback(verb) }, false));
        *runs += 1;
        self.course.events.len() - 1
    }

    fn follow(&mut self, event: usize, aspect: Aspect) {
        let Event { call, run, .. } = &self.course.events[event].0;
        self.course.events.push((Event { call: call.clone(), run: *run, aspect }, false));
    }

    fn count(&mut self, name: &Arc<Name>) -> Call {
        let count = self.counts.entry(Arc::clone(name)).or_default();
        *count += 1;
        Call { name: Arc::clone(name), earlier: *count - 1 }
    }

    fn call(&self, task: Task) -> Call {
        let unknown = || Name { noun: "callback", place: "inside Node".to_owned() };
        self.calls.get(&task).cloned().unwrap_or_else(|| Call { name: Arc::new(unknown()), earlier: 0 })
    }

    fn reading(&self, scene: Scene) -> Occasion {
        match scene {
            Scene { scheduling: Some(task), .. } => Occasion::Setting(self.call(task)),
            Scene { after: Some(task), .. } => Occasion::After(self.call(task)),
            Scene { turn, .. } => Occasion::Turn(turn.max(1)),
        }
    }

    fn luck(&self, departure: Departure) -> Luck {
        let stretch = |from, to, ms, is_long| {
            Luck::Stretch(Stretch { from: self.reading(from), to: self.reading(to), ms, is_long })
        };
        let poll = |request, by: Scene, is_in_time| {
            let poll = if by.turn <= 1 { Occasion::Turn(1) } else { self.reading(by) };
            Luck::Poll { request: self.call(request), poll, is_in_time }
        };
        match departure {
            Departure::Slow { from, to, ms } => stretch(from, to, ms, true),
            Departure::Quick { from, to, ms } => stretch(from, to, ms, false),
            Departure::Overtakes { request, other } => {
                Luck::Overtakes { request: self.call(request), other: self.call(other) }
            }
            Departure::Early { request, by } => poll(request, by, true),
            Departure::Late { request, by } => poll(request, by, false),
            Departure::TouchesFile(request) => Luck::TouchesFile(self.call(request)),
            Departure::SocketLate => Luck::SocketLate,
            Departure::SocketOrder => Luck::SocketOrder,
            Departure::WakesEarly => Luck::WakesEarly,
            Departure::FiresEarly(timer) => Luck::FiresEarly(self.call(timer)),
        }
    }
}

fn news_of(result: &Result<Reply, SystemError>) -> String {
    match result {
        Ok(Reply::Data(data) | Reply::Input { data, .. }) => format!("gets {}", quote(data)),
        Ok(Reply::Info(info)) => format!("finds a size of {}", info.size),
        Ok(Reply::Names(names)) => format!("finds {}", quote(names.join(" ").as_bytes())),
        Ok(Reply::Done | Reply::Outcome(_)) => "succeeds".to_owned(),
        Err(error) => format!("fails with {}", error.code),
    }
}

/// Data that starts alike still gets other words.
fn quote(data: &[u8]) -> String {
    let start = String::from_utf8_lossy(&data[..data.len().min(MOST_BYTES_QUOTED)]);
    if data.len() <= MOST_BYTES_QUOTED {
        return format!("{start:?}");
    }
    format!("{start:?}... ({} bytes, checksum {:04x})", data.len(), xxhash_rust::xxh3::xxh3_64(data) as u16)
}
