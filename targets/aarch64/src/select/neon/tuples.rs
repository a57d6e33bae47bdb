//! Tuples of two to four consecutive vector registers, for LD2-LD4, ST2-ST4, TBL and their like.

use rllc_aarch64_facts::{class, op, subreg};
use rllc_mir::{Function, Inst, Intrinsic, Operand, RegClass, SubReg, VReg};
use rllc_passes::{Context, MachineIRBuilder};

use super::lanes::{as_quad, copy_low_part};
use crate::select::registers::select_copy;

const DOUBLES: [SubReg; 4] = [subreg::dsub0, subreg::dsub1, subreg::dsub2, subreg::dsub3];
const QUADS: [SubReg; 4] = [subreg::qsub0, subreg::qsub1, subreg::qsub2, subreg::qsub3];
const DOUBLE_TUPLES: [RegClass; 3] = [class::DD, class::DDD, class::DDDD];
const QUAD_TUPLES: [RegClass; 3] = [class::QQ, class::QQQ, class::QQQQ];

fn join(b: &mut MachineIRBuilder<'_>, members: &[VReg]) -> VReg {
    let (classes, parts) = match b.func.register_bits(members[0]) {
        64 => (DOUBLE_TUPLES, DOUBLES),
        _ => (QUAD_TUPLES, QUADS),
    };
    let operands = members.iter().zip(parts).flat_map(|(&reg, part)| [reg.into(), part.into()]);
    b.build(op::REG_SEQUENCE, classes[members.len() - 2], &operands.collect::<Vec<Operand>>())
}

fn some_inputs(cx: &Context<'_>, first: i64, count: i64) -> Vec<VReg> {
    cx.func.inputs(cx.root).skip(first as usize).take(count as usize).collect()
}

pub fn tuple_of_inputs(b: &mut MachineIRBuilder<'_>, first: i64, count: i64) -> VReg {
    join(b, &some_inputs(&b.context(), first, count))
}

pub fn quad_tuple_of_inputs(b: &mut MachineIRBuilder<'_>, count: i64) -> VReg {
    let quads: Vec<VReg> =
        some_inputs(&b.context(), 0, count).iter().map(|&reg| as_quad(b, reg)).collect();
    join(b, &quads)
}

pub fn unpack_results(b: &mut MachineIRBuilder<'_>, tuple: VReg) {
    let has_quads = b.func.class(tuple).is_some_and(|class| QUAD_TUPLES.contains(&class));
    let results: Vec<VReg> = b.func.results(b.root).collect();
    for (result, part) in results.into_iter().zip(if has_quads { QUADS } else { DOUBLES }) {
        let member = [Operand::read_part(tuple, part)];
        if has_quads && b.func.register_bits(result) == 64 {
            let quad = b.build(op::COPY, class::FPR128, &member);
            copy_low_part(b, result, quad);
        } else {
            let copy = b.build_raw(op::COPY, &[result.into()], &member, Default::default());
            select_copy(b, copy);
        }
    }
    b.erase_root();
}

pub fn called_intrinsic(func: &Function, inst: Inst) -> Option<Intrinsic> {
    func.intrinsic(inst)
}
