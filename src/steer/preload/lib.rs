//! The library that evloop preloads into Node. It stands between libuv and the C library, obeys a plan
//! and logs what it did. It only ever makes things take more or less time.
//!
//! `build.rs` compiles it by itself, so it uses no other crate. `hooks` and `sys` are the boundary with C,
//! and all the rest is safe.

// A test program must not take over its own C library.
#![cfg_attr(test, allow(dead_code))]
#![deny(unsafe_code)]

mod clock;
mod descriptors;
mod file_times;
#[cfg(not(test))]
mod hooks;
mod memory;
mod path_times;
mod pool;
mod process;
#[path = "../protocol/mod.rs"]
mod protocol;
mod steered_loop;
mod sys;
mod threads;
mod waiters;
mod watchers;
