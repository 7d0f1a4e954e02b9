//! Judges several cases in one failing run and one control, when time is short. Each is judged by itself afterwards,
//! if time allows.

use super::{Case, Inquiry};
use crate::hunt::events::{Finding, Verdict};
use crate::hunt::explanation::Explanation;
use crate::hunt::runs::Halt;
use crate::hunt::trial::Delays;

impl Inquiry<'_> {
    pub fn judge_together(&self, cases: &mut [Case]) -> Result<(), Halt> {
        let mut cases: Vec<&mut Case> =
            cases.iter_mut().filter(|case| case.can_be_judged_with_others()).collect();
        let own: Vec<Delays> = cases.iter().map(|case| self.with_margin(case.shrinking.best())).collect();
        self.runs.tell("confirming several failures at once");
        let failing = self.runs.run(self.command, &self.explaining(&own.concat()))?;
        let control = self.runs.run(self.command, &self.explaining(&Delays::new()))?;
        for (case, delays) in cases.iter_mut().zip(own) {
            let is_flaky = case.is_shown_by(&failing)
                && control.fails(&case.key) == Some(false)
                && !self.is_too_unlucky(&delays);
            case.joint_verdict = Some(is_flaky);
            if is_flaky {
                let nearest = case.nearest.as_ref().map(|trial| &trial.timeline);
                let explanation = Explanation::new(
                    case.key.scope,
                    &delays,
                    &control.timeline,
                    &failing.timeline,
                    nearest,
                    false,
                );
                let finding = self.runs.finding(Verdict::Race, &case.key, &failing, &delays, self.command);
                self.runs.judge(&case.key, Finding { explanation, replays: (1, 1), ..finding });
            }
        }
        Ok(())
    }
}
