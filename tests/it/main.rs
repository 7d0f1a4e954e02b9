//! Tests of the `evloop` command. They share one binary so that they link once.

mod against_node;
mod cases;
mod commands;
mod convert;
mod docs;
mod examples;
mod explain;
mod explore;
mod force;
mod generated;
mod generator;
mod hardship;
#[cfg(feature = "javascript")]
mod javascript;
mod language;
mod library;
mod limits;
#[cfg(feature = "javascript")]
mod packages;
mod process;
mod repl;
mod reports;
mod side_effects;
mod sockets;
mod support;
mod terminal;
mod work;
