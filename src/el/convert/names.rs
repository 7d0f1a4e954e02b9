//! Chooses JavaScript names for variables and fields.
//!
//! A `$` cannot occur in a name of `.el`, so every name that has one is free.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::helpers;
use crate::el::resolve::{Binding, Resolution, VariableId};
use crate::el::syntax::ast::Name;

/// JavaScript's reserved words, CommonJS's variables, and the globals that converted programs use.
const TAKEN: &str = "arguments case class const debugger default delete do enum eval export extends function \
    implements import instanceof interface new null package private protected public static super switch this \
    typeof var void with yield \
    __dirname __filename exports module require \
    Array Date Error Infinity JSON Math NaN Number Object Promise RangeError ReferenceError String SyntaxError \
    TypeError Uint8Array WeakMap clearImmediate clearTimeout console process setImmediate \
    setInterval setTimeout undefined";

/// The properties of `Object.prototype`.
const INHERITED: &str = "__defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ __proto__ \
    constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf";

pub(super) struct Names<'a> {
    resolution: &'a Resolution,
    by_variable: Vec<Cow<'a, str>>,
}

impl<'a> Names<'a> {
    pub fn new(resolution: &'a Resolution) -> Self {
        let taken: FxHashSet<_> = TAKEN.split_whitespace().chain(helpers::names()).collect();
        let choose =
            |name: &'a str| if taken.contains(name) { format!("{name}$").into() } else { name.into() };
        Self { resolution, by_variable: resolution.variables().iter().map(|v| choose(&v.name)).collect() }
    }

    pub fn of(&self, name: &Name) -> String {
        match self.resolution.binding(name) {
            Binding::Variable(id) => self.by_variable[id.index()].to_string(),
            Binding::KnownGlobal | Binding::Builtin(_) => name.text.clone(),
        }
    }

    /// Gives a variable a name of its own, for where JavaScript would make its scope wider.
    pub fn set_apart(&mut self, declaration: &Name) {
        if let Binding::Variable(id @ VariableId(number)) = self.resolution.binding(declaration) {
            self.by_variable[id.index()] = format!("{}${number}", declaration.text).into();
        }
    }
}

/// Whether a field has to be kept under another name: see `propertyOf` in `helpers.js`.
pub(super) fn is_inherited(field: &str) -> bool {
    INHERITED.split_whitespace().any(|inherited| inherited == field)
}
