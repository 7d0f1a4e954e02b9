//! The parts of QuickJS's C interface that `rquickjs` does not wrap safely.

#![allow(unsafe_code)]

pub(super) mod arrays;
pub(super) mod frames;
pub(super) mod jobs;
pub(super) mod memory;
pub(super) mod objects;

use std::cell::Cell;
use std::ffi::CString;

use rquickjs::{Ctx, Error, Exception, JsLifetime, Object, Result, TypedArray, Value, qjs};

/// What `lib/bootstrap.js` exports, kept with the context.
pub(super) struct Hooks<'js>(pub Object<'js>);

// SAFETY: `Changed` is the same type with only its lifetime changed.
unsafe impl<'js> JsLifetime<'js> for Hooks<'js> {
    type Changed<'to> = Hooks<'to>;
}

/// A script that this engine has compiled. Nothing else can make one, so it is safe to load.
pub(super) struct Compiled(Vec<u8>);

/// Takes over a value that a C function has returned.
///
/// # Safety
///
/// `value` belongs to `ctx`, and the caller owns it.
unsafe fn owned<'js>(ctx: &Ctx<'js>, value: qjs::JSValue) -> Result<Value<'js>> {
    // SAFETY: see above.
    unsafe {
        if qjs::JS_IsException(value) {
            Err(Error::Exception)
        } else {
            Ok(Value::from_raw(ctx.clone(), value))
        }
    }
}

pub(super) fn compile(ctx: &Ctx<'_>, name: &str, text: &str, flags: u32) -> Result<Compiled> {
    let (name, terminated, raw) = (CString::new(name)?, [text, "\0"].concat(), ctx.as_raw().as_ptr());
    let flags = (flags | qjs::JS_EVAL_FLAG_COMPILE_ONLY) as i32;
    // SAFETY: the text ends in the NUL that the parser needs, and the written bytes are copied, then freed.
    unsafe {
        let code =
            owned(ctx, qjs::JS_Eval(raw, terminated.as_ptr().cast(), text.len() as _, name.as_ptr(), flags))?;
        let mut length = 0;
        let bytes =
            qjs::JS_WriteObject(raw, &raw mut length, code.as_raw(), qjs::JS_WRITE_OBJ_BYTECODE as i32);
        if bytes.is_null() {
            return Err(Error::Exception);
        }
        let compiled = Compiled(std::slice::from_raw_parts(bytes, length as usize).to_vec());
        qjs::js_free(raw, bytes.cast());
        Ok(compiled)
    }
}

/// Gives the value of the script.
pub(super) fn run<'js>(ctx: &Ctx<'js>, Compiled(bytes): &Compiled) -> Result<Value<'js>> {
    let raw = ctx.as_raw().as_ptr();
    // SAFETY: the bytes come from `compile`, and evaluating takes over the function that was read.
    unsafe {
        let code =
            qjs::JS_ReadObject(raw, bytes.as_ptr(), bytes.len() as _, qjs::JS_READ_OBJ_BYTECODE as i32);
        owned(ctx, if qjs::JS_IsException(code) { code } else { qjs::JS_EvalFunction(raw, code) })
    }
}

/// Gives false if there was none.
pub(super) fn run_one_job(ctx: &Ctx<'_>) -> Result<bool> {
    let mut job_context = std::ptr::null_mut();
    // SAFETY: the runtime is that of a context that has been entered.
    let status =
        unsafe { qjs::JS_ExecutePendingJob(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), &raw mut job_context) };
    if status < 0 { Err(Error::Exception) } else { Ok(status > 0) }
}

/// How much of the native stack the engine may use. Unlike the setter of `rquickjs`, this works while
/// code runs, and does not take a size above 16 MiB to mean no limit at all.
pub(super) struct StackLimit {
    runtime: *mut qjs::JSRuntime,
    bytes: Cell<usize>,
}

impl StackLimit {
    /// It must not be set once the runtime of `ctx` is gone.
    pub fn of(ctx: &Ctx<'_>, bytes: usize) -> Self {
        // SAFETY: the context is alive.
        let limit = Self { runtime: unsafe { qjs::JS_GetRuntime(ctx.as_raw().as_ptr()) }, bytes: 0.into() };
        limit.replace(bytes);
        limit
    }

    /// Counts from here. The engine otherwise counts from where it was made, which may lie deeper than its code runs.
    #[inline(always)]
    pub fn start_here(&self) {
        // SAFETY: as for `replace`.
        unsafe { qjs::JS_UpdateStackTop(self.runtime) };
    }

    pub fn get(&self) -> usize {
        self.bytes.get()
    }

    pub fn replace(&self, bytes: usize) -> usize {
        // SAFETY: only the guest that owns the runtime, and that runtime's own callbacks, come here.
        unsafe { qjs::JS_SetMaxStackSize(self.runtime, bytes as _) };
        self.bytes.replace(bytes)
    }
}

pub(super) fn next_job_is_of(ctx: &Ctx<'_>) -> bool {
    let raw = ctx.as_raw().as_ptr();
    // SAFETY: the runtime is that of a context that has been entered.
    unsafe { qjs::JS_GetPendingJobContext(qjs::JS_GetRuntime(raw)) == raw }
}

pub(super) fn throw_uncatchable(ctx: &Ctx<'_>) -> Error {
    _ = Exception::throw_internal(ctx, "stopped");
    let error = ctx.catch();
    // SAFETY: the value is alive, and belongs to this context.
    unsafe { qjs::JS_SetUncatchableError(ctx.as_raw().as_ptr(), error.as_raw()) };
    ctx.throw(error)
}

pub(super) fn copy_bytes(array: &TypedArray<'_, u8>) -> Vec<u8> {
    // SAFETY: no JavaScript runs while the bytes are borrowed.
    unsafe { array.as_bytes() }.unwrap_or_default().to_vec()
}
