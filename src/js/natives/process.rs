//! Natives for output, rejections and the ways to end.

use std::ffi::OsStr;
use std::rc::Rc;
use std::sync::LazyLock;

use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::promise::PromiseState;
use rquickjs::{Ctx, IntoJs, Object, Promise, Result, TypedArray, Value};

use super::{Bytes, Text};
use crate::event_loop::Task;
use crate::event_loop::process::{Flow, Process, Stop};
use crate::js::{Shared, profile};
use crate::system;

/// Tells whether there is still a reader. `lib/console/stdio.js` deals with there being none.
fn print(process: &mut Process, text: &[u8]) -> Flow<bool> {
    if process.output.stdout_is_broken {
        process.output.lose(text)?
    } else {
        process.print(text)?
    }
    Ok(!process.output.stdout_is_broken)
}

pub(super) fn install<'js>(host: &Object<'js>, shared: &Rc<Shared>) -> Result<()> {
    let setting = shared.bundle.setting();
    let process = shared.process.borrow();
    host.set("profile", profile::describe(host.ctx(), setting.profile)?)?;
    host.set("watched", process.watched)?;
    host.set("isSnippet", !shared.bundle.main_is_file())?;
    drop(process);

    action!(host, shared, "print", |process, text: Text| print(process, text.0.as_bytes())?);
    action!(host, shared, "printBytes", |process, bytes: Bytes| print(process, &bytes.0)?);
    action!(host, shared, "printError", |process, text: Text| {
        process.print_error(&text.0);
        !process.output.stderr_is_broken
    });
    action!(host, shared, "random", |process| process.random());
    action!(host, shared, "exitCode", |process| process.exit_code);
    action!(host, shared, "setExitCode", |process, code: Option<i32>| process.exit_code = code);
    action!(host, shared, "exit", |_process| Err::<(), _>(Stop::Exit)?);

    action!(host, shared, "rejected", |process, promise: u64| process.rejections.rejected(Task(promise)));
    action!(host, shared, "handled", |process, promise: u64, reported: bool| {
        process.rejections.handled(Task(promise), reported)
    });

    let own = Rc::clone(shared);
    host.set(
        "refuseWords",
        Func::from(move |ctx: Ctx<'js>, Text(what): Text| {
            if own.stop.get().is_none() {
                own.refused.replace(what);
            }
            Err::<(), _>(own.halt(&ctx, Stop::Refused))
        }),
    )?;
    let arguments = setting.arguments.clone();
    host.set("surroundings", Func::from(move |ctx: Ctx<'js>| surroundings(&ctx, &arguments)))?;
    host.set("variables", Func::from(variables))?;
    host.set("cwd", Func::from(|| text_of(system::current_dir().unwrap_or_default())))?;
    host.set(
        "encodeUtf8",
        Func::from(|ctx: Ctx<'js>, text: Text| TypedArray::new_copy(ctx, text.0.as_bytes())),
    )?;
    host.set("decodeUtf8", Func::from(|bytes: Bytes| String::from_utf8_lossy(&bytes.0).into_owned()))?;
    host.set("inspectPromise", Func::from(inspect_promise))?;
    let is_pending = |value: Value<'js>| {
        value.as_promise().is_some_and(|promise| promise.state() == PromiseState::Pending)
    };
    host.set("isPending", Func::from(is_pending))?;
    host.set("isProxy", Func::from(|value: Value<'js>| value.is_proxy()))?;
    host.set(
        "proxyTarget",
        Func::from(|value: Value<'js>| value.as_proxy().map(|proxy| proxy.target()).transpose()),
    )
}

fn inspect_promise<'js>(ctx: Ctx<'js>, promise: Promise<'js>) -> Result<Value<'js>> {
    match promise.result::<Value>() {
        None => List(("pending",)).into_js(&ctx),
        Some(Ok(value)) => List(("fulfilled", value)).into_js(&ctx),
        Some(Err(_)) => List(("rejected", ctx.catch())).into_js(&ctx),
    }
}

fn text_of(text: impl AsRef<OsStr>) -> String {
    text.as_ref().to_string_lossy().into_owned()
}

fn variables(ctx: Ctx<'_>) -> Result<Object<'_>> {
    let variables = Object::new(ctx)?;
    system::vars_os().try_for_each(|(name, value)| variables.set(text_of(name), text_of(value)))?;
    Ok(variables)
}

fn surroundings<'js>(ctx: &Ctx<'js>, arguments: &[String]) -> Result<Object<'js>> {
    static EXECUTABLE: LazyLock<String> =
        LazyLock::new(|| text_of(system::current_exe().unwrap_or_default()));
    let all = Object::new(ctx.clone())?;
    all.set("arguments", arguments.to_vec())?;
    all.set("execPath", &**EXECUTABLE)?;
    all.set("pid", system::process_id())?;
    Ok(all)
}
