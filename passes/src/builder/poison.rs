//! Keeping poison from spreading where a lowering joins lanes, or makes an address of an index.
//!
//! Physical registers and memory hold plain bits, and only a few operations make poison, so most
//! values need nothing. An undef stays in its own bits, and does not count.

use rllc_mir::op::*;
use rllc_mir::{Inst, InstFlags, VReg};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::{Dest, MachineIRBuilder};
use crate::analysis::may_load;
use crate::{Context, operands};

/// The most operands that one search looks at.
const STEP_LIMIT: usize = 2000;

/// The flags that cost less to drop than a `G_FREEZE` would, which hides a value from combines.
const CHEAP_FLAGS: InstFlags = InstFlags::POISON
    .difference(InstFlags::NNAN.union(InstFlags::NINF))
    .difference(InstFlags::INBOUNDS.union(InstFlags::NUSW));

/// Which lanes of a value may be poison.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Allowed {
    NoLane,
    AllLanesOrNone,
}

impl MachineIRBuilder<'_> {
    /// Freezes `value` if it may be poison.
    pub fn without_poison(&mut self, value: VReg) -> VReg {
        match self.flags_to_drop(value, Allowed::NoLane).as_deref() {
            Some([]) => value,
            _ => self.build(G_FREEZE, self.func.ty(value), operands![value]),
        }
    }

    /// `value` without poison, so that it can share a register with other lanes. Packed integer
    /// arithmetic often has flags, so this drops those where that spares it a freeze.
    pub fn packable(&mut self, value: VReg) -> VReg {
        self.limit_poison(value, Allowed::NoLane)
    }

    /// A `G_BITCAST` for a lowering that will take the lanes apart again. One poison lane must not
    /// spoil the others that it shares a wider lane with.
    pub fn repack(&mut self, dest: impl Into<Dest>, mut source: VReg) -> VReg {
        let dest = dest.into();
        let [from, to] = [self.func.ty(source), self.dest_type(dest)];
        if !from.element_bits().is_multiple_of(to.element_bits()) {
            source = self.limit_poison(source, Allowed::AllLanesOrNone);
        }
        self.build(if from == to { COPY } else { G_BITCAST }, dest, operands![source])
    }

    /// Notes that a lowering keeps the operands of this shift or conversion in range, in a way that
    /// known bits cannot show.
    pub fn assume_in_range(&mut self, result: VReg) {
        self.in_range.insert(result);
    }

    fn limit_poison(&mut self, value: VReg, allowed: Allowed) -> VReg {
        // The search is repeated, since what it knew of a shift amount may rest on a flag.
        while let Some(flagged) = self.flags_to_drop(value, allowed) {
            if flagged.is_empty() {
                return value;
            }
            flagged.into_iter().for_each(|inst| self.func.remove_flags(inst, CHEAP_FLAGS));
        }
        self.build(G_FREEZE, self.func.ty(value), operands![value])
    }

    /// The instructions whose flags alone may give `value` more poison than is allowed. `None` if
    /// it has another source.
    fn flags_to_drop(&self, value: VReg, allowed: Allowed) -> Option<Vec<Inst>> {
        let (cx, func) = (&self.context(), &*self.func);
        let (mut seen, mut steps, mut flagged) = (FxHashSet::default(), 0, Vec::new());
        let mut pending: SmallVec<[_; 16]> = smallvec![(value, allowed)];
        while let Some((reg, allowed)) = pending.pop() {
            let inst = func.def(reg)?;
            let is_one_lane = allowed == Allowed::AllLanesOrNone && !func.ty(reg).is_vector();
            if is_one_lane || !seen.insert((inst, allowed)) {
                continue;
            }
            steps += func.operands(inst).len();
            let flags = func.flags(inst) & InstFlags::POISON;
            if steps > STEP_LIMIT
                || !CHEAP_FLAGS.contains(flags)
                || !self.in_range.contains(&reg) && makes_poison(cx, inst)
            {
                return None;
            }
            flagged.extend((!flags.is_empty()).then_some(inst));
            if func.opcode(inst) != G_FREEZE && !may_load(func, inst) {
                let allowed = if mixes_lanes(cx, inst) { Allowed::NoLane } else { allowed };
                pending.extend(func.inputs(inst).map(|input| (input, allowed)));
            }
        }
        Some(flagged)
    }
}

/// Whether the lanes of the result can come from different inputs.
fn mixes_lanes(cx: &Context<'_>, inst: Inst) -> bool {
    match cx.func.opcode(inst) {
        G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC | G_CONCAT_VECTORS => {
            let first = cx.func.inputs(inst).next();
            cx.func.inputs(inst).any(|input| Some(input) != first)
        }
        G_INSERT | G_INSERT_VECTOR_ELT | G_INSERT_SUBVECTOR => true,
        G_SHUFFLE_VECTOR | G_VECTOR_COMPRESS => true,
        G_SELECT => cx.func.operand_type(inst, 1).is_vector(),
        opcode => opcode.is_target_specific() || cx.func.intrinsic(inst).is_some(),
    }
}

/// Whether `inst`, without its flags, can give poison for inputs that have none.
fn makes_poison(cx: &Context<'_>, inst: Inst) -> bool {
    let func = cx.func;
    let ty = |index| func.operand_type(inst, index);
    let known = |index| {
        let (values, reg) = (cx.values(), func.vreg(inst, index));
        values.known_bits_in(reg, &values.deep_query(reg))
    };
    let largest = |index| known(index).max().at_most(u32::MAX / 2);
    match func.opcode(inst) {
        G_SHL | G_LSHR | G_ASHR | G_SSHLSAT | G_USHLSAT => largest(2) >= ty(0).element_bits(),
        G_SBFX | G_UBFX => largest(2) + largest(3) > ty(0).element_bits(),
        G_INSERT_VECTOR_ELT => largest(3) >= ty(1).lanes(),
        G_EXTRACT_VECTOR_ELT => largest(2) >= ty(1).lanes(),
        // A condition of several bits must be zero, or what the target has for true.
        G_SELECT if ty(1).element_bits() > 1 => match cx.pass.lowering.true_value(ty(1), false) {
            -1 => cx.values().sign_bits(func.vreg(inst, 1)) < ty(1).element_bits(),
            _ => largest(1) > 1,
        },
        G_VECTOR_COMPRESS => ty(2).element_bits() > 1,
        G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF => known(1).min().is_zero(),
        G_FPTOSI | G_FPTOUI | G_ASSERT_SEXT | G_ASSERT_ZEXT | G_ASSERT_ALIGN | IMPLICIT_DEF => true,
        G_LOAD | G_SEXTLOAD | G_ZEXTLOAD => (func.memory(inst).iter())
            .any(|access| access.range.is_some() || !access.ty.bits().is_multiple_of(8)),
        G_SHUFFLE_VECTOR => {
            func.shuffle_mask(func.operand(inst, 3)).is_none_or(|mask| mask.contains(&-1))
        }
        _ => false,
    }
}
