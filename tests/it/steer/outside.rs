//! What keeps real time is waited for: no timeout overtakes it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{on_each_node_and_schedule, setting, steer};
use crate::against_node::{VERSIONS, node, peer};
use crate::support::{Outcome, Scratch, folder_of, outcome_of, project_path};

fn free_port() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string()
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_input_from_outside_is_awaited_and_noted() {
    let text = "const late = setTimeout(process.exit, 60000, 1); process.stdin.on('end', () => clearTimeout(late)).pipe(process.stdout)";
    let mut command = steer(&[]);
    command
        .arg(node("26"))
        .args(["-e", text])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    std::thread::sleep(Duration::from_millis(500));
    child.stdin.take().unwrap().write_all(b"typed").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"typed"[..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("may not repeat"));
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_database_gets_its_real_time() {
    let port = free_port();
    let mut redis = Command::new("timeout");
    redis.arg("600").arg(peer("redis-server")).args(["--bind", "127.0.0.1", "--save", "", "--port", &port]);
    let mut redis = redis.stdout(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(redis.stdout.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("Ready to accept")));
    let run = |seed: u32| {
        let mut command = steer(&["--seed", &seed.to_string()]);
        outcome_of(
            command
                .arg(node(VERSIONS[seed as usize % 3]))
                .arg(project_path("tests/steer/redis-client.js"))
                .arg(&port),
        )
    };
    let outcomes: Vec<Outcome> = (0..setting("EVLOOP_SEEDS", 6)).map(run).collect();
    TcpStream::connect(format!("127.0.0.1:{port}")).unwrap().write_all(b"SHUTDOWN\r\n").unwrap();
    redis.wait().unwrap();
    for outcome in outcomes {
        assert!(
            outcome.stdout == "ok\n" && outcome.stderr.contains("a socket to another program"),
            "{outcome:?}"
        );
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_server_waits_for_a_client_from_outside() {
    for (is_fixed, checks_its_health) in [(false, false), (false, true), (true, true)] {
        for mut command in on_each_node_and_schedule() {
            let asked = if is_fixed { free_port() } else { "0".to_owned() };
            command.arg("node").arg(project_path("tests/steer/lonely-server.js")).arg(asked);
            command.args(checks_its_health.then_some("check")).stdout(Stdio::piped()).stderr(Stdio::null());
            let mut server = command.spawn().unwrap();
            let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
            std::thread::sleep(Duration::from_millis(20));
            let (mut client, mut answer) =
                (TcpStream::connect(format!("127.0.0.1:{port}")).unwrap(), String::new());
            std::thread::sleep(Duration::from_millis(20));
            client.write_all(b"hello").unwrap();
            client.read_to_string(&mut answer).unwrap();
            drop(client);
            assert_eq!((answer.as_str(), server.wait().unwrap().code()), ("hello", Some(0)), "{command:?}");
        }
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_a_service_that_comes_up_late_is_waited_for() {
    for mut command in on_each_node_and_schedule() {
        let port = free_port();
        command.arg("node").arg(project_path("tests/steer/waits-for-a-service.js")).arg(&port);
        let mut client = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        BufReader::new(client.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        std::thread::sleep(Duration::from_millis(500));
        let _service = TcpListener::bind(format!("127.0.0.1:{port}")).unwrap();
        assert_eq!(client.wait().unwrap().code(), Some(0), "{command:?}");
    }
}

#[test]
#[ignore = "needs real Nodes: see scripts/install-peers"]
fn against_node_the_deadline_of_a_wrapper_comes_first() {
    for mut command in on_each_node_and_schedule() {
        let outcome =
            outcome_of(command.args(["timeout", "0.3", "node", "-e", "setTimeout(() => {}, 3_600_000)"]));
        assert_eq!(outcome.exit, Some(124), "{command:?}: {outcome:?}");
    }
}

#[test]
#[ignore = "needs real Nodes and Deno: see scripts/install-peers"]
fn against_node_a_wrapper_that_keeps_time_from_being_skipped_is_named() {
    let scratch =
        Scratch::named("deno.json", r#"{ "tasks": { "test": "node -e 'setTimeout(() => {}, 1500)'" } }"#);
    for mut command in on_each_node_and_schedule() {
        command.arg(peer("deno")).args(["task", "test"]).env("DENO_NO_UPDATE_CHECK", "1");
        let outcome = outcome_of(command.current_dir(folder_of(&scratch.program)));
        assert!(
            outcome.exit == Some(0) && outcome.stderr.contains("not skipped, because of `deno`"),
            "{outcome:?}"
        );
    }
}
