//! Real clients against servers that `evloop run` holds on loopback.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use socket2::SockRef;

use crate::support::{DEADLINE, evloop, outcome_of, project_path, text_of};

const MIB: usize = 1 << 20;

/// A running program whose first line ends with its port. Dropping it ends it.
pub struct Server {
    pub port: u16,
    child: Child,
    lines: Receiver<String>,
}

impl Server {
    pub fn echo() -> Self {
        Self::start(evloop(), &echo_example())
    }

    fn start(mut evloop: Command, program: &str) -> Self {
        evloop.args(["run", "-e", program]).stdin(Stdio::null()).stdout(Stdio::piped());
        let mut child = evloop.spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut server = Self { port: 0, child, lines };
        server.port = server.line().rsplit(' ').next().unwrap().parse().unwrap();
        server
    }

    fn line(&self) -> String {
        self.lines.recv_timeout(DEADLINE).expect("the server prints another line")
    }

    fn connect(&self) -> TcpStream {
        let client = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        client.set_read_timeout(Some(DEADLINE)).unwrap();
        client.set_write_timeout(Some(DEADLINE)).unwrap();
        client
    }

    fn resident_bytes(&self) -> usize {
        let ps = outcome_of(Command::new("ps").args(["-o", "rss=", "-p", &self.child.id().to_string()]));
        ps.stdout.trim().parse::<usize>().unwrap() * 1024
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn echo_example() -> String {
    text_of(&project_path("examples/echo-server.el"))
}

/// Lowers the hard limit too, or evloop would raise the soft one again.
fn evloop_with_descriptors(most: usize) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("ulimit -n {most} && exec \"$0\" \"$@\"")).arg(evloop().get_program());
    shell
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

fn rest_of(mut client: &TcpStream) -> Vec<u8> {
    let mut bytes = Vec::new();
    client.read_to_end(&mut bytes).unwrap();
    bytes
}

/// False if the server has hung up.
fn is_echoed(mut client: &TcpStream) -> bool {
    let mut answer = [0; 4];
    match client.write_all(b"ping").and_then(|()| client.read_exact(&mut answer)).map_err(|e| e.kind()) {
        Ok(()) => assert_eq!(&answer, b"ping"),
        Err(ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe) => return false,
        Err(kind) => panic!("neither an answer nor a hang-up: {kind}"),
    }
    true
}

fn reset(client: TcpStream) {
    SockRef::from(&client).set_linger(Some(Duration::ZERO)).unwrap();
}

/// Repeats `block`, reading nothing, until the server takes no more. Gives the bytes sent.
fn send_until_stuck(mut client: &TcpStream, block: &[u8]) -> usize {
    // On a slow machine this gives up early, which weakens a test but cannot fail it.
    client.set_write_timeout(Some(Duration::from_millis(300))).unwrap();
    let mut sent = 0;
    loop {
        match client.write(&block[sent % block.len()..]) {
            Ok(count) => sent += count,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return sent,
            Err(error) => panic!("cannot send: {error}"),
        }
        assert!(sent < 256 * MIB, "the server never stops reading");
    }
}

#[test]
fn binary_data_comes_back_intact() {
    let (server, data) = (Server::echo(), noise(64 * MIB));
    let client = server.connect();
    thread::scope(|scope| {
        scope.spawn(|| {
            (&client).write_all(&data).unwrap();
            client.shutdown(Shutdown::Write).unwrap();
        });
        let answer = rest_of(&client);
        assert_eq!(answer.len(), data.len());
        assert!(answer == data, "the bytes differ");
    });
}

#[test]
fn a_client_that_stops_reading_costs_no_memory_and_loses_nothing() {
    let (server, block) = (Server::echo(), noise(MIB));
    let client = server.connect();
    assert!(is_echoed(&client));
    let before = server.resident_bytes();
    let sent = send_until_stuck(&client, &block);
    let growth = server.resident_bytes().saturating_sub(before);
    assert!(growth < 16 * MIB, "it grew by {growth} bytes after {sent}");
    assert!(is_echoed(&server.connect()));

    client.shutdown(Shutdown::Write).unwrap();
    let answer = rest_of(&client);
    assert_eq!(answer.len(), sent);
    assert!(answer.chunks(MIB).all(|part| block.starts_with(part)), "the bytes differ");
}

#[test]
fn a_reset_is_an_error_of_that_socket_alone() {
    let server = Server::echo();
    let (idle, stuck, bystander) = (server.connect(), server.connect(), server.connect());
    assert!(is_echoed(&idle));
    reset(idle);
    assert_eq!(server.line(), "a client failed: ECONNRESET");

    send_until_stuck(&stuck, &noise(MIB));
    reset(stuck);
    assert_eq!(server.line(), "a client failed: ECONNRESET");
    assert!(is_echoed(&bystander) && is_echoed(&server.connect()));
}

#[test]
fn a_client_that_ends_first_gets_its_answer_and_a_later_write_fails() {
    let program = "
        let server = listen 0 as socket {
          on socket.data as chunk { write socket, chunk { } }
          on socket.end { log 'end' }
          on socket.finish { write socket, 'late' { } catch as error { log error.code } }
          on socket.error { }
          on socket.close { log 'close' }
        }
        on server.listening { log server.port }";
    let server = Server::start(evloop(), program);
    for _ in 0..2 {
        let mut client = server.connect();
        client.write_all(b"last words").unwrap();
        client.shutdown(Shutdown::Write).unwrap();
        assert_eq!(rest_of(&client), b"last words");
        assert_eq!([(); 3].map(|()| server.line()), ["end", "EPIPE", "close"]);
    }
}

#[test]
fn a_server_that_ends_first_still_hears_its_client() {
    let program = "
        let server = listen 0 as socket {
          write socket, 'bye' { end(socket) }
          on socket.data as chunk { log chunk }
          on socket.close { log 'close' }
        }
        on server.listening { log server.port }";
    let server = Server::start(evloop(), program);
    let mut client = server.connect();
    assert_eq!(rest_of(&client), b"bye");
    client.write_all(b"!").unwrap();
    assert_eq!(server.line(), "!");
    drop(client);
    assert_eq!(server.line(), "close");
}

#[test]
fn a_port_in_use_is_an_error_and_the_loop_goes_on() {
    let holder = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = holder.local_addr().unwrap().port();
    let program =
        format!("listen {port} {{ }} catch as e {{ log e.code, e.message; timeout 1 {{ log 'later' }} }}");
    let outcome = outcome_of(evloop().args(["run", "-e", &program]));
    let expected = format!("EADDRINUSE listen EADDRINUSE: address already in use 127.0.0.1:{port}\nlater\n");
    assert_eq!((outcome.stdout, outcome.exit), (expected, Some(0)));
}

/// Node reports no error here. One would end the example, whose server has no `catch`.
#[test]
fn a_server_out_of_descriptors_turns_clients_away_until_some_leave() {
    let server = Server::start(evloop_with_descriptors(40), &echo_example());
    for _ in 0..2 {
        let clients: Vec<_> = (0..60).map(|_| server.connect()).collect();
        let served: Vec<_> = clients.iter().filter(|client| is_echoed(client)).collect();
        assert!((1..40).contains(&served.len()), "{} were served", served.len());
        for client in served {
            assert!(is_echoed(client));
            client.shutdown(Shutdown::Write).unwrap();
            assert_eq!(rest_of(client), b"");
        }
    }
}

#[test]
fn connecting_and_listening_without_descriptors_fail_until_some_are_free() {
    let holder = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = holder.local_addr().unwrap().port();
    let program = format!(
        "let sockets = []
        fn recover() {{
          for socket in sockets {{ destroy(socket) }}
          connect {port} as socket {{ log 'connected'; destroy(socket) }}
        }}
        fn fill() {{
          connect {port} as socket {{ push(sockets, socket); fill() }} catch as error {{
            log 'connect', error.code
            listen 0 {{ }} catch as error {{ log 'listen', error.code; recover() }}
          }}
        }}
        fill()"
    );
    let outcome = outcome_of(evloop_with_descriptors(40).args(["run", "-e", &program]));
    assert_eq!((&*outcome.stdout, outcome.exit), ("connect EMFILE\nlisten EMFILE\nconnected\n", Some(0)));
}

#[test]
fn five_thousand_connections_are_open_at_once() {
    // The other tests of this process need descriptors too.
    let spare = 512;
    let count = rlimit::increase_nofile_limit(5_000 + spare).unwrap().saturating_sub(spare).clamp(100, 5_000);
    let server = Server::echo();
    // Waiting for each echo keeps the system's queue of new connections from overflowing.
    let clients: Vec<_> =
        (0..count).map(|_| server.connect()).inspect(|client| assert!(is_echoed(client))).collect();
    for (number, mut client) in clients.iter().enumerate() {
        write!(client, "{number}").unwrap();
        client.shutdown(Shutdown::Write).unwrap();
    }
    for (number, client) in clients.iter().enumerate() {
        assert_eq!(rest_of(client), number.to_string().as_bytes());
    }
}
