//! Intersecting a ray with a node of a bounding volume hierarchy (BVH).

use rllc_amdgpu_facts::{feature, op::*};
use rllc_mir::{Function, InstFlags, Opcode, Operand, Type, VReg};
use rllc_passes::legality::types::{S16, S32, V2S16, V2S32};
use rllc_passes::legalizer::{Outcome, Unable, pieces, replaced, require};
use rllc_passes::{Dest, MachineIRBuilder};

use super::addresses::most_separate;
use crate::subtarget::Generation;

/// The generic instruction carries LLVM 22's number for the one to select. LLVM numbers these in
/// the order of their names, as the facts do, and this is the first.
const FIRST_IN_LLVM: (&str, i64) = ("IMAGE_BVH64_INTERSECT_RAY_a16_gfx12", 20321);

fn llvm_number(func: &Function, name: &str) -> Outcome<Operand> {
    let place = |name| Ok(i64::from(func.facts().find_opcode(name).ok_or(Unable)?.0));
    Ok(Operand::Imm(FIRST_IN_LLVM.1 + place(name)? - place(FIRST_IN_LLVM.0)?))
}

pub fn legalize(b: &mut MachineIRBuilder<'_>, name: &str) -> Outcome {
    let inputs = Vec::from_iter(b.func.inputs(b.root));
    let (opcode, operands) = match name {
        "bvh.intersect.ray" => (G_AMDGPU_BVH_INTERSECT_RAY, one_node(b, &inputs)?),
        "bvh8.intersect.ray" => (G_AMDGPU_BVH8_INTERSECT_RAY, two_nodes(b, &inputs, "BVH8")?),
        _ => (G_AMDGPU_BVH_DUAL_INTERSECT_RAY, two_nodes(b, &inputs, "BVH_DUAL")?),
    };
    replace(b, opcode, &operands)
}

fn replace(b: &mut MachineIRBuilder<'_>, opcode: Opcode, operands: &[Operand]) -> Outcome {
    let dests = Vec::from_iter(b.func.results(b.root).map(Dest::from));
    let inst = b.build_raw(opcode, &dests, operands, InstFlags::empty());
    b.func.copy_memory(inst, b.root);
    replaced(b)
}

fn two_nodes(b: &mut MachineIRBuilder<'_>, inputs: &[VReg], kind: &str) -> Outcome<Vec<Operand>> {
    let &[node, extent, mask, ref rest @ ..] = inputs else { return Err(Unable) };
    require(b.func.subtarget.has(feature::BVH_DUAL_BVH_8_INSTS))?;
    let number = llvm_number(b.func, &format!("IMAGE_{kind}_INTERSECT_RAY_gfx12"))?;
    let mask = b.ext_or_trunc(G_ANYEXT, S32, mask);
    let pair = b.merge(V2S32, &[extent, mask]);
    Ok([number].into_iter().chain([node, pair].iter().chain(rest).map(|&it| it.into())).collect())
}

fn one_node(b: &mut MachineIRBuilder<'_>, inputs: &[VReg]) -> Outcome<Vec<Operand>> {
    let &[node, extent, origin, direction, inverse, descriptor] = inputs else {
        return Err(Unable);
    };
    require(b.func.subtarget.has(feature::GFX10_A_ENCODING))?;
    require([origin, direction, inverse].iter().all(|&it| b.func.ty(it).lanes() == 3))?;
    require(
        matches!(b.func.ty(node).bits(), 32 | 64) && b.func.ty(direction) == b.func.ty(inverse),
    )?;
    let (generation, is_a16) =
        (Generation::of(&b.func.subtarget), b.func.ty(direction).element() == S16);
    let words = inputs[..5].iter().map(|&it| b.func.ty(it).bits()).sum::<u32>() / 32;
    let is_separate = match generation {
        Generation::Gfx10 => words as usize <= most_separate(&b.func.subtarget, false),
        _ => generation == Generation::Gfx12 || b.func.subtarget.has(feature::NSA_ENCODING),
    };
    let encoding = match (generation, is_separate) {
        (Generation::Gfx12, _) => "gfx12",
        (Generation::Gfx11, true) => "nsa_gfx11",
        (Generation::Gfx11, false) => "sa_gfx11",
        (_, true) => "nsa_gfx10",
        (_, false) => "sa_gfx10",
    };
    let (wide, half) =
        (if b.func.ty(node).bits() == 64 { "64" } else { "" }, if is_a16 { "a16_" } else { "" });
    let number = llvm_number(b.func, &format!("IMAGE_BVH{wide}_INTERSECT_RAY_{half}{encoding}"))?;

    let mut addresses = Vec::new();
    if is_separate && generation > Generation::Gfx10 {
        addresses.extend([node, extent, rebuilt(b, origin)]);
        match is_a16 {
            true => addresses.push(interleaved(b, inverse, direction)),
            false => addresses.extend([direction, inverse].map(|vector| rebuilt(b, vector))),
        }
    } else {
        addresses.extend(pieces::unmerge(b, node, S32));
        addresses.push(extent);
        addresses.extend(b.unmerge(S32, origin));
        let lanes = [direction, inverse].map(|it| b.unmerge(b.func.ty(it).element(), it)).concat();
        addresses
            .extend(lanes.chunks(if is_a16 { 2 } else { 1 }).map(|run| pieces::merge(b, S32, run)));
        if !is_separate {
            addresses = vec![b.merge(Type::vector(words, S32), &addresses)];
        }
    }
    let registers = addresses.into_iter().chain([descriptor]).map(Operand::from);
    Ok([number].into_iter().chain(registers).chain([i64::from(is_a16).into()]).collect())
}

/// The artifact combiner then looks through whatever built the vector.
fn rebuilt(b: &mut MachineIRBuilder<'_>, vector: VReg) -> VReg {
    let lanes = b.unmerge(S32, vector);
    b.merge(b.func.ty(vector), &lanes)
}

/// Each register has one coordinate of `low` and of `high`.
fn interleaved(b: &mut MachineIRBuilder<'_>, low: VReg, high: VReg) -> VReg {
    let [high, low] = [high, low].map(|vector| b.unmerge(S16, vector));
    let word = |(low, high)| {
        let pair = b.merge(V2S16, &[low, high]);
        b.cast(S32, pair)
    };
    let words: Vec<VReg> = low.into_iter().zip(high).map(word).collect();
    b.merge(Type::vector(3, S32), &words)
}
