//! The Rust side of vectors.rules.

use rllc_mir::{Inst, Int, Operand, Type, VReg, op};

use super::common::is_incoming;
use crate::{Context, Dest};

/// Registers of one type, in order; `None` is undefined.
pub struct Parts {
    pub ty: Type,
    pub regs: Vec<Option<VReg>>,
}

fn join(cx: &mut Context<'_>, dest: Dest, parts: &Parts) -> VReg {
    let mut undef = None;
    let mut defined = |part: Option<VReg>| {
        part.unwrap_or_else(|| *undef.get_or_insert_with(|| cx.undef(parts.ty)))
    };
    let regs: Vec<VReg> = parts.regs.iter().map(|&part| defined(part)).collect();
    if let [only] = regs[..] { cx.cast(dest, only) } else { cx.merge(dest, &regs) }
}

pub fn assemble(cx: &mut Context<'_>, result: VReg, parts: &Parts) {
    join(cx, result.into(), parts);
    cx.erase_root();
}

pub fn assemble_replacement(cx: &mut Context<'_>, parts: &Parts) {
    let result = cx.vreg(cx.root, 0);
    let new = cx.new_vreg_like(result);
    if parts.regs.is_empty() {
        cx.undef(new)
    } else {
        join(cx, new.into(), parts)
    };
    cx.replace_root(new);
}

pub fn little_endian(cx: &Context<'_>) -> bool {
    !cx.subtarget.data_layout.is_big_endian
}

pub fn prefers_scalar_lanes(cx: &Context<'_>) -> bool {
    cx.pass.backend.combines().prefers_scalar_lanes()
}

pub fn lane_index_type(cx: &Context<'_>) -> Type {
    cx.pass.backend.combines().lane_index_type(cx)
}

pub fn typed_immediate(cx: &mut Context<'_>, value: &Int) -> Operand {
    cx.int_operand(value)
}

/// The lane that a register names, if it is a constant within `vector`.
fn lane_index(cx: &Context<'_>, vector: VReg, index: VReg) -> Option<usize> {
    let lanes = cx.ty(vector).lanes();
    Some(cx.direct_constant(index)?.at_most(lanes))
        .filter(|&lane| lane < lanes)
        .map(|lane| lane as usize)
}

pub fn has_only_undefined_inputs(cx: &Context<'_>, inst: Inst) -> bool {
    cx.inputs(inst).all(|input| cx.def_through_copies_if(input, op::G_IMPLICIT_DEF).is_some())
}

pub fn inserted_lanes(cx: &Context<'_>, vector: VReg) -> Option<Parts> {
    let ty = cx.ty(vector);
    let continues = |user| cx.opcode(user) == op::G_INSERT_VECTOR_ELT;
    if ty.is_scalable() || cx.has_one_use(vector) && cx.users(vector).all(continues) {
        return None;
    }
    let mut regs = vec![None; ty.lanes() as usize];
    let mut inst = cx.def(vector)?;
    while cx.opcode(inst) == op::G_INSERT_VECTOR_ELT {
        regs[lane_index(cx, vector, cx.vreg(inst, 3))?].get_or_insert(cx.vreg(inst, 2));
        inst = cx.def(cx.vreg(inst, 1))?;
    }
    if cx.opcode(inst) == op::G_BUILD_VECTOR {
        regs.iter_mut().zip(cx.inputs(inst)).for_each(|(lane, old)| *lane = lane.or(Some(old)));
    }
    (cx.opcode(inst) == op::G_IMPLICIT_DEF || regs.iter().all(Option::is_some))
        .then_some(Parts { ty: ty.element(), regs })
}

/// No parts at all, if every source is undefined.
pub fn concatenated_lanes(cx: &Context<'_>, concat: Inst) -> Option<Parts> {
    let mut regs = Vec::new();
    for source in cx.inputs(concat) {
        let def = cx.def(source).filter(|_| cx.has_one_use(source))?;
        match cx.opcode(def) {
            op::G_BUILD_VECTOR => regs.extend(cx.inputs(def).map(Some)),
            op::G_IMPLICIT_DEF => regs.extend((0..cx.ty(source).lanes()).map(|_| None)),
            _ => return None,
        }
    }
    if regs.iter().all(Option::is_none) {
        regs.clear();
    }
    Some(Parts { ty: cx.operand_type(concat, 0).element(), regs })
}

fn extracted_lane(cx: &Context<'_>, vector: VReg, user: Inst) -> Option<usize> {
    (cx.opcode(user) == op::G_EXTRACT_VECTOR_ELT)
        .then(|| lane_index(cx, vector, cx.vreg(user, 2)))?
}

pub fn every_lane_is_extracted(cx: &Context<'_>, vector: VReg) -> bool {
    let mut extracted = vec![false; cx.ty(vector).lanes() as usize];
    cx.users(vector)
        .all(|user| extracted_lane(cx, vector, user).map(|lane| extracted[lane] = true).is_some())
        && !extracted.contains(&false)
}

pub fn forward_lanes(cx: &mut Context<'_>, vector: VReg) {
    for user in cx.users(vector).collect::<Vec<_>>() {
        if let Some(lane) = extracted_lane(cx, vector, user) {
            cx.replace_reg(cx.vreg(user, 0), cx.vreg(cx.root, lane + 1));
            cx.erase(user);
        }
    }
    cx.erase_root();
}

/// `lane` gives the value behind each defined input of `build`. An undef may stand for a lane of the
/// source, if that is not poison.
fn source_in_order(
    cx: &Context<'_>,
    build: Inst,
    lane: impl Fn(VReg) -> Option<VReg>,
) -> Option<VReg> {
    let unmerge = cx.def_if(lane(cx.vreg(build, 1))?, op::G_UNMERGE_VALUES)?;
    let source = cx.inputs(unmerge).next()?;
    let mut inputs = cx.inputs(build);
    let is_whole =
        cx.ty(source).is_vector() && cx.ty(source).element() == cx.operand_type(unmerge, 0);
    let is_undef = |input| cx.def_if(input, op::G_IMPLICIT_DEF).is_some();
    let stands_for = |input, expected| {
        lane(input) == Some(expected)
            || is_undef(input) && (is_incoming(cx, source) || cx.is_never_poison(source))
    };
    (is_whole
        && cx
            .results(unmerge)
            .all(|each| inputs.next().is_some_and(|input| stands_for(input, each)))
        && inputs.all(is_undef))
    .then_some(source)
}

pub fn padded_source(cx: &Context<'_>, build: Inst) -> Option<VReg> {
    source_in_order(cx, build, |input| Some(cx.skip_copies(input)))
}

pub fn truncated_source(cx: &Context<'_>, build: Inst) -> Option<VReg> {
    source_in_order(cx, build, |input| Some(cx.vreg(cx.def_if(input, op::G_TRUNC)?, 1)))
}

pub fn pad(cx: &mut Context<'_>, source: VReg, to: Type) -> VReg {
    let ty = cx.ty(source);
    let mut regs = vec![None; (to.lanes() / ty.lanes()) as usize];
    regs[0] = Some(source);
    if regs.len() == 1 { source } else { join(cx, to.into(), &Parts { ty, regs }) }
}
