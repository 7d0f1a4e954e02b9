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

// Parts of the loop serve only the JavaScript guest.
#![cfg_attr(not(feature = "javascript"), allow(dead_code, unused_imports))]

mod builtin;
mod bytecode;
#[doc(hidden)]
pub mod cli;
mod compile;
mod convert;
mod data;
mod diagnostic;
mod error;
mod event_loop;
mod explore;
mod force;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod host;
mod interrupt;
#[cfg(feature = "javascript")]
mod js;
mod limits;
mod resolve;
mod ring;
mod runtime;
mod script;
mod source;
mod syntax;
mod trace;
mod vm;

pub use data::Value;
pub use error::Error;
pub use event_loop::Profile;
pub use limits::Limits;
pub use runtime::{Outcome, Runtime};
