//! Libcalls under the RISC-V calling conventions.

use rllc_mir::{Function, Opcode, Operand, PhysReg, RegMask, Subtarget, Triple, Type};
use rllc_passes::legalizer::{CallValue, CallingConvention, Libcall, Location, Outcome, Unable};
use rllc_passes::{Context, MachineIRBuilder};
use rllc_riscv_facts::{feature, flag, mask, op, reg};

/// The `ilp32e` and `lp64e` ABIs have only these, and no libcall needs more.
static INTEGERS: [PhysReg; 6] = [reg::X10, reg::X11, reg::X12, reg::X13, reg::X14, reg::X15];
static HALVES: [PhysReg; 3] = [reg::F10_H, reg::F11_H, reg::F12_H];
static SINGLES: [PhysReg; 3] = [reg::F10_F, reg::F11_F, reg::F12_F];
static DOUBLES: [PhysReg; 3] = [reg::F10_D, reg::F11_D, reg::F12_D];
/// Zfinx and Zhinx keep floats in the low parts of the integer registers.
static WORDS: [PhysReg; 6] =
    [reg::X10_W, reg::X11_W, reg::X12_W, reg::X13_W, reg::X14_W, reg::X15_W];
static HALFWORDS: [PhysReg; 6] =
    [reg::X10_H, reg::X11_H, reg::X12_H, reg::X13_H, reg::X14_H, reg::X15_H];

pub fn abi_names(triple: &Triple) -> &'static [&'static str] {
    match crate::target::is_64_bit(triple) {
        true => &["lp64", "lp64f", "lp64d", "lp64e"],
        false => &["ilp32", "ilp32f", "ilp32d", "ilp32e"],
    }
}

/// The ABI's float suffix, such as the `d` of `ilp32d`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Abi {
    Embedded,
    SoftFloat,
    Single,
    Double,
}

impl Abi {
    /// The one that the command line or the module asks for, if the features allow it, and
    /// otherwise the one with the widest float registers that they allow.
    fn new(subtarget: &Subtarget, requested: Option<&str>) -> Abi {
        let has = |feature| subtarget.has(feature);
        let requested = requested.map(|name| name.trim_matches(['!', '"']));
        let known = requested.filter(|name| abi_names(&subtarget.triple).contains(name));
        match known.and_then(|name| name.chars().next_back()) {
            _ if has(feature::E) => Abi::Embedded,
            Some('e') => Abi::Embedded,
            Some('2' | '4') => Abi::SoftFloat,
            Some('f') if has(feature::F) => Abi::Single,
            Some('d') if has(feature::D) => Abi::Double,
            Some('f' | 'd') => Abi::SoftFloat,
            _ if has(feature::D) => Abi::Double,
            _ if has(feature::F) => Abi::Single,
            _ => Abi::SoftFloat,
        }
    }

    fn of(cx: &Context<'_>) -> Abi {
        Abi::new(&cx.func.subtarget, cx.pass.requested_abi())
    }

    fn callee_saved(self) -> RegMask {
        match self {
            Abi::Embedded => mask::CSR_ILP32E_LP64E,
            Abi::SoftFloat => mask::CSR_ILP32_LP64,
            Abi::Single => mask::CSR_ILP32F_LP64F,
            Abi::Double => mask::CSR_ILP32D_LP64D,
        }
    }
}

pub fn abi(func: &Function, requested: Option<&str>) -> rllc_mir::Abi {
    let (abi, signature) = (Abi::new(&func.subtarget, requested), &func.header.ir);
    let is_usual = matches!(&*signature.calling_convention, "" | "fastcc")
        && !signature.attributes.has("interrupt");
    rllc_mir::Abi {
        callee_saved: is_usual.then(|| abi.callee_saved()),
        integer_arguments: &INTEGERS,
        float_arguments: &DOUBLES,
        float_bits: match abi {
            Abi::Embedded | Abi::SoftFloat => 0,
            Abi::Single => 32,
            Abi::Double => 64,
        },
        extends_words: true,
    }
}

fn word(func: &Function) -> Type {
    Type::scalar(func.subtarget.data_layout.pointer_bits(0))
}

pub struct Convention;

impl CallingConvention for Convention {
    fn assign(&self, cx: &Context<'_>, values: &[CallValue]) -> Outcome<Vec<Location>> {
        let (abi, word) = (Abi::of(cx), word(cx.func));
        let has = |feature| cx.func.subtarget.has(feature);
        let (mut integers, mut floats) = (0, 0);
        let assign = |value: &CallValue| {
            let bits = cx.func.ty(value.reg).bits();
            let (next, file, ty): (_, &'static [PhysReg], _) = match (value.is_float, bits, abi) {
                (true, 16, Abi::Single | Abi::Double) if has(feature::ZFHMIN) => {
                    (&mut floats, &HALVES, Type::S16)
                }
                (true, ..=32, Abi::Single | Abi::Double) => (&mut floats, &SINGLES, Type::S32),
                (true, 64, Abi::Double) => (&mut floats, &DOUBLES, Type::S64),
                (true, 16, _) if has(feature::ZHINXMIN) => (&mut integers, &HALFWORDS, Type::S16),
                (true, 32, _) if has(feature::ZFINX) => (&mut integers, &WORDS, Type::S32),
                _ if bits <= word.bits() || bits == 2 * word.bits() => {
                    (&mut integers, &INTEGERS, word)
                }
                // A larger value would be passed indirectly.
                _ => return Err(Unable),
            };
            let first = *next;
            *next += bits.div_ceil(ty.bits()) as usize;
            Ok(Location { registers: file.get(first..*next).ok_or(Unable)?, ty })
        };
        values.iter().map(assign).collect()
    }

    fn call_instruction(
        &self,
        b: &mut MachineIRBuilder<'_>,
        call: &Libcall<'_>,
        _is_tail_call: bool,
    ) -> (Opcode, Vec<Operand>) {
        let name = b.func.intern(call.name);
        let callee = Operand::ExternalSymbol { name, offset: 0, flags: flag::RISCV_CALL };
        let preserved = Abi::of(&b.context()).callee_saved();
        (op::PseudoCALL, vec![callee, Operand::RegMask(preserved.0.into())])
    }

    fn function_name<'a>(&self, _cx: &Context<'_>, usual_name: &'a str) -> Outcome<&'a str> {
        if usual_name == "bzero" { Err(Unable) } else { Ok(usual_name) }
    }
}
