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

mod builtin;
mod bytecode;
#[doc(hidden)]
pub mod cli;
mod compile;
mod convert;
mod data;
mod diagnostic;
mod event_loop;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod host;
mod interrupt;
mod limits;
mod resolve;
mod runtime;
mod source;
mod syntax;
mod vm;

pub use data::Value;
pub use event_loop::Profile;
pub use limits::Limits;
pub use runtime::{Error, Outcome, Runtime};
