//! A call that a guest makes to the loop, as data that can be applied to another loop.

use super::world::World;
use crate::event_loop::{
    Activity, Call, ImmediateId, Loop, Order, Reply, Scheduler, SocketId, SystemError, Task, TimerId,
    TimerSpec,
};

/// Its tasks are numbered in the order in which the guest made them, and so are the same in every run.
#[derive(Debug, Clone)]
pub(crate) enum Effect {
    Unwind,
    SetTimer(Task, TimerSpec),
    ClearTimer(TimerId),
    /// With the task that the timer was set with.
    RefreshTimer(TimerId, Task),
    ReferenceTimer(TimerId, bool),
    SetImmediate(Task),
    ClearImmediate(ImmediateId),
    ReferenceImmediate(ImmediateId, bool),
    Request(Task, Call),
    Perform(Call),
    Socket(SocketId, Order<'static>),
    Send(SocketId, Vec<u8>),
    Busy(u64),
    Spend(Activity),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Answer {
    Number(u64),
    Reply(Box<Result<Reply, SystemError>>),
}

impl Effect {
    pub fn of_order(socket: SocketId, order: Order<'_>) -> Self {
        Self::Socket(
            socket,
            match order {
                Order::Write(data) => return Self::Send(socket, data.to_vec()),
                Order::Listen(address) => Order::Listen(address),
                Order::Connect(address) => Order::Connect(address),
                Order::Read(reading) => Order::Read(reading),
                Order::ShutDown => Order::ShutDown,
                Order::Close => Order::Close,
                Order::Reference(referenced) => Order::Reference(referenced),
            },
        )
    }

    /// The task that it schedules, and what people call that.
    pub fn subject(&self) -> Option<(Task, &'static str)> {
        match self {
            Self::SetTimer(task, spec) => Some((*task, if spec.repeats { "interval" } else { "timeout" })),
            Self::SetImmediate(task) => Some((*task, "immediate")),
            Self::Request(task, call) => Some((*task, call.noun())),
            _ => None,
        }
    }

    pub fn apply(&self, to: &mut Loop<World>) -> Answer {
        let refreshed = if let Self::RefreshTimer(_, task) = self { Some(*task) } else { None };
        to.host().timeline.scene.scheduling = self.subject().map(|(task, _)| task).or(refreshed);
        let answer = self.call(to).map_or_else(|reply| Answer::Reply(Box::new(reply)), Answer::Number);
        to.host().timeline.scene.scheduling = None;
        answer
    }

    fn call(&self, to: &mut Loop<World>) -> Result<u64, Result<Reply, SystemError>> {
        match *self {
            Self::SetTimer(task, spec) => return Ok(to.set_timer(task, spec).to_bits()),
            Self::ClearTimer(id) => return Ok(to.clear_timer(id).into()),
            Self::RefreshTimer(id, _) => return Ok(to.refresh_timer(id).into()),
            Self::SetImmediate(task) => return Ok(to.set_immediate(task).0),
            Self::Perform(ref call) => return Err(to.perform(call.clone())),
            Self::Socket(id, order) => return to.order(id, order).map(|number| number as u64).map_err(Err),
            Self::Send(id, ref data) => {
                return to.order(id, Order::Write(data)).map(|number| number as u64).map_err(Err);
            }
            Self::Unwind => to.unwind(),
            Self::ReferenceTimer(id, referenced) => to.reference_timer(id, referenced),
            Self::ClearImmediate(id) => to.clear_immediate(id),
            Self::ReferenceImmediate(id, referenced) => to.reference_immediate(id, referenced),
            Self::Request(task, ref call) => to.request(task, call.clone()),
            Self::Busy(ms) => to.busy(ms),
            Self::Spend(activity) => to.spend(activity),
        }
        Ok(0)
    }
}

impl Answer {
    pub fn number(&self) -> u64 {
        if let Self::Number(number) = *self { number } else { 0 }
    }
}
