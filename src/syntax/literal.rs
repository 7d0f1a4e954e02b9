//! The values of number and string tokens.

use crate::diagnostic::{Diagnostic, quote};
use crate::source::Span;

pub(super) fn number(digits: &str) -> f64 {
    // The lexer admits only what Rust can parse, once the separators are gone.
    digits.parse().or_else(|_| digits.replace('_', "").parse()).unwrap_or(f64::NAN)
}

/// The characters of a string token, which starts at the offset `start` with its quote.
pub(super) fn text(quoted: &str, start: u32) -> Result<String, Diagnostic> {
    let end = quoted.len() - 1;
    let mut rest = &quoted[1..end];
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let Some((character, after)) = unescape(escape) else {
            return Err(bad_escape(escape, start + (end - escape.len() - 1) as u32));
        };
        text.push(character);
        rest = after;
    }
    text.push_str(rest);
    Ok(text)
}

/// Reads what follows a backslash, and gives the rest of the string too.
fn unescape(escape: &str) -> Option<(char, &str)> {
    let mut characters = escape.chars();
    let character = match characters.next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        itself @ ('\\' | '"' | '\'') => itself,
        'u' => {
            let (digits, rest) = characters.as_str().strip_prefix('{')?.split_once('}')?;
            let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
            return Some((char::from_u32(code)?, rest));
        }
        _ => return None,
    };
    Some((character, characters.as_str()))
}

fn bad_escape(escape: &str, backslash: u32) -> Diagnostic {
    let letter = escape.chars().next().unwrap_or(' ');
    let span = Span::new(backslash, backslash + 1 + letter.len_utf8() as u32);
    if letter == 'u' {
        return Diagnostic::new("`\\u` needs the number of a character, in braces", span)
            .hint("write it in hexadecimal, as in `\\u{e9}` or `\\u{1F600}`");
    }
    Diagnostic::new(format!("{} is not an escape", quote(&format!("\\{letter}"))), span)
        .note(r#"the escapes are \n, \r, \t, \0, \\, \", \' and \u{1F600}"#)
        .hint(r"for a backslash itself, write `\\`")
}
