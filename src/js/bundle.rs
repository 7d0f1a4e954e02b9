//! A JavaScript program's files, read and compiled once for all the guests that run it.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rquickjs::{Context, Ctx, Module, Runtime};
use rustc_hash::FxHashMap;

use super::engine::{self, Compiled};
use super::{Js, modules};
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::event_loop::Profile;
use crate::event_loop::process::{Launch, Process};
use crate::limits::Limits;
use crate::script::{Language, Script};
use crate::source::{Sources, Span};

const WRAPPER: &str = "(function (exports, require, module, __filename, __dirname) {";
/// Native stack for each unit of the call depth. A call takes several times this, which by default
/// still allows more calls than Node does. With more, `JSON.stringify` takes minutes to reach the limit.
const BYTES_PER_CALL: usize = 100;
pub(super) const SPARE_STACK: usize = 1 << 20;

pub(crate) struct Setting {
    pub profile: Profile,
    pub limits: Limits,
    pub simulated: bool,
    pub arguments: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Bundle(Arc<Contents>);

struct Contents {
    setting: Setting,
    /// `None` at a prompt.
    main: Option<String>,
    main_is_file: bool,
    sources: Mutex<Sources>,
    /// By the name that the engine knows: for a file, its real path.
    files: Mutex<FxHashMap<String, Arc<File>>>,
    /// Keys that `pbkdf2` has derived in simulated runs, which every run would derive again.
    keys: Mutex<FxHashMap<Vec<u8>, Vec<u8>>>,
}

pub(super) struct File {
    text: Span,
    pub code: Code,
    /// Whether it has an `await`, on a profile whose `await` the engine cannot follow.
    awaits_unlike_node: bool,
}

impl File {
    pub fn note_caveats(&self, process: &mut Process) {
        if self.awaits_unlike_node {
            process.note_caveat(
                "`await` on a promise takes three jobs in Node 10, and one in evloop's JavaScript",
            );
        }
    }
}

pub(super) enum Code {
    CommonJs(Compiled),
    /// An entry of a prompt.
    Global(Compiled),
    Module(String),
    Json(String),
    Faulty(Diagnostic),
}

/// Makes the text of a CommonJS module that of a function.
fn wrap(text: &str) -> String {
    let (comment, rest) = text.strip_prefix("#!").map_or(("", text), |rest| ("//", rest));
    format!("{WRAPPER}{comment}{rest}\n}})")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Bundle {
    pub fn new(script: Option<&Script>, setting: Setting) -> Result<Self, Error> {
        let real_path =
            |script: &Script| Path::new(&script.name).canonicalize().ok().filter(|_| script.is_file);
        let main = script
            .map(|script| real_path(script).map_or(script.name.clone(), |path| path.display().to_string()));
        let (main_is_file, (sources, files, keys)) =
            (script.is_some_and(|script| script.is_file), Default::default());
        let bundle = Self(Arc::new(Contents { setting, main, main_is_file, sources, files, keys }));
        if let Some((script, name)) = script.zip(bundle.main()) {
            bundle.with_stack(|| bundle.checked(&bundle.add(name, script)))?;
        }
        Ok(bundle)
    }

    pub(super) fn setting(&self) -> &Setting {
        &self.0.setting
    }

    pub(super) fn main(&self) -> Option<&str> {
        self.0.main.as_deref()
    }

    pub(super) fn main_is_file(&self) -> bool {
        self.0.main_is_file
    }

    pub(super) fn sources(&self) -> MutexGuard<'_, Sources> {
        lock(&self.0.sources)
    }

    pub(super) fn keys(&self) -> MutexGuard<'_, FxHashMap<Vec<u8>, Vec<u8>>> {
        lock(&self.0.keys)
    }

    pub(super) fn stack_bytes(&self) -> usize {
        let limits = self.setting().limits;
        (limits.call_depth as usize * BYTES_PER_CALL).min(limits.memory).max(SPARE_STACK / 4)
    }

    pub(super) fn file(&self, name: &str) -> Result<Arc<File>, Error> {
        if let Some(known) = lock(&self.0.files).get(name) {
            return Ok(Arc::clone(known));
        }
        Ok(self.add(name, &Script::open(Path::new(name), self.setting().limits.source_size)?))
    }

    pub(super) fn checked(&self, file: &File) -> Result<(), Error> {
        let Code::Faulty(diagnostic) = &file.code else { return Ok(()) };
        Err(Error::in_source(vec![diagnostic.clone()], self.sources().clone()))
    }

    /// A place as the engine gives it.
    pub(super) fn span(&self, name: &str, line: u32, column: u32) -> Option<Span> {
        let file = lock(&self.0.files).get(name).cloned()?;
        let shift =
            if line == 1 && matches!(file.code, Code::CommonJs(_)) { WRAPPER.len() as u32 } else { 0 };
        // Once a program runs, the engine counts from 0 in the first line and from 1 in the others.
        let column = (column + u32::from(line == 1)).saturating_sub(shift);
        Some(self.sources().word_at(file.text.start, line, column))
    }

    /// Where a file first has `words` in quotes. The engine keeps no place for an `import`.
    pub(super) fn span_of_string(&self, name: &str, words: &str) -> Option<Span> {
        let whole = lock(&self.0.files).get(name)?.text;
        let quoted = ['"', '\''].map(|quote| format!("{quote}{words}{quote}"));
        let sources = self.sources();
        let start =
            whole.start + quoted.iter().filter_map(|text| sources.text(whole).find(text)).min()? as u32;
        Some(Span::new(start, start + quoted[0].len() as u32))
    }

    fn add(&self, name: &str, script: &Script) -> Arc<File> {
        let shown = std::env::current_dir()
            .ok()
            .and_then(|here| Some(Path::new(&script.name).strip_prefix(here).ok()?.to_str()?.to_owned()));
        let base = self.sources().add(shown.as_deref().unwrap_or(&script.name), &script.text);
        let code = match name.ends_with(".json") {
            true => Code::Json(script.text.clone()),
            false => self.classify(name, script, base).unwrap_or_else(Code::Faulty),
        };
        self.keep(name, base, &script.text, code)
    }

    /// `flags` are the engine's.
    pub(super) fn add_entry(&self, name: &str, text: &str, flags: u32) -> Arc<File> {
        let base = self.sources().add(name, text);
        let compiled = self.try_compiling(base, 0, |ctx| engine::compile(ctx, name, text, flags));
        self.keep(name, base, text, compiled.map_or_else(Code::Faulty, Code::Global))
    }

    fn keep(&self, name: &str, base: u32, text: &str, code: Code) -> Arc<File> {
        let awaits_unlike_node =
            self.setting().profile == Profile::Node10 && self.has_await(name, base, text, &code);
        let file =
            Arc::new(File { text: Span::new(base, base + text.len() as u32), code, awaits_unlike_node });
        lock(&self.0.files).insert(name.to_owned(), Arc::clone(&file));
        file
    }

    /// Only in a comment or a string can the word give way to a character that JavaScript has no use for.
    fn has_await(&self, name: &str, base: u32, text: &str, code: &Code) -> bool {
        let is_in_word = |c: char| c.is_alphanumeric() || "_$".contains(c);
        let spoil = |piece: &str| match piece.trim_end_matches(|c| !is_in_word(c)) {
            "await" => piece.replace("await", "\u{a7}"),
            _ => piece.to_owned(),
        };
        let spoilt: String = text.split_inclusive(|c| !is_in_word(c)).map(spoil).collect();
        let compile = |ctx: &Ctx<'_>| match code {
            Code::Module(_) => Module::declare(ctx.clone(), name, &*spoilt).map(drop),
            Code::CommonJs(_) | Code::Global(_) => engine::compile(ctx, name, &wrap(&spoilt), 0).map(drop),
            Code::Json(_) | Code::Faulty(_) => Ok(()),
        };
        spoilt != text && self.try_compiling(base, 0, compile).is_err()
    }

    /// Where nothing declares a file's kind, Node 20 and later take it for a module if it only parses as one.
    fn classify(&self, name: &str, script: &Script, base: u32) -> Result<Code, Diagnostic> {
        let declared = match script.language {
            Language::Js | Language::El if script.is_file => modules::declared_kind(Path::new(name)),
            language => language,
        };
        let as_module = || {
            let declared = self
                .try_compiling(base, 0, |ctx| Module::declare(ctx.clone(), name, &*script.text).map(drop));
            declared.map(|()| Code::Module(script.text.clone()))
        };
        if declared == Language::Mjs {
            return as_module();
        }
        let (wrapped, end) = (wrap(&script.text), base + script.text.trim_end().len() as u32);
        let as_common =
            self.try_compiling(base, WRAPPER.len() as u32, |ctx| engine::compile(ctx, name, &wrapped, 0));
        // Past the end, the engine would complain of the wrapper's brackets.
        let as_common = as_common.map_err(|fault| match fault.span.start >= end {
            true => Diagnostic::new("SyntaxError: unexpected end of input", Span::new(end, end)),
            false => fault,
        });
        as_common.map(Code::CommonJs).or_else(|fault| match as_module() {
            Ok(code) if declared != Language::Cjs && self.setting().profile >= Profile::Node20 => Ok(code),
            Ok(_) => Err(fault.hint("this is an ES module: name the file .mjs, or pass `--lang mjs`")),
            // Whichever reading gets further is likelier to be the one that was meant.
            Err(later) if later.span.start.min(end) > fault.span.start && declared != Language::Cjs => {
                Err(later)
            }
            Err(_) => Err(fault),
        })
    }

    /// Compiles in an engine of its own, so that a failed attempt leaves nothing behind.
    fn try_compiling<T>(
        &self,
        base: u32,
        shift: u32,
        compile: impl FnOnce(&Ctx<'_>) -> rquickjs::Result<T>,
    ) -> Result<T, Diagnostic> {
        let context = Runtime::new().and_then(|runtime| {
            runtime.set_loader(modules::Nothing, modules::Nothing);
            runtime.set_max_stack_size(SPARE_STACK / 2);
            Context::custom::<(
                rquickjs::context::intrinsic::Eval,
                rquickjs::context::intrinsic::RegExpCompiler,
            )>(&runtime)
        });
        let context = context.map_err(|error| Diagnostic::new(error.to_string(), Span::new(base, base)))?;
        context.with(|ctx| {
            compile(&ctx).map_err(|_| {
                let error = ctx.catch().into_exception();
                let (message, stack) =
                    error.map(|error| (error.message(), error.stack())).unwrap_or_default();
                let stack = stack.unwrap_or_default();
                let mut numbers =
                    stack.lines().next().unwrap_or("").rsplit(':').map(|part| part.parse().unwrap_or(1));
                let (column, line): (u32, u32) = (numbers.next().unwrap_or(1), numbers.next().unwrap_or(1));
                let span = self.sources().word_at(
                    base,
                    line,
                    column.saturating_sub(if line == 1 { shift } else { 0 }),
                );
                Diagnostic::new(format!("SyntaxError: {}", message.unwrap_or_default()), span)
            })
        })
    }
}

impl Launch for Bundle {
    type Guest = Js;

    fn launch(&self, process: Process) -> Result<Js, Error> {
        Js::launch(self.clone(), process)
    }

    fn with_stack<T>(&self, work: impl FnOnce() -> T) -> T {
        stacker::grow(self.stack_bytes() + 2 * SPARE_STACK, work)
    }
}
