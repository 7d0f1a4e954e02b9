//! Decides which tests have failed in a run, from what the adapters said, how the processes ended and the TAP.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::FxHashMap;

use super::Ending;
use super::notes::{Place, Thrown};
use super::output::Output;
use super::timeline::{Scope, ScopeKind, Test, Timeline};

/// What can fail. TAP tells of several tests in one scope, and each of those has its name as the label.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    pub scope: u32,
    pub label: String,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Failure {
    pub test: Test,
    /// `None` if nothing was thrown, as in a hang.
    pub error: Option<String>,
    pub place: Option<Place>,
    /// The runner's timeout in milliseconds, if it has run into that.
    pub timeout: Option<u32>,
    /// Only its first attempt has failed, and the runner has let a later one pass.
    pub has_recovered: bool,
    pub time: u64,
}

/// Collects them while the log is read.
#[derive(Default)]
pub(super) struct Failures {
    of_scopes: FxHashMap<u32, Failure>,
    uncaught: FxHashMap<u32, Thrown>,
    /// The uncaught errors of callbacks that tests have set up, which a runner may blame on the whole file.
    from_tests: FxHashMap<u32, Failure>,
    exits: FxHashMap<u32, i32>,
}

impl Key {
    /// The command as a whole.
    pub const COMMAND: Self = Self::of(0);

    pub const fn of(scope: u32) -> Self {
        Self { scope, label: String::new() }
    }
}

impl Failure {
    fn thrown(Thrown { text, place }: Thrown) -> Self {
        Self { error: Some(text), place, ..Self::default() }
    }

    /// Whether both have one error, but for numbers and the names of temporary files.
    pub fn is_like(&self, other: &Self) -> bool {
        static VARYING: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"/tmp/[^\s'/]*|[0-9][0-9.]*").expect("the pattern is valid"));
        let shape = |failure: &Self| {
            failure
                .error
                .as_ref()
                .map(|it| VARYING.replace_all(it.lines().next().unwrap_or_default(), "#").into_owned())
        };
        shape(self) == shape(other) || (self.place.is_some() && self.place == other.place)
    }
}

impl Failures {
    pub fn note_uncaught(&mut self, loop_name: u32, error: Thrown, test: Option<u32>, time: u64) {
        if let Some(test) = test {
            self.from_tests.entry(test).or_insert_with(|| Failure { time, ..Failure::thrown(error.clone()) });
        }
        self.uncaught.insert(loop_name, error);
    }

    pub fn note_exit(&mut self, loop_name: u32, code: i32) {
        self.exits.insert(loop_name, code);
    }

    pub fn note_start(&mut self, scope: u32) {
        self.of_scopes.entry(scope).and_modify(|earlier_attempt| earlier_attempt.has_recovered = true);
    }

    pub fn note_failure(&mut self, scope: u32, error: Thrown, timeout: Option<u32>, time: u64) {
        let first =
            self.of_scopes.entry(scope).or_insert(Failure { timeout, time, ..Failure::thrown(error) });
        first.has_recovered = false;
    }

    pub fn note_end(&mut self, scope: u32, is_retried: bool) {
        self.of_scopes.entry(scope).and_modify(|failure| failure.has_recovered |= is_retried);
    }

    pub fn conclude(
        mut self,
        timeline: &Timeline,
        ending: Ending,
        output: &Output,
    ) -> BTreeMap<Key, Failure> {
        let scopes = &timeline.scopes;
        // Only a test is sure to have failed in a command that succeeds, as under `|| true`.
        self.of_scopes.retain(|id, _| ending != Ending::Exit(0) || scopes[id].kind == ScopeKind::Test);
        if ending != Ending::Exit(0) {
            self.blame_the_unfinished(timeline, ending);
            self.blame_late_errors(timeline);
        }
        let named = |(id, failure)| (Key::of(id), Failure { test: scopes[&id].test.clone(), ..failure });
        let mut all: BTreeMap<Key, Failure> = self.of_scopes.drain().map(named).collect();
        if ending == Ending::Exit(0) {
            return all;
        }
        let counted: Vec<(&u32, &Scope)> = scopes.iter().filter(|(_, scope)| scope.is_counted).collect();
        let only_process =
            counted.first().filter(|(_, it)| counted.len() == 1 && it.kind == ScopeKind::Process);
        if scopes.values().all(|scope| scope.kind == ScopeKind::Process) {
            for point in &output.tap.failed {
                let is_its_file = |scope: &Scope| {
                    scope
                        .test
                        .file
                        .as_ref()
                        .zip(point.names.first())
                        .is_some_and(|(file, name)| file.ends_with(name.trim_start_matches("./")))
                };
                let of_its_file = counted.iter().find(|(_, scope)| is_its_file(scope));
                let (id, file) =
                    of_its_file.or(only_process).map_or((0, None), |(id, it)| (**id, it.test.file.clone()));
                let names = point.names[usize::from(of_its_file.is_some())..].to_vec();
                // That the file has failed says nothing more.
                let whole = if names.is_empty() {
                    all.get(&Key::of(id)).cloned()
                } else {
                    all.remove(&Key::of(id)).and(None)
                };
                let (error, place) = (Some(point.error.clone()), point.place.clone());
                let test = Test { names, file, ..Test::default() };
                let key = Key { scope: id, label: test.names.join("\n") };
                all.entry(key).or_insert(whole.unwrap_or(Failure {
                    test,
                    error,
                    place,
                    ..Failure::default()
                }));
            }
        }
        if all.values().all(|failure| failure.has_recovered) {
            let (key, test) =
                only_process.map_or((0, Test::default()), |(id, scope)| (**id, scope.test.clone()));
            let thrown = self.uncaught.into_values().next().filter(|_| ending != Ending::Hang);
            all.insert(
                Key::of(key),
                Failure { test, time: u64::MAX, ..thrown.map(Failure::thrown).unwrap_or_default() },
            );
        }
        all
    }

    fn blame_late_errors(&mut self, timeline: &Timeline) {
        let loop_of = |id: &u32| timeline.scopes.get(id).map(|scope| scope.loop_name);
        let is_of_a_file = |id: &&u32| timeline.scopes[*id].kind == ScopeKind::Process;
        let files: Vec<u32> = self.of_scopes.keys().filter(is_of_a_file).copied().collect();
        for (test, failure) in self.from_tests.drain() {
            if let Some(file) = files.iter().find(|file| loop_of(file) == loop_of(&test)) {
                self.of_scopes.remove(file);
                self.of_scopes.entry(test).or_insert(failure);
            }
        }
    }

    /// A process that crashes or hangs fails the tests that were running in it, or else itself.
    fn blame_the_unfinished(&mut self, timeline: &Timeline, ending: Ending) {
        let is_unexplained = self.of_scopes.values().all(|failure| failure.has_recovered);
        for kind in [ScopeKind::Test, ScopeKind::Suite, ScopeKind::Process] {
            let failed = self.of_scopes.iter().filter(|(_, failure)| !failure.has_recovered);
            let explained: Vec<u32> = failed.map(|(id, _)| timeline.scopes[id].loop_name).collect();
            for (&id, scope) in timeline.scopes.iter().filter(|(_, scope)| scope.kind == kind) {
                let exit = self.exits.get(&scope.loop_name).copied();
                let has_crashed = exit.is_some_and(|code| code != 0)
                    || (exit.is_none() && self.uncaught.contains_key(&scope.loop_name));
                let is_blamed = match kind {
                    ScopeKind::Test => {
                        scope.end.is_none() && (has_crashed || is_unexplained || ending == Ending::Hang)
                    }
                    _ if explained.contains(&scope.loop_name) => false,
                    ScopeKind::Suite => scope.end.is_none() && (has_crashed || ending == Ending::Hang),
                    // A tool's own code only passes on that of the tests, and so does a script that starts them.
                    ScopeKind::Process => {
                        let starts_tests = scope.is_counted
                            && !explained.is_empty()
                            && timeline.scopes.values().any(|it| it.kind == ScopeKind::Test);
                        scope.test.file.is_some()
                            && !starts_tests
                            && (has_crashed || (exit.is_none() && ending == Ending::Hang))
                    }
                };
                if is_blamed {
                    let thrown =
                        self.uncaught.get(&scope.loop_name).filter(|_| ending != Ending::Hang).cloned();
                    let failure =
                        Failure { time: u64::MAX, ..thrown.map(Failure::thrown).unwrap_or_default() };
                    self.of_scopes.entry(id).or_insert(failure);
                }
            }
        }
    }
}
