//! Natives for whatever takes a round trip to the pool, and for the synchronous forms of that.

use std::rc::Rc;
use std::sync::Arc;

use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, IntoJs, Object, Result, TypedArray, Undefined, Value};

use super::derivation::Derivation;
use super::{Bytes, Text};
use crate::event_loop::{Call, FileAction, Finished, Opaque, OpenFor, Reply, SystemError, Task, Work};
use crate::js::{Shared, call_hook};

/// How long Node takes to make a MiB of random bytes, in milliseconds.
const MS_PER_RANDOM_MIB: f64 = 0.7;
const UV_UNKNOWN: i32 = 4094;

pub(super) fn install<'js>(host: &Object<'js>, shared: &Rc<Shared>) -> Result<()> {
    let own = Rc::clone(shared);
    let request = move |ctx: Ctx<'js>, task: Option<u64>, wanted: Object<'js>| {
        let call = call_of(&own, &wanted)?;
        let Some(task) = task else {
            let result = own.act(&ctx, |process| process.perform(call))?;
            check_memory(&ctx, &own)?;
            return result.map_or_else(
                |error| Err(ctx.throw(error_to_js(&ctx, &error)?)),
                |reply| reply_to_js(&ctx, reply),
            );
        };
        own.act(&ctx, |process| process.request(Task(task), call))?;
        check_memory(&ctx, &own)?.into_js(&ctx)
    };
    let own = Rc::clone(shared);
    // The name of a temporary folder. Unlike `Math.random`, it does not make a simulated run vary.
    let random_name = move |count: u64| -> String {
        let mut random = fastrand::Rng::with_seed(if own.bundle.setting().simulated {
            count
        } else {
            let mut bytes = [0; 8];
            crate::system::fill_randomly(&mut bytes).map_or(count, |()| u64::from_le_bytes(bytes))
        });
        // `Rng::alphanumeric` gives other characters on 32 bits.
        let characters = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
        std::iter::repeat_with(|| char::from(characters[random.u64(..62) as usize])).take(6).collect()
    };
    host.set("randomName", Func::from(random_name))?;
    host.set("request", Func::from(request))
}

/// One request can hold megabytes outside the engine, so this cannot wait for a checkpoint.
fn check_memory(ctx: &Ctx<'_>, shared: &Shared) -> Result<()> {
    shared.act(ctx, |process| {
        shared.count_memory(process);
        shared.budget.take_stop().map_or(Ok(()), Err)
    })
}

fn call_of(shared: &Shared, wanted: &Object<'_>) -> Result<Call> {
    let path = || wanted.get::<_, Text>("path").map(|path| path.0);
    let flag = |name: &str| wanted.get::<_, Option<bool>>(name).map(Option::unwrap_or_default);
    let bytes = |name: &str| wanted.get::<_, Bytes>(name).map(|bytes| bytes.0);
    Ok(match &*wanted.get::<_, String>("call")? {
        "read" => {
            let (path, promised) = (path()?, flag("promised")?);
            shared.process.borrow().read_call(path, promised)
        }
        "write" => Call::Write {
            path: path()?,
            data: bytes("data")?.into(),
            append: flag("append")?,
            promised: flag("promised")?,
        },
        "stat" => Call::Stat { path: path()? },
        "unlink" => Call::Remove { path: path()? },
        "access" => Call::Access { path: path()?, mode: wanted.get("mode")? },
        "readdir" => Call::List { path: path()? },
        "lstat" => Call::StatLink { path: path()? },
        "mkdir" => {
            Call::MakeFolder { path: path()?, mode: wanted.get("mode")?, temporary: flag("temporary")? }
        }
        "rmdir" => Call::RemoveFolder { path: path()? },
        "rename" => Call::Rename { path: path()?, dest: wanted.get::<_, Text>("dest")?.0 },
        "file" => Call::OnFile {
            descriptor: wanted.get("descriptor")?,
            path: path()?,
            action: action_of(wanted, shared.bundle.setting().limits.memory)?,
        },
        "random" => Call::Work(random_bytes(shared, wanted.get("length")?)),
        "pbkdf2" => {
            let (iterations, length, digest) =
                (wanted.get("iterations")?, wanted.get("length")?, wanted.get("digest")?);
            let derivation =
                Derivation { password: bytes("password")?, salt: bytes("salt")?, iterations, length, digest };
            let bundle = shared.bundle.clone();
            let bytes = derivation.password.len() + derivation.salt.len() + length;
            Call::Work(Work::new(bytes, bundle.setting().limits.memory, move |_, interrupt| {
                Ok(finished(derivation.key(&bundle, interrupt)?, derivation.ms()))
            }))
        }
        other => {
            return Err(rquickjs::Exception::throw_internal(
                wanted.ctx(),
                &format!("the pool has no call `{other}`"),
            ));
        }
    })
}

fn action_of(wanted: &Object<'_>, memory_limit: usize) -> Result<FileAction> {
    let position = wanted.get("position")?;
    Ok(match &*wanted.get::<_, String>("action")? {
        "r" => FileAction::Open(OpenFor::Reading),
        "w" => FileAction::Open(OpenFor::Writing),
        "a" => FileAction::Open(OpenFor::Appending),
        "wx" => FileAction::Open(OpenFor::Creating),
        "r+" => FileAction::Open(OpenFor::Updating),
        // A read may always give less than was asked for.
        "read" => {
            FileAction::Read { length: wanted.get::<_, usize>("length")?.min(memory_limit / 4), position }
        }
        "write" => FileAction::Write { data: wanted.get::<_, Bytes>("data")?.0.into(), position },
        _ => FileAction::Close,
    })
}

fn random_bytes(shared: &Shared, length: usize) -> Work {
    let setting = shared.bundle.setting();
    let seed = setting.simulated.then(|| shared.process.borrow_mut().random().to_bits());
    Work::new(length, setting.limits.memory, move |_, interrupt| {
        interrupt.check()?;
        let mut data = vec![0; length];
        match seed {
            Some(seed) => fastrand::Rng::with_seed(seed).fill(&mut data),
            None => crate::system::fill_randomly(&mut data)?,
        }
        Ok(finished(data, length as f64 / f64::from(1 << 20) * MS_PER_RANDOM_MIB))
    })
}

/// As in Node, the memory for the data counts from the call on.
fn finished(data: Vec<u8>, ms: f64) -> Finished {
    Finished { outcome: Opaque(Arc::new(data)), ms, bytes: 0 }
}

pub(in crate::js) fn reply_to_js<'js>(ctx: &Ctx<'js>, reply: Reply) -> Result<Value<'js>> {
    let bytes = |bytes: &[u8]| TypedArray::new_copy(ctx.clone(), bytes).into_js(ctx);
    match reply {
        Reply::Done => Undefined.into_js(ctx),
        Reply::Data(data) | Reply::Input { data, .. } => bytes(&data),
        Reply::Info(info) => List((info.size, info.mode, info.modified_ms)).into_js(ctx),
        Reply::Names(names) => names.into_js(ctx),
        Reply::Outcome(Opaque(data)) => bytes(data.downcast_ref::<Vec<u8>>().map_or(&[], Vec::as_slice)),
    }
}

pub(in crate::js) fn error_to_js<'js>(ctx: &Ctx<'js>, error: &SystemError) -> Result<Value<'js>> {
    // In the order in which Node sets them.
    let fields = Object::new(ctx.clone())?;
    let Some(cause) = &error.cause else {
        fields.set("code", error.code)?;
        return call_hook(ctx, "systemError", (&error.message, fields));
    };
    fields.set("errno", -error.number().unwrap_or(UV_UNKNOWN))?;
    let address = cause.address.map(|address| address.ip().to_string());
    let texts = [
        ("code", Some(error.code)),
        ("syscall", Some(&cause.syscall)),
        ("path", cause.path.as_deref()),
        ("dest", cause.dest.as_deref()),
        ("address", address.as_deref()),
    ];
    texts
        .into_iter()
        .filter_map(|(name, text)| Some((name, text?)))
        .try_for_each(|(name, text)| fields.set(name, text))?;
    cause
        .address
        .iter()
        .filter(|address| address.port() > 0)
        .try_for_each(|address| fields.set("port", address.port()))?;
    call_hook(ctx, "systemError", (&error.message, fields))
}
