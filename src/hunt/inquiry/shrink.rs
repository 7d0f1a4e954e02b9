//! Finds the fewest and shortest delays that still change a test's result.
//!
//! It makes no run itself. It goes as far as the answers so far allow, and then gives its next question. So the
//! questions of many tests can share a run.

use crate::hunt::trial::Delays;
use crate::steer::{Choice, MS, US};

/// In the unit of delays.
pub(super) const WHOLE_MS: u32 = (MS / US) as u32;
/// After this many answers, what is left stays.
const MOST_ANSWERS: usize = 60;
/// Of up to this many that are left, each is tried alone at the greatest length.
const MOST_TRIED_ALONE: usize = 6;
/// A length is found to within a millisecond, or this fraction of it.
const PRECISION: u32 = 10;

pub(in crate::hunt) struct Shrinking {
    first: Delays,
    longest: u32,
    /// Whether each has changed the result.
    answers: Vec<(Delays, bool)>,
    /// Lengths at which a delay overtakes a timer, which are likely edges.
    edges: Vec<(Choice, u32)>,
}

/// The delays to try next.
pub(in crate::hunt) struct Question(pub Delays);

impl Shrinking {
    pub fn new(first: Delays, longest: u32, edges: Delays) -> Self {
        Self { first, longest, answers: Vec::new(), edges }
    }

    pub fn first(&self) -> &Delays {
        &self.first
    }

    pub fn answer(&mut self, delays: Delays, has_changed: bool) {
        self.answers.push((delays, has_changed));
    }

    pub fn answer_count(&self) -> usize {
        self.answers.len()
    }

    /// Whether any answer has had the result of the first run.
    pub fn has_repeated(&self) -> bool {
        self.answers.iter().any(|(_, has_changed)| *has_changed)
    }

    /// The least that has changed the result so far.
    pub fn best(&self) -> &Delays {
        self.answers
            .iter()
            .rev()
            .find(|(_, has_changed)| *has_changed)
            .map_or(&self.first, |(delays, _)| delays)
    }

    pub fn result(&self) -> Result<Delays, Question> {
        self.shortest(self.fewest()?)
    }

    fn changes(&self, delays: &Delays) -> Result<bool, Question> {
        let known =
            self.answers.iter().find(|(asked, _)| asked == delays).map(|&(_, has_changed)| has_changed);
        known
            .or((self.answers.len() >= MOST_ANSWERS).then_some(false))
            .ok_or_else(|| Question(delays.clone()))
    }

    /// Zeller's delta debugging: leave out ever smaller parts.
    fn fewest(&self) -> Result<Delays, Question> {
        let (mut delays, mut parts) = (self.first.clone(), 2);
        'reduce: while delays.len() > 1 {
            let size = delays.len().div_ceil(parts);
            for start in (0..delays.len()).step_by(size) {
                let rest = [&delays[..start], &delays[delays.len().min(start + size)..]].concat();
                if self.changes(&rest)? {
                    (delays, parts) = (rest, (parts - 1).max(2));
                    continue 'reduce;
                }
            }
            if size == 1 {
                break;
            }
            parts = (2 * parts).min(delays.len());
        }
        // Several short delays often add up to what one could do.
        for &(choice, _) in delays.iter().rev().take(MOST_TRIED_ALONE).filter(|_| delays.len() > 1) {
            let alone = vec![(choice, self.longest)];
            if choice.kind.has_length() && self.changes(&alone)? {
                return Ok(alone);
            }
        }
        Ok(delays)
    }

    /// To whole milliseconds, by bisection, which tries the edges first.
    fn shortest(&self, mut delays: Delays) -> Result<Delays, Question> {
        for index in 0..delays.len() {
            let choice = delays[index].0;
            if !choice.kind.has_length() {
                continue;
            }
            let own = self.edges.iter().filter(|(of, _)| *of == choice).map(|&(_, us)| us.div_ceil(WHOLE_MS));
            let mut edges: Vec<u32> = own.flat_map(|ms| [ms.saturating_sub(1), ms, ms + 1]).collect();
            edges.extend(edges.is_empty().then_some(1));
            edges.sort_unstable();
            edges.dedup();
            let mut harmless = 0;
            loop {
                let enough = delays[index].1.div_ceil(WHOLE_MS);
                edges.retain(|&ms| harmless < ms && ms < enough);
                if edges.is_empty() && enough - harmless <= (enough / PRECISION).max(1) {
                    break;
                }
                let ms = edges.get(edges.len() / 2).copied().unwrap_or(harmless.midpoint(enough));
                let mut shorter = delays.clone();
                shorter[index].1 = ms * WHOLE_MS;
                if self.changes(&shorter)? { delays = shorter } else { harmless = ms }
            }
        }
        Ok(delays)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::steer::{Kind, Origin};

    fn job(number: u32) -> Choice {
        Choice { origin: Origin { number, ..Origin::default() }, kind: Kind::JobWaits, step: 0 }
    }

    fn shrink(mut shrinking: Shrinking, changes: impl Fn(&dyn Fn(u32) -> u32) -> bool) -> (Delays, usize) {
        loop {
            match shrinking.result() {
                Ok(delays) => return (delays, shrinking.answers.len()),
                Err(Question(delays)) => {
                    let ms = |number| {
                        delays.iter().find(|(it, _)| *it == job(number)).map_or(0, |(_, us)| us / WHOLE_MS)
                    };
                    let has_changed = changes(&ms);
                    shrinking.answer(delays, has_changed);
                }
            }
        }
    }

    #[test]
    fn the_two_that_matter_are_left_and_shortened() {
        let first = (0..16).map(|number| (job(number), 250 * WHOLE_MS)).collect();
        let (delays, _) =
            shrink(Shrinking::new(first, 250 * WHOLE_MS, vec![]), |ms| ms(3) >= 7 && ms(12) >= 1);
        assert_eq!(delays, [(job(3), 7 * WHOLE_MS), (job(12), WHOLE_MS)]);
    }

    #[test]
    fn an_edge_is_found_in_two_runs() {
        let shrinking =
            Shrinking::new(vec![(job(0), 250 * WHOLE_MS)], 250 * WHOLE_MS, vec![(job(0), 99_900)]);
        assert_eq!(shrink(shrinking, |ms| ms(0) >= 100), (vec![(job(0), 100 * WHOLE_MS)], 2));
    }
}
