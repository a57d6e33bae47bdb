//! Values, and what it means for one to refine another.

use std::fmt::Write;

use rllc_mir::Type;
use smallvec::SmallVec;

use crate::term::{Model, Term};

/// A scalar, or one element of a vector. Poison covers a whole lane.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Lane {
    pub bits: Term,
    pub poison: Term,
}

impl From<Term> for Lane {
    fn from(bits: Term) -> Lane {
        Lane { bits, poison: Term::FALSE }
    }
}

impl Lane {
    pub fn poison(width: u32) -> Lane {
        Lane { bits: Term::zero(width), poison: Term::TRUE }
    }

    pub fn poison_if(self, condition: Term) -> Lane {
        Lane { poison: self.poison | condition, ..self }
    }

    pub fn map(self, change: impl FnOnce(Term) -> Term) -> Lane {
        Lane { bits: change(self.bits), ..self }
    }

    pub fn select(condition: Term, a: Lane, b: Lane) -> Lane {
        Lane {
            bits: condition.select(a.bits, b.bits),
            poison: condition.select(a.poison, b.poison),
        }
    }

    /// The `width` bits at `offset` of `lanes`, laid out lowest first.
    pub fn slice(lanes: &[Lane], offset: u32, width: u32) -> Lane {
        let (mut parts, mut poison, mut start) = (Vec::new(), Term::FALSE, 0);
        for lane in lanes {
            let end = start + lane.bits.width();
            let (from, to) = (start.max(offset), end.min(offset + width));
            if from < to {
                parts.push(lane.bits.extract(from - start, to - from));
                poison |= lane.poison;
            }
            start = end;
        }
        Lane { bits: Term::join(parts), poison }
    }

    pub fn total_width(lanes: &[Lane]) -> u32 {
        lanes.iter().map(|lane| lane.bits.width()).sum()
    }

    /// The conditions under which `after` may stand for `before`: it is the same wherever
    /// `before` is not poison. The two may be cut into lanes differently.
    pub fn refinement(before: &[Lane], after: &[Lane]) -> Vec<Term> {
        if Lane::total_width(before) != Lane::total_width(after) {
            return vec![Term::FALSE];
        }
        let mut offset = 0;
        let goal = |old: &Lane| {
            let new = Lane::slice(after, offset, old.bits.width());
            offset += old.bits.width();
            old.poison | !new.poison & old.bits.equals(new.bits)
        };
        before.iter().map(goal).collect()
    }

    /// `0x2a`, `poison` or `<0x1, poison>`.
    pub fn describe(lanes: &[Lane], model: &mut Model) -> String {
        let mut text = String::new();
        for (index, lane) in lanes.iter().enumerate() {
            text += if index == 0 { "" } else { ", " };
            if model.value(lane.poison).is_one() {
                text += "poison";
            } else {
                let _ = write!(text, "{:#x}", model.value(lane.bits).to_unsigned());
            }
        }
        if lanes.len() == 1 { text } else { format!("<{text}>") }
    }
}

/// What a register holds: lanes of one width.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Value(pub SmallVec<[Lane; 2]>);

impl<L: Into<Lane>> FromIterator<L> for Value {
    fn from_iter<I: IntoIterator<Item = L>>(lanes: I) -> Value {
        Value(lanes.into_iter().map(Into::into).collect())
    }
}

impl std::ops::Deref for Value {
    type Target = [Lane];

    fn deref(&self) -> &[Lane] {
        &self.0
    }
}

impl Value {
    pub fn scalar(lane: impl Into<Lane>) -> Value {
        Value::from_iter([lane])
    }

    pub fn splat(ty: Type, lane: impl Into<Lane>) -> Value {
        std::iter::repeat_n(lane.into(), ty.lanes() as usize).collect()
    }

    /// The bits of `lanes` from `offset` on, as a value of type `ty`.
    pub fn cut(lanes: &[Lane], offset: u32, ty: Type) -> Value {
        let width = ty.element_bits();
        (0..ty.lanes()).map(|index| Lane::slice(lanes, offset + index * width, width)).collect()
    }

    pub fn select(condition: Term, a: &Value, b: &Value) -> Value {
        a.iter().zip(b.iter()).map(|(&a, &b)| Lane::select(condition, a, b)).collect()
    }

    /// A scalar operand of a vector operation serves every lane.
    pub fn lane(&self, index: usize) -> Lane {
        self[if self.len() == 1 { 0 } else { index }]
    }

    pub fn reversed_if(mut self, reverse: bool) -> Value {
        if reverse {
            self.0.reverse();
        }
        self
    }
}
