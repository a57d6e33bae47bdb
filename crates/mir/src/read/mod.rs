//! Reads a function's document: its YAML fields, then its body.
//!
//! The reader refuses what llc's parser refuses, at the same place. Registers, blocks and stack
//! objects are renumbered as llc does. Whether the code makes sense is the verifier's question.

mod asm;
mod blocks;
mod cfi;
pub(crate) mod cursor;
mod dialect;
pub(crate) mod error;
mod fields;
mod frame;
mod function;
mod head;
mod instruction;
mod memory;
mod metadata;
mod numbering;
mod operand;
mod piece;
mod plain;
mod register;
mod target_info;
mod tokens;
mod types;
pub(crate) mod yaml;

use rllc_facts::Facts;
use rustc_hash::FxHashMap;

pub use error::ReadError;
pub(crate) use function::read_function;
pub(crate) use plain::Memos;

use crate::ir::locals::Locals;
use crate::{Block, Function, MemOperand, Module, Operand, Symbol, Type, VReg};
use numbering::Numbering;

/// A function under construction, and what the file's names and numbers stand for in it.
struct Reader<'a> {
    module: &'a Module,
    facts: &'static Facts,
    function: Function,
    locals: Locals<'a>,
    /// What `p0` is.
    default_pointer: Type,
    /// The registers up to here have the numbers that the file gives them, and are declared with a
    /// constraint that they may have. In llc's output that is all of them.
    listed_registers: u32,
    /// The others.
    numbered_registers: Numbering<VReg>,
    named_registers: FxHashMap<Symbol, VReg>,
    /// For each register after the listed ones.
    mentions: Vec<register::Mention>,
    blocks: Numbering<Block>,
    objects: Numbering<i32>,
    fixed_objects: Numbering<i32>,
    constants: Numbering<u32>,
    jump_tables: Numbering<u32>,
    machine_metadata: Numbering<u32>,
    memos: &'a mut Memos,
    seen: function::Seen,
    /// The parts of the current instruction; kept to save allocations.
    operands: Vec<Operand>,
    accesses: Vec<MemOperand>,
    /// False if the operands are known to be in order, and to have no ties.
    needs_arranging: bool,
    /// The place after the last opcode that was not part of a familiar head.
    operands_start: usize,
    /// Each `tied-def`: the use's index, the definition's index and the place in the file.
    ties: Vec<(usize, usize, usize)>,
    /// A second result without a type, and the place in the file, until the opcode is known.
    untyped_result: Option<(VReg, usize)>,
}
