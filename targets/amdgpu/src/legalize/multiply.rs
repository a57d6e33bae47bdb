//! Long multiplication in 32-bit digits, with the 32 x 32 + 64-bit multiply-add.
//!
//! Column `n` sums the products of the digits `i` and `n - i` into digits `n` and `n + 1` of the
//! result, and so carries into digit `n + 2`.

use rllc_amdgpu_facts::{feature, op::*};
use rllc_mir::{Type, VReg};
use rllc_passes::legalizer::shorthand::{binary, with_flag};
use rllc_passes::legalizer::{Outcome, pieces, registers, replaced, require};
use rllc_passes::{MachineIRBuilder, operands};

use crate::subtarget::Generation;

const DIGIT: Type = Type::S32;

struct Product<'a, 'b> {
    b: &'a mut MachineIRBuilder<'b>,
    /// `None` for a digit that is known to be zero.
    factors: [Vec<Option<VReg>>; 2],
    /// The carry bits that are yet to be added to each digit.
    carries: Vec<Vec<VReg>>,
}

pub fn expand(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, left, right] = registers(&b.context());
    require(b.func.ty(result).is_scalar() && b.func.ty(result).bits() > DIGIT.bits())?;
    let factors = [left, right].map(|factor| pieces::split_evenly(b, factor, DIGIT));
    let factors = factors.map(|digits| Vec::from_iter(digits.into_iter().map(|it| nonzero(b, it))));
    let count = factors[0].len();
    // Where register pairs must be aligned, adding into an odd digit would take two copies.
    let keeps_odd_apart = b.func.subtarget.has(feature::FULL_RATE_64_OPS);
    let mut product = Product { b, factors, carries: vec![Vec::new(); count + 2] };
    let mut digits = vec![None; count];
    let mut odd_carry = None;
    product.add_column(0, &mut digits[..2]);
    for odd in (1..count).step_by(2) {
        let (even, end) = (odd + 1, count.min(odd + 2));
        if even < count {
            product.add_column(even, &mut digits[even..count.min(even + 2)]);
        }
        if keeps_odd_apart {
            product.add_column_apart(odd, &mut digits[odd..end], &mut odd_carry);
        } else {
            product.add_column(odd, &mut digits[odd..end]);
        }
        (odd..end).for_each(|index| product.add_carries(index, &mut digits[index]));
    }
    let digits: Vec<VReg> = digits.into_iter().map(|digit| product.or_zero(digit)).collect();
    b.merge(result, &digits);
    replaced(b)
}

fn nonzero(b: &MachineIRBuilder<'_>, digit: VReg) -> Option<VReg> {
    Some(digit).filter(|_| !b.context().values().known_bits(digit).zeros.is_all_ones())
}

impl Product<'_, '_> {
    fn or_zero(&mut self, digit: Option<VReg>) -> VReg {
        digit.unwrap_or_else(|| self.b.constant(DIGIT, 0))
    }

    fn add_with_carry(&mut self, x: VReg, y: VReg, carry: Option<VReg>) -> (VReg, VReg) {
        let opcode = if carry.is_some() { G_UADDE } else { G_UADDO };
        with_flag(self.b, opcode, [DIGIT.into(), Type::S1.into()], [x, y].into_iter().chain(carry))
    }

    fn term(&self, column: usize, index: usize) -> Option<[VReg; 2]> {
        Some([self.factors[0][index]?, self.factors[1][column - index]?])
    }

    /// `sum` has one digit for the highest column, and otherwise two.
    fn add_column(&mut self, column: usize, sum: &mut [Option<VReg>]) {
        // Before GFX10 a multiply-add is no slower than a multiplication, but cannot take a carry.
        let prefers_mad = Generation::of(&self.b.func.subtarget) < Generation::Gfx10;
        let mut next = 0;
        while next <= column && sum.len() == 1 && !(prefers_mad && self.carries[column].is_empty())
        {
            if let Some([x, y]) = self.term(column, next) {
                let low = binary(self.b, G_MUL, x, y);
                sum[0] = Some(match sum[0].and_then(|digit| nonzero(self.b, digit)) {
                    None => low,
                    Some(digit) => match self.carries[column].pop() {
                        None => binary(self.b, G_ADD, digit, low),
                        carry => self.add_with_carry(digit, low, carry).0,
                    },
                });
            }
            next += 1;
        }
        if next > column {
            return;
        }
        let mut may_carry = matches!(sum, [Some(_), Some(_)]);
        let mut total = match *sum {
            [Some(low)] => self.b.build(G_ANYEXT, Type::S64, operands![low]),
            [Some(low), None] => self.b.build(G_ZEXT, Type::S64, operands![low]),
            [Some(low), Some(high)] => self.b.merge(Type::S64, &[low, high]),
            _ => self.b.constant(Type::S64, 0),
        };
        for index in next..=column {
            let Some([x, y]) = self.term(column, index) else { continue };
            let carry;
            let dests = [Type::S64.into(), Type::S1.into()];
            (total, carry) = with_flag(self.b, G_AMDGPU_MAD_U64_U32, dests, [x, y, total]);
            if std::mem::replace(&mut may_carry, true) {
                self.carries[column + 2].push(carry);
            }
        }
        for (digit, half) in sum.iter_mut().zip(self.b.unmerge(DIGIT, total)) {
            *digit = Some(half);
        }
    }

    /// Sums the column on its own. One carry chain adds all such sums to the result.
    fn add_column_apart(
        &mut self,
        column: usize,
        sum: &mut [Option<VReg>],
        carry: &mut Option<VReg>,
    ) {
        let apart = &mut [None; 2][..sum.len()];
        self.add_column(column, apart);
        let is_only_addition = column == 1 && sum.len() == 1;
        for (digit, &mut addend) in sum.iter_mut().zip(apart) {
            let (x, y) = (self.or_zero(*digit), self.or_zero(addend));
            if is_only_addition {
                *digit = Some(binary(self.b, G_ADD, x, y));
            } else {
                let (total, carry_out) = self.add_with_carry(x, y, *carry);
                (*digit, *carry) = (Some(total), Some(carry_out));
            }
        }
    }

    fn add_carries(&mut self, index: usize, digit: &mut Option<VReg>) {
        let carries = std::mem::take(&mut self.carries[index]);
        let Some((&last, others)) = carries.split_last() else { return };
        let mut count = None;
        for &carry in others {
            count = Some(match count {
                None => self.b.build(G_ZEXT, DIGIT, operands![carry]),
                Some(count) => {
                    let zero = self.or_zero(None);
                    self.add_with_carry(count, zero, Some(carry)).0
                }
            });
        }
        let (count, old) = (self.or_zero(count), self.or_zero(*digit));
        let (sum, carry) = self.add_with_carry(count, old, Some(last));
        self.carries[index + 1].push(carry);
        *digit = Some(sum);
    }
}
