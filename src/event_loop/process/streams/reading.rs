//! The readable half of a socket.

use std::collections::VecDeque;

use super::{NetEvent, Stream, StreamTick};
use crate::event_loop::process::{Flow, Guest, Process, Runner};
use crate::event_loop::{SocketCall, SocketId};

#[derive(Default)]
pub(super) struct Reader {
    /// `None` until the program listens for data, pauses or resumes.
    pub flowing: Option<bool>,
    resume_queued: bool,
    handle_reads: bool,
    /// A read was asked for while connecting.
    read_waits: bool,
    chunks: VecDeque<Vec<u8>>,
    pub length: usize,
    peer_ended: bool,
    end_queued: bool,
    pub end_emitted: bool,
}

impl Process {
    /// A listener for data starts the flow, unless the program has paused it.
    pub fn note_data_listener(&mut self, id: SocketId) {
        if self.live(id).is_some_and(|stream| stream.reader.flowing.is_none()) {
            self.resume(id);
        }
    }

    pub fn resume(&mut self, id: SocketId) {
        let Some(reader) = self.live(id).map(|stream| &mut stream.reader) else { return };
        if reader.flowing.replace(true) != Some(true) && !std::mem::replace(&mut reader.resume_queued, true) {
            self.queue_stream_tick(id, StreamTick::Resume);
        }
    }

    /// The handle goes on reading until the buffer is full.
    pub fn pause(&mut self, id: SocketId) {
        if let Some(stream) = self.streams.open.get_mut(&id) {
            stream.reader.flowing = Some(false);
        }
    }

    pub(super) fn read_after_connect(&mut self, id: SocketId) {
        if self
            .live(id)
            .is_some_and(|stream| stream.reader.read_waits || stream.reader.flowing != Some(false))
        {
            self.start_reading(id);
        }
    }

    pub(super) fn start_reading(&mut self, id: SocketId) {
        let most = self.profile.high_water_mark();
        let Some(Stream { reader, opening, .. }) = self.live(id) else { return };
        if *opening {
            reader.read_waits = true;
        } else if reader.peer_ended {
            if reader.chunks.is_empty() && !std::mem::replace(&mut reader.end_queued, true) {
                self.queue_stream_tick(id, StreamTick::EmitEnd);
            }
        } else if reader.length < most && !std::mem::replace(&mut reader.handle_reads, true) {
            self.tell_loop(id, SocketCall::Read(true));
        }
    }

    /// Gives the data back if it can go straight to the listeners.
    fn buffer_unless_flowing(&mut self, id: SocketId, data: Vec<u8>) -> Option<Vec<u8>> {
        let (most, length) = (self.profile.high_water_mark(), data.len());
        let reader = &mut self.live(id)?.reader;
        if reader.flowing == Some(true) && reader.chunks.is_empty() {
            return Some(data);
        }
        reader.length += length;
        reader.chunks.push_back(data);
        if reader.length >= most {
            reader.handle_reads = false;
            self.tell_loop(id, SocketCall::Read(false));
        }
        self.streams.buffered_bytes += length;
        None
    }

    /// Destroying a socket does not stop the flow of what it has buffered.
    fn next_chunk(&mut self, id: SocketId) -> Option<Vec<u8>> {
        let reader = &mut self.streams.open.get_mut(&id)?.reader;
        let chunk = if reader.flowing == Some(true) { reader.chunks.pop_front() } else { None };
        let length = chunk.as_ref().map_or(0, Vec::len);
        reader.length -= length;
        self.streams.buffered_bytes -= length;
        self.start_reading(id);
        chunk
    }
}

impl<G: Guest> Runner<G> {
    pub(super) fn receive(&mut self, id: SocketId, data: Vec<u8>) -> Flow {
        let data = self.guest.process().buffer_unless_flowing(id, data);
        data.map_or(Ok(()), |data| self.emit_on_stream(id, NetEvent::Data(data)))
    }

    pub(super) fn receive_end(&mut self, id: SocketId) -> Flow {
        self.with(id, |stream| stream.reader.peer_ended = true);
        self.flow(id)
    }

    pub(super) fn flow(&mut self, id: SocketId) -> Flow {
        self.with(id, |stream| stream.reader.resume_queued = false);
        while let Some(chunk) = { self.guest.process().next_chunk(id) } {
            self.emit_on_stream(id, NetEvent::Data(chunk))?;
        }
        Ok(())
    }

    pub(super) fn emit_end(&mut self, id: SocketId) -> Flow {
        if self.with(id, |stream| stream.error.is_none()) != Some(true) {
            return Ok(());
        }
        self.with(id, |stream| stream.reader.end_emitted = true);
        self.emit_on_stream(id, NetEvent::End)?;
        let mut process = self.guest.process();
        match process.live(id) {
            Some(stream) if !stream.writer.ending && !stream.stays_half_open => {
                process.queue_stream_tick(id, StreamTick::EndWriting)
            }
            Some(stream) if stream.writer.finished => process.destroy(id, None),
            _ => {}
        }
        Ok(())
    }
}
