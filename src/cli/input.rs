//! Where a program's text comes from.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::limits::SourceLimit;
use crate::el::syntax::guess_language;
use crate::runtime::Runtime;
use crate::source::error::Error;
use crate::source::script::{Language, Script, Tests, extension_of};

#[derive(Args)]
pub(super) struct Input {
    /// The program (.el, JavaScript or TypeScript), or - for standard input
    #[arg(required_unless_present = "eval")]
    file: Option<PathBuf>,
    /// Take the program from this text
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    eval: Option<String>,
    /// The program's language [default: by its extension, or else by its text]
    #[arg(long)]
    lang: Option<Language>,
    /// Run this test of an .el program, after the rest of it
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    test: Option<String>,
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

    /// With `--real`, a command can take its place.
    pub fn is_given(&self) -> bool {
        self.file.is_some() || self.eval.is_some()
    }

    pub fn is_stdin(&self) -> bool {
        self.file.as_deref() == Some(Path::new("-"))
    }

    pub fn has_language(&self) -> bool {
        self.lang.is_some()
    }

    /// The arguments that give the same program again.
    pub fn words(&self) -> Vec<String> {
        let file = self.file.iter().map(|path| path.display().to_string());
        let text = self.eval.iter().flat_map(|text| ["-e".to_owned(), text.clone()]);
        let name = self.lang.and_then(|lang| lang.to_possible_value()).map(|it| it.get_name().to_owned());
        let test = self.test.iter().flat_map(|name| ["--test".to_owned(), name.clone()]);
        name.into_iter()
            .flat_map(|name| ["--lang".to_owned(), name])
            .chain(text)
            .chain(file)
            .chain(test)
            .collect()
    }

    pub fn load(&self) -> Result<Script, Error> {
        if self.file.is_some() && self.eval.is_some() {
            return Err(Error::plain("a file cannot be used with `--eval`: give one or the other"));
        }
        let limit = self.limit.bytes();
        let script = match &self.file {
            None => Script::read("<eval>", Ok(self.eval.as_deref().unwrap_or_default().as_bytes()), limit),
            Some(path) if path == Path::new("-") => {
                Script::read("<stdin>", Ok(super::streams::stdin()), limit)
            }
            Some(path) => Script::open(path, limit),
        }?;
        let language = self.lang.unwrap_or_else(|| self.language_of(&script));
        if self.test.is_some() && language != Language::El {
            return Err(Error::plain(format!(
                "`--test` takes an .el program, and {} is JavaScript",
                script.name
            )));
        }
        Ok(Script { language, tests: self.test.clone().map_or(Tests::LeftOut, Tests::Only), ..script })
    }

    /// A file whose name does not say is `.el` if it compiles as that, or if nothing points to JavaScript.
    fn language_of(&self, script: &Script) -> Language {
        if !script.is_file {
            return script.language;
        }
        let other = match &*extension_of(&script.name) {
            "el" | "js" | "cjs" | "mjs" => None,
            "jsx" | "ts" | "tsx" => Some(Language::Js),
            "cts" => Some(Language::Cjs),
            "mts" => Some(Language::Mjs),
            _ => guess_language(&script.text).filter(|&guess| guess != Language::El),
        };
        let is_not_el = |_: &Language| self.admit(Runtime::new()).compile(script).is_err();
        other.filter(is_not_el).unwrap_or(script.language)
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
