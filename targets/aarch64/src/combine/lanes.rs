//! Vectors that are built or taken apart lane by lane. The rule files document each function.

use rllc_aarch64_facts::op;
use rllc_mir::{Function, Inst, Int, Opcode, Type, VReg};
use rllc_passes::analysis::{
    constant_value, def_if, def_through_copies, def_through_copies_if, splat_source, splat_value,
    trace_constant,
};
use rllc_passes::legalizer::families::stack::Place;
use rllc_passes::{MachineIRBuilder, operands};

fn any_constant(func: &Function, reg: VReg) -> Option<Int> {
    trace_constant(func, reg, true, true).map(|(value, _)| value)
}

pub fn splat_number(func: &Function, vector: VReg) -> Option<i64> {
    let def = func.def(vector)?;
    let is_splat = match func.opcode(def) {
        op::G_BUILD_VECTOR | op::G_BUILD_VECTOR_TRUNC => {
            splat_source(func, vector, false).is_some()
        }
        opcode => opcode == op::G_DUP,
    };
    let lane = is_splat.then(|| any_constant(func, func.vreg(def, 1)))??;
    lane.zext(func.ty(vector).element_bits()).to_i64()
}

pub fn is_uniform(func: &Function, build: Inst) -> bool {
    func.inputs(build).all(|lane| lane == func.vreg(build, 1))
        || splat_value(func, func.vreg(build, 0)).is_some()
}

pub fn has_only_constant_inputs(func: &Function, build: Inst) -> bool {
    func.inputs(build).all(|lane| trace_constant(func, lane, false, true).is_some())
}

pub fn are_complements(func: &Function, first: VReg, second: VReg) -> bool {
    let builds = [first, second].map(|reg| def_through_copies_if(func, reg, op::G_BUILD_VECTOR));
    let [Some(first), Some(second)] = builds else { return false };
    func.inputs(first).zip(func.inputs(second)).all(|(a, b)| {
        constant_value(func, a)
            .zip(constant_value(func, b))
            .is_some_and(|(a, b)| (&a ^ &b).is_all_ones())
    })
}

pub fn widened_source(func: &Function, reg: VReg, extend: Opcode) -> Option<VReg> {
    let def = def_through_copies(func, reg)?;
    let source = [extend, op::G_ANYEXT].contains(&func.opcode(def)).then(|| func.vreg(def, 1))?;
    (2 * func.ty(source).element_bits() <= func.ty(reg).element_bits()).then_some(source)
}

pub fn fitted(b: &mut MachineIRBuilder<'_>, extend: Opcode, reg: VReg, ty: Type) -> VReg {
    if b.func.ty(reg) == ty { reg } else { b.ext_or_trunc(extend, ty, reg) }
}

pub fn chain_of_insertions(b: &mut MachineIRBuilder<'_>, build: Inst) -> VReg {
    let ty = b.func.operand_type(build, 0);
    let mut vector = b.undef(ty);
    for (index, lane) in (0..).zip(b.func.inputs(build).collect::<Vec<_>>()) {
        if def_if(b.func, lane, op::G_IMPLICIT_DEF).is_none() {
            let index = b.constant(Type::S64, index);
            vector = b.build(op::G_INSERT_VECTOR_ELT, ty, operands![vector, lane, index]);
        }
    }
    vector
}

pub fn unmerged_vector(func: &Function, unmerge: Inst) -> Option<VReg> {
    let vector = func.inputs(unmerge).next()?;
    let ty = func.ty(vector);
    (ty.is_fixed_vector()
        && matches!(ty.bits(), 64 | 128)
        && func.operand_type(unmerge, 0) == ty.element())
    .then_some(vector)
}

pub fn unmerge_by_extraction(b: &mut MachineIRBuilder<'_>, vector: VReg) {
    for (index, lane) in (0..).zip(b.func.results(b.root).collect::<Vec<_>>()) {
        let index = b.constant(Type::S64, index);
        b.build(op::G_EXTRACT_VECTOR_ELT, lane, operands![vector, index]);
    }
    b.erase_root();
}

pub fn insert_in_memory(
    b: &mut MachineIRBuilder<'_>,
    result: VReg,
    vector: VReg,
    lane: VReg,
    index: VReg,
) {
    let ty = b.func.ty(vector);
    let place = Place { alignment: 8, ..Place::temporary(b, ty) };
    place.store(b, vector);
    let address = b.lane_address(place.address, ty, index);
    Place { address, alignment: 1, ..place }.store(b, lane);
    place.load(b, result);
    b.erase_root();
}
