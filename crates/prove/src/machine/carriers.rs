//! Lets generic code choose as its selected form has.
//!
//! The high bits of `G_ANYEXT`, and which NaN an operation gives, are the old code's to choose, so
//! any choice keeps a proof sound. The one that helps is what the new code has in the *carrier*:
//! the register that selection has made of the result.

use rllc_mir::{Inst, VReg, op};

use super::{Machine, Side};
use crate::semantics::{Lane, Operation, Value, may_give_instead};
use crate::term::Term;

const MAX_CASTS: usize = 8;

impl Machine<'_, '_> {
    pub(super) fn note_carrier(&mut self, reg: VReg, value: &Value) {
        let (epoch, is_wanted) = (self.world.evaluator.epoch(), self.world.plan.is_selection);
        if let Some(sweep) =
            self.world.sweep.as_mut().filter(|_| is_wanted && self.side == Side::After)
        {
            sweep.carriers.insert(reg, (value.clone(), epoch));
        }
    }

    /// The carrier of the first result, cut into lanes like `value`.
    fn carrier(&self, mut inst: Inst, value: &Value) -> Option<Vec<Term>> {
        let (function, plan) = (self.function, self.world.plan);
        let sweep = self.world.sweep.as_ref().filter(|_| self.side == Side::Before)?;
        // A cast that becomes a copy is folded away, and leaves the register of its operand.
        for _ in 0..if plan.is_selection { MAX_CASTS } else { 0 } {
            let reg = function.operands(inst).first()?.as_vreg()?;
            if let Some((held, epoch)) =
                plan.namesakes.get(&reg).and_then(|at| sweep.carriers.get(at))
            {
                let width = value[0].bits.width();
                let fits = Lane::total_width(held) >= Lane::total_width(value)
                    && *epoch <= self.world.evaluator.epoch();
                let lane = |index| Lane::slice(held, index * width, width).bits;
                return fits.then(|| (0..value.len() as u32).map(lane).collect());
            }
            let is_cast = matches!(function.opcode(inst), op::COPY | op::G_ANYEXT | op::G_TRUNC);
            inst = function.def(function.operands(inst).get(1)?.as_vreg().filter(|_| is_cast)?)?;
        }
        None
    }

    /// `value`, in each lane of which the bits above the lowest `kept` are free.
    pub(super) fn adopt_high_bits(&self, inst: Inst, value: Value, kept: u32) -> Value {
        let free = value[0].bits.width().saturating_sub(kept);
        let Some(carrier) = (free > 0).then(|| self.carrier(inst, &value)).flatten() else {
            return value;
        };
        let adopt = |(lane, held): (&Lane, Term)| {
            lane.map(|bits| if kept == 0 { held } else { held.insert(0, bits.zext(kept)) })
        };
        value.iter().zip(carrier).map(adopt).collect()
    }

    /// The first result of a generic operation, with what it leaves open settled.
    pub(super) fn adopt_choices(&self, inst: Inst, operation: &Operation, value: Value) -> Value {
        let operands: Vec<&Value> = operation.values().collect();
        match (operation.opcode, &operands[..]) {
            (op::G_IMPLICIT_DEF, _) => return self.adopt_high_bits(inst, value, 0),
            (op::G_ANYEXT, [from]) => {
                return self.adopt_high_bits(inst, value, from[0].bits.width());
            }
            _ if operands.iter().any(|operand| operand.len() != value.len()) => return value,
            _ => {}
        }
        let (Some(carrier), Some(sweep)) = (self.carrier(inst, &value), &self.world.sweep) else {
            return value;
        };
        let adopt = |(index, held): (usize, Term)| {
            let bits: Vec<Term> = operands.iter().map(|operand| operand[index].bits).collect();
            value[index].map(|own| match sweep.has(own) {
                true => own,
                false => may_give_instead(operation.opcode, &bits, own, held).select(held, own),
            })
        };
        carrier.into_iter().enumerate().map(adopt).collect()
    }
}
