//! What `AsyncLocalStorage` needs to know of the engine's promises and its queue of jobs.

use std::ffi::{c_int, c_void};
use std::ptr::{NonNull, null_mut};

use rquickjs::{Ctx, Error, Function, Result, Value, qjs};

use super::{Hooks, run_one_job};

/// Calls that wait in the queue and are no jobs of the program's. They belong to a context of their own, by which
/// they are known.
pub(in crate::js) struct Markers(NonNull<qjs::JSContext>);

impl Markers {
    /// It must be dropped before the runtime of `ctx`, and after the last job has run.
    pub fn new(ctx: &Ctx<'_>) -> Result<Self> {
        // SAFETY: the runtime is that of a context that has been entered.
        NonNull::new(unsafe { qjs::JS_NewContextRaw(runtime_of(ctx)) }).map(Self).ok_or(Error::Allocation)
    }

    /// Calls `function` once the jobs that are waiting now have run.
    pub fn queue(&self, function: &Function<'_>) -> Result<()> {
        // SAFETY: the runtime is that of a context that has been entered.
        if !unsafe { qjs::JS_IsJobPending(runtime_of(function.ctx())) } {
            return function.call(());
        }
        let mut argument = function.as_raw();
        // SAFETY: both contexts are alive and of one runtime. The engine copies the one argument.
        let status = unsafe { qjs::JS_EnqueueJob(self.0.as_ptr(), Some(call_marker), 1, &raw mut argument) };
        if status < 0 { Err(Error::Allocation) } else { Ok(()) }
    }

    /// Runs those at the front of the queue, and tells whether there were any.
    pub fn pass(&self, ctx: &Ctx<'_>) -> bool {
        // SAFETY: the runtime is that of a context that has been entered.
        let is_next = || unsafe { qjs::JS_GetPendingJobContext(runtime_of(ctx)) == self.0.as_ptr() };
        let had_any = is_next();
        while is_next() {
            _ = run_one_job(ctx).map_err(|_| ctx.catch());
        }
        had_any
    }
}

impl Drop for Markers {
    fn drop(&mut self) {
        // SAFETY: the context is this one's own, and its runtime is still there.
        unsafe { qjs::JS_FreeContext(self.0.as_ptr()) };
    }
}

fn runtime_of(ctx: &Ctx<'_>) -> *mut qjs::JSRuntime {
    // SAFETY: the context is alive.
    unsafe { qjs::JS_GetRuntime(ctx.as_raw().as_ptr()) }
}

unsafe extern "C" fn call_marker(
    ctx: *mut qjs::JSContext,
    _: c_int,
    given: *mut qjs::JSValue,
) -> qjs::JSValue {
    // SAFETY: `Markers::queue` has given one argument, which is a function.
    unsafe { qjs::JS_Call(ctx, *given, qjs::JS_UNDEFINED, 0, null_mut()) }
}

/// From now on, tells the hook `onPromise` of what happens to each promise. Unlike the setter of `rquickjs`, this
/// works while code runs.
pub(in crate::js) fn watch_promises(ctx: &Ctx<'_>) {
    // SAFETY: the runtime is that of a context that has been entered, and the hook needs no data.
    unsafe { qjs::JS_SetPromiseHook(runtime_of(ctx), Some(on_promise), null_mut()) };
}

/// # Safety
///
/// The arguments are those of the engine's promise hook.
pub(super) unsafe extern "C" fn on_promise(
    ctx: *mut qjs::JSContext,
    event: qjs::JSPromiseHookType,
    promise: qjs::JSValue,
    _: qjs::JSValue,
    _: *mut c_void,
) {
    let event = match event {
        qjs::JSPromiseHookType_JS_PROMISE_HOOK_INIT => "init",
        qjs::JSPromiseHookType_JS_PROMISE_HOOK_BEFORE => "thenable",
        qjs::JSPromiseHookType_JS_PROMISE_HOOK_RESOLVE => "fulfilled",
        _ => return,
    };
    let Some(raw) = NonNull::new(ctx) else { return };
    // SAFETY: the engine calls this within the context, and lends the promise, of which this takes a copy.
    let (ctx, promise) = unsafe {
        let ctx = Ctx::from_raw(raw);
        (ctx.clone(), Value::from_raw(ctx, qjs::JS_DupValue(raw.as_ptr(), promise)))
    };
    let hook = ctx.userdata::<Hooks>().and_then(|hooks| hooks.0.get::<_, Function>("onPromise").ok());
    // It fails only when the program is being stopped anyway.
    _ = hook.map(|hook| hook.call::<_, ()>((event, promise)).map_err(|_| ctx.catch()));
}
