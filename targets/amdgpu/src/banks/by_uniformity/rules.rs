//! The rule for an instruction, by its opcode, its type and whether it is uniform.
//!
//! A rule says what each operand needs, and how the instruction is rewritten once it has that. An
//! instruction that is not listed here keeps its row in [`needs`]. A uniform one that only the
//! vector unit has is computed there, and read back from any lane.

use rllc_amdgpu_facts::bank::SGPR;
use rllc_amdgpu_facts::op::*;
use rllc_amdgpu_facts::{feature, intrinsic};
use rllc_mir::Type;
use rllc_passes::legalizer::{Outcome, replaced};
use rllc_passes::reg_bank_select::Repairs;
use rllc_passes::{Context, MachineIRBuilder};

use super::lower;
use crate::addressing::{CONSTANT, CONSTANT_32_BIT, GLOBAL};
use crate::banks::lower::{arithmetic, indexing, multiply, scalar_buffer, stack};
use crate::banks::needs::Need::{self, *};
use crate::banks::needs::{self, Row, SALU, VALU};
use crate::banks::{V2S16, has_scalar_compare, is_on, loads, prefetch, typed_operands};

type Lowering = fn(&mut MachineIRBuilder<'_>, &Repairs) -> Outcome;

pub struct Rule {
    pub operands: Row,
    pub lowering: Lowering,
}

const UNIFORM: bool = true;
const DIVERGENT: bool = false;

const ANY_EXTENDED: Need = Word(G_ANYEXT);
const ZERO_EXTENDED: Need = Word(G_ZEXT);
const SIGN_EXTENDED: Need = Word(G_SEXT);

fn plain(operands: Row) -> Rule {
    Rule { operands, lowering: |_, _| Ok(()) }
}

fn takes(needs: &'static [Need]) -> Rule {
    plain(Row::Leading(needs))
}

impl Rule {
    fn then(self, lowering: Lowering) -> Rule {
        Rule { lowering, ..self }
    }
}

/// An instruction is uniform if its first register is on the SGPR bank.
#[rustfmt::skip]
pub fn find(cx: &Context<'_>) -> Option<Rule> {
    let (func, inst) = (cx.func, cx.root);
    let Some((_, first)) = typed_operands(func, inst).next() else { return Some(takes(&[AsItIs])) };
    let (opcode, ty, is_uniform) = (func.opcode(inst), func.ty(first), is_on(func, first, SGPR));
    let (is_wide, source) = (ty.bits() == 64, || func.operand_type(inst, 1));
    let calls = |called| func.intrinsic(inst) == Some(called);
    Some(match (opcode, ty, is_uniform) {
        (G_CONSTANT, Type::S1, UNIFORM) => takes(&[Scalar]).then(|b, _| lower::widen_constant(b)),
        (G_IMPLICIT_DEF, Type::S1, UNIFORM) => takes(&[Scalar]),
        (G_CONSTANT | G_FCONSTANT | G_IMPLICIT_DEF, ..) => takes(&[AsItIs]),

        // Booleans. A uniform one is the lowest bit of an SGPR.
        (G_AND | G_OR | G_XOR | G_FREEZE, Type::S1, UNIFORM) => takes(&[ANY_EXTENDED]),
        (G_ICMP, _, UNIFORM) if has_scalar_compare(func, inst) => plain(SALU),
        (G_ICMP, _, UNIFORM) if func.operand_type(inst, 2) == Type::S16 => {
            match func.operand(inst, 1).as_predicate()?.is_signed() {
                true => takes(&[Scalar, SIGN_EXTENDED]),
                false => takes(&[Scalar, ZERO_EXTENDED]),
            }
        }
        (G_ICMP | G_FCMP, ..) => plain(VALU),
        (G_SELECT, _, DIVERGENT) if is_wide => {
            takes(&[Halves, Lanes, Vector]).then(arithmetic::by_halves)
        }
        (G_TRUNC, Type::S1, DIVERGENT) => {
            takes(&[Lanes, Vector]).then(|b, _| lower::test_lowest_bit(b))
        }
        (G_TRUNC | G_ANYEXT, _, UNIFORM) if ty == Type::S1 || source() == Type::S1 => {
            takes(&[AsItIs])
        }
        (G_ZEXT | G_SEXT, Type::S16, UNIFORM) if source() == Type::S1 => {
            takes(&[ANY_EXTENDED, Scalar]).then(|b, _| lower::extend_boolean(b))
        }
        (G_ZEXT | G_SEXT | G_ANYEXT, ..) if source() == Type::S1 => {
            plain(Row::EitherUnit).then(|b, _| lower::extend_boolean(b))
        }

        // The scalar unit has nothing below 32 bits.
        (G_ADD | G_SUB | G_MUL, Type::S16, UNIFORM) => takes(&[ANY_EXTENDED]),
        (G_SHL, Type::S16, UNIFORM) => takes(&[ANY_EXTENDED, ANY_EXTENDED, ZERO_EXTENDED]),
        (G_LSHR | G_UMIN | G_UMAX, Type::S16, UNIFORM) => takes(&[ZERO_EXTENDED]),
        (G_ASHR, Type::S16, UNIFORM) => takes(&[SIGN_EXTENDED, SIGN_EXTENDED, ZERO_EXTENDED]),
        (G_SMIN | G_SMAX | G_ABS, Type::S16, UNIFORM) => takes(&[SIGN_EXTENDED]),
        (G_ADD | G_SUB | G_MUL | G_SHL | G_LSHR | G_ASHR | G_SMIN | G_SMAX | G_UMIN | G_UMAX
            | G_ABS, V2S16, UNIFORM) => plain(SALU).then(|b, _| lower::by_unpacked_lanes(b)),

        // The vector unit has little above 32 bits.
        (G_AND | G_OR | G_XOR, _, DIVERGENT) if is_wide => {
            takes(&[Halves, Vector]).then(arithmetic::by_halves)
        }
        (G_MUL, Type::S64, DIVERGENT) if !func.subtarget.has(feature::GFX1250_INSTS) => {
            takes(&[Halves, Vector]).then(multiply::by_halves)
        }
        (G_SEXT_INREG, Type::S64, DIVERGENT) => plain(VALU).then(|b, _| lower::sext_inreg(b)),
        (G_ZEXT, Type::S64, _) => takes(&[AsItIs, ZERO_EXTENDED]).then(|b, _| lower::extend(b)),
        (G_SEXT, Type::S64, _) => takes(&[AsItIs, SIGN_EXTENDED]).then(|b, _| lower::extend(b)),
        (G_ANYEXT, Type::S64, _) => takes(&[AsItIs, ANY_EXTENDED]).then(|b, _| lower::extend(b)),
        (G_CTPOP | G_BITREVERSE, _, DIVERGENT) => {
            plain(VALU).then(|b, _| arithmetic::narrow_on_vector_unit(b))
        }
        (G_AMDGPU_FFBH_U32 | G_AMDGPU_FFBL_B32 | G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF, ..)
            if !is_uniform && source() == Type::S64 =>
        {
            plain(VALU).then(arithmetic::find_bit_by_halves)
        }
        (G_ABS, _, DIVERGENT) => plain(VALU).then(|b, _| arithmetic::abs_by_maximum(b)),

        // Operations that take another form on one of the units.
        _ if opcode == G_SBFX || calls(intrinsic::amdgcn_sbfe) => {
            plain(Row::EitherUnit).then(|b, _| lower::extract_field(b, true))
        }
        _ if opcode == G_UBFX || calls(intrinsic::amdgcn_ubfe) => {
            plain(Row::EitherUnit).then(|b, _| lower::extract_field(b, false))
        }
        (G_AMDGPU_S_MUL_I64_I32 | G_AMDGPU_S_MUL_U64_U32, ..) => {
            plain(Row::EitherUnit).then(|b, _| multiply::of_extended_words(b))
        }
        (G_AMDGPU_MAD_I64_I32 | G_AMDGPU_MAD_U64_U32, _, UNIFORM) => {
            takes(&[AsItIs, AsItIs, Scalar]).then(|b, _| multiply::and_add(b))
        }
        (G_FABS | G_FNEG, ..) => {
            plain(needs::either_unit_if(func.subtarget.has(feature::SALU_FLOAT) && !is_wide))
        }
        // Selection gives the saved mask its class, even if it comes through a divergent PHI.
        _ if calls(intrinsic::amdgcn_end_cf) => takes(&[AsItIs]),
        (G_EXTRACT_VECTOR_ELT, _, UNIFORM) => plain(SALU).then(indexing::extract),
        (G_EXTRACT_VECTOR_ELT, ..) => takes(&[Halves, Vector, AsItIs]).then(indexing::extract),
        (G_INSERT_VECTOR_ELT, _, UNIFORM) => plain(SALU).then(indexing::insert),
        (G_INSERT_VECTOR_ELT, ..) => {
            takes(&[Vector, Vector, Halves, AsItIs]).then(indexing::insert)
        }

        // Memory.
        (G_LOAD | G_SEXTLOAD | G_ZEXTLOAD, _, UNIFORM) => match source().address_space() {
            GLOBAL | CONSTANT | CONSTANT_32_BIT if loads::can_be_scalar(cx, inst) => {
                takes(&[ANY_EXTENDED, Scalar]).then(|b, _| lower::scalar_load(b))
            }
            GLOBAL | CONSTANT => takes(&[Vector, Scalar]).then(|b, _| lower::vector_load(b)),
            _ => takes(&[Vector]).then(|b, _| lower::vector_load(b)),
        },
        (G_LOAD | G_SEXTLOAD | G_ZEXTLOAD, ..) => {
            takes(&[Vector]).then(|b, _| lower::vector_load(b))
        }
        (G_STORE, ..) if source().address_space() == GLOBAL => takes(&[Vector, AsItIs]),
        _ if scalar_buffer::vector_opcode(opcode).is_some() => match is_uniform {
            UNIFORM => plain(SALU),
            DIVERGENT => takes(&[AsItIs]).then(|b, _| scalar_buffer::load_per_lane(b)),
        },
        (G_DYN_STACKALLOC, ..) => takes(&[Scalar, AsItIs]).then(|b, _| stack::allocate(b)),
        _ if prefetch::is_dropped(func, inst) => takes(&[AsItIs]).then(|b, _| replaced(b)),
        (G_PREFETCH, ..) => takes(&[AsItIs]),

        _ if opcode.is_hint() => plain(Row::EitherUnit),
        (G_SELECT | G_BRCOND | G_FREEZE | G_TRUNC | G_ZEXT | G_SEXT | G_ANYEXT | G_SEXT_INREG
            | G_BITCAST | G_INTTOPTR | G_PTRTOINT | G_EXTRACT | G_INSERT
            | G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC | G_CONCAT_VECTORS | G_MERGE_VALUES
            | G_UNMERGE_VALUES | G_CTPOP | G_BITREVERSE | G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF
            | G_AMDGPU_FFBH_U32 | G_AMDGPU_FFBL_B32, ..) => plain(Row::EitherUnit),
        _ => plain(needs::row(func, inst)?),
    })
}
