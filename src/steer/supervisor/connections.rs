//! The sockets of the loops, and what each loop has last said.

use std::collections::BTreeMap;
use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use rustix::io::Errno;
use rustix::net::sockopt::socket_peercred;
use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendFlags, SocketAddrUnix,
    SocketFlags, SocketType, accept_with, bind, listen, recvmsg, send, socket_with,
};
use rustix::process::geteuid;

use crate::steer::platform::survey::Known;
use crate::steer::protocol::message::{self, EndsBy, Message, Wait};
use crate::steer::scheduler::LoopId;

const FLAGS: SocketFlags = SocketFlags::CLOEXEC.union(SocketFlags::NONBLOCK);

pub(super) struct Connection {
    pub socket: OwnedFd,
    pub pid: u32,
    /// The one that it would like, until it has had a turn.
    pub name: Option<u32>,
    pub has_had_a_turn: bool,
    /// `None` until its first wait.
    pub thread: Option<u32>,
    /// `None` while it has the turn, or has been overtaken.
    pub wait: Option<Wait>,
    /// The latest wait that another thread has ended. That word can come ahead of the wait.
    pub woken: u32,
    /// A copy of the loop's own, which shows when it has something to hear of.
    epoll: Option<OwnedFd>,
}

impl Connection {
    /// `End` also stands for a socket that has been closed.
    pub fn receive(&mut self) -> Option<Message> {
        let (mut bytes, mut space) =
            ([0; message::BYTES], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        let length = match recvmsg(
            &self.socket,
            &mut [IoSliceMut::new(&mut bytes)],
            &mut attached,
            RecvFlags::CMSG_CLOEXEC,
        ) {
            Err(Errno::AGAIN | Errno::INTR) => return None,
            received => received.map_or(0, |received| received.bytes),
        };
        if let Some(RecvAncillaryMessage::ScmRights(mut descriptors)) = attached.drain().next() {
            self.epoll = descriptors.next();
        }
        Some(Message::decode(&bytes).filter(|_| length == message::BYTES).unwrap_or(Message::End))
    }

    pub fn send(&self, message: Message) {
        // If the loop is gone, its socket will say so.
        _ = send(&self.socket, &message.encode(), SendFlags::NOSIGNAL);
    }

    /// The descriptor that ends its wait by being ready.
    pub fn polled(&self) -> Option<&OwnedFd> {
        self.epoll.as_ref().filter(|_| {
            self.wait.is_some_and(|it| it.ends_by == EndsBy::WakeOrPoll && it.number != self.woken)
        })
    }
}

pub(super) struct Connections {
    pub listener: OwnedFd,
    pub all: BTreeMap<LoopId, Connection>,
    accepted: LoopId,
}

impl Connections {
    pub fn listen(name: &str) -> io::Result<Self> {
        let listener = socket_with(AddressFamily::UNIX, SocketType::SEQPACKET, FLAGS, None)?;
        bind(&listener, &SocketAddrUnix::new_abstract_name(name.as_bytes())?)?;
        listen(&listener, libc::SOMAXCONN)?;
        Ok(Self { listener, all: BTreeMap::new(), accepted: 0 })
    }

    pub fn accept(&mut self) -> io::Result<()> {
        loop {
            let socket = match accept_with(&self.listener, FLAGS) {
                Err(Errno::AGAIN | Errno::INTR | Errno::CONNABORTED) => return Ok(()),
                socket => socket?,
            };
            let peer = socket_peercred(&socket)?;
            let pid = peer.pid.as_raw_pid() as u32;
            // Anyone on the machine can see an abstract socket. A steered Node may have changed its user.
            if peer.uid == geteuid() || self.has_process(pid) {
                self.accepted += 1;
                let (name, thread, wait, epoll) = Default::default();
                self.all.insert(
                    self.accepted,
                    Connection { socket, pid, name, has_had_a_turn: false, thread, wait, woken: 0, epoll },
                );
            }
        }
    }

    pub fn has_process(&self, pid: u32) -> bool {
        self.all.values().any(|each| each.pid == pid)
    }

    /// A loop that is not waiting counts as overtaken, unless it `has_the_turn`.
    pub fn loops_of(&self, pid: u32, has_the_turn: Option<LoopId>) -> Option<Known> {
        let own = self.all.iter().filter(|(_, each)| each.pid == pid);
        let loops: Vec<_> = own
            .filter_map(|(&id, each)| Some((each.thread?, each.wait.is_none() && Some(id) != has_the_turn)))
            .collect();
        (!loops.is_empty()).then_some(Known::Steered(loops))
    }
}
