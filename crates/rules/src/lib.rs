//! The compiler of the rule language that docs/rules.md describes.
//!
//! Internal to rllc; the `rllc` crate holds the stable API.
//!
//! Text is split into items (`syntax`), each rule is checked and flattened into arms of plain
//! steps (`check`), and the arms of a pass are merged into a table in which they share their tests
//! (`batches`). A build script writes the result as static data, and the tests as Rust
//! ([`generate`]); a user's rules take the same path at run time, and their tests are interpreted.

mod batches;
mod check;
mod compiler;
mod constants;
mod diagnostic;
pub mod formula;
pub mod generate;
mod kind;
pub mod match_table;
mod operator;
mod semantics;
mod shadowing;
mod source;
mod syntax;
pub mod table;
mod tablegen;
mod vocabulary;

pub use check::CheckedArm;
pub use compiler::{CheckedRule, Compiler, SELECTION_TABLE};
pub use constants::named_type;
pub use diagnostic::{Diagnostic, Error, Severity, nearest};
pub use kind::Kind;
pub use operator::{Binary, Unary};
pub use semantics::Semantics;
pub use source::{Layer, Source, Span};
pub use syntax::{Extern, ExternStyle, RuleKind};
pub use vocabulary::Export;
