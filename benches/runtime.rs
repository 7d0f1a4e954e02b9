//! Dispatch, each queue and the pool, through the public API.
//!
//! A measurement is a whole run, compiling included, so each program repeats its work many times.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use evloop::Runtime;

/// Each program adds one to `done` for every unit of work, and must do `count` of them.
type Program = (&'static str, &'static str);

const DISPATCH: &[Program] = &[
    ("arithmetic", "let x = 1; for i in 0..count { x = (x * 3 + i) % 1000; done += 1 }"),
    ("calls", "fn next(n) { return n + 1 }; for i in 0..count { done = next(done) }"),
    ("closures", "for i in 0..count { let next = fn() { return i + 1 }; done = next() }"),
    ("lists", "let items = [0, 1]; for i in 0..count { items[0] = i; done = items[0] + items[1] }"),
    ("fields", "let r = {a: 0, b: 1}; for i in 0..count { r.a = i; done = r.a + r.b }"),
];

const QUEUES: &[Program] = &[
    ("ticks", "fn step() { done += 1; if done < count { tick { step() } } }; step()"),
    ("promise-jobs", "let p = resolve(0); for i in 0..count { p = p.then { done += 1 } }"),
    ("awaits", "async fn task() { for i in 0..count { await i; done += 1 } }; task()"),
    ("immediates-in-one-turn", "for i in 0..count { immediate { done += 1 } }"),
    ("immediates-one-a-turn", "fn step() { done += 1; if done < count { immediate { step() } } }; step()"),
    ("timers-fired", "for i in 0..count { timeout 1 + i % 1000 { done += 1 } }"),
    (
        "timers-cancelled",
        "for i in 0..count { let t = timeout 1 + i % 1000 { done = 0 }; cancel t; done += 1 }",
    ),
];

/// On the default profile a small read is one round trip.
const READER: &str = r#"
    let started = 0
    fn next() {
      if started == count { return }
      started += 1
      read "benches/programs/kilobyte.txt" { done += 1; next() }
    }
"#;

const POOL: &[Program] = &[("one-at-a-time", "next()"), ("64-in-flight", "for i in 0..64 { next() }")];

fn measure(
    criterion: &mut Criterion,
    name: &str,
    runtime: fn() -> Runtime,
    count: u64,
    prelude: &str,
    programs: &[Program],
) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(count));
    for (name, body) in programs {
        let text = format!(
            "let count = {count}; let done = 0; on exit {{ if done != count {{ exitCode(1) }} }}
            {prelude}
            {body}"
        );
        group.bench_function(*name, |bencher| {
            bencher.iter(|| {
                let outcome = runtime().run("bench.el", &text).expect("the program compiles");
                assert_eq!(outcome.exit_code, 0, "{name} did not do its work");
            });
        });
    }
    group.finish();
}

fn programs(criterion: &mut Criterion) {
    // Simulated, so that no time goes to sleeping.
    let simulated = || Runtime::new().simulated();
    measure(criterion, "dispatch", simulated, 1_000_000, "", DISPATCH);
    measure(criterion, "queues", simulated, 100_000, "", QUEUES);
    measure(criterion, "pool", Runtime::new, 2_000, READER, POOL);
}

criterion_group!(benches, programs);
criterion_main!(benches);
