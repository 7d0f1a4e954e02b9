//! What version 0.1.0 wrote still opens, and what it offered is still there. See `tests/released`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Outcome, assert_none, evloop, outcome_of, project_path, text_of};
use crate::terminal::Terminal;

pub fn fixture<T: DeserializeOwned>(name: &str) -> T {
    serde_json::from_str(&text_of(&project_path("tests/released").join(name))).unwrap()
}

fn today(arguments: &[impl AsRef<str>]) -> Outcome {
    let arguments = arguments.iter().map(AsRef::as_ref);
    outcome_of(evloop().args(arguments).current_dir(project_path("tests/released/programs")))
}

fn json_of(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|error| panic!("{error}: {outcome:?}"))
}

fn can_run(program: &str) -> bool {
    cfg!(feature = "javascript") || program.ends_with(".el")
}

#[test]
fn tokens_replay_the_same() {
    #[derive(Deserialize)]
    struct Replay {
        program: String,
        token: String,
        stdout: String,
        exit: i32,
    }
    let mut complaints = Vec::new();
    for Replay { program, token, stdout, exit } in fixture::<Vec<Replay>>("tokens.json") {
        let outcome = can_run(&program).then(|| today(&["run", &program, "--schedule", &token]));
        if let Some(outcome) =
            outcome.filter(|outcome| (&outcome.stdout, outcome.exit) != (&stdout, Some(exit)))
        {
            complaints.push(format!("{program} {token} gave {stdout:?} and {exit}, and now {outcome:?}"));
        }
    }
    assert_none(&complaints);
}

#[test]
fn every_command_and_flag_is_still_there() {
    for (command, flags) in fixture::<BTreeMap<String, Vec<String>>>("flags.json") {
        let help = today(&command.split(' ').skip(1).chain(["--help"]).collect::<Vec<_>>());
        assert_eq!(help.exit, Some(0), "{command}");
        let listed: BTreeSet<_> = (help.stdout.lines().map(str::trim_start))
            .filter(|line| line.starts_with('-'))
            .flat_map(|line| {
                line.split([' ', ',']).take_while(|word| word.is_empty() || word.starts_with('-'))
            })
            .collect();
        for flag in flags {
            assert!(listed.contains(&*flag), "`{command}` has lost {flag}");
        }
    }
}

#[test]
fn the_prompt_still_has_its_commands() {
    let (help, ..) = crate::repl::piped(&["repl"], ":help\n");
    for command in fixture::<Vec<String>>("prompt-commands.json") {
        assert!(help.split_whitespace().any(|word| word == command), "{command} is not in {help}");
    }
}

/// Each as in `.orders[].token: string`.
fn collect_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| collect_keys(field, &format!("{path}.{name}"), keys));
            "object"
        }
        Value::Array(items) => {
            items.iter().for_each(|item| collect_keys(item, &format!("{path}[]"), keys));
            "array"
        }
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    keys.insert(format!("{path}: {kind}"));
}

#[test]
fn every_json_key_is_still_there_with_its_type() {
    for (command, old) in fixture::<BTreeMap<String, BTreeSet<String>>>("keys.json") {
        let arguments: Vec<_> = command.split(' ').collect();
        if can_run(arguments[1]) {
            let mut keys = BTreeSet::new();
            collect_keys(&json_of(&today(&arguments)), "", &mut keys);
            assert!(old.is_subset(&keys), "`{command}` has lost {:?}", old.difference(&keys));
        }
    }
}

/// Times and explanations may improve, and keys may be added.
#[track_caller]
fn assert_holds(new: &Value, old: &Value, path: &str) {
    const FREE: [&str; 6] = ["time_ms", "ts", "dur", "why", "kept_alive", "stderr"];
    // Code after an `await` had no name and only a guess at its line.
    const OF_A_JOB: [&str; 5] = ["callback", "at", "queued_at", "name", "args"];
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            let words = old.get("callback").or(old.get("name")).and_then(Value::as_str);
            let was_unnamed = words.is_some_and(|words| words.contains("after `await`"));
            for (name, old) in old {
                let new = new.get(name).unwrap_or_else(|| panic!("{path}.{name} is gone"));
                let is_free = FREE.contains(&&**name) || (was_unnamed && OF_A_JOB.contains(&&**name));
                if !is_free {
                    assert_holds(new, old, &format!("{path}.{name}"));
                }
            }
        }
        (Value::Array(new), Value::Array(old)) => {
            assert_eq!(new.len(), old.len(), "the length of {path}");
            for (index, (new, old)) in new.iter().zip(old).enumerate() {
                assert_holds(new, old, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(new, old, "{path}"),
    }
}

#[test]
fn the_trace_of_a_run_has_the_same_steps() {
    for (name, arguments) in fixture::<BTreeMap<String, Vec<String>>>("traces.json") {
        for (format, flags) in [("json", &["--json"][..]), ("perfetto.json", &["--perfetto", "/dev/stdout"])]
        {
            if can_run(&arguments[1]) {
                let all: Vec<_> = arguments.iter().map(String::as_str).chain(flags.iter().copied()).collect();
                let file = format!("traces/{name}.{format}");
                assert_holds(&json_of(&today(&all)), &fixture(&file), &file);
            }
        }
    }
}

#[test]
fn the_history_of_the_prompt_loads_whole() {
    const UP: &str = "\x1b[A";
    for (file, language) in [("history", "el"), ("history-js", "js")] {
        if !can_run(&format!(".{language}")) {
            continue;
        }
        let home = TempDir::new().unwrap();
        let (folder, old) =
            (home.path().join(".local/state/evloop"), project_path("tests/released").join(file));
        fs::create_dir_all(&folder).unwrap();
        fs::copy(&old, folder.join(file)).unwrap();
        let mut terminal = Terminal::open(home.path(), &["repl", "--lang", language]);
        for entry in fixture::<BTreeMap<String, Vec<String>>>("entries.json")[file].iter().rev() {
            terminal.press(UP);
            terminal.wait_until(|lines| lines.join("\n").ends_with(&format!("> {entry}")));
            // In an entry of several lines, the key first moves up through them.
            terminal.press(&UP.repeat(entry.matches('\n').count()));
        }
        terminal.press("\x03");
        terminal.wait_for_prompt();
        assert_eq!(terminal.enter("100 + 1"), "101");
        assert_eq!(text_of(&folder.join(file)), text_of(&old) + "100 + 1\n");
    }
}
