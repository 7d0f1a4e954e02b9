//! Runs callbacks in exactly the order of the Node.js event loop.

#![allow(dead_code, unused_imports)]

mod builtin;
mod bytecode;
mod convert;
mod diagnostic;
mod event_loop;
mod host;
mod interrupt;
mod limits;
mod resolve;
mod source;
mod syntax;
