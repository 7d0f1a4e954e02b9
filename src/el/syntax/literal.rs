//! The values of number and string tokens.

use crate::source::Span;
use crate::source::diagnostic::{Diagnostic, quote};

pub(super) fn number(digits: &str) -> f64 {
    // The lexer admits only what Rust can parse, once the separators are gone.
    digits.parse().or_else(|_| digits.replace('_', "").parse()).unwrap_or(f64::NAN)
}

/// The characters of a string or of a piece of a template, which starts at the offset `start` with its mark.
pub(super) fn text(quoted: &str, start: u32) -> Result<String, Diagnostic> {
    let end = quoted.strip_suffix("${").map_or(quoted.len() - 1, str::len);
    let mut rest = &quoted[1..end];
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        push_lines(&mut text, plain);
        let Some((character, after)) = unescape(escape) else {
            return Err(bad_escape(escape, start + (end - escape.len() - 1) as u32));
        };
        text.push(character);
        rest = after;
    }
    push_lines(&mut text, rest);
    Ok(text)
}

/// A template means the same whichever line breaks its file has.
fn push_lines(text: &mut String, plain: &str) {
    let mut lines = plain.split('\r');
    text.extend(lines.next());
    text.extend(lines.flat_map(|line| ["\n", line.strip_prefix('\n').unwrap_or(line)]));
}

/// Reads what follows a backslash, and gives the rest of the string too.
fn unescape(escape: &str) -> Option<(char, &str)> {
    let mut characters = escape.chars();
    let character = match characters.next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        itself @ ('\\' | '"' | '\'' | '`' | '$') => itself,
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
    if matches!(letter, '\r' | '\n') {
        return Diagnostic::new("a backslash cannot end a line", Span::new(backslash, backslash + 1))
            .hint("end the string here, and join the next to it with `+`");
    }
    Diagnostic::new(format!("{} is not an escape", quote(&format!("\\{letter}"))), span)
        .note(r#"the escapes are \n, \r, \t, \0, \\, \", \', \`, \$ and \u{1F600}"#)
        .hint(r"for a backslash itself, write `\\`")
}
