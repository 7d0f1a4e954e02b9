//! Makes an outline in one pass over the tokens. Any tokens will do.

use super::{Import, Name, Outline, Role, Scope};
use crate::el::syntax::ast::{ExprKind, StatementKind};
use crate::el::syntax::lexer::{Lexeme, Token};
use crate::el::syntax::{arranged_tokens, parse};
use crate::source::Span;

pub(super) fn outline(text: &str) -> Outline {
    let tokens = arranged_tokens(text);
    let file = Scope { parent: None, span: Span::new(0, u32::MAX), declared: Default::default() };
    let mut walker = Walker {
        text,
        tokens: &tokens,
        outline: Outline { tokens: Vec::new(), names: Vec::new(), imports: Vec::new(), scopes: vec![file] },
        bracket: Bracket::new(Kind::Block, 0),
        enclosing: Vec::new(),
    };
    (0..tokens.len()).for_each(|index| walker.token(index));
    let outline = walker.outline;
    Outline { tokens, ..outline }
}

struct Walker<'a> {
    text: &'a str,
    tokens: &'a [Lexeme],
    outline: Outline,
    /// The innermost that is open. The file counts as a block.
    bracket: Bracket,
    enclosing: Vec<Bracket>,
}

struct Bracket {
    kind: Kind,
    scope: usize,
    /// Each keyword in it whose block is yet to open, and the names that the block will declare.
    headers: Vec<(Token, Vec<usize>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Block,
    Record,
    ImportList,
    Template,
    Parameters,
    /// Any other `(` or `[`.
    Group,
}

impl Bracket {
    fn new(kind: Kind, scope: usize) -> Self {
        Self { kind, scope, headers: Vec::new() }
    }

    fn header(&self) -> Option<Token> {
        self.headers.last().map(|&(keyword, _)| keyword)
    }
}

impl Walker<'_> {
    fn token(&mut self, index: usize) {
        let Lexeme { token, span } = self.tokens[index];
        match token {
            Token::Name => self.name(index),
            Token::Text if index > 0 && self.is_from(index - 1) => {
                let path = string_value(self.slice(span)).map(|path| (span, path));
                if let Some(import) = self.outline.imports.last_mut() {
                    import.path = path;
                }
            }
            Token::OpenRecord if self.before(index, 1) == Token::Import => {
                self.outline.imports.push(Import { list: Span::new(span.end, span.end), path: None });
                self.open(Kind::ImportList, self.bracket.scope);
            }
            Token::OpenBrace => self.open_block(span.end),
            Token::OpenRecord => self.open(Kind::Record, self.bracket.scope),
            Token::TemplateHead => self.open(Kind::Template, self.bracket.scope),
            Token::OpenParen if self.bracket.header() == Some(Token::Fn) => {
                self.open(Kind::Parameters, self.bracket.scope);
            }
            Token::OpenParen | Token::OpenBracket => self.open(Kind::Group, self.bracket.scope),
            Token::CloseParen | Token::CloseBracket => self.close_group(),
            Token::CloseBrace | Token::TemplateTail => self.close_brace(span.start),
            Token::LineBreak | Token::Semicolon => self.bracket.headers.clear(),
            // `else if` has one block between its two keywords.
            Token::If if self.before(index, 1) == Token::Else => {}
            _ if token.heads_a_block() => self.bracket.headers.push((token, Vec::new())),
            _ => {}
        }
    }

    fn name(&mut self, index: usize) {
        if self.is_from(index) {
            return;
        }
        let (span, id) = (self.tokens[index].span, self.outline.names.len());
        let (role, scope) = (self.role(index, id), self.bracket.scope);
        let name = Name { text: self.slice(span).to_owned(), span, role, scope };
        if role == Role::Parameter {
            let is_in_list = self.bracket.kind == Kind::Parameters;
            let owner = if is_in_list { self.enclosing.last_mut() } else { Some(&mut self.bracket) };
            if let Some((_, parameters)) = owner.and_then(|owner| owner.headers.last_mut()) {
                parameters.push(id);
            }
        } else if name.is_declaration() {
            self.outline.scopes[scope].declared.insert(name.text.clone(), id);
        }
        self.outline.names.push(name);
    }

    /// `id` is the index that the name will have in the outline.
    fn role(&self, index: usize, id: usize) -> Role {
        use Token::*;
        let (previous, next) = (self.before(index, 1), self.after(index));
        let is_exported = self.before(index, if self.before(index, 2) == Async { 3 } else { 2 }) == Export;
        let is_event = self.bracket.header() == Some(On) && matches!(next, As | OpenBrace | LineBreak);
        match (self.bracket.kind, previous) {
            (_, Let) => Role::Let { is_exported },
            (_, Fn) => Role::Function { is_exported },
            (Kind::ImportList, _) => {
                let is_alias = previous == As && self.before(index, 2) == Name;
                let (import, original) = (self.outline.imports.len() - 1, id.saturating_sub(is_alias.into()));
                Role::Imported { import, original, is_declared: next != As }
            }
            (Kind::Parameters, _) | (_, As | For) => Role::Parameter,
            (_, Comma) if self.before(index, 3) == For => Role::Parameter,
            (_, On) if is_event => Role::ProcessEvent,
            (_, Dot) if is_event => Role::StreamEvent,
            (_, Dot) => Role::Field,
            (Kind::Record, OpenRecord | Comma) if next == Colon && self.bracket.headers.is_empty() => {
                Role::Field
            }
            _ => Role::Use,
        }
    }

    /// Whether this is the `from` of an import, which is no reserved word.
    fn is_from(&self, index: usize) -> bool {
        let follows_list =
            |import: &Import| index > 0 && self.tokens[index - 1].span.start == import.list.end;
        self.outline.imports.last().is_some_and(follows_list) && self.slice(self.tokens[index].span) == "from"
    }

    fn open(&mut self, kind: Kind, scope: usize) {
        self.enclosing.push(std::mem::replace(&mut self.bracket, Bracket::new(kind, scope)));
    }

    fn open_block(&mut self, start: u32) {
        // A block never opens among parameters, so their `)` is missing.
        if self.bracket.kind == Kind::Parameters {
            self.close_group();
        }
        let scope = self.outline.scopes.len();
        let (_, parameters) = self.bracket.headers.pop().unzip();
        let declared = parameters.into_iter().flatten().map(|id| {
            self.outline.names[id].scope = scope;
            (self.outline.names[id].text.clone(), id)
        });
        let (parent, span) = (Some(self.bracket.scope), Span::new(start, u32::MAX));
        let opened = Scope { parent, span, declared: declared.collect() };
        self.outline.scopes.push(opened);
        self.open(Kind::Block, scope);
    }

    fn is_in_group(&self) -> bool {
        matches!(self.bracket.kind, Kind::Group | Kind::Parameters)
    }

    fn close_group(&mut self) {
        if self.is_in_group()
            && let Some(outer) = self.enclosing.pop()
        {
            self.bracket = outer;
        }
    }

    /// It closes any `(` or `[` that was left open too, so that a slip spoils no more than its block.
    fn close_brace(&mut self, end: u32) {
        while self.is_in_group() {
            self.close_group();
        }
        let Some(outer) = self.enclosing.pop() else { return };
        let closed = std::mem::replace(&mut self.bracket, outer);
        match (closed.kind, self.outline.imports.last_mut()) {
            (Kind::Block, _) => self.outline.scopes[closed.scope].span.end = end,
            (Kind::ImportList, Some(import)) => import.list.end = end,
            _ => {}
        }
    }

    /// The text is taken to lie between line breaks.
    fn before(&self, index: usize, distance: usize) -> Token {
        index.checked_sub(distance).map_or(Token::LineBreak, |index| self.tokens[index].token)
    }

    fn after(&self, index: usize) -> Token {
        self.tokens.get(index + 1).map_or(Token::LineBreak, |next| next.token)
    }

    fn slice(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }
}

/// A string alone is a program, so the parser can undo its escapes.
fn string_value(literal: &str) -> Option<String> {
    let StatementKind::Expr(expr) = parse(literal, 0).ok()?.pop()?.kind else { return None };
    let ExprKind::Text(value) = expr.into_kind() else { return None };
    Some(value)
}
