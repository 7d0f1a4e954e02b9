//! Makes commands that run only some tests, through the runner's own filters.

use std::ffi::OsString;
use std::path::Path;

use super::paths::{relative, relative_to};
use super::trial::{Invocation, Runner, Test, Timeline};

/// The word after one of these is its value, though it may name a file or a folder of tests.
const OPTIONS_WITH_PATHS: [&str; 17] = [
    "-c",
    "--config",
    "-r",
    "--require",
    "--import",
    "--loader",
    "--file",
    "--root",
    "--rootDir",
    "--roots",
    "--dir",
    "--project",
    "--ignore",
    "--exclude",
    "--testRegex",
    "--testMatch",
    "--testPathIgnorePatterns",
];
/// More would make too long a command, and save little.
pub(super) const MOST_TESTS: usize = 50;

/// The command that runs the files of `tests`, and with `by_name` only those tests in them.
pub(super) fn command_for(timeline: &Timeline, tests: &[&Test], by_name: bool) -> Option<Vec<OsString>> {
    let runner = tests.first().filter(|_| tests.len() <= MOST_TESTS)?.runner;
    // Early versions of mocha do not tell a test's file.
    let files = tests.iter().map(|test| test.file.clone()).collect::<Option<Vec<String>>>();
    let mut files = files.or((by_name && runner == Some(Runner::Mocha)).then(Vec::new))?;
    files.sort();
    files.dedup();
    if tests.iter().any(|test| test.runner != runner || (by_name && test.names.is_empty()))
        || (by_name && runner.is_none())
    {
        return None;
    }
    let all: Vec<&str> = timeline.scopes.values().filter_map(|scope| scope.test.file.as_deref()).collect();
    let runs_the_file = |it: &&Invocation| {
        files.len() == 1 && it.words.first().is_some_and(|word| relative(word) == files[0])
    };
    let is_around =
        |it: &&Invocation| files.iter().all(|file| Path::new(&whole(file)).starts_with(&it.folder));
    let mut candidates = timeline.invocations.iter().filter(is_around).filter(|it| is_of(runner, it));
    let (invocation, is_direct) = match candidates.next() {
        Some(invocation) => (invocation, false),
        None if matches!(runner, None | Some(Runner::Node | Runner::Tap)) => {
            (timeline.invocations.iter().find(runs_the_file)?, true)
        }
        None => return None,
    };
    let from_there = |path: &str| relative_to(Path::new(&invocation.folder), &whole(path));
    let filter =
        runner.filter(|_| by_name).map(|runner| filter_for(runner, tests, timeline.node)).unwrap_or_default();
    let has_files = !files.is_empty();
    let (files, mut words) = (files.iter().map(|file| from_there(file)), start_of(invocation));
    if runner == Some(Runner::Tap) {
        // A file that is run by itself takes its filter from the environment.
        let is_set = words[0] == "env";
        let at = words.iter().position(|word| word != "env" && !word.starts_with("--chdir")).unwrap_or(0);
        words.splice(
            at..at,
            (!is_set && !filter.is_empty()).then(|| "env".to_owned()).into_iter().chain(filter),
        );
        words.extend(files);
    } else if is_direct {
        words.extend(filter.into_iter().chain(files).chain(invocation.words[1..].iter().cloned()));
    } else if runner == Some(Runner::Node) {
        words.extend(filter.into_iter().chain(files));
    } else {
        let (script, arguments) = invocation.words.split_first()?;
        let picks_files = |word: &str| {
            let word = word.trim_start_matches("./");
            !word.starts_with('-')
                && (word.contains('*')
                    || (word != "run"
                        && all.iter().any(|file| {
                            file.contains(word)
                                && (word.contains(['/', '.'])
                                    || Path::new(&invocation.folder).join(word).exists())
                        })))
        };
        let is_a_value = |index: usize| index > 0 && OPTIONS_WITH_PATHS.contains(&&*arguments[index - 1]);
        let kept = arguments
            .iter()
            .enumerate()
            .filter(|&(index, word)| !has_files || is_a_value(index) || !picks_files(word));
        let mut kept = kept.map(|(_, word)| word.clone()).peekable();
        // Files come ahead of any option that would take them for more of its values.
        let subcommand = kept.next_if(|word| word == "run");
        words.extend(
            [from_there(script)].into_iter().chain(subcommand).chain(files).chain(kept).chain(filter),
        );
    }
    Some(words.into_iter().map(OsString::from).collect())
}

fn whole(path: &str) -> String {
    let mut whole = std::env::current_dir().unwrap_or_default();
    let steps = Path::new(path).components();
    steps.for_each(
        |step| if step == std::path::Component::ParentDir { _ = whole.pop() } else { whole.push(step) },
    );
    whole.display().to_string()
}

/// Whether this is the process that the user's command has started the runner in.
fn is_of(runner: Option<Runner>, invocation: &Invocation) -> bool {
    let script =
        invocation.words.first().map_or("", |word| word.rsplit("/node_modules/").next().unwrap_or(word));
    let is_named = |name: &str| {
        script == format!(".bin/{name}")
            || script == format!(".bin/_{name}")
            || script.split('/').next() == Some(name)
    };
    match runner {
        Some(Runner::Node) => invocation.options.iter().any(|option| option == "--test"),
        Some(Runner::Jest) => is_named("jest") || is_named("jest-cli"),
        Some(Runner::Vitest) => is_named("vitest"),
        Some(Runner::Mocha) => is_named("mocha"),
        Some(Runner::Ava) => is_named("ava"),
        Some(Runner::Tap) | None => false,
    }
}

/// Node and its options, in the folder and with the settings that it had.
fn start_of(Invocation { node, options, folder, env, .. }: &Invocation) -> Vec<String> {
    let is_new = |(name, value): &&(String, String)| std::env::var(name).ok().as_ref() != Some(value);
    let folder =
        Some(relative(folder)).filter(|folder| !folder.is_empty()).map(|folder| format!("--chdir={folder}"));
    let settings: Vec<String> = folder
        .into_iter()
        .chain(env.iter().filter(is_new).map(|(name, value)| format!("{name}={value}")))
        .collect();
    let on_the_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .find_map(|folder| folder.join("node").canonicalize().ok());
    let node = if on_the_path.as_deref() == Some(Path::new(node)) { "node" } else { node };
    let prefix = (!settings.is_empty()).then(|| "env".to_owned());
    prefix.into_iter().chain(settings).chain([node.to_owned()]).chain(options.iter().cloned()).collect()
}

fn filter_for(runner: Runner, tests: &[&Test], node: u8) -> Vec<String> {
    let escape = |name: &String| {
        name.chars()
            .flat_map(|it| r"\^$.*+?()[]{}|/".contains(it).then_some('\\').into_iter().chain([it]))
            .collect::<String>()
    };
    let whole = |test: &&Test, separator: &str| {
        format!(
            "^{}{}",
            test.names.iter().map(escape).collect::<Vec<_>>().join(separator),
            if test.is_suite { " " } else { "$" }
        )
    };
    let any = |separator: &str| tests.iter().map(|test| whole(test, separator)).collect::<Vec<_>>().join("|");
    match runner {
        Runner::Jest => vec!["-t".to_owned(), any(" ")],
        // Its versions join the names of suites in different ways.
        Runner::Vitest => vec!["-t".to_owned(), any(".+")],
        Runner::Tap => {
            let names: Vec<String> = tests.iter().map(|test| escape(&test.names[0])).collect();
            vec![format!("TAP_GREP=/^({})$/", names.join("|"))]
        }
        Runner::Mocha => vec!["-g".to_owned(), any(" ")],
        Runner::Ava => tests.iter().map(|test| format!("--match={}", test.names.join(" "))).collect(),
        // A subtest exists only once its parent runs, and up to Node 20 a name is matched without its parents'.
        Runner::Node => {
            let names =
                tests.iter().flat_map(|test| &test.names[if node > 20 { test.names.len() - 1 } else { 0 }..]);
            names.map(|name| format!("--test-name-pattern=^{}$", escape(name))).collect()
        }
    }
}
