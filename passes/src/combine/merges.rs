//! The Rust side of merges.rules.

use rllc_mir::{Constraint, Inst, Int, VReg, op};

use crate::{Context, Dest, operands};

fn root_results(cx: &Context<'_>) -> Vec<VReg> {
    cx.results(cx.root).collect()
}

pub fn unmerged(cx: &Context<'_>, unmerge: Inst) -> Option<VReg> {
    cx.operands(unmerge).last()?.as_vreg()
}

pub fn merged_alike(cx: &Context<'_>, unmerge: Inst) -> Option<Inst> {
    let mut source = unmerged(cx, unmerge)?;
    // A big-endian bitcast reorders lanes.
    while let Some(cast) =
        cx.def_if(source, op::G_BITCAST).filter(|_| !cx.subtarget.data_layout.is_big_endian)
    {
        source = cx.vreg(cast, 1);
    }
    cx.def_through_copies(source).filter(|&merge| {
        matches!(cx.opcode(merge), op::G_MERGE_VALUES | op::G_BUILD_VECTOR | op::G_CONCAT_VECTORS)
            && cx.operand_type(merge, 1).bits() == cx.operand_type(unmerge, 0).bits()
    })
}

pub fn forward_parts(cx: &mut Context<'_>, merge: Inst) {
    for (index, result) in root_results(cx).into_iter().enumerate() {
        let (mut part, home) = (cx.vreg(merge, index + 1), cx.constraint(result));
        if home != Constraint::None && home != cx.constraint(part) {
            part = cx.build(op::COPY, Dest::New(cx.ty(part), home), operands![part]);
        }
        if cx.ty(part) == cx.ty(result) {
            cx.replace_reg(result, part);
        } else {
            cx.cast(result, part);
        }
    }
    cx.erase_root();
}

pub fn rejoined(cx: &Context<'_>, merge: Inst) -> Option<VReg> {
    let unmerge = cx.def_through_copies_if(cx.vreg(merge, 1), op::G_UNMERGE_VALUES)?;
    unmerged(cx, unmerge).filter(|_| cx.results(unmerge).eq(cx.inputs(merge)))
}

pub fn only_first_result_is_used(cx: &Context<'_>, inst: Inst) -> bool {
    cx.results(inst).skip(1).all(|result| cx.use_count(result) == 0)
}

pub fn split_constant(cx: &mut Context<'_>, value: &Int) {
    for (result, index) in root_results(cx).into_iter().zip(0..) {
        let width = cx.ty(result).bits();
        cx.int_constant(result, &value.extract(index * width, width));
    }
    cx.erase_root();
}

pub fn undefine_results(cx: &mut Context<'_>) {
    for result in root_results(cx) {
        cx.undef(result);
    }
    cx.erase_root();
}

pub fn zero_upper_results(cx: &mut Context<'_>) {
    let results = root_results(cx);
    let zero = cx.constant(cx.ty(results[0]), 0);
    results[1..].iter().for_each(|&result| cx.replace_reg(result, zero));
    cx.erase_root();
}

pub fn split_extended_lanes(cx: &mut Context<'_>, build_vector: Inst) {
    let (lanes, ty) = (cx.inputs(build_vector).collect::<Vec<_>>(), cx.operand_type(cx.root, 0));
    for (result, lanes) in root_results(cx).into_iter().zip(lanes.chunks(ty.lanes() as usize)) {
        let extend = |&lane: &VReg| cx.build(op::G_ANYEXT, ty.element(), operands![lane]);
        let extended: Vec<VReg> = lanes.iter().map(extend).collect();
        cx.merge(result, &extended);
    }
    cx.erase_root();
}
