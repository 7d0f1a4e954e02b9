//! Tags each new promise according to the calls in progress, for far less than a stack trace costs.
//!
//! The C interface gives only a frame's file, so this reads the engine's own structures for its instruction. It stands
//! aside on any version but the one it mirrors.

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::mem::offset_of;
use std::ptr::NonNull;
use std::rc::Rc;

use rquickjs::qjs::{self, JSContext, JSValue};
use rquickjs::{Ctx, Promise};

/// `JSStackFrame`, as far as it is needed.
#[repr(C)]
struct RawFrame {
    caller: *const RawFrame,
    function: JSValue,
    arguments_variables_and_references: [usize; 3],
    /// Set only for a function that has bytecode.
    instruction: usize,
}

/// The part of `JSRuntime` that ends with the promise hook.
#[repr(C)]
struct RuntimeHooks {
    innermost_frame: *const RawFrame,
    interrupt_handler_and_source_of_randomness: [usize; 4],
    promise_hook: usize,
    promise_hook_opaque: *const c_void,
}

/// `JSPromiseData`, up to its result.
#[repr(C)]
struct PromiseData {
    state: u32,
    reactions: [usize; 4],
    is_handled: bool,
    /// The engine's padding, which it allocates zeroed and never touches. It holds one more than the tag.
    tag: [u8; 3],
}

/// An instruction of a function that is running. It means nothing but that two places are the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::js) struct Position {
    file: qjs::JSAtom,
    instruction: usize,
}

/// The calls in progress. It is lent only while a hook runs, so that none of them can end.
pub(in crate::js) struct Frames {
    ctx: NonNull<JSContext>,
    next: *const RawFrame,
    level: i32,
}

pub(in crate::js) trait PromiseWatcher {
    /// What a promise that is made within these calls is to carry.
    fn tag(&self, frames: &mut Frames) -> Option<u32>;
}

/// Holds a watcher for the engine, and must outlive the runtime that it is installed in.
pub(in crate::js) struct Watch<W> {
    watcher: W,
    /// The engine has one hook, so this one must pass each event on to `lib/` if that wants them.
    pub passes_on: Cell<bool>,
    hooks: *const RuntimeHooks,
}

/// # Safety
///
/// `promise` is a promise of an engine that is mirrored.
#[inline(always)]
unsafe fn place_of_tag(promise: JSValue) -> *mut [u8; 3] {
    // SAFETY: see above.
    unsafe { &raw mut (*qjs::JS_GetAnyOpaque(promise, &mut 0).cast::<PromiseData>()).tag }
}

impl<W: PromiseWatcher> Watch<W> {
    pub fn install(ctx: &Ctx<'_>, watcher: W) -> Option<Rc<Self>> {
        super::arrays::mirrors_the_engine().then(|| {
            Rc::new_cyclic(|watch: &std::rc::Weak<Self>| {
                let opaque = watch.as_ptr().cast::<c_void>();
                // SAFETY: no promise is made before the watch exists. The search ends within the runtime, which was
                // allocated zeroed and has just been given `opaque`.
                let hooks = unsafe {
                    let runtime = qjs::JS_GetRuntime(ctx.as_raw().as_ptr());
                    qjs::JS_SetPromiseHook(runtime, Some(Self::hook), opaque.cast_mut());
                    let mut word = runtime.cast::<*const c_void>();
                    while word.read() != opaque {
                        word = word.add(1);
                    }
                    word.byte_sub(offset_of!(RuntimeHooks, promise_hook_opaque)).cast()
                };
                Self { watcher, passes_on: Cell::new(false), hooks }
            })
        })
    }

    pub fn tag_of(&self, promise: &Promise<'_>) -> Option<u32> {
        // SAFETY: there is a watch, so the engine is mirrored.
        let [low, middle, high] = unsafe { place_of_tag(promise.as_raw()).read() };
        u32::from_le_bytes([low, middle, high, 0]).checked_sub(1)
    }

    /// # Safety
    ///
    /// `promise` is a promise of `ctx`.
    #[inline(always)]
    unsafe fn note(&self, ctx: NonNull<JSContext>, promise: JSValue) {
        // SAFETY: the runtime is calling a hook, and its frames stay until that returns.
        let next = unsafe { (*self.hooks).innermost_frame };
        let tag = self.watcher.tag(&mut Frames { ctx, next, level: 0 });
        if let Some([low, middle, high, 0]) = tag.map(|tag| (tag + 1).to_le_bytes()) {
            // SAFETY: see above.
            unsafe { place_of_tag(promise).write([low, middle, high]) }
        }
    }

    unsafe extern "C" fn hook(
        ctx: *mut JSContext,
        event: qjs::JSPromiseHookType,
        promise: JSValue,
        parent: JSValue,
        watch: *mut c_void,
    ) {
        // SAFETY: the engine gives its context, one of its promises, and the pointer from `install`.
        unsafe {
            let watch = &*watch.cast::<Self>();
            if event == qjs::JSPromiseHookType_JS_PROMISE_HOOK_INIT {
                watch.note(NonNull::new_unchecked(ctx), promise);
            }
            if watch.passes_on.get() {
                super::jobs::on_promise(ctx, event, promise, parent, std::ptr::null_mut());
            }
        }
    }
}

impl Frames {
    pub fn with_context<T>(&self, work: impl FnOnce(&Ctx<'_>) -> T) -> T {
        // SAFETY: the context is running a hook, so it has been entered.
        work(&unsafe { Ctx::from_raw(self.ctx) })
    }

    /// Of a position that this has given.
    pub fn file_of(&self, position: Position) -> Option<String> {
        // SAFETY: the running function keeps its file's name, and the text is copied before it is freed.
        unsafe {
            let text = qjs::JS_AtomToCStringLen(self.ctx.as_ptr(), std::ptr::null_mut(), position.file);
            let name = (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())?;
            qjs::JS_FreeCString(self.ctx.as_ptr(), text);
            Some(name)
        }
    }
}

/// From the innermost outwards. A native function has no position.
impl Iterator for Frames {
    type Item = Option<Position>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let frame = Some(self.next).filter(|frame| !frame.is_null())?;
        // SAFETY: see `Frames`. Only a function with bytecode has a file.
        unsafe {
            let file = qjs::JS_GetScriptOrModuleName(self.ctx.as_ptr(), self.level);
            (self.next, self.level) = ((*frame).caller, self.level + 1);
            Some((file != qjs::JS_ATOM_NULL).then(|| {
                qjs::JS_FreeAtom(self.ctx.as_ptr(), file);
                Position { file, instruction: (*frame).instruction }
            }))
        }
    }
}
