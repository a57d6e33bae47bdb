//! AMDGPU's part of the machine verifier.

use rllc_amdgpu_facts::{feature, op, reg};
use rllc_facts::{OperandKind, Property};
use rllc_mir::verify::{Reservation, TargetChecks, TerminatorKind, Verdict, require};
use rllc_mir::{Function, Inst, Opcode, Operand, PhysReg, Properties, Reg, RegClass};
use smallvec::SmallVec;

use crate::AmdGpu;

// Bits of an opcode's `ts_flags`.
const VECTOR_ALU: u64 = 1 << 1;
const SDWA: u64 = 1 << 14;
const IMAGE: u64 = 0b111 << 20;

// Bits of a class's `ts_flags`.
const ALIGNMENT: u8 = 0b11;
const HAS_VECTOR_REGISTERS: u8 = 0b11 << 2;
const HAS_SCALAR_REGISTERS: u8 = 1 << 4;

/// An operand that takes a register or a 32-bit inline constant, but no literal.
const INLINE_32: OperandKind = OperandKind::Target(28);

fn class_of(func: &Function, reg: Reg) -> Option<RegClass> {
    match reg.as_virtual() {
        Some(reg) => func.class(reg),
        None => reg.as_physical().and_then(|reg| func.facts().minimal_class(reg)),
    }
}

/// Which kinds of register the class of `reg` holds.
fn register_kinds(func: &Function, reg: Reg) -> u8 {
    let flags = class_of(func, reg).map_or(0, |class| func.facts().class(class).ts_flags());
    flags & (HAS_VECTOR_REGISTERS | HAS_SCALAR_REGISTERS)
}

fn is_scalar(func: &Function, reg: Reg) -> bool {
    register_kinds(func, reg) == HAS_SCALAR_REGISTERS
}

fn is_inline_32(value: i32) -> bool {
    const RECIPROCAL_OF_TWO_PI: i32 = 0x3e22_f983;
    (-16..=64).contains(&value)
        || value == RECIPROCAL_OF_TWO_PI
        || [0.5, 1.0, 2.0, 4.0].contains(&f32::from_bits(value as u32).abs())
}

fn named(func: &Function, inst: Inst, name: &str) -> Option<Operand> {
    func.info(inst).named_operand(name).map(|index| func.operand(inst, index))
}

/// A VGPR to SGPR copy is illegal, except in SSA form, where `si-fix-sgpr-copies` has yet to move
/// its users to the VALU.
fn check_copy(func: &Function, inst: Inst) -> Verdict {
    let [Operand::Reg(to), Operand::Reg(from), ..] = *func.operands(inst) else {
        return Ok(());
    };
    require(
        func.properties.contains(Properties::IS_SSA)
            || !is_scalar(func, to.reg)
            || register_kinds(func, from.reg) & HAS_VECTOR_REGISTERS == 0,
        "illegal copy from vector register to SGPR",
    )
}

fn check_immediates(func: &Function, inst: Inst) -> Verdict {
    for (&operand, expected) in func.operands(inst).iter().zip(func.info(inst).operands()) {
        require(
            !matches!(operand, Operand::Float(_)),
            "FPImm Machine Operands are not supported. ISel should bitcast all fp values to \
             integers.",
        )?;
        if let Some(value) = operand.as_imm().filter(|_| expected.kind() == INLINE_32) {
            require(is_inline_32(value as i32), "Illegal immediate value for operand.")?;
        }
    }
    Ok(())
}

/// From gfx90a on, a VGPR tuple must start at an even register.
fn check_alignment(func: &Function, inst: Inst) -> Verdict {
    let facts = func.facts();
    let alignment = |class| facts.class(class).ts_flags() & ALIGNMENT;
    for (operand, expected) in func.operands(inst).iter().zip(func.info(inst).operands()) {
        if let (Operand::Reg(operand), Some(wanted)) = (operand, expected.class())
            && let Some(whole) = class_of(func, operand.reg)
            && register_kinds(func, operand.reg) & HAS_VECTOR_REGISTERS != 0
            && alignment(wanted) == 2
        {
            let class = facts.subreg_class(whole, operand.subreg).unwrap_or(whole);
            require(
                facts.class(class).size() <= 32 || alignment(class) == 2,
                "Subtarget requires even aligned vector registers",
            )?;
        }
    }
    Ok(())
}

fn check_sdwa(func: &Function, inst: Inst) -> Verdict {
    const WHOLE_DWORD: i64 = 6;
    const NEG_ABS_SEXT: i64 = 0b1_0011;
    let immediate = |name| named(func, inst, name).and_then(Operand::as_imm).unwrap_or(0);
    require(func.subtarget.has(feature::SDWA), "SDWA is not supported on this target")?;
    let selections = ["src0_sel", "src1_sel", "dst_sel"].map(immediate);
    require(selections.iter().all(|&part| part <= WHOLE_DWORD), "Invalid SDWA selection")?;
    let reads_8_bit_floats = matches!(
        func.opcode(inst),
        op::V_CVT_F32_FP8_sdwa
            | op::V_CVT_F32_BF8_sdwa
            | op::V_CVT_PK_F32_FP8_sdwa
            | op::V_CVT_PK_F32_BF8_sdwa
    );
    require(
        !reads_8_bit_floats || immediate("src0_modifiers") & NEG_ABS_SEXT == 0,
        "sext, abs and neg are not allowed on this instruction",
    )
}

/// The constant bus limit: a VALU instruction reads at most one SGPR, or two from GFX10 on.
fn check_constant_bus(func: &Function, inst: Inst) -> Verdict {
    let sources = ["src0", "src1", "src2"].into_iter();
    let mut scalars: SmallVec<[Reg; 3]> = sources
        .filter_map(|name| named(func, inst, name)?.as_reg())
        .filter(|&source| is_scalar(func, source))
        .filter(|source| !matches!(source.as_physical(), Some(reg::SGPR_NULL | reg::SGPR_NULL64)))
        .collect();
    scalars.sort_unstable();
    scalars.dedup();
    let limit = if func.subtarget.has(feature::GFX10_INSTS) { 2 } else { 1 };
    if func.opcode(inst) == op::V_WRITELANE_B32 {
        scalars.retain(|source| *source != reg::M0.into());
        return require(
            scalars.len() <= limit,
            "WRITELANE instruction violates constant bus restriction",
        );
    }
    require(scalars.len() <= limit, "VOP* instruction violates constant bus restriction")
}

/// Whether `machineFunctionInfo` gives the register a fixed job.
fn is_set_aside(func: &Function, register: PhysReg) -> bool {
    const KEYS: [&str; 6] = [
        "scratchRSrcReg",
        "frameOffsetReg",
        "stackPtrOffsetReg",
        "vgprForAGPRCopy",
        "sgprForEXECCopy",
        "longBranchReservedReg",
    ];
    let info = &func.header.target_info;
    let single = KEYS.iter().filter_map(|key| info.register(key));
    let mut all = single.chain(info.registers("wwmReservedRegs").iter().copied());
    all.any(|other| func.facts().registers_overlap(register, other))
}

impl TargetChecks for AmdGpu {
    fn check_instruction(&self, func: &Function, inst: Inst) -> Verdict {
        let (opcode, info) = (func.opcode(inst), func.info(inst));
        if opcode == op::COPY {
            return check_copy(func, inst);
        }
        if !opcode.is_target_specific() || info.is(Property::PreIsel) {
            return Ok(());
        }
        if info.ts_flags() & IMAGE != 0
            && (info.is(Property::MayLoad) || info.is(Property::MayStore))
        {
            require(
                !func.memory(inst).is_empty(),
                "missing memory operand from image instruction.",
            )?;
        }
        check_immediates(func, inst)?;
        check_alignment(func, inst)?;
        if info.ts_flags() & SDWA != 0 {
            check_sdwa(func, inst)?;
        }
        if info.ts_flags() & VECTOR_ALU != 0 {
            check_constant_bus(func, inst)?;
        }
        Ok(())
    }

    fn may_lack_type(&self, opcode: Opcode, index: usize) -> bool {
        // llc's `regbankselect` gives an unused carry a class and no type.
        let has_carry = matches!(opcode, op::G_AMDGPU_MAD_U64_U32 | op::G_AMDGPU_MAD_I64_I32);
        (has_carry || matches!(opcode, op::G_AMDGPU_WAVE_ADDRESS | op::G_SI_CALL)) && index == 1
    }

    /// Which numbered registers are reserved depends on occupancy and on the function's frame.
    fn reservation(&self, func: &Function, register: PhysReg) -> Reservation {
        let facts = func.facts();
        match Reservation::by_default(func, register) {
            Reservation::Certain if facts.register_name(register).contains("gpr") => {
                Reservation::Possible
            }
            Reservation::Free if is_set_aside(func, register) => Reservation::Possible,
            settled => settled,
        }
    }

    fn call_frame_opcodes(&self) -> (Opcode, Opcode) {
        (op::ADJCALLSTACKUP, op::ADJCALLSTACKDOWN)
    }

    fn vector_index_bits(&self, _: &Function) -> u32 {
        32
    }

    fn terminator_kind(&self, func: &Function, inst: Inst) -> TerminatorKind {
        match func.opcode(inst) {
            op::S_BRANCH => TerminatorKind::Jump,
            op::S_CBRANCH_SCC0
            | op::S_CBRANCH_SCC1
            | op::S_CBRANCH_VCCZ
            | op::S_CBRANCH_VCCNZ
            | op::S_CBRANCH_EXECZ
            | op::S_CBRANCH_EXECNZ => TerminatorKind::Conditional,
            _ if func.info(inst).name().ends_with("_term") => TerminatorKind::NoTransfer,
            _ => TerminatorKind::Unknown,
        }
    }
}
