//! The timer wheel beside a binary heap, on the calls that the loop makes.

#[path = "../src/event_loop/timers/wheel.rs"]
mod wheel;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use wheel::Wheel;

const SIZES: [u32; 3] = [16, 1_000, 100_000];
const LONGEST_DELAY_MS: u64 = 600_000;

// The wheel is private to the crate, so what it takes from its parent module is declared again here.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ListId(u32);

trait Clock {
    type Time;
}

impl Clock for () {
    type Time = u64;
}

trait ListQueue<T>: Default {
    fn insert(&mut self, clock: &mut impl Clock<Time = T>, list: ListId, expiry: T);
    fn remove(&mut self, list: ListId);
    fn first_due(&mut self, clock: &mut impl Clock<Time = T>, now: T) -> Option<ListId>;
    fn earliest(&mut self) -> Option<T>;
}

/// Removes lazily, as users of `BinaryHeap` must: a stale entry is dropped once it reaches the top.
#[derive(Default)]
struct Heap {
    ranked: BinaryHeap<Reverse<(u64, u64, ListId)>>,
    /// The sequence number of each list's live entry, or zero.
    live: Vec<u64>,
    inserted: u64,
}

impl Heap {
    fn first(&mut self) -> Option<(u64, ListId)> {
        loop {
            let &Reverse((expiry, sequence, list)) = self.ranked.peek()?;
            if self.live[list.0 as usize] == sequence {
                return Some((expiry, list));
            }
            self.ranked.pop();
        }
    }
}

impl ListQueue<u64> for Heap {
    fn insert(&mut self, _: &mut impl Clock<Time = u64>, list: ListId, expiry: u64) {
        let index = list.0 as usize;
        if index >= self.live.len() {
            self.live.resize(index + 1, 0);
        }
        self.inserted += 1;
        self.live[index] = self.inserted;
        self.ranked.push(Reverse((expiry, self.inserted, list)));
    }

    fn remove(&mut self, list: ListId) {
        self.live[list.0 as usize] = 0;
    }

    fn first_due(&mut self, _: &mut impl Clock<Time = u64>, now: u64) -> Option<ListId> {
        self.first().filter(|&(expiry, _)| expiry <= now).map(|(_, list)| list)
    }

    fn earliest(&mut self) -> Option<u64> {
        self.first().map(|(expiry, _)| expiry)
    }
}

/// Takes expiries, one for each list, and gives a digest of the queue's answers.
type Workload = fn(&[u64]) -> u64;

fn filled<Q: ListQueue<u64>>(expiries: &[u64]) -> Q {
    let mut queue = Q::default();
    for (&expiry, list) in expiries.iter().zip(0..) {
        queue.insert(&mut (), ListId(list), expiry);
    }
    queue
}

/// Sleeps from each expiry to the next until every list has fired.
fn fire<Q: ListQueue<u64>>(expiries: &[u64]) -> u64 {
    let mut queue = filled::<Q>(expiries);
    let mut digest = 0u64;
    while let Some(now) = queue.earliest() {
        while let Some(list) = queue.first_due(&mut (), now) {
            queue.remove(list);
            digest = digest.wrapping_mul(31).wrapping_add(list.0.into());
        }
    }
    digest
}

/// Cancels every list. Asking for the earliest makes the heap pay for its stale entries.
fn cancel<Q: ListQueue<u64>>(expiries: &[u64]) -> u64 {
    let mut queue = filled::<Q>(expiries);
    let before = queue.earliest();
    for list in 0..expiries.len() as u32 {
        queue.remove(ListId(list));
    }
    assert_eq!(queue.earliest(), None);
    before.unwrap_or(0)
}

fn compare(criterion: &mut Criterion, name: &str, on_wheel: Workload, on_heap: Workload) {
    let mut group = criterion.benchmark_group(name);
    for size in SIZES {
        let mut random = fastrand::Rng::with_seed(1);
        let expiries: Vec<u64> = (0..size).map(|_| random.u64(1..=LONGEST_DELAY_MS)).collect();
        assert_eq!(on_wheel(&expiries), on_heap(&expiries), "the two must do the same work");
        group.throughput(Throughput::Elements(size.into()));
        for (queue, workload) in [("wheel", on_wheel), ("heap", on_heap)] {
            group.bench_function(BenchmarkId::new(queue, size), |bencher| {
                bencher.iter(|| workload(black_box(&expiries)));
            });
        }
    }
    group.finish();
}

fn wheel_beside_heap(criterion: &mut Criterion) {
    compare(criterion, "set-and-fire", fire::<Wheel>, fire::<Heap>);
    compare(criterion, "set-and-cancel", cancel::<Wheel>, cancel::<Heap>);
}

criterion_group!(benches, wheel_beside_heap);
criterion_main!(benches);
