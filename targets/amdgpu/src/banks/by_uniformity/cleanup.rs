//! Removes the conversions that cancel once every instruction has its banks. No `s1` is left in an
//! SGPR, and no value goes from a VGPR to an SGPR just to be copied back.

use rllc_amdgpu_facts::bank::{SGPR, VCC, VGPR};
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Constraint, Function, Inst, Opcode, Type, VReg};
use rllc_passes::analysis::{def_if, def_through_copies, def_through_copies_if, is_trivially_dead};
use rllc_passes::legalizer::operands::map_input;
use rllc_passes::legalizer::shorthand::with_constant;
use rllc_passes::{Context, MachineIRBuilder, erase_dead, operands};

use crate::banks::{is_on, on, on_bank, unmerge_on};

/// How much boolean logic is looked through.
const MAX_DEPTH: u32 = 6;

pub fn run(b: &mut MachineIRBuilder<'_>) {
    for inst in b.func.all_insts().collect::<Vec<_>>() {
        if b.func.is_erased(inst) {
            continue;
        }
        b.focus(inst);
        let outcome = match b.func.opcode(inst) {
            COPY => keep_in_vgprs(b).or_else(|| broadcast_boolean(b)),
            G_ANYEXT => cancel_truncation(b),
            _ => None,
        };
        if outcome.is_some() {
            erase_with_dead_inputs(b, inst);
        }
    }
    let broadcasts = b.func.all_insts().filter(|&it| b.func.opcode(it) == G_AMDGPU_COPY_VCC_SCC);
    for inst in broadcasts.collect::<Vec<_>>() {
        // It compares the whole word with zero.
        if !is_zero_or_one(&b.context(), b.func.vreg(inst, 1), MAX_DEPTH) {
            b.focus(inst);
            on_bank(b, SGPR, |b| map_input(b, 1, |b, word| with_constant(b, G_AND, word, 1)));
        }
    }
}

fn is_zero_or_one(cx: &Context<'_>, word: VReg, depth: u32) -> bool {
    let Some(def) = cx.func.def(word).filter(|_| depth > 0) else { return false };
    let mut inputs = cx.func.inputs(def).map(|input| is_zero_or_one(cx, input, depth - 1));
    match cx.func.opcode(def) {
        G_AMDGPU_COPY_SCC_VCC | G_IMPLICIT_DEF => true,
        G_AND => inputs.any(|is_bit| is_bit),
        G_OR | G_XOR => inputs.all(|is_bit| is_bit),
        _ => cx.values().known_bits(word).max().active_bits() <= 1,
    }
}

fn erase_with_dead_inputs(b: &mut MachineIRBuilder<'_>, inst: Inst) {
    let mut inputs: Vec<VReg> = b.func.inputs(inst).collect();
    b.func.erase(inst);
    while let Some(input) = inputs.pop() {
        if let Some(def) = b.func.def(input).filter(|&def| is_trivially_dead(b.func, def)) {
            inputs.extend(b.func.inputs(def));
            erase_dead(b.func, b.pass.module, def);
        }
    }
}

/// The input of the definition of `reg`, if that has this opcode.
fn source_of(func: &Function, reg: VReg, opcode: Opcode) -> Option<VReg> {
    func.inputs(def_if(func, reg, opcode)?).next()
}

/// For a copy to VGPRs of what was read from VGPRs.
fn keep_in_vgprs(b: &mut MachineIRBuilder<'_>) -> Option<()> {
    let (dest, source) =
        (b.func.operand(b.root, 0).as_reg()?, b.func.operand(b.root, 1).as_vreg()?);
    let has_class = |reg| b.func.class(reg).is_some();
    if b.func.bank(dest) != Some(VGPR)
        || dest.as_virtual().is_some_and(has_class)
        || has_class(source)
    {
        return None;
    }
    let before_cast = source_of(b.func, source, G_BITCAST);
    let scalar = before_cast.unwrap_or(source);
    let mut lanes = read_from(b.func, scalar).or_else(|| rebuild_in_vgprs(b, scalar))?;
    if before_cast.is_some() {
        lanes = b.build(G_BITCAST, on(VGPR, b.func.ty(source)), operands![lanes]);
    }
    match dest.as_virtual() {
        Some(dest) => b.func.replace_uses(dest, lanes),
        None => _ = b.copy(dest, lanes),
    }
    Some(())
}

/// For a vector of which each lane was read from a VGPR.
fn rebuild_in_vgprs(b: &mut MachineIRBuilder<'_>, vector: VReg) -> Option<VReg> {
    let lanes = b.func.inputs(def_if(b.func, vector, G_BUILD_VECTOR)?);
    let lanes: Vec<VReg> =
        lanes.map(|lane| source_of(b.func, lane, G_AMDGPU_READANYLANE)).collect::<Option<_>>()?;
    Some(b.merge(on(VGPR, b.func.ty(vector)), &lanes))
}

/// The VGPRs that `G_AMDGPU_READANYLANE` has read `scalar` from, whole or in parts.
fn read_from(func: &Function, scalar: VReg) -> Option<VReg> {
    let read = |reg| source_of(func, reg, G_AMDGPU_READANYLANE);
    let narrow = || source_of(func, read(source_of(func, scalar, G_TRUNC)?)?, G_ANYEXT);
    let widened = || read(source_of(func, source_of(func, scalar, G_ANYEXT)?, G_TRUNC)?);
    let merge = |reg| {
        let is_merge = |&def: &Inst| {
            matches!(func.opcode(def), G_MERGE_VALUES | G_BUILD_VECTOR | G_CONCAT_VECTORS)
        };
        def_through_copies(func, reg).filter(is_merge)
    };
    let whole = || {
        let parts: Vec<VReg> = func.inputs(merge(scalar)?).map(read).collect::<Option<_>>()?;
        let unmerge = def_if(func, *parts.first()?, G_UNMERGE_VALUES)?;
        func.inputs(unmerge).next().filter(|_| func.results(unmerge).eq(parts))
    };
    let part = || {
        let unmerge = def_through_copies_if(func, scalar, G_UNMERGE_VALUES)?;
        let index = func.results(unmerge).position(|result| result == scalar)?;
        let merge = merge(func.inputs(unmerge).next()?)?;
        let is_inverse = func.inputs(merge).count() == func.def_count(unmerge);
        read(func.inputs(merge).nth(index).filter(|_| is_inverse)?)
    };
    let found = read(scalar).or_else(narrow).or_else(widened).or_else(whole).or_else(part);
    found.filter(|&lanes| func.ty(lanes) == func.ty(scalar))
}

/// For a copy of a uniform boolean to a lane mask.
fn broadcast_boolean(b: &mut MachineIRBuilder<'_>) -> Option<()> {
    let [mask, boolean] = [0, 1].map(|index| b.func.operand(b.root, index).as_vreg());
    let mask = mask.filter(|&mask| is_on(b.func, mask, VCC))?;
    let boolean = boolean.filter(|&reg| b.func.constraint(reg) == Constraint::Bank(SGPR))?;
    let source = source_of(b.func, boolean, G_TRUNC)?;
    let bit = on_bank(b, SGPR, |b| {
        let word = as_word(b, source);
        with_constant(b, G_AND, word, 1)
    });
    b.build(G_AMDGPU_COPY_VCC_SCC, mask, operands![bit]);
    Some(())
}

/// The lowest 32 bits of `value`, extended if it has fewer.
fn as_word(b: &mut MachineIRBuilder<'_>, value: VReg) -> VReg {
    match b.func.ty(value) {
        Type::S32 => value,
        Type::S64 => unmerge_on(b, SGPR, Type::S32, value)[0],
        _ => b.ext_or_trunc(G_ANYEXT, Type::S32, value),
    }
}

/// For an extension of a uniform boolean.
fn cancel_truncation(b: &mut MachineIRBuilder<'_>) -> Option<()> {
    let (result, boolean) = (b.func.vreg(b.root, 0), b.func.vreg(b.root, 1));
    let source = source_of(b.func, boolean, G_TRUNC).filter(|_| b.func.ty(boolean) == Type::S1)?;
    on_bank(b, SGPR, |b| match (b.func.ty(result), b.func.ty(source)) {
        (to, from) if to == from => b.func.replace_uses(result, source),
        (Type::S32, Type::S64) => {
            let low = as_word(b, source);
            b.func.replace_uses(result, low);
        }
        (Type::S64, _) => {
            let words = [as_word(b, source), b.undef(Type::S32)];
            b.merge(result, &words);
        }
        _ => _ = b.ext_or_trunc(G_ANYEXT, result, source),
    });
    Some(())
}
