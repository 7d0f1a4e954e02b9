//! Tests of the `evloop` command. They share one binary so that they link once.

mod against_node;
mod call_stacks;
mod cases;
mod commands;
mod convert;
mod docs;
mod el_tests;
mod example_projects;
mod examples;
mod explain;
mod explore;
mod fmt;
mod force;
mod generated;
mod generator;
mod growth;
mod hardship;
mod hints;
mod hunt;
#[cfg(feature = "javascript")]
mod interrupts;
#[cfg(feature = "javascript")]
mod javascript;
mod language;
mod library;
mod limits;
mod lost_data;
mod lsp;
mod modules;
#[cfg(feature = "javascript")]
mod packages;
mod process;
mod queued_data;
mod real;
mod released;
mod repl;
mod reports;
#[cfg(feature = "javascript")]
mod saved_files;
mod scripts;
mod side_effects;
mod sockets;
mod steer;
mod support;
mod terminal;
mod top_level_await;
mod work;
