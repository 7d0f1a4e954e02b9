//! The system as WebAssembly's embedder gives it. `npm/lib/engine.js` is the other side.
//!
//! Paths and error numbers are those of Linux, whatever the embedder runs on.

mod embedder;
pub(crate) mod errno;
mod files;
mod process;
#[cfg(feature = "javascript")]
mod resolver;

pub(crate) use errno::{describe, kind_of};
pub(crate) use files::*;
pub(crate) use process::*;
#[cfg(feature = "javascript")]
pub(crate) use resolver::Disk;
