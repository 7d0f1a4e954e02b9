//! `evloop fmt`.

use crate::source::error::Error;

#[derive(clap::Args)]
pub(super) struct Options {}

pub(super) fn run(_: &Options) -> Result<i32, Error> {
    Err(Error::plain("`fmt` is not built yet"))
}
