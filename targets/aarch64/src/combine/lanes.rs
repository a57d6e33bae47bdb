//! Vectors that are built or taken apart lane by lane. The rule files document each function.

use rllc_aarch64_facts::op;
use rllc_mir::{Inst, Int, Opcode, Type, VReg};
use rllc_passes::legalizer::families::stack::Place;
use rllc_passes::{Context, operands};

fn any_constant(cx: &Context<'_>, reg: VReg) -> Option<Int> {
    cx.trace_constant(reg, true, true).map(|(value, _)| value)
}

pub fn splat_number(cx: &Context<'_>, vector: VReg) -> Option<i64> {
    let def = cx.def(vector)?;
    let is_splat = match cx.opcode(def) {
        op::G_BUILD_VECTOR | op::G_BUILD_VECTOR_TRUNC => cx.splat_source(vector, false).is_some(),
        opcode => opcode == op::G_DUP,
    };
    let lane = is_splat.then(|| any_constant(cx, cx.vreg(def, 1)))??;
    lane.zext(cx.ty(vector).element_bits()).to_i64()
}

pub fn is_uniform(cx: &Context<'_>, build: Inst) -> bool {
    cx.inputs(build).all(|lane| lane == cx.vreg(build, 1))
        || cx.splat_value(cx.vreg(build, 0)).is_some()
}

pub fn has_only_constant_inputs(cx: &Context<'_>, build: Inst) -> bool {
    cx.inputs(build).all(|lane| cx.trace_constant(lane, false, true).is_some())
}

pub fn are_complements(cx: &Context<'_>, first: VReg, second: VReg) -> bool {
    let builds = [first, second].map(|reg| cx.def_through_copies_if(reg, op::G_BUILD_VECTOR));
    let [Some(first), Some(second)] = builds else { return false };
    cx.inputs(first).zip(cx.inputs(second)).all(|(a, b)| {
        cx.constant_value(a).zip(cx.constant_value(b)).is_some_and(|(a, b)| (&a ^ &b).is_all_ones())
    })
}

pub fn widened_source(cx: &Context<'_>, reg: VReg, extend: Opcode) -> Option<VReg> {
    let def = cx.def_through_copies(reg)?;
    let source = [extend, op::G_ANYEXT].contains(&cx.opcode(def)).then(|| cx.vreg(def, 1))?;
    (2 * cx.ty(source).element_bits() <= cx.ty(reg).element_bits()).then_some(source)
}

pub fn fitted(cx: &mut Context<'_>, extend: Opcode, reg: VReg, ty: Type) -> VReg {
    if cx.ty(reg) == ty { reg } else { cx.resize(extend, ty, reg) }
}

pub fn chain_of_insertions(cx: &mut Context<'_>, build: Inst) -> VReg {
    let ty = cx.operand_type(build, 0);
    let mut vector = cx.undef(ty);
    for (index, lane) in (0..).zip(cx.inputs(build).collect::<Vec<_>>()) {
        if cx.def_if(lane, op::G_IMPLICIT_DEF).is_none() {
            let index = cx.constant(Type::S64, index);
            vector = cx.build(op::G_INSERT_VECTOR_ELT, ty, operands![vector, lane, index]);
        }
    }
    vector
}

pub fn unmerged_vector(cx: &Context<'_>, unmerge: Inst) -> Option<VReg> {
    let vector = cx.inputs(unmerge).next()?;
    let ty = cx.ty(vector);
    (ty.is_fixed_vector()
        && matches!(ty.bits(), 64 | 128)
        && cx.operand_type(unmerge, 0) == ty.element())
    .then_some(vector)
}

pub fn unmerge_by_extraction(cx: &mut Context<'_>, vector: VReg) {
    for (index, lane) in (0..).zip(cx.results(cx.root).collect::<Vec<_>>()) {
        let index = cx.constant(Type::S64, index);
        cx.build(op::G_EXTRACT_VECTOR_ELT, lane, operands![vector, index]);
    }
    cx.erase_root();
}

pub fn insert_in_memory(cx: &mut Context<'_>, result: VReg, vector: VReg, lane: VReg, index: VReg) {
    let ty = cx.ty(vector);
    let place = Place { alignment: 8, ..Place::temporary(cx, ty) };
    place.store(cx, vector);
    let address = cx.lane_address(place.address, ty, index);
    Place { address, alignment: 1, ..place }.store(cx, lane);
    place.load(cx, result);
    cx.erase_root();
}
