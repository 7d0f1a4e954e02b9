//! What the prompt needs to know of a language.

use std::ops::Range;

use anstyle::{AnsiColor, Style};

use crate::builtin::Builtin;
use crate::bytecode::Program;
use crate::error::Error;
use crate::event_loop::process::{Inspect, Process};
use crate::runtime::Runtime;
use crate::script::Language;
use crate::syntax::lexer::{Token, lex};
use crate::syntax::{KEYWORDS, continues_statement, is_incomplete};
use crate::vm::Vm;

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
        Ok(runtime.vm(Program::default(), process))
    }

    fn add_entry(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let compiled = Self::add_entry(self, name, text);
        compiled.map_err(|diagnostics| Error::in_source(diagnostics, self.program().sources.clone()))
    }

    fn echo(&mut self) -> Option<String> {
        Self::echo(self)
    }

    fn names(&mut self) -> Vec<String> {
        let builtins = Builtin::ALL.iter().map(|builtin| builtin.name());
        let globals = self.program().globals.keys().map(String::as_str);
        KEYWORDS.iter().copied().chain(builtins).chain(globals).map(str::to_owned).collect()
    }

    fn disassemble(&mut self, subject: &str) -> Result<String, Error> {
        if let Some(listing) = self.program().disassemble_named(subject) {
            return Ok(listing);
        }
        let mut program = self.program().clone();
        if !subject.is_empty() {
            crate::compile::compile(&mut program, "<disasm>", subject, crate::compile::Unit::Entry)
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
            Token::Text | Token::UnclosedText => AnsiColor::Green,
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
