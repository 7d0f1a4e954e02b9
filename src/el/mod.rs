//! The `.el` language, from its text to the VM that is the loop's guest.
//!
//! `syntax` makes a tree, `modules` adds the files that it imports, and `resolve` binds its names. From there
//! `convert` makes JavaScript, and `compile` makes `bytecode` for the `vm`.

pub(crate) mod builtin;
pub(crate) mod bytecode;
pub(crate) mod compile;
pub(crate) mod convert;
pub(crate) mod data;
#[cfg(unix)]
pub(crate) mod format;
pub(crate) mod modules;
#[cfg(unix)]
pub(crate) mod reference;
pub(crate) mod resolve;
pub(crate) mod syntax;
pub(crate) mod vm;
