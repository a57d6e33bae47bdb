//! Typed scalars: `i32`, `f32` and `bf16`, which releases after LLVM 22 have beside `s32`.
//!
//! A [`Type`] has no kind, so that the passes treat `i32`, `f32` and `s32` alike, as llc 22's do.
//! The kinds of a function that has any are kept beside its registers.

use std::fmt;

use crate::{FloatFormat, Function, Inst, InstFlags, Opcode, Type, VReg, op};

/// What a scalar, or each lane of a vector, holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum ScalarKind {
    /// `s32`, which stands for either of the others; also the kind of a pointer.
    #[default]
    Any,
    Integer,
    Float(FloatFormat),
}

/// The first name of a format is the one printed.
pub(crate) const FLOAT_NAMES: [(&str, FloatFormat); 8] = [
    ("f16", FloatFormat::Half),
    ("bf16", FloatFormat::BFloat),
    ("f32", FloatFormat::Single),
    ("f64", FloatFormat::Double),
    ("f80", FloatFormat::X87),
    ("x86_fp80", FloatFormat::X87),
    ("f128", FloatFormat::Quad),
    ("ppcf128", FloatFormat::PpcDoubleDouble),
];

impl ScalarKind {
    /// The usual float of this width, if there is one.
    fn float(bits: u32) -> ScalarKind {
        FloatFormat::of_width(bits).map_or(ScalarKind::Any, ScalarKind::Float)
    }

    /// The kind for a value whose type may have changed: a piece of a float is an integer.
    pub(crate) fn at(self, ty: Type) -> ScalarKind {
        match self {
            _ if ty.has_pointers() || !ty.is_valid() => ScalarKind::Any,
            ScalarKind::Float(format) if format.bits() != ty.element_bits() => ScalarKind::Integer,
            _ => self,
        }
    }

    /// Whether no value can be of both kinds.
    pub(crate) fn conflicts_with(self, other: ScalarKind) -> bool {
        self != other && self != ScalarKind::Any && other != ScalarKind::Any
    }

    /// Whether it is a float that its width does not tell, as `bf16` is beside `f16`.
    fn is_ambiguous_float(self) -> bool {
        matches!(self, ScalarKind::Float(format) if self != ScalarKind::float(format.bits()))
    }
}

/// A type with its kind, for printing.
#[derive(Clone, Copy)]
pub struct Typed(pub Type, pub ScalarKind);

impl fmt::Display for Typed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Typed(ty, kind) = *self;
        match kind.at(ty) {
            ScalarKind::Any => ty.fmt(out),
            _ if ty.is_vector() => {
                let scale = if ty.is_scalable() { "vscale x " } else { "" };
                write!(out, "<{scale}{} x {}>", ty.lanes(), Typed(ty.element(), kind))
            }
            ScalarKind::Integer => write!(out, "i{}", ty.bits()),
            ScalarKind::Float(format) => {
                let name = FLOAT_NAMES.iter().find(|(_, each)| *each == format);
                out.write_str(name.map_or("", |(name, _)| name))
            }
        }
    }
}

/// Whether the register operand at `position`, counting results, holds floats.
pub fn is_float_operand(opcode: Opcode, position: usize) -> bool {
    let within = |first: Opcode, last: Opcode| (first.0..=last.0).contains(&opcode.0);
    match opcode {
        op::G_FCONSTANT | op::G_SITOFP | op::G_UITOFP => position == 0,
        op::G_FPOWI | op::G_FLDEXP => position < 2,
        op::G_FFREXP => position != 1,
        op::G_FCMP | op::G_IS_FPCLASS | op::G_LROUND | op::G_LLROUND => position > 0,
        op::G_FPTOSI | op::G_FPTOUI | op::G_FPTOSI_SAT | op::G_FPTOUI_SAT => position > 0,
        op::G_INTRINSIC_LRINT | op::G_INTRINSIC_LLRINT => position > 0,
        op::G_INTRINSIC_TRUNC | op::G_INTRINSIC_ROUND | op::G_INTRINSIC_ROUNDEVEN => true,
        _ => {
            within(op::G_FADD, op::G_FMAXIMUMNUM)
                || within(op::G_FCEIL, op::G_FNEARBYINT)
                || within(op::G_VECREDUCE_SEQ_FADD, op::G_VECREDUCE_FMINIMUM)
        }
    }
}

/// For an opcode that only moves values, whether the operand at `position` is one of them.
fn moved_operand(opcode: Opcode, position: usize) -> Option<bool> {
    Some(match opcode {
        op::G_SELECT => position != 1,
        op::G_EXTRACT_VECTOR_ELT => position < 2,
        op::G_LOAD | op::G_STORE => position == 0,
        op::G_INSERT_VECTOR_ELT => position < 3,
        op::G_VECTOR_COMPRESS => position != 2,
        op::COPY | op::PHI | op::G_PHI | op::G_FREEZE | op::G_IMPLICIT_DEF => true,
        op::G_BUILD_VECTOR | op::G_CONCAT_VECTORS | op::G_SPLAT_VECTOR => true,
        op::G_SHUFFLE_VECTOR | op::G_UNMERGE_VALUES => true,
        op::G_EXTRACT_SUBVECTOR | op::G_INSERT_SUBVECTOR | op::G_CONSTANT_FOLD_BARRIER => true,
        op::G_BITCAST | op::G_MERGE_VALUES => false,
        _ if opcode.is_target_specific() || !opcode.is_generic() => true,
        _ => return None,
    })
}

impl Function {
    /// Whether the file gave any of its registers or accesses a kind.
    #[inline]
    pub fn has_typed_scalars(&self) -> bool {
        self.header.scalar_kinds.is_some()
    }

    /// The kind that `reg` has so far. One that the running pass has made may have none yet.
    fn known_kind(&self, reg: VReg) -> Option<ScalarKind> {
        let kind = (*self.header.scalar_kinds.as_ref()?.get(reg.as_u32() as usize)?)?;
        Some(kind.at(self.ty(reg)))
    }

    #[inline]
    pub fn scalar_kind(&self, reg: VReg) -> ScalarKind {
        self.known_kind(reg).unwrap_or_default()
    }

    pub(crate) fn set_scalar_kind(&mut self, reg: VReg, kind: ScalarKind) {
        let (kinds, index) = (self.header.scalar_kinds.get_or_insert_default(), reg.as_u32());
        kinds.resize(kinds.len().max(index as usize + 1), None);
        kinds[index as usize] = Some(kind);
    }

    /// Whether only a `G_BITCAST` can turn the one into the other, even if their [`Type`]s are equal.
    #[inline]
    pub fn kinds_conflict(&self, a: VReg, b: VReg) -> bool {
        self.has_typed_scalars() && self.scalar_kind(a).conflicts_with(self.scalar_kind(b))
    }

    /// Gives `new`, which takes the place of `old`, that one's kind, unless it has its own.
    #[inline]
    pub fn inherit_scalar_kind(&mut self, new: VReg, old: VReg) {
        if self.has_typed_scalars()
            && let Some(kind) = self.known_kind(old)
            && self.known_kind(new).is_none_or(|own| own == ScalarKind::Any)
            && (kind.is_ambiguous_float() || self.known_kind(new).is_none())
        {
            self.set_scalar_kind(new, kind);
        }
    }

    /// Whether `reg` holds a float whose width does not tell its format.
    pub fn has_ambiguous_float(&self, reg: VReg) -> bool {
        self.scalar_kind(reg).is_ambiguous_float()
    }

    /// The type of a float that `inst` computes with, if its width does not tell its format. Passes
    /// and proofs go by widths, and would take a `bf16` for a half.
    pub fn ambiguous_float(&self, inst: Inst) -> Option<Typed> {
        self.header.scalar_kinds.as_ref()?;
        let opcode = self.opcode(inst);
        let computes = (0..2).any(|position| is_float_operand(opcode, position))
            || opcode.is_target_specific() && self.info(inst).is(crate::Property::PreIsel)
            || self.intrinsic(inst).is_some()
            || (op::G_STRICT_FADD.0..=op::G_STRICT_FLDEXP.0).contains(&opcode.0)
            || (op::G_ATOMICRMW_FADD.0..=op::G_ATOMICRMW_FMINIMUM.0).contains(&opcode.0)
            || self.flags(inst).intersects(InstFlags::NNAN | InstFlags::NINF | InstFlags::NSZ);
        let mut registers = self.operands(inst).iter().filter_map(|operand| operand.as_vreg());
        let reg = registers.find(|&reg| self.has_ambiguous_float(reg))?;
        (computes && opcode != op::G_FCONSTANT).then(|| Typed(self.ty(reg), self.scalar_kind(reg)))
    }

    /// Makes a `COPY` of each `G_BITCAST` that changes only the kind, which llc 22 does not know.
    /// [`Self::infer_scalar_kinds`] undoes that.
    pub fn copy_between_kinds(&mut self) {
        self.rename_casts(op::G_BITCAST, op::COPY, |_, _, _| true);
    }

    /// Gives another opcode to the instructions between two registers of one [`Type`].
    fn rename_casts(&mut self, old: Opcode, new: Opcode, test: fn(&Self, VReg, VReg) -> bool) {
        if !self.has_typed_scalars() {
            return;
        }
        for inst in self.all_insts().filter(|&inst| self.opcode(inst) == old).collect::<Vec<_>>() {
            if let [(_, to), (_, from)] = self.register_operands(inst)[..]
                && self.ty(to) == self.ty(from)
                && test(self, to, from)
            {
                self.set_opcode(inst, new);
            }
        }
    }

    /// Gives each new register a kind: by its definition, or else like the values that it is moved
    /// from or to, or else by its uses. A copy from one kind to another becomes a `G_BITCAST`.
    pub fn infer_scalar_kinds(&mut self) {
        if !self.has_typed_scalars() {
            return;
        }
        let insts: Vec<Inst> = self.all_insts().collect();
        insts.iter().for_each(|&inst| self.infer_results(inst));
        let mut is_spread = vec![false; self.inst_capacity()];
        self.spread_kinds(self.vregs().collect(), &mut is_spread);
        let mut floats = Vec::new();
        for &inst in &insts {
            for (position, reg) in self.register_operands(inst) {
                if self.known_kind(reg).is_none() && is_float_operand(self.opcode(inst), position) {
                    self.set_scalar_kind(reg, ScalarKind::float(self.ty(reg).element_bits()));
                    floats.push(reg);
                }
            }
        }
        self.spread_kinds(floats, &mut is_spread);
        for reg in self.vregs() {
            self.set_scalar_kind(reg, self.known_kind(reg).unwrap_or(ScalarKind::Integer));
        }
        self.rename_casts(op::COPY, op::G_BITCAST, Self::kinds_conflict);
    }

    /// Each with its position among them.
    fn register_operands(&self, inst: Inst) -> Vec<(usize, VReg)> {
        let operands = self.explicit_operands(inst).iter();
        operands.filter_map(|operand| operand.as_vreg()).enumerate().collect()
    }

    fn infer_results(&mut self, inst: Inst) {
        let opcode = self.opcode(inst);
        for (position, reg) in self.register_operands(inst).into_iter().take(self.def_count(inst)) {
            let kind = match self.known_kind(reg) {
                // llc 22 gives a float its bits so, which later releases allow only of an `s32`.
                Some(kind @ ScalarKind::Float(_))
                    if opcode == op::G_CONSTANT && !kind.is_ambiguous_float() =>
                {
                    ScalarKind::Any
                }
                Some(_) => continue,
                None if opcode == op::G_FCONSTANT => {
                    let value = self.float(self.operand(inst, 1));
                    value.map_or(ScalarKind::Any, |value| ScalarKind::Float(value.format))
                }
                None if is_float_operand(opcode, position) => {
                    let mut inputs = self.inputs(inst).map(|input| self.scalar_kind(input));
                    let same = inputs.find(|kind| kind.at(self.ty(reg)).is_ambiguous_float());
                    same.unwrap_or(ScalarKind::float(self.ty(reg).element_bits()))
                }
                None if moved_operand(opcode, position).is_some() => continue,
                None => ScalarKind::Integer,
            };
            self.set_scalar_kind(reg, kind);
        }
    }

    /// Passes the kinds of `sources` on through the instructions that move them, each one once.
    fn spread_kinds(&mut self, mut sources: Vec<VReg>, is_spread: &mut [bool]) {
        while let Some(source) = sources.pop() {
            let kind = self.scalar_kind(source);
            if kind == ScalarKind::Any {
                continue;
            }
            for at in self.defs(source).chain(self.uses(source)).collect::<Vec<_>>() {
                let opcode = self.opcode(at.inst);
                if moved_operand(opcode, at.index) != Some(true)
                    || std::mem::replace(&mut is_spread[at.inst.as_u32() as usize], true)
                {
                    continue;
                }
                for (position, reg) in self.register_operands(at.inst) {
                    if self.known_kind(reg).is_none()
                        && moved_operand(opcode, position) == Some(true)
                        && self.ty(reg).element() == self.ty(source).element()
                    {
                        self.set_scalar_kind(reg, kind);
                        sources.push(reg);
                    }
                }
            }
        }
    }
}
