//! Stands in for the commands that work through Linux's own interfaces.

use std::ffi::OsString;

use clap::Args;

use crate::source::error::Error;

#[derive(Args)]
pub(super) struct Options {
    /// This command needs evloop's native build for Linux
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub(super) fn needs_linux(what: &str) -> Error {
    let build = if cfg!(target_family = "wasm") { "WebAssembly" } else { std::env::consts::OS };
    Error::plain(format!(
        "{what} needs evloop's native build for Linux, and this one is for {build}. \
         `explore`, `explain`, `why` and `run --virtual` work here"
    ))
}

pub(super) mod steer {
    pub(in crate::cli) use super::Options;

    pub(in crate::cli) fn run(_: Options) -> Result<i32, super::Error> {
        Err(super::needs_linux("`steer`"))
    }
}

pub(super) mod real {
    use crate::cli::arguments::{RealNode, Settings};
    use crate::cli::explore::Effort;
    use crate::cli::input::Input;
    use crate::cli::{Error, explain, explore};

    pub(in crate::cli) fn explain(
        _: &Input,
        _: &RealNode,
        _: &explain::Options,
        _: &Settings,
    ) -> Result<i32, Error> {
        Err(super::needs_linux("`--real`"))
    }

    pub(in crate::cli) fn why(_: &Input, _: [&str; 2], _: &Effort, _: &Settings) -> Result<i32, Error> {
        Err(super::needs_linux("`--real`"))
    }

    pub(in crate::cli) fn explore(_: &Input, _: &RealNode, _: &explore::Options) -> Result<i32, Error> {
        Err(super::needs_linux("`--real`"))
    }
}

pub(super) mod hunt {
    pub(in crate::cli) use super::Options;

    pub(in crate::cli) fn run(_: Options) -> Result<i32, super::Error> {
        Err(super::needs_linux("`hunt`"))
    }
}
