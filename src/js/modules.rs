//! Finding modules as Node does, and handing ES modules to the engine.

use std::path::Path;
use std::rc::Rc;
use std::sync::LazyLock;

use oxc_resolver::{ResolveOptions, ResolverGeneric};
use rquickjs::convert::List;
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{Ctx, Exception, Module, Result, Value};

use super::bundle::{Bundle, Code};
use super::{Shared, call_hook, syntax};
use crate::source::script::Language;
use crate::system;

type Finder = ResolverGeneric<system::Disk>;

fn finder(condition: &str) -> Finder {
    let list = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
    Finder::new(ResolveOptions {
        condition_names: list(&["node", condition]),
        extensions: list(&[".js", ".json"]),
        fully_specified: condition == "import",
        ..ResolveOptions::default()
    })
}

/// Gives the real path of what `specifier` names in the file `from`.
pub(super) fn find(from: String, specifier: String, imported: bool) -> Option<String> {
    static FINDERS: LazyLock<[Finder; 2]> = LazyLock::new(|| ["require", "import"].map(finder));
    let from = system::absolute(from).ok()?;
    let found = FINDERS[usize::from(imported)].resolve(from.parent()?, &specifier).ok()?;
    Some(found.path().to_str()?.to_owned())
}

/// What an ES module may import from a CommonJS file, with what that passes on from others, and whether Node may
/// find other names.
pub(super) fn export_names(bundle: &Bundle, name: String) -> List<(Vec<String>, bool)> {
    let (mut names, mut files, mut read, mut is_doubtful) = (Vec::new(), vec![name], 0, false);
    while let Some(name) = files.get(read).cloned() {
        read += 1;
        let Some(file) = bundle.file(&name).ok().filter(|file| matches!(file.code, Code::CommonJs(_))) else {
            continue;
        };
        let exports = syntax::exports_of(bundle.sources().text(file.text), name.ends_with("ts"));
        names.extend(exports.names);
        is_doubtful |= exports.is_doubtful;
        for other in
            exports.reexports.into_iter().filter_map(|specifier| find(name.clone(), specifier, false))
        {
            files.extend((!files.contains(&other)).then_some(other));
        }
    }
    List((names, is_doubtful))
}

/// What the nearest `package.json` says of the `.js` files below it.
pub(super) fn declared_kind(file: &Path) -> Language {
    let mut folders = file.ancestors().skip(1).take_while(|folder| !folder.ends_with("node_modules"));
    let package = folders.find_map(|folder| system::read(folder.join("package.json")).ok());
    let package: serde_json::Value =
        package.and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
    match package["type"].as_str() {
        Some("module") => Language::Mjs,
        Some("commonjs") => Language::Cjs,
        _ => Language::Js,
    }
}

/// Loads a module and what it imports, and runs none of them.
pub(super) fn link<'js>(ctx: &Ctx<'js>, shared: &Shared, name: &str, text: &str) -> Result<Module<'js>> {
    let was_linking = shared.linking.replace(true);
    let declared = declare(ctx, name, text);
    shared.linking.set(was_linking);
    declared
}

/// Links a module, runs it, and gives the promise of that and its namespace.
pub(super) fn evaluate<'js>(
    ctx: &Ctx<'js>,
    shared: &Shared,
    name: &str,
    text: &str,
) -> Result<Vec<Value<'js>>> {
    let (module, promise) = link(ctx, shared, name, text)?.eval()?;
    Ok(vec![promise.into_value(), module.namespace()?.into_value()])
}

fn declare<'js>(ctx: &Ctx<'js>, name: &str, text: &str) -> Result<Module<'js>> {
    let module = Module::declare(ctx.clone(), name, text)?;
    call_hook::<_, ()>(ctx, "describeModule", (module.meta()?, name))?;
    Ok(module)
}

pub(super) struct Importer(pub Rc<Shared>);

impl Resolver for Importer {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        base: &str,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        call_hook(ctx, "resolveImport", (base, name, self.0.linking.get()))
    }
}

impl Loader for Importer {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        attributes: Option<ImportAttributes<'js>>,
    ) -> Result<Module<'js>> {
        let kind = attributes.map(|attributes| attributes.get_type()).transpose()?.flatten();
        let file = (!name.starts_with("node:")).then(|| self.0.bundle.file(name)).transpose();
        let file = file.map_err(|error| Exception::throw_message(ctx, &error.to_string()))?;
        match file.as_deref().map(|file| &file.code) {
            Some(Code::Module(text)) => declare(ctx, name, text),
            _ => {
                let (text, exports): (String, Value) =
                    call_hook::<_, List<_>>(ctx, "wrapAsModule", (name, kind))?.0;
                let module = Module::declare(ctx.clone(), name, text)?;
                module.meta()?.set("exports", exports)?;
                Ok(module)
            }
        }
    }
}

/// Stands in for every import while a module's syntax is checked.
pub(super) struct Nothing;

impl Resolver for Nothing {
    fn resolve<'js>(
        &mut self,
        _: &Ctx<'js>,
        _: &str,
        _: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        Ok("nothing".to_owned())
    }
}

impl Loader for Nothing {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<Module<'js>> {
        Module::declare(ctx.clone(), name, "")
    }
}
