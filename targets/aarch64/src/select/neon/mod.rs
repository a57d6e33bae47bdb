//! Advanced SIMD: what the rules in rules/select/neon leave to Rust.

pub(crate) mod constants;
pub(crate) mod lanes;
pub(crate) mod operands;
pub(crate) mod tuples;

use rllc_aarch64_facts::{feature, op};
use rllc_mir::{Function, Inst, VReg};

/// Whether `inst` computes on lanes that the subtarget has no instructions for.
/// Moving a whole vector needs only the float registers.
pub fn is_unavailable(func: &Function, inst: Inst) -> bool {
    let has_lanes = |reg: VReg| func.ty(reg).is_vector() && !func.ty(reg).is_scalable();
    !func.subtarget.has(feature::NEON)
        && func.results(inst).chain(func.inputs(inst)).any(has_lanes)
        && !matches!(
            func.opcode(inst),
            op::G_IMPLICIT_DEF
                | op::G_FREEZE
                | op::G_BITCAST
                | op::G_INTTOPTR
                | op::G_PTRTOINT
                | op::G_LOAD
                | op::G_STORE
                | op::G_INDEXED_LOAD
                | op::G_INDEXED_STORE
        )
}
