//! The layout of heap objects: a header, then slots.
//!
//! Invariant: an [`Object`] is used only while the collector can reach it or has not run since it
//! could, and only with slots that it has. The VM collects between instructions, when every value
//! that matters is in a register, a global or a queue. `--gc-stress` tests that.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;

use crate::el::vm::value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(in crate::el::vm) enum Kind {
    Closure,
    Cell,
    List,
    Record,
    Map,
    /// The items of a list, record or map that has outgrown itself.
    Storage,
    TextView,
    Promise,
    Coroutine,
    Gate,
    Gathering,
    Member,
    Timer,
    Immediate,
    /// The block and the `catch` block of a request.
    Blocks,
    Server,
    Socket,
    /// From here on the slots hold bytes, not values.
    Text,
    /// The characters of views. Its first slot is where they start, and `extra` is where they end.
    TextBuffer,
    Bytes,
    Table,
}

/// The slot count of an object whose real count stands in the word before its header.
pub(super) const LARGE: u8 = u8::MAX;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(super) struct Header {
    pub mark: u8,
    pub kind: Kind,
    pub slots: u8,
    pub flags: u8,
    pub extra: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::el::vm) struct Object(NonNull<Header>);

impl Object {
    #[inline]
    pub fn at(address: u64) -> Self {
        // SAFETY: addresses come from `Object::address` or an allocator, so none is null.
        Self(unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address as usize)) })
    }

    #[inline]
    pub fn address(self) -> u64 {
        self.0.as_ptr() as u64
    }

    #[inline]
    pub(super) fn write_header(self, header: Header) {
        // Written field by field, it would take up to four stores.
        let Header { mark, kind, slots, flags, extra } = header;
        let halves = [u32::from_ne_bytes([mark, kind as u8, slots, flags]), extra];
        // SAFETY: the allocator has just set this place aside, and these are the bytes of a header.
        unsafe { self.0.cast().write(halves) }
    }

    #[inline]
    fn with_header<T>(self, access: impl FnOnce(&mut Header) -> T) -> T {
        // SAFETY: the object is alive, and no other reference to a header outlives this call.
        access(unsafe { &mut *self.0.as_ptr() })
    }

    #[inline]
    pub(super) fn mark(self) -> u8 {
        self.with_header(|header| header.mark)
    }

    #[inline]
    pub(super) fn set_mark(self, mark: u8) {
        self.with_header(|header| header.mark = mark);
    }

    #[inline]
    pub(super) fn is_large(self) -> bool {
        self.with_header(|header| header.slots == LARGE)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.with_header(|header| header.kind)
    }

    #[inline]
    pub fn flags(self) -> u8 {
        self.with_header(|header| header.flags)
    }

    #[inline]
    pub fn set_flags(self, flags: u8) {
        self.with_header(|header| header.flags = flags);
    }

    /// A number whose meaning depends on the kind.
    #[inline]
    pub fn extra(self) -> u32 {
        self.with_header(|header| header.extra)
    }

    #[inline]
    pub fn set_extra(self, extra: u32) {
        self.with_header(|header| header.extra = extra);
    }

    #[inline]
    pub fn slot_count(self) -> usize {
        match self.with_header(|header| header.slots) {
            // SAFETY: a large object is allocated with its count in front of it.
            LARGE => unsafe { self.0.sub(1).cast::<usize>().read() },
            slots => usize::from(slots),
        }
    }

    /// Its count, unless it is large and has more.
    #[inline]
    pub fn least_slot_count(self) -> usize {
        self.with_header(|header| header.slots.into())
    }

    #[inline]
    fn slot(self, index: usize) -> *mut Value {
        self.0.as_ptr().cast::<Value>().wrapping_add(1 + index)
    }

    #[inline]
    pub fn get(self, index: usize) -> Value {
        debug_assert!(index < self.slot_count(), "{:?} has no slot {index}", self.kind());
        // SAFETY: the object is alive and has this slot.
        unsafe { self.slot(index).read() }
    }

    /// Writes unseen by the collector: for a new or touched object, or a value that is no object.
    #[inline]
    pub fn init(self, index: usize, value: Value) {
        debug_assert!(index < self.slot_count(), "{:?} has no slot {index}", self.kind());
        // SAFETY: the object is alive and has this slot.
        unsafe { self.slot(index).write(value) }
    }

    /// Room for bytes after the first slot.
    #[inline]
    pub fn byte_capacity(self) -> usize {
        (self.slot_count() - 1) * size_of::<Value>()
    }

    /// Adds to a flat text or a buffer, whose `extra` is its end in bytes.
    #[inline]
    pub fn append_text(self, text: &str) {
        assert!(matches!(self.kind(), Kind::Text | Kind::TextBuffer));
        self.append(text.as_bytes());
    }

    /// The bytes of a buffer that have been written.
    #[inline]
    pub fn written(self) -> Range<usize> {
        self.get(0).bits() as usize..self.extra() as usize
    }

    pub fn prepend_text(self, text: &str) {
        assert!(self.kind() == Kind::TextBuffer && text.len() <= self.written().start);
        let start = self.written().start - text.len();
        // SAFETY: there is room, and nothing can refer to bytes that have not been written yet.
        unsafe { self.slot(1).cast::<u8>().add(start).copy_from_nonoverlapping(text.as_ptr(), text.len()) };
        self.init(0, Value::raw(start as u64));
    }

    pub fn append_bytes(self, bytes: &[u8]) {
        assert!(self.kind() == Kind::Bytes);
        self.append(bytes);
    }

    #[inline]
    fn append(self, bytes: &[u8]) {
        let length = self.extra() as usize;
        assert!(length + bytes.len() <= self.byte_capacity());
        // SAFETY: there is room, and nothing can refer to bytes that have not been written yet.
        let room = unsafe {
            std::slice::from_raw_parts_mut(self.slot(1).cast::<MaybeUninit<u8>>().add(length), bytes.len())
        };
        copy(bytes, room);
        self.set_extra((length + bytes.len()) as u32);
    }

    pub fn bytes(&self) -> &[u8] {
        assert!(self.kind() == Kind::Bytes);
        // SAFETY: the length is what `append` has written, and those bytes never change.
        unsafe { std::slice::from_raw_parts(self.slot(1).cast(), self.extra() as usize) }
    }

    /// The characters of a flat text, or those of a view, whose later slots are a buffer and a place in it.
    #[inline]
    pub fn text(&self) -> &str {
        let length = self.extra() as usize;
        let first = if self.kind() == Kind::Text {
            self.slot(1).cast::<u8>()
        } else {
            let (buffer, start) = (self.get(1).pointee(), self.get(2).bits() as usize);
            debug_assert!(buffer.written().start <= start && start + length <= buffer.written().end);
            buffer.slot(1).cast::<u8>().wrapping_add(start)
        };
        // SAFETY: these bytes are whole strings that have been written there, and that never change.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(first, length)) }
    }
}

/// Most pieces of text are so short that a call to `memcpy` would take longer than two moves that overlap.
#[inline(always)]
fn copy(from: &[u8], to: &mut [MaybeUninit<u8>]) {
    #[inline(always)]
    fn both_ends<const SIZE: usize>(from: &[u8], to: &mut [MaybeUninit<u8>]) {
        let last = from.len() - SIZE;
        to[..SIZE].write_copy_of_slice(&from[..SIZE]);
        to[last..][..SIZE].write_copy_of_slice(&from[last..][..SIZE]);
    }
    match from.len() {
        0 => {}
        1 => both_ends::<1>(from, to),
        2..4 => both_ends::<2>(from, to),
        4..8 => both_ends::<4>(from, to),
        8..=16 => both_ends::<8>(from, to),
        _ => _ = to.write_copy_of_slice(from),
    }
}
