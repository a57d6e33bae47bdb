//! Fields of the hardware registers, as `s_getreg` and `s_setreg` name them.

use rllc_amdgpu_facts::intrinsic::{amdgcn_s_getreg, amdgcn_s_setreg};
use rllc_amdgpu_facts::op::G_INTRINSIC_W_SIDE_EFFECTS;
use rllc_mir::Type;
use rllc_passes::legalizer::{Outcome, registers, replaced};
use rllc_passes::{MachineIRBuilder, operands};

const MODE: i64 = 1;
const TRAP_STATUS: i64 = 3;
const IB_STATUS_2: i64 = 28;

const fn field(register: i64, offset: i64, width: i64) -> i64 {
    register | offset << 6 | (width - 1) << 11
}

pub const SINGLE_DENORMAL_MODE: i64 = field(MODE, 4, 2);
/// Zero if the dispatch has no clusters.
pub const CLUSTER_ID: i64 = field(IB_STATUS_2, 6, 4);
pub const FLAT_ID_IN_CLUSTER: i64 = field(IB_STATUS_2, 21, 4);

/// The floating-point environment: the modes, and the exceptions that have occurred.
const ENVIRONMENT: [i64; 2] = [field(MODE, 0, 23), field(TRAP_STATUS, 0, 5)];

pub fn get_environment(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result] = registers(&b.context());
    let read =
        |field| b.build(G_INTRINSIC_W_SIDE_EFFECTS, Type::S32, operands![amdgcn_s_getreg, field]);
    let words = ENVIRONMENT.map(read);
    b.merge(result, &words);
    replaced(b)
}

pub fn set_environment(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [environment] = registers(&b.context());
    for (field, word) in ENVIRONMENT.into_iter().zip(b.unmerge(Type::S32, environment)) {
        let field = i64::from(field as i16);
        super::emit(b, G_INTRINSIC_W_SIDE_EFFECTS, operands![amdgcn_s_setreg, field, word]);
    }
    replaced(b)
}
