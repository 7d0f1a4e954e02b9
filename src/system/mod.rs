//! All that a simulated run needs of the operating system, under the names of the standard library.
//!
//! In WebAssembly the standard library has no files, clock or environment, so the embedder supplies them.

#[cfg(unix)]
mod blocking;
#[cfg(unix)]
mod unix;
#[cfg(target_family = "wasm")]
mod wasm;

#[cfg(unix)]
pub(crate) use blocking::Blocking;
#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(target_family = "wasm")]
pub(crate) use wasm::*;
