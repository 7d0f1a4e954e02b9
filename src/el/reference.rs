//! What each form, event and built-in function does, for the prompt and for editors.
//!
//! The tables of `docs/language.md` are the one source, so the manual cannot say anything else.

use std::sync::LazyLock;

const MANUAL: &str = include_str!("../../docs/language.md");

/// A row of a table. Its texts are Markdown, and empty where the table has nothing to say.
#[derive(Debug, Default)]
pub(crate) struct Entry {
    /// As in "timeout", "len", ".then", "on exit" and "on .data". Several entries may have one name.
    pub name: String,
    /// Plain code.
    pub usage: String,
    javascript: String,
    /// Where in the loop its callback runs.
    phase: String,
    meaning: String,
}

impl Entry {
    /// What the row says besides its usage, a paragraph each.
    pub fn facts(&self) -> impl Iterator<Item = String> {
        let facts = [("", &self.meaning), ("Runs: ", &self.phase), ("JavaScript: ", &self.javascript)];
        facts.into_iter().filter(|(_, fact)| !fact.is_empty()).map(|(title, fact)| format!("{title}{fact}"))
    }
}

pub(crate) fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> =
        LazyLock::new(|| MANUAL.split("\n\n").flat_map(entries_of).collect());
    &ENTRIES
}

/// A paragraph has none, unless it is a table whose first column is `.el`.
fn entries_of(paragraph: &str) -> impl Iterator<Item = Entry> {
    let mut rows = paragraph.lines().map(cells_of);
    let titles =
        rows.next().filter(|titles| titles.first().is_some_and(|first| first == "`.el`")).unwrap_or_default();
    rows.skip(1).filter_map(move |cells| {
        let cell = |title: &str| Some(cells.get(titles.iter().position(|own| own == title)?)?.clone());
        let usage = cell("`.el`")?.trim_matches('`').to_owned();
        let [javascript, phase, meaning] =
            ["JavaScript", "Runs", "Meaning"].map(|title| cell(title).unwrap_or_default());
        Some(Entry { name: name_of(&usage), usage, javascript, phase, meaning })
    })
}

fn cells_of(row: &str) -> Vec<String> {
    row.trim_matches('|').split(" | ").map(|cell| cell.trim().replace("\\|", "|")).collect()
}

fn name_of(usage: &str) -> String {
    let (prefix, rest) = usage.strip_prefix("on ").map_or(("", usage), |rest| ("on ", rest));
    let word = rest.split([' ', '(']).next().unwrap_or_default();
    format!("{prefix}{}", &word[word.find('.').unwrap_or(0)..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::el::builtin::{Builtin, ProcessEventName, StreamEventName};
    use crate::el::syntax::lexer::{Token, lex};
    use crate::el::syntax::{CONTEXTUAL_KEYWORDS, KEYWORDS};

    fn named(name: &str) -> &'static Entry {
        let entry = entries().iter().find(|entry| entry.name == name);
        entry
            .filter(|it| !it.meaning.is_empty() && !it.javascript.is_empty())
            .unwrap_or_else(|| panic!("{name}"))
    }

    #[test]
    fn every_built_in_function_has_a_row() {
        for builtin in Builtin::ALL {
            assert!(named(builtin.name()).usage.starts_with(&format!("{}(", builtin.name())));
        }
    }

    #[test]
    fn every_form_link_and_event_says_when_it_runs() {
        let forms =
            KEYWORDS.iter().filter(|word| matches!(lex(word, 0).next().unwrap().token, Token::Form(_)));
        let links = [".then", ".catch", ".finally"].iter();
        let events = ProcessEventName::ALL.map(|event| format!("on {}", event.name()));
        let of_streams = StreamEventName::ALL.map(|event| format!("on .{}", event.name()));
        for name in forms.chain(links).map(|&name| name.to_owned()).chain(events).chain(of_streams) {
            assert_ne!(named(&name).phase, "", "{name}");
        }
    }

    #[test]
    fn every_keyword_is_in_a_row() {
        let values = ["nil", "true", "false"];
        for keyword in KEYWORDS.iter().chain(CONTEXTUAL_KEYWORDS).filter(|word| !values.contains(word)) {
            assert!(
                entries().iter().any(|entry| entry.usage.split(' ').any(|word| word == *keyword)),
                "{keyword}"
            );
        }
    }
}
