//! A program of several files, which also has arguments, an environment, standard input and sockets.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Generator, Kind, Place, Source, indented};
use crate::support::{
    Outcome, evloop, folder_of, folder_with, outcome_with_input, project_path, text_of, to_javascript,
};

const ARGUMENTS: [&str; 3] = ["one", "--two", "é 3"];
const INPUTS: [&[u8]; 4] =
    [b"", b"first\nsecond\r\n\nno line break", "é\r\r\n☕\n".as_bytes(), b"a\xFF\nb\xE2\x82"];

pub struct Project {
    seed: u64,
    /// Each path and text. The last is the program.
    pub files: Vec<(String, String)>,
    folder: TempDir,
    converted: OnceCell<PathBuf>,
}

impl Project {
    pub fn new(seed: u64) -> Self {
        let files = Generator::new(seed, true).files();
        let example = text_of(&project_path("examples/example.txt"));
        let all = files.iter().map(|(name, text)| (&**name, &**text)).chain([("example.txt", &*example)]);
        Self { seed, folder: folder_with(&all.collect::<Vec<_>>()), files, converted: OnceCell::new() }
    }

    pub fn program(&self) -> PathBuf {
        self.folder.path().join("main.el")
    }

    pub fn run(&self, options: &[&str]) -> Outcome {
        self.outcome_of(evloop().arg("run").arg(self.program()).args(options).arg("--"))
    }

    pub fn run_on(&self, node: &Path, options: &[&str]) -> Outcome {
        let script = self.converted.get_or_init(|| {
            let script = self.program().with_extension("cjs");
            fs::write(&script, to_javascript(&self.program())).unwrap();
            script
        });
        self.outcome_of(Command::new(node).env_clear().args(options).arg(script))
    }

    fn outcome_of(&self, command: &mut Command) -> Outcome {
        command.args(ARGUMENTS).env("GREETING", "hé=llo").current_dir(&self.folder);
        outcome_with_input(INPUTS[self.seed as usize % INPUTS.len()], command)
    }

    /// Saves one that failed where it outlives the test.
    pub fn keep(&self) -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated-{}", self.seed));
        for name in self.files.iter().map(|(name, _)| &**name).chain(["example.txt"]) {
            fs::create_dir_all(folder_of(&folder.join(name))).unwrap();
            fs::copy(self.folder.path().join(name), folder.join(name)).unwrap();
        }
        folder
    }
}

/// The path of a file, and what it exports.
type Module = (String, Vec<(String, Kind)>);

impl Generator {
    /// Each file may import from all before it. They all use the same few names at their top level.
    fn files(&mut self) -> Vec<(String, String)> {
        let (mut modules, mut files): (Vec<Module>, Vec<_>) = Default::default();
        for number in 0..self.rng.u8(..4) {
            let path = format!("{}module{number}.el", self.pick(&["", "lib/"]));
            self.serial = 0;
            let imports = self.imports(&modules, path.starts_with("lib/"));
            let (text, exports) = self.module();
            files.push((path.clone(), indented(&format!("{imports}\nlog \"{path}\"\n{text}"))));
            modules.push((path, exports));
            self.names.clear();
        }
        self.serial = 0;
        let imports = self.imports(&modules, false);
        let process = r#"log args(), env("GREETING"), env("NOT_SET"), env("GREETING=hé"), env("toString")"#;
        files.push(("main.el".to_owned(), indented(&format!("{imports}\n{process}\n{}", self.program()))));
        files
    }

    fn imports(&mut self, modules: &[Module], is_in_lib: bool) -> String {
        let mut lines = Vec::new();
        for (path, exports) in modules {
            let mut names = Vec::new();
            for (name, kind) in exports {
                let is_free = self.names.iter().all(|(known, _)| known != name) && name.starts_with("shared");
                let local = if is_free && self.one_in(2) { name.clone() } else { self.fresh("taken") };
                names.push(if local == *name { local.clone() } else { format!("{name} as {local}") });
                self.names.push((local, *kind));
            }
            let start = if is_in_lib { "../" } else { self.pick(&["./", "././"]) };
            lines.push(format!("import {{ {} }} from \"{start}{path}\"", names.join(", ")));
        }
        lines.join("\n")
    }

    /// It only queues ticks and promise jobs, so it cannot race the first stage.
    fn module(&mut self) -> (String, Vec<(String, Kind)>) {
        let place = Place::stage(Source::Nothing);
        let (count, shared) = (self.declare("total", Kind::Counter), format!("shared{}", self.rng.u32(..)));
        let mut lines = vec![format!("export let {count} = {}", self.rng.u8(..9))];
        self.budget = 2;
        let body = self.scoped(|this| this.statements(place, 0..2));
        lines.push(format!("export fn {shared}(n) {{\n{count} += 1\n{body}\nreturn [{count}, n]\n}}"));
        lines.extend(self.repeated(0..3, Self::data_statement));
        self.budget = 3;
        lines.push(self.tick(place));
        lines.push("test \"left out\" { log \"a test\" }".to_owned());
        (lines.join("\n"), vec![(count, Kind::Index), (shared, Kind::Function)])
    }

    /// A stage that sends bytes in pieces. What it prints does not depend on how they arrive.
    pub(super) fn conversation(&mut self) -> String {
        let pieces = self.repeated(0..8, Self::bytes).join(", ");
        let mut listeners = vec![
            "on socket.text as piece { text += piece }",
            "on socket.line as line { push(lines, line) }",
            "on socket.data as chunk { push(chunks, chunk) }",
            "on socket.end {\nlog [text], lines, len(toChunk(chunks))\nclose(server)\n}",
        ];
        self.rng.shuffle(&mut listeners);
        format!(
            "let server = listen 0 as socket {{
let text = \"\"
let lines = []
let chunks = []
{}
}}
let pieces = [{pieces}]
fn send(client) {{
if len(pieces) == 0 {{ return end(client) }}
write client, toChunk(shift(pieces)) {{ {} {{ send(client) }} }}
}}
on server.listening {{ connect server.port as client {{ send(client) }} }}",
            listeners.join("\n"),
            self.pick(&["tick", "immediate", "timeout 1"])
        )
    }
}
