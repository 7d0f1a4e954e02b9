//! A program's text, where it came from and which language it is in.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::error::Error;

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
}

#[derive(Debug, Clone)]
pub(crate) struct Script {
    pub name: String,
    pub text: String,
    pub language: Language,
    /// Whether `name` is the path of a file that holds the text.
    pub is_file: bool,
}

impl Script {
    /// Its language is that of the extension of `name`.
    pub fn new(name: &str, text: &str) -> Self {
        let language = match Path::new(name).extension().and_then(|extension| extension.to_str()) {
            Some("js") => Language::Js,
            Some("cjs") => Language::Cjs,
            Some("mjs") => Language::Mjs,
            _ => Language::El,
        };
        Self { name: name.to_owned(), text: text.to_owned(), language, is_file: false }
    }

    pub fn open(path: &Path, limit: usize) -> Result<Self, Error> {
        Self::read(&path.display().to_string(), File::open(path), limit)
            .map(|script| Self { is_file: true, ..script })
    }

    pub fn read(name: &str, source: io::Result<impl Read>, limit: usize) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        source
            .and_then(|source| source.take(limit as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::plain(format!("cannot read {name}: {error}")))?;
        if bytes.len() > limit {
            return Err(Error::too_large(name, limit));
        }
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = text.split('\u{fffd}').next().map_or(1, |before| before.matches('\n').count() + 1);
            let message = format!("line {line} of {name} is not valid {}: save it as UTF-8", encoding.name());
            return Err(Error::plain(message));
        }
        Ok(Self::new(name, &text))
    }
}
