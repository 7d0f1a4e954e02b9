//! Message ports. They have no buffers or ticks here: a guest hears of each `Message`, and of `Close`.

use crate::event_loop::process::Process;
use crate::event_loop::{PortCall, SocketCall, SocketId, Task};

impl Process {
    pub fn open_channel(&mut self, tasks: [Task; 2]) -> [SocketId; 2] {
        let [first, second] = tasks.map(|task| self.create_socket(task));
        self.tell_port(first, PortCall::Open(second));
        self.tell_port(second, PortCall::Open(first));
        [first, second]
    }

    pub fn tell_port(&mut self, id: SocketId, call: PortCall) {
        self.tell_loop(id, SocketCall::Port(call));
    }

    pub fn close_port(&mut self, id: SocketId) {
        if self.live(id).is_some() {
            self.tell_loop(id, SocketCall::Close);
        }
    }
}
