//! A loopback network in memory, on which a program reaches only its own servers.
//!
//! As on Linux, a connection is made and data arrives within the call that sends it.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::event_loop::{Network, Readiness, SocketId};

/// About what the kernel's two buffers hold for a fresh connection.
const CAPACITY: usize = 2560 * 1024;
const FIRST_FREE_PORT: u16 = 40_000;
const READABLE: Readiness = Readiness { readable: true, writable: false, ended: false };
const WRITABLE: Readiness = Readiness { readable: false, writable: true, ended: false };
const ENDED: Readiness = Readiness { readable: true, writable: false, ended: true };
const BROKEN: Readiness = Readiness { readable: true, writable: true, ended: true };

#[derive(Debug, Clone, Default, Hash)]
pub(crate) struct Loopback {
    servers: BTreeMap<SocketId, Server>,
    /// By the client's id, and whether it is the server's end.
    ends: BTreeMap<EndId, End>,
    accepted: BTreeMap<SocketId, EndId>,
    /// In the order in which it happened.
    pub news: Vec<(SocketId, Readiness)>,
    /// In all inboxes.
    pub unread_bytes: usize,
}

type EndId = (SocketId, bool);

#[derive(Debug, Clone, Hash)]
struct Server {
    address: SocketAddr,
    /// Each client, and the address that the server sees it at.
    waiting: VecDeque<(SocketId, IpAddr)>,
}

#[derive(Debug, Clone, Default, Hash)]
struct End {
    /// `None` until it has been accepted.
    owner: Option<SocketId>,
    inbox: VecDeque<u8>,
    peer_ended: bool,
    /// Reported once, as the system does.
    error: Option<i32>,
    reset: bool,
}

fn failure<T>(number: i32) -> io::Result<T> {
    Err(io::Error::from_raw_os_error(number))
}

fn peer_of((client, is_servers): EndId) -> EndId {
    (client, !is_servers)
}

/// Whether a server that is bound to `own` takes what is sent to `target`.
fn covers(own: IpAddr, target: IpAddr) -> bool {
    let (own, target) = (own.to_canonical(), target.to_canonical());
    own == target || own.is_unspecified() && (own.is_ipv6() || target.is_ipv4())
}

fn is_local(ip: IpAddr) -> bool {
    ip.to_canonical().is_loopback() || ip.is_unspecified()
}

fn loopback_for(ip: IpAddr) -> IpAddr {
    if ip.to_canonical().is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() }
}

impl Loopback {
    fn end_of(&self, id: SocketId) -> EndId {
        self.accepted.get(&id).copied().unwrap_or((id, false))
    }

    fn affect(&mut self, end: EndId, news: Readiness, change: impl FnOnce(&mut End)) {
        if let Some(end) = self.ends.get_mut(&end) {
            change(end);
            self.news.extend(end.owner.map(|owner| (owner, news)));
        }
    }

    fn reset(&mut self, end: EndId) {
        self.affect(end, BROKEN, |end| {
            let number = if end.peer_ended { libc::EPIPE } else { libc::ECONNRESET };
            (end.error, end.reset) = (Some(number), true);
        });
    }

    fn server_at(&mut self, address: SocketAddr) -> Option<(&SocketId, &mut Server)> {
        self.servers.iter_mut().find(|(_, Server { address: own, .. })| {
            own.port() == address.port() && covers(own.ip(), address.ip())
        })
    }

    fn is_in_use(&self, ip: IpAddr, port: u16) -> bool {
        let mut taken = self.servers.values().map(|server| server.address);
        taken.any(|own| own.port() == port && (covers(own.ip(), ip) || covers(ip, own.ip())))
    }
}

impl Network for Loopback {
    fn listen(&mut self, id: SocketId, mut address: SocketAddr) -> io::Result<u16> {
        if !is_local(address.ip()) {
            return failure(libc::EADDRNOTAVAIL);
        }
        if address.port() == 0 {
            let start = FIRST_FREE_PORT + (id.0 / 2 % 20_000) as u16;
            let free = (start..=u16::MAX).find(|&port| !self.is_in_use(address.ip(), port));
            address.set_port(free.unwrap_or(start));
        }
        if self.is_in_use(address.ip(), address.port()) {
            return failure(libc::EADDRINUSE);
        }
        self.servers.insert(id, Server { address, waiting: VecDeque::new() });
        Ok(address.port())
    }

    fn accept(&mut self, server: SocketId, id: SocketId) -> io::Result<SocketAddr> {
        let Some((client, ip)) = self.servers.get_mut(&server).and_then(|server| server.waiting.pop_front())
        else {
            return failure(libc::EAGAIN);
        };
        self.accepted.insert(id, (client, true));
        let end = self.ends.entry((client, true)).or_default();
        end.owner = Some(id);
        let ended = end.peer_ended || end.reset;
        if ended || !end.inbox.is_empty() {
            self.news.push((id, Readiness { readable: true, writable: true, ended }));
        }
        Ok((ip, FIRST_FREE_PORT + (client.0 / 2 % 20_000) as u16).into())
    }

    fn connect(&mut self, id: SocketId, mut address: SocketAddr) -> io::Result<()> {
        if !is_local(address.ip()) {
            return failure(libc::ENETUNREACH);
        }
        if address.ip().is_unspecified() {
            address.set_ip(loopback_for(address.ip()));
        }
        let mut end = End { owner: Some(id), ..End::default() };
        if let Some((&server_id, server)) = self.server_at(address) {
            let seen_at = match loopback_for(address.ip()) {
                IpAddr::V4(ip) if server.address.is_ipv6() => ip.to_ipv6_mapped().into(),
                ip => ip,
            };
            server.waiting.push_back((id, seen_at));
            self.news.push((server_id, READABLE));
            self.ends.insert((id, true), End::default());
        } else {
            end.error = Some(libc::ECONNREFUSED);
        }
        self.ends.insert((id, false), end);
        self.news.push((id, WRITABLE));
        Ok(())
    }

    fn finish_connecting(&mut self, id: SocketId) -> io::Result<()> {
        self.ends.get_mut(&(id, false)).and_then(|end| end.error.take()).map_or(Ok(()), failure)
    }

    fn read(&mut self, id: SocketId, most: usize) -> io::Result<Vec<u8>> {
        let own = self.end_of(id);
        let Some(end) = self.ends.get_mut(&own) else { return failure(libc::EBADF) };
        let held = end.inbox.len();
        if held == 0 {
            return match end.error.take_if(|_| !end.peer_ended) {
                Some(number) => failure(number),
                None if end.peer_ended || end.reset => Ok(Vec::new()),
                None => failure(libc::EAGAIN),
            };
        }
        let data: Vec<u8> = end.inbox.drain(..held.min(most)).collect();
        self.unread_bytes -= data.len();
        if held > CAPACITY / 2 && held - data.len() <= CAPACITY / 2 {
            self.affect(peer_of(own), WRITABLE, |_| {});
        }
        Ok(data)
    }

    fn write(&mut self, id: SocketId, data: &[u8]) -> io::Result<usize> {
        let own = self.end_of(id);
        if let Some(end) = self.ends.get_mut(&own).filter(|end| end.reset) {
            return failure(end.error.take().unwrap_or(libc::EPIPE));
        }
        let Some(peer) = self.ends.get(&peer_of(own)) else {
            // The first write to a peer that has gone succeeds, and is answered with a reset.
            self.reset(own);
            return Ok(data.len().min(CAPACITY));
        };
        let taken = data.len().min(CAPACITY - peer.inbox.len());
        if taken > 0 {
            self.unread_bytes += taken;
            self.affect(peer_of(own), READABLE, |peer| peer.inbox.extend(&data[..taken]));
        }
        Ok(taken)
    }

    fn shut_down(&mut self, id: SocketId) -> io::Result<()> {
        self.affect(peer_of(self.end_of(id)), ENDED, |peer| peer.peer_ended = true);
        Ok(())
    }

    fn close(&mut self, id: SocketId) {
        for (client, _) in self.servers.remove(&id).into_iter().flat_map(|server| server.waiting) {
            self.unread_bytes -= self.ends.remove(&(client, true)).map_or(0, |end| end.inbox.len());
            self.reset((client, false));
        }
        let own = self.accepted.remove(&id).unwrap_or((id, false));
        match self.ends.remove(&own).inspect(|end| self.unread_bytes -= end.inbox.len()) {
            Some(end) if !end.inbox.is_empty() => self.reset(peer_of(own)),
            Some(_) => self.affect(peer_of(own), ENDED, |peer| peer.peer_ended = true),
            None => {}
        }
    }
}
