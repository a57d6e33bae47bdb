//! The externs of passes/rules/prelude.rules, which documents them.

pub mod instructions;
pub mod numbers;
pub mod registers;
pub mod types;

/// The widest scalar that a rule may make.
const WIDTH_LIMIT: i64 = 1 << 23;

fn checked_width(width: i64) -> Option<u32> {
    (1..=WIDTH_LIMIT).contains(&width).then_some(width as u32)
}
