//! Where divergence comes from.

use rllc_amdgpu_facts::bank::SGPR;
use rllc_amdgpu_facts::{feature, intrinsic, op};
use rllc_mir::{Block, Function, Inst, Property, VReg};
use rllc_passes::analysis::{DivergenceSources, Uniformity, Variation};

use crate::AmdGpu;
use crate::addressing::{FLAT, PRIVATE};
use crate::banks::{bank_of, is_atomic};

// Bits of an opcode's `ts_flags`.
const ATOMIC: u64 = 0b11 << 57;
const NEVER_UNIFORM: u64 = 1 << 61;

pub fn uniformity(func: &Function) -> Uniformity {
    Uniformity::new(func, &AmdGpu)
}

impl DivergenceSources for AmdGpu {
    fn variation(&self, func: &Function, inst: Inst) -> Variation {
        let info = func.info(inst);
        let is_divergent = match func.opcode(inst) {
            op::V_READLANE_B32 | op::V_READFIRSTLANE_B32 => return Variation::AlwaysUniform,
            op::COPY => match func.operand(inst, 1).as_reg().filter(|reg| reg.is_physical()) {
                Some(source) if func.bank(source) == Some(SGPR) => return Variation::AlwaysUniform,
                source => source.is_some(),
            },
            _ if info.ts_flags() & (NEVER_UNIFORM | ATOMIC) != 0 => true,
            op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD => may_read_private_memory(func, inst),
            op::G_ADDRSPACE_CAST => {
                func.subtarget.has(feature::GLOBALLY_ADDRESSABLE_SCRATCH)
                    && [0, 1].map(|it| func.operand_type(inst, it).address_space())
                        == [FLAT, PRIVATE]
            }
            _ if !info.is(Property::PreIsel) => {
                let inputs = func.operands(inst).iter().filter(|operand| operand.is_use());
                let mut banks = inputs.filter_map(|input| bank_of(func, input.as_reg()?));
                banks.any(|bank| bank != SGPR)
                    || info.name().starts_with("FLAT_LOAD") && may_read_private_memory(func, inst)
                    || info.name().starts_with("SCRATCH_LOAD")
            }
            _ if let Some(called) = func.intrinsic(inst) => match func.facts().intrinsic(called) {
                _ if !info.name().starts_with("G_INTRINSIC") => false,
                called if called.is_always_uniform() => return Variation::AlwaysUniform,
                called => called.is_source_of_divergence(),
            },
            // Lanes take turns, and each sees what the one before has left.
            _ => is_atomic(func, inst) || info.name().starts_with("G_AMDGPU_BUFFER_ATOMIC_"),
        };
        if is_divergent { Variation::NeverUniform } else { Variation::LikeInputs }
    }

    fn is_uniform_register(&self, func: &Function, reg: VReg) -> bool {
        bank_of(func, reg) == Some(SGPR)
    }
}

/// One private address names other memory in each lane.
fn may_read_private_memory(func: &Function, load: Inst) -> bool {
    let accesses = func.memory(load);
    accesses.is_empty() || accesses.iter().any(|it| matches!(it.address_space, FLAT | PRIVATE))
}

/// Whether `reg` is a lane mask that control flow keeps as an `s32` or `s64`. It has a bit for each
/// lane already, so it stays in SGPRs although it may count as divergent.
#[doc(alias = "isS32S64LaneMask")]
pub fn is_control_flow_mask(func: &Function, reg: VReg) -> bool {
    let is_break = |inst| func.intrinsic(inst) == Some(intrinsic::amdgcn_if_break);
    let makes_mask = |inst| is_break(inst) || matches!(func.opcode(inst), op::SI_IF | op::SI_ELSE);
    const BROKEN_LANES: usize = 3;
    func.def(reg).is_some_and(makes_mask)
        || func.uses(reg).any(|each| each.index == BROKEN_LANES && is_break(each.inst))
}

/// Whether `block` ends by switching lanes off. Any other branch moves the whole wave.
#[doc(alias = "hasDivergentBranch")]
pub fn parts_lanes(func: &Function, block: Block) -> bool {
    let mut terminators = func.insts_reversed(block).take_while(|&it| func.is_terminator(it));
    terminators.any(|inst| matches!(func.opcode(inst), op::SI_IF | op::SI_ELSE | op::SI_LOOP))
}
