//! Programs that read the clock: only a plain busy wait leaves a proof standing.

use super::Listing;
use crate::support::{Scratch, run};

fn gaps(name: &str, text: &str) -> String {
    Listing::of(&Scratch::named(name, text).program, &[]).0["gaps"].to_string()
}

#[track_caller]
fn check(name: &str, proved: &[&str], unproved: &[(&str, u32)]) {
    for text in proved {
        assert_eq!(gaps(name, text), "[]", "{text}");
    }
    for (text, line) in unproved {
        let gaps = gaps(name, text);
        assert!(gaps.contains(&format!("reads the clock at line {line},")), "{text}\n{gaps}");
    }
}

#[test]
fn only_a_plain_wait_is_proved() {
    let proved = [
        "let began = now()\nwhile now() - began < 15 { }\nlog 1",
        "fn hold(ms) { let end = now() + 2 * ms; while end > now() { } }\nhold(2); timeout 1 { hold(3) }",
    ];
    let unproved = [
        ("log 0\ntimeout 1 { let t = 0; for i in 0..64 { t = now() }; log t }", 2),
        ("let n = 0\nlet end = now() + 3\nwhile now() < end { n += 1 }\nlog n", 2),
        ("let end = now() + 3\nwhile now() < end { }\nlog end", 1),
        ("let end = now() + 3\nwhile now() < end { }\nlog now()", 3),
        ("let end = now() + 3\nwhile now() < end * 2 { }", 1),
        ("while now() < 5 { }", 1),
    ];
    check("program.el", &proved, &unproved);
}

#[test]
fn work_that_reads_the_clock_or_random_numbers_is_not_proved() {
    assert!(
        gaps("program.el", "fn f() { return now() }\nwork f() as t { log t }").contains("reads the clock")
    );
    assert!(gaps("program.el", "fn f() { return random() }\nwork f() as t { log t }").contains("random"));
    assert_eq!(gaps("program.el", "fn f() { busy 3 }\nwork f() { log 1 }"), "[]");
}

#[test]
#[cfg(feature = "javascript")]
fn only_a_plain_wait_of_javascript_is_proved() {
    let proved = [
        "const end = Date.now() + 3; while (Date.now() < end);",
        "function hold(ms) {\n  var began = new Date();\n  do {} while (new Date() - began < ms);\n}\nhold(2); hold(3)",
        "for (const end = performance.now() + Number('2'); performance.now() < end; );",
        "{ const t = Date.now();\nwhile (Date.now() - t < 2) {} }\n{ const t = 1; console.log(t) }",
    ];
    let unproved = [
        ("let n = 0;\nconst end = Date.now() + 3;\nwhile (Date.now() < end) n++;\nconsole.log(n);", 2),
        ("console.log('start');\nsetImmediate(() => {\n  const unused = Date.now();\n});", 3),
        ("let t;\nfor (let i = 0; i < 64; i++) t = Date.now();\nconsole.log(t)", 2),
        ("const end = Date.now() + 3;\nwhile (Date.now() < end);\nconsole.log(end)", 1),
        ("let n = 0;\nconst end = Date.now() + 3;\nwhile ((n++, Date.now()) < end);", 2),
        ("\nconsole.log(performance.timeOrigin)", 2),
        ("\nconsole.log(process.uptime())", 2),
        ("\nconsole.time(); console.timeEnd()", 2),
        (
            "const fs = require('fs'); fs.writeFileSync('new', '');\nconsole.log(fs.statSync('new').mtimeMs)",
            2,
        ),
    ];
    check("program.js", &proved, &unproved);
}

/// Node 26 printed "early" in 4 of 36 runs.
#[test]
#[cfg(feature = "javascript")]
fn a_timer_can_fire_early_by_a_finer_clock() {
    let text = "setTimeout(() => {
                  const start = performance.now();
                  setTimeout(() => console.log(performance.now() - start < 5 ? 'early' : 'on time'), 5);
                }, 1);";
    let program = Scratch::named("program.js", text);
    let listing = Listing::of(&program.program, &[]);
    assert_eq!(listing.outputs(), ["on time\n", "early\n"]);
    let early = &listing.orders()[1];
    assert!(early["causes"][0].as_str().unwrap().contains("the timeout at line 3 fires"), "{early}");
    assert_eq!(run(&program.program, &["--schedule", early["schedule"].as_str().unwrap()]).stdout, "early\n");
    assert_eq!(run(&program.program, &["--schedule", "v2-n26-p4-e0"]).stdout, "early\n");
    let by_seed = |seed: u32| run(&program.program, &["--seed", &seed.to_string()]).stdout;
    assert!(["early\n", "on time\n"].iter().all(|wanted| (1..=60).any(|seed| by_seed(seed) == *wanted)));
}

#[test]
fn a_timer_is_never_more_than_a_millisecond_early() {
    let text = "timeout 1 { let a = now(); timeout 5 { timeout 5 { timeout 5 { log now() - a >= 14 } } } }";
    let program = Scratch::new(text);
    assert_eq!(Listing::of(&program.program, &[]).outputs(), ["true\n"]);
    assert!((1..=30).all(|seed| run(&program.program, &["--seed", &seed.to_string()]).stdout == "true\n"));
}
