//! The scope of a value-tracking query: the demanded lanes, and the remaining depth.

use rllc_mir::{Function, Inst, Int, Type, VReg, op};
use smallvec::SmallVec;

use crate::{OptLevel, PassContext};

#[derive(Clone, Debug)]
pub struct Query {
    /// The demanded lanes: a bit for each lane of a fixed vector, or a single bit for any other
    /// type.
    pub lanes: Int,
    /// How many more definitions may be looked through.
    pub(super) reach: u32,
}

impl Query {
    /// The query for an operand with the same lanes, one level deeper.
    #[inline]
    pub fn operand(&self) -> Query {
        self.operand_lanes(self.lanes.clone())
    }

    pub(super) fn operand_lanes(&self, lanes: Int) -> Query {
        Query { lanes, reach: self.reach.saturating_sub(1) }
    }
}

fn all_lanes(ty: Type) -> Int {
    Int::all_ones(if ty.is_fixed_vector() { ty.lanes() } else { 1 })
}

/// What is known of the values in a function's registers. Nothing is cached.
#[doc(alias = "GISelValueTracking", alias = "GISelKnownBits")]
#[derive(Clone, Copy)]
pub struct ValueTracking<'a> {
    pub func: &'a Function,
    pub(super) pass: &'a PassContext<'a>,
}

impl<'a> ValueTracking<'a> {
    #[inline]
    pub fn new(func: &'a Function, pass: &'a PassContext<'a>) -> Self {
        ValueTracking { func, pass }
    }

    /// The query for all lanes of `reg`, with llc's depth limit.
    #[inline]
    pub fn query(&self, reg: VReg) -> Query {
        let query = self.deep_query(reg);
        if self.pass.options.opt_level == OptLevel::O0 {
            Query { reach: 2, ..query }
        } else {
            query
        }
    }

    /// The same, with the depth that llc has when it optimizes.
    pub fn deep_query(&self, reg: VReg) -> Query {
        Query { lanes: all_lanes(self.func.ty(reg)), reach: 6 }
    }

    /// Looks through full copies, which cost no depth. Gives the register and its definition.
    #[inline(always)]
    pub(super) fn origin(&self, mut reg: VReg) -> Option<(VReg, Inst)> {
        for _ in 0..super::constants::CHAIN_LIMIT {
            let inst = self.func.def(reg)?;
            if self.func.opcode(inst) != op::COPY {
                return Some((reg, inst));
            }
            reg = self.whole_input(inst, 1, self.func.ty(reg))?;
        }
        None
    }

    /// The operand's virtual register, if it has type `ty` and no sub-register index.
    pub(super) fn whole_input(&self, inst: Inst, index: usize, ty: Type) -> Option<VReg> {
        let operand = self.func.operand(inst, index).as_reg_operand()?;
        operand.reg.as_virtual().filter(|&reg| operand.subreg.0 == 0 && self.func.ty(reg) == ty)
    }

    /// For an instruction that only moves lanes, the inputs that supply the demanded ones, each
    /// with its query. `None` if a demanded lane is undef.
    pub(super) fn lane_sources(
        &self,
        inst: Inst,
        query: &Query,
    ) -> Option<SmallVec<[(VReg, Query); 2]>> {
        let part = self.func.operand_type(inst, 1);
        if part.is_scalable() {
            return None;
        }
        let part_lanes = part.lanes();
        let asked = match self.func.opcode(inst) {
            op::G_SHUFFLE_VECTOR => {
                let mask = self.func.shuffle_mask(self.func.operand(inst, 3))?;
                let mut asked = Int::zero(2 * part_lanes);
                for (_, &source) in (0..).zip(mask).filter(|&(lane, _)| query.lanes.bit(lane)) {
                    asked = &asked | &Int::one_bit(2 * part_lanes, source.try_into().ok()?);
                }
                asked
            }
            _ => query.lanes.clone(),
        };
        let sources = (0..).zip(self.func.inputs(inst)).filter_map(|(index, input)| {
            let lanes = asked.extract(index * part_lanes, part_lanes);
            (!lanes.is_zero()).then(|| (input, query.operand_lanes(lanes)))
        });
        Some(sources.collect())
    }
}
