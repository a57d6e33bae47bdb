//! The rewrites that both bank selectors use. Each works on the builder's root, whose operands
//! have their banks.

pub mod arithmetic;
pub mod indexing;
pub mod multiply;
pub mod scalar_buffer;
pub mod stack;

use rllc_amdgpu_facts::bank::VGPR;
use rllc_mir::VReg;
use rllc_passes::MachineIRBuilder;
use rllc_passes::reg_bank_select::{Repairs, part_type};

use super::{bank_of, unmerge_on};

/// The halves of the root's input `index`: those of its repair, or else new ones on its own bank.
fn halves(b: &mut MachineIRBuilder<'_>, repairs: &Repairs, index: usize) -> [VReg; 2] {
    if let &[low, high] = repairs.parts(index) {
        return [low, high];
    }
    let value = b.func.vreg(b.root, index);
    let half = part_type(b.func.ty(value), 2);
    let parts = unmerge_on(b, bank_of(b.func, value).unwrap_or(VGPR), half, value);
    [parts[0], parts[1]]
}
