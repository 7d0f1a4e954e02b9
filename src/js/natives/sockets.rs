//! Natives for servers, sockets and message ports.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::rc::Rc;

use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, Object, Result};

use super::Bytes;
use crate::event_loop::process::{Endpoint, LookUp, Refusal};
use crate::event_loop::{PortCall, SocketId, Task, Tuning};
use crate::js::Shared;

/// `lib/net/net.js` passes a numeric host, `localhost`, or none.
fn address(host: Option<&str>, port: u16) -> SocketAddr {
    (
        host.map_or(Ipv6Addr::UNSPECIFIED.into(), |host| {
            host.parse().unwrap_or(IpAddr::from(Ipv4Addr::LOCALHOST))
        }),
        port,
    )
        .into()
}

fn endpoint(host: Option<String>, port: u16, stays_half_open: bool, look_up: Option<u64>) -> Endpoint {
    let at_once = if host.is_some() { LookUp::Numeric } else { LookUp::None };
    let look_up = look_up.map_or(at_once, |task| LookUp::Name(Task(task)));
    Endpoint { address: address(host.as_deref(), port), stays_half_open, look_up }
}

pub(super) fn install<'js>(host: &Object<'js>, shared: &Rc<Shared>) -> Result<()> {
    action!(host, shared, "listen", |process,
                                     task: u64,
                                     host: Option<String>,
                                     port: u16,
                                     half_open: bool,
                                     look_up: Option<u64>| {
        process.listen(Task(task), endpoint(host, port, half_open, look_up)).0
    });
    action!(host, shared, "createSocket", |process, task: u64| process.create_socket(Task(task)).0);
    action!(host, shared, "connect", |process,
                                      id: u64,
                                      host: Option<String>,
                                      port: u16,
                                      half_open: bool,
                                      look_up: Option<u64>| {
        process.start_opening(SocketId(id), endpoint(host, port, half_open, look_up))
    });
    let own = Rc::clone(shared);
    let state_of = move |ctx: Ctx<'js>, id: u64| {
        let Some(state) = own.process.borrow().state_of(SocketId(id)) else { return Ok(None) };
        let object = Object::new(ctx)?;
        object.set("lacksHandle", state.lacks_handle)?;
        object.set("connecting", state.connecting)?;
        object.set("destroyed", state.destroyed)?;
        object.set("writableEnded", state.writable_ended)?;
        object.set("writableFinished", state.writable_finished)?;
        object.set("readableEnded", state.readable_ended)?;
        object.set("readableFlowing", state.readable_flowing)?;
        object.set("writableLength", state.writable_length).map(|()| Some(object))
    };
    host.set("stateOf", Func::from(state_of))?;
    action!(host, shared, "noteDataListener", |process, id: u64| process.note_data_listener(SocketId(id)));
    action!(host, shared, "open", |process, id: u64, host: String, port: u16| process
        .open(SocketId(id), address(Some(&host), port)));
    action!(host, shared, "adopt", |process, id: u64, task: u64| process.adopt(SocketId(id), Task(task)));
    action!(host, shared, "addressOf", |process, id: u64| {
        process.address_of(SocketId(id)).map(|address| List((address.ip().to_string(), address.port())))
    });
    action!(host, shared, "write", |process, id: u64, data: Bytes, task: u64| process.write(
        SocketId(id),
        &data.0,
        Task(task)
    ));
    action!(host, shared, "end", |process, id: u64, task: u64| process.end(SocketId(id), Task(task)));
    action!(host, shared, "destroy", |process, id: u64, with_error: bool| {
        // The socket's own object keeps the program's error, and emits that in place of this one.
        process.destroy(SocketId(id), with_error.then(|| crate::event_loop::SystemError::of_node("", "")))
    });
    action!(host, shared, "closeServer", |process, id: u64, task: u64| process
        .close_server(SocketId(id), Task(task)));
    action!(host, shared, "refusalOf", |process, id: u64| {
        process.refusal_of(SocketId(id)).map(|refusal| refusal as u8)
    });
    action!(host, shared, "refuseWrite", |process, id: u64, refusal: usize, task: u64| {
        process.refuse_write(SocketId(id), Refusal::ALL[refusal], Task(task))
    });
    action!(host, shared, "pause", |process, id: u64| process.pause(SocketId(id)));
    action!(host, shared, "resume", |process, id: u64| process.resume(SocketId(id)));
    action!(host, shared, "reference", |process, id: u64, referenced: bool| process
        .reference_stream(SocketId(id), referenced));
    action!(host, shared, "setNoDelay", |process, id: u64, on: bool| process
        .tune(SocketId(id), Tuning::NoDelay(on)));
    action!(host, shared, "setKeepAlive", |process, id: u64, on: bool, seconds: u32| {
        process.tune(SocketId(id), Tuning::KeepAlive(on, seconds))
    });
    action!(host, shared, "openChannel", |process, first: u64, second: u64| {
        process.open_channel([Task(first), Task(second)]).map(|id| id.0).to_vec()
    });
    action!(host, shared, "postMessage", |process, id: u64| process.tell_port(SocketId(id), PortCall::Post));
    action!(host, shared, "takeMessage", |process, id: u64| process.tell_port(SocketId(id), PortCall::Take));
    action!(host, shared, "receiveMessages", |process, id: u64, on: bool| {
        process.tell_port(SocketId(id), PortCall::Receive(on))
    });
    action!(host, shared, "closePort", |process, id: u64| process.close_port(SocketId(id)));
    host.set(
        "ipVersion",
        Func::from(|text: String| text.parse().map_or(0, |ip: IpAddr| if ip.is_ipv4() { 4 } else { 6 })),
    )
}
