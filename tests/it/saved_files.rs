//! A file as people name it or paste it either runs, or gets an error that names the cause.

use crate::repl::piped;
use crate::support::{Outcome, Scratch, evloop, folder_of, outcome_of};

const JAVASCRIPT: &str = "setTimeout(() => console.log(\"hi\"), 1);\n";

fn give(command: &[&str], name: &str, text: &str) -> Outcome {
    let scratch = Scratch::named(name, text);
    outcome_of(
        evloop().arg(command[0]).arg(name).args(&command[1..]).current_dir(folder_of(&scratch.program)),
    )
}

#[track_caller]
fn assert_names(stderr: &str, cause: &str) {
    assert!(stderr.contains(cause), "wanted {cause}:\n{stderr}");
}

#[test]
fn javascript_runs_under_any_name_but_that_of_el() {
    for name in ["UPPER.JS", "a.Mjs", "a.CJS", "view.jsx", "untyped.ts", "script", "a.js.txt"] {
        assert_eq!(give(&["run"], name, JAVASCRIPT).stdout, "hi\n", "{name}");
        assert_eq!(give(&["explore"], name, JAVASCRIPT).exit, Some(0), "{name}");
        assert_names(&give(&["convert"], name, JAVASCRIPT).stderr, "is JavaScript");
    }
    assert_eq!(give(&["run"], "tool", "#!/usr/bin/env node\nlet a = 1; a++").exit, Some(0));
    assert_eq!(give(&["run"], "tool", "const fn = (log) => log('hi')\nfn(console.log)").stdout, "hi\n");
    assert_names(&give(&["run"], "a.el", JAVASCRIPT).stderr, "`--lang js`");
    assert_names(&piped(&["run", "-"], JAVASCRIPT).1, "`--lang js`");
    assert_names(&piped(&["repl"], JAVASCRIPT).1, "`--lang js`");
}

#[test]
fn el_stays_el_under_any_name_but_those_of_javascript() {
    let like_javascript = "let console = {say: fn(text) { log(text) }}\nconsole.say('hi')";
    for name in ["script", "A.EL", "a.txt", "a.ts"] {
        assert_eq!(give(&["run"], name, like_javascript).stdout, "hi\n", "{name}");
    }
    let habit = give(&["run"], "script", "log 'hi'\nsetTimeout(() => 1, 1)").stderr;
    assert!(habit.contains("write `timeout 10") && !habit.contains("--lang"), "{habit}");
    assert_names(&give(&["run"], "a.js", "log 'hi'").stderr, "`--lang el`");
}

#[test]
fn typescript_runs_and_jsx_is_named() {
    assert_eq!(give(&["run"], "typed.ts", "const delay: number = 1; console.log(delay)").stdout, "1\n");
    assert_eq!(give(&["check"], "typed.MTS", "interface A { b: string }").exit, Some(0));
    assert_names(&give(&["run"], "view.jsx", "const view = <p>hi</p>;").stderr, "JSX");
}

#[test]
fn what_was_copied_with_a_program_is_named_by_every_command() {
    for (language, code) in [("el", "log \"hi\""), ("js", "console.log(\"hi\");")] {
        for (text, cause) in [
            (format!("```{language}\n{code}\n```\n"), "Markdown code fence"),
            (format!("Here's the code:\r\n\r\n~~~\r\n{code}\r\n~~~\r\n"), "Markdown code fence"),
            (format!("{code}\n```\n"), "Markdown code fence"),
            (code.replacen('"', "“", 1).replacen('"', "”", 1), "curly quotes"),
            (code.replace("i\"", "i”"), "curly quote"),
            (code.replace("log", "\x1b[32mlog\x1b[0m"), "colour code"),
            (code.replace('"', "&quot;"), "HTML"),
            (format!("\u{200b}{code}"), "U+200B"),
            (format!("> {code}"), "prompt"),
            (format!("1  {code}\n2  {code}\n"), "line numbers"),
            (code.chars().flat_map(|each| [each, '\0']).collect(), "UTF-16"),
        ] {
            let commands: [&[&str]; 6] =
                [&["run"], &["check"], &["explore"], &["explain"], &["why", "a", "b"], &["convert"]];
            for command in &commands[..if language == "el" { 6 } else { 5 }] {
                let outcome = give(command, &format!("pasted.{language}"), &text);
                assert_eq!((outcome.exit, &*outcome.stdout), (Some(2), ""), "{command:?} {text:?}");
                assert_names(&outcome.stderr, cause);
            }
            // The prompt takes one line at a time, and so cannot tell that numbers count the lines.
            if cause != "line numbers" {
                assert_names(&piped(&["repl", "--lang", language], &text).1, cause);
            }
        }
    }
}

#[test]
fn the_same_is_named_in_a_file_that_is_required() {
    for (text, cause) in
        [("```js\nconsole.log(1)\n```\n", "Markdown code fence"), ("f(“hi”)", "curly quotes")]
    {
        let scratch = Scratch::named("pasted.js", text);
        let mut command = evloop();
        command.args(["run", "--lang", "js", "-e", "require('./pasted.js')"]);
        assert_names(&outcome_of(command.current_dir(folder_of(&scratch.program))).stderr, cause);
    }
}

#[test]
fn strings_and_comments_may_hold_all_of_it() {
    let text = "/*\n```js\n*/\nconsole.log('\x1b[1m“&lt;”')";
    assert_eq!(give(&["run"], "a.js", text).stdout, "\x1b[1m“&lt;”\n");
    assert_names(&give(&["run"], "a.js", &format!("{text} 1 // “")).stderr, "SyntaxError");
    assert_names(&give(&["run"], "a.js", "const rule = `\n~~~\n`; 1 1").stderr, "SyntaxError");
}
