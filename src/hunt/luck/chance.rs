//! Finds the tests that fail for some numbers from `Math.random`. Each run of a hunt has had a new seed already.

use std::time::Duration;

use super::probes::Probes;
use super::{Lead, Luck};
use crate::hunt::events::Verdict;
use crate::hunt::inquiry::Inquiry;
use crate::hunt::runs::Halt;
use crate::hunt::trial::{Key, Test, Trial};
use crate::hunt::{DEFAULT_RUNS, seeds};
use crate::steer::Plan;

/// The search takes this long at most. It is shorter if only packages draw as they load, which seldom matters.
const SEARCHING_TIME: Duration = Duration::from_secs(60);
const TIME_FOR_PACKAGES: Duration = Duration::from_secs(15);
/// It never takes more than one part in this many of the time that is left.
const SHARE_OF_TIME: u32 = 4;
/// Enough to make each of a test's first two draws unlucky in each way.
const FEWEST_RUNS: u32 = 6;
/// A test that fails for three seeds in four is taken for broken one time in ten.
const OTHER_SEEDS: usize = 8;

fn seeded(seed: u32) -> Plan {
    Plan { seed: Some(seed), ..Plan::by_test([]) }
}

impl Luck<'_> {
    /// Tells whether any test draws.
    pub fn try_seeds(&mut self, tests: &[(u32, Test)]) -> Result<bool, Halt> {
        let Inquiry { runs, calm, command, .. } = self.inquiry;
        let mut drawing = self.readers(tests, &calm.timeline, &calm.timeline.draws);
        drawing.retain(|(id, _)| !calm.failures.contains_key(&Key::of(*id)));
        if drawing.is_empty() {
            return Ok(false);
        }
        let is_of_packages = calm.timeline.draws.iter().all(|draw| draw.loading.is_some());
        let usual_time = if is_of_packages { TIME_FOR_PACKAGES } else { SEARCHING_TIME };
        let (setup, share) = (runs.setup, runs.time_left() / SHARE_OF_TIME);
        let narrowed = self.narrowed(&drawing, &Plan::by_test([]), calm)?;
        let mut searched = Duration::ZERO;
        for way in 0..if setup.makes_all_runs { setup.runs } else { DEFAULT_RUNS } {
            let is_open = drawing.iter().any(|(id, _)| !self.tally.flaky.contains(&Key::of(*id)));
            let has_time =
                setup.makes_all_runs || (searched < share && (way < FEWEST_RUNS || searched < usual_time));
            if !is_open || !has_time || self.tally.is_enough(setup) {
                break;
            }
            runs.tell(format!("seed {}", way + 1));
            let plan = seeded(seeds::unlucky(way));
            let trial = runs.try_luck(narrowed.as_deref().unwrap_or(command), &plan)?;
            searched += trial.real_time;
            let news = self.news_in(&trial);
            let open = self.look_at_the_seed(&trial, &news, usize::MAX);
            let open =
                open.inspect_err(|_| self.leave_unsettled(Verdict::Unsettled, &news, &trial, &plan))?;
            self.leave_unsettled(Verdict::Random, &open, &trial, &plan);
        }
        Ok(true)
    }

    /// Whether the seed of a run is by itself what has failed some tests, on the few narrowest commands.
    /// Gives those for which it is not.
    pub fn look_at_the_seed(
        &mut self,
        first: &Trial,
        keys: &[Key],
        most_commands: usize,
    ) -> Result<Vec<Key>, Halt> {
        let (drawing, mut open): (Vec<Key>, Vec<Key>) =
            keys.iter().cloned().partition(|key| first.seed_for(key).is_some());
        let Some(failing) = first.seed.filter(|_| !drawing.is_empty()).map(seeded) else { return Ok(open) };
        let others = [(); OTHER_SEEDS].map(|()| seeded(seeds::plain()));
        // A test that fails calmly and for every seed is broken. Any other may just be unable to run alone.
        let (calm, mut broken) = (self.inquiry.calm, Vec::new());
        let lead_to = |probes: &Probes, key: &Key| {
            if broken.contains(key) || !probes.fails(key, &failing)? {
                return Ok(None);
            }
            for passing in &others {
                if probes.passes(key, passing)? {
                    return Ok(Some(Lead {
                        failing: failing.clone(),
                        passing: passing.clone(),
                        when: None,
                        remarks: Vec::new(),
                    }));
                }
            }
            broken.extend(calm.failures.contains_key(key).then(|| key.clone()));
            Ok(None)
        };
        let mut commands = self.commands_for(&drawing);
        commands.truncate(most_commands);
        open.extend(self.look_into(first, &drawing, &commands, lead_to)?);
        Ok(open)
    }
}
