//! Register banks on RISC-V: `vrb` for vectors, `fprb` for floats, `gprb` for all else.
//!
//! Types do not tell floats from integers, so the bank of a load, store or select is chosen from
//! the instructions that define and use its values. On RV32 a 64-bit scalar that is still there
//! after the legalizer is a double.

use rllc_mir::{Function, Inst, Opcode, RegBank, Type, VReg};
use rllc_passes::Context;
use rllc_passes::reg_bank_select::{Mapping, RegisterBankInfo, is_float_arithmetic};
use rllc_riscv_facts::bank::{FPRB, GPRB, VRB};
use rllc_riscv_facts::{feature, op};

use crate::RiscV;

fn scalar_bank(is_float: bool) -> RegBank {
    if is_float { FPRB } else { GPRB }
}

/// The commonest of the opcodes whose operands are all integers, and all vectors if the first is.
#[rustfmt::skip]
fn is_plain_integer_operation(opcode: Opcode) -> bool {
    use op::*;
    matches!(
        opcode,
        G_CONSTANT | G_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR | G_SHL | G_LSHR | G_ASHR
            | G_PTR_ADD | G_ICMP | G_SEXT_INREG | G_ANYEXT | G_TRUNC | G_BR | G_BRCOND
    )
}

impl RegisterBankInfo for RiscV {
    fn mapping(&self, cx: &Context<'_>, inst: Inst) -> Option<Mapping> {
        let opcode = cx.func.opcode(inst);
        let (reg, ty) =
            (|index| cx.func.vreg(inst, index), |index| cx.func.operand_type(inst, index));
        if is_plain_integer_operation(opcode) && !ty(0).is_vector() {
            return Some(Mapping::uniform(cx.func, inst, GPRB));
        }
        let scalars = scalar_bank(is_float_arithmetic(opcode));
        let guess =
            Mapping::by_operand(cx.func, inst, |_, ty| if ty.is_vector() { VRB } else { scalars });
        let is_double = |index| ty(index) == Type::S64 && !cx.func.subtarget.has(feature::_64BIT);
        let is_atomic = || cx.func.memory(inst).iter().any(|access| access.is_atomic());
        Some(match opcode {
            op::G_SPLAT_VECTOR if is_double(1) || is_written_as_float(cx.func, reg(1)) => {
                guess.with(1, FPRB)
            }
            op::G_INTRINSIC => match float_scalar_operand(cx.func, inst) {
                Some(index) if guess.bank(index) == Some(GPRB) => guess.with(index, FPRB),
                _ => guess,
            },
            op::G_SELECT if ty(0).is_vector() => Mapping::uniform(cx.func, inst, VRB),
            _ if guess.bank(0) == Some(VRB) => guess,

            op::G_IMPLICIT_DEF => guess.with(0, scalar_bank(is_read_as_float(cx.func, reg(0)))),
            op::G_LOAD | op::G_STORE if is_atomic() => guess,
            op::G_LOAD if is_double(0) || is_read_as_float(cx.func, reg(0)) => guess.with(0, FPRB),
            op::G_STORE if is_double(0) || is_written_as_float(cx.func, reg(0)) => {
                guess.with(0, FPRB)
            }
            op::G_SELECT => {
                let is_float =
                    |reg| cx.func.bank(reg) == Some(FPRB) || is_written_as_float(cx.func, reg);
                let votes = [is_read_as_float(cx.func, reg(0)), is_float(reg(2)), is_float(reg(3))];
                let is_majority = votes.into_iter().filter(|&vote| vote).count() >= 2;
                Mapping::uniform(cx.func, inst, scalar_bank(is_double(0) || is_majority))
                    .with(1, GPRB)
            }
            op::G_FCMP => Mapping::uniform(cx.func, inst, FPRB).with(0, GPRB),
            op::G_FPTOSI | op::G_FPTOUI | op::G_FCVT_W_RV64 | op::G_FCVT_WU_RV64 | op::G_FCLASS => {
                guess.with(1, FPRB)
            }
            op::G_SITOFP | op::G_UITOFP => guess.with(0, FPRB),
            op::G_MERGE_VALUES if is_double(0) => guess.with(0, FPRB),
            op::G_UNMERGE_VALUES if is_double(2) => guess.with(2, FPRB),
            _ => guess,
        })
    }
}

fn is_read_as_float(func: &Function, reg: VReg) -> bool {
    func.users(reg).any(|user| match func.opcode(user) {
        op::G_FCMP
        | op::G_FCLASS
        | op::G_FPTOSI
        | op::G_FPTOUI
        | op::G_FCVT_W_RV64
        | op::G_FCVT_WU_RV64 => true,
        _ => stays_in_float_bank(func, user),
    })
}

fn is_written_as_float(func: &Function, reg: VReg) -> bool {
    func.def(reg).is_some_and(|def| {
        matches!(func.opcode(def), op::G_SITOFP | op::G_UITOFP) || stays_in_float_bank(func, def)
    })
}

fn stays_in_float_bank(func: &Function, inst: Inst) -> bool {
    match func.opcode(inst) {
        op::COPY => {
            func.operand(inst, 0).as_reg().and_then(|result| func.bank(result)) == Some(FPRB)
        }
        opcode => is_float_arithmetic(opcode),
    }
}

/// The operand of a floating-point vector intrinsic that may be a scalar in place of a vector.
fn float_scalar_operand(func: &Function, inst: Inst) -> Option<usize> {
    let name = func.facts().intrinsic_name(func.intrinsic(inst)?).strip_prefix("llvm.riscv.")?;
    let is_masked = name.ends_with(".mask");
    // The arguments follow the result and the intrinsic's name.
    let argument = match name.split('.').next()? {
        "vfadd" | "vfsub" | "vfrsub" | "vfmul" | "vfdiv" | "vfrdiv" | "vfmin" | "vfmax"
        | "vfsgnj" | "vfsgnjn" | "vfsgnjx" | "vfmerge" | "vfslide1up" | "vfslide1down"
        | "vfwadd" | "vfwsub" | "vfwmul" => 2,
        "vfmacc" | "vfnmacc" | "vfmsac" | "vfnmsac" | "vfmadd" | "vfnmadd" | "vfmsub"
        | "vfnmsub" | "vfwmacc" | "vfwnmacc" | "vfwmsac" | "vfwnmsac" | "vfwmaccbf16" => 1,
        "vmfeq" | "vmfne" | "vmflt" | "vmfle" | "vmfgt" | "vmfge" => 1 + usize::from(is_masked),
        _ => return None,
    };
    Some(2 + argument)
}
