//! `evloop lsp`.
