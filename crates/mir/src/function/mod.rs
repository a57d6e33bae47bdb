//! A machine function: arenas of blocks, instructions and virtual registers.
//!
//! All edits go through the methods of [`Function`], which keep def and use lists and program
//! order, and note each change in a journal that passes drain.

mod append;
mod blocks;
mod control_flow;
mod edit;
mod instructions;
mod pools;
mod registers;
mod use_lists;

use std::sync::{Arc, OnceLock};

use cranelift_entity::PrimaryMap;
use rllc_facts::Facts;

pub use blocks::{BlockData, Position, Successor};
pub use edit::Change;
pub use instructions::Extras;
pub use registers::{Constraint, Use};

use crate::frame::Frame;
use crate::header::Header;
use crate::{Block, Inst, MemOperand, Operand, Properties, Subtarget, VReg};

#[doc(alias("MachineFunction", "MachineRegisterInfo"))]
#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub subtarget: Arc<Subtarget>,
    pub properties: Properties,
    pub header: Header,
    pub frame: Frame,

    blocks: PrimaryMap<Block, BlockData>,
    /// The blocks in program order.
    layout: Vec<Block>,
    flow: OnceLock<Box<control_flow::FlowAnalyses>>,
    insts: PrimaryMap<Inst, instructions::InstData>,
    vregs: PrimaryMap<VReg, registers::VRegData>,
    /// The operands of all instructions; each owns a run of them.
    operands: Vec<Operand>,
    /// Beside each operand, its place in its register's def or use list.
    links: Vec<use_lists::Link>,
    memory: Vec<MemOperand>,
    extras: Vec<Extras>,
    pools: pools::Pools,
    journal: Vec<Change>,
    recording: edit::Recording,
    /// Whether it has ever had a debug instruction. If not, no use needs to be tested for one.
    has_debug: bool,
}

impl Function {
    pub fn new(name: String, subtarget: Arc<Subtarget>) -> Function {
        Function {
            name,
            subtarget,
            properties: Properties::default(),
            header: Header::default(),
            frame: Frame::default(),
            blocks: PrimaryMap::new(),
            layout: Vec::new(),
            flow: Default::default(),
            insts: PrimaryMap::new(),
            vregs: PrimaryMap::new(),
            operands: Vec::new(),
            links: Vec::new(),
            memory: Vec::new(),
            extras: vec![Extras::default()],
            pools: pools::Pools::default(),
            journal: Vec::new(),
            recording: edit::Recording::Nothing,
            has_debug: false,
        }
    }

    /// Makes room for about this many instructions, and for those that passes put in their place.
    pub fn reserve(&mut self, instructions: usize) {
        self.insts.reserve(instructions * 3);
        self.vregs.reserve(instructions * 2);
        self.operands.reserve(instructions * 9);
        self.links.reserve(instructions * 9);
        self.memory.reserve(instructions / 5);
        self.pools.reserve_strings(instructions / 5);
    }

    #[inline]
    pub fn facts(&self) -> &'static Facts {
        self.subtarget.facts
    }
}
