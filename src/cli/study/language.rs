//! Which of the playground's languages a text that does not compile was meant to be in.

use crate::el::syntax::guess_language;
use crate::runtime::Runtime;
use crate::source::script::{Language, Script, extension_of};

const KINDS_OF_JAVASCRIPT: [(&str, Language); 3] =
    [("js", Language::Js), ("mjs", Language::Mjs), ("ts", Language::Ts)];

/// Gives the extension of that language.
pub(super) fn likelier_than_its_own(script: &Script, runtime: &Runtime) -> Option<&'static str> {
    let compiles_as = |&(extension, language): &(&str, Language)| {
        let other = Script { language, ..Script::new(&format!("main.{extension}"), &script.text) };
        runtime.prepare(&other).is_ok()
    };
    let javascript = || KINDS_OF_JAVASCRIPT.into_iter().find(compiles_as).map(|(extension, _)| extension);
    let meant = match (guess_language(&script.text), script.language) {
        (Some(Language::El), _) if compiles_as(&("el", Language::El)) => Some("el"),
        // Many a slip in `.el` happens to be JavaScript.
        (Some(Language::El) | None, Language::El) => None,
        (Some(Language::El), _) => javascript().or(Some("el")),
        (_, Language::El) => javascript().or(Some("js")),
        _ => javascript(),
    };
    meant.filter(|&extension| extension != extension_of(&script.name))
}
