//! The calls that `lib/` makes into Rust, as the properties of its `host` module.

use std::rc::Rc;

use rquickjs::{Ctx, FromJs, Object, Result, Value};

use super::bundle::SPARE_STACK;
use super::{NO_STACK, Shared, call_hook};

/// Adds a function that acts on the process, unless the program is being stopped.
macro_rules! action {
    ($host:ident, $shared:ident, $name:literal, |$process:ident $(, $argument:ident: $kind:ty)*| $body:expr) => {{
        let shared = Rc::clone($shared);
        let function = move |ctx: Ctx<'js> $(, $argument: $kind)*| shared.act(&ctx, |$process| Ok($body));
        $host.set($name, rquickjs::prelude::Func::from(function))?;
    }};
}

mod caveats;
mod clock;
mod contexts;
mod derivation;
mod loading;
mod pool;
mod process;
mod sockets;
mod sort;
mod system;
mod timers;
mod url;

pub(super) use pool::{error_to_js, reply_to_js};
pub(super) use timers::Timers;

pub(super) fn install<'js>(ctx: &Ctx<'js>, shared: &Rc<Shared>) -> Result<Object<'js>> {
    let host = Object::new(ctx.clone())?;
    clock::install(&host, shared)?;
    process::install(&host, shared)?;
    caveats::install(&host, shared)?;
    loading::install(&host, shared)?;
    super::makers::Makers::install(ctx, &host)?.into_iter().for_each(|watch| _ = shared.makers.set(watch));
    timers::install_next_tick(&host, shared)?;
    let own = Rc::clone(shared);
    let prepare =
        move |ctx: Ctx<'js>, thrown: Value<'js>, calls: Value<'js>| prepare_stack(&ctx, &own, thrown, calls);
    host.set("prepareStack", rquickjs::prelude::Func::from(prepare))?;
    // Few programs need these, and a fresh context must be cheap.
    let (for_pool, for_sockets) = (Rc::clone(shared), Rc::clone(shared));
    host.set("addPool", rquickjs::prelude::Func::from(move |to: Object<'js>| pool::install(&to, &for_pool)))?;
    host.set(
        "addSockets",
        rquickjs::prelude::Func::from(move |to: Object<'js>| sockets::install(&to, &for_sockets)),
    )?;
    let own = Rc::clone(shared);
    let add_contexts = move |ctx: Ctx<'js>, to: Object<'js>| contexts::install(&ctx, &to, &own);
    host.set("addContexts", rquickjs::prelude::Func::from(add_contexts))?;
    let own = Rc::clone(shared);
    let watch_promises = move |ctx: Ctx<'js>| match own.makers.get() {
        Some(watch) => watch.passes_on.set(true),
        None => super::engine::jobs::watch_promises(&ctx),
    };
    host.set("watchPromises", rquickjs::prelude::Func::from(watch_promises))?;
    host.set("sort", rquickjs::prelude::Func::from(sort::sort))?;
    host.set("addUrls", rquickjs::prelude::Func::from(|to: Object<'js>| url::install(&to)))?;
    host.set("describeSystem", rquickjs::prelude::Func::from(system::describe))?;
    let own = Rc::clone(shared);
    let add_timers =
        move |to: Object<'js>, timeout, immediate| timers::install(&to, &own, [timeout, immediate]);
    host.set("addTimers", rquickjs::prelude::Func::from(add_timers))?;
    Ok(host)
}

/// Lends `lib/errors/stack.js` some stack, since the error may be that there is none left.
fn prepare_stack<'js>(
    ctx: &Ctx<'js>,
    shared: &Shared,
    thrown: Value<'js>,
    calls: Value<'js>,
) -> Result<Value<'js>> {
    let limit = shared.stack.get();
    if limit == NO_STACK {
        return Ok(Value::new_null(ctx.clone()));
    }
    shared.stack.replace(limit + SPARE_STACK);
    let stack = call_hook(ctx, "prepareStack", (thrown, calls, shared.stop.get().is_some()));
    if shared.stack.get() != NO_STACK {
        shared.stack.replace(limit);
    }
    stack
}

/// A string, in which half of a surrogate pair becomes U+FFFD as it does in Node's output.
struct Text(String);

impl<'js> FromJs<'js> for Text {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let string = rquickjs::String::from_js(ctx, value)?;
        let mended = |_| {
            ctx.eval::<rquickjs::Function, _>(r"(text) => text.replace(/\p{Cs}/gu, '\uFFFD')")?
                .call((string.clone(),))
        };
        string.to_string().or_else(mended).map(Self)
    }
}

/// A `Uint8Array`.
struct Bytes(Vec<u8>);

impl<'js> FromJs<'js> for Bytes {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        rquickjs::TypedArray::from_js(ctx, value).map(|array| Self(super::engine::copy_bytes(&array)))
    }
}
