//! Sorts the results of a run: which are news, and which may only follow from another.

use std::rc::Rc;

use super::Pass;
use crate::hunt::inquiry::Case;
use crate::hunt::trial::{Failure, Key, ScopeKind, Trial};

impl Pass<'_> {
    pub(super) fn open_cases(&mut self, trial: &Rc<Trial>) {
        let (calm, scopes) = (self.inquiry.calm, &trial.timeline.scopes);
        let is_new = |key: &Key, cases: &[Case]| {
            !self.settled.contains(key) && cases.iter().all(|case| case.key != *key)
        };
        let own_delays = |key: &Key| trial.delays(|id| id == key.scope || key.scope == Key::COMMAND.scope);
        // What lets a file pass is a delay in one of its tests.
        let helping_delays = |key: &Key| {
            let (own, scope) =
                (own_delays(key), scopes.get(&key.scope).filter(|it| it.kind != ScopeKind::Test));
            scope.map_or(own, |scope| {
                trial.delays(|id| scopes.get(&id).is_some_and(|it| it.loop_name == scope.loop_name))
            })
        };
        for key in self.calm_verdicts.keys().filter(|key| trial.fails(key) == Some(false)) {
            let helping = helping_delays(key);
            // A process that has failed in another way has not passed.
            if is_new(key, &self.cases)
                && !helping.is_empty()
                && (key.label.is_empty() || !trial.failures.contains_key(&Key::of(key.scope)))
            {
                self.cases.push(self.inquiry.open(key.clone(), trial, helping, true, false));
            }
        }
        let is_provoked = |key: &Key, it: &Failure| {
            calm.failures.get(key).is_none_or(|usual| usual.has_recovered && !it.has_recovered)
        };
        let provoked: Vec<_> = trial.failures.iter().filter(|(key, it)| is_provoked(key, it)).collect();
        for &(key, failure) in provoked.iter().filter(|(key, it)| (self.is_wanted)(key, it)) {
            if !is_new(key, &self.cases) {
                continue;
            }
            let (own, scope) = (own_delays(key), scopes.get(&key.scope));
            let is_before = |&(other_key, other): &(&Key, &Failure)| {
                let (Some(scope), Some(other_scope)) = (scope, scopes.get(&other_key.scope)) else {
                    return false;
                };
                let is_cause = match other.time {
                    u64::MAX => {
                        other_scope.loop_name == scope.loop_name
                            && failure.time == u64::MAX
                            && !own_delays(other_key).is_empty()
                            && own.is_empty()
                    }
                    time => scope.may_follow(other_scope, time),
                };
                other_key.scope != key.scope && is_cause
            };
            let may_follow = provoked.iter().any(is_before);
            if !own.is_empty() && self.deferred.get(key).is_none_or(|(case, _)| case.may_be_tried_again()) {
                let earlier = self.deferred.remove(key).map(|(case, _)| case);
                self.cases.push(self.inquiry.open(key.clone(), trial, own, false, may_follow).after(earlier));
                self.quiet_runs = 0;
            } else if own.is_empty() && !may_follow && !self.deferred.contains_key(key) {
                self.deferred.insert(
                    key.clone(),
                    (self.inquiry.open(key.clone(), trial, own, false, false), self.runs),
                );
                self.search.hurry(key.scope);
            }
        }
    }
}
