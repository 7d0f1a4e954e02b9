//! Runs the `evloop` binary and finds the programs that the tests feed it.

use std::fmt;
use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Only there to turn a hang into a failure, so far beyond what any test takes.
pub const DEADLINE: Duration = Duration::from_secs(120);

/// How a process ended. Two outcomes are equal whatever they wrote to stderr.
pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
    /// `None` if a signal ended it.
    pub exit: Option<i32>,
}

impl PartialEq for Outcome {
    fn eq(&self, other: &Self) -> bool {
        self.stdout == other.stdout && self.exit == other.exit
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit {:?}\n--- stdout\n{}--- stderr\n{}", self.exit, self.stdout, self.stderr)
    }
}

pub fn evloop() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_evloop"));
    command.env_remove("UV_THREADPOOL_SIZE").env("NO_COLOR", "1");
    command
}

/// `evloop run`, with the program's folder as the working directory.
pub fn run(program: &Path, options: &[&str]) -> Outcome {
    outcome_of(evloop().arg("run").arg(program).args(options).current_dir(folder_of(program)))
}

pub fn to_javascript(program: &Path) -> String {
    let outcome = outcome_of(evloop().arg("convert").arg(program));
    assert_eq!(outcome.exit, Some(0), "cannot convert {}: {}", program.display(), outcome.stderr);
    outcome.stdout
}

/// Output goes to files, which Node writes synchronously and which add no handle to its loop.
pub fn outcome_of(command: &mut Command) -> Outcome {
    outcome_within(DEADLINE, command)
}

/// Its standard input is a file with these bytes.
pub fn outcome_with_input(input: impl AsRef<[u8]>, command: &mut Command) -> Outcome {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    wait_for(DEADLINE, command.stdin(file))
}

pub fn outcome_within(deadline: Duration, command: &mut Command) -> Outcome {
    wait_for(deadline, command.stdin(Stdio::null()))
}

fn wait_for(deadline: Duration, command: &mut Command) -> Outcome {
    let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
    command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait().unwrap() {
            break status;
        }
        if started.elapsed() > deadline {
            child.kill().unwrap();
            child.wait().unwrap();
            panic!("{command:?} did not end");
        }
        std::thread::sleep(Duration::from_millis(1));
    };
    Outcome { stdout: contents(stdout), stderr: contents(stderr), exit: status.code() }
}

fn contents(mut file: File) -> String {
    let mut text = String::new();
    file.rewind().unwrap();
    file.read_to_string(&mut text).unwrap();
    text
}

pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The files with that extension in a folder of the project, sorted. There must be some.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(project_path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|path| path.extension().is_some_and(|e| e == extension)).collect();
    assert!(!files.is_empty(), "no .{extension} files in {folder}");
    files.sort();
    files
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap()
}

pub fn stem_of(file: &Path) -> &str {
    file.file_stem().unwrap().to_str().unwrap()
}

pub fn text_of(file: &Path) -> String {
    fs::read_to_string(file).unwrap_or_else(|error| panic!("cannot read {}: {error}", file.display()))
}

/// A program in a temporary folder, with an `example.txt` beside it.
pub struct Scratch {
    pub program: PathBuf,
    _folder: TempDir,
}

impl Scratch {
    pub fn new(text: &str) -> Self {
        Self::named("program.el", text)
    }

    pub fn named(name: &str, text: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let program = folder.path().join(name);
        fs::write(&program, text).unwrap();
        fs::copy(project_path("examples/example.txt"), folder.path().join("example.txt")).unwrap();
        Self { program, _folder: folder }
    }
}

/// A temporary folder with these files, each a path and a text.
pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(folder_of(&path)).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// `evloop` with these arguments, in such a folder.
pub fn evloop_among(files: &[(&str, &str)], arguments: &[&str]) -> Outcome {
    let folder = folder_with(files);
    outcome_of(evloop().args(arguments).current_dir(&folder))
}

/// What that version of Node printed for a language script.
pub fn recording_of(script: &Path, version: &str) -> String {
    let own = script.with_extension(format!("node{version}.out"));
    text_of(&if own.exists() { own } else { script.with_extension("out") })
}

/// A temporary folder with a program and the text files beside it, for it to read and write in.
pub fn sandbox_for(program: &Path) -> TempDir {
    let sandbox = TempDir::new().unwrap();
    let files = fs::read_dir(folder_of(program)).unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file == program || file.extension().is_some_and(|end| end == "txt")) {
        fs::copy(&file, sandbox.path().join(file.file_name().unwrap())).unwrap();
    }
    sandbox
}

/// As `run`, for a program of the checkout that may write files.
pub fn run_in_sandbox(program: &Path, options: &[&str]) -> Outcome {
    let sandbox = sandbox_for(program);
    outcome_of(evloop().arg("run").arg(program).args(options).current_dir(&sandbox))
}

/// Fails with every complaint at once, since one fault often shows in several programs.
#[track_caller]
pub fn assert_none(complaints: &[String]) {
    assert!(complaints.is_empty(), "{} failed:\n\n{}", complaints.len(), complaints.join("\n\n"));
}

/// Says where two outputs part, or gives `None` if they are the same.
pub fn first_difference(actual: &str, expected: &str) -> Option<String> {
    let same = actual.split('\n').zip(expected.split('\n')).take_while(|(a, b)| a == b).count();
    let [got, wanted] = [actual, expected].map(|text| text.split('\n').nth(same).unwrap_or("<the end>"));
    (actual != expected).then(|| format!("line {} is {got:?}, not {wanted:?}", same + 1))
}

/// As `first_difference`, for the output and the exit code.
pub fn disagreement(actual: &Outcome, expected: &Outcome) -> Option<String> {
    let difference = first_difference(&actual.stdout, &expected.stdout).or_else(|| {
        (actual.exit != expected.exit).then(|| format!("exit is {:?}, not {:?}", actual.exit, expected.exit))
    })?;
    Some(format!("{difference}\n{}", actual.stderr))
}
