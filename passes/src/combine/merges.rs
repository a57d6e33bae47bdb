//! The Rust side of merges.rules.

use rllc_mir::{Constraint, Function, Inst, Int, VReg, op};

use crate::analysis::{def_if, def_through_copies, def_through_copies_if};
use crate::{Context, Dest, MachineIRBuilder, operands};

fn root_results(cx: &Context<'_>) -> Vec<VReg> {
    cx.func.results(cx.root).collect()
}

pub fn unmerged(func: &Function, unmerge: Inst) -> Option<VReg> {
    func.operands(unmerge).last()?.as_vreg()
}

pub fn merged_alike(func: &Function, unmerge: Inst) -> Option<Inst> {
    let mut source = unmerged(func, unmerge)?;
    // A big-endian bitcast reorders lanes.
    while let Some(cast) =
        def_if(func, source, op::G_BITCAST).filter(|_| !func.subtarget.data_layout.is_big_endian)
    {
        source = func.vreg(cast, 1);
    }
    def_through_copies(func, source).filter(|&merge| {
        matches!(func.opcode(merge), op::G_MERGE_VALUES | op::G_BUILD_VECTOR | op::G_CONCAT_VECTORS)
            && func.operand_type(merge, 1).bits() == func.operand_type(unmerge, 0).bits()
    })
}

pub fn forward_parts(b: &mut MachineIRBuilder<'_>, merge: Inst) {
    for (index, result) in root_results(&b.context()).into_iter().enumerate() {
        let (mut part, home) = (b.func.vreg(merge, index + 1), b.func.constraint(result));
        if home != Constraint::None && home != b.func.constraint(part) {
            part = b.build(op::COPY, Dest::New(b.func.ty(part), home), operands![part]);
        }
        if b.func.ty(part) == b.func.ty(result) {
            b.replace_reg(result, part);
        } else {
            b.cast(result, part);
        }
    }
    b.erase_root();
}

pub fn rejoined(func: &Function, merge: Inst) -> Option<VReg> {
    let unmerge = def_through_copies_if(func, func.vreg(merge, 1), op::G_UNMERGE_VALUES)?;
    unmerged(func, unmerge).filter(|_| func.results(unmerge).eq(func.inputs(merge)))
}

pub fn only_first_result_is_used(func: &Function, inst: Inst) -> bool {
    func.results(inst).skip(1).all(|result| func.use_count(result) == 0)
}

pub fn split_constant(b: &mut MachineIRBuilder<'_>, value: &Int) {
    for (result, index) in root_results(&b.context()).into_iter().zip(0..) {
        let width = b.func.ty(result).bits();
        b.int_constant(result, &value.extract(index * width, width));
    }
    b.erase_root();
}

pub fn undefine_results(b: &mut MachineIRBuilder<'_>) {
    for result in root_results(&b.context()) {
        b.undef(result);
    }
    b.erase_root();
}

pub fn zero_upper_results(b: &mut MachineIRBuilder<'_>) {
    let results = root_results(&b.context());
    let zero = b.constant(b.func.ty(results[0]), 0);
    results[1..].iter().for_each(|&result| b.replace_reg(result, zero));
    b.erase_root();
}

pub fn split_extended_lanes(b: &mut MachineIRBuilder<'_>, build_vector: Inst) {
    let (lanes, ty) =
        (b.func.inputs(build_vector).collect::<Vec<_>>(), b.func.operand_type(b.root, 0));
    for (result, lanes) in
        root_results(&b.context()).into_iter().zip(lanes.chunks(ty.lanes() as usize))
    {
        let extend = |&lane: &VReg| b.build(op::G_ANYEXT, ty.element(), operands![lane]);
        let extended: Vec<VReg> = lanes.iter().map(extend).collect();
        b.merge(result, &extended);
    }
    b.erase_root();
}
