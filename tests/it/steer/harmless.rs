//! Programs that pass on any machine pass when they are steered, whatever else runs beside them.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use nix::pty::openpty;
use tempfile::TempDir;

use super::{on_each_node_and_schedule, steer};
use crate::against_node::{node, with_node_on_the_path};
use crate::support::{assert_none, evloop, files_in, outcome_of, project_path, text_of};

/// Builds what is in `tests/steer/native`.
fn native() -> TempDir {
    let folder = TempDir::new().unwrap();
    let headers =
        format!("-I{}", node("22").canonicalize().unwrap().with_file_name("../include/node").display());
    for (name, source, compiler) in [
        ("addon.node", "addon.c", &["cc", "-shared", "-fPIC", &headers][..]),
        ("other-libuv.so", "other-libuv.c", &["cc", "-shared", "-fPIC"]),
        ("glibc", "wrapper.c", &["cc"]),
        ("static", "wrapper.c", &["cc", "-static"]),
        ("asan", "wrapper.c", &["cc", "-fsanitize=address"]),
        ("musl", "wrapper.c", &["musl-gcc"]),
    ] {
        let mut command = Command::new(compiler[0]);
        command.args(&compiler[1..]).arg(project_path("tests/steer/native").join(source));
        let outcome = outcome_of(command.arg("-o").arg(folder.path().join(name)));
        assert_eq!(outcome.exit, Some(0), "{outcome:?}");
    }
    folder
}

/// Complains unless the last line is "ok".
fn complaint_about(command: &mut Command, program: &Path) -> Option<String> {
    let folder = TempDir::new().unwrap();
    let outcome = outcome_of(command.arg(program).current_dir(&folder));
    (outcome.exit != Some(0) || outcome.stdout.lines().last() != Some("ok"))
        .then(|| format!("{command:?}: {outcome:?}"))
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_programs_that_check_themselves_pass() {
    let (native, mut complaints) = (native(), Vec::new());
    for program in files_in("tests/steer/passing", "js") {
        for mut command in on_each_node_and_schedule() {
            complaints.extend(complaint_about(command.arg("node").env("NATIVE", native.path()), &program));
        }
    }
    assert_none(&complaints);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_it_is_steered_beside_an_allocator_or_a_sanitizer_and_without_statx() {
    let (native, program) = (native(), project_path("tests/steer/passing/file-times.js"));
    let mut complaints = Vec::new();
    for library in ["libjemalloc.so.2", "libasan.so.8"] {
        for mut command in on_each_node_and_schedule() {
            command.arg("node").env("LD_PRELOAD", library).env("ASAN_OPTIONS", "detect_leaks=0");
            complaints.extend(complaint_about(&mut command, &program));
        }
    }
    for mut command in on_each_node_and_schedule() {
        command.arg(native.path().join("glibc")).args(["-statx", "/usr/bin/env", "node"]);
        complaints.extend(complaint_about(&mut command, &program));
    }
    assert_none(&complaints);
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_an_unknown_node_is_named() {
    let outcome = outcome_of(steer(&[]).arg(node("10")).args(["-p", "1"]));
    assert!(
        outcome.stderr.contains("has V8 6") && outcome.stderr.contains("knows Node 18 to 26"),
        "{outcome:?}"
    );
    assert_eq!((outcome.exit, outcome.stdout.as_str()), (Some(2), "1\n"));
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_libuv_that_works_otherwise_is_refused() {
    let native = native();
    let mut command = steer(&[]);
    let outcome = outcome_of(
        command.arg(node("26")).args(["-p", "1"]).env("LD_PRELOAD", native.path().join("other-libuv.so")),
    );
    assert!(outcome.stderr.contains("ran on its own timing. Its libuv does not"), "{outcome:?}");
    assert_eq!((outcome.exit, outcome.stdout.as_str()), (Some(2), "1\n"));
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_one_that_ran_unsteered_is_named_and_fails_a_hunt() {
    let native = native();
    let script = r#"node -e 0 && "$0" -i "$(command -v node)" -e 'setTimeout(() => {}, 500)'"#;
    for (words, exit) in [(&["steer"][..], 0), (&["hunt", "--runs", "1"], 2)] {
        let mut command = evloop();
        command.args(words).args(["--", "sh", "-c", script]).arg(native.path().join("static"));
        let outcome = outcome_of(with_node_on_the_path(&mut command, "22"));
        assert!(
            outcome.stderr.contains("`node -e setTimeout(() => {}, 500)` ran on its own timing"),
            "{outcome:?}"
        );
        assert_eq!(outcome.exit, Some(exit));
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_processes_that_outlive_the_command_finish_their_work() {
    let detached = r#"const text = "const start = Date.now(); setTimeout(() => fs.stat('.', () => console.log(Date.now() - start >= 299)), 300)";
        child_process.spawn(process.execPath, ["-e", text], { detached: true, stdio: "inherit" }).unref()"#;
    for mut command in on_each_node_and_schedule() {
        let folder = TempDir::new().unwrap();
        command.args(["bash", "-c", r#"node -e "$0"; bash "$1""#, detached]);
        // This waits until the last of them has closed its output.
        let output = command
            .arg(project_path("tests/steer/output-through-a-filter.sh"))
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(output.status.success() && output.stdout == b"true\n", "{output:?}");
        assert!(!String::from_utf8_lossy(&output.stderr).contains("ld.so"), "{output:?}");
        assert_eq!(text_of(&folder.path().join("sorted.tmp")).lines().count(), 20_000);
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_hunt_lets_processes_finish_and_names_those_that_it_ends() {
    let (folder, mut command) = (TempDir::new().unwrap(), evloop());
    let script = "node -e 0; (sleep 0.3; echo done > late) & sleep 3600 & echo $! > pid";
    command.args(["hunt", "--runs", "1", "--", "sh", "-c", script]).current_dir(&folder);
    let outcome = outcome_of(with_node_on_the_path(&mut command, "22"));
    assert!(outcome.exit == Some(0) && outcome.stderr.contains("ended: `sleep 3600`"), "{outcome:?}");
    assert_eq!(text_of(&folder.path().join("late")), "done\n");
    assert!(!Path::new("/proc").join(text_of(&folder.path().join("pid")).trim()).exists());
}

/// The script stands for `npx`, and passes the terminal's signal on to evloop.
#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_ctrl_c_reaches_the_command_once() {
    let script = "let count = 0; process.stdin.resume();
        process.on('SIGINT', () => ++count === 1 && ['SIGINT', 'SIGTERM'].forEach((name) => process.kill(process.ppid, name)));
        process.on('SIGTERM', () => process.exit(count));
        console.log('ready')";
    let (pty, mut command) = (openpty(None, None).unwrap(), Command::new("setsid"));
    command
        .args(["--ctty", "--wait"])
        .arg(evloop().get_program())
        .args(["steer", "--"])
        .arg(node("22"))
        .args(["-e", script]);
    let mut child = command.stdin(pty.slave).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut output, mut keyboard) =
        (BufReader::new(child.stdout.take().unwrap()), std::fs::File::from(pty.master));
    output.read_line(&mut String::new()).unwrap();
    keyboard.write_all(b"\x03").unwrap();
    output.read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
