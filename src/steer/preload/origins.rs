//! Names a loop's choices within their tests, from the notes of the script. Tokens of version 2 use these names.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::protocol::mix;
use crate::protocol::note::{Note, Origin, is_of_a_runner};
use crate::protocol::plan::{Choice, Kind};
use crate::protocol::timing::{MOST_DATES, MOST_POSTS, MOST_STEPS, WORKER_EXIT, WORKER_POST};
use crate::sys::Fd;

/// Stands for what a worker or a child had from its start, such as the port to its parent.
const INHERITED_SITE: u32 = 2;
/// A child has about this many streams at most.
const MOST_STREAMS: usize = 16;

#[derive(Default)]
pub struct Origins {
    /// The scope that started this loop, and the loop's name, which keeps its sites apart from those of others there.
    inherited: Option<(u32, u32)>,
    scope: u32,
    is_concurrent: bool,
    /// What was last made or run, and the last of those that is not the runner's.
    latest: Origin,
    latest_own: Origin,
    /// The last of each sort.
    process: Origin,
    file_watch: Origin,
    port: Origin,
    /// Node makes a child's streams before their descriptors, and accepts a descriptor before it makes its stream.
    streams: VecDeque<Origin>,
    accepted: Option<Fd>,
    descriptors: BTreeMap<Fd, Origin>,
    jobs: BTreeMap<u32, Choice>,
    steps: BTreeMap<(Origin, Kind), u32>,
    /// The timer whose start the loop is about to read, with its length.
    pub new_timer: Option<(Origin, u32)>,
    /// The milliseconds of the loop's clock at which a sleep ends early.
    pub early_ends: BTreeSet<u64>,
}

impl Origins {
    pub fn new(inherited: Option<(u32, u32)>) -> Self {
        Self { inherited, scope: inherited.map_or(0, |(scope, _)| scope), ..Self::default() }
    }

    pub fn scope(&self) -> u32 {
        self.scope
    }

    /// Whether the user's code has started this loop.
    pub fn is_inherited(&self) -> bool {
        self.inherited.is_some()
    }

    /// Whether a test has started this loop. Any tests that run in it are then only part of that one.
    pub fn is_within_a_test(&self) -> bool {
        self.inherited.is_some_and(|(scope, _)| is_of_a_runner(scope))
    }

    /// Gives the origin under its final name.
    pub fn take(&mut self, note: Note, origin: Origin, value: u32) -> Origin {
        let origin = match self.inherited {
            Some((scope, name)) if self.is_within_a_test() || !is_of_a_runner(origin.scope) => {
                let parts = [origin.site, name, if is_of_a_runner(origin.scope) { origin.scope } else { 0 }];
                let site = if origin.site == 0 { 0 } else { mix(parts.map(u64::from)) as u32 };
                Origin { scope, site, ..origin }
            }
            _ => origin,
        };
        let is_own = origin.site != 0;
        match note {
            Note::Text | Note::Cleared | Note::Endless | Note::Date | Note::Posted => return origin,
            Note::Start | Note::Switch => {
                (self.scope, self.is_concurrent, self.latest_own) = (origin.scope, value == 1, origin);
            }
            Note::Timer => self.new_timer = Some((origin, value)),
            Note::Stream => match self.accepted.take() {
                Some(fd) => _ = self.descriptors.insert(fd, origin),
                None if self.streams.len() < MOST_STREAMS => self.streams.push_back(origin),
                None => {}
            },
            Note::Process => (self.process, self.streams) = (origin, VecDeque::new()),
            Note::FileWatch if is_own => self.file_watch = origin,
            Note::Port if is_own => self.port = origin,
            _ => {}
        }
        self.latest = origin;
        self.latest_own = if is_own { origin } else { self.latest_own };
        origin
    }

    /// What outlives its test, such as a server, has its later choices in whichever test runs then. The runner's own
    /// have none.
    fn for_a_choice(&self, origin: Origin) -> Option<Origin> {
        let scope = if self.is_concurrent { origin.scope } else { self.scope };
        (origin.site != 0).then_some(Origin { scope, ..origin })
    }

    fn next(&mut self, kind: Kind, origin: Origin, most: u32) -> Option<Choice> {
        let origin = self.for_a_choice(origin)?;
        let steps = self.steps.entry((origin, kind)).or_default();
        let step = Some(*steps).filter(|&step| step < most)?;
        *steps += 1;
        Some(Choice { origin, kind, step })
    }

    fn inherited(&self, number: u32) -> Origin {
        let of = |(scope, name): (u32, u32)| Origin {
            scope,
            site: mix([INHERITED_SITE, name].map(u64::from)) as u32,
            number,
        };
        self.inherited.map(of).unwrap_or_default()
    }

    pub fn submit_job(&mut self, number: u32) {
        let choice = self.next(Kind::JobWaits, self.latest, MOST_STEPS);
        self.jobs.extend(choice.map(|choice| (number, choice)));
    }

    pub fn job(&self, kind: Kind, number: u32) -> Option<Choice> {
        self.jobs.get(&number).map(|&choice| Choice { kind, ..choice })
    }

    pub fn forget_job(&mut self, number: u32) {
        self.jobs.remove(&number);
    }

    pub fn date(&mut self) -> Option<Choice> {
        self.next(Kind::StallAtDate, self.latest_own, MOST_DATES)
    }

    pub fn message(&mut self) -> Option<Choice> {
        self.next(Kind::Message, if self.port.site == 0 { self.inherited(0) } else { self.port }, MOST_STEPS)
    }

    pub fn exit(&mut self) -> Option<Choice> {
        self.next(Kind::Message, self.inherited(WORKER_EXIT), 1)
    }

    pub fn post(&mut self) -> Option<Choice> {
        self.next(Kind::Message, self.inherited(WORKER_POST), MOST_POSTS)
    }

    pub fn event(&mut self, fd: Fd, polled: Polled) -> Option<Choice> {
        let origin = match polled {
            Polled::Signals => self.process,
            Polled::FileWatches => self.file_watch,
            Polled::Stream(number) => self.descriptors.get(&fd).copied().unwrap_or(self.inherited(number)),
        };
        self.next(Kind::Ready, origin, MOST_STEPS)
    }

    pub fn stream(&self, fd: Fd) -> Option<Origin> {
        self.for_a_choice(self.descriptors.get(&fd).copied().unwrap_or(self.inherited(fd as u32)))
    }

    /// It has been bound or connected.
    pub fn note_socket(&mut self, fd: Fd) {
        self.descriptors.insert(fd, self.latest);
    }

    pub fn note_accepted(&mut self, fd: Fd) {
        self.accepted = Some(fd);
    }

    pub fn note_stream_of_a_child(&mut self, fd: Fd) {
        self.descriptors.insert(fd, self.streams.pop_front().unwrap_or(self.latest));
    }

    /// The scope and the name of a worker or a child that starts now, unless the runner starts it.
    pub fn descendant(&self) -> Option<(u32, u32)> {
        let Origin { scope, site, number } = Some(self.latest).filter(|origin| origin.site != 0)?;
        Some((self.scope, mix([scope, site, number].map(u64::from)) as u32))
    }
}

/// All signals of a loop come through one descriptor, and so do all changes of files.
#[derive(Clone, Copy)]
pub enum Polled {
    Signals,
    FileWatches,
    /// With its number among the loop's descriptors.
    Stream(u32),
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job_in(origins: &mut Origins, scope: u32, site: u32, number: u32) -> Option<Choice> {
        origins.take(Note::Start, Origin { scope, site: 1, number: 0 }, 0);
        origins.take(Note::Request, Origin { scope, site, number: 0 }, 0);
        origins.submit_job(number);
        origins.job(Kind::JobWaits, number)
    }

    #[test]
    fn earlier_tests_and_the_runner_change_no_name() {
        let mut in_a_suite = Origins::default();
        assert!(job_in(&mut in_a_suite, 3, 50, 1).is_some());
        assert_eq!(job_in(&mut in_a_suite, 5, 0, 2), None);
        assert_eq!(job_in(&mut in_a_suite, 5, 50, 3), job_in(&mut Origins::default(), 5, 50, 1));
    }

    #[test]
    fn the_choices_of_two_children_are_in_their_test_and_differ() {
        let [one, other] = [8, 9].map(|name| job_in(&mut Origins::new(Some((3, name))), 4, 50, 1).unwrap());
        assert_eq!([one.origin.scope, other.origin.scope], [3, 3]);
        assert_ne!(one, other);
    }
}
