//! Judges several cases beside one control, when time is short. Each is judged by itself afterwards, if time allows.

use rustc_hash::FxHashSet;

use super::{Case, Inquiry};
use crate::hunt::events::{Finding, Verdict};
use crate::hunt::explanation::Explanation;
use crate::hunt::runs::Halt;
use crate::hunt::trial::{Delays, Trial};

impl Inquiry<'_> {
    pub fn judge_together(&self, cases: &mut [Case]) -> Result<(), Halt> {
        self.runs.tell("confirming several failures at once");
        let control = self.runs.run(self.command, &self.explaining(&Delays::new()))?;
        let mut open: Vec<&mut Case> = cases.iter_mut().filter(|it| it.can_be_judged_with_others()).collect();
        while !open.is_empty() {
            // A test that fails can leave work behind in its loop, without which the next one's token would pass.
            let mut loops = FxHashSet::default();
            let now: Vec<&mut Case> = open.extract_if(.., |case| loops.insert(self.loop_of(case))).collect();
            let own: Vec<Delays> = now.iter().map(|case| self.with_margin(case.shrinking.best())).collect();
            let failing = self.runs.run(self.command, &self.explaining(&own.concat()))?;
            for (case, delays) in now.into_iter().zip(own) {
                if !case.is_shown_by(&failing) && case.shrinking.best() != case.shrinking.first() {
                    (case.shrinking, case.nearest) =
                        (self.shrinking_of(case.shrinking.first().clone()), None);
                    open.push(case);
                } else {
                    self.judge_one(case, &delays, &control, &failing);
                }
            }
        }
        Ok(())
    }

    pub fn loop_of(&self, case: &Case) -> Option<u32> {
        self.calm.timeline.scopes.get(&case.key.scope).map(|scope| scope.loop_name)
    }

    fn judge_one(&self, case: &mut Case, delays: &Delays, control: &Trial, failing: &Trial) {
        let is_flaky =
            case.is_shown_by(failing) && case.is_as_usual_in(control) && !self.is_too_unlucky(delays);
        case.joint_verdict = Some(is_flaky);
        if is_flaky {
            let nearest = case.nearest.as_ref().map(|trial| &trial.timeline);
            let explanation = Explanation::new(
                case.key.scope,
                delays,
                &control.timeline,
                &failing.timeline,
                nearest,
                false,
            );
            let finding = self.runs.finding(Verdict::Race, &case.key, failing, delays, self.command);
            self.runs.judge(&case.key, Finding { explanation, replays: (1, 1), ..finding });
        }
    }
}
