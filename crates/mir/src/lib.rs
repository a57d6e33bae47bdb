//! Machine IR: its data model, reader, printer and verifier.
//!
//! Internal to rllc; the `rllc` crate holds the stable API. Nothing here names a target.

mod flags;
mod float;
mod float_math;
mod flow;
pub mod frame;
mod function;
pub mod header;
mod ids;
mod int;
mod memory;
mod module;
mod operand;
mod predicate;
mod target;
mod types;

pub use flags::{InstFlags, Properties, RegFlags};
pub use float::{Float, FloatFormat};
pub use float_math::Rounding;
pub use flow::{Dominators, post_order};
pub use function::{BlockData, Change, Constraint, Extras, Function, Position, Successor, Use};
pub use ids::{Block, Inst, MetadataId, Reg, Symbol, VReg};
pub use int::Int;
pub use memory::{AtomicOrdering, MemFlags, MemOperand, MemSource};
pub use module::Module;
pub use operand::{Operand, RegOperand};
pub use predicate::Predicate;
pub use rllc_facts::{
    Facts, Feature, Intrinsic, Opcode, PhysReg, Property, RegBank, RegClass, SubReg, intrinsic, op,
};
pub use target::{Subtarget, Target};
pub use types::Type;
