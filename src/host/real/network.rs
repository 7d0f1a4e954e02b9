//! TCP through mio.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr};
use std::time::Duration;

use mio::net::{TcpListener, TcpStream};
use mio::{Interest, Poll, Token};
use rustc_hash::FxHashMap;
use socket2::{Domain, SockRef, Socket, TcpKeepalive, Type};

use crate::event_loop::{Network, SocketId, Tuning};

/// The system caps this at its own limit.
const BACKLOG: i32 = 65_535;

pub(super) struct Tcp {
    pub poll: Poll,
    servers: FxHashMap<SocketId, TcpListener>,
    streams: FxHashMap<SocketId, TcpStream>,
    buffer: Vec<u8>,
    /// A descriptor to give up when there are no more, as libuv keeps one.
    spare: Option<File>,
}

impl Tcp {
    pub fn new(poll: Poll) -> Self {
        Self {
            poll,
            servers: FxHashMap::default(),
            streams: FxHashMap::default(),
            buffer: Vec::new(),
            spare: None,
        }
    }

    pub fn is_in_use(&self) -> bool {
        !self.streams.is_empty() || !self.servers.is_empty()
    }

    fn add(&mut self, id: SocketId, mut stream: TcpStream) -> io::Result<()> {
        self.poll.registry().register(
            &mut stream,
            Token(id.0 as usize),
            Interest::READABLE | Interest::WRITABLE,
        )?;
        self.streams.insert(id, stream);
        Ok(())
    }

    fn stream(&self, id: SocketId) -> io::Result<&TcpStream> {
        self.streams.get(&id).ok_or_else(closed)
    }
}

fn closed() -> io::Error {
    io::Error::from_raw_os_error(libc::EBADF)
}

fn spare_descriptor() -> Option<File> {
    File::open("/").ok()
}

impl Network for Tcp {
    fn listen(&mut self, id: SocketId, address: SocketAddr) -> io::Result<u16> {
        self.spare = self.spare.take().or_else(spare_descriptor);
        let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        socket.set_nonblocking(true)?;
        socket.set_reuse_address(true)?;
        if address.is_ipv6() {
            // Whatever the system's default is, a server on `::` takes IPv4 clients too.
            socket.set_only_v6(false)?;
        }
        socket.bind(&address.into())?;
        socket.listen(BACKLOG)?;
        let mut server = TcpListener::from_std(socket.into());
        self.poll.registry().register(&mut server, Token(id.0 as usize), Interest::READABLE)?;
        let port = server.local_addr()?.port();
        self.servers.insert(id, server);
        Ok(port)
    }

    fn accept(&mut self, server: SocketId, id: SocketId) -> io::Result<SocketAddr> {
        let server = self.servers.get(&server).ok_or_else(closed)?;
        match server.accept() {
            Ok((stream, peer)) => self.add(id, stream).map(|()| peer),
            // Node turns the waiting clients away, so that they do not hang, and reports nothing.
            Err(error)
                if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE))
                    && self.spare.is_some() =>
            {
                self.spare = None;
                let last = std::iter::repeat_with(|| server.accept()).find_map(Result::err);
                self.spare = spare_descriptor();
                Err(last.unwrap_or(error))
            }
            Err(error) => Err(error),
        }
    }

    fn connect(&mut self, id: SocketId, address: SocketAddr) -> io::Result<()> {
        self.add(id, TcpStream::connect(address)?)
    }

    fn finish_connecting(&mut self, id: SocketId) -> io::Result<()> {
        self.stream(id)?.take_error()?.map_or(Ok(()), Err)
    }

    fn read(&mut self, id: SocketId, most: usize) -> io::Result<Vec<u8>> {
        self.buffer.resize(most, 0);
        let count = self.streams.get(&id).ok_or_else(closed)?.read(&mut self.buffer)?;
        Ok(self.buffer[..count].to_vec())
    }

    fn write(&mut self, id: SocketId, data: &[u8]) -> io::Result<usize> {
        self.stream(id)?.write(data)
    }

    fn shut_down(&mut self, id: SocketId) -> io::Result<()> {
        self.stream(id)?.shutdown(Shutdown::Write)
    }

    fn tune(&mut self, id: SocketId, tuning: Tuning) {
        // Node does not look at the result.
        _ = self.stream(id).map(SockRef::from).and_then(|socket| match tuning {
            Tuning::NoDelay(on) => socket.set_tcp_nodelay(on),
            Tuning::KeepAlive(true, seconds @ 1..) => {
                socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(Duration::from_secs(seconds.into())))
            }
            Tuning::KeepAlive(on, _) => socket.set_keepalive(on),
        });
    }

    fn close(&mut self, id: SocketId) {
        self.servers.remove(&id);
        self.streams.remove(&id);
    }
}
