//! A program's text, where it came from and which language it is in.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use crate::source::error::Error;
use crate::system;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Language {
    /// evloop's own language
    El,
    /// JavaScript, as CommonJS or an ES module by Node's rules
    #[value(alias = "javascript")]
    Js,
    /// JavaScript, as CommonJS
    #[value(alias = "commonjs")]
    Cjs,
    /// JavaScript, as an ES module
    #[value(alias = "esm", alias = "module")]
    Mjs,
    /// TypeScript, as CommonJS or an ES module by Node's rules
    #[value(alias = "typescript")]
    Ts,
}

#[derive(Debug, Clone)]
pub(crate) struct Script {
    pub name: String,
    pub text: String,
    pub language: Language,
    /// Whether `name` is the path of a file that holds the text.
    pub is_file: bool,
    /// If the text has been joined from several, the name and the start of each.
    pub parts: Vec<(String, usize)>,
    pub tests: Tests,
}

/// What becomes of the tests in a program of `.el`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Tests {
    #[default]
    LeftOut,
    /// For finding their errors, and not for running.
    Kept,
    /// The one of this name runs after the rest of the program.
    Only(String),
}

/// In lower case, and empty if there is none.
pub(crate) fn extension_of(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl Script {
    /// Its language is that of the extension of `name`.
    pub fn new(name: &str, text: &str) -> Self {
        let language = match &*extension_of(name) {
            "js" => Language::Js,
            "cjs" => Language::Cjs,
            "mjs" => Language::Mjs,
            _ => Language::El,
        };
        Self {
            name: name.to_owned(),
            text: text.to_owned(),
            language,
            is_file: false,
            parts: Vec::new(),
            tests: Tests::LeftOut,
        }
    }

    pub fn open(path: &Path, limit: usize) -> Result<Self, Error> {
        Self::read(&path.display().to_string(), system::open(path, limit + 1), limit)
            .map(|script| Self { is_file: true, ..script })
    }

    pub fn read(name: &str, source: io::Result<impl Read>, limit: usize) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        source
            .and_then(|source| source.take(limit as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::cannot(&format!("read {name}"), &error))?;
        if bytes.len() > limit {
            return Err(Error::too_large(name, limit));
        }
        let (text, encoding, malformed) = decode(&bytes);
        if malformed {
            let line = text.split('\u{fffd}').next().map_or(1, |before| before.matches('\n').count() + 1);
            let message = format!("line {line} of {name} is not valid {encoding}: save it as UTF-8");
            return Err(Error::plain(message));
        }
        Ok(Self::new(name, &text))
    }
}

/// UTF-8, unless a byte order mark says otherwise. Gives the text, the encoding, and whether it is malformed.
fn decode(bytes: &[u8]) -> (Cow<'_, str>, &'static str, bool) {
    let (rest, encoding, unit): (_, _, fn([u8; 2]) -> u16) = match bytes {
        [0xFF, 0xFE, rest @ ..] => (rest, "UTF-16LE", u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => (rest, "UTF-16BE", u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => {
            let text = String::from_utf8_lossy(rest);
            let was_mended = matches!(text, Cow::Owned(_));
            return (text, "UTF-8", was_mended);
        }
    };
    let (pairs, odd) = rest.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    match String::from_utf16(&units) {
        Ok(text) => (text.into(), encoding, !odd.is_empty()),
        Err(_) => (String::from_utf16_lossy(&units).into(), encoding, true),
    }
}
