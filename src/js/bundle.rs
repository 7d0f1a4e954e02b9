//! A JavaScript program's files, read and compiled once for all the guests that run it.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rquickjs::{Context, Ctx, Module, Runtime};
use rustc_hash::FxHashMap;

use super::advice::cause_of_syntax_error;
use super::engine::{self, Compiled};
use super::syntax::{self, Insertions, Outline, Rewritten};
use super::{Js, modules};
use crate::event_loop::Profile;
use crate::event_loop::process::{Launch, Process};
use crate::limits::Limits;
use crate::source::diagnostic::Diagnostic;
use crate::source::error::Error;
use crate::source::remedy::Remedy;
use crate::source::script::{Language, Script, extension_of};
use crate::source::{Sources, Span};
use crate::system;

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
    /// By the offset of each `await`, words for the job that follows it.
    resumptions: Mutex<FxHashMap<u32, String>>,
    /// Keys that `pbkdf2` has derived in simulated runs, which every run would derive again.
    keys: Mutex<FxHashMap<Vec<u8>, Vec<u8>>>,
}

pub(super) struct File {
    pub text: Span,
    pub code: Code,
    pub insertions: Insertions,
    pub has_top_level_await: bool,
    outline: OnceLock<Arc<Outline>>,
}

pub(super) enum Code {
    CommonJs(Compiled),
    /// An entry of a prompt.
    Global(Compiled),
    Module(String),
    Json(String),
    Faulty(Diagnostic),
}

/// With how the text was changed, if it was.
type Compilation = (Code, Option<Rewritten>);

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
        let real_path = |script: &Script| system::canonicalize(&script.name).ok().filter(|_| script.is_file);
        let main = script
            .map(|script| real_path(script).map_or(script.name.clone(), |path| path.display().to_string()));
        let (main_is_file, (sources, files, resumptions, keys)) =
            (script.is_some_and(|script| script.is_file), Default::default());
        let bundle =
            Self(Arc::new(Contents { setting, main, main_is_file, sources, files, resumptions, keys }));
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
        (limits.call_depth as usize).saturating_mul(BYTES_PER_CALL).min(limits.memory).max(SPARE_STACK / 4)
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

    pub(super) fn resumption_at(&self, offset: u32) -> Option<String> {
        lock(&self.0.resumptions).get(&offset).cloned()
    }

    /// A place as the engine gives it. With no name, `line` is an offset that an instrumented file has given.
    pub(super) fn span(&self, name: &str, line: u32, column: u32) -> Option<Span> {
        if name.is_empty() {
            return Some(Span::new(line, line + 1));
        }
        let file = lock(&self.0.files).get(name).cloned()?;
        let shift =
            if line == 1 && matches!(file.code, Code::CommonJs(_)) { WRAPPER.len() as u32 } else { 0 };
        let sources = self.sources();
        let word_at = |column: u32| {
            let column = file.insertions.original_column(line, column.saturating_sub(shift));
            sources.word_at(file.text.start, line, column)
        };
        // Once a program runs, the engine counts from 1, but in the first line it does so only for a variable.
        let word = word_at(column);
        let is_name = sources.text(word).starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$');
        Some(if line > 1 || is_name { word } else { word_at(column + 1) })
    }

    pub(super) fn outline_of(&self, name: &str) -> Option<Arc<Outline>> {
        let file = lock(&self.0.files).get(name).cloned()?;
        let make = || Arc::new(Outline::of(self.sources().text(file.text), file.text.start));
        Some(Arc::clone(file.outline.get_or_init(make)))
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
        let shown = system::current_dir()
            .ok()
            .and_then(|here| Some(Path::new(&script.name).strip_prefix(here).ok()?.to_str()?.to_owned()));
        let base =
            self.sources().add_joined(shown.as_deref().unwrap_or(&script.name), &script.text, &script.parts);
        let compiled = match &*extension_of(name) {
            "json" if name.ends_with(".json") => Ok((Code::Json(script.text.clone()), None)),
            "ts" | "mts" | "cts" => self.compile_typescript(name, script, base),
            _ if script.language == Language::Ts => self.compile_typescript(name, script, base),
            _ => self.compile_javascript(name, script, base),
        };
        self.keep(name, base, &script.text, compiled)
    }

    fn compile_javascript(&self, name: &str, script: &Script, base: u32) -> Result<Compilation, Diagnostic> {
        let code = self.classify(name, script, &script.text, base)?;
        let instrumented =
            syntax::instrument(&script.text, base, matches!(code, Code::Module(_)), self.setting().profile)?;
        let again = |rewritten: &Rewritten| match code {
            Code::Module(_) => Some(Code::Module(rewritten.text.clone())),
            _ => self
                .try_compiling(base, 0, |ctx| engine::compile(ctx, name, &wrap(&rewritten.text), 0))
                .ok()
                .map(Code::CommonJs),
        };
        Ok(instrumented
            .and_then(|rewritten| Some((again(&rewritten)?, Some(rewritten))))
            .unwrap_or((code, None)))
    }

    fn compile_typescript(&self, name: &str, script: &Script, base: u32) -> Result<Compilation, Diagnostic> {
        let rewritten = syntax::strip_types(&script.text, base)?;
        Ok((self.classify(name, script, &rewritten.text, base)?, Some(rewritten)))
    }

    /// `flags` are the engine's.
    pub(super) fn add_entry(&self, name: &str, text: &str, flags: u32) -> Arc<File> {
        let base = self.sources().add(name, text);
        let compile = |text: &str| {
            self.try_compiling(base, 0, |ctx| engine::compile(ctx, name, text, flags)).map(Code::Global)
        };
        let compiled = compile(text).and_then(|code| {
            let instrumented = syntax::instrument(text, base, flags != 0, self.setting().profile)?;
            Ok(instrumented
                .and_then(|rewritten| Some((compile(&rewritten.text).ok()?, Some(rewritten))))
                .unwrap_or((code, None)))
        });
        self.keep(name, base, text, compiled)
    }

    fn keep(
        &self,
        name: &str,
        base: u32,
        text: &str,
        compiled: Result<Compilation, Diagnostic>,
    ) -> Arc<File> {
        let faulty = |fault| (Code::Faulty(cause_of_syntax_error(fault, &self.sources())), None);
        let (code, rewritten) = compiled.unwrap_or_else(faulty);
        let (insertions, awaits) =
            rewritten.map(|rewritten| (rewritten.insertions, rewritten.awaits)).unwrap_or_default();
        lock(&self.0.resumptions).extend(awaits.resumptions);
        let file = Arc::new(File {
            text: Span::new(base, base + text.len() as u32),
            code,
            insertions,
            has_top_level_await: awaits.has_top_level,
            outline: OnceLock::new(),
        });
        lock(&self.0.files).insert(name.to_owned(), Arc::clone(&file));
        file
    }

    /// Where nothing declares a file's kind, Node 20 and later take it for a module if it only parses as one.
    fn classify(&self, name: &str, script: &Script, text: &str, base: u32) -> Result<Code, Diagnostic> {
        let declared = match (script.language, &*extension_of(name)) {
            (Language::Cjs, _) | (Language::El | Language::Ts, "cts") => Language::Cjs,
            (Language::Mjs, _) | (Language::El | Language::Ts, "mts") => Language::Mjs,
            _ if script.is_file => modules::declared_kind(Path::new(name)),
            _ => Language::Js,
        };
        let as_module = || {
            let declared =
                self.try_compiling(base, 0, |ctx| Module::declare(ctx.clone(), name, text).map(drop));
            declared.map(|()| Code::Module(text.to_owned()))
        };
        if declared == Language::Mjs {
            return as_module();
        }
        let (wrapped, end) = (wrap(text), base + script.text.trim_end().len() as u32);
        let as_common =
            self.try_compiling(base, WRAPPER.len() as u32, |ctx| engine::compile(ctx, name, &wrapped, 0));
        // Past the end, the engine would complain of the wrapper's brackets.
        let as_common = as_common.map_err(|fault| match fault.span.start >= end {
            true => Diagnostic::new("SyntaxError: unexpected end of input", Span::new(end, end)),
            false => fault,
        });
        as_common.map(Code::CommonJs).or_else(|fault| match as_module() {
            Ok(code) if declared != Language::Cjs && self.setting().profile >= Profile::Node20 => Ok(code),
            Ok(_) => Err(fault.hint(format!("this is an ES module: {}", Remedy::ReadAs(Language::Mjs)))),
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
