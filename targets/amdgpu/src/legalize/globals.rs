//! The addresses of globals. Each kernel lays out those in LDS and GDS for itself.

use rllc_amdgpu_facts::intrinsic::amdgcn_groupstaticsize;
use rllc_amdgpu_facts::{class, feature, flag, op::*};
use rllc_mir::ir::{Global, Linkage};
use rllc_mir::{Constraint, Function, MemSource, Operand, Symbol, Type, VReg};
use rllc_passes::legalizer::{Outcome, Unable, pieces, registers, replaced};
use rllc_passes::{Dest, MachineIRBuilder};

use super::arguments::{CONSTANT_POINTER, constant_access};
use crate::addressing::{LOCAL, REGION};
use crate::function_info::{Convention, FunctionInfo, set_number};

/// The LDS that functions share, which every kernel puts at address 0.
const MODULE_LDS: &str = "llvm.amdgcn.module.lds";

pub fn address(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([dest], symbol) = (registers(&b.context()), b.func.operand(b.root, 1));
    let Operand::Global { name, offset, .. } = symbol else { return Err(Unable) };
    let global = b.pass.module.global(b.func.text(name)).ok_or(Unable)?;
    let (ty, triple) = (b.func.ty(dest), &b.func.subtarget.triple);
    if matches!(ty.address_space(), LOCAL | REGION) {
        return local_address(b, dest, global, name, offset);
    } else if triple.mentions("amdpal") || triple.mentions("mesa3d") {
        absolute(b, dest, symbol);
        return replaced(b);
    }
    let whole = if ty.bits() == 32 { b.func.new_vreg(CONSTANT_POINTER) } else { dest };
    if global.is_dso_local {
        relative(
            b,
            whole,
            symbol,
            [flag::AMDGPU_REL32_LO, flag::AMDGPU_REL32_HI, flag::AMDGPU_REL64],
        );
    } else {
        // A slot of the GOT holds only the symbol's own address.
        rllc_passes::legalizer::require(offset == 0)?;
        let slot = b.func.new_vreg(CONSTANT_POINTER);
        relative(
            b,
            slot,
            symbol,
            [flag::AMDGPU_GOTPREL32_LO, flag::AMDGPU_GOTPREL32_HI, flag::AMDGPU_GOTPREL64],
        );
        b.load(G_LOAD, whole, slot, constant_access(b.func.ty(whole), MemSource::Got, 8));
    }
    if whole != dest {
        pieces::extract(b, dest, whole, 0);
    }
    replaced(b)
}

/// The relocations are for the low word, the high word, and both at once.
fn relative(b: &mut MachineIRBuilder<'_>, dest: VReg, symbol: Operand, relocations: [u16; 3]) {
    let [low, high, both] = relocations.map(|flags| symbol.with_target_flags(flags));
    b.func.constrain(dest, class::SReg_64);
    match b.func.subtarget.has(feature::_64_BIT_LITERALS) {
        true => b.build(SI_PC_ADD_REL_OFFSET64, dest, &[both]),
        false => b.build(SI_PC_ADD_REL_OFFSET, dest, &[low, high]),
    };
}

fn absolute(b: &mut MachineIRBuilder<'_>, dest: VReg, symbol: Operand) {
    let [low, high, both] = [flag::AMDGPU_ABS32_LO, flag::AMDGPU_ABS32_HI, flag::AMDGPU_ABS64]
        .map(|flags| symbol.with_target_flags(flags));
    let ty = b.func.ty(dest);
    if ty.bits() == 64 && b.func.subtarget.has(feature::_64_BIT_LITERALS) {
        b.func.constrain(dest, class::SReg_64);
        b.build(S_MOV_B64, dest, &[both]);
        return;
    }
    // A call may have given its target a class of its own.
    let address =
        if b.func.class(dest).is_some() { b.func.new_vreg(ty.as_integers()) } else { dest };
    if ty.bits() == 32 {
        b.func.constrain(address, class::SReg_32);
        b.build(S_MOV_B32, address, &[low]);
    } else {
        b.func.constrain(address, class::SReg_64);
        let word = Dest::New(Type::S32, Constraint::Class(class::SReg_32));
        let words = [low, high].map(|half| b.build(S_MOV_B32, word, &[half]));
        b.merge(address, &words);
    }
    if address != dest {
        b.cast(dest, address);
    }
}

fn local_address(
    b: &mut MachineIRBuilder<'_>,
    dest: VReg,
    global: &Global,
    name: Symbol,
    offset: i64,
) -> Outcome {
    let range = b.pass.module.attached_numbers(&global.attachments, "absolute_symbol");
    let fixed = range.and_then(|range| {
        matches!(*range, [at, end] if at.checked_add(1) == Some(end)).then(|| range[0])
    });
    let triple = &b.func.subtarget.triple;
    let is_external = global.linkage == Linkage::External;
    if Convention::of(b.func) == Convention::Callable
        && global.name != MODULE_LDS
        && fixed.is_none()
    {
        super::warn(&b.context(), "local memory global used by non-kernel function");
        super::emit(b, G_TRAP, &[]);
        b.undef(dest);
    } else if is_external && !triple.mentions("amdhsa") && !triple.mentions("amdpal") {
        // The linker places it.
        let symbol = b.func.operand(b.root, 1);
        if symbol.target_flags() != flag::AMDGPU_ABS32_LO {
            b.func.set_operand(b.root, 1, symbol.with_target_flags(flag::AMDGPU_ABS32_LO));
        }
        return Ok(());
    } else if is_external && global.address_space == LOCAL && global.size == Some(0) {
        // The launch says how large it is, so it follows all the others.
        rllc_passes::legalizer::require(offset == 0)?;
        let align = alignment(b.func, global).max(FunctionInfo::of(b.func).number("dynLDSAlign"));
        set_number(b.func, "dynLDSAlign", align);
        grow(b.func, LOCAL, 1, 0)?;
        let end = super::call(b, amdgcn_groupstaticsize, Type::S32, &[]);
        b.cast(dest, end);
    } else {
        let start = fixed.map_or_else(|| allocate(b.func, global, name).map(u64::from), Ok)?;
        b.constant(dest, offset.wrapping_add_unsigned(start));
    }
    replaced(b)
}

fn alignment(func: &Function, global: &Global) -> u32 {
    let natural = || Some(func.subtarget.data_layout.layout(&global.value_type)?.alignment);
    let bytes = global.alignment.or_else(natural).unwrap_or(global.known_alignment);
    u32::try_from(bytes).unwrap_or(1 << 31)
}

#[doc(alias = "allocateLDSGlobal")]
fn allocate(func: &mut Function, global: &Global, name: Symbol) -> Outcome<u32> {
    if let Some(&known) = func.frame.global_offsets.get(&name) {
        return Ok(known);
    }
    let size = global.size.and_then(|size| u32::try_from(size).ok()).ok_or(Unable)?;
    let start = grow(func, global.address_space, alignment(func, global), size)?;
    func.frame.global_offsets.insert(name, start);
    Ok(start)
}

/// Adds `size` bytes to the function's LDS or GDS, and says where they start.
fn grow(func: &mut Function, space: u32, align: u32, size: u32) -> Outcome<u32> {
    let info = FunctionInfo::of(func);
    let (key, attribute, trailing) = match space {
        LOCAL => ("ldsSize", "amdgpu-lds-size", info.number("dynLDSAlign").max(1)),
        _ => ("gdsSize", "amdgpu-gds-size", 1),
    };
    let reserved =
        func.header.ir.attributes.get(attribute).and_then(|it| it.split(',').next()?.parse().ok());
    let start = info
        .number(key)
        .max(reserved.unwrap_or(0))
        .checked_next_multiple_of(align)
        .ok_or(Unable)?;
    let end = start.checked_add(size).and_then(|end| end.checked_next_multiple_of(trailing));
    set_number(func, key, end.ok_or(Unable)?);
    Ok(start)
}
