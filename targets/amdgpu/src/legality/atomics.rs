//! The atomic operations that each address space has.

use super::*;

pub fn compare_exchange(query: &Query) -> Action {
    match query.types[1].address_space() {
        _ if !query.is_one_of(&[S32, S64]) => Action::Unsupported,
        GLOBAL | FLAT => Action::Custom,
        LOCAL | REGION => Action::Legal,
        _ => Action::Unsupported,
    }
}

/// For a `G_ATOMICRMW_*`.
pub fn is_native(query: &Query, subtarget: &Subtarget) -> bool {
    let (ty, space) = (query.types[0], query.types[1].address_space());
    let has_integers = matches!(space, GLOBAL | LOCAL | REGION)
        || space == FLAT && subtarget.has(feature::FLAT_ADDRESS_SPACE);
    match query.opcode {
        G_ATOMICRMW_FADD => adds_floats(ty, space, subtarget),
        G_ATOMICRMW_FMIN | G_ATOMICRMW_FMAX => compares_floats(ty, space, subtarget),
        G_ATOMICRMW_FMINIMUM | G_ATOMICRMW_FMAXIMUM => false,
        G_ATOMICRMW_USUB_COND | G_ATOMICRMW_USUB_SAT => has_integers && ty == S32,
        _ => has_integers && (ty == S32 || ty == S64),
    }
}

fn adds_floats(ty: Type, space: u32, subtarget: &Subtarget) -> bool {
    use feature::*;
    let features: &[_] = match (ty, space) {
        (S32, LOCAL | REGION) => &[GFX8_INSTS],
        (S32, GLOBAL) => &[ATOMIC_FADD_RTN_INSTS, ATOMIC_FADD_NO_RTN_INSTS],
        (S32, FLAT) => &[FLAT_ATOMIC_FADD_F32_INST],
        (S64, LOCAL | GLOBAL | FLAT) => &[GFX90A_INSTS, GFX1250_INSTS],
        (V2S16, LOCAL) => &[ATOMIC_DS_PK_ADD_16_INSTS],
        (V2S16, GLOBAL | addressing::BUFFER_FAT) => &[
            ATOMIC_BUFFER_GLOBAL_PK_ADD_F16_INSTS,
            ATOMIC_BUFFER_GLOBAL_PK_ADD_F16_NO_RTN_INSTS,
            ATOMIC_GLOBAL_PK_ADD_BF16_INST,
        ],
        (V2S16, FLAT) => &[ATOMIC_FLAT_PK_ADD_16_INSTS],
        _ => &[],
    };
    features.iter().any(|&feature| subtarget.has(feature))
}

/// As in LLVM, a flat instruction makes every address space legal; selection refuses the others.
fn compares_floats(ty: Type, space: u32, subtarget: &Subtarget) -> bool {
    let (global, flat) = match ty {
        S32 => (feature::ATOMIC_FMIN_FMAX_GLOBAL_F32, feature::ATOMIC_FMIN_FMAX_FLAT_F32),
        S64 => (feature::ATOMIC_FMIN_FMAX_GLOBAL_F64, feature::ATOMIC_FMIN_FMAX_FLAT_F64),
        _ => return false,
    };
    space == LOCAL
        || subtarget.has(flat)
        || subtarget.has(global) && matches!(space, GLOBAL | addressing::BUFFER_FAT)
}
