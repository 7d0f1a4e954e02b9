//! Runs callbacks in exactly the order of the Node.js event loop.
//!
//! ```
//! let program = r#"
//!     timeout 1000 { log "timeout" }
//!     then { log "promise" }
//!     tick { log "tick" }
//! "#;
//! let outcome = evloop::Runtime::new().simulated().run("order.el", program)?;
//! assert_eq!(outcome.stdout, "tick\npromise\ntimeout\n");
//! # Ok::<(), evloop::Error>(())
//! ```

// Parts of the loop serve only the JavaScript guest, the real host or `hunt`.
#![cfg_attr(not(all(feature = "javascript", target_os = "linux")), allow(dead_code, unused_imports))]

// The crate `libc` is empty in WebAssembly. There, `libc::ENOENT` and its like are found in this one.
#[cfg(target_family = "wasm")]
extern crate self as libc;
#[cfg(target_family = "wasm")]
use system::errno::numbers::*;

// For the files that the preloaded library shares.
#[cfg(target_os = "linux")]
extern crate alloc;

#[doc(hidden)]
pub mod cli;
mod el;
mod event_loop;
mod explore;
mod force;
mod host;
#[cfg(target_os = "linux")]
mod hunt;
#[cfg(feature = "javascript")]
mod js;
mod limits;
mod runtime;
mod source;
#[cfg(target_os = "linux")]
mod steer;
mod system;
mod trace;

pub use el::data::Value;
pub use event_loop::Profile;
pub use limits::Limits;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use runtime::fuzzing;
pub use runtime::{Outcome, Runtime};
pub use source::error::Error;
