//! Natives for whatever takes a round trip to the pool, and for the synchronous forms of that.

use std::rc::Rc;
use std::sync::Arc;

use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, IntoJs, Object, Result, TypedArray, Undefined, Value};

use super::{Bytes, Text};
use crate::event_loop::{Call, Job, Opaque, Reply, SystemError, Task};
use crate::js::bundle::Bundle;
use crate::js::{Shared, call_hook};

/// How long Node takes for one iteration of `pbkdf2` on one block, in milliseconds.
const MS_PER_ITERATION: f64 = 0.000_25;

pub(super) fn install<'js>(host: &Object<'js>, shared: &Rc<Shared>) -> Result<()> {
    let own = Rc::clone(shared);
    let request = move |ctx: Ctx<'js>, task: Option<u64>, wanted: Object<'js>| {
        let call = call_of(&own, &wanted)?;
        let Some(task) = task else {
            let result = own.act(&ctx, |process| Ok(process.scheduler.perform(call)))?;
            return result.map_or_else(
                |error| Err(ctx.throw(error_to_js(&ctx, &error)?)),
                |reply| reply_to_js(&ctx, reply),
            );
        };
        own.act(&ctx, |process| {
            process.scheduler.request(Task(task), call);
            Ok(())
        })?
        .into_js(&ctx)
    };
    host.set("request", Func::from(request))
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
        "random" => {
            let mut data = vec![0; wanted.get("length")?];
            if shared.bundle.setting().simulated {
                fastrand::Rng::with_seed(shared.process.borrow_mut().scheduler.random().to_bits())
                    .fill(&mut data);
            } else {
                getrandom::fill(&mut data).map_err(|error| std::io::Error::other(error.to_string()))?;
            }
            Call::Job(Job::new(move |_, _| (Opaque(Arc::new(data.clone())), 0.0)))
        }
        _ => {
            let (iterations, length, digest) =
                (wanted.get("iterations")?, wanted.get("length")?, wanted.get("digest")?);
            let derivation =
                Derivation { password: bytes("password")?, salt: bytes("salt")?, iterations, length, digest };
            let bundle = shared.bundle.clone();
            Call::Job(Job::new(move |_, _| (Opaque(Arc::new(derivation.key(&bundle))), derivation.ms())))
        }
    })
}

#[derive(Debug)]
struct Derivation {
    password: Vec<u8>,
    salt: Vec<u8>,
    iterations: u32,
    length: usize,
    digest: String,
}

impl Derivation {
    fn key(&self, bundle: &Bundle) -> Vec<u8> {
        if !bundle.setting().simulated {
            return self.derive();
        }
        bundle.keys().entry(format!("{self:?}").into_bytes()).or_insert_with(|| self.derive()).clone()
    }

    fn derive(&self) -> Vec<u8> {
        let derive = match &*self.digest {
            "sha1" => pbkdf2::pbkdf2_hmac::<sha1::Sha1>,
            "sha224" => pbkdf2::pbkdf2_hmac::<sha2::Sha224>,
            "sha256" => pbkdf2::pbkdf2_hmac::<sha2::Sha256>,
            "sha384" => pbkdf2::pbkdf2_hmac::<sha2::Sha384>,
            _ => pbkdf2::pbkdf2_hmac::<sha2::Sha512>,
        };
        let mut key = vec![0; self.length];
        derive(&self.password, &self.salt, self.iterations, &mut key);
        key
    }

    fn ms(&self) -> f64 {
        let block =
            self.digest.trim_start_matches("sha").parse::<usize>().map_or(20, |bits| (bits / 8).max(20));
        f64::from(self.iterations) * self.length.div_ceil(block) as f64 * MS_PER_ITERATION
    }
}

pub(in crate::js) fn reply_to_js<'js>(ctx: &Ctx<'js>, reply: Reply) -> Result<Value<'js>> {
    let bytes = |bytes: &[u8]| TypedArray::new_copy(ctx.clone(), bytes).into_js(ctx);
    match reply {
        Reply::Done => Undefined.into_js(ctx),
        Reply::Data(data) => bytes(&data),
        Reply::Info(info) => List((info.size, info.mode, info.modified_ms)).into_js(ctx),
        Reply::Names(names) => names.into_js(ctx),
        Reply::Outcome(Opaque(data)) => bytes(data.downcast_ref::<Vec<u8>>().map_or(&[], Vec::as_slice)),
    }
}

pub(in crate::js) fn error_to_js<'js>(ctx: &Ctx<'js>, error: &SystemError) -> Result<Value<'js>> {
    call_hook(ctx, "systemError", (error.code, &error.message, error.number()))
}
