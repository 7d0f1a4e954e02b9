//! The `evloop` command: its arguments, its streams and its exit codes.

#[cfg(not(target_os = "linux"))]
mod absent;
#[cfg(unix)]
mod allocator;
mod arguments;
mod diff;
mod explain;
mod explore;
mod files;
#[cfg(unix)]
mod fmt;
mod force;
#[cfg(target_os = "linux")]
mod hunt;
mod input;
mod limits;
#[cfg(unix)]
mod lsp;
mod overwrite;
#[cfg(target_os = "linux")]
mod real;
#[cfg(unix)]
mod repl;
mod run;
mod shell;
#[cfg(unix)]
mod signals;
#[cfg(target_os = "linux")]
mod steer;
mod streams;
mod study;
mod test;
#[cfg(target_family = "wasm")]
mod wasm;

use clap::CommandFactory;
use clap_complete::Shell;

#[cfg(unix)]
pub use allocator::Allocator;

use crate::el::convert::to_javascript;
use crate::runtime::{Prepared, Runtime};
use crate::source::error::Error;
use crate::source::remedy;
use crate::source::script::{Language, Script, Tests};
#[cfg(not(target_os = "linux"))]
use absent::{hunt, real, steer};
use arguments::{Arguments, Command};
#[cfg(target_family = "wasm")]
use wasm::{fmt, lsp, repl, signals};

/// A wrong call, or a program that does not compile.
const REFUSED: i32 = 2;

/// Does what the process's arguments say, and gives the exit code.
pub fn main() -> i32 {
    signals::survive_file_size_limit();
    match Arguments::read().map(|arguments| perform(arguments.command)) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => {
            streams::complain(&error);
            REFUSED
        }
        Err(message) => streams::relay(&message),
    }
}

fn perform(command: Command) -> Result<i32, Error> {
    remedy::set_real_command(on_real_node(&command));
    match command {
        Command::Explain { input, real, options, settings }
            if real.is_chosen || (!input.is_given() && settings.has_schedule()) =>
        {
            real::explain(&input, &real, &options, &settings)
        }
        Command::Explore { input, real, options } if real.is_chosen => real::explore(&input, &real, &options),
        Command::Explain { input, .. } | Command::Explore { input, .. } if !input.is_given() => {
            Err(Error::plain(
                "what follows `--` runs on your own Node, with real side effects: add `--real` for that",
            ))
        }
        Command::Run { input, settings, words, arguments } => {
            let runtime =
                Runtime { arguments: [words, arguments].concat(), ..input.admit(settings.runtime()?) };
            run::run(&input.load()?, &runtime)
        }
        Command::Test { options } => test::run(&options),
        Command::Fmt { options } => fmt::run(&options),
        Command::Lsp { options } => lsp::run(&options),
        Command::Explore { input, options, real } => {
            explore::run(&input.load()?, &options, |runtime| real.with_arguments(input.admit(runtime)))
        }
        Command::Explain { input, options, settings, real } => {
            let script = input.load()?;
            let runtime = explain::on_simulated_time(real.with_arguments(input.admit(settings.runtime()?)));
            match &options.diff[..] {
                [first, second] => diff::run(&script, &runtime, [first, second], options.html.as_deref()),
                _ => explain::explain(&script, &runtime, &options),
            }
        }
        Command::Why { mut input, lines, real, effort, settings } => {
            let [first, second] = &input.take_spare_word().into_iter().chain(lines).collect::<Vec<_>>()[..]
            else {
                return Err(Error::plain(
                    "`why` needs two lines of the output, as in `evloop why order.el timeout '#3'`",
                ));
            };
            if real {
                return real::why(&input, [first, second], &effort, &settings);
            }
            Ok(streams::print(&explain::why(
                &input.load()?,
                input.admit(settings.runtime()?),
                [first, second],
                &effort,
                Default::default(),
            )?))
        }
        Command::Force { input, options } => force::run(&input, &options),
        Command::Steer { options } => steer::run(options),
        Command::Hunt { options } => hunt::run(options),
        Command::Repl { settings, lang } => repl::repl(settings.runtime()?, lang.unwrap_or(Language::El)),
        Command::Check { input } => {
            let script = Script { tests: Tests::Kept, ..input.load()? };
            warn_of(&input.admit(Runtime::new()).prepare(&script)?);
            Ok(0)
        }
        Command::Disasm { input } => {
            let runtime = input.admit(Runtime::new());
            Ok(streams::print(&runtime.compile(&input.load_el("disasm")?)?.disassemble(0)))
        }
        Command::Convert { input } => {
            Ok(streams::print(&convert(&input.load_el("convert")?, &input.admit(Runtime::new()))?))
        }
        Command::Playground { .. } => Err(Error::plain(
            "the playground is served by evloop's npm package, which `scripts/build-npm` makes",
        )),
        Command::Study { input, why, effort, settings } => {
            let runtime = explain::on_simulated_time(input.admit(settings.runtime()?));
            Ok(study::run(&input, &runtime, &effort, &why))
        }
        Command::Completions { shell } => Ok(streams::print(&completions(shell))),
    }
}

/// The command that does the same with `--real`, for a program that the model refuses.
fn on_real_node(command: &Command) -> Option<String> {
    let (name, words) = match command {
        Command::Run { input, .. } | Command::Explain { input, .. } | Command::Force { input, .. } => {
            ("explain", input.words())
        }
        Command::Explore { input, .. } => ("explore", input.words()),
        Command::Why { input, lines, .. } => ("why", [input.words(), lines.clone()].concat()),
        _ => return None,
    };
    Some(shell::join(["evloop", name, "--real"].map(str::to_owned).into_iter().chain(words)))
}

fn completions(shell: Shell) -> String {
    // clap_complete panics if a write fails, as one to a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "evloop", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

fn convert(script: &Script, runtime: &Runtime) -> Result<String, Error> {
    let ((tree, resolution), sources) = runtime.analyse(script)?;
    streams::warn(&resolution.warnings, &sources);
    Ok(to_javascript(&tree, &resolution))
}

fn warn_of(program: &Prepared) {
    match program {
        Prepared::El(bytecode) => streams::warn(&bytecode.program.warnings, &bytecode.program.sources),
        #[cfg(feature = "javascript")]
        Prepared::JavaScript(_) => {}
    }
}
