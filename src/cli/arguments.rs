//! The commands and their flags. The comments here are the text of `--help`.

use clap::{Args, Parser, Subcommand};

use super::input::Input;
use crate::event_loop::Profile;
use crate::runtime::{DEFAULT_THREADS, MAX_THREADS, Runtime};

/// Runs callbacks in exactly the order of the Node.js event loop
#[derive(Parser)]
#[command(name = "evloop", version)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run a program, on the real clock unless told otherwise
    Run {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        settings: Settings,
    },
    /// Report a program's errors without running it
    Check {
        #[command(flatten)]
        input: Input,
    },
    /// Print a program's bytecode
    Disasm {
        #[command(flatten)]
        input: Input,
    },
    /// Print a program as JavaScript for Node
    Convert {
        #[command(flatten)]
        input: Input,
    },
}

#[derive(Args)]
pub(super) struct Settings {
    /// The version of Node to follow: 10, 18, 20, 22, 24 or 26
    #[arg(long, value_name = "VERSION", default_value_t)]
    node: Profile,
    /// Simulate time: no waiting, no side effects, and the order that Node commonly prints
    #[arg(long = "virtual")]
    simulated: bool,
    /// Simulate time, with a random legal schedule
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Threads in the pool [default: UV_THREADPOOL_SIZE, or 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS as i64))]
    threads: Option<u16>,
    /// Collect garbage after every allocation
    #[arg(long, hide = true)]
    gc_stress: bool,
}

impl Settings {
    pub fn runtime(&self) -> Runtime {
        // libuv takes one thread when it cannot read the number.
        let inherited = || Some(std::env::var("UV_THREADPOOL_SIZE").ok()?.trim().parse().unwrap_or(1));
        let threads = self.threads.map(usize::from).or_else(inherited).unwrap_or(DEFAULT_THREADS);
        let mut runtime = Runtime::new().profile(self.node).threads(threads);
        runtime.stress = self.gc_stress;
        match self.seed {
            Some(seed) => runtime.seed(seed),
            None if self.simulated => runtime.simulated(),
            None => runtime,
        }
    }
}
