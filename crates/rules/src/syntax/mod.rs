//! From text to syntax trees.
//!
//! A file is split into `items`, whose bodies stay tokens, because `for` and `define` substitute
//! tokens. When a rule is wanted, its `loops` are unrolled, its `arms` are parsed, and the named
//! patterns in them are replaced by their cases (`inline`).

mod arms;
mod ast;
mod cursor;
mod expand;
mod externs;
mod formulas;
mod inline;
mod items;
mod lex;
mod loops;
mod meanings;
mod read;
mod scoped;
mod terms;

pub(crate) use ast::*;
pub(crate) use formulas::read_contract;
pub(crate) use inline::{check_pattern, expand_rule};
pub use items::{Extern, ExternStyle, RuleKind};
pub(crate) use items::{Group, Items, Rule};
pub(crate) use meanings::read_meanings;
