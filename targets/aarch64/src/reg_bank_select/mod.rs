//! Register banks on AArch64: `gpr` for integers of up to 64 bits and pointers, `fpr` for the rest.
//!
//! Types do not tell floats from integers, so the bank of a load, store, select or PHI is chosen
//! from the instructions that define and use its values.

mod float_hints;

use rllc_aarch64_facts::bank::{FPR, GPR};
use rllc_aarch64_facts::{class, intrinsic, op};
use rllc_mir::{Constraint, Function, Inst, RegBank, Type};
use rllc_passes::reg_bank_select::{Mapping, RegisterBankInfo, is_float_arithmetic};
use rllc_passes::{Context, Dest, MachineIRBuilder, operands};

use crate::AArch64;
use float_hints::{Hints, is_conversion_to_integer};
use rllc_passes::analysis::{def_if, direct_constant};

fn bank_for(is_float: bool) -> RegBank {
    if is_float { FPR } else { GPR }
}

fn bank_of_type(ty: Type) -> RegBank {
    bank_for(ty.is_vector() || ty.bits() > 64)
}

impl RegisterBankInfo for AArch64 {
    fn mapping(&self, cx: &Context<'_>, inst: Inst) -> Option<Mapping> {
        let ty = |index| cx.func.operand_type(inst, index);
        Some(match cx.func.opcode(inst) {
            op::G_ADD
            | op::G_SUB
            | op::G_PTR_ADD
            | op::G_MUL
            | op::G_SDIV
            | op::G_UDIV
            | op::G_AND
            | op::G_OR
            | op::G_XOR
            | op::G_SHL
            | op::G_LSHR
            | op::G_ASHR => Mapping::uniform(cx.func, inst, bank_for(ty(0).is_vector())),
            opcode if is_float_arithmetic(opcode) => Mapping::uniform(cx.func, inst, FPR),
            // The commonest of those that have nothing to do with floats.
            op::G_BR => Mapping::of(&[]),
            op::G_CONSTANT | op::G_BRCOND | op::G_FRAME_INDEX => {
                Mapping::of(&[bank_of_type(ty(0))])
            }
            op::G_ICMP | op::G_ZEXT | op::G_SEXT | op::G_ANYEXT => {
                Mapping::by_operand(cx.func, inst, |_, ty| bank_of_type(ty))
            }
            op::COPY => Mapping::of(&[bank_of_type(ty(0))]),
            op::G_BITCAST => {
                let (to, from) = (bank_of_type(ty(0)), bank_of_type(ty(1)));
                Mapping::of(&[to, from]).costing(if to == from {
                    0
                } else {
                    self.copy_cost(to, from)
                })
            }
            _ => refined(Hints(cx), inst, by_operand(Hints(cx), inst)),
        })
    }

    fn maps_itself(&self, func: &Function, inst: Inst) -> bool {
        func.opcode(inst) == op::COPY
            && (0..2).all(|index| func.operand_type(inst, index).is_valid())
    }

    fn alternatives(&self, cx: &Context<'_>, inst: Inst) -> Vec<Mapping> {
        let func = cx.func;
        let bits = func.operands(inst).first().map_or(0, |_| func.operand_type(inst, 0).bits());
        match (func.opcode(inst), bits) {
            _ if func.explicit_operands(inst).len() < func.operands(inst).len() => Vec::new(),
            (op::G_OR, 32 | 64) => vec![Mapping::of(&[GPR; 3]), Mapping::of(&[FPR; 3])],
            (op::G_LOAD, 64) => vec![Mapping::of(&[GPR, GPR]), Mapping::of(&[FPR, GPR])],
            (op::G_BITCAST, 32 | 64) => {
                let crossing = |banks| Mapping::of(banks).costing(self.copy_cost(GPR, FPR));
                let within = Mapping::of;
                vec![
                    within(&[GPR; 2]),
                    within(&[FPR; 2]),
                    crossing(&[FPR, GPR]),
                    crossing(&[GPR, FPR]),
                ]
            }
            _ => Vec::new(),
        }
    }

    fn copy_cost(&self, to: RegBank, _from: RegBank) -> u32 {
        if to == GPR { 5 } else { 4 }
    }

    /// DUP and INS from a GPR read a whole W register, so a narrow lane is widened to `s32`.
    fn prepare(&self, b: &mut MachineIRBuilder<'_>, inst: Inst, mapping: &Mapping) {
        match b.func.opcode(inst) {
            op::G_DUP => widen_lane(b, inst, 1, mapping),
            op::G_INSERT_VECTOR_ELT => widen_lane(b, inst, 2, mapping),
            _ => {}
        }
    }
}

#[inline(never)]
fn widen_lane(b: &mut MachineIRBuilder<'_>, inst: Inst, index: usize, mapping: &Mapping) {
    let lane = b.func.vreg(inst, index);
    if mapping.bank(index) != Some(GPR)
        || b.func.bank(lane) != Some(GPR)
        || b.func.ty(lane).bits() >= 32
    {
        return;
    }
    let word = Dest::New(Type::S32, Constraint::Bank(GPR));
    let wide = match direct_constant(b.func, lane) {
        Some(value) if b.func.opcode(inst) == op::G_DUP => b.int_constant(word, &value),
        _ => b.build(op::G_ANYEXT, word, operands![lane]),
    };
    b.func.set_reg(inst, index, wide);
}

/// The first guess: by type, and by what the opcode itself reads and writes.
fn by_operand(hints: Hints<'_>, inst: Inst) -> Mapping {
    let (writes, reads) = (hints.writes_float(inst), hints.reads_floats(inst));
    Mapping::by_operand(hints.0.func, inst, |operand, ty| {
        if (operand.is_def() && writes) || (operand.is_use() && reads) {
            FPR
        } else {
            bank_of_type(ty)
        }
    })
}

/// Corrects `guess` for the opcodes that can work in either bank, or need both.
fn refined(hints: Hints<'_>, inst: Inst, guess: Mapping) -> Mapping {
    let b = hints.0;
    let (reg, ty) = (|index| b.func.vreg(inst, index), |index| b.func.operand_type(inst, index));
    let is_in_fpr = |index| b.func.bank(reg(index)) == Some(FPR);
    let is_float = |index| is_in_fpr(index) || hints.is_written_as_float(reg(index));
    let all_fpr = || Mapping::uniform(b.func, inst, FPR);
    let starts_in_gpr = guess.bank(0) == Some(GPR);
    match b.func.opcode(inst) {
        op::G_LOAD if starts_in_gpr => guess.with(0, bank_for(hints.loads_float(inst))),
        op::G_LOAD => guess.costing(2),
        op::G_INDEXED_LOAD if hints.accesses_ir_float(inst) => guess.with(0, FPR),
        op::G_STORE if hints.is_written_as_float(reg(0)) => guess.with(0, FPR),
        op::G_INDEXED_STORE if hints.is_written_as_float(reg(1)) => guess.with(1, FPR),
        op::G_SELECT if starts_in_gpr => {
            let votes = [hints.is_read_as_float(reg(0)), is_float(2), is_float(3)];
            let is_majority = votes.into_iter().filter(|&vote| vote).count() >= 2;
            if is_majority { all_fpr().with(1, GPR) } else { guess }
        }

        op::G_TRUNC if ty(1) == Type::S128 => all_fpr(),
        op::G_EXTRACT if ty(1).bits() == 128 => Mapping::uniform(
            b.func,
            inst,
            bank_for(b.func.class(reg(1)) != Some(class::XSeqPairsClass)),
        ),
        op::G_UNMERGE_VALUES if starts_in_gpr => {
            let source = ty(b.func.def_count(inst));
            let is_float =
                source.is_vector() || source == Type::S128 || hints.is_read_as_float(reg(0));
            if is_float { all_fpr() } else { guess }
        }

        op::G_SITOFP | op::G_UITOFP if !ty(0).is_vector() => {
            Mapping::of(&[FPR, bank_for(is_in_fpr(1) && hints.keeps_size(inst, 1))])
        }
        op::G_FPTOSI
        | op::G_FPTOUI
        | op::G_FPTOSI_SAT
        | op::G_FPTOUI_SAT
        | op::G_LROUND
        | op::G_LLROUND
        | op::G_INTRINSIC_LRINT
        | op::G_INTRINSIC_LLRINT
            if !ty(0).is_vector() =>
        {
            Mapping::of(&[bank_for(ty(0) == Type::S16 || hints.keeps_integer_in_fpr(inst, 1)), FPR])
        }

        // A loaded lane stays in `fpr` so that the load and the G_DUP can become LD1R.
        op::G_DUP => {
            let is_loaded = def_if(b.func, reg(1), op::G_LOAD).is_some();
            Mapping::of(&[FPR, bank_for(is_loaded || (ty(1).bits() != 8 && is_float(1)))])
        }
        op::G_EXTRACT_VECTOR_ELT => Mapping::of(&[FPR, FPR, GPR]),
        op::G_INSERT_VECTOR_ELT => Mapping::of(&[FPR, FPR, bank_for(is_in_fpr(2)), GPR]),
        op::G_BUILD_VECTOR => {
            let is_constant =
                b.func.inputs(inst).all(|lane| def_if(b.func, lane, op::G_CONSTANT).is_some());
            let is_computed =
                b.func.def(reg(1)).is_some_and(|def| is_float_arithmetic(b.func.opcode(def)));
            let needs_fpr = is_computed || ty(1).bits() < 32 || is_in_fpr(1);
            if needs_fpr && !is_constant { all_fpr() } else { guess }
        }
        opcode if (op::G_VECREDUCE_SEQ_FADD.0..=op::G_VECREDUCE_UMIN.0).contains(&opcode.0) => {
            all_fpr()
        }
        op::G_SQSHLU_I => all_fpr(),

        op::G_INTRINSIC | op::G_INTRINSIC_W_SIDE_EFFECTS => match b.func.intrinsic(inst) {
            Some(id) if is_conversion_to_integer(id) && hints.keeps_integer_in_fpr(inst, 2) => {
                all_fpr()
            }
            Some(
                intrinsic::aarch64_neon_vcvtfxs2fp
                | intrinsic::aarch64_neon_vcvtfxu2fp
                | intrinsic::aarch64_neon_vcvtfp2fxs
                | intrinsic::aarch64_neon_vcvtfp2fxu,
            ) => guess.with(0, FPR).with(2, FPR),
            _ => guess,
        },
        _ => guess,
    }
}
