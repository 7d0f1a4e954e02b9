//! Says in a plain sentence why a statement does not parse, and what to write instead.

use super::ast::Form;
use super::lexer::{CONTEXTUAL_KEYWORDS, Input, KEYWORDS, Lexeme, Token};
use super::{ParseError, habits, nodes};
use crate::el::builtin::Builtin;
use crate::source::Span;
use crate::source::diagnostic::{Diagnostic, did_you_mean, quote};
use crate::source::pasted;

pub(super) fn foreign_comment(comment: Lexeme) -> Diagnostic {
    Diagnostic::new("a comment starts with `#`", Span::new(comment.span.start, comment.span.start + 2))
        .hint("write `# like this`, on each line")
}

pub(super) fn unclosed_text(text: Lexeme, input: Input) -> Diagnostic {
    let opener = Span::new(text.span.start, text.span.start + 1);
    let mark = input.slice(opener);
    let hint = if input.slice(text.span).contains(['”', '“', '’']) {
        format!("a curly quote does not end a string: write a straight `{mark}`")
    } else {
        format!("end it with `{mark}` on the same line; a line break in a string is written `\\n`")
    };
    Diagnostic::new("this string is never closed", opener).hint(hint)
}

/// `before` has all the tokens up to `last`, the piece that runs to the end of the text.
pub(super) fn unclosed_template(last: Lexeme, before: &[Lexeme]) -> Diagnostic {
    let mut open = Vec::new();
    for lexeme in before {
        match lexeme.token {
            Token::TemplateHead => open.push(lexeme.span),
            Token::TemplateTail => _ = open.pop(),
            _ => {}
        }
    }
    let start = open.last().unwrap_or(&last.span).start;
    Diagnostic::new("this template is never closed", Span::new(start, start + 1))
        .hint("end each `${` in it with `}`, and the whole with a backtick")
}

/// `statement` is one statement with its blocks emptied, and then a line break.
pub(super) fn describe(error: ParseError, statement: &[Lexeme], input: Input) -> Diagnostic {
    let (offset, expected) = match error {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedToken { token: (start, ..), expected } => (start, expected),
        ParseError::UnrecognizedEof { location, expected } => (location, expected),
        ParseError::ExtraToken { token: (start, ..) } | ParseError::InvalidToken { location: start } => {
            (start, Vec::new())
        }
    };
    let at = statement.partition_point(|lexeme| lexeme.span.start < offset).min(statement.len() - 1);
    let failure = Failure { statement, at, expected, input };
    None.or_else(|| failure.malformed_import_or_export())
        .or_else(|| failure.malformed_test())
        .or_else(|| failure.foreign_keyword())
        .or_else(|| failure.foreign_callback())
        .or_else(|| failure.invalid_token())
        .or_else(|| failure.malformed_number())
        .or_else(|| failure.keyword_as_name())
        .or_else(|| failure.misplaced_parentheses())
        .or_else(|| failure.misspelled_keyword())
        .or_else(|| failure.misspelled_clause())
        .or_else(|| failure.block_after_call())
        .or_else(|| failure.call_without_parentheses())
        .or_else(|| failure.misplaced_token())
        .or_else(|| failure.foreign_declaration())
        .or_else(|| failure.missing_block())
        .unwrap_or_else(|| failure.unexpected())
}

/// Each method recognises one kind of mistake.
struct Failure<'a> {
    statement: &'a [Lexeme],
    /// The index of the token that the parser refused.
    at: usize,
    /// The grammar's names for the tokens that it would have taken, in quotes.
    expected: Vec<String>,
    input: Input<'a>,
}

impl Failure<'_> {
    /// `import "./a.el"`, `import * as a`, `export default`, `export { a }`.
    fn malformed_import_or_export(&self) -> Option<Diagnostic> {
        let (message, hint) = match (self.token(0), self.text(0)) {
            (Token::Import, _) => ("this `import` is not complete", habits::IMPORT),
            (Token::Name, "import") if self.at <= 2 => {
                ("`import` lists the names that it takes", habits::IMPORT)
            }
            (Token::Name, "export") if self.at == 1 => {
                ("`export` goes before a `fn` or a `let`", habits::EXPORT)
            }
            _ => return None,
        };
        let is_variable =
            matches!(self.token(1), Token::Assign | Token::Update(_) | Token::OpenParen | Token::Dot);
        (!is_variable).then(|| Diagnostic::new(message, self.span(self.at)).hint(hint))
    }

    /// `test { }`, `test("a") { }`, `it("a", () => { })`.
    fn malformed_test(&self) -> Option<Diagnostic> {
        let is_attempt = match (self.variable(0), self.token(1)) {
            (Some("test"), Token::OpenBrace | Token::Name | Token::TemplateHead) => true,
            (Some("test" | "it" | "describe"), Token::OpenParen) => {
                self.token(2) == Token::Text
                    && (self.token(self.at) == Token::OpenBrace
                        || self.statement.iter().any(|it| self.input.slice(it.span) == "=>"))
            }
            _ => self.token(0) == Token::Test,
        };
        let error = Diagnostic::new("a test has a name in quotes, and then a block", self.span(0));
        is_attempt.then(|| error.hint(habits::TEST))
    }

    /// `sleep(5) { }`, `readFile(path) as text { }`.
    fn block_after_call(&self) -> Option<Diagnostic> {
        if self.token_before(self.at) != Token::CloseParen
            || !matches!(self.token(self.at), Token::OpenBrace | Token::As)
            || self.wants("{")
        {
            return None;
        }
        let callee = self.open_bracket(self.at - 1)?.checked_sub(1)?;
        let name = self.variable(callee)?;
        let call = self.span(callee).to(self.span(self.at - 1));
        let hint = match (habits::form_of_call(name), Builtin::named(name)) {
            (Some(form), _) => format!("write `{}`, or `await` the call", nodes::shape(form).example),
            (_, Some(builtin)) if builtin.gives_a_promise() => {
                "chain on its promise with `.then as value { ... }`, or `await` the call".to_owned()
            }
            _ => match habits::global(name) {
                Some(hint) => return Some(habits::foreign(name, self.span(callee), hint)),
                None => "pass the block as a function, `fn() { ... }`; to declare a function, put `fn` first"
                    .to_owned(),
            },
        };
        Some(
            Diagnostic::new("a call takes no block", call)
                .also(self.span(self.at), "this follows it")
                .hint(hint),
        )
    }

    /// `const x`, `new Promise`, `a and b`.
    fn foreign_keyword(&self) -> Option<Diagnostic> {
        let before_header = (self.token(self.at) == Token::OpenBrace).then_some(0);
        [self.at.checked_sub(1), Some(self.at), before_header].into_iter().flatten().find_map(|index| {
            let hint = habits::keyword(self.variable(index)?)?;
            Some(habits::foreign(self.text(index), self.span(index), hint))
        })
    }

    /// An arrow or a `function`. What it is passed to says most about how to rewrite it.
    fn foreign_callback(&self) -> Option<Diagnostic> {
        let callback = (0..self.statement.len()).find(|&index| {
            self.text(index) == "=>"
                || (self.variable(index) == Some("function") && self.token(index + 1) == Token::OpenParen)
        })?;
        let receiver = self.open_bracket(callback).and_then(|bracket| self.foreign_callee(bracket));
        receiver.or_else(|| {
            let spelling = self.text(callback);
            let hint = habits::symbol(spelling).or(habits::keyword(spelling))?;
            Some(habits::foreign(spelling, self.span(callback), hint))
        })
    }

    fn foreign_callee(&self, bracket: usize) -> Option<Diagnostic> {
        let name = bracket.checked_sub(1)?;
        let first = if self.token_before(name) == Token::Dot { name.checked_sub(2)? } else { name };
        let span = self.span(first).to(self.span(name));
        let spelling = self.input.slice(span);
        let method = habits::method(self.text(name)).filter(|_| first < name);
        match (self.token(name), habits::global(spelling).or(method)) {
            (_, Some(hint)) => Some(habits::foreign(spelling, span, hint)),
            (Token::Form(_), _) => Some(self.form_needs_block(name)),
            _ if first < name => habits::called_link(self.text(name), self.span(name)),
            _ => None,
        }
    }

    fn invalid_token(&self) -> Option<Diagnostic> {
        if self.token(self.at) != Token::Invalid {
            return None;
        }
        let (text, span) = (self.text(self.at), self.span(self.at));
        if let Some(hint) = habits::symbol(text) {
            return Some(habits::foreign(text, span, hint));
        }
        Some(match text.chars().next()? {
            '“' | '”' | '„' | '‘' | '’' | '«' | '»' => pasted::curly_quotes(span),
            '\x1b' if text.len() > 1 => pasted::colour_code(span),
            visible if visible.is_ascii_graphic() => {
                Diagnostic::new(format!("`{visible}` means nothing outside a string"), span)
            }
            other => pasted::stray_character(other, span),
        })
    }

    /// `10ms`, `0xFF`, `.5`, `5.`.
    fn malformed_number(&self) -> Option<Diagnostic> {
        let both_sides = |span| {
            Diagnostic::new("a decimal point needs a digit on each side", span).hint("write `0.5` or `5.0`")
        };
        let (found, span) = (self.token(self.at), self.span(self.at));
        if found == Token::Dot && self.token(self.at + 1) == Token::Number {
            return Some(both_sides(span));
        }
        let previous = self.at.checked_sub(1)?;
        match self.token(previous) {
            Token::Dot if self.token_before(previous) == Token::Number => {
                Some(both_sides(self.span(previous)))
            }
            Token::Number if found == Token::Name && self.span(previous).end == span.start => {
                let span = self.span(previous).to(span);
                let hint = match self.text(self.at) {
                    "ms" | "s" => "times are in milliseconds, written without a unit",
                    _ => {
                        "numbers are decimal, as in `255`, `2.5`, `1e3` and `1_000`; a name cannot start with a digit"
                    }
                };
                Some(
                    Diagnostic::new(format!("{} is not a number", quote(self.input.slice(span))), span)
                        .hint(hint),
                )
            }
            _ => None,
        }
    }

    /// `let timeout = 5`, `read = 1`.
    fn keyword_as_name(&self) -> Option<Diagnostic> {
        let found = self.token(self.at);
        let is_keyword = |index: usize| self.input.is_keyword(self.statement[index]);
        let index = if self.wants_only_name() && is_keyword(self.at) {
            self.at
        } else if self.at == 1
            && matches!(found, Token::Assign | Token::Update(_))
            && self.token(0) != Token::Let
        {
            Some(0).filter(|&first| is_keyword(first))?
        } else {
            return None;
        };
        if matches!((self.token_before(index), self.token(index)), (Token::For, Token::In)) {
            return None;
        }
        let error = Diagnostic::new(format!("`{}` is a reserved word", self.text(index)), self.span(index));
        Some(error.hint("choose another name"))
    }

    /// `for (;;)`, `catch (e)`, `log(a, b)`.
    fn misplaced_parentheses(&self) -> Option<Diagnostic> {
        let span = self.span(self.at);
        match (self.token_before(self.at), self.token(self.at)) {
            (Token::For, Token::OpenParen) => Some(
                Diagnostic::new("`for` takes no parentheses", span)
                    .hint("write `for i in 0..n { ... }` or `for item in list { ... }`"),
            ),
            (Token::Catch, Token::OpenParen | Token::Name) => Some(
                Diagnostic::new("`catch` names its error with `as`", span)
                    .hint("write `catch as error { ... }`"),
            ),
            (_, Token::Comma) | (Token::OpenParen, Token::CloseParen) => {
                let bracket =
                    self.open_bracket(self.at).filter(|&open| self.token(open) == Token::OpenParen)?;
                match self.token_before(bracket) {
                    Token::Log => Some(
                        Diagnostic::new("`log` is a statement and takes no parentheses", self.span(bracket))
                            .hint("write `log a, b`"),
                    ),
                    Token::Form(_) => Some(self.form_needs_block(bracket - 1)),
                    Token::On => Some(
                        Diagnostic::new("`on` takes no parentheses", self.span(bracket))
                            .hint("write `on exit as code { ... }`"),
                    ),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// `timout 5 { }`, `print "a"`, `setTimeout 5 { }`, `p.than { }`.
    fn misspelled_keyword(&self) -> Option<Diagnostic> {
        let found = self.token(self.at);
        let starts_argument = found.starts_simple_value();
        if !(starts_argument || matches!(found, Token::OpenBrace | Token::As | Token::Fn)) {
            return None;
        }
        let previous = self.at.checked_sub(1).filter(|&index| self.token(index) == Token::Name)?;
        let is_field = self.token_before(previous) == Token::Dot;
        let start = if is_field { previous.checked_sub(2)? } else { previous };
        let whole = self.span(start).to(self.span(previous));
        if let Some(hint) = habits::global(self.input.slice(whole)).filter(|_| start == 0) {
            return Some(habits::foreign(self.input.slice(whole), whole, hint));
        }
        let candidates = match self.token_before(previous) {
            Token::Dot if !starts_argument => &["then", "catch", "finally"],
            Token::LineBreak | Token::Assign => KEYWORDS,
            _ => return None,
        };
        let has_their_shape =
            previous == 0 && (!starts_argument || self.token(self.at + 1) == Token::OpenBrace);
        let contextual = || self.misspelling(previous, CONTEXTUAL_KEYWORDS).filter(|_| has_their_shape);
        self.misspelling(previous, candidates).or_else(contextual)
    }

    /// `} esle {`, `} cacth {`.
    fn misspelled_clause(&self) -> Option<Diagnostic> {
        if (self.token_before(self.at), self.token(self.at)) != (Token::CloseBrace, Token::Name) {
            return None;
        }
        self.misspelling(self.at, &["else", "catch", "finally"])
    }

    fn misspelling(&self, index: usize, keywords: &[&str]) -> Option<Diagnostic> {
        let meant = did_you_mean(self.text(index), keywords.iter().copied())?;
        let message = format!("{} is not a keyword", quote(self.text(index)));
        Some(Diagnostic::new(message, self.span(index)).hint(format!("did you mean `{meant}`?")))
    }

    /// `await sleep 10`, `exit 1`.
    fn call_without_parentheses(&self) -> Option<Diagnostic> {
        let callee = self.at.checked_sub(1)?;
        let name = Builtin::named(self.variable(callee)?)?.name();
        // A variable called `error` or `max` is likelier to be followed by a forgotten comma.
        let is_call = matches!(self.token_before(callee), Token::LineBreak | Token::Await | Token::Assign);
        let found = self.token(self.at);
        (is_call
            && (found.starts_simple_value()
                || matches!(found, Token::Not | Token::True | Token::False | Token::Await)))
        .then(|| {
            Diagnostic::new(format!("`{name}` is a function, so it needs parentheses"), self.span(callee))
                .hint(format!("write `{name}(...)`"))
        })
    }

    fn misplaced_token(&self) -> Option<Diagnostic> {
        let error = |message: &str, hint: &str| Some(Diagnostic::new(message, self.span(self.at)).hint(hint));
        let previous = self.token_before(self.at);
        match self.token(self.at) {
            Token::OpenBrace if self.at == 0 || (self.starts_line() && self.wants("end")) => error(
                "a statement cannot start with `{`",
                "a block follows a keyword such as `if` or `tick`; put a record in parentheses",
            ),
            Token::Else => error("this `else` follows no `if`", "it goes right after the `}` of an `if`"),
            Token::Catch => error(
                "this `catch` follows no `try`, and no form that can fail",
                "on a promise, put a dot first: `.catch as error { ... }`",
            ),
            Token::Finally => {
                error("this `finally` follows no `try`", "on a promise, put a dot first: `.finally { ... }`")
            }
            Token::OpenBrace if matches!(previous, Token::If | Token::While) => error(
                &format!("`{}` needs a condition before its block", self.text(self.at - 1)),
                &format!("write `{} count < 3 {{ ... }}`", self.text(self.at - 1)),
            ),
            Token::Form(Form::Then) if self.follows_value() && previous != Token::CloseBrace => {
                match self.token(0) {
                    Token::If => error("`if` has no `then`", "write `if condition { ... }`"),
                    _ => error("chaining on a promise needs a dot", "write `.then as value { ... }`"),
                }
            }
            Token::Assign | Token::Update(_) if self.follows_value() => {
                error("an assignment is a statement and gives no value", "to compare, write `==`")
            }
            Token::Range if self.follows_value() && self.token(0) != Token::For => {
                error("a range belongs in a `for`", "write `for i in 0..n { ... }`")
            }
            Token::Name if previous == Token::Fn => {
                error("a function used as a value has no name", "write `fn(a, b) { ... }`")
            }
            Token::If if self.wants("number") && self.at > 0 => {
                error("`if` is a statement and gives no value", "write `condition ? a : b`")
            }
            Token::TemplateMiddle | Token::TemplateTail if previous.is_text() && !previous.ends_value() => {
                let opener = self.span(self.at - 1).end - "${".len() as u32;
                let error = Diagnostic::new(
                    "this `${ }` holds no value",
                    Span::new(opener, self.span(self.at).start + 1),
                );
                Some(error.hint("for the characters themselves, write `\\${}`"))
            }
            Token::Colon if self.wants("{") => {
                error("a block goes in braces", "write `{ ... }` instead of `:`")
            }
            _ if self.at == 0 && self.token(0).is_infix() => error(
                &format!("a statement cannot start with `{}`", self.text(0)),
                "to continue the line above, put this at the end of it",
            ),
            _ => None,
        }
    }

    /// `let a, b`, `let [a, b]`, `fn f(a = 1)`, `as error, text`.
    fn foreign_declaration(&self) -> Option<Diagnostic> {
        let after_as = self.at.checked_sub(2).is_some_and(|index| self.token(index) == Token::As);
        let (message, hint) = match self.token(self.at) {
            Token::Comma if after_as => {
                ("a block receives one value", "an error goes to `catch as error { ... }` instead")
            }
            Token::Range if self.token(0) == Token::For && self.token(2) == Token::Comma => {
                ("a range gives one value", "write `for i in 0..n { ... }`")
            }
            Token::Comma if self.token(0) == Token::Let && self.wants("end") => {
                ("`let` declares one variable", "give each its own `let`")
            }
            Token::OpenBracket | Token::OpenBrace if self.token_before(self.at) == Token::Let => {
                ("`let` cannot take a value apart", "give each part its own `let`, as in `let a = pair[0]`")
            }
            Token::Assign if self.in_parameters() => {
                ("a parameter cannot have a default", "a missing argument is `nil`: test for that")
            }
            _ => return None,
        };
        Some(Diagnostic::new(message, self.span(self.at)).hint(hint))
    }

    fn missing_block(&self) -> Option<Diagnostic> {
        if !self.wants("{") {
            return None;
        }
        // The owner is the nearest keyword whose block has not come yet.
        let mut blocks = 0;
        let owner = self.same_level_before(self.at).find(|&index| {
            use Token::*;
            match self.token(index) {
                CloseBrace => blocks += 1,
                If | Else | While | For | Try | Catch | Finally | On | Fn | Form(_) | Link(_) => blocks -= 1,
                _ => {}
            }
            blocks < 0
        })?;
        if let Token::Form(_) = self.token(owner) {
            return Some(self.form_needs_block(owner));
        }
        let error = Diagnostic::new(format!("this `{}` needs a block", self.text(owner)), self.span(owner))
            .also(self.span(self.at), "expected `{` here");
        Some(match (owner..self.at).find(|&index| matches!(self.token(index), Token::Link(_))) {
            Some(link) if link > owner => error.hint(format!(
                "`.{0} {{` chains on a promise; to read the field, write `(value.{0})`",
                self.text(link)
            )),
            _ => error.hint("the braces are needed even around one statement"),
        })
    }

    fn form_needs_block(&self, index: usize) -> Diagnostic {
        let error = Diagnostic::new(format!("`{}` needs a block", self.text(index)), self.span(index));
        let Token::Form(form) = self.token(index) else { return error };
        let example = nodes::shape(form).example;
        match habits::awaitable(form).filter(|_| self.token_before(index) == Token::Await) {
            Some(call) => error.hint(format!("write `await {call}`, or `{example}`")),
            None => error.hint(format!("write `{example}`")),
        }
    }

    fn unexpected(&self) -> Diagnostic {
        let found = match self.token(self.at) {
            Token::LineBreak => "the end of the statement".to_owned(),
            Token::Text | Token::TemplateHead => "a string".to_owned(),
            Token::TemplateMiddle | Token::TemplateTail => "`}`".to_owned(),
            _ => quote(self.text(self.at)),
        };
        let bracket = self.open_bracket(self.at).map(|index| self.token(index));
        let in_record = bracket == Some(Token::OpenRecord);
        let (wanted, hint) = match bracket {
            _ if self.at == 0 => ("a statement", None),
            _ if self.wants("number") => ("a value", None),
            _ if self.token_before(self.at) == Token::Dot => ("the name of a field", None),
            _ if in_record && self.wants("name") => ("the name of a field", Some("write `{name: value}`")),
            _ if self.wants(":") && self.in_choice() => ("`:`", Some("write `condition ? a : b`")),
            _ if self.wants(":") => ("`:`", Some("every field has a value: `{name: value}`")),
            _ if self.wants("name") => ("a name", None),
            _ if self.wants("in") => {
                ("`in`", Some("write `for i in 0..n { ... }` or `for item in list { ... }`"))
            }
            _ if self.wants("fn") => ("`fn`", Some("write `async fn name() { ... }`")),
            _ if self.wants("(") && !self.wants(".") => {
                ("`(`", Some("a function lists its parameters, even if there are none: `fn name() { ... }`"))
            }
            Some(Token::OpenParen) => (if self.wants(",") { "`,` or `)`" } else { "`)`" }, None),
            Some(Token::OpenBracket) => (if self.wants(",") { "`,` or `]`" } else { "`]`" }, None),
            Some(Token::TemplateHead) => ("`}`", Some("each `${ }` holds one value")),
            Some(_) => ("`,` or `}`", Some("separate fields with commas, even across lines")),
            None if self.wants(",") => {
                ("`,` or the end of the statement", Some("separate values with commas"))
            }
            None if self.wants("=") && !self.wants(".") => ("`=`", Some("write `let name = value`")),
            None => ("the end of the statement", Some("separate statements with a line break or `;`")),
        };
        let mut error = Diagnostic::new(format!("expected {wanted}, found {found}"), self.span(self.at));
        if self.starts_line() && self.token_before(self.at).is_infix() && bracket.is_none() {
            error = error.also(self.span(self.at - 1), "this continues the statement on the next line");
        }
        hint.into_iter().fold(error, Diagnostic::hint)
    }

    fn wants(&self, terminal: &str) -> bool {
        self.expected.iter().any(|quoted| quoted.trim_matches('"') == terminal)
    }

    fn wants_only_name(&self) -> bool {
        self.wants("name") && !self.wants("number")
    }

    /// Whether an expression has just ended, and not a name that is being declared. The parser cannot
    /// say: it has left the expression by the time that it refuses a token.
    fn follows_value(&self) -> bool {
        let Some(previous) = self.at.checked_sub(1) else { return false };
        let is_declared =
            matches!(self.token_before(previous), Token::Let | Token::For | Token::Fn | Token::As);
        self.token(previous).ends_value() && !is_declared && !self.wants(":") && !self.in_parameters()
    }

    /// Whether a `?` is waiting for its `:`.
    fn in_choice(&self) -> bool {
        let first = self.open_bracket(self.at).unwrap_or(0);
        let mut marks = self.same_level_before(self.at).take_while(|&index| index >= first);
        marks.any(|index| self.token(index) == Token::Question)
    }

    fn in_parameters(&self) -> bool {
        self.open_bracket(self.at).is_some_and(|open| {
            let keyword = open.saturating_sub(1 + usize::from(self.token_before(open) == Token::Name));
            self.token(open) == Token::OpenParen && self.token(keyword) == Token::Fn
        })
    }

    fn starts_line(&self) -> bool {
        self.at > 0 && self.input.breaks_between(self.statement[self.at - 1], self.statement[self.at])
    }

    /// The innermost bracket that is open at `index`.
    fn open_bracket(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        (0..index).rfind(|&before| {
            depth += i32::from(self.token(before).closes()) - i32::from(self.token(before).opens());
            depth < 0
        })
    }

    /// Goes back from `index`, over what is inside brackets. Of a block it gives the closing brace.
    fn same_level_before(&self, index: usize) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        (0..index).rev().filter(move |&before| {
            let (token, outside) = (self.token(before), depth == 0);
            depth += i32::from(token.closes()) - i32::from(token.opens());
            outside && (token != Token::CloseBrace || self.token_before(before) == Token::OpenBrace)
        })
    }

    /// The name at `index`, unless it is a field.
    fn variable(&self, index: usize) -> Option<&str> {
        (self.token(index) == Token::Name && self.token_before(index) != Token::Dot).then(|| self.text(index))
    }

    /// Line breaks stand in for what lies outside the statement.
    fn token(&self, index: usize) -> Token {
        self.statement.get(index).map_or(Token::LineBreak, |lexeme| lexeme.token)
    }

    fn token_before(&self, index: usize) -> Token {
        index.checked_sub(1).map_or(Token::LineBreak, |before| self.token(before))
    }

    fn span(&self, index: usize) -> Span {
        self.statement[index].span
    }

    fn text(&self, index: usize) -> &str {
        self.input.slice(self.span(index))
    }
}
