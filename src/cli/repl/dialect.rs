//! What the prompt needs to know of a language.

use std::ops::Range;

use anstyle::{AnsiColor, Style};
use rustc_hash::FxHashMap;

use crate::cli::streams;
use crate::el::builtin::Builtin;
use crate::el::bytecode::Program;
use crate::el::compile::{Unit, compile};
use crate::el::resolve::resolve;
use crate::el::syntax::lexer::{Token, lex};
use crate::el::syntax::{
    CONTEXTUAL_KEYWORDS, KEYWORDS, continues_statement, is_incomplete, parse, top_level_names,
};
use crate::el::vm::Vm;
use crate::event_loop::process::{Guest, Inspect, Process};
use crate::runtime::{Runtime, suspect_javascript};
use crate::source::diagnostic::render;
use crate::source::error::Error;
use crate::source::script::{Language, Script};

pub(super) type Styles = Vec<(Range<usize>, Style)>;

/// The part that the reading thread uses.
#[derive(Clone, Copy)]
pub(super) struct Syntax {
    pub is_incomplete: fn(&str) -> bool,
    pub continues_statement: fn(&str) -> bool,
    pub styles: fn(&str) -> Styles,
    pub history_file: &'static str,
}

pub(super) trait Dialect: Inspect + Sized {
    const LANGUAGE: Language;
    const SYNTAX: Syntax;

    fn start(runtime: &Runtime, process: Process) -> Result<Self, Error>;
    /// Makes `text` the main script.
    fn add_entry(&mut self, name: &str, text: &str) -> Result<(), Error>;
    /// The offsets at which a piped program declares the name of a built-in for itself.
    fn redeclared(_text: &str) -> Vec<(usize, Builtin)> {
        Vec::new()
    }
    /// Whether an entry would get that built-in if it were compiled alone.
    fn would_use(&self, _entry: &str, _builtin: Builtin) -> bool {
        false
    }
    fn echo(&mut self) -> Option<String>;
    /// Keywords, built-ins and whatever has been defined.
    fn names(&mut self) -> Vec<String>;
    /// The bytecode of a text or a function, or of the latest entry if `subject` is empty.
    fn disassemble(&mut self, subject: &str) -> Result<String, Error>;
}

impl Dialect for Vm {
    const LANGUAGE: Language = Language::El;
    const SYNTAX: Syntax = Syntax { is_incomplete, continues_statement, styles, history_file: "history" };

    fn start(runtime: &Runtime, process: Process) -> Result<Self, Error> {
        Ok(runtime.vm(runtime.empty_program(), process))
    }

    fn add_entry(&mut self, name: &str, text: &str) -> Result<(), Error> {
        Self::add_entry(self, &Script::new(name, text)).map_err(|diagnostics| {
            Error::in_source(diagnostics, self.program().sources.clone()).amend(suspect_javascript)
        })?;
        let Program { warnings, sources, .. } = self.program();
        let warnings = render(warnings, sources, streams::errors_have_colour());
        if !warnings.is_empty() {
            self.process().output.print_error(&warnings);
        }
        Ok(())
    }

    fn redeclared(text: &str) -> Vec<(usize, Builtin)> {
        let named =
            top_level_names(text).into_iter().filter_map(|(at, name)| Some((at, Builtin::named(name)?)));
        let latest: FxHashMap<_, _> = named.map(|(at, builtin)| (builtin, at)).collect();
        latest
            .into_iter()
            .filter(|(builtin, _)| builtin.gives_way())
            .map(|(builtin, at)| (at, builtin))
            .collect()
    }

    fn would_use(&self, entry: &str, builtin: Builtin) -> bool {
        let resolved = || resolve(&parse(entry, 0)?, &self.program().globals);
        entry.contains(builtin.name()) && resolved().is_ok_and(|resolution| resolution.uses(builtin))
    }

    fn echo(&mut self) -> Option<String> {
        Self::echo(self)
    }

    fn names(&mut self) -> Vec<String> {
        let builtins = Builtin::ALL.iter().map(|builtin| builtin.name());
        let globals = self.program().globals.keys().map(String::as_str);
        KEYWORDS
            .iter()
            .chain(CONTEXTUAL_KEYWORDS)
            .copied()
            .chain(builtins)
            .chain(globals)
            .map(str::to_owned)
            .collect()
    }

    fn disassemble(&mut self, subject: &str) -> Result<String, Error> {
        if let Some(listing) = self.program().disassemble_named(subject) {
            return Ok(listing);
        }
        let mut program = self.program().clone();
        if !subject.is_empty() {
            compile(
                &mut program,
                &Script::new("<disasm>", subject),
                self.process().limits.source_size,
                Unit::Entry,
            )
            .map_err(|diagnostics| Error::in_source(diagnostics, program.sources.clone()))?;
        }
        program.disassemble_latest().ok_or_else(|| Error::plain("nothing has been entered yet"))
    }
}

fn styles(text: &str) -> Styles {
    let styled = lex(text, 0).filter_map(|lexeme| {
        let range = lexeme.span.start as usize..lexeme.span.end as usize;
        let colour = match lexeme.token {
            Token::Number | Token::True | Token::False | Token::Nil => AnsiColor::Yellow,
            token if token.is_text() => AnsiColor::Green,
            Token::Comment => AnsiColor::BrightBlack,
            Token::Invalid | Token::ForeignComment => AnsiColor::Red,
            Token::Form(_) => AnsiColor::Cyan,
            _ if KEYWORDS.contains(&&text[range.clone()]) => AnsiColor::Magenta,
            _ => return None,
        };
        Some((range, colour.on_default()))
    });
    styled.collect()
}
