//! Looking through copies and casts, to a definition or a constant.

use rllc_mir::{Float, Inst, Int, Opcode, VReg, op};
use smallvec::SmallVec;

use crate::Context;

/// How far a chain of copies or casts is followed. Unreachable code can hold a cycle of them.
pub(super) const CHAIN_LIMIT: usize = 64;

impl Context<'_> {
    /// The definition of `reg`, if it has this opcode.
    #[inline]
    pub fn def_if(&self, reg: VReg, opcode: Opcode) -> Option<Inst> {
        self.def(reg).filter(|&inst| self.opcode(inst) == opcode)
    }

    /// The register that `reg` is a copy of, through generic copies and `G_ASSERT_*` hints.
    #[inline]
    pub fn skip_copies(&self, reg: VReg) -> VReg {
        match self.def(reg).map(|inst| self.opcode(inst)) {
            Some(opcode) if opcode == op::COPY || opcode.is_hint() => self.follow_copies(reg),
            _ => reg,
        }
    }

    fn follow_copies(&self, mut reg: VReg) -> VReg {
        for _ in 0..CHAIN_LIMIT {
            let Some(inst) = self.def(reg) else { break };
            if self.opcode(inst) != op::COPY && !self.opcode(inst).is_hint() {
                break;
            }
            match self.operand(inst, 1).as_vreg() {
                Some(source) if self.ty(source).is_valid() => reg = source,
                _ => break,
            }
        }
        reg
    }

    pub fn def_through_copies(&self, reg: VReg) -> Option<Inst> {
        self.def(self.skip_copies(reg))
    }

    pub fn def_through_copies_if(&self, reg: VReg, opcode: Opcode) -> Option<Inst> {
        self.def_if(self.skip_copies(reg), opcode)
    }

    /// The value of `reg`, if a `G_CONSTANT` defines it.
    #[inline]
    pub fn direct_constant(&self, reg: VReg) -> Option<Int> {
        self.int(self.operand(self.def_if(reg, op::G_CONSTANT)?, 1))
    }

    pub fn direct_float(&self, reg: VReg) -> Option<Float> {
        self.float(self.operand(self.def_if(reg, op::G_FCONSTANT)?, 1))
    }

    /// The bits of an integer or float constant.
    pub fn direct_bits(&self, reg: VReg) -> Option<Int> {
        self.direct_constant(reg).or_else(|| Some(self.direct_float(reg)?.to_bits()))
    }

    /// The value of `reg`, through copies, truncations, defined extensions and `G_INTTOPTR`.
    #[inline]
    pub fn constant_value(&self, reg: VReg) -> Option<Int> {
        let inst = self.def(reg)?;
        match self.opcode(inst) {
            op::G_CONSTANT => self.int(self.operand(inst, 1)),
            op::COPY | op::G_TRUNC | op::G_SEXT | op::G_ZEXT | op::G_INTTOPTR => {
                self.trace_constant(reg, false, false).map(|(value, _)| value)
            }
            _ => None,
        }
    }

    /// As [`Context::constant_value`], with the constant's own register. It may also look through
    /// `G_ANYEXT`, as a sign extension, and take the bits of a `G_FCONSTANT`.
    pub fn trace_constant(&self, mut reg: VReg, anyext: bool, floats: bool) -> Option<(Int, VReg)> {
        let mut casts = SmallVec::<[(Opcode, u32); 4]>::new();
        for _ in 0..CHAIN_LIMIT {
            let inst = self.def(reg)?;
            let value = match self.opcode(inst) {
                op::G_CONSTANT => self.int(self.operand(inst, 1))?,
                op::G_FCONSTANT if floats => self.float(self.operand(inst, 1))?.to_bits(),
                op::G_ANYEXT if !anyext => return None,
                cast @ (op::G_TRUNC | op::G_SEXT | op::G_ZEXT | op::G_ANYEXT | op::G_INTTOPTR) => {
                    casts.push((cast, self.ty(reg).bits()));
                    reg = self.operand(inst, 1).as_vreg()?;
                    continue;
                }
                op::COPY => {
                    reg = self.operand(inst, 1).as_vreg()?;
                    continue;
                }
                _ => return None,
            };
            let value = casts.iter().rev().fold(value, |value, &(cast, width)| match cast {
                op::G_SEXT | op::G_ANYEXT => value.sext(width),
                _ => value.zext(width),
            });
            return Some((value, reg));
        }
        None
    }

    /// The value of a float constant, through copies.
    pub fn float_value(&self, reg: VReg) -> Option<Float> {
        self.direct_float(self.skip_copies(reg))
    }

    /// The same, or the float in every lane of a vector that is not undefined.
    pub fn float_or_splat(&self, reg: VReg) -> Option<Float> {
        if self.ty(reg).is_vector() {
            self.direct_float(self.splat_source(reg, true)?)
        } else {
            self.float_value(reg)
        }
    }

    /// The integer in every lane of a vector.
    pub fn splat_value(&self, reg: VReg) -> Option<Int> {
        let (value, source) = self.trace_splat(reg, false, 0)?;
        self.def_if(source, op::G_CONSTANT).map(|_| value.zext(self.ty(reg).element_bits()))
    }

    /// The register of the constant in every lane, undefined lanes aside if that is allowed.
    pub fn splat_source(&self, reg: VReg, allow_undef: bool) -> Option<VReg> {
        self.trace_splat(reg, allow_undef, 0).map(|(_, source)| source)
    }

    fn trace_splat(&self, reg: VReg, allow_undef: bool, depth: usize) -> Option<(Int, VReg)> {
        let inst = self.def_through_copies(reg).filter(|_| depth < 8)?;
        let nested = match self.opcode(inst) {
            op::G_CONCAT_VECTORS => true,
            op::G_BUILD_VECTOR | op::G_BUILD_VECTOR_TRUNC => false,
            _ => return None,
        };
        let mut splat: Option<(Int, VReg)> = None;
        for part in self.inputs(inst) {
            let lane = if nested {
                self.trace_splat(part, allow_undef, depth + 1)
            } else {
                self.trace_constant(part, true, true)
            };
            match (lane, &splat) {
                (None, _) if allow_undef && self.def_if(part, op::G_IMPLICIT_DEF).is_some() => {}
                (Some(lane), None) => splat = Some(lane),
                (Some(lane), Some(splat)) if lane.0 == splat.0 => {}
                _ => return None,
            }
        }
        splat
    }

    /// [`Context::constant_value`] of a scalar, [`Context::splat_value`] of a vector.
    #[inline]
    pub fn constant_or_splat(&self, reg: VReg) -> Option<Int> {
        if self.ty(reg).is_vector() { self.splat_value(reg) } else { self.constant_value(reg) }
    }
}
