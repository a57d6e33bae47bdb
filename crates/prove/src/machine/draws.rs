//! Draws inputs on which real code gets somewhere: valid pointers, and mostly small numbers.

use rllc_mir::{Function, Inst, Int, Operand, VReg, op};

use super::World;
use crate::semantics::is_float_operand;
use crate::term::Sampler;

/// Where the memory lies that drawn pointers lead to, and how much each has to itself.
const HEAP: u64 = 0x1000_0000;
const BLOCK: u64 = 0x1_0000;

/// What an input is used as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bits,
    Integer,
    /// An integer that is said to be the extension of this many bits.
    Extended {
        bits: u32,
        is_signed: bool,
    },
    Float,
    Pointer,
}

impl Kind {
    pub fn of(function: &Function, reg: VReg) -> Kind {
        let by_use = function.uses(reg).find_map(|at| match function.opcode(at.inst) {
            opcode @ (op::G_ASSERT_SEXT | op::G_ASSERT_ZEXT) => Some(Kind::Extended {
                bits: function.operand(at.inst, 2).as_imm()?.try_into().ok()?,
                is_signed: opcode == op::G_ASSERT_SEXT,
            }),
            op::G_INTTOPTR => Some(Kind::Pointer),
            opcode => is_float_operand(opcode, at.index).then_some(Kind::Float),
        });
        match function.ty(reg) {
            ty if ty.is_pointer() => Kind::Pointer,
            ty if ty.is_vector() => Kind::Bits,
            _ => by_use.unwrap_or(Kind::Integer),
        }
    }

    /// Of an operand that `inst` defines. A call's result is known by the copy that takes it.
    pub fn of_result(function: &Function, inst: Inst, result: Operand) -> Kind {
        let takes_it = |&copy: &Inst| {
            function.opcode(copy) == op::COPY
                && function.operand(copy, 1).as_reg() == result.as_reg()
        };
        let copy =
            || function.operand(function.insts_after(inst).take(8).find(takes_it)?, 0).as_vreg();
        result.as_vreg().or_else(copy).map_or(Kind::Bits, |reg| Kind::of(function, reg))
    }
}

pub struct Draws {
    random: fastrand::Rng,
    sampler: Sampler,
    /// The constants of the code.
    notable: Vec<Int>,
    /// In sixteenths, the share of numbers that are not small.
    wildness: u8,
    /// Likewise, the share of loads whose bytes the last call has changed.
    churn: u8,
    pointers: Vec<u64>,
}

impl Draws {
    pub fn new(seed: u64, notable: &[Int]) -> Draws {
        let mut random = fastrand::Rng::with_seed(seed);
        Draws {
            sampler: Sampler::new(seed, notable),
            notable: notable.to_vec(),
            wildness: [16, 1, 16, 4, 8][(seed % 5) as usize],
            churn: [0, 4, 16][random.usize(..3)],
            pointers: Vec::new(),
            random,
        }
    }

    fn pointer(&mut self) -> u64 {
        let earlier = self.random.choice(&self.pointers).copied();
        let pointer = match (self.random.u8(..48), earlier) {
            (0, _) => 0,
            (1..4, Some(earlier)) => earlier + [0, 0, 4, 8, 16][self.random.usize(..5)],
            _ => HEAP + BLOCK * self.random.u64(..0x2000),
        };
        self.pointers.push(pointer);
        pointer
    }

    fn draw(&mut self, kind: Kind, width: u32) -> Int {
        let is_wild = self.random.u8(..16) < self.wildness;
        match kind {
            Kind::Pointer => Int::from_u64(width, self.pointer()),
            Kind::Extended { bits, is_signed } if (1..width).contains(&bits) => {
                let narrow = self.draw(Kind::Integer, bits);
                if is_signed { narrow.sext(width) } else { narrow.zext(width) }
            }
            Kind::Float if !is_wild && matches!(width, 32 | 64) => {
                let value = f64::from(self.random.i8(-8..40)) / 4.0;
                Int::from_u64(
                    width,
                    if width == 32 { (value as f32).to_bits().into() } else { value.to_bits() },
                )
            }
            _ if is_wild || kind == Kind::Bits => self.sampler.draw(width),
            _ => match self.random.choice(&self.notable).filter(|_| self.random.u8(..6) == 0) {
                Some(constant) => constant.sext(width),
                None => Int::new(width, self.random.i64(-3..9).max(0)),
            },
        }
    }
}

impl World<'_> {
    pub(super) fn draw(&mut self, kind: Kind, width: u32) -> Option<Int> {
        Some(self.draws.as_mut()?.draw(kind, width))
    }

    pub(super) fn draw_recency(&mut self) -> bool {
        self.draws.as_mut().is_some_and(|draws| draws.random.u8(..16) < draws.churn)
    }
}
