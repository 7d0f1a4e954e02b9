//! Cuts several lines of input into entries: a command, or a statement with all its lines.

use super::commands::COMMANDS;
use super::dialect::Syntax;

pub(super) struct Entries<'a> {
    text: &'a str,
    syntax: Syntax,
    /// Where the latest entry starts and ends.
    start: usize,
    pub end: usize,
    /// The latest entry uses a name that is built in, but that a later one declares.
    pub looks_ahead: bool,
    /// Widening has failed up to here. Trying again for every error would take quadratic time.
    widened_to: usize,
}

impl<'a> Entries<'a> {
    pub fn new(text: &'a str, syntax: Syntax) -> Self {
        Self { text, syntax, start: 0, end: 0, looks_ahead: false, widened_to: 0 }
    }

    /// Offers the latest entry together with all up to the next command, and skips those if accepted.
    pub fn widen(&mut self, accept: impl FnOnce(&str) -> bool) -> bool {
        if self.end <= self.widened_to {
            return false;
        }
        let lines = self.text[self.end..].split_inclusive('\n').take_while(|line| !is_command(line));
        self.widened_to = self.end + lines.map(str::len).sum::<usize>();
        let accepted = self.widened_to > self.end && accept(&self.text[self.start..self.widened_to]);
        if accepted {
            self.end = self.widened_to;
        }
        accepted
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.start = self.end;
        let mut lines = self.text[self.start..].split_inclusive('\n');
        self.end += lines.next()?.len();
        let is_code = !is_command(&self.text[self.start..self.end]);
        // Only a line with a closing bracket can end a long entry, so the others need no lexing.
        let mut may_be_whole = true;
        while is_code && let Some(line) = lines.next() {
            let so_far = &self.text[self.start..self.end];
            if may_be_whole
                && !(self.syntax.is_incomplete)(so_far)
                && (is_known_command(line) || !(self.syntax.continues_statement)(line))
            {
                break;
            }
            may_be_whole = so_far.len() < 4096 || line.contains(['}', ')', ']']);
            self.end += line.len();
        }
        Some(&self.text[self.start..self.end])
    }
}

/// Any other line that starts with a colon may be the rest of a `? :`.
fn is_known_command(line: &str) -> bool {
    let name = line.split_whitespace().next().and_then(|word| word.strip_prefix(':'));
    COMMANDS.iter().any(|command| Some(command.name) == name)
}

pub(super) fn is_command(line: &str) -> bool {
    line.trim_start().starts_with(':')
}
