//! The opcodes of matrix intrinsics. Each has its intrinsic's name, and a suffix for its variant.

use rllc_amdgpu_facts::{bank, feature};
use rllc_mir::{Feature, Function, Inst, Opcode, VReg};

/// The size of an accumulator that needs no `_mac` form, which ties it to the result.
const SMALL_ACCUMULATOR: u32 = 128;

/// `V_MFMA_F32_4X4X1F32` for a call of `llvm.amdgcn.mfma.f32.4x4x1f32`.
pub(super) fn namesake(func: &Function, call: Inst) -> Option<String> {
    let name = func.facts().intrinsic_name(func.intrinsic(call)?).strip_prefix("llvm.amdgcn.")?;
    Some(format!("V_{}", name.replace('.', "_").to_ascii_uppercase()))
}

/// Names the formats of the two factors of an F8F6F4 instruction, which their sizes tell.
/// `elements` is how many each lane holds.
pub(super) fn formats(func: &Function, name: &str, factors: [VReg; 2], elements: u32) -> String {
    let [a, b] = factors.map(|factor| func.ty(factor).bits() / elements);
    if name.contains("F8F6F4") { format!("_f{a}_f{b}") } else { String::new() }
}

/// Whether the register has the size of the operand with this name. One of under 32 bits takes a
/// whole register.
pub(super) fn fits(func: &Function, opcode: Opcode, name: &str, reg: VReg) -> bool {
    let info = func.facts().opcode(opcode);
    let class = info.named_operand(name).and_then(|index| info.operands()[index].class());
    class.is_some_and(|class| func.facts().class(class).size() == func.ty(reg).bits().max(32))
}

/// Whether the subtarget has the MFMA or SMFMAC, whose first factor has `bits` in each lane.
fn is_supported(func: &Function, name: &str, bits: u32) -> bool {
    let has = |feature: Feature| func.subtarget.has(feature);
    let is_dropped =
        name.ends_with("BF16") || matches!(name, "V_MFMA_I32_16X16X16I8" | "V_MFMA_I32_32X32X8I8");
    match bits {
        65.. => has(feature::GFX950_INSTS),
        _ if name.ends_with("P8") || name.ends_with("BF8") => has(feature::FP8_INSTS),
        _ if name.ends_with("XF32") => has(feature::XF32_INSTS),
        _ if name.starts_with("V_SMFMAC") || name.ends_with("_I8") => has(feature::GFX940_INSTS),
        _ if name.ends_with("_1K") || name.ends_with("F64") => has(feature::GFX90A_INSTS),
        _ => has(feature::MAI_INSTS) && !(is_dropped && has(feature::GFX940_INSTS)),
    }
}

/// The opcode for a call whose intrinsic's name starts with `family`, given the suffix for its
/// name.
fn variant(
    func: &Function,
    call: Inst,
    family: &str,
    suffix: impl Fn(&str, [VReg; 2]) -> String,
) -> Option<Opcode> {
    let name = namesake(func, call).filter(|name| name.starts_with(family))?;
    let mut inputs = func.inputs(call);
    let (a, b, c, result) = (inputs.next()?, inputs.next()?, inputs.next()?, func.vreg(call, 0));
    let suffix = suffix(&name, [a, b]);
    let find = |name: &str| func.facts().find_opcode(&format!("{name}{suffix}_e64"));
    // A few opcodes have no separator between their shape and their type.
    let joined = || name.rsplit_once('_').and_then(|(shape, ty)| find(&format!("{shape}{ty}")));
    let opcode = find(&name).or_else(joined)?;
    let operands = [("vdst", result), ("src0", a), ("src1", b), ("src2", c)];
    let has_sizes = operands.iter().all(|&(name, reg)| fits(func, opcode, name, reg));
    (has_sizes && is_supported(func, &name, func.ty(a).bits())).then_some(opcode)
}

pub fn mfma_opcode(func: &Function, call: Inst) -> Option<Opcode> {
    const F8F6F4_ELEMENTS: u32 = 32;
    let result = func.results(call).next()?;
    let tied = if func.ty(result).bits() > SMALL_ACCUMULATOR { "_mac" } else { "" };
    let in_vgprs =
        func.bank(result) == Some(bank::VGPR) && func.subtarget.has(feature::GFX90A_INSTS);
    let home = if in_vgprs { "_vgprcd" } else { "" };
    variant(func, call, "V_MFMA", |name, factors| {
        format!("{}{tied}{home}", formats(func, name, factors, F8F6F4_ELEMENTS))
    })
}

pub fn unscaled_mfma_opcode(func: &Function, call: Inst) -> Option<Opcode> {
    let scaled = func.facts().opcode_name(mfma_opcode(func, call)?);
    func.facts().find_opcode(&format!("V_MFMA_{}", scaled.strip_prefix("V_MFMA_SCALE_")?))
}

pub fn smfmac_opcode(func: &Function, call: Inst) -> Option<Opcode> {
    variant(func, call, "V_SMFMAC", |_, _| String::new())
}
