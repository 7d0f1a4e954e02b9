//! Finds symbols in the loaded ELF objects. `dlsym` is not used, since it can allocate, and a hook may be called by an
//! allocator that is still starting.

use core::ffi::{CStr, c_char, c_int};
use core::ops::Range;
use core::ptr::with_exposed_provenance;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::SeqCst;

use super::numbers::ENOSYS;

/// Gives the function of that name and type that this library hides, or the `last` of them, which is the C library's.
/// It must be used in an `unsafe` block.
macro_rules! real {
    ($name:ident: $($signature:tt)*) => { $crate::sys::real!(@ false, $name, $($signature)*) };
    (last $name:ident: $($signature:tt)*) => { $crate::sys::real!(@ true, $name, $($signature)*) };
    (@ $is_last:literal, $name:ident, fn($($parameter:ty),*) -> $result:ty) => {{
        static ADDRESS: core::sync::atomic::AtomicUsize = core::sync::atomic::AtomicUsize::new(0);
        let address = match ADDRESS.load(core::sync::atomic::Ordering::Relaxed) {
            0 => $crate::sys::symbols::resolve(stringify!($name), $is_last, &ADDRESS),
            known => known,
        };
        core::mem::transmute::<usize, unsafe extern "C" fn($($parameter),*) -> $result>(address)
    }};
}
pub(crate) use real;

const PT_LOAD: u32 = 1;
const PT_DYNAMIC: u32 = 2;
const DT_HASH: usize = 4;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_GNU_HASH: usize = 0x6fff_fef5;
const DT_VERSYM: usize = 0x6fff_fff0;
const STT_GNU_IFUNC: u8 = 10;
/// The version is kept only for old programs.
const VERSYM_HIDDEN: u16 = 0x8000;

#[repr(C)]
struct Info {
    base: usize,
    name: *const c_char,
    segments: *const Segment,
    count: u16,
}

#[repr(C)]
struct Segment {
    kind: u32,
    flags: u32,
    offset: usize,
    address: usize,
    physical_address: usize,
    file_size: usize,
    size: usize,
    alignment: usize,
}

#[repr(C)]
struct Symbol {
    name: u32,
    info: u8,
    visibility: u8,
    section: u16,
    value: usize,
    size: usize,
}

pub struct Object {
    pub name: &'static CStr,
    pub addresses: Range<usize>,
    table: Table,
}

/// The base address of an object, and that of its dynamic section.
#[derive(Clone, Copy)]
struct Table(usize, usize);

/// In the loader's order of search, until `visit` gives something.
fn find_object<T>(mut visit: impl FnMut(Object) -> Option<T>) -> Option<T> {
    type Visit<'a> = &'a mut dyn FnMut(Object) -> bool;
    extern "C" fn each(info: &Info, _: usize, data: *mut Visit<'_>) -> c_int {
        // SAFETY: the loader describes an object that is loaded, and hands `data` back.
        unsafe {
            let segments = core::slice::from_raw_parts(info.segments, info.count.into());
            let of = |kind: u32| segments.iter().filter(move |it| it.kind == kind);
            let start = |segment: &Segment| info.base.wrapping_add(segment.address);
            let addresses = of(PT_LOAD).map(start).min().unwrap_or(0)
                ..of(PT_LOAD).map(|it| start(it) + it.size).max().unwrap_or(0);
            let name = if info.name.is_null() { c"" } else { CStr::from_ptr(info.name) };
            let table = Table(info.base, of(PT_DYNAMIC).next().map_or(0, start));
            (*data)(Object { name, addresses, table }).into()
        }
    }
    unsafe extern "C" {
        fn dl_iterate_phdr(each: *const (), data: *mut ()) -> c_int;
    }
    let mut found = None;
    let mut data: Visit<'_> = &mut |object| {
        found = visit(object);
        found.is_some()
    };
    // SAFETY: `each` has the type of its callback, and `data` lives through the call.
    unsafe { dl_iterate_phdr(each as *const (), (&raw mut data).cast()) };
    found
}

impl Table {
    fn entry<T>(self, tag: usize) -> Option<*const T> {
        let entries = with_exposed_provenance::<[usize; 2]>(Some(self.1).filter(|&address| address != 0)?);
        // SAFETY: a dynamic section ends with a tag of 0.
        let mut all = (0..).map(|index| unsafe { *entries.add(index) }).take_while(|entry| entry[0] != 0);
        // glibc adds the base to these where it can, and musl does not.
        all.find(|entry| entry[0] == tag)
            .map(|[_, at]| with_exposed_provenance(if at < self.0 { self.0 + at } else { at }))
    }

    fn find(self, name: &str) -> Option<usize> {
        let (symbols, names) = (self.entry::<Symbol>(DT_SYMTAB)?, self.entry::<c_char>(DT_STRTAB)?);
        // SAFETY: the tables are those of a loaded object, and are read as the ELF specification lays them out.
        unsafe {
            let address_if_wanted = |index: usize| {
                let symbol = &*symbols.add(index);
                let is_wanted = symbol.section != 0
                    && CStr::from_ptr(names.add(symbol.name as usize)).to_bytes() == name.as_bytes()
                    && self
                        .entry::<u16>(DT_VERSYM)
                        .is_none_or(|versions| *versions.add(index) & VERSYM_HIDDEN == 0);
                let address = is_wanted.then(|| self.0.wrapping_add(symbol.value))?;
                let choose =
                    || core::mem::transmute::<usize, extern "C" fn(usize, usize) -> usize>(address)(0, 0);
                Some(if symbol.info & 0xF == STT_GNU_IFUNC { choose() } else { address })
            };
            let Some(table) = self.entry::<u32>(DT_GNU_HASH) else {
                return (0..*self.entry::<u32>(DT_HASH)?.add(1) as usize).find_map(address_if_wanted);
            };
            let [buckets, first_hashed, filter_words] = [0, 1, 2].map(|index| *table.add(index) as usize);
            let hash =
                name.bytes().fold(5381_u32, |hash, byte| hash.wrapping_mul(33).wrapping_add(byte.into()));
            let starts = table.add(4 + 2 * filter_words);
            let start = Some(*starts.add((hash as usize).checked_rem(buckets)?) as usize)
                .filter(|&start| start != 0)?;
            let end = (start..).find(|index| *starts.add(buckets + index - first_hashed) & 1 != 0)?;
            (start..=end).find_map(address_if_wanted)
        }
    }
}

/// The first definition, and the object that has it.
pub fn find(name: &str) -> Option<(usize, Object)> {
    find_object(|object| Some((object.table.find(name)?, object)))
}

/// Calls `visit` with where each object lies.
pub fn each_object(mut visit: impl FnMut(Range<usize>)) {
    find_object(|object| (visit(object.addresses), None::<()>).1);
}

pub fn this_library() -> Option<Object> {
    find_object(|object| object.addresses.contains(&super::address_of(&raw const LENGTH)).then_some(object))
}

fn find_after_this_library<T>(mut visit: impl FnMut(Table) -> Option<T>) -> Option<T> {
    let mut is_after = false;
    find_object(|object| {
        let found = if is_after { visit(object.table) } else { None };
        is_after |= object.addresses.contains(&super::address_of(&raw const LENGTH));
        found
    })
}

/// The objects that came after this one as the program started, which stay for good. Asking the loader again takes a
/// lock, which another thread may have held as the process forked.
static TABLES: [[AtomicUsize; 2]; 128] = [const { [const { AtomicUsize::new(0) }; 2] }; _];
static LENGTH: AtomicUsize = AtomicUsize::new(0);

/// A function that this C library lacks fails with `ENOSYS`. It may come with a later object, so that is not kept.
#[cold]
pub fn resolve(name: &str, is_last: bool, kept: &AtomicUsize) -> usize {
    extern "C" fn missing() -> isize {
        super::fail(ENOSYS)
    }
    if LENGTH.load(SeqCst) == 0 {
        let mut slots = TABLES.iter();
        find_after_this_library(|Table(base, dynamic)| {
            slots
                .next()
                .map(|slot| [slot[0].store(base, SeqCst), slot[1].store(dynamic, SeqCst)])
                .is_none()
                .then_some(())
        });
        LENGTH.store(TABLES.len() - slots.len(), SeqCst);
    }
    let tables = TABLES[..LENGTH.load(SeqCst)]
        .iter()
        .map(|[base, dynamic]| Table(base.load(SeqCst), dynamic.load(SeqCst)));
    let mut all = tables.filter_map(|table| table.find(name));
    let found = if is_last { all.next_back() } else { all.next() };
    let found = found.or_else(|| find_after_this_library(|table| table.find(name)));
    found.inspect(|&address| kept.store(address, SeqCst)).unwrap_or(missing as *const () as usize)
}

#[test]
fn it_finds_the_definition_that_the_loader_does() {
    unsafe extern "C" {
        fn getpid();
        fn pthread_cond_wait();
        fn strlen();
    }
    let found = ["getpid", "pthread_cond_wait", "strlen", "no_such_function"]
        .map(|name| find(name).map(|(at, _)| at));
    let [plain, versioned, chosen] =
        [getpid as *const (), pthread_cond_wait as _, strlen as _].map(|it| Some(it.addr()));
    assert_eq!(found, [plain, versioned, chosen, None]);
}
