//! Natives for output, the clock, the queues and the ways to end.

use std::rc::Rc;
use std::time::SystemTime;

use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, IntoJs, Object, Promise, Result, TypedArray, Value};

use super::{Bytes, Text};
use crate::event_loop::process::{Stop, TimerHandle};
use crate::event_loop::{ImmediateId, Task};
use crate::js::Shared;

/// When every simulated run starts: the first moment of 2026, in UTC.
const SIMULATED_EPOCH_MS: f64 = 1_767_225_600_000.0;

/// A [`TimerHandle`] in numbers that JavaScript can hold.
type Packed = List<(u32, u32, u32, u8)>;

fn pack(timer: TimerHandle) -> Packed {
    let (id, ms, flags) = timer.pack();
    List(((id >> 32) as u32, id as u32, ms, flags))
}

fn change(List((high, low, ms, flags)): Packed, change: impl FnOnce(&mut TimerHandle)) -> Packed {
    let mut timer = TimerHandle::unpack(u64::from(high) << 32 | u64::from(low), ms, flags);
    change(&mut timer);
    pack(timer)
}

pub(super) fn install<'js>(host: &Object<'js>, shared: &Rc<Shared>) -> Result<()> {
    let setting = shared.bundle.setting();
    let mut process = shared.process.borrow_mut();
    let real_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as f64
        - process.scheduler.elapsed_ms().floor();
    host.set("epoch", if setting.simulated { SIMULATED_EPOCH_MS } else { real_epoch })?;
    host.set("profile", setting.profile as u8)?;
    host.set("watched", process.watched)?;
    host.set("isSnippet", !shared.bundle.main_is_file())?;
    drop(process);

    action!(host, shared, "print", |process, text: Text| process.print(text.0.as_bytes())?);
    action!(host, shared, "printBytes", |process, bytes: Bytes| process.print(&bytes.0)?);
    action!(host, shared, "printError", |process, text: Text| process.print_error(&text.0));
    action!(host, shared, "now", |process| process.scheduler.read_wall_clock());
    action!(host, shared, "random", |process| process.scheduler.random());
    action!(host, shared, "exitCode", |process| process.exit_code);
    action!(host, shared, "setExitCode", |process, code: Option<i32>| process.exit_code = code);
    action!(host, shared, "exit", |_process| Err::<(), _>(Stop::Exit)?);

    action!(host, shared, "queueTick", |process, task: u64| process.queue_tick(Task(task)));
    action!(host, shared, "setTimer", |process, task: u64, delay: Option<f64>, repeats: bool| {
        pack(process.set_timer(Task(task), delay, repeats))
    });
    action!(host, shared, "clearTimer", |process, timer: Packed| change(timer, |timer| process
        .clear_timer(timer)));
    action!(host, shared, "refreshTimer", |process, timer: Packed, task: u64| {
        change(timer, |timer| process.refresh_timer(timer, Task(task)))
    });
    action!(host, shared, "referenceTimer", |process, timer: Packed, referenced: bool| {
        change(timer, |timer| process.reference_timer(timer, referenced))
    });
    action!(host, shared, "setImmediate", |process, task: u64| process.scheduler.set_immediate(Task(task)).0);
    action!(host, shared, "clearImmediate", |process, id: u64| process
        .scheduler
        .clear_immediate(ImmediateId(id)));
    action!(host, shared, "referenceImmediate", |process, id: u64, referenced: bool| {
        process.scheduler.reference_immediate(ImmediateId(id), referenced)
    });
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
    host.set(
        "encodeUtf8",
        Func::from(|ctx: Ctx<'js>, text: Text| TypedArray::new_copy(ctx, text.0.as_bytes())),
    )?;
    host.set("decodeUtf8", Func::from(|bytes: Bytes| String::from_utf8_lossy(&bytes.0).into_owned()))?;
    host.set("inspectPromise", Func::from(inspect_promise))?;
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

fn surroundings<'js>(ctx: &Ctx<'js>, arguments: &[String]) -> Result<Object<'js>> {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    let (all, variables) = (Object::new(ctx.clone())?, Object::new(ctx.clone())?);
    std::env::vars_os().try_for_each(|(name, value)| variables.set(text(name), text(value)))?;
    all.set("env", variables)?;
    all.set("arguments", arguments.to_vec())?;
    all.set("cwd", text(std::env::current_dir().unwrap_or_default().into()))?;
    all.set("execPath", text(std::env::current_exe().unwrap_or_default().into()))?;
    all.set("pid", std::process::id())?;
    Ok(all)
}
