//! JavaScript at the prompt.

use anstyle::AnsiColor;
use logos::Logos;

use super::dialect::{Dialect, Styles, Syntax};
use crate::event_loop::process::{Launch, Process};
use crate::js::Js;
use crate::runtime::Runtime;
use crate::runtime::{refuse_fence, suspect_el};
use crate::source::error::Error;
use crate::source::script::Language;

const KEYWORDS: &str = "async await break case catch class const continue default delete do else extends false \
    finally for function if import in instanceof let new null of return switch this throw true try typeof \
    undefined var void while yield";

/// Enough of the language to match brackets and to colour a line.
#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"\s+")]
enum Token {
    /// Unicode's classes of letters would make this lexer slow to compile.
    #[regex(r"[A-Za-z_$[^\x00-\x7F\s]][0-9A-Za-z_$[^\x00-\x7F\s]]*")]
    Word,
    #[regex(r"[0-9][0-9A-Za-z_.]*")]
    Number,
    #[regex(r#""([^"\\\n]|\\.)*"?"#)]
    #[regex(r"'([^'\\\n]|\\.)*'?")]
    #[regex(r"`([^`\\]|\\.)*`")]
    Text,
    #[regex(r"//[^\n]*", allow_greedy = true)]
    #[regex(r"/\*([^*]|\*+[^*/])*\*+/")]
    Comment,
    #[regex(r"`([^`\\]|\\.)*")]
    #[regex(r"/\*([^*]|\*+[^*/])*\**")]
    Unclosed,
    #[regex(r"[(\[{]")]
    Open,
    #[regex(r"[)\]}]")]
    Close,
    #[regex(r"[,=?:.+\-*]|=>|&&|\|\|")]
    Infix,
    #[regex(r"\+\+|--|/")]
    /// The bracket in a terminal's colour code opens nothing.
    #[regex(r"\x1b\[[0-9;]*[A-Za-z]")]
    Other,
}

fn is_incomplete(text: &str) -> bool {
    let (mut depth, mut last) = (0, Token::Other);
    for token in
        Token::lexer(text).map(|token| token.unwrap_or(Token::Other)).filter(|&token| token != Token::Comment)
    {
        depth += i32::from(token == Token::Open) - i32::from(token == Token::Close);
        last = token;
    }
    depth > 0 || matches!(last, Token::Unclosed | Token::Infix)
}

fn continues_statement(line: &str) -> bool {
    let mut lexer = Token::lexer(line);
    lexer.next().is_some() && [".", "else", "catch", "finally", "?", ":"].contains(&lexer.slice())
}

fn styles(text: &str) -> Styles {
    let styled = Token::lexer(text).spanned().filter_map(|(token, range)| {
        let colour = match token.ok()? {
            Token::Number => AnsiColor::Yellow,
            Token::Text | Token::Unclosed => AnsiColor::Green,
            Token::Comment => AnsiColor::BrightBlack,
            Token::Word if KEYWORDS.split(' ').any(|keyword| keyword == &text[range.clone()]) => {
                AnsiColor::Magenta
            }
            _ => return None,
        };
        Some((range, colour.on_default()))
    });
    styled.collect()
}

impl Dialect for Js {
    const LANGUAGE: Language = Language::Js;
    const SYNTAX: Syntax = Syntax { is_incomplete, continues_statement, styles, history_file: "history-js" };

    fn start(runtime: &Runtime, mut process: Process) -> Result<Self, Error> {
        process.watched = true;
        runtime.bundle(None)?.launch(process)
    }

    fn add_entry(&mut self, name: &str, text: &str) -> Result<(), Error> {
        refuse_fence(name, text)?;
        Self::add_entry(self, name, text).map_err(|error| error.amend(suspect_el))
    }

    fn echo(&mut self) -> Option<String> {
        Self::echo(self)
    }

    fn names(&mut self) -> Vec<String> {
        KEYWORDS.split(' ').map(str::to_owned).chain(self.global_names()).collect()
    }

    fn disassemble(&mut self, _: &str) -> Result<String, Error> {
        Err(Error::plain(":disasm is for .el, and this prompt takes JavaScript"))
    }
}
