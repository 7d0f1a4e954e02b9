//! Natives for finding, compiling and running modules.

use std::rc::Rc;

use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, Exception, IntoJs, Object, Result, Value};

use crate::event_loop::Task;
use crate::event_loop::process::Caveat;
use crate::js::bundle::Code;
use crate::js::{Shared, call_hook, engine, library, modules};

pub(super) fn install<'js>(host: &Object<'js>, shared: &Rc<Shared>) -> Result<()> {
    host.set("loadOwn", Func::from(library::load))?;
    host.set("findModule", Func::from(modules::find))?;
    let bundle = shared.bundle.clone();
    host.set("exportNames", Func::from(move |name| modules::export_names(&bundle, name)))?;
    let bundle = shared.bundle.clone();
    host.set("resumptionAt", Func::from(move |offset| bundle.resumption_at(offset)))?;
    let own = Rc::clone(shared);
    host.set("runNextJobToo", Func::from(move || own.runs_next_job_too.set(true)))?;
    let own = Rc::clone(shared);
    host.set("callAfterJobs", Func::from(move |is_wanted| own.calls_after_jobs.set(is_wanted)))?;
    host.set("instrumentation", library::declare_instrumentation(host.ctx())?)?;
    host.set("mainName", shared.bundle.main())?;
    let own = Rc::clone(shared);
    host.set("loadFile", Func::from(move |ctx: Ctx<'js>, name: String| load(&ctx, &own, &name)))?;
    let own = Rc::clone(shared);
    let evaluate =
        move |ctx: Ctx<'js>, name: String, text: String| modules::evaluate(&ctx, &own, &name, &text);
    host.set("evaluateModule", Func::from(evaluate))?;
    let own = Rc::clone(shared);
    let link =
        move |ctx: Ctx<'js>, name: String, text: String| modules::link(&ctx, &own, &name, &text).map(drop);
    host.set("linkModule", Func::from(link))?;
    let bundle = shared.bundle.clone();
    let awaits = move |name: String| bundle.file(&name).is_ok_and(|file| file.has_top_level_await);
    host.set("hasTopLevelAwait", Func::from(awaits))?;
    action!(host, shared, "startModule", |process, task: u64| process.start_module(Task(task)));
    action!(host, shared, "settleModule", |process| {
        process.main_is_unsettled = false;
        process.profile.jobs_after_module_throws()
    });
    Ok(())
}

/// Gives the kind of a file, and its function or its text.
fn load<'js>(ctx: &Ctx<'js>, shared: &Shared, name: &str) -> Result<Value<'js>> {
    let file = shared.bundle.file(name).map_err(|error| Exception::throw_message(ctx, &error.to_string()))?;
    match &file.code {
        Code::CommonJs(compiled) | Code::Global(compiled) => {
            List(("commonjs", engine::run(ctx, compiled)?)).into_js(ctx)
        }
        Code::Module(text) => List(("module", text)).into_js(ctx),
        Code::Json(text) => List(("json", text)).into_js(ctx),
        Code::Faulty(fault) => {
            if fault.message.contains("label") {
                let (does, but) =
                    ("has a label that the engine cannot find".into(), "Node may find it".into());
                let caveat = Caveat { does, but, span: Some(fault.span), only_changes_text: false };
                shared.process.borrow_mut().note_caveat(caveat);
            }
            let line = shared.bundle.sources().locate(fault.span.start).line;
            let message = fault.message.trim_start_matches("SyntaxError: ");
            _ = Exception::throw_syntax(ctx, &format!("{message} ({name}:{line})"));
            let error = ctx.catch();
            call_hook::<_, ()>(ctx, "blameFile", (error.clone(), name))?;
            Err(ctx.throw(error))
        }
    }
}
