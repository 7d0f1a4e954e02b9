//! Every `el` block in the documentation runs, and prints the `output` block that follows it.
//! So does every `js` or `mjs` block that has one, and the command of every `console` block.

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
    let pages = [files_in(".", "md"), files_in("docs", "md")].concat();
    let blocks = pages.into_iter().flat_map(|page| fenced_blocks(&text_of(&page)));
    let transcripts: Vec<_> = blocks.filter(|block| block.language == "console").collect();
    assert!(!transcripts.is_empty(), "found no commands");
    for transcript in transcripts {
        let (command, expected) = transcript.text.split_once('\n').unwrap();
        let arguments = command.strip_prefix("$ evloop ").unwrap().split(' ');
        let outcome =
            outcome_of(evloop().args(arguments).env("COLUMNS", "88").current_dir(project_path(".")));
        assert_eq!(outcome.stdout, expected, "{command}");
    }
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
