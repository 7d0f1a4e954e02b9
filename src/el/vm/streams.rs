//! Servers and sockets: their objects, their listeners, and the built-ins that act on them.

use std::net::{IpAddr, Ipv4Addr};
use std::ops::Range;

use super::Vm;
use super::decoder::{decode, whole_lines};
use super::heap::{Kind, Object};
use super::list::List;
use super::promise::SUBJECT;
use super::value::{Tag, Value};
use crate::el::builtin::{Builtin, StreamEventName};
use crate::el::bytecode::prelude;
use crate::el::syntax::ast::{BinaryOp, Form};
use crate::event_loop::process::{Endpoint, Flow, LookUp, NetEvent, Refusal};
use crate::event_loop::{SocketId, Task};

/// `extra` is the instruction that made it, or that made its server.
const ID: usize = 0;
const PORT: usize = 1;
/// Of a socket that has closed: the number of its `Refusal`.
const REFUSAL: usize = 2;
/// The argument of an event that a write has interrupted, and the listeners that are left.
const INTERRUPTED: usize = 3;
/// Once there is a listener for text or lines: the bytes of an unfinished character, and the unfinished line.
const UNDECODED: usize = 4;
const OPEN_LINE: usize = 5;
/// A list of listeners, or nil, for each event. A nil in a list is the place of a write made while connecting.
const LISTENERS: usize = 6;
/// Among the listeners of `data` and `end`, it stands for emitting `text` and `line`.
const DECODER: Value = Value::TRUE;

impl Value {
    fn stream(self) -> Option<Object> {
        self.of_kind(Kind::Socket).or_else(|| self.of_kind(Kind::Server))
    }

    pub(super) fn stream_id(self) -> Option<SocketId> {
        self.stream().map(id_of)
    }

    /// Of a server. It is nil until the server listens.
    pub(super) fn port(self) -> Option<Self> {
        self.of_kind(Kind::Server).map(|server| server.get(PORT))
    }
}

fn id_of(stream: Object) -> SocketId {
    SocketId(stream.get(ID).bits())
}

impl Vm {
    pub(super) fn open_stream(
        &mut self,
        form: Form,
        [block, catch]: [Value; 2],
        port: Value,
        host: Value,
    ) -> Flow<Value> {
        let endpoint = Endpoint {
            address: (self.host_for(form, host)?, self.port_for(form, port)?).into(),
            stays_half_open: false,
            look_up: LookUp::Numeric,
        };
        let listens = form == Form::Listen;
        let stream = self.new_stream(if listens { Kind::Server } else { Kind::Socket }, self.site);
        let SocketId(id) = match listens {
            true => self.process.listen(stream.into(), endpoint),
            false => self.process.connect(stream.into(), endpoint),
        };
        stream.pointee().init(ID, Value::raw(id));
        self.listen_to(
            stream,
            if listens { StreamEventName::Connection } else { StreamEventName::Connect },
            block,
        )?;
        if catch != Value::NIL {
            self.listen_to(stream, StreamEventName::Error, catch)?;
        }
        Ok(stream)
    }

    fn port_for(&mut self, form: Form, port: Value) -> Flow<u16> {
        let number = self.number_for(form.keyword(), port)?;
        if f64::from(number as u16) == number {
            return Ok(number as u16);
        }
        let shown = self.show_briefly(port, false, usize::MAX);
        Err(self.fail("RangeError", &format!("{} needs a port from 0 to 65535, not {shown}", form.keyword())))
    }

    fn host_for(&mut self, form: Form, host: Value) -> Flow<IpAddr> {
        if host == Value::NIL {
            return Ok(Ipv4Addr::LOCALHOST.into());
        }
        self.text_for(form.keyword(), host)?.parse().map_err(|_| {
            let shown = self.show_briefly(host, true, 200);
            self.fail("TypeError", &format!("{} needs a numeric address, not {shown}", form.keyword()))
        })
    }

    fn new_stream(&mut self, kind: Kind, site: u32) -> Value {
        let stream = self.heap.create_filled(kind, LISTENERS + StreamEventName::ALL.len(), Value::NIL);
        stream.set_extra(site);
        Value::object(Tag::Other, stream)
    }

    pub(super) fn listen_to(&mut self, emitter: Value, event: StreamEventName, listener: Value) -> Flow {
        let (found, wanted) = match event.owners() {
            (true, true) => (emitter.stream(), "a socket or a server"),
            (true, false) => (emitter.of_kind(Kind::Server), "a server"),
            _ => (emitter.of_kind(Kind::Socket), "a socket"),
        };
        let stream =
            found.ok_or_else(|| self.needs(&format!("the event {}", event.name()), wanted, emitter))?;
        self.add_listener(stream, event, listener);
        if matches!(event, StreamEventName::Text | StreamEventName::Line)
            && stream.get(UNDECODED) == Value::NIL
        {
            for (slot, empty) in [(UNDECODED, self.heap.bytes(&[])), (OPEN_LINE, self.heap.text(""))] {
                self.heap.set(stream, slot, empty);
            }
            // The last line comes before `end`, whichever listener was added first.
            let of_end = stream.get(LISTENERS + StreamEventName::End as usize).list();
            let of_end: Vec<Value> =
                [DECODER].into_iter().chain(of_end.into_iter().flat_map(List::items)).collect();
            let of_end = List::of(&mut self.heap, of_end.into_iter());
            self.heap.set(stream, LISTENERS + StreamEventName::End as usize, of_end.into());
            return self.listen_to(emitter, StreamEventName::Data, DECODER);
        }
        if event == StreamEventName::Data {
            self.process.note_data_listener(id_of(stream));
        }
        Ok(())
    }

    fn add_listener(&mut self, stream: Object, event: StreamEventName, listener: Value) {
        let slot = LISTENERS + event as usize;
        let listeners = stream.get(slot).list().unwrap_or_else(|| List::new(&mut self.heap, 1));
        listeners.push(&mut self.heap, listener);
        self.heap.set(stream, slot, listeners.into());
    }

    pub(super) fn write_to_socket(&mut self, socket: Value, data: Value, task: Task) -> Flow<Value> {
        let (id, refusal) = (id_of(socket.pointee()), socket.pointee().get(REFUSAL).number());
        if self.process.state_of(id).is_some_and(|state| state.connecting) {
            self.add_listener(socket.pointee(), StreamEventName::Connect, Value::NIL);
            self.add_listener(socket.pointee(), StreamEventName::Close, Value::NIL);
        }
        self.with_data("write", data, |vm, data| match refusal {
            Some(number) => {
                vm.process.refuse_write(id, Refusal::ALL[number as usize], task);
                false.into()
            }
            None => vm.process.write(id, data, task).into(),
        })
    }

    pub(super) fn use_stream(&mut self, builtin: Builtin, stream: Value) -> Flow {
        let (kind, wanted) =
            if builtin == Builtin::Close { (Kind::Server, "a server") } else { (Kind::Socket, "a socket") };
        let id = stream.of_kind(kind).map(id_of).ok_or_else(|| self.needs(builtin.name(), wanted, stream))?;
        match builtin {
            Builtin::End => self.process.end(id, Task::NOTHING),
            Builtin::Destroy => self.process.destroy(id, None),
            Builtin::Pause => self.process.pause(id),
            Builtin::Resume => self.process.resume(id),
            _ => {
                stream.pointee().init(PORT, Value::NIL);
                self.process.close_server(id, stream.into());
            }
        }
        Ok(())
    }

    pub(super) fn emit_on_stream(&mut self, stream: Object, emitted: NetEvent) -> Flow {
        let (emitted, stops_at_write) = match emitted {
            NetEvent::AheadOfWrite(event) => (*event, true),
            event => (event, false),
        };
        let (event, argument) = match emitted {
            NetEvent::AheadOfWrite(_) | NetEvent::BehindWrite => {
                let Some(left) = stream.get(INTERRUPTED).list() else { return Ok(()) };
                return self.call_listeners(stream, left, 1..left.len(), left.get(0).unwrap_or(Value::NIL));
            }
            NetEvent::Listening(port) => {
                stream.init(PORT, f64::from(port).into());
                (StreamEventName::Listening, Value::NIL)
            }
            NetEvent::Connection(id, _) => {
                let socket = self.new_stream(Kind::Socket, stream.extra());
                socket.pointee().init(ID, Value::raw(id.0));
                self.process.adopt(id, socket.into());
                (StreamEventName::Connection, socket)
            }
            NetEvent::Connect => (StreamEventName::Connect, Value::object(Tag::Other, stream)),
            NetEvent::Data(data) => (StreamEventName::Data, self.heap.bytes(&data)),
            // The language has no message ports.
            NetEvent::Message => return Ok(()),
            NetEvent::Drain => (StreamEventName::Drain, Value::NIL),
            NetEvent::End => (StreamEventName::End, Value::NIL),
            NetEvent::Finish => (StreamEventName::Finish, Value::NIL),
            NetEvent::Error(error) => (StreamEventName::Error, self.system_error(&error)),
            NetEvent::Close { had_error } if stream.kind() == Kind::Socket => {
                let refusal = self.process.refusal_of(id_of(stream));
                stream.init(REFUSAL, refusal.map_or(Value::NIL, |refusal| f64::from(refusal as u8).into()));
                (StreamEventName::Close, had_error.into())
            }
            NetEvent::Close { .. } => (StreamEventName::Close, Value::NIL),
        };
        let Some(listeners) = stream.get(LISTENERS + event as usize).list() else {
            return match event {
                StreamEventName::Error => Err(self.throw(argument, stream.extra())),
                _ => self.collect_if_idle_and_due(),
            };
        };
        let write = listeners.items().position(|listener| stops_at_write && listener == Value::NIL);
        if let Some(write) = write {
            let left: Vec<Value> =
                [argument].into_iter().chain(listeners.part(write..listeners.len())).collect();
            let left = List::of(&mut self.heap, left.into_iter());
            self.heap.set(stream, INTERRUPTED, left.into());
        }
        self.call_listeners(stream, listeners, 0..write.unwrap_or(listeners.len()), argument)
    }

    fn call_listeners(
        &mut self,
        stream: Object,
        listeners: List,
        range: Range<usize>,
        argument: Value,
    ) -> Flow {
        // The collector must see these from one listener to the next. The last is for the decoder.
        let held = [Value::object(Tag::Other, stream), listeners.into(), argument, Value::NIL];
        let held = List::of(&mut self.heap, held.into_iter());
        self.stack.prelude(prelude::HALT).set(SUBJECT, held);
        listeners.part(range).try_for_each(|listener| match listener {
            Value::NIL => Ok(()),
            DECODER => self.emit_decoded(stream, argument.chunk(), held),
            _ => self.call_block(listener, argument),
        })
    }

    /// With no chunk, the socket has ended.
    fn emit_decoded(&mut self, socket: Object, chunk: Option<Object>, held: List) -> Flow {
        let mut undecoded = socket.get(UNDECODED).pointee().bytes().to_vec();
        let text = decode(&mut undecoded, chunk.as_ref().map(Object::bytes));
        let undecoded = self.heap.bytes(&undecoded);
        self.heap.set(socket, UNDECODED, undecoded);
        let wants_lines = socket.get(LISTENERS + StreamEventName::Line as usize) != Value::NIL;
        let lines = if wants_lines { self.take_lines(socket, &text, chunk.is_none())? } else { Vec::new() };
        let texts = (!text.is_empty()).then_some((StreamEventName::Text, &text));
        for (event, text) in texts.into_iter().chain(lines.iter().map(|line| (StreamEventName::Line, line))) {
            let Some(listeners) = socket.get(LISTENERS + event as usize).list() else { continue };
            let text = self.heap.text(text);
            held.set(&mut self.heap, held.len() - 1, text);
            listeners.items().try_for_each(|listener| self.call_block(listener, text))?;
        }
        Ok(())
    }

    /// The open line is a string on the heap, where the memory limit sees it.
    fn take_lines(&mut self, socket: Object, text: &str, has_ended: bool) -> Flow<Vec<String>> {
        let open = socket.get(OPEN_LINE);
        let (lines, rest) = whole_lines(open.pointee().text(), text, has_ended);
        let open = if lines.is_empty() { open } else { self.heap.text("") };
        let rest = self.heap.text(rest);
        let open = self.binary(BinaryOp::Add, open, rest)?;
        self.heap.set(socket, OPEN_LINE, open);
        Ok(lines)
    }
}
