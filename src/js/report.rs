//! Words for why a JavaScript program stopped, at its own line.

use rquickjs::convert::List;
use rquickjs::{Ctx, FromJs, Object, Result, Value};

use super::advice::advice_for;
use super::bundle::Code;
use super::sites::Site;
use super::{Js, call_hook};
use crate::event_loop::process::{Description, Maker, Scene, Stop, Suspect, Trigger};
use crate::source::Span;
use crate::source::diagnostic::{Diagnostic, render, render_plain};
use crate::source::pasted::Pasted;

const MOST_CALLS_LISTED: usize = 8;
/// Describing an error may run the program's getters, and they may never return.
const MOST_INTERRUPTS_WHILE_DESCRIBING: u32 = 1000;

/// As `lib/trace/makers.js` gives it: the built-in that is called, and where.
pub(super) type KnownMaker = List<(String, Site)>;

/// What `lib/trace/report.js` knows of an error and of the callback that was running.
#[derive(Default)]
struct Account {
    summary: String,
    is_rejection: bool,
    /// Of the promise that has no handler.
    maker: Option<KnownMaker>,
    calls: Vec<Site>,
    /// A file that was loaded and does not compile.
    faulty_file: Option<String>,
    /// The importing file, and what it asked for.
    unresolved_import: Option<List<(String, String)>>,
    queue: String,
    callback: Option<Site>,
}

impl<'js> FromJs<'js> for Account {
    fn from_js(_: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let object = Object::from_value(value)?;
        Ok(Self {
            summary: object.get("summary")?,
            is_rejection: object.get("isRejection")?,
            maker: object.get("maker")?,
            calls: object.get("calls")?,
            faulty_file: object.get("faultyFile")?,
            unresolved_import: object.get("unresolvedImport")?,
            queue: object.get("queue")?,
            callback: object.get("callback")?,
        })
    }
}

impl Js {
    pub(super) fn span_of(&self, site: &Site) -> Option<Span> {
        self.shared.bundle.span_of(site)
    }

    pub(super) fn maker(&self, List((callee, site)): &KnownMaker) -> Option<Maker> {
        Some(Maker { callee: callee.clone(), span: self.span_of(site)? })
    }

    /// With the name of its queue, if Rust keeps its task.
    fn latest_callback<'js>(&self, ctx: &Ctx<'js>) -> (Option<&'static str>, Option<Value<'js>>) {
        let latest = self.shared.callbacks.borrow().latest.clone();
        latest.map(|(queue, function)| (queue.name(), function.to_value(ctx))).unzip()
    }

    pub(super) fn site_of_throw(&self) -> Option<Site> {
        self.context.with(|ctx| {
            let (queue, function) = self.latest_callback(&ctx);
            let error = Self::current_error(&ctx, self.thrown.clone()).ok()?;
            call_hook(&ctx, "siteOfThrow", (error, queue, function))
                .inspect_err(|_| drop(ctx.catch()))
                .ok()?
        })
    }

    pub(super) fn report(&mut self, stop: Stop) -> Description {
        let (thrown, bytes_in_use) = (self.thrown.clone(), self.shared.budget.used_at_overrun());
        // A program that has been stopped at a limit would be stopped again while it is described.
        let mut interrupts = 0;
        self.context.runtime().set_interrupt_handler(Some(Box::new(move || {
            interrupts += 1;
            interrupts > MOST_INTERRUPTS_WHILE_DESCRIBING
        })));
        let account: Account = self
            .context
            .with(|ctx| {
                let (queue, function) = self.latest_callback(&ctx);
                let account = call_hook(
                    &ctx,
                    "describe",
                    (Self::current_error(&ctx, thrown)?, stop == Stop::Threw, queue, function),
                );
                account.inspect_err(|_| drop(ctx.catch()))
            })
            .unwrap_or_else(|_| Account {
                summary: "value that cannot be printed".to_owned(),
                ..Account::default()
            });
        self.shared.budget.take_stop();
        self.watch_for_interrupts();
        let summary = account.summary.clone();
        let maker = account.maker.as_ref().and_then(|maker| self.maker(maker));
        let (report, span) = self.render_account(stop, account, maker.as_ref(), bytes_in_use);
        let remark = maker.map(|maker| maker.remark(&self.shared.bundle.sources()));
        Description { report, summary, span, remark }
    }

    fn render_account(
        &self,
        stop: Stop,
        account: Account,
        maker: Option<&Maker>,
        bytes_in_use: usize,
    ) -> (String, Option<Span>) {
        let bundle = &self.shared.bundle;
        let faulty_file = account.faulty_file.and_then(|name| bundle.file(&name).ok());
        if let Some(Code::Faulty(fault)) = faulty_file.as_deref().map(|file| &file.code) {
            let sources = bundle.sources();
            let colour = self.shared.process.borrow().output.colour;
            return (render(std::slice::from_ref(fault), &sources, colour), Some(fault.span));
        }
        let import = account
            .unresolved_import
            .filter(|_| matches!(stop, Stop::Threw | Stop::Refused))
            .and_then(|List((file, specifier))| bundle.span_of_string(&file, &specifier));
        let calls: Vec<(Span, &str)> =
            account.calls.iter().filter_map(|site| Some((self.span_of(site)?, &*site.0.3))).collect();
        let callback = account.callback.as_ref().and_then(|site| self.span_of(site));
        let is_endless = matches!(stop, Stop::OutOfSteps | Stop::Interrupted);
        let running_loop = is_endless.then(|| bundle.running_loop(&account.calls)).flatten();
        let source = running_loop.or(calls.first().map(|call| call.0)).or(import);
        let place = source.or(maker.map(|maker| maker.span)).or(callback);
        let span = place.unwrap_or_default();
        let (process, sources) = (self.shared.process.borrow(), self.shared.bundle.sources());
        // A fence in a file that is imported, or after some code, compiles as a template that is called.
        if stop == Stop::Threw
            && let Some(fence) = place.and_then(|place| Pasted::around(place, &sources).1.fence_at(place))
        {
            return (render(&[fence], &sources, process.output.colour), place);
        }
        let line_of = |span: Span| sources.locate(span.start).line;
        let mut diagnostic = match stop {
            Stop::Threw if account.is_rejection => match maker {
                Some(maker) => maker.unhandled(&account.summary, source).hint(maker.advice(".catch()", &sources)),
                None => Diagnostic::new(format!("unhandled rejection: {}", account.summary), span).hint(
                    "Node ignores the promise of an async function that it calls itself, so catch the error inside that function, with `try`",
                ),
            },
            Stop::Threw => Diagnostic::new(format!("uncaught {}", account.summary), span),
            Stop::Refused => {
                Diagnostic::new(format!("{} is not modelled by evloop", self.shared.refused.borrow()), span)
                    .hint(advice_for(
                        &self.shared.refused.borrow(),
                        if bundle.main_is_file() { sources.name(0) } else { "FILE" },
                    ))
            }
            _ => {
                let (noun, trigger) = match &*account.queue {
                    "tick" => ("the tick", Trigger::Tick),
                    "timeout" => ("the timeout", Trigger::Timeout),
                    "interval" => ("the interval", Trigger::Interval),
                    "immediate" => ("the immediate", Trigger::Immediate),
                    _ => ("the code", Trigger::Other),
                };
                let name = callback.filter(|_| trigger != Trigger::Other).or(place).map_or_else(
                    || "the program".to_owned(),
                    |span| format!("{noun} at line {}", line_of(span)),
                );
                let suspects = vec![Suspect { name, trigger }];
                process.limit_report(
                    stop,
                    &Scene { span, suspects, waiting_jobs: 0, calls: 0, stack_bytes: 0, bytes_in_use },
                )
            }
        };
        if place.is_none() {
            return (render_plain(&diagnostic.message, process.output.colour), None);
        }
        if source.is_none() && maker.is_none() && stop == Stop::Threw {
            diagnostic = diagnostic.label("in or after this callback");
        }
        let mut notes: Vec<String> = calls
            .windows(2)
            .map(|pair| {
                let name =
                    if pair[0].1.is_empty() { "a function".to_owned() } else { format!("`{}`", pair[0].1) };
                let location = sources.locate(pair[1].0.start);
                format!("in {name}, called at {}:{}", sources.name(location.file), location.line)
            })
            .collect();
        notes.dedup();
        let diagnostic = notes.into_iter().take(MOST_CALLS_LISTED).fold(diagnostic, Diagnostic::note);
        (render(&[diagnostic], &sources, process.output.colour), place)
    }
}
