//! `evloop run`.

use super::{signals, streams};
use crate::event_loop::process::{Launch, Runner};
use crate::limits::Interrupt;
use crate::runtime::{Runtime, with_program};
use crate::source::error::Error;
use crate::source::script::Script;

pub(super) fn run(script: &Script, runtime: &Runtime) -> Result<i32, Error> {
    // Node does the same. Without it, the lower limit simply stays.
    #[cfg(unix)]
    drop(rlimit::increase_nofile_limit(u64::MAX));
    let prepared = runtime.prepare(script)?;
    super::warn_of(&prepared);
    with_program!(prepared, |program| {
        let interrupt = Interrupt::default();
        let watch = signals::Watch::start(interrupt.clone())?;
        let mut runner = Runner::new(program.launch(runtime.process(streams::output(), interrupt)?)?);
        let code = runner.run();
        // The process is about to end, which frees everything faster.
        std::mem::forget(runner);
        watch.pass_on();
        Ok(code)
    })
}
