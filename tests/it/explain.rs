//! `evloop explain` and `evloop why`. `tests/viewer` drives the page.

mod rejections;
mod waits;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{
    Outcome, Scratch, assert_none, evloop, files_in, folder_of, outcome_of, project_path, run, stem_of,
    text_of,
};

const COLUMNS: usize = 80;
const RACE: &str = "timeout 0 { log 'timeout' }\nimmediate { log 'immediate' }";

fn call(command: &str, program: &Path, options: &[&str]) -> Outcome {
    let mut evloop = evloop();
    evloop.env("COLUMNS", COLUMNS.to_string()).current_dir(folder_of(program));
    outcome_of(evloop.arg(command).arg(program.file_name().unwrap()).args(options))
}

fn printed(command: &str, program: &Path, options: &[&str]) -> String {
    let outcome = call(command, program, options);
    assert_eq!(outcome.exit, Some(0), "{}: {outcome:?}", program.display());
    outcome.stdout
}

fn trace(program: &Path, options: &[&str]) -> Value {
    serde_json::from_str(&printed("explain", program, &[&["--json"], options].concat())).unwrap()
}

fn steps(trace: &Value) -> impl Iterator<Item = &Value> {
    trace["steps"].as_array().unwrap().iter()
}

fn stdout_of(trace: &Value) -> String {
    steps(trace).map(|step| step["stdout"].as_str().unwrap()).collect()
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The table of each case, and `why` for two of its lines.
fn lessons(set: &str, cases: &[(&str, &str, &str)]) -> String {
    let lesson = |&(name, first, second): &(&str, &str, &str)| {
        let case = project_path(&format!("tests/cases/{set}/{name}"));
        let table = printed("explain", &case, &[]);
        let mut own_lines = table.lines().filter(|line| !line.starts_with("      !"));
        assert!(own_lines.all(|line| line.chars().count() <= COLUMNS), "{table}");
        let why = printed("why", &case, &[first, second, "--time-limit", "100"]);
        format!("$ evloop explain {name}\n{table}\n$ evloop why {name} '{first}' '{second}'\n{why}\n")
    };
    cases.iter().map(lesson).collect()
}

#[test]
fn seeds() {
    let cases = [
        ("immediate-against-read.el", "read", "immediate"),
        ("immediate-first-after-read.el", "timeout", "immediate"),
        ("immediate-races-timeout.el", "timeout", "immediate"),
        ("microtasks-between-timers.el", "promise1", "timer2"),
        ("ticks-before-promises.el", "nextTick2", "nextTick3"),
        ("timeout-races-immediate.el", "timeout", "immediate"),
    ];
    insta::assert_snapshot!(lessons("seeds", &cases));
}

#[test]
fn field_cases() {
    let cases = [
        ("immediate-splits-equal-timers.el", "table", "cups"),
        ("loop-variable-in-timers.el", "#1", "#2"),
        ("race-loser-keeps-running.el", "kitchen", "loaf"),
        ("server-close-before-immediate.el", "desk closed", "lights"),
        ("shorter-delay-set-later.el", "east", "north"),
        ("unref-immediate-at-the-end.el", "lap 2", "exit"),
    ];
    insta::assert_snapshot!(lessons("field", &cases));
}

#[cfg(feature = "javascript")]
#[test]
fn field_cases_in_javascript() {
    let cases = [
        ("every-queue-interview.js", "hush", "overture"),
        ("lost-update-across-await.js", "gold", "in turn"),
        ("module-promises-before-ticks.mjs", "air hall", "#3"),
        ("resolving-with-a-promise.js", "unboxed", "step 3"),
    ];
    insta::assert_snapshot!(lessons("field", &cases));
}

#[test]
fn a_trace_prints_what_a_run_prints() {
    let extensions: &[&str] =
        if cfg!(feature = "javascript") { &["el", "js", "cjs", "mjs"] } else { &["el"] };
    let recordings = ["seeds", "rules", "field"].map(|set| files_in(&format!("tests/cases/{set}"), "json"));
    let twins =
        recordings.iter().flatten().flat_map(|file| extensions.iter().map(|end| file.with_extension(end)));
    let cases: Vec<PathBuf> = twins.filter(|case| case.exists()).collect();
    assert!(cases.len() > 50);
    let mut complaints = Vec::new();
    for (case, node) in cases.iter().flat_map(|case| [(case, "18"), (case, "26")]) {
        let (traced, ran) = (trace(case, &["--node", node]), run(case, &["--virtual", "--node", node]));
        if stdout_of(&traced) != ran.stdout || traced["exit"] != json!(ran.exit) {
            complaints.push(format!("{} on {node}: {ran:?}traced: {}", case.display(), stdout_of(&traced)));
        }
    }
    assert_none(&complaints);
}

#[test]
fn json_has_the_documented_keys() {
    let scratch = Scratch::new("let p = sleep(5)\n\np.then { log 'late' }");
    let mut trace = trace(&scratch.program, &["--node", "22"]);
    assert_eq!([&trace["version"], &trace["node"], &trace["exit"]], [1, 22, 0]);
    assert_eq!((&trace["files"], &trace["cut"]), (&json!(["program.el"]), &json!(false)));
    let manual = text_of(&project_path("docs/explain.md"));
    for key in [&trace, &trace["steps"][0]].into_iter().flat_map(|object| object.as_object().unwrap().keys())
    {
        assert!(manual.contains(&format!("`{key}`")), "{key} is not documented");
    }
    let job = trace["steps"][2].take();
    assert_eq!([&job["queue"], &job["phase"], &job["stdout"]], ["promise", "timers", "late\n"]);
    assert_eq!((&job["queued_by"], &job["queued_at"]), (&json!(2), &json!({ "file": 0, "line": 3 })));
}

/// The line of each promise job, and the line that it was set at.
fn job_lines(name: &str, text: &str) -> Vec<[u64; 2]> {
    let trace = trace(&Scratch::named(name, text).program, &[]);
    let lines = |step: &Value| ["at", "queued_at"].map(|key| step[key]["line"].as_u64().unwrap_or(0));
    steps(&trace).filter(|step| step["queue"] == "promise").map(lines).collect()
}

#[test]
fn hidden_jobs_have_the_line_that_causes_them() {
    for (text, jobs) in [
        ("\n\np.finally { }", 4),
        ("\n\np.then { return p }", 3),
        ("async fn f() {\n\n  return p\n}\nf()", 2),
        ("timeout 1 {\n\n  p.then { }\n}", 1),
    ] {
        assert_eq!(job_lines("a.el", &format!("let p = resolve(1)\n{text}")), vec![[4, 4]; jobs], "{text}");
    }
}

#[cfg(feature = "javascript")]
#[test]
fn javascript_jobs_have_the_line_that_attached_them() {
    let start = "const p = Promise.resolve();\n";
    assert_eq!(job_lines("a.js", &format!("{start}p.finally(() => {{}});")), [[2, 2]; 4]);
    assert_eq!(
        job_lines("a.js", &format!("{start}setTimeout(() => {{\np.then(f); }});\nfunction f() {{}}")),
        [[4, 3]]
    );
    let module = printed("explain", &Scratch::named("a.mjs", "console.log(1)").program, &[]);
    assert!(module.contains("Node noting the module's") && !module.contains('?'), "{module}");
}

#[test]
fn the_token_of_a_counter_example_reverses_the_lines() {
    let scratch = Scratch::new(RACE);
    assert_eq!(stdout_of(&trace(&scratch.program, &[])), "immediate\ntimeout\n");
    let answer = printed("why", &scratch.program, &["#1", "#2"]);
    let schedule = ["--schedule", answer.split_whitespace().last().unwrap()];
    assert_eq!(stdout_of(&trace(&scratch.program, &schedule)), "timeout\nimmediate\n");
    let other = unwrapped(&printed("why", &scratch.program, &[&["imm", "time"], &schedule[..]].concat()));
    assert!(other.starts_with("\"timeout\" comes before") && other.contains("already due"), "{other}");
}

#[test]
fn why_names_the_deciding_rule() {
    for (text, node, rule) in [
        ("log 'a'; log 'b'", "26", "Both are printed by the main script"),
        ("then { log 'b' }; tick { log 'a' }", "26", "all ticks run before any promise job"),
        ("then { tick { log 'b' }; then { log 'a' } }", "26", "Once promise jobs have started"),
        ("immediate { tick { log 'b' } }\nimmediate { log 'a' }", "10", "That changed in Node 11"),
        ("immediate { timeout 0 { log 'b' } }\nimmediate { log 'a' }", "26", "set during the check phase"),
        ("read 'example.txt' { log 'b' }\nimmediate { log 'a' }", "22", "four round trips"),
        ("timeout 5 { log 'a' }\ntimeout 5 { log 'b' }", "26", "Timers of the same delay"),
        ("timeout 9 { log 'b' }\ntimeout 5 { log 'a' }", "26", "Node keeps a list for each delay"),
        ("timeout 1 { timeout 0 { log 'b' }; immediate { log 'a' } }", "26", "set during the timers phase"),
        (
            "on uncaughtException { }\nimmediate { tick { log 'b' }; throw 1 }\nimmediate { log 'a' }",
            "26",
            "made Node skip",
        ),
        ("log 'a'; timeout 1 + random() { log 'b' }", "26", "did not settle"),
    ] {
        let answer = unwrapped(&printed("why", &Scratch::new(text).program, &["a", "b", "--node", node]));
        assert!(answer.contains(rule), "{text}: {answer}");
    }
}

#[test]
fn an_ambiguous_or_absent_line_gets_the_candidates() {
    let scratch = Scratch::new("log 'tea 1'; log 'tea 2'; log 'milk'");
    for (lines, complaint) in [
        (["tea", "milk"], "2 lines of the output have \"tea\". Name one by its number: #1 tea 1 #2 tea 2"),
        (["sugar", "milk"], "has \"sugar\". These are its lines: #1 tea 1 #2 tea 2 #3 milk"),
        (["#4", "milk"], "no line of the output has \"#4\""),
        (["#3", "milk"], "both name line #3"),
    ] {
        let outcome = call("why", &scratch.program, &lines);
        assert!(outcome.exit == Some(2) && unwrapped(&outcome.stderr).contains(complaint), "{outcome:?}");
    }
}

#[test]
fn the_summary_says_what_held_the_loop_and_what_never_ran() {
    let scratch = Scratch::new(
        "timeout 50 { }
         cancel(timeout 900 { })
         unref(timeout 800 { })
         async fn stuck() { await race([]) }
         stuck()
         timeout 10 { }",
    );
    let trace = trace(&scratch.program, &[]);
    assert!(trace["kept_alive"].as_str().unwrap().starts_with("the `timeout` block at line 1, for "));
    let expected = [
        "the `timeout` block at line 2: cancelled by the main script",
        "the `timeout` block at line 3: unreferenced, so the process did not wait for it",
        "fn stuck after `await` at line 4: the promise of the `race` at line 4 never settled",
    ];
    assert_eq!(trace["never_ran"], json!(expected));
}

#[test]
fn sockets_show_every_phase() {
    let trace = trace(&project_path("examples/every-phase.el"), &[]);
    let speaking: Vec<_> = steps(&trace).filter(|step| step["stdout"] != "").collect();
    assert_eq!(speaking.len(), 5);
    for step in speaking {
        assert!(step["stdout"].as_str().unwrap().starts_with(step["phase"].as_str().unwrap()), "{step}");
    }
}

#[test]
fn an_uncaught_error_is_in_its_step() {
    let scratch = Scratch::new("immediate { log 'a'; throw 'trouble' }\ntimeout 99 { }");
    let trace = trace(&scratch.program, &[]);
    assert_eq!(trace["exit"], 1);
    assert!(trace["steps"][1]["stderr"].as_str().unwrap().contains("trouble"), "{trace}");
    assert_eq!(trace["never_ran"][0], "the `timeout` block at line 2: still waiting when the process ended");
}

#[test]
fn an_endless_program_is_cut_and_says_so() {
    for text in ["interval 1 { log 'x' }", "fn again() { tick { again() } }\nagain()"] {
        let scratch = Scratch::new(text);
        let trace = trace(&scratch.program, &["--max-trace", "50"]);
        assert_eq!((steps(&trace).count(), &trace["cut"], &trace["exit"]), (50, &json!(true), &Value::Null));
        assert!(printed("explain", &scratch.program, &["--max-trace", "50"]).contains("cut here, after 50"));
        let saved = call("explain", &scratch.program, &["--html", "page.html"]);
        assert!(saved.exit == Some(0) && saved.stderr.contains("cut after 200"), "{saved:?}");
    }
}

#[test]
fn a_callback_that_never_returns_ends_at_the_step_limit() {
    let trace = trace(&Scratch::new("log 'a'\nwhile true { }").program, &["--max-steps", "100000"]);
    assert_eq!((&trace["exit"], stdout_of(&trace)), (&json!(1), "a\n".to_owned()));
    assert!(trace["steps"][0]["stderr"].as_str().unwrap().contains("--max-steps"), "{trace}");
}

#[test]
fn perfetto_has_tracks_and_paired_arrows() {
    let scratch = Scratch::new("for i in 0..3 { read 'example.txt' { tick { } } }\ncancel(timeout 5 { })");
    printed("explain", &scratch.program, &["--perfetto", "out.json", "--threads", "2"]);
    let document: Value =
        serde_json::from_str(&text_of(&scratch.program.with_file_name("out.json"))).unwrap();
    let events = document["traceEvents"].as_array().unwrap();
    let of = |kind: &'static str| events.iter().filter(move |event| event["ph"] == kind);
    let tracks: Vec<_> = of("M").map(|event| &event["args"]["name"]).collect();
    assert_eq!(tracks, ["event loop", "pool thread 1", "pool thread 2"]);
    assert_eq!(
        [true, false].map(|on_loop| of("X").filter(|event| (event["tid"] == 0) == on_loop).count()),
        [7, 3]
    );

    let number = |event: &Value, key: &str| event[key].as_f64().unwrap();
    let [starts, ends]: [BTreeMap<_, _>; 2] =
        ["s", "f"].map(|kind| of(kind).map(|event| (event["id"].as_u64(), number(event, "ts"))).collect());
    assert!(starts.len() == 6 && starts.keys().eq(ends.keys()));
    assert!(starts.iter().all(|(id, start)| *start <= ends[id]));
    for time in starts.values().chain(ends.values()) {
        let holds = |slice: &Value| (0.0..number(slice, "dur")).contains(&(time - number(slice, "ts")));
        assert!(of("X").any(|slice| slice["tid"] == 0 && holds(slice)), "no step at {time}");
    }
}

#[test]
fn terminal_escapes_show_as_text() {
    let scratch = Scratch::named("\x1b[31m.el", "log '\x1b[2Ja'\ntick { log '\x1b[2Jb'; throw '\x1b[2Jc' }");
    assert!(stem_of(&scratch.program).starts_with('\x1b'));
    for (command, options) in [("explain", &[][..]), ("why", &["Ja", "Jb"]), ("why", &["\x1b[2J", "Jb"])] {
        let Outcome { stdout, stderr, .. } = call(command, &scratch.program, options);
        let shown = stdout + &stderr;
        assert!(!shown.contains('\x1b') && shown.contains("\\u{1b}[2Ja"), "{shown:?}");
    }
}

#[test]
fn a_page_that_cannot_be_written_is_an_error() {
    let outcome = call("explain", &Scratch::new(RACE).program, &["--html", "no/page.html"]);
    assert!(outcome.exit == Some(2) && outcome.stderr.contains("cannot write no/page.html"), "{outcome:?}");
}

#[test]
fn a_diff_shows_where_two_runs_part_and_why() {
    let diff = |name: &str, first, second| {
        unwrapped(&printed("explain", &project_path(name), &["--diff", first, second]))
    };
    let versions = diff("examples/microtasks-between-timers.el", "10", "26");
    assert!(
        versions.contains("part at step 4") && versions.contains("That changed in Node 11"),
        "{versions}"
    );
    let tokens = diff("examples/timeout-races-immediate.el", "v1-n26-p4", "v1-n26-p4-t1.1");
    assert!(tokens.contains("when a millisecond ends") && tokens.contains("was already due"), "{tokens}");
    assert!(diff("examples/ticks-before-promises.el", "22", "26").starts_with("Both runs take the same"));
    let wrong = call("explain", &project_path("examples/debounce.el"), &["--diff", "9", "26"]);
    assert!(wrong.exit == Some(2) && wrong.stderr.contains("two tokens or two versions"), "{wrong:?}");
}

/// The first run in the data of a program's page, and the words that it refers to.
fn page_data(scratch: &Scratch) -> (Value, Value) {
    printed("explain", &scratch.program, &["--html", "page.html"]);
    let page = text_of(&scratch.program.with_file_name("page.html"));
    let data = page.split_once("type=\"application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let mut data: Value = serde_json::from_str(data).unwrap();
    (data["runs"][0].take(), data["words"].take())
}

#[cfg(feature = "javascript")]
#[test]
fn both_streams_keep_their_order() {
    let long = "a line that is too long for its column, ".repeat(2);
    let text = format!(
        "console.log('<1>'); console.error('<2>'); console.log('<3>'); console.warn('<4> {long}'); console.log('<5>')"
    );
    let scratch = Scratch::named("a.js", &text);
    let marks = |text: String| -> String { text.split('<').skip(1).map(|rest| &rest[..1]).collect() };
    assert_eq!(marks(printed("explain", &scratch.program, &[])), "12345");
    let step = trace(&scratch.program, &[])["steps"][0].take();
    assert_eq!(
        ["printed", "stdout", "stderr"].map(|key| marks(step[key].to_string())),
        ["12345", "135", "24"]
    );
    assert_eq!(step["printed"][1], json!({ "stream": "stderr", "text": "<2>\n" }));
    let pieces = page_data(&scratch).0["steps"][0][10].take();
    assert_eq!((&pieces[1], marks(pieces.to_string())), (&json!([true, "<2>\n"]), "12345".to_owned()));
}

#[test]
fn each_queue_of_the_page_has_first_what_runs_next() {
    let pool = "fn slow() { return sum(range(300000)) }\nwork slow() as n { }\nread 'example.txt' { }";
    for (text, queue) in [(pool, "pool"), (&text_of(&project_path("examples/every-phase.el")), "close")] {
        let (run, words) = page_data(&Scratch::new(text));
        let is_in_queue = |item: &&Value| words[item[0].as_u64().unwrap() as usize] == queue;
        let items = run["items"].as_array().unwrap().iter().filter(is_in_queue);
        let steps: Vec<u64> = items.map(|item| item[5].as_u64().unwrap()).collect();
        assert!(steps.len() > 1 && steps.is_sorted(), "{queue}: {steps:?}");
    }
}

#[test]
fn why_makes_no_remark_that_does_not_fit_the_call() {
    let why =
        |text: &str| unwrapped(&printed("why", &Scratch::new(text).program, &["a", "b", "--node", "22"]));
    let late_stat = why(
        "immediate { stat '.' { log 'b' }; immediate { }; timeout 0 { }; busy 2 }\ntimeout 2 { log 'a' }",
    );
    assert!(!late_stat.contains("round trips"), "{late_stat}");
    let [zero, one] = [0, 1].map(|ms| why(&format!("timeout {ms} {{ log 'b' }}\nimmediate {{ log 'a' }}")));
    assert!(zero.contains("A delay of 0") && !one.contains("A delay of 0"), "{zero}\n{one}");
}

#[test]
fn why_says_that_the_close_of_a_server_is_a_tick() {
    let case = project_path("tests/cases/field/server-close-before-immediate");
    for extension in ["el", "js"].into_iter().take(if cfg!(feature = "javascript") { 2 } else { 1 }) {
        let answer = unwrapped(&printed("why", &case.with_extension(extension), &["desk closed", "lights"]));
        assert!(answer.contains("`close` event is a tick, and no callback of the close phase"), "{answer}");
    }
}

#[cfg(feature = "javascript")]
#[test]
fn the_close_of_a_file_stream_has_its_own_name_and_reason() {
    let text = "const stream = require('fs').createReadStream('example.txt');
        stream.close(() => console.log('closed'));
        setImmediate(() => console.log('immediate'));";
    let answer =
        unwrapped(&printed("why", &Scratch::named("a.js", text).program, &["#1", "#2", "--node", "24"]));
    assert!(answer.contains("a file stream's `close` at line 1") && answer.contains("is a tick"), "{answer}");
    assert!(!answer.contains("round trip"), "{answer}");
}

#[cfg(feature = "javascript")]
#[test]
fn each_callback_has_its_own_name() {
    let text = "const fs = require('fs'), { Readable } = require('stream');
        AbortSignal.timeout(1);
        Readable.from((async function* () { yield 1 })()).on('data', console.log);
        require('timers/promises').setTimeout(5).then(console.error);
        setImmediate(console.log, 2);
        fs.promises.stat('.').then(function seen() {}.bind(null));
        fs.mkdir('a/b', { recursive: true }, () => {});
        process.stdout.write('', () => {});
        Readable.from(['a', 'b']).resume();";
    let trace = trace(&Scratch::named("a.js", text).program, &[]);
    for (line, name) in [
        (2, "the timer of `AbortSignal.timeout`"),
        (3, "the `data` listener `console.log`"),
        (4, "the promise of `setTimeout`"),
        (4, "the `then` callback `console.error`"),
        (5, "the `setImmediate` callback `console.log`"),
        (6, "the `then` callback `seen`"),
        (7, "the `fs.mkdir` callback"),
        (8, "the callback of a write to `stdout`"),
        (9, "a stream's `end` event"),
    ] {
        let count =
            steps(&trace).filter(|step| step["callback"] == name && step["at"]["line"] == line).count();
        assert_eq!(count, 1, "{name} at line {line}: {trace:#}");
    }
}
