//! The client of `scripts/race-sockets`. Usage: `client PORT CONNECTIONS MILLISECONDS`
//!
//! Keeps one message in flight on each connection to an echo server on loopback, and prints the round
//! trips per second. It visits the connections in turn, so a trip costs it one read, one write and no poll.

use std::env;
use std::error::Error;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::{Duration, Instant};

const MESSAGE: [u8; 64] = [b'x'; 64];
const PATIENCE: Duration = Duration::from_secs(5);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<u16> = env::args().skip(1).map(|text| text.parse()).collect::<Result<_, _>>()?;
    let [port, connections, ms] = arguments[..] else {
        return Err("usage: client PORT CONNECTIONS MILLISECONDS".into());
    };
    let streams: Vec<_> = (0..connections).map(|_| open(port)).collect::<Result<_, _>>()?;
    println!("{}", trips_per_second(&streams, Duration::from_millis(ms.into()))?);
    // Closing with an answer unread would reset the connection.
    Ok(streams.iter().try_for_each(receive)?)
}

fn open(port: u16) -> io::Result<TcpStream> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(&MESSAGE)?;
    Ok(stream)
}

fn trips_per_second(streams: &[TcpStream], length: Duration) -> io::Result<f64> {
    let (started, mut trips) = (Instant::now(), 0);
    while started.elapsed() < length {
        for mut stream in streams {
            receive(stream)?;
            stream.write_all(&MESSAGE)?;
        }
        trips += streams.len();
    }
    Ok(trips as f64 / started.elapsed().as_secs_f64())
}

fn receive(mut stream: &TcpStream) -> io::Result<()> {
    let mut answer = [0; MESSAGE.len()];
    stream.read_exact(&mut answer)?;
    if answer == MESSAGE { Ok(()) } else { Err(io::Error::other("the answer differs from the message")) }
}
