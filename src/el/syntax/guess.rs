//! Which language a text is in, going by spellings that only one of the two has.

use super::lexer::{Input, Lexeme, Token, lex};
use crate::source::script::Language;

const JAVASCRIPT_KEYWORDS: [&str; 6] = ["const", "var", "function", "new", "class", "import"];
#[rustfmt::skip]
const JAVASCRIPT_GLOBALS: [&str; 12] = [
    "console", "process", "require", "module", "Promise", "queueMicrotask", "setTimeout", "setInterval",
    "setImmediate", "JSON", "Object", "globalThis",
];

/// `None` if nothing tells. One statement of `.el` outweighs any habits from JavaScript.
pub(crate) fn guess_language(text: &str) -> Option<Language> {
    let shebang = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
    if shebang.split(['/', ' ']).any(|word| matches!(word, "node" | "nodejs")) {
        return Some(Language::Js);
    }
    let input = Input { text, base: 0 };
    let (mut guess, mut before, mut lexemes) = (None, Token::LineBreak, lex(text, 0).peekable());
    // An `import` has begun, and its path is the next string.
    let mut is_import = false;
    while let Some(Lexeme { token, span }) = lexemes.next() {
        let next = lexemes.peek().map_or(Token::LineBreak, |next| next.token);
        let word = lexemes.peek().map_or("", |next| input.slice(next.span));
        let starts_statement = before.ends_statement() || before == Token::OpenBrace;
        let is_operand = next.starts_simple_value();
        let is_el = match token {
            Token::Log
            | Token::Fn
            | Token::On
            | Token::Busy
            | Token::Handle(_)
            | Token::If
            | Token::While
            | Token::For => starts_statement && is_operand,
            Token::Form(_) => {
                (starts_statement && is_operand) || (before != Token::Name && next == Token::OpenBrace)
            }
            Token::Name if starts_statement => {
                matches!(
                    (input.slice(span), next),
                    ("export", Token::Fn) | ("test", Token::Text) | ("match", Token::Name)
                )
            }
            Token::Text => is_import && input.slice(span).trim_end_matches(['"', '\'']).ends_with(".el"),
            _ => false,
        };
        is_import = input.slice(span) == "import" || (is_import && token != Token::Text);
        if is_el && word != "instanceof" {
            return Some(Language::El);
        }
        let spelling = input.slice(span);
        let is_javascript = match token {
            Token::Name if before == Token::Dot => false,
            Token::Name if spelling == "export" => word == "default" || next.opens(),
            Token::Name if JAVASCRIPT_KEYWORDS.contains(&spelling) => is_operand || next.opens(),
            Token::Name => {
                JAVASCRIPT_GLOBALS.contains(&spelling) && matches!(next, Token::Dot | Token::OpenParen)
            }
            Token::Invalid => spelling == "=>",
            _ => false,
        };
        guess = guess.or(is_javascript.then_some(Language::Js));
        before = token;
    }
    guess
}
