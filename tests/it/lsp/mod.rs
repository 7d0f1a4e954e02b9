//! `evloop lsp`, and what else the project gives to editors.

mod client;
mod features;
mod grammar;
mod neovim;
mod protocol;
mod rename;
