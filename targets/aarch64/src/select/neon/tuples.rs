//! Runs of two to four consecutive vector registers, for structure accesses and table look-ups.

use rllc_aarch64_facts::{class, op, subreg};
use rllc_mir::{Inst, Intrinsic, Operand, RegClass, SubReg, VReg};
use rllc_passes::Context;

use super::lanes::{as_quad, copy_low_part};
use crate::select::registers::select_copy;

const DOUBLES: [SubReg; 4] = [subreg::dsub0, subreg::dsub1, subreg::dsub2, subreg::dsub3];
const QUADS: [SubReg; 4] = [subreg::qsub0, subreg::qsub1, subreg::qsub2, subreg::qsub3];
const DOUBLE_TUPLES: [RegClass; 3] = [class::DD, class::DDD, class::DDDD];
const QUAD_TUPLES: [RegClass; 3] = [class::QQ, class::QQQ, class::QQQQ];

fn join(cx: &mut Context<'_>, members: &[VReg]) -> VReg {
    let (classes, parts) = match cx.register_bits(members[0]) {
        64 => (DOUBLE_TUPLES, DOUBLES),
        _ => (QUAD_TUPLES, QUADS),
    };
    let operands = members.iter().zip(parts).flat_map(|(&reg, part)| [reg.into(), part.into()]);
    cx.build(op::REG_SEQUENCE, classes[members.len() - 2], &operands.collect::<Vec<Operand>>())
}

fn some_inputs(cx: &Context<'_>, first: i64, count: i64) -> Vec<VReg> {
    cx.inputs(cx.root).skip(first as usize).take(count as usize).collect()
}

pub fn tuple_of_inputs(cx: &mut Context<'_>, first: i64, count: i64) -> VReg {
    join(cx, &some_inputs(cx, first, count))
}

pub fn quad_tuple_of_inputs(cx: &mut Context<'_>, count: i64) -> VReg {
    let quads: Vec<VReg> = some_inputs(cx, 0, count).iter().map(|&reg| as_quad(cx, reg)).collect();
    join(cx, &quads)
}

pub fn unpack_results(cx: &mut Context<'_>, tuple: VReg) {
    let has_quads = cx.class(tuple).is_some_and(|class| QUAD_TUPLES.contains(&class));
    let results: Vec<VReg> = cx.results(cx.root).collect();
    for (result, part) in results.into_iter().zip(if has_quads { QUADS } else { DOUBLES }) {
        let member = [Operand::read_part(tuple, part)];
        if has_quads && cx.register_bits(result) == 64 {
            let quad = cx.build(op::COPY, class::FPR128, &member);
            copy_low_part(cx, result, quad);
        } else {
            let copy = cx.build_raw(op::COPY, &[result.into()], &member, Default::default());
            select_copy(cx, copy);
        }
    }
    cx.erase_root();
}

pub fn called_intrinsic(cx: &Context<'_>, inst: Inst) -> Option<Intrinsic> {
    cx.intrinsic(inst)
}
