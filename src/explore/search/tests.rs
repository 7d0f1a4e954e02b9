//! Each shortcut of the search finds what the plain search finds, on generated programs.

use std::time::Duration;

use fastrand::Rng;

use super::*;
use crate::el::vm::Bytecode;
use crate::el::vm::Code;
use crate::event_loop::Profile;
use crate::runtime::Runtime;

fn count() -> u64 {
    std::env::var("EVLOOP_PROGRAMS").map_or(40, |count| count.parse().unwrap())
}

fn prepare(text: &str, random: &mut Rng) -> (Bytecode, Setup) {
    let program =
        Code::new(Runtime::new().compile(&crate::source::script::Script::new("small.el", text)).unwrap());
    let setup = Setup {
        profile: random.choice([Profile::Node24, Profile::Node26]).unwrap(),
        pool_threads: random.usize(1..=4),
        limits: Default::default(),
        search_threads: 1,
        time_limit: Duration::MAX,
        longest_stall_ms: None,
        wanted_output: None,
        interrupt: Default::default(),
    };
    (Bytecode { program, stress: false }, setup)
}

fn results(mut search: Search, program: &Bytecode, setup: &Setup) -> Vec<u64> {
    search.follow_branches(program, setup, u64::MAX, &|_| ()).unwrap();
    assert_eq!(search.gaps, []);
    search.found.keys().copied().collect()
}

/// `callback` is the code of a request's block.
fn request(random: &mut Rng, kinds: &[&str], name: usize, callback: &str) -> String {
    let kind = random.choice(kinds).unwrap();
    let (binding, result) = if kind.starts_with("read") { ("as text", "len(text)") } else { ("", "nil") };
    format!("{kind} {binding} {{ log {name}, {result}; {callback} }} catch {{ log 'no {name}' }}\n")
}

#[test]
fn one_schedule_for_each_order_of_independent_requests_covers_all() {
    let kinds =
        ["read 'LICENSE'", "read 'rustfmt.toml'", "stat 'LICENSE'", "read 'missing'", "append 'new', 'a'"];
    let mut covered = 0;
    for seed in 0..count() {
        let (mut random, mut text) = (Rng::with_seed(seed), "let done = 0\n".to_owned());
        let requests = random.usize(2..=4);
        let last = format!(
            "done += 1; if done == {requests} {{ timeout 0 {{ log 't' }}; immediate {{ log 'i' }} }}"
        );
        for name in 0..requests {
            let rare = ["exit(3)", "immediate { log 'i' }", "throw 1", "stat 'LICENSE' { log 's' }"];
            let usual = random.choice(["", &last, &last, "then { log 'job' }"]).unwrap();
            let callback = if random.u8(..10) == 0 { random.choice(rare).unwrap() } else { usual };
            text += &request(&mut random, &kinds, name, callback);
        }
        let (program, setup) = prepare(&text, &mut random);
        let mut search = Search::new(&setup);
        covered += u64::from(search.try_permutations(&program, &setup, &|_| ()).unwrap());
        assert_eq!(
            results(search, &program, &setup),
            results(Search::new(&setup), &program, &setup),
            "seed {seed}:\n{text}"
        );
    }
    assert!((count() / 5..count()).contains(&covered), "the shortcut covers {covered} of {}", count());
}

#[test]
fn shortcuts_between_system_calls_lose_no_result() {
    let kinds = [
        "read 'rustfmt.toml'",
        "write 'rustfmt.toml', 'ab'",
        "append 'rustfmt.toml', 'c'",
        "remove 'rustfmt.toml'",
    ];
    for seed in 0..count() {
        let mut random = Rng::with_seed(seed);
        let callbacks = [
            "",
            "immediate { log 'i' }",
            "timeout 1 { log 't' }",
            "immediate { unref immediate { log 'u'; unref immediate { log 'v' } } }",
        ];
        let [last, other] = [(); 2].map(|()| random.choice(callbacks).unwrap());
        let inner = request(&mut random, &kinds, 2, last);
        let text = [request(&mut random, &kinds, 0, &inner), request(&mut random, &kinds, 1, other)].concat();
        let (program, setup) = prepare(&text, &mut random);
        let (mut reduced, plain) = (Search::new(&setup), Search::yielding(&setup, false));
        reduced.start_setting_aside();
        assert_eq!(
            results(reduced, &program, &setup),
            results(plain, &program, &setup),
            "seed {seed}:\n{text}"
        );
    }
}
