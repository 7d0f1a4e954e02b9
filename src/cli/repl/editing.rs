//! Editing one entry: history, completion, colours, and knowing when it is whole.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::PathBuf;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor, ExternalPrinter, Helper, Result};

use super::commands::COMMANDS;
use super::dialect::Syntax;
use super::entries::is_command;
use crate::cli::streams;

const HISTORY_ENTRIES: usize = 10_000;

pub(super) struct LineEditor {
    editor: Editor<Assistant, FileHistory>,
    history: Option<PathBuf>,
}

impl LineEditor {
    pub fn new(syntax: Syntax) -> Result<Self> {
        let config =
            Config::builder().max_history_size(HISTORY_ENTRIES)?.completion_type(CompletionType::List);
        let mut editor = Editor::with_config(config.auto_add_history(true).build())?;
        editor.set_helper(Some(Assistant {
            syntax,
            names: Vec::new(),
            colour: streams::errors_have_colour(),
        }));
        let folder = dirs::state_dir().or_else(dirs::data_local_dir).map(|state| state.join("evloop"));
        // The prompt works without a history, as on a first run or in a read-only home.
        let history = folder
            .filter(|folder| std::fs::create_dir_all(folder).is_ok())
            .map(|folder| folder.join(syntax.history_file));
        _ = history.as_ref().map(|path| editor.load_history(path));
        Ok(Self { editor, history })
    }

    /// `None` if output does not go to the terminal.
    pub fn printer(&mut self) -> Option<impl ExternalPrinter + Send + use<>> {
        self.editor.create_external_printer().ok()
    }

    pub fn offer(&mut self, mut names: Vec<String>) {
        names.sort();
        names.dedup();
        if let Some(assistant) = self.editor.helper_mut() {
            assistant.names = names;
        }
    }

    pub fn read(&mut self, prompt: &str) -> Result<String> {
        let line = self.editor.readline(prompt)?;
        _ = self.history.as_ref().map(|path| self.editor.append_history(path));
        Ok(line)
    }
}

struct Assistant {
    syntax: Syntax,
    names: Vec<String>,
    colour: bool,
}

impl Helper for Assistant {}

impl Hinter for Assistant {
    type Hint = String;
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, context: &Context<'_>) -> Result<(usize, Vec<Pair>)> {
        if line.starts_with(":load ") {
            return FilenameCompleter::new().complete(line, cursor, context);
        }
        let before = line[..cursor].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        let words: Vec<&str> = match before {
            ":" => COMMANDS.iter().map(|command| command.name).collect(),
            _ => self.names.iter().map(String::as_str).collect(),
        };
        let fitting = words.into_iter().filter(|word| word.starts_with(&line[before.len()..cursor]));
        let pairs = fitting.map(|word| Pair { display: word.to_owned(), replacement: word.to_owned() });
        Ok((before.len(), pairs.collect()))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _cursor: usize) -> Cow<'l, str> {
        if !self.colour || is_command(line) {
            return line.into();
        }
        let (mut painted, mut done) = (String::new(), 0);
        for (range, style) in (self.syntax.styles)(line) {
            // Writing to a string cannot fail.
            _ = write!(painted, "{}{style}{}{style:#}", &line[done..range.start], &line[range.clone()]);
            done = range.end;
        }
        (painted + &line[done..]).into()
    }

    fn highlight_char(&self, _line: &str, _cursor: usize, kind: CmdKind) -> bool {
        self.colour && kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext<'_>) -> Result<ValidationResult> {
        let open = !is_command(context.input()) && (self.syntax.is_incomplete)(context.input());
        Ok(if open { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}
