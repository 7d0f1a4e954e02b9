//! `:help NAME`.

use super::commands::COMMANDS;
use crate::el::reference::{Entry, entries};
use crate::el::syntax::habits;
use crate::source::diagnostic::{did_you_mean, quote};
use crate::source::error::Error;

pub(super) fn about(subject: &str, width: usize) -> Result<String, Error> {
    let word = last_word(subject.trim_end_matches("()"));
    // A word such as `catch` or `as` starts no form, and is a part of several.
    let has_part = |entry: &&Entry| entry.usage.split(' ').any(|part| part == word);
    let mut found: Vec<&Entry> = entries().iter().filter(|entry| last_word(&entry.name) == word).collect();
    if found.is_empty() {
        found.extend(entries().iter().find(has_part));
    }
    let commands = COMMANDS.iter().filter(|command| command.name == word.trim_start_matches(':'));
    let commands =
        commands.map(|command| format!(":{} {}\n  {}.\n", command.name, command.argument, command.does));
    let answers: Vec<String> =
        found.into_iter().map(|entry| describe(entry, width)).chain(commands).collect();
    if !answers.is_empty() {
        return Ok(answers.join("\n"));
    }
    let habit =
        habits::global(subject).or(habits::function(subject)).or(habits::keyword(subject)).map(str::to_owned);
    let meant = || did_you_mean(word, entries().iter().map(|entry| last_word(&entry.name)));
    let hint = habit.or_else(|| Some(format!("did you mean {}?", quote(meant()?))));
    let hint = hint.map(|hint| format!(": {hint}")).unwrap_or_default();
    Err(Error::plain(format!("no form or built-in function is called {}{hint}", quote(subject))))
}

/// As in "data" for "on socket.data".
fn last_word(name: &str) -> &str {
    name.rsplit([' ', '.']).find(|word| !word.is_empty()).unwrap_or(name)
}

fn describe(entry: &Entry, width: usize) -> String {
    let indented = textwrap::Options::new(width).initial_indent("  ").subsequent_indent("  ");
    let lines = entry.facts().map(|fact| textwrap::fill(&fact, &indented) + "\n");
    format!("{}\n{}", entry.usage, lines.collect::<String>())
}
