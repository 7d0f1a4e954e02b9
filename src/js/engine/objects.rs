//! Objects, calls and native functions straight on QuickJS's C interface, for the few calls that a program makes
//! millions of times. Through `rquickjs`, each of those costs several times as much.

use std::ffi::{CStr, c_int, c_void};
use std::marker::PhantomData;
use std::ptr::NonNull;

use rquickjs::qjs::{self, JSContext, JSRuntime, JSValue};
use rquickjs::{Ctx, Error, Function, Object, Result, Value};

/// A counted reference to an object. Like a `Persistent`, it must be dropped before its runtime is.
pub(in crate::js) struct Held {
    object: NonNull<c_void>,
    runtime: *mut JSRuntime,
}

impl Held {
    /// # Safety
    ///
    /// `value` is an object of `runtime`, and the caller owns this reference to it.
    #[inline(always)]
    unsafe fn taking(runtime: *mut JSRuntime, value: JSValue) -> Self {
        // SAFETY: an object has an address.
        Self { object: unsafe { NonNull::new_unchecked(qjs::JS_VALUE_GET_PTR(value)) }, runtime }
    }

    pub fn of(object: &Object<'_>) -> Self {
        // SAFETY: the object is alive in its context.
        unsafe {
            let runtime = qjs::JS_GetRuntime(object.ctx().as_raw().as_ptr());
            Self::taking(runtime, qjs::JS_DupValueRT(runtime, object.as_raw()))
        }
    }

    #[inline(always)]
    fn raw(&self) -> JSValue {
        qjs::JS_MKPTR(qjs::JS_TAG_OBJECT, self.object.as_ptr())
    }

    pub fn to_value<'js>(&self, ctx: &Ctx<'js>) -> Value<'js> {
        // SAFETY: a guest has one runtime, and the new reference is handed over.
        unsafe { Value::from_raw(ctx.clone(), qjs::JS_DupValueRT(self.runtime, self.raw())) }
    }

    /// With no arguments. The result is dropped.
    #[inline(always)]
    pub fn call(&self, ctx: &Ctx<'_>, this: Option<&Self>) -> Result<()> {
        // SAFETY: both objects are alive throughout, since they are borrowed.
        unsafe {
            let this = this.map_or(qjs::JS_UNDEFINED, Self::raw);
            let result = qjs::JS_Call(ctx.as_raw().as_ptr(), self.raw(), this, 0, std::ptr::null_mut());
            if qjs::JS_VALUE_HAS_REF_COUNT(result) {
                qjs::JS_FreeValueRT(self.runtime, result);
            }
            if qjs::JS_IsException(result) { Err(Error::Exception) } else { Ok(()) }
        }
    }
}

impl PartialEq for Held {
    fn eq(&self, other: &Self) -> bool {
        self.object == other.object
    }
}

impl Clone for Held {
    #[inline(always)]
    fn clone(&self) -> Self {
        // SAFETY: the object is alive, and gets one more reference.
        unsafe { Self::taking(self.runtime, qjs::JS_DupValueRT(self.runtime, self.raw())) }
    }
}

impl Drop for Held {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: this reference is counted, and the runtime is still there.
        unsafe { qjs::JS_FreeValueRT(self.runtime, self.raw()) }
    }
}

/// What the objects of a class keep in Rust.
pub(in crate::js) trait Contents: Sized {
    /// The one object that it holds, which the engine's collector must see.
    fn held(&self) -> Option<&Held>;
}

pub(in crate::js) struct Class<T>(qjs::JSClassID, PhantomData<T>);

impl<T: Contents> Class<T> {
    pub fn new(prototype: &Object<'_>) -> Result<Self> {
        unsafe extern "C" fn finalize<T>(_: *mut JSRuntime, object: JSValue) {
            // SAFETY: `create` has put a box there, and the engine finalizes an object once.
            drop(unsafe { Box::from_raw(qjs::JS_GetAnyOpaque(object, &mut 0).cast::<T>()) });
        }
        unsafe extern "C" fn mark<T: Contents>(
            runtime: *mut JSRuntime,
            object: JSValue,
            mark: qjs::JS_MarkFunc,
        ) {
            // SAFETY: as above. The collector can run before `create` has filled the object.
            unsafe {
                let held = qjs::JS_GetAnyOpaque(object, &mut 0).cast::<T>().as_ref().and_then(T::held);
                held.into_iter().for_each(|held| qjs::JS_MarkValue(runtime, held.raw(), mark));
            }
        }
        let (finalizer, gc_mark) = (Some(finalize::<T> as _), Some(mark::<T> as _));
        let class = qjs::JSClassDef {
            class_name: c"Object".as_ptr(),
            finalizer,
            gc_mark,
            call: None,
            exotic: std::ptr::null_mut(),
        };
        let (ctx, mut id) = (prototype.ctx().as_raw().as_ptr(), 0);
        // SAFETY: the context is alive, and takes over the new reference to the prototype.
        unsafe {
            let runtime = qjs::JS_GetRuntime(ctx);
            if qjs::JS_NewClass(runtime, qjs::JS_NewClassID(runtime, &raw mut id), &raw const class) < 0 {
                return Err(Error::Allocation);
            }
            qjs::JS_SetClassProto(ctx, id, qjs::JS_DupValue(ctx, prototype.as_raw()));
        }
        Ok(Self(id, PhantomData))
    }

    #[inline(always)]
    pub fn create(&self, call: &NativeCall, contents: T) -> Result<Held> {
        // SAFETY: the class belongs to the runtime of the call, and the new object takes over the box.
        unsafe {
            let object = qjs::JS_NewObjectClass(call.ctx.as_ptr(), self.0);
            if qjs::JS_IsException(object) {
                return Err(Error::Exception);
            }
            qjs::JS_SetOpaque(object, Box::into_raw(Box::new(contents)).cast());
            Ok(Held::taking(call.runtime(), object))
        }
    }

    /// `None` if the object is of another class.
    #[inline(always)]
    pub fn contents<'a>(&self, object: &'a Held) -> Option<&'a T> {
        // SAFETY: an object of this class owns a `T` for as long as it lives.
        unsafe { qjs::JS_GetOpaque(object.raw(), self.0).cast::<T>().as_ref() }
    }
}

/// A call of a native function, while it runs.
pub(in crate::js) struct NativeCall<'a> {
    ctx: NonNull<JSContext>,
    arguments: &'a [JSValue],
}

impl NativeCall<'_> {
    #[inline(always)]
    fn runtime(&self) -> *mut JSRuntime {
        // SAFETY: the context is running.
        unsafe { qjs::JS_GetRuntime(self.ctx.as_ptr()) }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.arguments.len()
    }

    #[inline(always)]
    pub fn object(&self, index: usize) -> Option<Held> {
        let (&value, runtime) = (self.arguments.get(index)?, self.runtime());
        // SAFETY: the arguments are alive.
        unsafe { qjs::JS_IsObject(value).then(|| Held::taking(runtime, qjs::JS_DupValueRT(runtime, value))) }
    }

    #[inline(always)]
    pub fn function(&self, index: usize) -> Option<Held> {
        // SAFETY: the object is alive.
        self.object(index).filter(|object| unsafe { qjs::JS_IsFunction(self.ctx.as_ptr(), object.raw()) })
    }

    /// Converts an argument that is not undefined, which may run the program's code.
    #[inline(always)]
    pub fn number(&self, index: usize) -> Result<Option<f64>> {
        // SAFETY: the arguments are alive.
        unsafe {
            let Some(&value) = self.arguments.get(index).filter(|&&value| !qjs::JS_IsUndefined(value)) else {
                return Ok(None);
            };
            let mut number = 0.0;
            if qjs::JS_ToFloat64(self.ctx.as_ptr(), &raw mut number, value) < 0 {
                Err(Error::Exception)
            } else {
                Ok(Some(number))
            }
        }
    }

    /// For the slow paths, which get all the arguments.
    #[cold]
    pub fn with_context<T>(&self, work: impl for<'js> FnOnce(&Ctx<'js>, Vec<Value<'js>>) -> T) -> T {
        // SAFETY: the context is running, and nothing with its lifetime leaves `work`.
        unsafe {
            let ctx = Ctx::from_raw(self.ctx);
            let copy = |&value| Value::from_raw(ctx.clone(), qjs::JS_DupValue(self.ctx.as_ptr(), value));
            work(&ctx, self.arguments.iter().map(copy).collect())
        }
    }
}

/// `body` gives an object or undefined. Any error but an exception becomes one for want of memory.
pub(in crate::js) fn native_function<'js, F>(
    ctx: &Ctx<'js>,
    name: &CStr,
    length: c_int,
    body: F,
) -> Result<Function<'js>>
where
    F: Fn(&NativeCall) -> Result<Option<Held>> + 'static,
{
    unsafe extern "C" fn call<F: Fn(&NativeCall) -> Result<Option<Held>>>(
        ctx: *mut JSContext,
        _: JSValue,
        count: c_int,
        values: *mut JSValue,
        _: c_int,
        body: *mut c_void,
    ) -> JSValue {
        // SAFETY: the engine passes its running context, that many values, and the box from below.
        unsafe {
            let arguments =
                if count == 0 { &[][..] } else { std::slice::from_raw_parts(values, count as usize) };
            match (*body.cast::<F>())(&NativeCall { ctx: NonNull::new_unchecked(ctx), arguments }) {
                Ok(result) => {
                    result.map_or(qjs::JS_UNDEFINED, |object| std::mem::ManuallyDrop::new(object).raw())
                }
                Err(Error::Exception) => qjs::JS_EXCEPTION,
                Err(_) => qjs::JS_ThrowOutOfMemory(ctx),
            }
        }
    }
    unsafe extern "C" fn finalize<F>(body: *mut c_void) {
        // SAFETY: the engine finalizes a function once.
        drop(unsafe { Box::from_raw(body.cast::<F>()) });
    }
    let (raw, body) = (ctx.as_raw().as_ptr(), Box::into_raw(Box::new(body)).cast());
    // SAFETY: the function takes over the box. With a length of 0 the engine does not copy the arguments to pad them.
    let function = unsafe {
        super::owned(
            ctx,
            qjs::JS_NewCClosure(raw, Some(call::<F>), name.as_ptr(), Some(finalize::<F>), 0, 0, body),
        )
    };
    function?.get::<Function>()?.with_length(length as usize)
}
