//! Runs callbacks in exactly the order of the Node.js event loop.

#![allow(dead_code, unused_imports)]

mod builtin;
mod diagnostic;
mod resolve;
mod source;
mod syntax;
