//! TimSort, with the comparisons that V8 makes and in its order. A comparator that logs, or that contradicts
//! itself, can tell one algorithm from another.

use rquickjs::{Array, Coerced, Function, Result, Value};

/// Up to this length there is nothing to merge.
const LONGEST_INSERTION: usize = 64;
/// From Node 26, an array that is shorter than this is not searched for a run.
const SHORTEST_WITH_RUNS: usize = 8;
/// A merge starts to gallop when one run has won this many times in a row.
const MIN_GALLOP: usize = 7;

/// Sorts a dense array in place.
pub(super) fn sort<'js>(array: Array<'js>, compare: Function<'js>, inserts_short: bool) -> Result<()> {
    let values: Vec<Value> = array.iter().collect::<Result<_>>()?;
    let is_less = |a: usize, b: usize| Ok(compare.call::<_, Coerced<f64>>((&values[a], &values[b]))?.0 < 0.0);
    let mut sorter = Sorter { items: (0..values.len()).collect(), is_less, min_gallop: MIN_GALLOP };
    if inserts_short && values.len() < SHORTEST_WITH_RUNS {
        (1..values.len()).try_for_each(|next| sorter.insert(0, next))?;
    } else {
        sorter.sort()?;
    }
    sorter.items.iter().enumerate().try_for_each(|(to, &from)| array.set(to, &values[from]))
}

struct Sorter<F> {
    items: Vec<usize>,
    is_less: F,
    min_gallop: usize,
}

impl<F: Fn(usize, usize) -> Result<bool>> Sorter<F> {
    fn sort(&mut self) -> Result<()> {
        let (mut shortest, mut has_rest) = (self.items.len(), false);
        while shortest >= LONGEST_INSERTION {
            (shortest, has_rest) = (shortest / 2, has_rest || shortest % 2 == 1);
        }
        // Where each run that has yet to be merged starts, and then where the last one ends.
        let mut bounds = vec![0];
        while let Some(start) = bounds.last().copied().filter(|&start| start < self.items.len()) {
            let sorted = self.end_of_run(start)?;
            let end = sorted.max(self.items.len().min(start + shortest + usize::from(has_rest)));
            (sorted..end).try_for_each(|next| self.insert(start, next))?;
            bounds.push(end);
            self.collapse(&mut bounds, false)?;
        }
        self.collapse(&mut bounds, true)
    }

    /// A run that falls is turned round.
    fn end_of_run(&mut self, start: usize) -> Result<usize> {
        let falls_at = |at: usize| (self.is_less)(self.items[at], self.items[at - 1]);
        if start + 1 == self.items.len() {
            return Ok(start + 1);
        }
        let (falls, mut end) = (falls_at(start + 1)?, start + 2);
        while end < self.items.len() && falls_at(end)? == falls {
            end += 1;
        }
        if falls {
            self.items[start..end].reverse();
        }
        Ok(end)
    }

    fn insert(&mut self, start: usize, next: usize) -> Result<()> {
        let to = bisect(start, next, |at| Ok(!(self.is_less)(self.items[next], self.items[at])?))?;
        self.items[to..=next].rotate_right(1);
        Ok(())
    }

    /// Merges until each of the last runs is longer than the two after it, or until one is left.
    fn collapse(&mut self, bounds: &mut Vec<usize>, to_one: bool) -> Result<()> {
        while bounds.len() > 2 {
            let last = bounds.len() - 2;
            let length = |back: usize| Some(bounds[last.checked_sub(back)? + 1] - bounds[last - back]);
            let [a, b, c, d] = [3, 2, 1, 0].map(|back| length(back).unwrap_or(usize::MAX));
            let is_unbalanced = to_one || b <= c + d || (a < usize::MAX && a <= b + c);
            if !is_unbalanced && c > d {
                break;
            }
            let second = if is_unbalanced && b < d { last - 1 } else { last };
            self.merge(bounds[second - 1], bounds[second], bounds[second + 1])?;
            bounds.remove(second);
        }
        Ok(())
    }

    /// How many items of `run` belong before `key`. Equal ones do if the run is the first of two.
    fn gallop(&self, key: usize, run: &[usize], is_first: bool, from_end: bool) -> Result<usize> {
        let precedes = |at: usize| {
            if is_first { Ok(!(self.is_less)(key, run[at])?) } else { (self.is_less)(run[at], key) }
        };
        let at = |distance: usize| if from_end { run.len() - 1 - distance } else { distance };
        let (mut passed, mut distance) = (0, 0);
        while distance < run.len() && precedes(at(distance))? != from_end {
            (passed, distance) = (distance + 1, 2 * distance + 1);
        }
        let distance = distance.min(run.len());
        if from_end {
            bisect(run.len() - distance, run.len() - passed, precedes)
        } else {
            bisect(passed, distance, precedes)
        }
    }

    fn merge(&mut self, start: usize, middle: usize, end: usize) -> Result<()> {
        let start = start + self.gallop(self.items[middle], &self.items[start..middle], true, false)?;
        if start == middle {
            return Ok(());
        }
        let end = middle + self.gallop(self.items[middle - 1], &self.items[middle..end], false, true)?;
        if end == middle {
            return Ok(());
        }
        let copy = self.items[start..end].to_vec();
        let (first, second) = copy.split_at(middle - start);
        let mut merge =
            Merge { runs: [first, second], from_end: first.len() > second.len(), taken: Vec::new() };
        let leading = usize::from(!merge.from_end);
        merge.take(leading, 1);
        while !merge.is_decided() {
            self.take_singly(&mut merge)?;
            self.take_in_gallops(&mut merge)?;
        }
        [leading, 1 - leading].into_iter().for_each(|run| merge.take(run, merge.runs[run].len()));
        if merge.from_end {
            merge.taken.reverse();
        }
        self.items[start..end].copy_from_slice(&merge.taken);
        Ok(())
    }

    fn take_singly(&self, merge: &mut Merge<'_>) -> Result<()> {
        let mut wins = [0, 0];
        while !merge.is_decided() && wins[0].max(wins[1]) < self.min_gallop {
            let winner = usize::from((self.is_less)(merge.next(1), merge.next(0))? != merge.from_end);
            merge.take(winner, 1);
            (wins[winner], wins[1 - winner]) = (wins[winner] + 1, 0);
        }
        Ok(())
    }

    fn take_in_gallops(&mut self, merge: &mut Merge<'_>) -> Result<()> {
        let mut longest = MIN_GALLOP;
        self.min_gallop += usize::from(!merge.is_decided());
        while !merge.is_decided() && longest >= MIN_GALLOP {
            (self.min_gallop, longest) = (self.min_gallop.saturating_sub(1).max(1), 0);
            for run in [0, 1] {
                let before = self.gallop(merge.next(1 - run), merge.runs[run], run == 0, merge.from_end)?;
                let count = if merge.from_end { merge.runs[run].len() - before } else { before };
                merge.take(run, count);
                longest = longest.max(count);
                merge.take(1 - run, usize::from(!merge.is_decided()));
                if merge.is_decided() {
                    return Ok(());
                }
            }
        }
        self.min_gallop += usize::from(!merge.is_decided());
        Ok(())
    }
}

/// Two runs, of which the first is known to hold the greatest item and the second the least.
struct Merge<'a> {
    runs: [&'a [usize]; 2],
    from_end: bool,
    taken: Vec<usize>,
}

impl Merge<'_> {
    fn next(&self, run: usize) -> usize {
        self.runs[run][if self.from_end { self.runs[run].len() - 1 } else { 0 }]
    }

    fn take(&mut self, run: usize, count: usize) {
        for _ in 0..count {
            self.taken.push(self.next(run));
            let items = self.runs[run];
            self.runs[run] = if self.from_end { &items[..items.len() - 1] } else { &items[1..] };
        }
    }

    /// What is left needs no comparison.
    fn is_decided(&self) -> bool {
        let trailing = usize::from(self.from_end);
        self.runs[trailing].len() <= 1 || self.runs[1 - trailing].is_empty()
    }
}

/// The first index from `low` to `high` that does not precede.
fn bisect(mut low: usize, mut high: usize, precedes: impl Fn(usize) -> Result<bool>) -> Result<usize> {
    while low < high {
        let middle = low.midpoint(high);
        if precedes(middle)? { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}
