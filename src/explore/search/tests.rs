//! The reduced search finds what the plain search finds, on generated programs.

use std::time::Duration;

use fastrand::Rng;

use super::*;
use crate::el::vm::Bytecode;
use crate::el::vm::Code;
use crate::event_loop::Profile;
use crate::explore::{orders, replay_with_journal};
use crate::runtime::Runtime;

fn count() -> u64 {
    std::env::var("EVLOOP_PROGRAMS").map_or(60, |count| count.parse().unwrap())
}

fn prepare(text: &str, random: &mut Rng) -> (Bytecode, Setup) {
    let program =
        Code::new(Runtime::new().compile(&crate::source::script::Script::new("small.el", text)).unwrap());
    let setup = Setup {
        profile: random.choice([Profile::Node18, Profile::Node24, Profile::Node24, Profile::Node26]).unwrap(),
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

/// The plain search gives up after this many.
const MOST_SCHEDULES: u64 = 150_000;

/// Compares the two on programs from `generate`. Gives how many schedules each took in all.
fn compare(generate: impl Fn(&mut Rng) -> String) -> (u64, u64) {
    let (mut compared, mut schedules) = (0, (0, 0));
    for seed in 0..count() {
        let mut random = Rng::with_seed(seed);
        let text = generate(&mut random);
        let (program, setup) = prepare(&text, &mut random);
        let mut origin = Search::new(&setup).origin;
        origin.world().yields_after_calls = seed % 2 == 0;
        let (mut plain, mut reduced) = (Search::from(origin), Search::new(&setup));
        plain.follow_branches(&program, &setup, MOST_SCHEDULES, &|_| ()).unwrap();
        if !plain.queue.is_empty() {
            continue;
        }
        reduced.run_reduced(&program, &setup, &|_| ()).unwrap();
        let case = format!("seed {seed}, Node {}, {} threads:\n{text}", setup.profile, setup.pool_threads);
        assert!(
            reduced.found.keys().eq(plain.found.keys()),
            "{} of {}, {case}",
            reduced.found.len(),
            plain.found.len()
        );
        assert_eq!(reduced.gaps.is_empty(), plain.gaps.is_empty(), "{case}");
        check_tokens(take(&mut reduced.found), &program, &setup, &case);
        compared += 1;
        schedules = (schedules.0 + plain.schedules, schedules.1 + reduced.schedules);
    }
    assert!(compared * 10 >= count() * 8, "the plain search ended on only {compared} of {}", count());
    schedules
}

/// A replay knows nothing of the reduction, and has a pool of the real size.
fn check_tokens(found: BTreeMap<u64, Found>, program: &Bytecode, setup: &Setup, case: &str) {
    let mut actor = Actor::new(program, setup);
    let followed = found.into_values().take(50).map(|found| orders::order_of(found, &mut actor, setup));
    for order in
        orders::beside_the_usual(followed.map(|order| order.unwrap().unwrap()).collect(), None, setup)
    {
        let replay = replay_with_journal(program, &order.token, setup.limits).unwrap();
        assert_eq!(replay.outcome, order.outcome, "{}, {case}", order.token);
    }
}

/// `callback` is the code of a request's block, in which `NAME` stands for its name.
fn request(random: &mut Rng, kinds: &[&str], name: usize, callback: &str) -> String {
    let kind = random.choice(kinds).unwrap();
    let (binding, result) = if kind.starts_with("read") { ("as text", "len(text)") } else { ("", "0") };
    let callback = callback.replace("RESULT", result);
    format!("{kind} {binding} {{ {callback} }} catch {{ log 'no NAME' }}\n")
        .replace("NAME", &name.to_string())
}

const UNRELATED: [&str; 6] = [
    "read 'LICENSE'",
    "read 'LICENSE'",
    "read 'rustfmt.toml'",
    "stat 'LICENSE'",
    "read 'missing'",
    "append 'newNAME', 'a'",
];
const ON_ONE_FILE: [&str; 5] = [
    "read 'rustfmt.toml'",
    "write 'rustfmt.toml', 'ab'",
    "append './rustfmt.toml', 'c'",
    "remove 'rustfmt.toml'",
    "read 'LICENSE'",
];
/// What a callback or the main script may set going beside the requests.
const OTHER_WORK: [&str; 13] = [
    "immediate { log 'i' }",
    "immediate { log 'i'; immediate { log 'j'; immediate { log 'k' } } }",
    "timeout 1 { log 't' }",
    "timeout 2 { log 'u'; immediate { log 'v' } }",
    "timeout 1 { log 'a'; immediate { log 'b' } }; timeout 3 { log 'c' }; busy 2",
    "unref timeout 1 { log 'w' }",
    "immediate { unref immediate { log 'x'; unref immediate { log 'y' } } }",
    "then { log 'job' }",
    "stat 'LICENSE' { log 's' }",
    "readFile('rustfmt.toml').then as text { log len(text) }",
    "on uncaughtException { log 'caught' }; immediate { tick { log 'left' }; throw 1 }",
    "timeout 1 { exit(3) }",
    "timeout 1 { throw 1 }",
];

fn other_work(random: &mut Rng, one_in: u8) -> &'static str {
    if random.u8(..one_in) == 0 { random.choice(OTHER_WORK).unwrap() } else { "" }
}

#[test]
fn unrelated_requests_lose_no_order() {
    let (plain, reduced) = compare(|random| {
        let block = |random: &mut Rng, name| {
            let callback = format!("log NAME, RESULT; {}", other_work(random, 6));
            request(random, &UNRELATED, name, &callback)
        };
        let requests: String = (0..random.usize(2..=4)).map(|name| block(random, name)).collect();
        let text = format!("{requests}{}", other_work(random, 2));
        if random.u8(..4) == 0 { format!("timeout 1 {{ {text} }}") } else { text }
    });
    assert!(reduced < plain, "{reduced} schedules against {plain}");
}

#[test]
fn requests_on_one_file_lose_no_order() {
    compare(|random| {
        let [last, other] = [(); 2].map(|()| format!("log NAME, RESULT; {}", other_work(random, 3)));
        let inner = request(random, &ON_ONE_FILE, 2, &last);
        let first = if random.bool() { inner } else { format!("log NAME, RESULT; {inner}") };
        [request(random, &ON_ONE_FILE, 0, &first), request(random, &ON_ONE_FILE, 1, &other)].concat()
    });
}

#[test]
fn orders_that_leave_different_states_are_kept_apart() {
    let changes = [
        "total += RESULT",
        "total += 1",
        "total = total * 2 + NAME",
        "last = 'by ' + NAME",
        "push(list, NAME)",
        "record['n' + NAME] = total",
        "record.box = box; box = [NAME]",
        "box[0] = NAME",
        "cancel deadline",
        "refresh deadline",
        "unref deadline",
        "let seen = total; immediate { last = seen }",
        "let seen = total; stat 'LICENSE' { total += seen }",
        "let seen = total; work twice(seen) as result { total += result }",
        "first.resolve(NAME)",
        "count(); last = count()",
    ];
    let (plain, reduced) = compare(|random| {
        let block = |random: &mut Rng, name| {
            let change = random.choice(changes).unwrap();
            request(random, &["stat 'LICENSE'", "stat 'LICENSE'", "read 'LICENSE'"], name, change)
        };
        let requests: String = (0..random.usize(3..=4)).map(|name| block(random, name)).collect();
        let deadline = if requests.contains("deadline") { "timeout 5 { last = total }" } else { "nil" };
        let body = format!(
            "let total = 0; let last; let list = []; let record = {{}}; let box = [0]; let first = deferred()\n\
             fn counter() {{ let calls = 0; return fn() {{ calls += 1; return calls }} }}\n\
             let count = counter(); let deadline = {deadline}\n\
             first.promise.then as name {{ total += name }}\n\
             on exit {{ log total, last, list, record, box }}\n{requests}"
        );
        let body = if random.bool() { body } else { format!("fn main() {{\n{body}}}\nmain()") };
        format!("fn twice(n) {{ return 2 * n }}\n{body}")
    });
    assert!(reduced < plain, "{reduced} schedules against {plain}");
}

#[test]
fn requests_beside_sockets_lose_no_order() {
    compare(|random| {
        let callback = format!("log NAME; {}", other_work(random, 4));
        let requests: String =
            (0..random.usize(1..=2)).map(|name| request(random, &UNRELATED, name, &callback)).collect();
        let (early, late) = if random.bool() { (&*requests, "") } else { ("", &*requests) };
        format!(
            "let server = listen 0 as peer {{ log 'accepted'; close(server); destroy(peer) }}\n\
             on server.listening {{ connect server.port as socket {{ log 'connected'; destroy(socket); {late} }} }}\n\
             {early}"
        )
    });
}

#[test]
fn a_result_can_follow_a_socket_in_one_poll_beside_an_inner_trip() {
    compare(|random| {
        let requests = format!("stat 'LICENSE' {{ log 's' }}\n{}", request(random, &UNRELATED[..3], 0, ""));
        format!(
            "let server = listen 0 as peer {{\n\
               on peer.data {{ log 'data'; immediate {{ log 'i' }}; close(server); destroy(peer) }}\n\
             }}\n\
             fn send(socket) {{ write socket, 'a' {{ end(socket) }}; immediate {{ log 't' }}; {requests} }}\n\
             on server.listening {{ connect server.port as socket {{ immediate {{ send(socket) }} }} }}"
        )
    });
}

#[test]
fn a_late_trip_still_keeps_the_loop_from_oversleeping() {
    compare(|random| {
        let slow = "timeout 12 { log 'c' }; timeout 10 { log 'a'; immediate { log 'b' } }; busy 6";
        let later = format!(
            "fn later(left) {{ if left > 0 {{ immediate {{ later(left - 1) }} }} else {{ timeout 1 {{ {slow} }} }} }}"
        );
        format!("{later}\n{}later(4)", request(random, &UNRELATED, 0, "log 'done'"))
    });
}

#[test]
fn a_late_trip_still_wakes_the_loop_for_an_unreferenced_immediate() {
    compare(|random| {
        let count = "fn count(left) { if left > 0 { unref immediate { log left; count(left - 1) } } }";
        let counter = request(random, &UNRELATED, 1, "count(7)");
        format!("{count}\n{}{counter}", request(random, &UNRELATED, 0, "log 'done'"))
    });
}

#[test]
fn an_order_that_never_ends_is_not_taken_for_a_known_state() {
    let text = "let beat\nstat 'LICENSE' { beat = interval 1 { } }\nstat 'LICENSE' { cancel beat }";
    let (program, mut setup) = prepare(text, &mut Rng::with_seed(0));
    (setup.pool_threads, setup.limits.steps) = (4, 5000);
    let mut search = Search::new(&setup);
    search.start_again();
    search.follow_branches(&program, &setup, 2000, &|_| ()).unwrap();
    assert!(search.gaps.contains(&Gap::Cut) || !search.queue.is_empty());
}
