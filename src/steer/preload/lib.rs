//! The library that evloop preloads into every program of a run. In Node it stands between libuv and the C library,
//! obeys a plan and logs what it did. It makes things take more or less time, and streams carry less at once. Any other
//! program just gets the date of the run from it, and passes it on.
//!
//! It must be harmless anywhere. So it has its own heap, makes its own system calls, and takes from the C library only
//! what glibc and musl both have. `build.rs` compiles it by itself. `hooks`, `libuv` and `sys` are the boundary with C,
//! and all the rest is safe.

// On any other processor it is empty, and evloop refuses to steer.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#![cfg_attr(preloaded, no_std)]
// A test program must not take over its own C library.
#![cfg_attr(test, allow(dead_code, unused_imports))]
#![deny(unsafe_code)]

extern crate alloc;

mod clock;
mod descriptors;
mod files;
#[cfg(not(test))]
mod hooks;
mod jobs;
mod libuv;
mod origins;
mod owner;
mod pool;
mod process;
#[path = "../protocol/mod.rs"]
mod protocol;
mod run;
mod spinning;
mod steered_loop;
mod sys;
mod thread;
mod threads;
mod touched;
mod waiters;
mod watchers;
