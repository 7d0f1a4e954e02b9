//! evloop's own JavaScript. Each file is compiled once in a process, when it is first needed.

use std::sync::{LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use rquickjs::{Ctx, Exception, Function, Object, Result, Value};
use rustc_hash::FxHashMap;

use super::engine::{self, Compiled};

static FILES: Dir<'_> = include_dir!("$OUT_DIR/lib");

type Entry = (&'static str, OnceLock<Compiled>);

static MODULES: LazyLock<FxHashMap<&str, Entry>> = LazyLock::new(|| {
    let entry = |file: &'static include_dir::File<'_>| {
        Some((file.path().to_str()?.strip_suffix(".js")?, (file.contents_utf8()?, OnceLock::new())))
    };
    FILES.files().chain(FILES.dirs().flat_map(Dir::files)).filter_map(entry).collect()
});

/// Gives the file as a function of `require`, `module` and `exports`.
pub(super) fn load<'js>(ctx: Ctx<'js>, name: String) -> Result<Value<'js>> {
    let (text, cache) = MODULES.get(&*name).ok_or_else(|| Exception::throw_internal(&ctx, &name))?;
    if let Some(compiled) = cache.get() {
        return engine::run(&ctx, compiled);
    }
    let text = super::syntax::instrument_own(text);
    let wrapped = format!("(function (require, module, exports) {{{text}\n}})");
    let compiled = engine::compile(&ctx, &format!("evloop:{name}"), &wrapped, 0)?;
    engine::run(&ctx, cache.get_or_init(|| compiled))
}

/// Sets the globals up, and gives the hooks.
pub(super) fn bootstrap<'js>(ctx: &Ctx<'js>, natives: Object<'js>) -> Result<Object<'js>> {
    let module = Object::new(ctx.clone())?;
    load(ctx.clone(), "bootstrap".to_owned())?
        .get::<Function>()?
        .call::<_, ()>((rquickjs::Undefined, module.clone()))?;
    module.get::<_, Function>("exports")?.call((natives,))
}

/// Gives the object that instrumented files call.
pub(super) fn declare_instrumentation<'js>(ctx: &Ctx<'js>) -> Result<Value<'js>> {
    static COMPILED: OnceLock<Compiled> = OnceLock::new();
    if let Some(compiled) = COMPILED.get() {
        return engine::run(ctx, compiled);
    }
    let compiled = engine::compile(ctx, "evloop:instrumentation", super::syntax::DECLARATION, 0)?;
    engine::run(ctx, COMPILED.get_or_init(|| compiled))
}

#[cfg(test)]
pub(super) fn texts() -> impl Iterator<Item = &'static str> {
    MODULES.values().map(|entry| entry.0)
}
