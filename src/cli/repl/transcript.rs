//! The entries since the last reset as one program, for `:explore`, `:explain` and `:why`.

use crate::source::script::Script;

/// The name and the text of each entry or loaded file.
#[derive(Default)]
pub(super) struct Transcript(Vec<(String, String)>);

impl Transcript {
    pub fn add(&mut self, name: &str, text: &str) {
        self.0.push((name.to_owned(), format!("{}\n", text.trim_end())));
    }

    /// The prompt went on after an entry that threw, but a program would end there.
    pub fn forget_latest(&mut self) {
        self.0.pop();
    }

    /// Each part keeps its own name and its own line numbers.
    pub fn script(&self) -> Script {
        let mut script = Script::new("<entries>", "");
        for (name, text) in &self.0 {
            script.parts.push((name.clone(), script.text.len()));
            script.text += text;
        }
        script
    }
}
