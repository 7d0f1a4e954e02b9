//! Values as plain Rust data, for whatever is outside a program's heap.

use std::cell::RefCell;
use std::rc::Rc;

/// A copy of one of a program's values.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `nil`.
    #[default]
    Nil,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string.
    String(String),
    /// A list.
    List(Vec<Value>),
    /// A record's fields, oldest first.
    Record(Vec<(String, Value)>),
    /// An error's fields, among them `name` and `message`.
    Error(Vec<(String, Value)>),
}

/// A function written in Rust. The program gets its failure as an error with that message.
pub(crate) type Native = Rc<RefCell<dyn FnMut(&[Value]) -> Result<Value, String>>>;
