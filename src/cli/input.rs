//! Where a program's text comes from.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;

use super::limits::SourceLimit;
use crate::error::Error;
use crate::runtime::Runtime;
use crate::script::{Language, Script};

#[derive(Args)]
pub(super) struct Input {
    /// The program (.el, .js, .cjs or .mjs), or - for standard input
    #[arg(required_unless_present = "eval")]
    file: Option<PathBuf>,
    /// Take the program from this text
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    eval: Option<String>,
    /// The program's language [default: by its extension, or el]
    #[arg(long)]
    lang: Option<Language>,
    #[command(flatten)]
    limit: SourceLimit,
}

impl Input {
    /// Lets `runtime` compile as much as `load` accepts.
    pub fn admit(&self, mut runtime: Runtime) -> Runtime {
        runtime.limits.source_size = self.limit.bytes();
        runtime
    }

    /// With `-e`, the word in the place of the file is the command's own first argument.
    pub fn take_spare_word(&mut self) -> Option<String> {
        self.file.take_if(|_| self.eval.is_some()).map(|word| word.to_string_lossy().into_owned())
    }

    pub fn load(&self) -> Result<Script, Error> {
        if self.file.is_some() && self.eval.is_some() {
            return Err(Error::plain("a file cannot be used with `--eval`: give one or the other"));
        }
        let limit = self.limit.bytes();
        let script = match &self.file {
            None => Script::read("<eval>", Ok(self.eval.as_deref().unwrap_or_default().as_bytes()), limit),
            Some(path) if path == Path::new("-") => Script::read("<stdin>", Ok(io::stdin()), limit),
            Some(path) => Script::open(path, limit),
        }?;
        Ok(Script { language: self.lang.unwrap_or(script.language), ..script })
    }

    /// For the commands that make sense only for `.el`.
    pub fn load_el(&self, command: &str) -> Result<Script, Error> {
        let script = self.load()?;
        match script.language {
            Language::El => Ok(script),
            _ => Err(Error::plain(format!(
                "`{command}` takes an .el program, and {} is JavaScript",
                script.name
            ))),
        }
    }
}
