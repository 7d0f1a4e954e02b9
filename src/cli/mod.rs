//! The `evloop` command: its arguments, its streams and its exit codes.

mod allocator;
mod arguments;
mod explain;
mod explore;
mod force;
mod input;
mod limits;
mod repl;
mod run;
mod signals;
mod streams;

use clap::CommandFactory;
use clap_complete::Shell;

pub use allocator::Allocator;

use crate::convert::to_javascript;
use crate::error::Error;
use crate::resolve::resolve;
use crate::runtime::Runtime;
use crate::script::{Language, Script};
use crate::source::Sources;
use crate::syntax::parse;
use arguments::{Arguments, Command};

/// A wrong call, or a program that does not compile.
const REFUSED: i32 = 2;

/// Does what the process's arguments say, and gives the exit code.
pub fn main() -> i32 {
    perform(Arguments::read().command).unwrap_or_else(|error| {
        streams::complain(&error);
        REFUSED
    })
}

fn perform(command: Command) -> Result<i32, Error> {
    match command {
        Command::Run { input, settings, arguments } => {
            let runtime = Runtime { arguments, ..input.admit(settings.runtime()?) };
            run::run(&input.load()?, &runtime)
        }
        Command::Explore { input, options } => {
            explore::run(&input.load()?, &options, |runtime| input.admit(runtime))
        }
        Command::Explain { input, options, settings } => {
            explain::explain(&input.load()?, input.admit(settings.runtime()?), &options)
        }
        Command::Why { mut input, lines, effort, settings } => {
            let [first, second] = &input.take_spare_word().into_iter().chain(lines).collect::<Vec<_>>()[..]
            else {
                return Err(Error::plain(
                    "`why` needs two lines of the output, as in `evloop why order.el timeout '#3'`",
                ));
            };
            explain::why(&input.load()?, input.admit(settings.runtime()?), [first, second], &effort)
        }
        Command::Force { input, options } => force::run(&input, &options),
        Command::Repl { settings, lang } => repl::repl(settings.runtime()?, lang.unwrap_or(Language::El)),
        Command::Check { input } => input.admit(Runtime::new()).prepare(&input.load()?).map(|_| 0),
        Command::Disasm { input } => {
            let runtime = input.admit(Runtime::new());
            let Script { name, text, .. } = input.load_el("disasm")?;
            Ok(streams::print(&runtime.compile(&name, &text)?.disassemble(0)))
        }
        Command::Convert { input } => Ok(streams::print(&convert(&input.load_el("convert")?)?)),
        Command::Completions { shell } => Ok(streams::print(&completions(shell))),
    }
}

fn completions(shell: Shell) -> String {
    // clap_complete panics if a write fails, as one to a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "evloop", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

fn convert(script: &Script) -> Result<String, Error> {
    let mut sources = Sources::default();
    let base = sources.add(&script.name, &script.text);
    let converted = parse(&script.text, base)
        .and_then(|tree| Ok(to_javascript(&tree, &resolve(&tree, &Default::default())?)));
    converted.map_err(|diagnostics| Error::in_source(diagnostics, sources))
}
