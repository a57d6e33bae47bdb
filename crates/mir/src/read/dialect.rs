//! Brings a function of another release into LLVM 22's form, once all of it has been read.

use super::Reader;
use super::error::{Result, fail};
use crate::releases::{Difference, SUPPORTED, differences};
use crate::{Inst, InstFlags, Int, Opcode, Operand, Position, ScalarKind, Type, VReg, op};

impl Reader<'_> {
    /// `document` is the function's text.
    #[inline]
    pub(super) fn finish_dialect(&mut self, document: &str) -> Result<()> {
        if self.function.has_typed_scalars() {
            self.function.header.dialect.add(Difference::TypedScalars);
            for register in self.function.vregs() {
                self.function.set_scalar_kind(register, self.function.scalar_kind(register));
            }
        }
        if self.seen.shuffle {
            self.replace_scalar_shuffles();
        }
        if self.function.header.dialect.is_current() {
            return Ok(());
        }
        self.add_implied_differences(document);
        if self.function.header.dialect.is_older() {
            for inst in self.function.all_insts().collect::<Vec<_>>() {
                self.use_convergent_opcode(inst);
                self.resize_lane_index(inst);
            }
        }
        self.seen.unnamed_asm_class.map_or(Ok(()), |offset| {
            let problem = "this inline assembly gives a register class by its number in another \
                           release; keep the comment that names it";
            fail(offset, format!("{problem}; {SUPPORTED}"))
        })
    }

    /// An older function lacks the keys that its text does not have. A newer one has the newer
    /// spelling of whatever passes may add, unless its text shows 22's.
    fn add_implied_differences(&mut self, document: &str) {
        let dialect = &mut self.function.header.dialect;
        let (is_older, is_newer) = (dialect.is_older(), dialect.is_newer());
        let fields = document.split_once("\nbody:").map_or(document, |(fields, _)| fields);
        for (_, difference) in differences() {
            let is_implied = match difference {
                Difference::MissingKey(key) => is_older && !fields.contains(&format!("{key}:")),
                Difference::RenamedOpcode { ours, .. } => {
                    is_newer && !document.contains(self.facts.opcode_name(ours))
                }
                Difference::ShortSubregToReg => is_newer && !document.contains("SUBREG_TO_REG"),
                _ => false,
            };
            if is_implied {
                dialect.add(difference);
            }
        }
    }

    fn use_convergent_opcode(&mut self, inst: Inst) {
        let function = &mut self.function;
        if !function.intrinsic(inst).is_some_and(|id| self.facts.intrinsic(id).is_convergent()) {
            return;
        }
        for (_, difference) in differences() {
            if let Difference::NoConvergentOpcode { ours, theirs } = difference
                && function.opcode(inst) == theirs
            {
                function.set_opcode(inst, ours);
                function.header.dialect.add(difference);
            }
        }
    }

    fn resize_lane_index(&mut self, inst: Inst) {
        let position = match self.function.opcode(inst) {
            op::G_EXTRACT_VECTOR_ELT => 2,
            op::G_INSERT_VECTOR_ELT => 3,
            _ => return,
        };
        let index = self.function.operands(inst).get(position).and_then(|each| each.as_vreg());
        let Some(index) = index.filter(|&index| self.function.ty(index).is_scalar()) else {
            return;
        };
        let (old, new) = (self.function.ty(index), self.lane_index_type());
        if old != new {
            let cast = if old.bits() < new.bits() { op::G_ZEXT } else { op::G_TRUNC };
            let resized = self.build_before(inst, cast, new, index, &[index.into()]);
            self.function.set_reg(inst, position, resized);
            self.function.header.dialect.add(Difference::AnyLaneIndex);
        }
    }

    fn lane_index_type(&self) -> Type {
        Type::scalar(self.function.subtarget.target.vector_index_bits(&self.function))
    }

    /// The result has the bank of `model`.
    fn build_before(
        &mut self,
        inst: Inst,
        opcode: Opcode,
        ty: Type,
        model: VReg,
        inputs: &[Operand],
    ) -> VReg {
        let function = &mut self.function;
        let bank = function.bank(model).filter(|_| function.class(model).is_none());
        let result = function
            .new_constrained_vreg(ty, bank.map(crate::Constraint::Bank).unwrap_or_default());
        let operands = [&[Operand::def(result)], inputs].concat();
        function.insert(Position::Before(inst), opcode, &operands, InstFlags::empty());
        result
    }

    /// Does what LLVM 22's translator does with a shuffle of or to one lane. What was never valid is
    /// left to the verifier.
    fn replace_scalar_shuffles(&mut self) {
        for inst in self.function.all_insts().collect::<Vec<_>>() {
            let function = &self.function;
            if let (op::G_SHUFFLE_VECTOR, &[result, left, right, mask]) =
                (function.opcode(inst), function.operands(inst))
                && let [Some(result), Some(left), Some(right)] =
                    [result, left, right].map(|operand| operand.as_vreg())
                && let Some(mask) = function.shuffle_mask(mask).map(<[i32]>::to_vec)
                && let (to, from) = (function.ty(result), function.ty(left))
                && !(to.is_vector() && from.is_vector())
                && from.is_valid()
                && (from, to.element()) == (function.ty(right), from.element())
                && mask.len() == to.lanes() as usize
                && mask.iter().all(|&lane| lane < 2 * from.lanes() as i32)
            {
                self.replace_shuffle(inst, result, [left, right], &mask);
            }
        }
        self.function.infer_scalar_kinds();
    }

    fn replace_shuffle(&mut self, inst: Inst, result: VReg, sources: [VReg; 2], mask: &[i32]) {
        let from = self.function.ty(sources[0]);
        let (opcode, inputs) = match *mask {
            [..0] => (op::G_IMPLICIT_DEF, Vec::new()),
            [lane] if from.is_vector() => {
                let (source, lane) = (lane as u32 / from.lanes(), lane as u32 % from.lanes());
                let ty = self.lane_index_type();
                let value = self.function.int_operand(&Int::new(ty.bits(), lane.into()));
                let index = self.build_before(inst, op::G_CONSTANT, ty, result, &[value]);
                (op::G_EXTRACT_VECTOR_ELT, vec![sources[source as usize], index])
            }
            [lane] => (op::COPY, vec![sources[lane as usize]]),
            _ => {
                let lane = |&lane: &i32| match usize::try_from(lane) {
                    Ok(source) => sources[source],
                    Err(_) => self.build_before(inst, op::G_IMPLICIT_DEF, from, sources[0], &[]),
                };
                (op::G_BUILD_VECTOR, mask.iter().map(lane).collect())
            }
        };
        let inputs = inputs.into_iter().map(Operand::from);
        let operands: Vec<_> = [self.function.operand(inst, 0)].into_iter().chain(inputs).collect();
        self.function.set_opcode(inst, opcode);
        self.function.set_operands(inst, &operands);
    }

    /// Notes the kind that the file gives a register at `offset`.
    #[inline(never)]
    pub(super) fn give_kind(
        &mut self,
        register: VReg,
        kind: ScalarKind,
        offset: usize,
    ) -> Result<()> {
        if self.function.scalar_kind(register).conflicts_with(kind) {
            return fail(offset, "inconsistent type for generic virtual register");
        }
        self.function.set_scalar_kind(register, kind);
        Ok(())
    }
}
