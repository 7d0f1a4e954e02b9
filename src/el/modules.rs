//! Makes one tree of a script and the files that it imports, and resolves it.
//!
//! Invariant: each file is in the tree once, ahead of every file that imports it. They run in that order.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::el::resolve::{Resolution, resolve};
use crate::el::syntax::ast::{Block, Name, Statement, StatementKind};
use crate::el::syntax::parse;
use crate::source::diagnostic::{Diagnostic, did_you_mean, quote};
use crate::source::error::Error;
use crate::source::script::{Script, Tests, extension_of};
use crate::source::{Sources, Span};
use crate::system;

/// What a script can use besides its own text.
pub(crate) struct Imports<'a> {
    /// Gives the text of a file.
    pub read: &'a dyn Fn(&Path) -> Result<String, Error>,
    /// The top-level names of earlier entries of a prompt.
    pub known_globals: &'a FxHashMap<String, u32>,
}

pub(crate) fn from_disk(most_bytes: usize) -> impl Fn(&Path) -> Result<String, Error> {
    move |path| {
        // A pipe or a device may never end, and an editor follows imports unasked.
        if system::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(Error::plain(format!("{} is not a regular file", path.display())));
        }
        Script::open(path, most_bytes).map(|script| script.text)
    }
}

/// Adds the script to `sources`, and then each file that it imports.
pub(crate) fn analyse(
    sources: &mut Sources,
    script: &Script,
    imports: &Imports,
) -> Result<(Block, Resolution), Vec<Diagnostic>> {
    let base = sources.add_joined(&script.name, &script.text, &script.parts);
    let mut own = parse(&script.text, base)?;
    choose_tests(&mut own, &script.tests, Span::new(base, base)).map_err(|error| vec![error])?;
    let (modules, progress, chain, errors) = Default::default();
    let mut linker = Linker { sources, imports, modules, progress, chain, errors };
    if own.iter().any(|statement| matches!(statement.kind, StatementKind::Import(_))) {
        linker.link(real_path(script.name.as_ref()), &script.name, &mut own);
    }
    if !linker.errors.is_empty() {
        return Err(linker.errors);
    }
    own.splice(..0, linker.modules);
    let resolution = resolve(&own, imports.known_globals)?;
    Ok((own, resolution))
}

pub(crate) fn tests_in(file: &Block) -> impl Iterator<Item = &Name> {
    file.iter().filter_map(name_of_test)
}

fn name_of_test(statement: &Statement) -> Option<&Name> {
    if let StatementKind::Test(name, _) = &statement.kind { Some(name) } else { None }
}

fn choose_tests(file: &mut Block, tests: &Tests, start: Span) -> Result<(), Diagnostic> {
    if *tests == Tests::Kept {
        return Ok(());
    }
    let all: Block = file.extract_if(.., |statement| name_of_test(statement).is_some()).collect();
    let Tests::Only(wanted) = tests else { return Ok(()) };
    if tests_in(&all).all(|name| name.text != *wanted) {
        let error = Diagnostic::new(format!("this file has no test called {wanted:?}"), start);
        let meant = did_you_mean(wanted, tests_in(&all).map(|name| name.text.as_str()));
        return Err(meant
            .into_iter()
            .fold(error, |error, meant| error.hint(format!("did you mean {meant:?}?"))));
    }
    file.extend(all.into_iter().filter(|test| name_of_test(test).is_some_and(|name| name.text == *wanted)));
    Ok(())
}

#[derive(Clone, Copy)]
enum Progress {
    /// With its place in the chain.
    Importing(usize),
    /// With its place among the modules, unless it has an error.
    Done(Option<usize>),
}

struct Linker<'a> {
    sources: &'a mut Sources,
    imports: &'a Imports<'a>,
    modules: Block,
    /// By real path.
    progress: FxHashMap<PathBuf, Progress>,
    /// Each file that waits for the next, and the path with which it imports that.
    chain: Vec<(String, Span)>,
    errors: Vec<Diagnostic>,
}

impl Linker<'_> {
    fn link(&mut self, real: PathBuf, name: &str, file: &mut Block) {
        self.progress.insert(real, Progress::Importing(self.chain.len()));
        for statement in file {
            let StatementKind::Import(import) = &mut statement.kind else { continue };
            self.chain.push((name.to_owned(), import.path.span));
            // A long chain of files needs more stack than a thread is sure to have.
            let found = stacker::maybe_grow(256 * 1024, 2 * 1024 * 1024, || self.module_for(&import.path));
            import.module = found.map_err(|errors| self.errors.extend(errors)).ok();
            self.chain.pop();
        }
    }

    /// Fails with the errors that have not been reported yet.
    fn module_for(&mut self, path: &Name) -> Result<usize, Vec<Diagnostic>> {
        check_path(path).map_err(|error| vec![error])?;
        let importer = Path::new(self.sources.name(self.sources.locate(path.span.start).file));
        let real = real_path(&real_path(importer).with_file_name(&path.text));
        match self.progress.get(&real) {
            Some(&Progress::Importing(first)) => return Err(vec![self.cycle(first, path)]),
            Some(&Progress::Done(index)) => return index.ok_or_else(Vec::new),
            None => {}
        }
        // A file is named as its importer is: in full, or from the working directory.
        let here = system::current_dir().ok().filter(|_| importer.is_relative()).unwrap_or_default();
        let shown = real.strip_prefix(here).unwrap_or(&real);
        let text = (self.imports.read)(shown).map_err(|error| {
            vec![
                Diagnostic::new(error.message(), path.span)
                    .note("a path counts from the file that imports it"),
            ]
        })?;
        let name = shown.display().to_string();
        let base = self.sources.add(&name, &text);
        self.progress.insert(real.clone(), Progress::Done(None));
        let mut body = parse(&text, base)?;
        body.retain(|statement| name_of_test(statement).is_none());
        self.link(real.clone(), &name, &mut body);
        self.progress.insert(real, Progress::Done(Some(self.modules.len())));
        let (kind, span) = (StatementKind::Module(name, body), self.sources.whole(base));
        self.modules.push(Statement { kind, span, is_exported: false });
        Ok(self.modules.len() - 1)
    }

    fn cycle(&self, first: usize, path: &Name) -> Diagnostic {
        let cycle = &self.chain[first..];
        let names: Vec<&str> = cycle.iter().chain(&cycle[..1]).map(|(name, _)| name.as_str()).collect();
        let error = Diagnostic::new(format!("these imports form a cycle: {}", names.join(" -> ")), path.span)
            .label(format!("{} is still waiting for its own imports", names[0]))
            .hint("move what the files share into a file of its own");
        let earlier = cycle[..cycle.len() - 1].iter().zip(&names[1..]);
        earlier.fold(error, |error, ((_, span), next)| error.also(*span, format!("this imports {next}")))
    }
}

/// The same for every name of a file. One that is not on the disk goes by its folder.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let in_real_folder =
        || Some(system::canonicalize(system::absolute(path).ok()?.parent()?).ok()?.join(path.file_name()?));
    system::canonicalize(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.components().collect())
}

fn check_path(Name { text, span }: &Name) -> Result<(), Diagnostic> {
    let is_a_path = ["./", "../", "/"].iter().any(|start| text.starts_with(start));
    let error = |message: &str, hint: String| Err(Diagnostic::new(message, *span).hint(hint));
    match (is_a_path, &*extension_of(text)) {
        (true, "el") => Ok(()),
        (false, "el") => error(
            "the path of an import starts with `./` or `../`",
            format!("write {}", quote(&format!("\"./{text}\""))),
        ),
        (true, "") => error(
            "the path of an import ends in `.el`",
            format!("write {}", quote(&format!("\"{text}.el\""))),
        ),
        _ => error(
            "only an .el file can be imported",
            "timers, promises, files and sockets are built in".to_owned(),
        ),
    }
}
