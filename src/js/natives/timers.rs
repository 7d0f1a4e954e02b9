//! `process.nextTick`, `setTimeout`, `setInterval`, `setImmediate`, their `clear` functions and their handles.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rquickjs::prelude::Func;
use rquickjs::{Ctx, Function, Object, Result};
use rustc_hash::FxHashMap;

use crate::event_loop::process::{Process, TimerHandle};
use crate::event_loop::{ImmediateId, Task};
use crate::js::callbacks::{Callback, Queue};
use crate::js::engine::objects::{Class, Contents, Held, NativeCall, native_function};
use crate::js::{Shared, call_hook};

struct Timeout {
    /// It outlasts the task, since `refresh` revives a timer.
    function: Held,
    handle: Cell<Option<TimerHandle>>,
    task: Cell<Option<Task>>,
    /// It will fire again after the callback that is running.
    is_refreshed: Cell<bool>,
    /// What the program has turned it into, or else 0.
    number: Cell<u32>,
}

struct Immediate {
    /// Until it runs or is cleared.
    waiting: Cell<Option<(Task, ImmediateId)>>,
    has_ref: Cell<bool>,
}

impl Contents for Timeout {
    fn held(&self) -> Option<&Held> {
        Some(&self.function)
    }
}

impl Contents for Immediate {
    fn held(&self) -> Option<&Held> {
        None
    }
}

pub(in crate::js) struct Timers {
    timeouts: Class<Timeout>,
    immediates: Class<Immediate>,
    /// The tasks of the waiting timers that the program has turned into numbers.
    by_number: RefCell<FxHashMap<u32, Task>>,
    numbers: Cell<u32>,
}

pub(super) fn install_next_tick<'js>(host: &Object<'js>, shared: &Rc<Shared>) -> Result<()> {
    let own = Rc::clone(shared);
    let next_tick = move |call: &NativeCall| {
        let function = function_of(&own, call, 1)?;
        schedule(&own, call, |process| {
            process.queue_tick(own.callbacks.borrow_mut().add(Callback {
                queue: Queue::Tick,
                function,
                handle: None,
            }));
            None
        })
    };
    host.set("nextTick", native_function(host.ctx(), c"nextTick", 1, next_tick)?)?;
    let own = Rc::clone(shared);
    host.set("wrapAllCallbacks", Func::from(move || own.wraps_callbacks.set(true)))?;
    let own = Rc::clone(shared);
    host.set("callbacksBegun", Func::from(move || own.callbacks.borrow().begun))
}

/// The prototypes have the methods of the handles.
pub(super) fn install<'js>(
    host: &Object<'js>,
    shared: &Rc<Shared>,
    [timeout, immediate]: [Object<'js>; 2],
) -> Result<()> {
    let (timeouts, immediates) = (Class::new(&timeout)?, Class::new(&immediate)?);
    _ = shared.timers.set(Timers {
        timeouts,
        immediates,
        by_number: RefCell::default(),
        numbers: Cell::new(0),
    });
    macro_rules! native {
        ($name:literal, $length:literal, $body:expr) => {{
            let own = Rc::clone(shared);
            let function = move |call: &NativeCall| {
                own.timers.get().map_or(Ok(None), |timers| $body(timers, &own, call))
            };
            host.set(
                $name.to_string_lossy().as_ref(),
                native_function(host.ctx(), $name, $length, function)?,
            )?;
        }};
    }
    native!(c"setTimeout", 2, |timers: &Timers, shared, call| timers.set_timer(shared, call, Queue::Timeout));
    native!(c"setInterval", 2, |timers: &Timers, shared, call| timers.set_timer(
        shared,
        call,
        Queue::Interval
    ));
    native!(c"setImmediate", 1, Timers::set_immediate);
    native!(c"clearTimeout", 1, Timers::clear_timer);
    native!(c"clearInterval", 1, Timers::clear_timer);
    native!(c"clearImmediate", 1, Timers::clear_immediate);

    macro_rules! method {
        ($name:literal, $method:ident $(, $argument:ident)*) => {
            let own = Rc::clone(shared);
            action!(host, shared, $name, |process, handle: Object<'js> $(, $argument: bool)*| {
                own.timers.get().and_then(|timers| timers.$method(&own, process, &Held::of(&handle) $(, $argument)*))
            });
        };
    }
    method!("refreshTimer", refresh);
    method!("numberOfTimer", number_of);
    method!("hasRef", has_ref);
    method!("setRef", set_ref, has_ref);
    Ok(())
}

/// The callback, wrapped by `lib/loop/tasks.js` if it has arguments from `first` on, or if more must be kept with it.
#[inline(always)]
fn function_of(shared: &Shared, call: &NativeCall, first: usize) -> Result<Held> {
    match call.function(0) {
        Some(function) if call.count() <= first && !shared.wraps_callbacks.get() => Ok(function),
        _ => call.with_context(|ctx, values| {
            let (callback, rest) =
                (values.first().cloned(), values.get(first..).unwrap_or_default().to_vec());
            call_hook::<_, Function>(ctx, "wrap", (callback, rest)).map(|wrapper| Held::of(&wrapper))
        }),
    }
}

#[inline(always)]
fn schedule<T>(shared: &Shared, call: &NativeCall, action: impl FnOnce(&mut Process) -> T) -> Result<T> {
    match shared.reason_to_stop() {
        None => Ok(action(&mut shared.process.borrow_mut())),
        Some(stop) => Err(call.with_context(|ctx, _| shared.halt(ctx, stop))),
    }
}

impl Timers {
    #[inline(always)]
    fn set_timer(&self, shared: &Shared, call: &NativeCall, queue: Queue) -> Result<Option<Held>> {
        let (function, delay) = (function_of(shared, call, 2)?, call.number(1)?);
        let (handle, task, is_refreshed, number) = Default::default();
        let object = self
            .timeouts
            .create(call, Timeout { function: function.clone(), handle, task, is_refreshed, number })?;
        schedule(shared, call, |process| {
            let task =
                shared.callbacks.borrow_mut().add(Callback { queue, function, handle: Some(object.clone()) });
            let timeout = self.timeouts.contents(&object)?;
            timeout.handle.set(Some(process.set_timer(task, delay, queue == Queue::Interval)));
            timeout.task.set(Some(task));
            Some(object)
        })
    }

    #[inline(always)]
    fn set_immediate(&self, shared: &Shared, call: &NativeCall) -> Result<Option<Held>> {
        let function = function_of(shared, call, 1)?;
        let object =
            self.immediates.create(call, Immediate { waiting: Cell::new(None), has_ref: Cell::new(true) })?;
        schedule(shared, call, |process| {
            let callback = Callback { queue: Queue::Immediate, function, handle: Some(object.clone()) };
            let task = shared.callbacks.borrow_mut().add(callback);
            self.immediates
                .contents(&object)?
                .waiting
                .set(Some((task, process.scheduler.set_immediate(task))));
            Some(object)
        })
    }

    fn clear_timer(&self, shared: &Shared, call: &NativeCall) -> Result<Option<Held>> {
        let object = call.object(0).or_else(|| self.numbered(shared, call));
        let Some(timeout) = object.as_ref().and_then(|object| self.timeouts.contents(object)) else {
            return Ok(None);
        };
        schedule(shared, call, |process| {
            timeout.change(|handle| process.clear_timer(handle));
            self.release(shared, timeout);
            None
        })
    }

    /// The timer that a number, or the string of one, stands for.
    #[cold]
    fn numbered(&self, shared: &Shared, call: &NativeCall) -> Option<Held> {
        let number = call.with_context(|_, values| {
            let value = values.first()?;
            value.as_number().or_else(|| value.as_string()?.to_string().ok()?.parse().ok())
        })?;
        let task = *self.by_number.borrow().get(&(number as u32)).filter(|_| number.fract() == 0.0)?;
        shared.callbacks.borrow().get(task)?.handle.clone()
    }

    fn clear_immediate(&self, shared: &Shared, call: &NativeCall) -> Result<Option<Held>> {
        schedule(shared, call, |process| {
            let (task, id) = self.immediates.contents(&call.object(0)?)?.waiting.take()?;
            process.clear_immediate(id);
            shared.callbacks.borrow_mut().remove(task);
            None
        })
    }

    #[inline(always)]
    fn release(&self, shared: &Shared, timeout: &Timeout) {
        let Some(task) = timeout.task.take() else { return };
        if timeout.number.get() != 0 {
            self.by_number.borrow_mut().remove(&timeout.number.get());
        }
        shared.callbacks.borrow_mut().remove(task);
    }

    /// Runs the callback of a timer or an immediate.
    #[inline(always)]
    pub fn run(&self, ctx: &Ctx<'_>, shared: &Shared, callback: &Callback, handle: &Held) -> Result<()> {
        if callback.queue == Queue::Immediate {
            self.immediates.contents(handle).into_iter().for_each(|immediate| immediate.waiting.set(None));
        }
        let timeout = (callback.queue == Queue::Timeout).then(|| self.timeouts.contents(handle)).flatten();
        timeout.into_iter().for_each(|timeout| timeout.is_refreshed.set(false));
        let result = callback.function.call(ctx, Some(handle));
        timeout
            .filter(|timeout| !timeout.is_refreshed.get())
            .into_iter()
            .for_each(|timeout| self.release(shared, timeout));
        result
    }

    /// Tells whether it has revived a timer that had fired.
    fn refresh(&self, shared: &Shared, process: &mut Process, object: &Held) -> Option<bool> {
        let timeout = self.timeouts.contents(object)?;
        let is_revived = timeout.task.get().is_none() && !timeout.handle.get()?.is_cleared();
        if is_revived {
            let callback = Callback {
                queue: Queue::Timeout,
                function: timeout.function.clone(),
                handle: Some(object.clone()),
            };
            timeout.task.set(Some(shared.callbacks.borrow_mut().add(callback)));
        }
        timeout.is_refreshed.set(true);
        timeout
            .change(|handle| process.refresh_timer(handle, timeout.task.get().unwrap_or(Task::NOTHING)))?;
        Some(is_revived)
    }

    fn number_of(&self, _: &Shared, _: &mut Process, object: &Held) -> Option<u32> {
        let timeout = self.timeouts.contents(object)?;
        if timeout.number.get() == 0 {
            self.numbers.set(self.numbers.get() + 1);
            timeout.number.set(self.numbers.get());
        }
        self.by_number.borrow_mut().extend(timeout.task.get().map(|task| (timeout.number.get(), task)));
        Some(timeout.number.get())
    }

    fn has_ref(&self, _: &Shared, _: &mut Process, object: &Held) -> Option<bool> {
        match self.immediates.contents(object) {
            Some(immediate) => Some(immediate.has_ref.get() && immediate.waiting.get().is_some()),
            None => self.timeouts.contents(object)?.handle.get().map(TimerHandle::has_ref),
        }
    }

    fn set_ref(&self, _: &Shared, process: &mut Process, object: &Held, has_ref: bool) -> Option<()> {
        let Some(immediate) = self.immediates.contents(object) else {
            return self.timeouts.contents(object)?.change(|handle| process.reference_timer(handle, has_ref));
        };
        immediate.has_ref.set(has_ref);
        immediate.waiting.get().map(|(_, id)| process.reference_immediate(id, has_ref))
    }
}

impl Timeout {
    #[inline(always)]
    fn change(&self, change: impl FnOnce(&mut TimerHandle)) -> Option<()> {
        let mut handle = self.handle.get()?;
        change(&mut handle);
        self.handle.set(Some(handle));
        Some(())
    }
}
