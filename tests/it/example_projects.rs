//! The examples that are folders. The same checks hold for each program and for its JavaScript on Node.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use crate::against_node::{VERSIONS, node};
use crate::support::{
    DEADLINE, evloop, folder_with, outcome_of, outcome_with_input, project_path, text_of, to_javascript,
};

#[test]
fn their_tests_pass_in_every_order() {
    let outcome = outcome_of(evloop().args(["test", "--time-limit", "100"]).arg(project_path("examples")));
    assert!(
        outcome.exit == Some(0) && outcome.stdout.ends_with("\n9 passed in every order.\n"),
        "{outcome:?}"
    );
}

#[test]
fn they_do_their_jobs() {
    check_all(|name| {
        let mut command = evloop();
        command.arg(project_path(&format!("examples/{name}/main.el")));
        command
    });
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_their_conversions_print_the_same() {
    let folder = folder_with(&[]);
    for version in VERSIONS {
        check_all(|name| {
            let script = folder.path().join(format!("{name}.cjs"));
            fs::write(&script, to_javascript(&project_path(&format!("examples/{name}/main.el")))).unwrap();
            let mut command = Command::new(node(version));
            command.env_clear().arg(script);
            command
        });
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_their_tests_pass() {
    let folder = folder_with(&[]);
    for file in ["job-scheduler/scheduler.el", "word-counter/words.el", "chat-server/room-test.el"] {
        let file = project_path("examples").join(file);
        let text = text_of(&file);
        let names: Vec<_> =
            text.lines().filter_map(|line| line.strip_prefix("test \"")?.strip_suffix("\" {")).collect();
        assert!(!names.is_empty());
        for name in names {
            let converted = outcome_of(evloop().arg("convert").arg(&file).args(["--test", name])).stdout;
            assert!(converted.contains("assertEqual("), "{name}");
            let outcome = outcome_with_input(converted, Command::new(node("26")).current_dir(&folder));
            assert_eq!(outcome.exit, Some(0), "{name}: {outcome:?}");
        }
    }
}

fn check_all(command_for: impl Fn(&str) -> Command) {
    check_scheduler(|| command_for("job-scheduler"));
    check_counter(|| command_for("word-counter"));
    check_chat(command_for("chat-server"));
}

fn check_scheduler(scheduler: impl Fn() -> Command) {
    let outcome =
        outcome_of(scheduler().env("JOBS", "2").arg(project_path("examples/job-scheduler/plan.json")));
    let report = "fetch      done at try 3\nbuild      done at try 1\ntest       done at try 1\n\
                  docs       done at try 1\nrelease    done at try 1\n";
    assert_eq!((&*outcome.stdout, &*outcome.stderr, outcome.exit), (report, ".......\n", Some(0)));
    let outcome = outcome_of(&mut scheduler());
    assert_eq!((&*outcome.stderr, outcome.exit), ("usage: main.el PLAN\n", Some(2)));
}

fn check_counter(counter: impl Fn() -> Command) {
    let folder = folder_with(&[("notes/a.txt", "Tea, tea; cake."), ("notes/more/b.txt", "thé TEA\r\ncake")]);
    let outcome = outcome_of(counter().args(["notes", "missing"]).current_dir(&folder));
    assert_eq!(outcome.stdout, "      3 tea\n      2 cake\n      1 thé\n");
    assert_eq!((&*outcome.stderr, outcome.exit), ("cannot count missing: ENOENT\n", Some(1)));
    let outcome = outcome_with_input("thé b\n".repeat(20_000) + "thé", counter().env("TOP", "1"));
    assert_eq!((&*outcome.stdout, outcome.exit), ("  20001 thé\n", Some(0)));
}

fn check_chat(mut command: Command) {
    let mut server = command.arg("0").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut news = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let port: u16 = news.next().unwrap().strip_prefix("listening on ").unwrap().parse().unwrap();
    let enter = |name: &str| {
        let mut socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
        socket.set_read_timeout(Some(DEADLINE)).unwrap();
        write!(socket, "{name}\r\n").unwrap();
        (BufReader::new(socket.try_clone().unwrap()).lines().map(Result::unwrap), socket)
    };
    let (mut to_ada, ada) = enter("Ada");
    assert_eq!(to_ada.next().unwrap(), "* Ada has joined");
    let (mut to_bo, mut bo) = enter("Ada");
    assert_eq!(to_bo.next().unwrap(), "* choose another name");
    let speech = "☕".repeat(100_000);
    write!(bo, "Bø\n{speech}\n").unwrap();
    assert_eq!(to_ada.next().unwrap(), "* Bø has joined");
    assert!(to_ada.next().unwrap() == format!("Bø: {speech}"));
    assert_eq!(to_bo.next().unwrap(), "* Bø has joined");
    drop((to_bo, bo));
    assert_eq!(to_ada.next().unwrap(), "* Bø has left");
    server.stdin.take().unwrap().write_all(b"last orders\n/stop\n").unwrap();
    assert_eq!(to_ada.collect::<Vec<_>>(), ["* last orders"]);
    drop(ada);
    assert_eq!(news.collect::<Vec<_>>(), ["Ada has joined", "Bø has joined", "Bø has left", "closed"]);
    assert!(server.wait().unwrap().success());
}
