//! Pieces of JavaScript that know when they need parentheses.

use std::fmt;

/// From the loosest to the tightest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Arrow,
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Unary,
    Postfix,
}

/// An expression.
#[derive(Clone)]
pub(super) struct Code {
    /// What goes before `text`, innermost first, so that wrapping a long chain does not copy it.
    openers: Vec<String>,
    text: String,
    precedence: Precedence,
}

impl Code {
    pub fn new(text: String, precedence: Precedence) -> Self {
        Self { openers: Vec::new(), text, precedence }
    }

    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(text.into(), Precedence::Postfix)
    }

    pub fn string(text: &str) -> Self {
        Self::atom(format!("\"{}\"", escaped(text, '"')))
    }

    pub fn wrapped(mut self, opener: String, closer: &str, precedence: Precedence) -> Self {
        self.openers.push(opener);
        self.text.push_str(closer);
        Self { precedence, ..self }
    }

    pub fn parenthesised_if(self, condition: bool) -> Self {
        if condition { self.wrapped("(".to_owned(), ")", Precedence::Postfix) } else { self }
    }

    pub fn at_least(self, precedence: Precedence) -> Self {
        let is_looser = self.precedence < precedence;
        self.parenthesised_if(is_looser)
    }

    /// With a call, an index or a property after it.
    pub fn followed_by(self, suffix: &str) -> Self {
        let mut code = self.at_least(Precedence::Postfix);
        code.text.push_str(suffix);
        code
    }

    pub fn infix(self, operator: &str, precedence: Precedence, right: Self) -> Self {
        let regroups = right.precedence <= precedence;
        let mut code = self.at_least(precedence);
        code.text += &format!(" {operator} {}", right.parenthesised_if(regroups));
        Self { precedence, ..code }
    }

    pub fn prefixed(self, operator: &str) -> Self {
        // Two minus signs in a row would be a decrement.
        let least = if operator == "-" { Precedence::Postfix } else { Precedence::Unary };
        self.at_least(least).wrapped(operator.to_owned(), "", Precedence::Unary)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.openers.iter().rev().try_for_each(|opener| f.write_str(opener))?;
        f.write_str(&self.text)
    }
}

pub(super) fn commas(items: &[Code]) -> String {
    items.iter().map(Code::to_string).collect::<Vec<_>>().join(", ")
}

/// Text as it must be written between two of `quote`, a double quote or a backtick.
pub(super) fn escaped(text: &str, quote: char) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '\t' => escaped.push_str("\\t"),
            '$' if quote == '`' => escaped.push_str("\\$"),
            _ if character == quote || character == '\\' => escaped.extend(['\\', character]),
            // Older JavaScript ends a line at either separator.
            _ if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') => {
                escaped += &format!("\\u{:04x}", u32::from(character));
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
