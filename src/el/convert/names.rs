//! Chooses JavaScript names for variables and fields.
//!
//! A `$` cannot occur in a name of `.el`, so every name that has one is free.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::helpers;
use crate::el::resolve::{Binding, Resolution, Variable, VariableId};
use crate::el::syntax::ast::Name;

/// JavaScript's reserved words, CommonJS's variables, and the globals that converted programs use.
const TAKEN: &str = "arguments case class const debugger default delete do enum eval export extends function \
    implements import instanceof interface new null package private protected public static super switch this \
    typeof var void with yield \
    __dirname __filename exports module require \
    Array Buffer Date Error Infinity JSON Map Math NaN Number Object Promise RangeError ReferenceError String SyntaxError \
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
        // The top levels of all files become one scope, which also surrounds every other file's code.
        let mut files: FxHashMap<&str, FxHashSet<Option<usize>>> = FxHashMap::default();
        resolution.variables().iter().for_each(|it| _ = files.entry(&it.name).or_default().insert(it.module));
        let choose = |(number, Variable { name, top_level, module, .. }): (usize, &'a Variable)| {
            if *top_level && module.is_some() && files[&**name].len() > 1 {
                format!("{name}${number}").into()
            } else if taken.contains(&**name) {
                format!("{name}$").into()
            } else {
                Cow::from(name)
            }
        };
        Self { resolution, by_variable: resolution.variables().iter().enumerate().map(choose).collect() }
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

/// A field as an object literal has it: see `propertyOf` in `helpers.js`.
pub(super) fn property_of(field: &str) -> String {
    let is_word = field.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match field.bytes().next() {
        Some(b'0'..=b'9' | b'#') => Code::string(&format!("#{field}")).to_string(),
        _ if is_inherited(field) => format!("\"#{field}\""),
        Some(_) if is_word => field.to_owned(),
        _ => Code::string(field).to_string(),
    }
}

/// Whether a field has to be kept under another name for being one of these.
pub(super) fn is_inherited(field: &str) -> bool {
    INHERITED.split_whitespace().any(|inherited| inherited == field)
}
