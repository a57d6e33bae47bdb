//! What the expansions of float functions share.

use rllc_amdgpu_facts::{feature, intrinsic, op::*};
use rllc_mir::ir::Denormals;
use rllc_mir::{
    Float, FloatFormat, Function, InstFlags, Intrinsic, Opcode, Operand, Predicate, Type, VReg,
};
use rllc_passes::legalizer::shorthand::with_constant;
use rllc_passes::legalizer::{Outcome, registers, replaced};
use rllc_passes::{MachineIRBuilder, operands};

use super::hardware_registers::SINGLE_DENORMAL_MODE;
use crate::mode;
use crate::subtarget::Generation;

const NEVER_DENORMAL: [Intrinsic; 5] = [
    intrinsic::amdgcn_frexp_mant,
    intrinsic::amdgcn_log,
    intrinsic::amdgcn_log_clamp,
    intrinsic::amdgcn_exp2,
    intrinsic::amdgcn_sqrt,
];

/// Builds the expansion of the root, a function of one float.
pub struct Formula<'a, 'b> {
    pub b: &'a mut MachineIRBuilder<'b>,
    /// What each new instruction gets.
    pub flags: InstFlags,
    /// Where the next instruction's result goes, if not to a new register.
    pub dest: Option<VReg>,
    pub ty: Type,
}

impl<'a, 'b> Formula<'a, 'b> {
    /// Replaces the root by what `expand` builds from its input and result.
    pub fn replace_root(
        b: &'a mut MachineIRBuilder<'b>,
        expand: impl FnOnce(&mut Self, VReg, VReg),
    ) -> Outcome {
        let [result, input] = registers(&b.context());
        let mut formula =
            Formula { flags: b.func.flags(b.root), dest: None, ty: b.func.ty(input), b };
        expand(&mut formula, input, result);
        replaced(formula.b)
    }

    /// Has the next instruction define `dest`.
    pub fn to(&mut self, dest: VReg) -> &mut Self {
        self.dest = Some(dest);
        self
    }

    pub fn without<T>(&mut self, flags: InstFlags, build: impl FnOnce(&mut Self) -> T) -> T {
        let saved = self.flags;
        self.flags -= flags;
        let result = build(self);
        self.flags = saved;
        result
    }

    pub fn plain<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.without(InstFlags::all(), build)
    }

    pub fn build(&mut self, opcode: Opcode, ty: Type, inputs: &[Operand]) -> VReg {
        let dest = self.dest.take().map_or(ty.into(), rllc_passes::Dest::from);
        self.b.build_with(opcode, dest, inputs, self.flags)
    }

    pub fn constant(&mut self, value: f64) -> VReg {
        let format = FloatFormat::of_width(self.ty.bits()).unwrap_or(FloatFormat::Double);
        self.b.float_constant(self.ty, Float::nearest(format, value))
    }

    pub fn unary(&mut self, opcode: Opcode, x: VReg) -> VReg {
        self.build(opcode, self.ty, operands![x])
    }

    pub fn call(&mut self, id: Intrinsic, x: VReg) -> VReg {
        self.build(G_INTRINSIC, self.ty, operands![id, x])
    }

    pub fn add(&mut self, x: VReg, y: VReg) -> VReg {
        self.build(G_FADD, self.ty, operands![x, y])
    }

    pub fn sub(&mut self, x: VReg, y: VReg) -> VReg {
        self.build(G_FSUB, self.ty, operands![x, y])
    }

    pub fn mul(&mut self, x: VReg, y: VReg) -> VReg {
        self.build(G_FMUL, self.ty, operands![x, y])
    }

    pub fn times(&mut self, x: VReg, factor: f64) -> VReg {
        let factor = self.constant(factor);
        self.mul(x, factor)
    }

    pub fn fma(&mut self, x: VReg, y: VReg, addend: VReg) -> VReg {
        self.build(G_FMA, self.ty, operands![x, y, addend])
    }

    /// `addend - x * y`, rounded once.
    pub fn residual(&mut self, x: VReg, y: VReg, addend: VReg) -> VReg {
        let negated = self.unary(G_FNEG, x);
        self.fma(negated, y, addend)
    }

    /// `x * y + addend`, rounded twice.
    pub fn mad(&mut self, x: VReg, y: VReg, addend: VReg) -> VReg {
        let dest = self.dest.take();
        let product = self.mul(x, y);
        self.dest = dest;
        self.add(product, addend)
    }

    pub fn compare(&mut self, predicate: Predicate, x: VReg, y: VReg) -> VReg {
        self.build(G_FCMP, Type::S1, operands![predicate, x, y])
    }

    pub fn is_below(&mut self, x: VReg, limit: f64) -> VReg {
        let limit = self.constant(limit);
        self.compare(Predicate::FloatOlt, x, limit)
    }

    pub fn select(&mut self, condition: VReg, x: VReg, y: VReg) -> VReg {
        self.build(G_SELECT, self.b.func.ty(x), operands![condition, x, y])
    }

    pub fn choose(&mut self, condition: VReg, x: f64, y: f64) -> VReg {
        let [x, y] = [x, y].map(|value| self.constant(value));
        self.select(condition, x, y)
    }

    /// Splits an f32 into its first 12 bits and the rest. Products of such parts are exact.
    pub fn split(&mut self, x: VReg) -> (VReg, VReg) {
        let head = with_constant(self.b, G_AND, x, -1 << 12);
        (head, self.sub(x, head))
    }

    /// Computes a function of a half as one of an f32. The conversions lose the flags in `dropped`.
    pub fn as_single(
        &mut self,
        x: VReg,
        result: VReg,
        dropped: InstFlags,
        compute: impl FnOnce(&mut Self, VReg) -> VReg,
    ) {
        self.ty = Type::S32;
        let wide = self.without(dropped, |f| f.unary(G_FPEXT, x));
        let value = compute(self, wide);
        self.without(dropped, |f| f.to(result).unary(G_FPTRUNC, value));
    }

    pub fn has_fast_fma(&self) -> bool {
        self.b.func.subtarget.has(feature::FAST_FMAF)
    }

    /// Whether an f32 may be a denormal that counts. The transcendental instructions flush those.
    pub fn may_be_denormal(&self, x: VReg) -> bool {
        let func = &*self.b.func;
        let is_normal = func.def(x).is_some_and(|def| match func.opcode(def) {
            G_FFREXP => func.vreg(def, 0) == x,
            G_FPEXT => func.operand_type(def, 1) == Type::S16,
            G_FSQRT => true,
            _ => func.intrinsic(def).is_some_and(|id| NEVER_DENORMAL.contains(&id)),
        });
        self.ty == Type::S32
            && !is_normal
            && func.header.ir.denormal_mode(32).input != Denormals::PreserveSign
    }
}

// The externs of rules/legalize.

pub fn is_gfx6(func: &Function) -> bool {
    Generation::of(&func.subtarget) == Generation::Gfx6
}

const KEEP_DENORMALS: i64 = 0b11;

pub fn keep_denormals(b: &mut MachineIRBuilder<'_>) {
    set_denormal_mode(b, KEEP_DENORMALS);
}

pub fn restore_denormals(b: &mut MachineIRBuilder<'_>) {
    set_denormal_mode(b, mode::denormal_bits(b.func, 32));
}

fn set_denormal_mode(b: &mut MachineIRBuilder<'_>, bits: i64) {
    if mode::denormal_bits(b.func, 32) == KEEP_DENORMALS {
        return;
    }
    if Generation::of(&b.func.subtarget) >= Generation::Gfx10 {
        let both = bits | mode::denormal_bits(b.func, 64) << 2;
        super::emit(b, S_DENORM_MODE, operands![both]);
    } else {
        super::emit(b, S_SETREG_IMM32_B32, operands![bits, SINGLE_DENORMAL_MODE]);
    }
}
