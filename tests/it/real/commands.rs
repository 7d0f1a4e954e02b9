//! What the commands say, and what they refuse.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{json_of, list, on_node, stdout_of};
use crate::against_node::with_node_on_the_path;
use crate::support::{Outcome, Scratch, evloop, folder_of, outcome_of, project_path};

fn of(text: &str, words: &[&str]) -> Outcome {
    on_node("22", &Scratch::named("program.js", text).program, words)
}

fn of_case(name: &str, words: &[&str]) -> Outcome {
    on_node("22", &project_path("tests/cases/beyond").join(name), words)
}

fn trace_of(text: &str) -> Value {
    json_of(&of(text, &["explain", "--real", "--json"]))
}

fn column(trace: &Value, key: &str) -> Value {
    list(&trace["steps"]).iter().map(|step| step[key].clone()).collect()
}

#[track_caller]
fn assert_says(outcome: &Outcome, exit: i32, words: &[&str]) {
    let all =
        format!("{} {}", outcome.stdout, outcome.stderr).split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        outcome.exit == Some(exit) && words.iter().all(|it| all.contains(it)),
        "{words:?} in {outcome:?}"
    );
}

#[test]
fn real_node_is_never_chosen_silently() {
    let scratch = Scratch::named("program.js", "require('fs').writeFileSync('has-run', '')");
    for (words, advice) in [
        (&["explain", "--", "node", "program.js"][..], "add `--real`"),
        (&["explore", "--", "node", "program.js"], "add `--real`"),
        (&["explain", "program.js", "--schedule", "s2"], "`evloop explain --real`"),
        (&["explain", "program.js", "--real", "--schedule", "v1-n26-p4-usual"], "leave out `--real`"),
        (&["explain", "program.js", "--real", "--schedule", "s2-q"], "not a schedule token"),
        (&["explain", "program.js", "--real", "--node", "22"], "cannot be used with"),
        (&["explore", "program.js", "--real", "--expect-one"], "cannot be used with"),
        (&["explain", "--real", "--lang", "el", "-e", "log 1"], "`evloop convert`"),
        (&["explain", "--real", "missing.js"], "cannot read missing.js"),
        (&["explain", "--real", "--", "no-such-program"], "no such command"),
    ] {
        assert_says(&outcome_of(evloop().args(words).current_dir(folder_of(&scratch.program))), 2, &[advice]);
        assert!(!scratch.program.with_file_name("has-run").exists(), "{words:?}");
    }
}

#[test]
#[cfg(feature = "javascript")]
fn a_refusal_ends_with_the_command_that_works() {
    let scratch = Scratch::named("my server.js", "console.log('a');\nconsole.log('b c');\nrequire('http');");
    for (words, command) in [
        (&["run", "my server.js"][..], "evloop explain --real 'my server.js'"),
        (&["explain", "my server.js", "--node", "22"], "evloop explain --real 'my server.js'"),
        (&["explore", "my server.js"], "evloop explore --real 'my server.js'"),
        (&["why", "my server.js", "a", "b c"], "evloop why --real 'my server.js' a 'b c'"),
        (&["why", "my server.js", "a", "listening"], "evloop why --real 'my server.js' a listening"),
        (
            &["explain", "--lang", "js", "-e", "require('zlib')"],
            r"evloop explain --real --lang js -e 'require('\''zlib'\'')'",
        ),
    ] {
        let outcome = outcome_of(evloop().args(words).current_dir(folder_of(&scratch.program)));
        let all = format!("{}{}", outcome.stdout, outcome.stderr);
        assert!(all.lines().any(|line| line.ends_with(command)), "{words:?}: {outcome:?}");
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_one_call_is_one_row_and_nodes_own_steps_are_folded() {
    let trace = trace_of(
        "const fs = require('fs');
        fs.readFile(__filename,
          () => {});
        fs.promises.readFile(__filename).then(() => console.log('read'));
        fs.promises.readFile(__filename);",
    );
    let of_the_pool = list(&trace["steps"]).iter().filter(|step| step["queue"] == "pool");
    let rows: Vec<Value> = of_the_pool
        .map(|step| json!([step["at"]["line"], step["queued_at"]["line"], step["phase"]]))
        .collect();
    assert_eq!(rows, [json!([3, 2, "poll"]), json!([4, 4, "poll"]), json!([5, 5, "poll"])], "{trace}");
    assert!(list(&column(&trace, "folded")).iter().any(|count| count.as_u64() > Some(3)), "{trace}");

    let trace = json_of(&of_case("fetch-then-text.js", &["explain", "--real", "--json"]));
    let of_sockets = list(&trace["steps"]).iter().filter(|step| step["queue"] == "socket");
    let names: Vec<&Value> = of_sockets.map(|step| &step["callback"]).collect();
    assert_eq!(names, ["the `request` listener", "an event of the socket of `fetch`"], "{trace}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_step_has_its_turn_and_its_cause() {
    let trace = trace_of(
        "require('child_process').execSync('true');
        setImmediate(() => {
          setTimeout(() => {}, 50).unref();
          setImmediate(() => process.nextTick(() => {}));
          clearTimeout(setTimeout(() => {}, 9));
        });
        new Promise(() => {}).then(() => {});",
    );
    assert_eq!(column(&trace, "turn"), json!([0, 1, 2, 2]), "{trace}");
    assert_eq!(column(&trace, "queued_by"), json!([null, 1, 2, 3]), "{trace}");
    let never_ran = trace["never_ran"].to_string();
    for words in [
        "line 3: unreferenced",
        "line 5: cancelled by the `setImmediate` callback at line 2",
        "line 7 never settled",
    ] {
        assert!(never_ran.contains(words), "{never_ran}");
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_workers_and_children_have_lanes() {
    let trace = json_of(&of_case("worker-prints-late.js", &["explain", "--real", "--json"]));
    let first = &trace["steps"][1];
    assert_eq!(trace["lanes"], json!(["main", "worker 1"]));
    assert_eq!([&first["lane"], &first["queued_by"], &first["queued_at"]["line"]], [1, 1, 3], "{trace}");
    assert_eq!(first["sent"][0]["text"], "worker, first\nworker, second\n");
    assert_says(
        &of_case("child-exit-and-close.js", &["explain", "--real"]),
        0,
        &["child 1 main", "> hi", "data hi"],
    );
    let silent = trace_of("process.send ? process.send(1) : require('child_process').fork(__filename)");
    assert_eq!(silent["lanes"], json!(["main", "child 1"]));

    let events = tempfile::NamedTempFile::new().unwrap();
    of_case("child-messages.js", &["explain", "--real", "--perfetto", events.path().to_str().unwrap()]);
    let events: Value = serde_json::from_reader(events).unwrap();
    let named =
        |wanted: &str| list(&events["traceEvents"]).iter().find(|it| it["args"]["name"] == wanted).unwrap();
    let is_in_the_child =
        |event: &&Value| event["ph"] == "X" && event["tid"] == named("event loop of child 1")["tid"];
    assert!(
        list(&events["traceEvents"])
            .iter()
            .filter(is_in_the_child)
            .any(|it| it["name"] == "the `message` listener")
    );
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_the_jobs_of_a_context_with_its_own_queue_are_part_of_the_calling_step() {
    let trace = trace_of(
        "const options = { microtaskMode: 'afterEvaluate' };
        require('vm').runInNewContext('Promise.resolve().then(() => log(1))', { log: console.log }, options);
        console.log(2)",
    );
    assert_eq!(column(&trace, "stdout"), json!(["1\n2\n"]));
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_all_output_is_kept_and_a_crash_is_at_its_step() {
    let trace = trace_of(
        "require('child_process').execSync('echo of a shell', { stdio: 'inherit' });
        setImmediate(() => require('fs').writeSync(1, 'raw\\n'));
        Promise.resolve().then(() => setTimeout(() => { console.error('é'); throw new Error('broken'); }, 5));",
    );
    assert_eq!((stdout_of(&trace).as_str(), &trace["exit"]), ("of a shell\nraw\n", &json!(1)));
    let errors = list(&trace["steps"]).last().unwrap()["stderr"].as_str().unwrap();
    assert!(
        errors.starts_with("é\n") && errors.contains("Error: broken") && !errors.contains("evloop-"),
        "{errors}"
    );
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_program_that_never_ends_says_what_keeps_it_alive() {
    let server = "\nrequire('http').createServer().listen(0, '127.0.0.1', function () { console.log(this.address().port) })";
    assert_says(
        &of(server, &["explain", "--real"]),
        0,
        &["never ends. It is kept alive by the server of `listen` at line 2."],
    );
    let port = "new MessageChannel().port1.on('message', () => {})";
    assert_says(&of(port, &["explain", "--real"]), 0, &["never ends. It is kept alive by a port at line 1."]);
    let interval = "setInterval(() => console.log('again'), 1000)";
    let cut = of(interval, &["explain", "--real", "--max-trace", "50"]);
    assert_says(&cut, 0, &["after 50 steps", "kept alive by the `setInterval` callback at line 1"]);
    assert_says(
        &of("for (;;);", &["explain", "--real", "--time-limit", "2"]),
        0,
        &["`--time-limit` allows more"],
    );
    assert_says(&of(interval, &["explore", "--real"]), 1, &["did not come to an end", "`setInterval`"]);
    assert_says(
        &of(server, &["explore", "--real"]),
        0,
        &["One order seen", "such as a port", "kept alive by the server"],
    );
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_why_names_the_rule_and_a_schedule_that_turns_the_lines_round() {
    let fixed = of_case("http-handler-queues.js", &["why", "--real", "job", "immediate"]);
    assert_says(
        &fixed,
        0,
        &["so promise jobs run before the loop goes on", "No schedule was found", "a sample, and no proof"],
    );
    let racy =
        of_case("zlib-against-timer.js", &["why", "--real", "packed", "timeout", "--time-limit", "100"]);
    assert_says(&racy, 0, &["The timer of 2 ms was not yet due", "prints \"timeout\" first when"]);
    let token = racy.stdout.split_whitespace().last().unwrap();
    let turned = of_case("zlib-against-timer.js", &["explain", "--real", "--json", "--schedule", token]);
    assert!(stdout_of(&json_of(&turned)).starts_with("timeout\n"));
    assert_says(
        &of_case("zlib-against-timer.js", &["explain", "--real", "--diff", "s2", token]),
        0,
        &["The runs part at step 2"],
    );
    for outcome in [fixed, racy, of_case("web-pull-ahead.js", &["explore", "--real"])] {
        assert!(
            !outcome.stdout.contains("guaranteed") && !outcome.stdout.contains("no other"),
            "{outcome:?}"
        );
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_any_command_is_explained_under_the_token_of_a_hunt() {
    let run = |words: &[&str]| {
        let mut command = evloop();
        command.args(words).current_dir(project_path("examples/flaky-project")).env_remove("GITHUB_ACTIONS");
        json_of(&outcome_of(with_node_on_the_path(&mut command, "22")))
    };
    let report = run(&["hunt", "--json", "--first", "--", "node", "--test", "test/settings.test.js"]);
    let token = report["failure"]["schedule"].as_str().unwrap();
    let trace = run(&["explain", "--json", "--schedule", token, "--", "npm", "test"]);
    assert_eq!(trace["exit"], 1);
    assert!(stdout_of(&trace).contains("a change outlasts the defaults"));
    assert!(list(&column(&trace, "callback")).contains(&json!("the test's code")), "{trace}");
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_each_run_gets_the_input_and_the_arguments() {
    let text = "require('readline').createInterface({ input: process.stdin }).on('line', (it) => console.log(it, process.argv[2]))";
    let (scratch, mut command) = (Scratch::named("program.js", text), evloop());
    command.args(["explore", "--real", "--json"]).arg(&scratch.program).args(["--", "given"]);
    let mut child = with_node_on_the_path(&mut command, "22")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(b"one\ntwo\n").unwrap();
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    let outputs: Vec<&Value> = list(&report["orders"]).iter().map(|order| &order["stdout"]).collect();
    assert_eq!(outputs, ["one given\ntwo given\n"]);
    assert!(report["schedules"].as_u64() > Some(1));
}
