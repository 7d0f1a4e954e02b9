//! `shift`, `unshift` and `splice(0, n)` in amortised constant time. QuickJS moves every item for each.
//!
//! As in V8, the start of a long array's storage moves instead. The C interface has no call for that,
//! so this reads the engine's own structures, and stands aside on any version but the one it mirrors.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};

use rquickjs::qjs::{self, JSContext, JSValue};
use rquickjs::{Ctx, Error, Object, Result, Value};

use super::memory;

const MIRRORED_VERSION: &CStr = c"0.18.0";
/// Moving fewer items than this costs no more than the call.
const LONG: u32 = 64;
const SLOT: usize = size_of::<JSValue>();
/// The engine's own header, which lies between an allocation's start and its first item.
const HEADER: usize = 8;
/// What that header starts with if the block came from the allocator, and not from an arena.
const LARGE_BLOCK: u16 = 0xffff;
const EXTENSIBLE: u8 = 1 << 1;
const FAST_ARRAY: u8 = 1 << 4;

/// `JSObject`, as it is for an array.
#[repr(C)]
struct Array {
    link: [usize; 2],
    flags: u8,
    more_flags: u8,
    class: u16,
    shape_properties_and_weak_references: [usize; 3],
    capacity: u32,
    items: *mut JSValue,
    count: u32,
}

impl Array {
    /// A long, extensible array without holes.
    ///
    /// # Safety
    ///
    /// `value` is alive, and no JavaScript runs while the result is in use.
    unsafe fn of<'a>(ctx: *mut JSContext, value: JSValue) -> Option<&'a mut Self> {
        // SAFETY: an array has this layout, and its `length` is a plain number, so reading it runs no code.
        unsafe {
            let array = qjs::JS_IsArray(value).then(|| qjs::JS_VALUE_GET_PTR(value).cast::<Self>())?;
            let mut length = 0;
            let fits = (*array).flags & (EXTENSIBLE | FAST_ARRAY) == EXTENSIBLE | FAST_ARRAY
                && (LONG..1 << 30).contains(&(*array).count)
                && (*array).block().cast::<u16>().read() == LARGE_BLOCK
                && qjs::JS_GetLength(ctx, value, &raw mut length) == 0
                && length == i64::from((*array).count);
            // Setting the same length fails if it is read-only, and the engine's method then says so.
            if fits && qjs::JS_SetLength(ctx, value, length) < 0 {
                qjs::JS_FreeValue(ctx, qjs::JS_GetException(ctx));
                return None;
            }
            fits.then(|| &mut *array)
        }
    }

    fn block(&self) -> *mut u8 {
        self.items.cast::<u8>().wrapping_sub(HEADER)
    }

    /// # Safety
    ///
    /// The slots that are given up hold nothing that is owned. Those that are gained are in the
    /// allocation, and the caller fills them.
    unsafe fn move_start(&mut self, slots: i32) {
        // SAFETY: the slot before the new start has room for the engine's header and the allocator's.
        unsafe {
            let header = self.block().cast::<[u8; HEADER]>().read();
            let block = memory::move_start(self.block(), slots as isize * SLOT as isize);
            block.cast::<[u8; HEADER]>().write(header);
            self.items = block.add(HEADER).cast();
        }
        self.capacity = self.capacity.wrapping_add_signed(-slots);
        self.count = self.count.wrapping_add_signed(-slots);
    }
}

/// Makes room for `wanted` items before the first. Gives false, with an exception, for want of memory.
///
/// # Safety
///
/// `array` comes from [`Array::of`].
unsafe fn reserve_front(ctx: *mut JSContext, array: &mut Array, wanted: u32) -> bool {
    // SAFETY: the new block is large, since the array is long, and has room for all that is copied.
    unsafe {
        if memory::moved_by(array.block()) >= wanted as usize * SLOT {
            return true;
        }
        // Room is left behind too, so that `push` and `unshift` do not make each other copy.
        let spare = array.count / 4 + wanted;
        let capacity = array.count + 2 * spare;
        let items = qjs::js_malloc(ctx, (capacity as usize * SLOT) as _).cast::<JSValue>();
        if items.is_null() {
            return false;
        }
        items.add(spare as usize).copy_from_nonoverlapping(array.items, array.count as usize);
        qjs::js_free(ctx, array.items.cast());
        (array.items, array.capacity, array.count) = (items, capacity, array.count + spare);
        array.move_start(spare as i32);
        true
    }
}

unsafe extern "C" fn shift(
    ctx: *mut JSContext,
    this: JSValue,
    count: c_int,
    values: *mut JSValue,
    _: c_int,
    originals: *mut JSValue,
) -> JSValue {
    // SAFETY: the engine passes live values, and the first item passes from the array to the caller.
    unsafe {
        let Some(array) = Array::of(ctx, this) else {
            return qjs::JS_Call(ctx, *originals, this, count, values);
        };
        let first = array.items.read();
        array.move_start(1);
        qjs::JS_SetLength(ctx, this, array.count.into());
        first
    }
}

unsafe extern "C" fn unshift(
    ctx: *mut JSContext,
    this: JSValue,
    count: c_int,
    values: *mut JSValue,
    _: c_int,
    originals: *mut JSValue,
) -> JSValue {
    // SAFETY: the engine passes `count` live values, and each slot that is gained gets one.
    unsafe {
        let Some(array) = Array::of(ctx, this) else {
            return qjs::JS_Call(ctx, *originals, this, count, values);
        };
        if !reserve_front(ctx, array, count as u32) {
            return qjs::JS_EXCEPTION;
        }
        array.move_start(-count);
        for at in 0..count as usize {
            array.items.add(at).write(qjs::JS_DupValue(ctx, *values.add(at)));
        }
        let length = array.count;
        qjs::JS_SetLength(ctx, this, length.into());
        qjs::JS_MKVAL(qjs::JS_TAG_INT, length as i32)
    }
}

unsafe extern "C" fn splice(
    ctx: *mut JSContext,
    this: JSValue,
    count: c_int,
    values: *mut JSValue,
    _: c_int,
    originals: *mut JSValue,
) -> JSValue {
    // SAFETY: the engine passes `count` live values. Items are freed only once the array has let go of them.
    unsafe {
        let integer = |at| {
            let value = *values.add(at);
            (qjs::JS_VALUE_GET_TAG(value) == qjs::JS_TAG_INT).then(|| qjs::JS_VALUE_GET_INT(value))
        };
        let long_enough =
            |taken: i32| Array::of(ctx, this).filter(|array| (1..array.count as i32).contains(&taken));
        let taken = if count == 2 && integer(0) == Some(0) { integer(1) } else { None };
        let Some(taken) = taken.filter(|&taken| long_enough(taken).is_some()) else {
            return qjs::JS_Call(ctx, *originals, this, count, values);
        };
        // `slice` makes the same result. It may run a subclass's constructor, which may change the array.
        let removed = qjs::JS_Call(ctx, *originals.add(1), this, count, values);
        if qjs::JS_IsException(removed) {
            return removed;
        }
        let Some(array) = long_enough(taken) else {
            qjs::JS_FreeValue(ctx, removed);
            return qjs::JS_Call(ctx, *originals, this, count, values);
        };
        let items = std::slice::from_raw_parts(array.items, taken as usize).to_vec();
        array.move_start(taken);
        qjs::JS_SetLength(ctx, this, array.count.into());
        items.into_iter().for_each(|item| qjs::JS_FreeValue(ctx, item));
        removed
    }
}

pub(super) fn mirrors_the_engine() -> bool {
    // SAFETY: the version is a constant string.
    (SLOT == 16 || cfg!(target_arch = "wasm32"))
        && cfg!(target_endian = "little")
        && unsafe { CStr::from_ptr(qjs::JS_GetVersion()) } == MIRRORED_VERSION
}

/// The runtime of `ctx` must allocate through [`memory::Counting`].
pub(in crate::js) fn install(ctx: &Ctx<'_>) -> Result<()> {
    if !mirrors_the_engine() {
        return Ok(());
    }
    let prototype: Object = ctx.globals().get::<_, Object>("Array")?.get("prototype")?;
    let slice: Value = prototype.get("slice")?;
    let methods: [(&CStr, c_int, qjs::JSCFunctionData); 3] =
        [(c"shift", 0, Some(shift)), (c"unshift", 1, Some(unshift)), (c"splice", 2, Some(splice))];
    for (name, length, method) in methods {
        let key = name.to_str()?;
        let original: Value = prototype.get(key)?;
        let mut originals = [original.as_raw(), slice.as_raw()];
        // SAFETY: the engine takes references of its own to the originals, and hands over the new function.
        let function = unsafe {
            let raw = ctx.as_raw().as_ptr();
            let function =
                qjs::JS_NewCFunctionData2(raw, method, name.as_ptr(), length, 0, 2, originals.as_mut_ptr());
            if qjs::JS_IsException(function) {
                return Err(Error::Exception);
            }
            Value::from_raw(ctx.clone(), function)
        };
        prototype.set(key, function)?;
    }
    Ok(())
}

#[cfg(all(test, target_pointer_width = "64", target_endian = "little"))]
mod tests {
    /// After an upgrade, compare `Array` and the block header with `quickjs.c`, then change the version.
    #[test]
    fn the_engine_is_the_version_that_is_mirrored() {
        assert!(super::mirrors_the_engine());
    }
}
