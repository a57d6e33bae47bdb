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
mod instruction;
mod memo;
mod memory;
mod metadata;
mod numbering;
mod operand;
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
    numbered_registers: Numbering<VReg>,
    named_registers: FxHashMap<Symbol, VReg>,
    /// By virtual register.
    mentions: Vec<register::Mention>,
    blocks: Numbering<Block>,
    objects: Numbering<i32>,
    fixed_objects: Numbering<i32>,
    constants: Numbering<u32>,
    jump_tables: Numbering<u32>,
    machine_metadata: Numbering<u32>,
    memos: plain::Memos,
    seen: function::Seen,
    /// The parts of the current instruction; kept to save allocations.
    operands: Vec<Operand>,
    accesses: Vec<MemOperand>,
    /// Each `tied-def`: the use's index, the definition's index and the place in the file.
    ties: Vec<(usize, usize, usize)>,
    /// A second result without a type, and the place in the file, until the opcode is known.
    untyped_result: Option<(VReg, usize)>,
}
