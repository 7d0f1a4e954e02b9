//! For a failure that the test's own delays do not explain: what earlier runs have left, other tests' delays, or chance.

use std::rc::Rc;

use super::{Case, Inquiry, Outcome};
use crate::hunt::events::{Finding, Verdict};
use crate::hunt::runs::Halt;
use crate::hunt::trial::{Delays, Trial};

const TRIES_OF_THE_WHOLE: usize = 2;

impl Inquiry<'_> {
    pub(super) fn widen(&self, mut case: Case) -> Result<Outcome, Halt> {
        let (runs, first) = (self.runs, Rc::clone(&case.first));
        let calm = || runs.run(self.command, &runs.request(&Delays::new()));
        let file_of = |id: u32| first.timeline.scopes.get(&id).and_then(|scope| scope.test.file.as_ref());
        let of_the_file = first.delays(|id| {
            id == case.key.scope || file_of(id).is_some_and(|it| Some(it) == file_of(case.key.scope))
        });
        let all = first.delays(|_| true);
        let likeliest = if of_the_file.is_empty() { all.clone() } else { of_the_file.clone() };
        let judged = |finding| Ok(Outcome::Judged(Box::new(finding)));
        let random = |case: &Case| {
            let (trial, delays) =
                if case.is_inverted { (self.calm, &Delays::new()) } else { (&*first, &likeliest) };
            judged(runs.finding(Verdict::Random, &case.key, trial, delays, self.command))
        };

        runs.tell("running the control");
        let is_usual = |trial: &Trial| trial.fails(&case.key) != Some(!case.is_inverted);
        if !is_usual(&calm()?) {
            let again = calm()?;
            return if is_usual(&again) || case.is_inverted {
                random(&case)
            } else {
                judged(self.stuck(&case, &again, &likeliest))
            };
        } else if case.is_inverted {
            return Ok(Outcome::StillBroken);
        }

        let own = self.tests_of(&case, &Delays::new()).unwrap_or_default();
        let by_file = crate::hunt::narrow::command_for(&self.calm.timeline, &own, false)
            .map(|command| (command, of_the_file));
        let whole = std::iter::repeat_n((self.command.to_vec(), all), TRIES_OF_THE_WHOLE);
        for (command, delays) in by_file.into_iter().chain(whole).filter(|(_, delays)| !delays.is_empty()) {
            runs.tell("trying the delays of other tests");
            let trial = Rc::new(runs.run(&command, &runs.request(&delays))?);
            if trial.fails(&case.key) != Some(true) {
                continue;
            }
            (case.first, case.shrinking) = (trial, self.shrinking_of(delays));
            let shrunk = self.shrink_on(&mut case, &command)?;
            if self.only_follows(&case, &runs.run(&command, &runs.request(&shrunk))?) {
                return Ok(Outcome::Follows);
            }
            return self.confirm(&mut case)?.map_or_else(|| random(&case), judged);
        }
        random(&case)
    }

    /// Whether the same few delays fail another test first.
    fn only_follows(&self, case: &Case, trial: &Trial) -> bool {
        let Some(own) = trial.failures.get(&case.key) else { return false };
        let is_provoked = |key| !self.calm.failures.contains_key(key);
        let has_delays = |scope: u32| !trial.delays(|id| id == scope).is_empty();
        let mut others = trial.failures.iter().filter(|&(key, _)| *key != case.key && is_provoked(key));
        others.any(|(key, other)| {
            other.time <= own.time && has_delays(key.scope) && !has_delays(case.key.scope)
        })
    }

    /// It passed in the first run, and now fails with no delay.
    fn stuck(&self, case: &Case, control: &Trial, delays: &Delays) -> Finding {
        let now = &control.failures[&case.key];
        let left = self.files.new_ones(now.error.as_deref().unwrap_or_default());
        let left = if left.is_empty() {
            "something that an earlier run has left".to_owned()
        } else {
            format!("`{}`", left.join("`, `"))
        };
        let advice = "`--reset COMMAND` clears that before each run.";
        if case.is_shown_by(control) {
            let finding =
                self.runs.finding(Verdict::CannotRunTwice, &case.key, control, &Delays::new(), self.command);
            return Finding { remarks: vec![format!("What is left over: {left}. {advice}")], ..finding };
        }
        let error = now.error.as_deref().and_then(|error| error.lines().next()).unwrap_or("another error");
        let remarks = vec![
            format!("What it has left over stands in the way of a replay: {left}. {advice}"),
            format!("Every run now fails with: {error}"),
        ];
        Finding {
            remarks,
            ..self.runs.finding(Verdict::Unsettled, &case.key, &case.first, delays, self.command)
        }
    }
}
