//! Builders for the instructions that take more than a list of operands.

use std::cmp::Ordering;

use rllc_mir::{
    Float, Inst, InstFlags, Int, MemOperand, Opcode, Operand, PhysReg, Reg, RegClass, Type, VReg,
    op,
};
use smallvec::SmallVec;

use crate::analysis::direct_constant;
use crate::{Dest, MachineIRBuilder, operands};

impl MachineIRBuilder<'_> {
    /// A constant or splat of `value`, truncated or sign-extended to the type.
    #[doc(alias = "buildConstant")]
    pub fn constant(&mut self, dest: impl Into<Dest>, value: i64) -> VReg {
        self.int_constant(dest, &Int::new(64, value))
    }

    pub fn int_constant(&mut self, dest: impl Into<Dest>, value: &Int) -> VReg {
        let dest = dest.into();
        let value = value.sext(self.dest_type(dest).element_bits());
        let operand = self.func.int_operand(&value);
        self.uniform(op::G_CONSTANT, dest, operand)
    }

    #[doc(alias = "buildFConstant")]
    pub fn float_constant(&mut self, dest: impl Into<Dest>, value: Float) -> VReg {
        let operand = self.func.float_operand(value);
        self.uniform(op::G_FCONSTANT, dest.into(), operand)
    }

    fn uniform(&mut self, opcode: Opcode, dest: Dest, value: Operand) -> VReg {
        let ty = self.dest_type(dest);
        if !ty.is_vector() {
            return self.build(opcode, dest, &[value]);
        }
        let lane = self.build(opcode, ty.element(), &[value]);
        self.splat(dest, lane)
    }

    /// A vector with `lane` in every lane.
    #[doc(alias("buildSplatBuildVector", "buildSplatVector"))]
    pub fn splat(&mut self, dest: impl Into<Dest>, lane: VReg) -> VReg {
        let dest = dest.into();
        match self.dest_type(dest) {
            ty if ty.is_scalable() => self.build(op::G_SPLAT_VECTOR, dest, operands![lane]),
            ty => self.build_from(op::G_BUILD_VECTOR, dest, &vec![lane; ty.lanes() as usize]),
        }
    }

    #[doc(alias = "buildUndef")]
    pub fn undef(&mut self, dest: impl Into<Dest>) -> VReg {
        self.build(op::G_IMPLICIT_DEF, dest, &[])
    }

    /// Either side may be physical, so this returns the instruction.
    #[doc(alias = "buildCopy")]
    pub fn copy(&mut self, dest: impl Into<Dest>, source: impl Into<Reg>) -> Inst {
        self.build_raw(op::COPY, &[dest.into()], operands![source.into()], InstFlags::empty())
    }

    /// The virtual register that holds what `register` held when the function started.
    #[doc(alias = "getFunctionLiveInPhysReg")]
    pub fn live_in(&mut self, register: PhysReg, class: RegClass) -> VReg {
        let mut live_ins = self.func.header.live_ins.iter();
        let known = live_ins.find_map(|&(live, value)| value.filter(|_| live == register));
        let value = known.unwrap_or_else(|| {
            let value = self.func.new_vreg_of_class(class);
            self.func.header.live_ins.push((register, Some(value)));
            value
        });
        if self.func.def(value).is_none() {
            let entry = self.func.blocks()[0];
            self.at(self.func.block_start(entry), |b| b.copy(value, register));
            let live_ins = &mut self.func.block_mut(entry).live_ins;
            if live_ins.iter().all(|&(live, _)| live != register) {
                live_ins.push((register, u64::MAX));
            }
        }
        value
    }

    /// As [`Self::build`], for inputs that are all registers.
    pub fn build_from(&mut self, opcode: Opcode, dest: impl Into<Dest>, inputs: &[VReg]) -> VReg {
        let inputs: SmallVec<[Operand; 8]> = inputs.iter().map(|&reg| reg.into()).collect();
        self.build(opcode, dest, &inputs)
    }

    /// Extends with `extend`, truncates or copies, as the sizes require.
    #[doc(alias = "buildExtOrTrunc")]
    pub fn ext_or_trunc(&mut self, extend: Opcode, dest: impl Into<Dest>, source: VReg) -> VReg {
        let dest = dest.into();
        let opcode = match self.dest_type(dest).bits().cmp(&self.func.ty(source).bits()) {
            Ordering::Greater => extend,
            Ordering::Less => op::G_TRUNC,
            Ordering::Equal => op::COPY,
        };
        self.build(opcode, dest, operands![source])
    }

    /// A copy, bitcast or pointer cast, as the types require.
    #[doc(alias = "buildCast")]
    pub fn cast(&mut self, dest: impl Into<Dest>, source: VReg) -> VReg {
        let dest = dest.into();
        let opcode = match (self.func.ty(source), self.dest_type(dest)) {
            (from, to) if from == to => op::COPY,
            (from, _) if from.has_pointers() => op::G_PTRTOINT,
            (_, to) if to.has_pointers() => op::G_INTTOPTR,
            _ => op::G_BITCAST,
        };
        self.build(opcode, dest, operands![source])
    }

    /// A `G_MERGE_VALUES`, `G_BUILD_VECTOR` or `G_CONCAT_VECTORS`, as the types require.
    #[doc(alias = "buildMergeLikeInstr")]
    pub fn merge(&mut self, dest: impl Into<Dest>, parts: &[VReg]) -> VReg {
        let dest = dest.into();
        let opcode = match (self.dest_type(dest).is_vector(), self.func.ty(parts[0]).is_vector()) {
            (false, _) => op::G_MERGE_VALUES,
            (true, false) => op::G_BUILD_VECTOR,
            (true, true) => op::G_CONCAT_VECTORS,
        };
        self.build_from(opcode, dest, parts)
    }

    /// Splits `source` into parts of type `part`, lowest first.
    #[doc(alias = "buildUnmerge")]
    pub fn unmerge(&mut self, part: Type, source: VReg) -> Vec<VReg> {
        let dests = vec![Dest::from(part); (self.func.ty(source).bits() / part.bits()) as usize];
        let inst =
            self.build_inst(op::G_UNMERGE_VALUES, &dests, operands![source], InstFlags::empty());
        self.func.results(inst).collect()
    }

    pub fn unmerge_into(&mut self, parts: &[VReg], source: VReg) -> Inst {
        let dests: Vec<Dest> = parts.iter().map(|&part| part.into()).collect();
        self.build_inst(op::G_UNMERGE_VALUES, &dests, operands![source], InstFlags::empty())
    }

    /// `opcode` is `G_LOAD` or an extending load.
    #[doc(alias("buildLoad", "buildLoadInstr"))]
    pub fn load(
        &mut self,
        opcode: Opcode,
        dest: impl Into<Dest>,
        address: VReg,
        access: MemOperand,
    ) -> VReg {
        let inst = self.build_raw(opcode, &[dest.into()], operands![address], InstFlags::empty());
        self.func.set_memory(inst, &[access]);
        self.func.vreg(inst, 0)
    }

    #[doc(alias = "buildStore")]
    pub fn store(&mut self, value: VReg, address: VReg, access: MemOperand) -> Inst {
        let inst = self.build_raw(op::G_STORE, &[], operands![value, address], InstFlags::empty());
        self.func.set_memory(inst, &[access]);
        inst
    }

    /// The address `offset` bytes into the object at `base`, which therefore cannot wrap.
    #[doc(alias = "materializeObjectPtrOffset")]
    pub fn object_ptr_offset(&mut self, base: VReg, offset: i64) -> VReg {
        if offset == 0 {
            return base;
        }
        let ty = self.func.ty(base);
        let offset = self.constant(ty.as_integers(), offset);
        let flags = InstFlags::NUW | InstFlags::INBOUNDS;
        self.build_with(op::G_PTR_ADD, ty, operands![base, offset], flags)
    }

    /// The address of a lane of the vector at `base`. It stays within the vector for any index.
    #[doc(alias = "getVectorElementPointer")]
    pub fn lane_address(&mut self, base: VReg, vector: Type, mut index: VReg) -> VReg {
        let (lanes, index_type) = (vector.lanes(), self.func.ty(index));
        if direct_constant(self.func, index).is_none_or(|lane| lane.at_most(lanes) == lanes) {
            // An access through poison is undefined behaviour, even after clamping.
            index = self.without_poison(index);
            let last = self.constant(index_type, i64::from(lanes) - 1);
            let clamp = if lanes.is_power_of_two() { op::G_AND } else { op::G_UMIN };
            index = self.build(clamp, index_type, operands![index, last]);
        }
        let offset_type = self.func.ty(base).as_integers();
        if offset_type != index_type {
            index = self.ext_or_trunc(op::G_SEXT, offset_type, index);
        }
        let size = self.constant(offset_type, vector.element().bytes().into());
        let offset = self.build(op::G_MUL, offset_type, operands![index, size]);
        self.build(op::G_PTR_ADD, self.func.ty(base), operands![base, offset])
    }
}
