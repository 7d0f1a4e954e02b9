//! Makes a program untidy without changing what it means. It has its own tokens, so that it shares no
//! fault with the formatter.

use std::sync::LazyLock;

use fastrand::Rng;
use regex_lite::Regex;

#[derive(Clone, Copy, PartialEq)]
pub enum Mess {
    /// Only what the style has a rule for, so that the formatter must undo all of it.
    Settled,
    /// Also comments, and line breaks wherever the language allows them.
    Any,
}

pub fn roughed_up(program: &str, seed: u64, mess: Mess) -> String {
    let mut rng = Rng::with_seed(seed);
    let line_end = if mess == Mess::Any && rng.u8(..4) == 0 { "\r\n" } else { "\n" };
    let (mut text, mut open, mut previous) = (String::new(), Vec::new(), "\n");
    for (had_space, token) in tokens(program) {
        let is_touching = |token: &str| "()[]{},;\n".contains(token);
        let needs_space = had_space && !is_touching(previous) && !is_touching(token);
        if !previous.starts_with('#') {
            text += ["", " ", " ", "   ", "\t", "\u{a0}"][rng.usize(usize::from(needs_space)..6)];
        }
        let is_in_group = matches!(open.last(), Some(&("(" | "[")));
        let may_break = match mess {
            Mess::Settled => previous == "}" && ["else", "catch", "finally"].contains(&token),
            Mess::Any => is_in_group || allows_break(previous, token),
        };
        if may_break && rng.u8(..6) == 0 {
            text += &line_breaks(&mut rng, mess, line_end);
        }
        if previous == "\n" && ["let", "for", "while"].contains(&token) && rng.u8(..4) == 0 {
            text += ";";
        }
        match token {
            "\n" if mess == Mess::Any => text += &line_breaks(&mut rng, mess, line_end),
            _ => text += token,
        }
        match token {
            "(" | "[" | "{" => open.push(token),
            ")" | "]" | "}" => _ = open.pop(),
            _ => {}
        }
        previous = token;
    }
    text
}

pub fn comments(program: &str) -> Vec<&str> {
    tokens(program).map(|(_, token)| token).filter(|token| token.starts_with('#')).collect()
}

fn allows_break(previous: &str, next: &str) -> bool {
    let takes_a_record = ["log", "return", "throw", "in", "await", "!", "import"].contains(&previous);
    previous.ends_with(['(', '[', '{', ',', ';', '?', ':', '=', '+', '-', '*', '/', '%', '<', '>', '&', '|'])
        || ["}", ".", "?", ":"].contains(&next)
        || (next == "{" && !takes_a_record)
        || (previous == "}" && ["else", "catch", "finally"].contains(&next))
}

fn line_breaks(rng: &mut Rng, mess: Mess, line_end: &str) -> String {
    let remarks = ["#", "# a  remark", "#}", "# \"`${", "#\t時 🎉;", "## else {"];
    let count = if rng.u8(..4) == 0 { rng.usize(2..5) } else { 1 };
    let line = |_| match rng.usize(..4 * remarks.len()) {
        chosen if mess == Mess::Any && chosen < remarks.len() => format!("{}{line_end}", remarks[chosen]),
        _ => line_end.to_owned(),
    };
    (0..count).map(line).collect()
}

/// Each with whether blanks come before it. A template is one token.
fn tokens(program: &str) -> impl Iterator<Item = (bool, &str)> {
    let mut rest = program;
    std::iter::from_fn(move || {
        let start = rest.trim_start_matches([' ', '\t', '\r', '\u{a0}']);
        let had_space = start.len() < rest.len();
        let token;
        (token, rest) = start.split_at(token_length(start)?);
        Some((had_space, token))
    })
}

fn token_length(text: &str) -> Option<usize> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let strings = r#""(\\.|[^"\\])*"|'(\\.|[^'\\])*'"#;
        let number = r"[0-9_]+(\.[0-9_]+)?([eE][-+]?[0-9]+)?\b";
        Regex::new(&format!(r"^(?:#[^\r\n]*|{strings}|{number}|[-+*/%=!<>]=|&&|\|\||\.\.|(?s:.))")).unwrap()
    });
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    match text.chars().next()? {
        '`' => Some(template_length(text)),
        first if is_in_name(first) && !first.is_ascii_digit() => {
            Some(text.len() - text.trim_start_matches(is_in_name).len())
        }
        _ => TOKEN.find(text).map(|found| found.end()),
    }
}

fn template_length(text: &str) -> usize {
    let (mut at, mut open_braces) = (1, 0);
    loop {
        at += match text.as_bytes()[at..] {
            [b'`', ..] if open_braces == 0 => return at + 1,
            [b'\\', ..] => 2,
            [b'$', b'{', ..] if open_braces == 0 => {
                open_braces = 1;
                2
            }
            _ if open_braces == 0 => 1,
            [first, ..] => {
                open_braces += i32::from(first == b'{') - i32::from(first == b'}');
                token_length(&text[at..]).unwrap()
            }
            [] => panic!("a template is never closed"),
        };
    }
}
