//! `evloop explain --diff`.

use std::path::Path;

use super::explain::{self, DEFAULT_TRACE_STEPS};
use super::overwrite::InUse;
use super::streams;
use crate::explore::Token;
use crate::runtime::Runtime;
use crate::source::error::Error;
use crate::source::script::Script;
use crate::trace::Trace;
use crate::trace::diff::{self, Side};
use crate::trace::page::{self, Caption};

/// Each of `wanted` is a version of Node or a token.
pub(super) fn run(
    script: &Script,
    runtime: &Runtime,
    wanted: [&str; 2],
    html: Option<&Path>,
) -> Result<i32, Error> {
    let [first, second] = wanted.map(|wanted| trace_of(script, runtime, wanted));
    show(&[first?, second?], html)
}

pub(super) fn show(runs: &[(Trace, Caption); 2], html: Option<&Path>) -> Result<i32, Error> {
    let code = i32::from(runs.iter().any(|(trace, _)| trace.was_refused));
    if let Some(path) = html {
        let mut in_use = InUse::default();
        runs.iter().for_each(|(trace, _)| explain::add_sources(&mut in_use, trace));
        in_use.add_output("--html", path)?;
        return explain::save(path, &page::side_by_side(runs, "")).map(|()| code);
    }
    let sides =
        runs.each_ref().map(|(trace, caption)| Side { trace, name: &caption.title, causes: &caption.causes });
    Ok(streams::print(&explain::fill(diff::explain(sides))).max(code))
}

fn trace_of(script: &Script, runtime: &Runtime, wanted: &str) -> Result<(Trace, Caption), Error> {
    let refusal =
        |why: String| Error::plain(format!("`--diff` takes two tokens or two versions of Node: {why}"));
    if wanted.bytes().all(|byte| byte.is_ascii_digit()) {
        let runtime = runtime.clone().profile(wanted.parse().map_err(refusal)?);
        let caption = Caption { title: format!("On Node {wanted}"), schedule: None, causes: Vec::new() };
        return Ok((explain::record(script, &runtime, DEFAULT_TRACE_STEPS)?, caption));
    }
    let token: Token = wanted.parse().map_err(refusal)?;
    let runtime = runtime.clone().replaying(token);
    let trace = explain::record(script, &runtime, DEFAULT_TRACE_STEPS)?;
    let order = explain::search_briefly(script, &runtime)?
        .orders
        .into_iter()
        .find(|order| order.outcome == trace.outcome);
    Ok((
        trace,
        Caption {
            title: format!("With {wanted}"),
            schedule: Some(wanted.to_owned()),
            causes: order.map(|order| order.causes).unwrap_or_default(),
        },
    ))
}
