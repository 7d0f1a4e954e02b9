//! Where a program's text comes from.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;

use super::limits::SourceLimit;
use crate::runtime::{Error, Runtime};

#[derive(Args)]
pub(super) struct Input {
    /// The program, or - for standard input
    #[arg(required_unless_present = "eval")]
    file: Option<PathBuf>,
    /// Take the program from this text
    #[arg(short, long, value_name = "TEXT", conflicts_with = "file", allow_hyphen_values = true)]
    eval: Option<String>,
    #[command(flatten)]
    limit: SourceLimit,
}

pub(super) struct Script {
    pub name: String,
    pub text: String,
}

impl Input {
    /// Lets `runtime` compile as much as `load` accepts.
    pub fn admit(&self, mut runtime: Runtime) -> Runtime {
        runtime.limits.source_size = self.limit.bytes();
        runtime
    }

    pub fn load(self) -> Result<Script, Error> {
        let limit = self.limit.bytes();
        match self.file {
            None if self.eval.as_ref().is_some_and(|text| text.len() > limit) => {
                Err(Error::too_large("<eval>", limit))
            }
            None => Ok(Script { name: "<eval>".to_owned(), text: self.eval.unwrap_or_default() }),
            Some(path) if path == Path::new("-") => {
                Script::read("<stdin>".to_owned(), Ok(io::stdin()), limit)
            }
            Some(path) => Script::open(&path, limit),
        }
    }
}

impl Script {
    pub fn open(path: &Path, limit: usize) -> Result<Self, Error> {
        Self::read(path.display().to_string(), File::open(path), limit)
    }

    fn read(name: String, source: io::Result<impl Read>, limit: usize) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        source
            .and_then(|source| source.take(limit as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::plain(format!("cannot read {name}: {error}")))?;
        if bytes.len() > limit {
            return Err(Error::too_large(&name, limit));
        }
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = text.split('\u{fffd}').next().map_or(1, |before| before.matches('\n').count() + 1);
            let message = format!("line {line} of {name} is not valid {}: save it as UTF-8", encoding.name());
            return Err(Error::plain(message));
        }
        Ok(Self { text: text.into_owned(), name })
    }
}
