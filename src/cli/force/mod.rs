//! `evloop force`.

#[cfg(unix)]
mod verify;

use std::path::PathBuf;

use clap::Args;

use super::input::Input;
use super::limits::RunLimits;
use super::streams;
use crate::event_loop::process::Launch;
use crate::event_loop::{Call, Operation};
use crate::explore::{Token, replay_with_journal};
use crate::force::force;
use crate::runtime::{Runtime, with_program};
use crate::source::error::Error;

#[derive(Args)]
pub(super) struct Options {
    /// A schedule that `evloop explore` has found
    #[arg(long, value_name = "TOKEN")]
    schedule: Token,
    /// Run Node this many times under the script, and print how often it took the order
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    verify: Option<u32>,
    /// The Node that --verify runs
    #[arg(long, value_name = "PATH", default_value = "node", requires = "verify")]
    with: PathBuf,
    #[command(flatten)]
    limits: RunLimits,
}

pub(super) fn run(input: &Input, options: &Options) -> Result<i32, Error> {
    let (script, token) = (input.load()?, &options.schedule);
    let runtime = input.admit(Runtime::new().limits(options.limits.limits())).replaying(token.clone());
    let replay = with_program!(runtime.prepare(&script)?, |program| replay_with_journal(
        &program,
        token,
        runtime.limits
    ))?;
    let forcing = force(&replay, token, script.language)?;
    forcing.shortcomings.iter().for_each(|text| streams::remark("warning", text));
    let reads_input = |call: &Operation| matches!(call, Operation::Request(_, call) if matches!(**call, Call::ReadInput { .. }));
    match options.verify {
        None => Ok(streams::print(&forcing.script)),
        Some(_) if replay.calls.iter().any(reads_input) => Err(Error::plain(
            "`--verify` gives Node no standard input, and this program reads it: run Node under the script yourself",
        )),
        #[cfg(unix)]
        Some(tries) => verify::run(&script, &runtime, token, &forcing, &replay.outcome, &options.with, tries),
        #[cfg(target_family = "wasm")]
        Some(_) => Err(super::absent::needs_linux("`--verify`")),
    }
}
