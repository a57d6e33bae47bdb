//! The Rust side of vectors.rules.

use rllc_mir::{Function, Inst, Int, Operand, Type, VReg, op};

use super::common::is_incoming;
use crate::analysis::{
    def_if, def_through_copies_if, direct_constant, is_never_poison, skip_copies,
};
use crate::{Context, Dest, MachineIRBuilder};

/// Registers of one type, in order; `None` is undefined.
pub struct Parts {
    pub ty: Type,
    pub regs: Vec<Option<VReg>>,
}

fn join(b: &mut MachineIRBuilder<'_>, dest: Dest, parts: &Parts) -> VReg {
    let mut undef = None;
    let mut defined = |part: Option<VReg>| {
        part.unwrap_or_else(|| *undef.get_or_insert_with(|| b.undef(parts.ty)))
    };
    let regs: Vec<VReg> = parts.regs.iter().map(|&part| defined(part)).collect();
    if let [only] = regs[..] { b.cast(dest, only) } else { b.merge(dest, &regs) }
}

pub fn assemble(b: &mut MachineIRBuilder<'_>, result: VReg, parts: &Parts) {
    join(b, result.into(), parts);
    b.erase_root();
}

pub fn assemble_replacement(b: &mut MachineIRBuilder<'_>, parts: &Parts) {
    let result = b.func.vreg(b.root, 0);
    let new = b.func.new_vreg_like(result);
    if parts.regs.is_empty() {
        b.undef(new)
    } else {
        join(b, new.into(), parts)
    };
    b.replace_root(new);
}

pub fn little_endian(func: &Function) -> bool {
    !func.subtarget.data_layout.is_big_endian
}

pub fn prefers_scalar_lanes(cx: &Context<'_>) -> bool {
    cx.pass.lowering.prefers_scalar_lanes()
}

pub fn lane_index_type(cx: &Context<'_>) -> Type {
    cx.pass.lane_index_type(cx.func)
}

pub fn typed_immediate(func: &mut Function, value: &Int) -> Operand {
    func.int_operand(value)
}

/// The lane that a register names, if it is a constant within `vector`.
fn lane_index(func: &Function, vector: VReg, index: VReg) -> Option<usize> {
    let lanes = func.ty(vector).lanes();
    Some(direct_constant(func, index)?.at_most(lanes))
        .filter(|&lane| lane < lanes)
        .map(|lane| lane as usize)
}

pub fn has_only_undefined_inputs(func: &Function, inst: Inst) -> bool {
    func.inputs(inst).all(|input| def_through_copies_if(func, input, op::G_IMPLICIT_DEF).is_some())
}

pub fn inserted_lanes(func: &Function, vector: VReg) -> Option<Parts> {
    let ty = func.ty(vector);
    let continues = |user| func.opcode(user) == op::G_INSERT_VECTOR_ELT;
    if ty.is_scalable() || func.has_one_use(vector) && func.users(vector).all(continues) {
        return None;
    }
    let mut regs = vec![None; ty.lanes() as usize];
    let mut inst = func.def(vector)?;
    while func.opcode(inst) == op::G_INSERT_VECTOR_ELT {
        regs[lane_index(func, vector, func.vreg(inst, 3))?].get_or_insert(func.vreg(inst, 2));
        inst = func.def(func.vreg(inst, 1))?;
    }
    if func.opcode(inst) == op::G_BUILD_VECTOR {
        regs.iter_mut().zip(func.inputs(inst)).for_each(|(lane, old)| *lane = lane.or(Some(old)));
    }
    (func.opcode(inst) == op::G_IMPLICIT_DEF || regs.iter().all(Option::is_some))
        .then_some(Parts { ty: ty.element(), regs })
}

/// No parts at all, if every source is undefined.
pub fn concatenated_lanes(func: &Function, concat: Inst) -> Option<Parts> {
    let mut regs = Vec::new();
    for source in func.inputs(concat) {
        let def = func.def(source).filter(|_| func.has_one_use(source))?;
        match func.opcode(def) {
            op::G_BUILD_VECTOR => regs.extend(func.inputs(def).map(Some)),
            op::G_IMPLICIT_DEF => regs.extend((0..func.ty(source).lanes()).map(|_| None)),
            _ => return None,
        }
    }
    if regs.iter().all(Option::is_none) {
        regs.clear();
    }
    Some(Parts { ty: func.operand_type(concat, 0).element(), regs })
}

fn extracted_lane(func: &Function, vector: VReg, user: Inst) -> Option<usize> {
    (func.opcode(user) == op::G_EXTRACT_VECTOR_ELT)
        .then(|| lane_index(func, vector, func.vreg(user, 2)))?
}

pub fn every_lane_is_extracted(func: &Function, vector: VReg) -> bool {
    let mut extracted = vec![false; func.ty(vector).lanes() as usize];
    func.users(vector)
        .all(|user| extracted_lane(func, vector, user).map(|lane| extracted[lane] = true).is_some())
        && !extracted.contains(&false)
}

pub fn forward_lanes(b: &mut MachineIRBuilder<'_>, vector: VReg) {
    for user in b.func.users(vector).collect::<Vec<_>>() {
        if let Some(lane) = extracted_lane(b.func, vector, user) {
            b.replace_reg(b.func.vreg(user, 0), b.func.vreg(b.root, lane + 1));
            b.func.erase(user);
        }
    }
    b.erase_root();
}

/// `lane` gives the value behind each defined input of `build`. An undef may stand for a lane of the
/// source, if that is not poison.
fn source_in_order(
    func: &Function,
    build: Inst,
    lane: impl Fn(VReg) -> Option<VReg>,
) -> Option<VReg> {
    let unmerge = def_if(func, lane(func.vreg(build, 1))?, op::G_UNMERGE_VALUES)?;
    let source = func.inputs(unmerge).next()?;
    let mut inputs = func.inputs(build);
    let is_whole =
        func.ty(source).is_vector() && func.ty(source).element() == func.operand_type(unmerge, 0);
    let is_undef = |input| def_if(func, input, op::G_IMPLICIT_DEF).is_some();
    let stands_for = |input, expected| {
        lane(input) == Some(expected)
            || is_undef(input) && (is_incoming(func, source) || is_never_poison(func, source))
    };
    (is_whole
        && func
            .results(unmerge)
            .all(|each| inputs.next().is_some_and(|input| stands_for(input, each)))
        && inputs.all(is_undef))
    .then_some(source)
}

pub fn padded_source(func: &Function, build: Inst) -> Option<VReg> {
    source_in_order(func, build, |input| Some(skip_copies(func, input)))
}

pub fn truncated_source(func: &Function, build: Inst) -> Option<VReg> {
    source_in_order(func, build, |input| Some(func.vreg(def_if(func, input, op::G_TRUNC)?, 1)))
}

pub fn pad(b: &mut MachineIRBuilder<'_>, source: VReg, to: Type) -> VReg {
    let ty = b.func.ty(source);
    let mut regs = vec![None; (to.lanes() / ty.lanes()) as usize];
    regs[0] = Some(source);
    if regs.len() == 1 { source } else { join(b, to.into(), &Parts { ty, regs }) }
}
