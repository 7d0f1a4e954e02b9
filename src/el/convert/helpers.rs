//! Picks from the `.js` files here the declarations that a converted program needs.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

struct Declaration {
    name: &'static str,
    /// With the comment above it.
    text: &'static str,
    is_constant: bool,
}

const FILES: [&str; 7] = [
    include_str!("helpers.js"),
    include_str!("scheduling.js"),
    include_str!("process.js"),
    include_str!("library.js"),
    include_str!("assertions.js"),
    include_str!("powers.js"),
    include_str!("json.js"),
];

static DECLARATIONS: LazyLock<Vec<Declaration>> = LazyLock::new(|| {
    FILES.iter().flat_map(|file| file.split("\n\n")).filter_map(Declaration::parse).collect()
});

impl Declaration {
    fn parse(text: &'static str) -> Option<Self> {
        let mut words = words_of_code(text);
        let is_constant = words.next().filter(|word| matches!(*word, "const" | "function"))? == "const";
        Some(Self { name: words.next()?, text: text.trim_end(), is_constant })
    }
}

/// The words outside comments and strings, property names aside.
fn words_of_code(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| line.split('"').step_by(2))
        .flat_map(|code| code.split("..."))
        .flat_map(|code| code.split(|c: char| !c.is_ascii_alphanumeric() && c != '.'))
        .filter_map(|path| path.split('.').next().filter(|word| !word.is_empty()))
}

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    DECLARATIONS.iter().map(|declaration| declaration.name)
}

fn find(name: &str) -> Option<&'static Declaration> {
    DECLARATIONS.iter().find(|declaration| declaration.name == name)
}

/// The helpers that a program uses, and those that they use in turn.
#[derive(Default)]
pub(super) struct Helpers {
    used: FxHashSet<&'static str>,
}

impl Helpers {
    pub fn require(&mut self, name: &'static str) -> &'static str {
        if self.used.insert(name) {
            let declaration = find(name).unwrap_or_else(|| panic!("no helper is called {name}"));
            for word in words_of_code(declaration.text).filter(|word| find(word).is_some()) {
                self.require(word);
            }
        }
        name
    }

    /// Constants are not hoisted, so they go above the program.
    pub fn constants(&self) -> Vec<&'static str> {
        self.texts(|declaration| declaration.is_constant)
    }

    pub fn functions(&self) -> Vec<&'static str> {
        self.texts(|declaration| !declaration.is_constant)
    }

    fn texts(&self, wanted: fn(&Declaration) -> bool) -> Vec<&'static str> {
        let used = DECLARATIONS.iter().filter(|declaration| self.used.contains(declaration.name));
        used.filter(|declaration| wanted(declaration)).map(|declaration| declaration.text).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_piece_is_one_whole_declaration() {
        for Declaration { text, .. } in DECLARATIONS.iter() {
            let starts =
                text.lines().filter(|line| line.starts_with("function") || line.starts_with("const"));
            assert_eq!(starts.count(), 1, "{text}");
            assert!(text.ends_with("\n}") || text.ends_with(");"), "{text}");
            assert!(!text.contains('`'), "{text}");
        }
    }

    #[test]
    fn no_two_helpers_have_one_name() {
        assert_eq!(names().collect::<FxHashSet<_>>().len(), DECLARATIONS.len());
    }

    #[test]
    fn a_helper_brings_what_it_calls_but_not_names_in_its_strings_or_properties() {
        let mut helpers = Helpers::default();
        helpers.require("negate");
        assert_eq!(helpers.used, ["negate", "cannotUse", "kindOf"].into_iter().collect());
    }
}
