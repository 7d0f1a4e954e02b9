//! Cuts a text into tokens. Every text has a reading: what makes no sense becomes an invalid token.

use logos::Logos;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::ast::{BinaryOp, Form, HandleOp, Link};
use crate::source::Span;

/// The reserved words, in alphabetical order.
#[rustfmt::skip]
pub(crate) const KEYWORDS: &[&str] = &[
    "append", "as", "async", "await", "break", "busy", "cancel", "catch", "connect", "continue", "else",
    "false", "finally", "fn", "for", "if", "immediate", "in", "interval", "let", "listen", "log", "nil",
    "on", "read", "ref", "refresh", "remove", "return", "stat", "then", "throw", "tick", "timeout", "true",
    "try", "unref", "while", "work", "write",
];

/// The words that start a statement, and are free as names all the same.
pub(crate) const CONTEXTUAL_KEYWORDS: &[&str] = &["export", "import", "test"];

#[rustfmt::skip]
#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[ \t\x0B\x0C\p{Zs}\u{FEFF}]+")]
pub(crate) enum Token {
    /// `lex` adds the letters beyond ASCII, whose classes would make this lexer slow to compile.
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex(r"[0-9]+(_[0-9]+)*(\.[0-9]+(_[0-9]+)*)?([eE][+-]?[0-9]+)?")]
    Number,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)]
    #[regex(r"'([^'\\\r\n]|\\[^\r\n])*'")]
    Text,
    /// From a backtick to the first `${`. [`lex`] finds where it ends, and makes a `Text` if it has none.
    #[token("`")]
    TemplateHead,
    /// From a `}` to the next `${`.
    TemplateMiddle,
    /// From a `}` to the closing backtick.
    TemplateTail,
    /// A shebang line is one of these too.
    #[regex(r"#[^\r\n]*", allow_greedy = true)]
    Comment,
    #[regex(r"\r\n?|\n")]
    LineBreak,

    #[token("as")] As,
    #[token("async")] Async,
    #[token("await")] Await,
    #[token("break")] Break,
    #[token("busy")] Busy,
    #[token("catch")] Catch,
    #[token("continue")] Continue,
    #[token("else")] Else,
    #[token("false")] False,
    #[token("finally")] Finally,
    #[token("fn")] Fn,
    #[token("for")] For,
    #[token("if")] If,
    #[token("in")] In,
    #[token("let")] Let,
    #[token("log")] Log,
    #[token("nil")] Nil,
    #[token("on")] On,
    #[token("return")] Return,
    #[token("throw")] Throw,
    #[token("true")] True,
    #[token("try")] Try,
    #[token("while")] While,
    #[token("tick", |_| Form::Tick)]
    #[token("then", |_| Form::Then)]
    #[token("immediate", |_| Form::Immediate)]
    #[token("timeout", |_| Form::Timeout)]
    #[token("interval", |_| Form::Interval)]
    #[token("read", |_| Form::Read)]
    #[token("write", |_| Form::Write)]
    #[token("append", |_| Form::Append)]
    #[token("stat", |_| Form::Stat)]
    #[token("remove", |_| Form::Remove)]
    #[token("listen", |_| Form::Listen)]
    #[token("connect", |_| Form::Connect)]
    #[token("work", |_| Form::Work)]
    Form(Form),
    #[token("cancel", |_| HandleOp::Cancel)]
    #[token("ref", |_| HandleOp::Ref)]
    #[token("unref", |_| HandleOp::Unref)]
    #[token("refresh", |_| HandleOp::Refresh)]
    Handle(HandleOp),

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token("?")] Question,
    #[token(";")] Semicolon,
    #[token(".")] Dot,
    #[token("..")] Range,
    #[token("||")] Or,
    #[token("&&")] And,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("!")] Not,
    #[token("=")] Assign,
    #[token("==", |_| BinaryOp::Equal)]
    #[token("!=", |_| BinaryOp::NotEqual)]
    Equality(BinaryOp),
    #[token("<", |_| BinaryOp::Less)]
    #[token("<=", |_| BinaryOp::LessEqual)]
    #[token(">", |_| BinaryOp::Greater)]
    #[token(">=", |_| BinaryOp::GreaterEqual)]
    Comparison(BinaryOp),
    #[token("*", |_| BinaryOp::Multiply)]
    #[token("/", |_| BinaryOp::Divide)]
    #[token("%", |_| BinaryOp::Remainder)]
    Product(BinaryOp),
    #[token("+=", |_| BinaryOp::Add)]
    #[token("-=", |_| BinaryOp::Subtract)]
    #[token("*=", |_| BinaryOp::Multiply)]
    #[token("/=", |_| BinaryOp::Divide)]
    #[token("%=", |_| BinaryOp::Remainder)]
    Update(BinaryOp),

    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*\\?"#)]
    #[regex(r"'([^'\\\r\n]|\\[^\r\n])*\\?")]
    UnclosedText,
    /// A piece of a template that runs to the end of the text.
    UnclosedTemplate,
    #[regex(r"//[^\r\n]*", allow_greedy = true)]
    #[regex(r"/\*([^*]|\*+[^*/])*\*+/")]
    #[regex(r"/\*([^*]|\*+[^*/])*\**")]
    ForeignComment,
    /// Anything else. Spellings from other languages stay whole, so that each gets one fitting hint.
    #[regex(r"=>|===|!==|\+\+|--|\*\*|\?\?|\?\.|\.\.\.|\.\.=")]
    #[regex(r"\x1b\[[0-9;]*[A-Za-z]")]
    #[regex(r#"[“”„]([^“”„"\r\n]*[“”"])?"#)]
    #[regex(r"[‘’]([^‘’'\r\n]*[‘’'])?")]
    Invalid,

    /// A `{` where a value belongs. Only `layout` makes this token and the rest.
    OpenRecord,
    /// These three are names, except at the start of a statement that would make no sense with a name.
    Import,
    Export,
    Test,
    /// The word in `.then { }`, `.catch { }` or `.finally { }`.
    Link(Link),
}

impl Token {
    /// Whether this takes an operand on each side, so that a statement cannot end with it.
    pub(super) fn is_infix(self) -> bool {
        use Token::*;
        matches!(self, Or | And | Equality(_) | Comparison(_) | Plus | Minus | Product(_))
            || matches!(self, Range | Assign | Update(_) | Comma | Question | TemplateMiddle)
    }

    pub(super) fn opens(self) -> bool {
        use Token::*;
        matches!(self, OpenParen | OpenBracket | OpenBrace | OpenRecord | TemplateHead)
    }

    pub(super) fn closes(self) -> bool {
        matches!(self, Self::CloseParen | Self::CloseBracket | Self::CloseBrace | Self::TemplateTail)
    }

    /// Whether this is a string or a piece of one.
    pub fn is_text(self) -> bool {
        use Token::*;
        matches!(self, Text | UnclosedText | TemplateHead | TemplateMiddle | TemplateTail | UnclosedTemplate)
    }

    /// Whether this starts a name, a number or a string.
    pub(super) fn starts_simple_value(self) -> bool {
        matches!(self, Self::Name | Self::Number | Self::Text | Self::TemplateHead)
    }

    pub(super) fn ends_statement(self) -> bool {
        matches!(self, Self::LineBreak | Self::Semicolon)
    }

    pub(super) fn ends_value(self) -> bool {
        self.closes()
            || matches!(self, Self::Name | Self::Number | Self::Text | Self::Nil | Self::True | Self::False)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Lexeme {
    pub token: Token,
    pub span: Span,
}

/// Every token of `text`, comments and line breaks included. Spans count from `base`.
pub(crate) fn lex(text: &str, base: u32) -> impl Iterator<Item = Lexeme> {
    let offset = move |at: usize| base.saturating_add(at as u32);
    let mut lexer = Token::lexer(text);
    // For each `${` that is open, how many braces are open inside it.
    let mut holes: Vec<usize> = Vec::new();
    std::iter::from_fn(move || {
        let mut token = lexer.next()?.unwrap_or(Token::Invalid);
        if goes_on_as_a_name(lexer.slice(), lexer.remainder()) {
            let rest = lexer.remainder();
            lexer.bump(rest.find(|next| !is_xid_continue(next)).unwrap_or(rest.len()));
            token = Token::Name;
        }
        match (token, holes.last_mut()) {
            (Token::TemplateHead, _) | (Token::CloseBrace, Some(0)) => {
                let is_first = token == Token::TemplateHead;
                holes.pop_if(|_| !is_first);
                let length;
                (token, length) = template_piece(lexer.remainder(), is_first);
                lexer.bump(length);
                if matches!(token, Token::TemplateHead | Token::TemplateMiddle) {
                    holes.push(0);
                }
            }
            (Token::OpenBrace, Some(braces)) => *braces += 1,
            (Token::CloseBrace, Some(braces)) => *braces -= 1,
            _ => {}
        }
        Some(Lexeme { token, span: Span::new(offset(lexer.span().start), offset(lexer.span().end)) })
    })
}

/// Whether a token is the start of a name that has a character beyond ASCII.
fn goes_on_as_a_name(token: &str, rest: &str) -> bool {
    match token.chars().next() {
        Some('A'..='Z' | 'a'..='z' | '_') => rest.starts_with(is_xid_continue),
        first => first.is_some_and(is_xid_start),
    }
}

/// The piece of a template that goes on with `rest`, and how many bytes of that it takes.
fn template_piece(rest: &str, is_first: bool) -> (Token, usize) {
    let (mut at, bytes) = (0, rest.as_bytes());
    while at < bytes.len() {
        match bytes[at..] {
            [b'`', ..] => return (if is_first { Token::Text } else { Token::TemplateTail }, at + 1),
            [b'$', b'{', ..] => {
                return (if is_first { Token::TemplateHead } else { Token::TemplateMiddle }, at + 2);
            }
            [b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
    (Token::UnclosedTemplate, rest.len())
}

/// The text being parsed, with the offset of its first byte.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Input<'a> {
    pub text: &'a str,
    pub base: u32,
}

impl<'a> Input<'a> {
    pub fn slice(self, span: Span) -> &'a str {
        self.text.get((span.start - self.base) as usize..(span.end - self.base) as usize).unwrap_or("")
    }

    pub fn is_keyword(self, lexeme: Lexeme) -> bool {
        lexeme.token != Token::Name && KEYWORDS.binary_search(&self.slice(lexeme.span)).is_ok()
    }

    /// Whether a line break lies between two tokens.
    pub fn breaks_between(self, first: Lexeme, second: Lexeme) -> bool {
        self.slice(Span::new(first.span.end, second.span.start)).contains(['\r', '\n'])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &str) -> Vec<Token> {
        lex(text, 0).map(|lexeme| lexeme.token).collect()
    }

    #[test]
    fn the_list_of_keywords_is_sorted_and_holds_no_names() {
        assert!(KEYWORDS.is_sorted());
        for keyword in KEYWORDS {
            assert!(matches!(tokens(keyword)[..], [token] if token != Token::Name), "{keyword}");
            assert_eq!(tokens(&format!("{keyword}é")), [Token::Name]);
        }
    }

    #[test]
    fn a_decimal_point_needs_digits_on_both_sides() {
        assert_eq!(tokens("0..3"), [Token::Number, Token::Range, Token::Number]);
        assert_eq!(tokens("1_000.5e-3"), [Token::Number]);
    }

    #[test]
    fn a_brace_ends_a_value_in_a_template_only_if_it_closes_nothing_else() {
        use Token::*;
        assert_eq!(tokens("`a {b} \\${c} \\` $`"), [Text]);
        assert_eq!(
            tokens("`${{}} ${`${'}'}`}`}"),
            [
                TemplateHead,
                OpenBrace,
                CloseBrace,
                TemplateMiddle,
                TemplateHead,
                Text,
                TemplateTail,
                TemplateTail,
                CloseBrace
            ]
        );
        assert_eq!(tokens("`${a} \\"), [TemplateHead, Name, UnclosedTemplate]);
    }

    #[test]
    fn a_hash_in_a_string_starts_no_comment() {
        assert_eq!(tokens("'#' # \"\r"), [Token::Text, Token::Comment, Token::LineBreak]);
    }
}
