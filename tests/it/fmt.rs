//! `evloop fmt`. The rules of the style have their tests in `src/el/format`.
//!
//! ```text
//! EVLOOP_PROGRAMS=10000 cargo test --test it fmt::generated
//! ```

mod rough;

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use regex_lite::Regex;
use tempfile::TempDir;

use crate::generator::{self, Project};
use crate::support::{
    Outcome, assert_none, evloop, first_difference, folder_with, outcome_of, outcome_with_input,
    project_path, text_of,
};
use rough::{Mess, comments, roughed_up};

const MESSY: &str = "tick{log 'é',1+2};";
const TIDY: &str = "tick { log 'é', 1 + 2 }\n";

fn fmt(folder: impl AsRef<Path>, arguments: &[&str]) -> Outcome {
    outcome_of(evloop().arg("fmt").args(arguments).current_dir(folder))
}

#[test]
fn every_program_of_the_project_is_formatted() {
    let outcome = fmt(project_path("."), &["--check"]);
    assert_eq!(outcome.exit, Some(0), "run `evloop fmt`: {outcome:?}");
}

#[test]
fn generated_programs_keep_their_bytecode_and_comments_and_settle_at_once() {
    let complaint = |seed| {
        let project = Project::new(seed);
        let what = fault_in_formatting(&project, seed)?;
        Some(format!("{}, roughed up with seed {seed}: {what}", project.keep().display()))
    };
    assert_none(&generator::seeds(40).filter_map(complaint).collect::<Vec<_>>());
}

fn fault_in_formatting(project: &Project, seed: u64) -> Option<String> {
    let mut files = Vec::new();
    for (name, text) in &project.files {
        files.push((format!("plain/{name}"), text.clone()));
        files.push((format!("rough/{name}"), roughed_up(text, seed, Mess::Any)));
        files.push((format!("respaced/{name}"), roughed_up(text, seed, Mess::Settled)));
    }
    let folder = folder_with(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    let all = |kind: &str| -> String {
        project
            .files
            .iter()
            .map(|(name, _)| text_of(&folder.path().join(kind).join(name)))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let (bytecode_before, comments_before) =
        (bytecode(&project.program()), comments(&all("rough")).join("\n"));
    for arguments in [&[][..], &["--check"]] {
        let outcome = fmt(&folder, arguments);
        if outcome.exit != Some(0) {
            return Some(format!("fmt {arguments:?}: {outcome:?}"));
        }
    }
    let differences = [
        ("the bytecode", first_difference(&bytecode(&folder.path().join("rough/main.el")), &bytecode_before)),
        ("the comments", first_difference(&comments(&all("rough")).join("\n"), &comments_before)),
        ("the respaced text", first_difference(&all("respaced"), &all("plain"))),
    ];
    differences.into_iter().find_map(|(what, difference)| Some(format!("in {what}, {}", difference?)))
}

/// Without line numbers.
fn bytecode(program: &Path) -> String {
    let outcome = outcome_of(evloop().arg("disasm").arg(program));
    assert!(outcome.exit == Some(0) && outcome.stdout.contains("Header"), "{outcome:?}");
    let title_end = Regex::new(r" \(line \d+.*\)$").unwrap();
    let without_line = |row: &str| match row.strip_prefix(' ') {
        Some(instruction) => format!("{}\n", &instruction[5..]),
        None => format!("{}\n", title_end.replace(row, "")),
    };
    outcome.stdout.lines().map(without_line).collect()
}

#[test]
fn a_folder_is_searched_and_check_only_names_what_would_change() {
    let folder = folder_with(&[("a.el", TIDY), ("lib/b c.el", MESSY), ("notes.txt", MESSY)]);
    let text = |name| text_of(&folder.path().join(name));
    let checked = fmt(&folder, &["--check"]);
    assert_eq!((checked.exit, &*checked.stdout), (Some(1), "lib/b c.el\n"));
    assert_eq!(text("lib/b c.el"), MESSY);

    assert_eq!(fmt(&folder, &[]).exit, Some(0));
    assert_eq!([text("lib/b c.el"), text("notes.txt")], [TIDY, MESSY]);
    let checked = fmt(&folder, &["--check"]);
    assert_eq!((checked.exit, &*checked.stdout), (Some(0), ""));
}

#[test]
fn a_file_that_cannot_be_formatted_is_left_alone_and_the_rest_are_done() {
    let folder = folder_with(&[("broken.el", "log  (1"), ("code.js", "f( 1 );"), ("last.el", MESSY)]);
    let text = |name| text_of(&folder.path().join(name));
    let outcome = fmt(&folder, &["broken.el", "missing.el", "code.js", "last.el"]);
    assert_eq!(outcome.exit, Some(2));
    for complaint in ["is never closed", "broken.el:1:6", "cannot read missing.el", "code.js is JavaScript"] {
        assert!(outcome.stderr.contains(complaint), "{outcome:?}");
    }
    assert_eq!([text("broken.el"), text("code.js"), text("last.el")], ["log  (1", "f( 1 );", TIDY]);
}

#[test]
fn a_dash_stands_for_the_standard_streams() {
    let piped = |text, arguments: &[&str]| {
        let outcome = outcome_with_input(text, evloop().args(["fmt", "-"]).args(arguments));
        (outcome.exit.unwrap(), outcome.stdout)
    };
    assert_eq!(piped(MESSY, &[]), (0, TIDY.to_owned()));
    assert_eq!(piped(TIDY, &[]), (0, TIDY.to_owned()));
    assert_eq!(piped(MESSY, &["--check"]), (1, "<stdin>\n".to_owned()));
    assert_eq!(piped("log (", &[]), (2, String::new()));
}

#[test]
fn a_file_keeps_its_mode_and_its_links_and_is_written_only_if_it_changes() {
    let folder = folder_with(&[("bin/script", MESSY)]);
    let (script, link) = (folder.path().join("bin/script"), folder.path().join("link.el"));
    fs::set_permissions(&script, Permissions::from_mode(0o751)).unwrap();
    symlink("bin/script", &link).unwrap();
    assert_eq!(fmt(&folder, &["link.el"]).exit, Some(0));
    let written = fs::metadata(&script).unwrap();
    assert_eq!((text_of(&script), written.mode() & 0o777, link.is_symlink()), (TIDY.to_owned(), 0o751, true));

    assert_eq!(fmt(&folder, &["link.el"]).exit, Some(0));
    let again = fs::metadata(&script).unwrap();
    assert_eq!((again.ino(), again.modified().unwrap()), (written.ino(), written.modified().unwrap()));
}

#[test]
fn a_write_that_fails_leaves_the_old_text_and_no_other_file() {
    let long = format!("{MESSY}\n").repeat(1000);
    let folder = folder_with(&[("long.el", &long)]);
    let script = ["-c", r#"ulimit -f 4 && exec "$0" fmt"#, env!("CARGO_BIN_EXE_evloop")];
    let outcome = outcome_of(Command::new("sh").args(script).current_dir(&folder));
    assert!(outcome.exit == Some(2) && outcome.stderr.contains("cannot write long.el"), "{outcome:?}");
    assert_eq!(text_of(&folder.path().join("long.el")), long);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_file_keeps_its_encoding_and_one_that_has_none_is_refused() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.as_bytes().to_vec(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let folder = TempDir::new().unwrap();
    let formatted = |bytes: &[u8]| {
        let path = folder.path().join("a.el");
        fs::write(&path, bytes).unwrap();
        (fmt(&folder, &[]).exit, fs::read(path).unwrap())
    };
    for encode in encodings {
        let expected = encode("\u{feff}log '🎉'\r\nlog 2\r\n");
        assert_eq!(formatted(&encode("\u{feff}log  '🎉'\r\n\tlog 2")), (Some(0), expected));
    }
    assert_eq!(formatted(b"log  1 # caf\xe9"), (Some(2), b"log  1 # caf\xe9".to_vec()));
}
