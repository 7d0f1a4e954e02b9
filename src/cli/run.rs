//! `evloop run`.

use super::input::Script;
use super::{signals, streams};
use crate::event_loop::process::Runner;
use crate::interrupt::Interrupt;
use crate::runtime::{Error, Runtime};

pub(super) fn run(script: &Script, runtime: &Runtime) -> Result<i32, Error> {
    let program = runtime.compile(&script.name, &script.text)?;
    // Node does the same. Without it, the lower limit simply stays.
    _ = rlimit::increase_nofile_limit(u64::MAX);
    let interrupt = Interrupt::default();
    let watch = signals::Watch::start(interrupt.clone())?;
    let mut runner = Runner::new(runtime.vm(program, runtime.process(streams::output(), interrupt)?));
    let code = runner.run();
    // The process is about to end, which frees everything faster.
    std::mem::forget(runner);
    watch.pass_on();
    Ok(code)
}
