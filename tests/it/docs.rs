//! Every `el` block in the documentation runs, and prints the `output` block that follows it.
//! So does every `js` or `mjs` block that has one, and the command of every `console` block.

use std::process::Command;

use crate::against_node::with_node_on_the_path;
use crate::support::{
    Scratch, assert_none, evloop, files_in, first_difference, outcome_of, project_path, run, text_of,
};

struct Fenced {
    language: String,
    line: usize,
    text: String,
}

#[test]
fn programs_in_the_docs_print_what_the_docs_say() {
    let mut complaints = Vec::new();
    let mut programs = 0;
    for page in [files_in(".", "md"), files_in("docs", "md")].concat() {
        let blocks = fenced_blocks(&text_of(&page));
        for (i, block) in blocks.iter().enumerate() {
            let output = blocks.get(i + 1).filter(|next| next.language == "output");
            match &*block.language {
                "el" => {}
                "js" | "mjs" if cfg!(feature = "javascript") && output.is_some() => {}
                _ => continue,
            }
            programs += 1;
            let complaint = complaint(block, output);
            complaints.extend(complaint.map(|what| format!("{}:{}: {what}", page.display(), block.line)));
        }
    }
    assert!(programs > 0, "found no programs");
    assert_none(&complaints);
}

#[test]
fn commands_in_the_docs_print_what_the_docs_say() {
    for (mut command, expected) in transcripts("console") {
        assert_eq!(outcome_of(command.env("COLUMNS", "88")).stdout, expected, "{command:?}");
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_commands_in_the_docs_print_what_the_docs_say() {
    // These depend on the release of Node, and on how far a search gets.
    let counts = regex_lite::Regex::new(r"\d+ (runs|steps)").unwrap();
    for (mut command, expected) in transcripts("real") {
        let printed = outcome_of(with_node_on_the_path(command.env("COLUMNS", "110"), "22")).stdout;
        assert_eq!(counts.replace_all(&printed, "$1"), counts.replace_all(&expected, "$1"), "{command:?}");
    }
}

/// The command in each block of that language, and what it is shown to print.
fn transcripts(language: &str) -> Vec<(Command, String)> {
    let pages = [files_in(".", "md"), files_in("docs", "md")].concat();
    let blocks = pages.into_iter().flat_map(|page| fenced_blocks(&text_of(&page)));
    let transcript = |block: Fenced| {
        let ((line, expected), mut command) = (block.text.split_once('\n').unwrap(), evloop());
        command.args(line.strip_prefix("$ evloop ").unwrap().split(' ')).current_dir(project_path("."));
        (command, expected.to_owned())
    };
    let all: Vec<_> = blocks.filter(|block| block.language == language).map(transcript).collect();
    assert!(!all.is_empty(), "found no commands");
    all
}

fn complaint(program: &Fenced, output: Option<&Fenced>) -> Option<String> {
    let scratch = Scratch::named(&format!("program.{}", program.language), &program.text);
    let outcome = run(&scratch.program, &["--virtual"]);
    match (output, outcome.exit) {
        // A program that is shown with its output may be there to show an uncaught error.
        (Some(output), Some(0 | 1)) => first_difference(&outcome.stdout, &output.text),
        (None, Some(0)) => None,
        _ => Some(format!("{outcome:?}")),
    }
}

fn fenced_blocks(markdown: &str) -> Vec<Fenced> {
    let mut blocks = Vec::new();
    let mut lines = markdown.lines().zip(1..);
    while let Some((opening, line)) = lines.next() {
        if let Some(language) = opening.trim_start().strip_prefix("```") {
            let inside = lines.by_ref().take_while(|(text, _)| text.trim() != "```");
            let text = inside.map(|(text, _)| format!("{text}\n")).collect();
            blocks.push(Fenced { language: language.to_owned(), line, text });
        }
    }
    blocks
}
