//! Message ports, each of which is an async handle of libuv.
//!
//! All such handles share one descriptor with the thread pool. When poll finds it signalled, the pool's
//! callbacks run, and then each port is visited once. So a message reaches a port later in the same pass, and
//! otherwise waits a turn.

use std::collections::BTreeMap;

use super::SocketId;

/// A port takes this many messages in one visit, or as many as were waiting if that is more.
const MESSAGES_IN_A_ROW: usize = 1000;

#[derive(Debug, Clone, Copy, Hash)]
pub(crate) enum PortCall {
    /// With its peer. It starts out stopped and unreferenced.
    Open(SocketId),
    /// Sends a message to the peer.
    Post,
    Receive(bool),
    /// The guest has taken the oldest message out of turn.
    Take,
}

pub(super) enum Received {
    Message,
    /// The peer has closed, and all its messages have been delivered.
    End,
    Nothing,
}

#[derive(Debug, Clone, Default, Hash)]
struct Port {
    peer: Option<SocketId>,
    waiting: usize,
    receiving: bool,
    referenced: bool,
    signalled: bool,
    closing: bool,
}

#[derive(Debug, Clone, Default, Hash)]
pub(crate) struct Ports {
    open: BTreeMap<SocketId, Port>,
    /// A pass empties this and puts each port back as it visits it, so one made meanwhile gets ahead of the rest.
    order: Vec<SocketId>,
    /// The ports of a pass that has begun with the pool's callbacks.
    pass: Option<Vec<SocketId>>,
    referenced: usize,
    signalled: bool,
    in_snapshot: bool,
}

impl Ports {
    pub(super) fn call(&mut self, id: SocketId, call: PortCall) {
        match (call, self.open.get_mut(&id)) {
            (PortCall::Open(peer), _) => {
                self.open.insert(id, Port { peer: Some(peer), ..Port::default() });
                self.order.push(id);
            }
            (PortCall::Post, Some(&mut Port { peer: Some(peer), closing: false, .. })) => {
                self.open.entry(peer).and_modify(|port| port.waiting += 1);
                self.signal(peer);
            }
            (PortCall::Receive(receiving), Some(port)) => {
                port.receiving = receiving;
                if receiving && (port.waiting > 0 || port.peer.is_none()) {
                    self.signal(id);
                }
            }
            (PortCall::Take, Some(port)) => port.waiting = port.waiting.saturating_sub(1),
            _ => {}
        }
    }

    fn signal(&mut self, id: SocketId) {
        if let Some(port) = self.open.get_mut(&id).filter(|port| !port.closing) {
            self.signalled |= !std::mem::replace(&mut port.signalled, true);
        }
    }

    pub(super) fn set_referenced(&mut self, id: SocketId, referenced: bool) {
        if let Some(port) = self.open.get_mut(&id).filter(|port| !port.closing) {
            let was_referenced = std::mem::replace(&mut port.referenced, referenced);
            self.referenced = self.referenced + usize::from(referenced) - usize::from(was_referenced);
        }
    }

    /// Gives false for a port that is closing already.
    pub(super) fn start_closing(&mut self, id: SocketId) -> bool {
        self.set_referenced(id, false);
        self.open.get_mut(&id).is_none_or(|port| !std::mem::replace(&mut port.closing, true))
    }

    /// Only now does the peer learn of it.
    pub(super) fn finish_closing(&mut self, id: SocketId) {
        if let Some(peer) = self.open.remove(&id).and_then(|port| port.peer) {
            self.open.entry(peer).and_modify(|port| port.peer = None);
            self.signal(peer);
        }
    }

    #[inline]
    pub(super) fn take_snapshot(&mut self) {
        self.in_snapshot = self.signalled;
    }

    /// Poll has come to the shared descriptor.
    #[inline]
    pub fn wake(&mut self) {
        if self.pass.is_none() {
            (self.signalled, self.pass) = (false, Some(std::mem::take(&mut self.order)));
        }
    }

    #[inline]
    pub(super) fn take_pass(&mut self) -> Option<Vec<SocketId>> {
        if std::mem::take(&mut self.in_snapshot) {
            self.wake();
        }
        self.pass.take().filter(|pass| !pass.is_empty())
    }

    /// Gives how many messages it may take now.
    pub(super) fn visit(&mut self, id: SocketId) -> Option<usize> {
        let port = self.open.get_mut(&id).filter(|port| !port.closing)?;
        self.order.push(id);
        std::mem::take(&mut port.signalled).then_some(port.waiting.max(MESSAGES_IN_A_ROW))
    }

    /// Closing a port does not end a visit that has begun.
    pub(super) fn receive(&mut self, id: SocketId, left: usize) -> Received {
        match self.open.get_mut(&id) {
            Some(_) if left == 0 => self.signal(id),
            Some(Port { waiting: 0, peer: None, .. }) => return Received::End,
            Some(Port { waiting: waiting @ 1.., receiving: true, .. }) => {
                *waiting -= 1;
                return Received::Message;
            }
            _ => {}
        }
        Received::Nothing
    }

    pub(super) fn any_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub(super) fn any_referenced(&self) -> bool {
        self.referenced > 0
    }

    pub(super) fn is_signalled(&self) -> bool {
        self.signalled
    }

    pub(super) fn bytes(&self) -> usize {
        self.open.len() * (size_of::<Port>() + 2 * size_of::<SocketId>())
    }
}
