//! `evloop fmt`.
