//! Libcalls under AAPCS64.

use rllc_aarch64_facts::{class, feature, flag, mask, op, reg};
use rllc_mir::{Abi, Constraint, Feature, Function, Opcode, Operand, PhysReg, Type};
use rllc_passes::legalizer::{CallValue, CallingConvention, Libcall, Location, Outcome, Unable};
use rllc_passes::{Context, Dest, MachineIRBuilder};

/// No libcall needs more argument registers than these.
type Registers = [PhysReg; 6];

static W: Registers = [reg::W0, reg::W1, reg::W2, reg::W3, reg::W4, reg::W5];
static X: Registers = [reg::X0, reg::X1, reg::X2, reg::X3, reg::X4, reg::X5];
static H: Registers = [reg::H0, reg::H1, reg::H2, reg::H3, reg::H4, reg::H5];
static S: Registers = [reg::S0, reg::S1, reg::S2, reg::S3, reg::S4, reg::S5];
static D: Registers = [reg::D0, reg::D1, reg::D2, reg::D3, reg::D4, reg::D5];
static Q: Registers = [reg::Q0, reg::Q1, reg::Q2, reg::Q3, reg::Q4, reg::Q5];

static RESERVED_ARGUMENTS: [Feature; 7] = {
    use feature::*;
    [RESERVE_X1, RESERVE_X2, RESERVE_X3, RESERVE_X4, RESERVE_X5, RESERVE_X6, RESERVE_X7]
};

/// The registers that `+call-saved-xN` makes callee-saved.
static CALL_SAVED: [(Feature, PhysReg); 9] = [
    (feature::CALL_SAVED_X8, reg::X8),
    (feature::CALL_SAVED_X9, reg::X9),
    (feature::CALL_SAVED_X10, reg::X10),
    (feature::CALL_SAVED_X11, reg::X11),
    (feature::CALL_SAVED_X12, reg::X12),
    (feature::CALL_SAVED_X13, reg::X13),
    (feature::CALL_SAVED_X14, reg::X14),
    (feature::CALL_SAVED_X15, reg::X15),
    (feature::CALL_SAVED_X18, reg::X18),
];

/// SLS hardening reserves x16 and x17 for its thunks, so an indirect call must avoid them.
pub fn indirect_call(func: &Function) -> Opcode {
    if func.subtarget.has(feature::HARDEN_SLS_BLR) { op::BLRNoIP } else { op::BLR }
}

pub fn abi(func: &Function) -> Abi {
    let is_usual = matches!(&*func.header.ir.calling_convention, "" | "fastcc");
    Abi {
        callee_saved: is_usual.then_some(mask::CSR_AArch64_AAPCS),
        integer_arguments: &X,
        float_arguments: &Q,
        float_bits: 128,
        extends_words: false,
    }
}

pub struct Convention;

impl CallingConvention for Convention {
    fn assign(&self, cx: &Context<'_>, values: &[CallValue]) -> Outcome<Vec<Location>> {
        let (mut integers, mut floats) = (0usize, 0);
        let assign = |value: &CallValue| {
            let ty = cx.func.ty(value.reg);
            let (next, file, ty, count) = match (value.is_float, ty.bits()) {
                (true, 16) => (&mut floats, &H, ty, 1),
                (true, 32) => (&mut floats, &S, ty, 1),
                (true, 64) => (&mut floats, &D, ty, 1),
                (true, 128) => (&mut floats, &Q, ty, 1),
                (false, ..=32) => (&mut integers, &W, Type::S32, 1),
                (false, ..=64) => (&mut integers, &X, Type::S64, 1),
                (false, 128) => (&mut integers, &X, Type::S64, 2),
                _ => return Err(Unable),
            };
            // A pair starts at an even register.
            *next = next.next_multiple_of(count) + count;
            Ok(Location { registers: file.get(*next - count..*next).ok_or(Unable)?, ty })
        };
        values.iter().map(assign).collect()
    }

    fn extends_at_copy(&self) -> bool {
        true
    }

    /// The callee must preserve all that the caller has to, and need nothing of the caller's frame.
    fn allows_tail_call(&self, func: &Function) -> bool {
        let caller = &func.header.ir;
        let mut attributes = caller.parameters.iter().flat_map(|each| each.attributes.iter());
        matches!(&*caller.calling_convention, "" | "ccc" | "fastcc" | "coldcc" | "swiftcc")
            && !attributes.any(|(name, _)| matches!(name, "byval" | "inreg" | "swifterror"))
    }

    fn call_instruction(
        &self,
        b: &mut MachineIRBuilder<'_>,
        call: &Libcall<'_>,
        is_tail_call: bool,
    ) -> (Opcode, Vec<Operand>) {
        let callee =
            Operand::ExternalSymbol { name: b.func.intern(call.name), offset: 0, flags: 0 };
        let preserved = preserved_registers(b.func, call.returns_first_argument && !is_tail_call);
        if is_tail_call {
            return (op::TCRETURNdi, vec![callee, Operand::Imm(0), preserved]);
        } else if b.pass.module.flag("RtLibUseGOT").is_none_or(|value| value == "i32 0") {
            return (op::BL, vec![callee, preserved]);
        }
        let opcode = indirect_call(b.func);
        let class = if opcode == op::BLR { class::GPR64 } else { class::GPR64noip };
        let dest = Dest::New(b.func.subtarget.pointer_type(0), Constraint::Class(class));
        let entry = callee.with_target_flags(flag::AARCH64_GOT);
        (opcode, vec![b.build(op::G_GLOBAL_VALUE, dest, &[entry]).into(), preserved])
    }

    fn function_name<'a>(&self, cx: &Context<'_>, usual_name: &'a str) -> Outcome<&'a str> {
        let triple = &cx.func.subtarget.triple;
        if let Some(&reserved) =
            RESERVED_ARGUMENTS.iter().find(|&&each| cx.func.subtarget.has(each))
        {
            let name = cx.func.facts().feature_name(reserved);
            cx.pass.log(format_args!("note: no function can be called with +{name}"));
            return Err(Unable);
        }
        let is_microsoft = triple.is_windows() && !triple.is_mingw_or_cygwin();
        match (usual_name, triple.is_darwin()) {
            ("__powisf2" | "__powidf2" | "ldexpf" | "frexpf", _) if is_microsoft => Err(Unable),
            ("bzero", false) => Err(Unable),
            ("exp10", true) => Ok("__exp10"),
            ("exp10f", true) => Ok("__exp10f"),
            _ => Ok(usual_name),
        }
    }

    fn atomic_prefix(&self) -> Option<&'static str> {
        Some("__aarch64_")
    }
}

fn preserved_registers(func: &mut Function, keeps_first_argument: bool) -> Operand {
    let mask = match (func.subtarget.triple.is_darwin(), keeps_first_argument) {
        (true, true) => mask::CSR_Darwin_AArch64_AAPCS_ThisReturn,
        (true, false) => mask::CSR_Darwin_AArch64_AAPCS,
        (false, true) => mask::CSR_AArch64_AAPCS_ThisReturn,
        _ if func.header.ir.attributes.has("shadowcallstack") => mask::CSR_AArch64_AAPCS_SCS,
        _ => mask::CSR_AArch64_AAPCS,
    };
    let facts = func.facts();
    let saved = CALL_SAVED.iter().filter(|(feature, _)| func.subtarget.has(*feature));
    let parts = |whole| facts.sub_registers(whole).map(|(_, part)| part).chain([whole]);
    let extra: Vec<PhysReg> = saved.flat_map(|&(_, whole)| parts(whole)).collect();
    if extra.is_empty() {
        return Operand::RegMask(mask.0.into());
    }
    let is_kept = |each: &PhysReg| facts.mask_preserves(mask, *each) || extra.contains(each);
    let kept: Vec<i32> = facts.all_registers().filter(is_kept).map(|each| each.0.into()).collect();
    Operand::CustomRegMask(func.intern_list(&kept))
}
