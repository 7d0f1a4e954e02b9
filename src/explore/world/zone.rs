//! All that is known of some readings of the clock: the least that each can be ahead of each other.
//!
//! Invariant: the matrix is closed, so an entry is the tightest bound that follows from all the rest.

const UNBOUNDED: i64 = i64::MIN / 4;

#[derive(Debug, Clone, Default)]
pub(crate) struct Zone {
    /// In rising order.
    readings: Vec<u32>,
    /// Row by row: the row's reading less the column's is at least this.
    least: Vec<i64>,
}

fn sum(first: i64, second: i64) -> i64 {
    if first == UNBOUNDED || second == UNBOUNDED { UNBOUNDED } else { first + second }
}

impl Zone {
    pub fn rank(&self, reading: u32) -> usize {
        self.readings.partition_point(|&other| other < reading)
    }

    /// The least that `first - second` can be.
    pub fn least_gap(&self, first: u32, second: u32) -> i64 {
        self.least[self.rank(first) * self.readings.len() + self.rank(second)]
    }

    /// Adds the latest reading, which is at least each earlier one in `floors` plus its offset.
    pub fn add(&mut self, reading: u32, floors: &[(u32, i64)]) {
        let size = self.readings.len();
        let mut least = Vec::with_capacity((size + 1) * (size + 1));
        for row in self.least.chunks(size.max(1)) {
            least.extend_from_slice(row);
            least.push(UNBOUNDED);
        }
        let start = least.len();
        least.resize(start + size, UNBOUNDED);
        for &(floor, offset) in floors {
            let row = &self.least[self.rank(floor) * size..][..size];
            least[start..]
                .iter_mut()
                .zip(row)
                .for_each(|(gap, &through)| *gap = sum(offset, through).max(*gap));
        }
        least.push(0);
        self.readings.push(reading);
        self.least = least;
    }

    /// Learns that `first - second` is at least `gap`, which must be possible.
    pub fn constrain(&mut self, first: u32, second: u32, gap: i64) {
        let (size, first) = (self.readings.len(), self.rank(first));
        let from_second = self.least[self.rank(second) * size..][..size].to_vec();
        for row in self.least.chunks_mut(size) {
            let to_second = sum(row[first], gap);
            if to_second != UNBOUNDED {
                row.iter_mut()
                    .zip(&from_second)
                    .for_each(|(entry, &rest)| *entry = sum(to_second, rest).max(*entry));
            }
        }
    }

    /// Forgets all other readings. `wanted` is in rising order.
    pub fn keep(&mut self, wanted: &[u32]) {
        if wanted.len() < self.readings.len() {
            let (size, ranks) =
                (self.readings.len(), wanted.iter().map(|&reading| self.rank(reading)).collect::<Vec<_>>());
            self.least = ranks
                .iter()
                .flat_map(|row| ranks.iter().map(move |column| row * size + column))
                .map(|at| self.least[at])
                .collect();
            self.readings = wanted.to_vec();
        }
    }

    pub fn bounds(&self) -> &[i64] {
        &self.least
    }

    /// Whether the bounds `wider` allow every timing that `narrower` do.
    pub fn includes(wider: &[i64], narrower: &[i64]) -> bool {
        wider.iter().zip(narrower).all(|(wide, narrow)| wide <= narrow)
    }
}
