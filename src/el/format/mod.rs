//! The one style of `.el`.
