//! The commands and their flags. The comments here are the text of `--help`.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::str::FromStr;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use super::input::Input;
use super::limits::RunLimits;
use crate::event_loop::Profile;
use crate::explore::Token;
use crate::runtime::{DEFAULT_THREADS, MAX_THREADS, Runtime};
use crate::source::error::Error;
use crate::source::script::Language;
use crate::system;

const USAGE: &str = "evloop <COMMAND>\n       evloop [OPTIONS] <FILE>    (short for evloop run)";

const EXAMPLES_AND_EXIT_CODES: &str = "\
Examples:
  evloop                               Open the prompt
  evloop order.el                      Run a program
  evloop order.el --virtual --node 18  Run it as Node 18 would, without waiting
  evloop -e 'tick { log 2 }; log 1'    Run this text
  evloop explore order.js              List every order that Node can print
  evloop force order.js --schedule T   Print a script that makes Node take one
  evloop explain order.js              Show each step, with its phase and cause
  evloop explain order.js --html out   Write a page that steps through the run
  evloop why order.js timeout read     Say why one line comes before another
  evloop explain server.js --real      Show the steps of any program, on your Node
  evloop steer -- npm test             Run a suite without waiting for its timers
  evloop hunt -- npm test              Find each flaky test, and why it fails
  evloop test queue.el                 Run its tests, each in every order
  evloop convert order.el | node       Run it on Node
  evloop run --help                    List the options of a run

Exit codes:
  0  Success
  1  An uncaught error, or a run that reached a limit
  2  A wrong call, or a program that cannot be read or does not compile
  3  hunt has found a broken test, and no flaky one
  4  hunt has no answer
  13 A top-level await never settled
  A program can also set its own, with exit(n) or exitCode(n).";

/// Runs callbacks in exactly the order of the Node.js event loop
#[derive(Parser)]
#[command(name = "evloop", version, override_usage = USAGE, after_help = EXAMPLES_AND_EXIT_CODES)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

impl Arguments {
    /// Reads the process's arguments. Help and the version count as errors.
    pub fn read() -> Result<Self, clap::Error> {
        let mut words: Vec<OsString> = system::args_os().collect();
        if words.len() == 1 {
            words.push("repl".into());
        } else if let Some(first) = words.get(1)
            && let mut root = Self::command()
            && implies_run(&mut root, first)
        {
            let with_repl = [&words[..1], &["repl".into()], &words[1..]].concat();
            // Options with no program are for the prompt.
            let command = if Self::try_parse_from(with_repl).is_ok() { "repl" } else { "run" };
            if let Some(start) = start_of_script_arguments(&root, &words) {
                words.insert(start, "--".into());
            }
            words.insert(1, command.into());
        }
        Self::try_parse_from(words)
    }
}

/// A script with a shebang line gets all the words after its name, from the first that is no option of a run.
fn start_of_script_arguments(root: &clap::Command, words: &[OsString]) -> Option<usize> {
    let run = root.find_subcommand("run")?;
    let skip_options = |mut at: usize| {
        while let Some(word) = words.get(at).and_then(|word| word.to_str()?.strip_prefix("--")) {
            let (name, has_value) = word.split_once('=').map_or((word, false), |(name, _)| (name, true));
            let Some(option) = run.get_arguments().find(|option| option.get_long() == Some(name)) else {
                break;
            };
            at += 1 + usize::from(option.get_action().takes_values() && !has_value);
        }
        at
    };
    let file = skip_options(1);
    let start = skip_options(file + 1);
    let mut opening = [0; 2];
    // Reading a pipe would use the program up.
    let has_arguments = words.get(start)? != "--" && system::metadata(&words[file]).ok()?.is_file();
    has_arguments
        .then(|| system::open(words[file].as_ref(), opening.len()))?
        .ok()?
        .read_exact(&mut opening)
        .ok()?;
    (&opening == b"#!").then_some(start)
}

/// Whether the first argument belongs to `run`, as it does when a shebang line starts a script.
fn implies_run(root: &mut clap::Command, first: &OsStr) -> bool {
    if root.find_subcommand(first).is_some() {
        return false;
    }
    match root.try_get_matches_from_mut([OsStr::new("evloop"), first]).map_err(|error| error.kind()) {
        Ok(_) | Err(ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => false,
        // A bare word that names no file is most likely a mistyped command, and clap has a hint for that.
        Err(_) => {
            let is_word = first.as_encoded_bytes().iter().all(u8::is_ascii_alphabetic);
            !is_word || system::metadata(first).is_ok()
        }
    }
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run a program, on the real clock unless told otherwise
    Run {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        settings: Settings,
        /// For the program: its args(), or process.argv
        #[arg(value_name = "ARGUMENT")]
        words: Vec<String>,
        /// More of those, which may look like options
        #[arg(last = true, value_name = "ARGUMENT")]
        arguments: Vec<String>,
    },
    /// Run the tests of .el files, each in every order that Node allows
    Test {
        #[command(flatten)]
        options: super::test::Options,
    },
    /// List every order that Node can print, and what brings each about
    #[command(mut_args = or_a_command)]
    Explore {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        options: super::explore::Options,
        #[command(flatten)]
        real: RealNode,
    },
    /// Show each step of a run, with its turn, its phase and its cause
    #[command(mut_args = or_a_command)]
    Explain {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        options: super::explain::Options,
        #[command(flatten)]
        real: RealNode,
        #[command(flatten)]
        settings: Settings,
    },
    /// Say why one line of output comes before another, and whether that is guaranteed
    #[command(override_usage = "evloop why [OPTIONS] <FILE> <A> <B>")]
    Why {
        #[command(flatten)]
        input: Input,
        /// Two lines of the output: each a piece of one, or #N for the Nth
        #[arg(value_name = "LINE", num_args = 0..=2)]
        lines: Vec<String>,
        /// Run it on your own Node, several times and with real side effects
        #[arg(long, conflicts_with_all = OF_THE_MODEL)]
        real: bool,
        #[command(flatten)]
        effort: super::explore::Effort,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print a preload script under which real Node takes the order of a schedule
    Force {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        options: super::force::Options,
    },
    /// Run a command on your own Node, with idle time skipped and on a schedule that can be repeated
    #[command(override_usage = "evloop steer [OPTIONS] -- <COMMAND>...")]
    Steer {
        #[command(flatten)]
        options: super::steer::Options,
    },
    /// Find the flaky tests of a command on your own Node, and say why each fails
    #[command(override_usage = "evloop hunt [OPTIONS] -- <COMMAND>...")]
    Hunt {
        #[command(flatten)]
        options: super::hunt::Options,
    },
    /// Open the interactive prompt, as `evloop` alone does
    Repl {
        /// The language of the entries [default: el]
        #[arg(long)]
        lang: Option<Language>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Report a program's errors without running it
    Check {
        #[command(flatten)]
        input: Input,
    },
    /// Put .el files in the one style
    Fmt {
        #[command(flatten)]
        options: super::fmt::Options,
    },
    /// Serve an editor, through the Language Server Protocol on standard input and output
    Lsp {
        #[command(flatten)]
        options: super::lsp::Options,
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
    /// Serve the playground on this machine (only in the npm package)
    Playground {
        /// The port on 127.0.0.1 [default: a free one]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
    /// Print all that the playground shows of a program
    #[command(hide = true)]
    Study {
        #[command(flatten)]
        input: Input,
        /// Instead, say why one of these lines of the output comes first
        #[arg(long, num_args = 2, value_name = "N")]
        why: Vec<usize>,
        #[command(flatten)]
        effort: super::explore::Effort,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print a script that completes evloop's commands and options in a shell
    Completions {
        /// The shell that will load the script
        shell: Shell,
    },
}

/// Real Node has its own version and limits.
const OF_THE_MODEL: [&str; 5] = ["node", "threads", "max_memory", "max_call_depth", "max_steps"];

#[derive(Args, Default)]
pub(super) struct RealNode {
    /// Run it on your own Node, with real side effects
    #[arg(long = "real", id = "real", conflicts_with_all = OF_THE_MODEL)]
    pub is_chosen: bool,
    /// The file's arguments, or with --real and no file a whole command, such as: npm test
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

impl RealNode {
    /// For a file that runs on the model.
    pub fn with_arguments(&self, runtime: Runtime) -> Runtime {
        Runtime {
            arguments: self.command.iter().map(|word| word.to_string_lossy().into()).collect(),
            ..runtime
        }
    }
}

fn or_a_command(argument: clap::Arg) -> clap::Arg {
    if argument.get_id() == "file" { argument.required_unless_present("command") } else { argument }
}

/// A token is for the model or for real Node, as its first letter says.
#[derive(Clone)]
enum Schedule {
    Model(Token),
    Real(String),
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().as_bytes() {
            [b's', b'0'..=b'9', ..] => Ok(Self::Real(text.trim().to_owned())),
            _ => text.parse().map(Self::Model),
        }
    }
}

#[derive(Args)]
pub(super) struct Settings {
    /// The version of Node to follow: 10, 18, 20, 22, 24 or 26 [default: 26]
    #[arg(long, value_name = "VERSION")]
    node: Option<Profile>,
    /// Simulate time: no waiting, no side effects, and the order that Node commonly prints
    #[arg(long = "virtual")]
    simulated: bool,
    /// Simulate time, with a random legal schedule
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Simulate time, with a schedule that `evloop explore` has found. It sets --node and --threads
    #[arg(long, value_name = "TOKEN", conflicts_with = "seed")]
    schedule: Option<Schedule>,
    #[command(flatten)]
    machine: Machine,
}

impl Settings {
    pub fn real_schedule(&self) -> Result<Option<&str>, Error> {
        match &self.schedule {
            Some(Schedule::Model(_)) => Err(Error::plain(
                "that token is for evloop's model of Node: leave out `--real`, or take one from `evloop explore --real`",
            )),
            Some(Schedule::Real(token)) => Ok(Some(token)),
            None => Ok(None),
        }
    }

    pub fn has_schedule(&self) -> bool {
        self.schedule.is_some()
    }

    pub fn runtime(&self) -> Result<Runtime, Error> {
        let runtime = self.machine.runtime().profile(self.node.unwrap_or_default());
        Ok(match (&self.schedule, self.seed) {
            (Some(Schedule::Real(_)), _) => {
                return Err(Error::plain(
                    "that token is for real Node: give it to `evloop explain --real` or `evloop steer`",
                ));
            }
            (Some(Schedule::Model(token)), _) if self.node.is_some_and(|node| node != token.profile) => {
                return Err(Error::plain(format!(
                    "that schedule is one of Node {}: leave out `--node`",
                    token.profile
                )));
            }
            (Some(Schedule::Model(token)), _) => runtime.replaying(token.clone()),
            (_, Some(seed)) => runtime.seed(seed),
            _ if self.simulated => runtime.simulated(),
            _ => runtime,
        })
    }
}

/// What a program runs on, whatever its schedule.
#[derive(Args)]
pub(super) struct Machine {
    /// Threads in the pool [default: UV_THREADPOOL_SIZE, or 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS as i64))]
    threads: Option<u16>,
    /// Collect garbage after every allocation
    #[arg(long, hide = true)]
    gc_stress: bool,
    /// Compile .el with no shortcut or fused instruction
    #[arg(long, hide = true)]
    plain_bytecode: bool,
    #[command(flatten)]
    limits: RunLimits,
}

impl Machine {
    pub fn runtime(&self) -> Runtime {
        // libuv takes one thread when it cannot read the number.
        let inherited = || Some(system::var("UV_THREADPOOL_SIZE").ok()?.trim().parse().unwrap_or(1));
        let threads = self.threads.map(usize::from).or_else(inherited).unwrap_or(DEFAULT_THREADS);
        Runtime {
            stress: self.gc_stress,
            plain: self.plain_bytecode,
            ..Runtime::new().threads(threads).limits(self.limits.limits())
        }
    }
}

#[derive(Clone)]
pub(super) enum Versions {
    One(Profile),
    All,
}

impl Versions {
    pub fn profiles(&self) -> &[Profile] {
        match self {
            Self::All => &Profile::ALL,
            Self::One(profile) => std::slice::from_ref(profile),
        }
    }
}

impl FromStr for Versions {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "all" { Ok(Self::All) } else { text.parse().map(Self::One) }
    }
}
