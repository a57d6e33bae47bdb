//! Machine IR: its data model, reader, printer and verifier.
//!
//! Internal to rllc; the `rllc` crate holds the stable API. Nothing here names a target.

mod asm;
mod cycles;
pub mod debug_info;
mod digits;
mod edges;
mod flags;
mod float;
mod float_math;
mod flow;
pub mod frame;
mod function;
pub mod header;
mod ids;
mod int;
pub mod ir;
mod memo;
mod memory;
mod module;
mod operand;
mod predicate;
#[doc(alias = "MIRPrinter")]
pub mod print;
#[doc(alias = "MIRParser")]
mod read;
mod releases;
mod scalar_kind;
mod source;
mod target;
pub mod target_info;
mod triple;
mod types;
#[doc(alias = "MachineVerifier")]
pub mod verify;

pub use cycles::{Cycle, CycleData, Cycles};
pub use flags::{InstFlags, Properties, RegFlags};
pub use float::{Float, FloatFormat};
pub use float_math::Rounding;
pub use flow::{Dominators, post_order};
pub use function::{BlockData, Change, Constraint, Extras, Function, Position, Successor, Use};
pub use ids::{Block, Inst, MetadataId, Reg, Symbol, VReg};
pub use int::Int;
pub use memory::{AtomicOrdering, MemFlags, MemOperand, MemSource};
pub use module::{Machine, Module};
pub use operand::{Operand, RegOperand};
pub use predicate::Predicate;
pub use read::ReadError;
pub use rllc_facts::{
    Facts, Feature, FeatureSet, Intrinsic, Opcode, PhysReg, Property, RegBank, RegClass, RegMask,
    SubReg, ValueKind, intrinsic, op,
};
pub use scalar_kind::{ScalarKind, Typed, is_float_operand};
pub use source::{Contents, Source, StoredFile, is_ir};
pub use target::{Abi, Subtarget, Target};
pub use triple::Triple;
pub use types::Type;
