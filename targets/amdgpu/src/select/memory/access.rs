//! A memory instruction that has been matched, and building it.

use rllc_amdgpu_facts::class::{SGPR_128, SReg_32, SReg_64, VGPR_32};
use rllc_amdgpu_facts::subreg::{sub0, sub0_sub1, sub1, sub2_sub3};
use rllc_amdgpu_facts::{op, reg};
use rllc_mir::{Function, Inst, InstFlags, Opcode, Operand, RegClass, VReg};
use rllc_passes::select::{build_for_root, constrain_operands, emit, mark_implicit_defs_dead};
use rllc_passes::{Dest, MachineIRBuilder};
use smallvec::SmallVec;

use crate::select::registers::{class_beside, natural_class};

/// The bit of the cache policy that makes an atomic return the old value.
pub(super) const GLC: i64 = 1;

/// An operand, or how to compute it just before the access.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Given(Operand),
    VectorConstant(i64),
    ScalarConstant(i64),
    /// The address of a stack object, plus an SGPR.
    FrameSum(Operand, VReg),
    /// Two values of 32 or 64 bits as a tuple.
    Pair(VReg, VReg),
    /// A buffer descriptor, from its base address (or null) and its upper two words.
    Descriptor(Option<VReg>, [u32; 2]),
}

impl<T: Into<Operand>> From<T> for Input {
    fn from(operand: T) -> Input {
        Input::Given(operand.into())
    }
}

/// An instruction with its address. Immediates that are not given are 0.
#[derive(Clone)]
pub struct Access {
    opcode: Opcode,
    /// By name, in the order in which they are computed.
    inputs: SmallVec<[(&'static str, Input); 6]>,
    /// What the instruction reads from M0.
    m0: Option<VReg>,
}

/// The variant of `opcode` for an addressing mode such as `_SADDR`. A buffer instruction is named
/// by its `_OFFSET` variant.
pub(super) fn variant(func: &Function, opcode: Opcode, mode: &[&str]) -> Option<Opcode> {
    if mode.iter().all(|part| part.is_empty()) {
        return Some(opcode);
    }
    let name = func.facts().opcode_name(opcode);
    let (stem, ending) = match (name.split_once("_OFFSET"), name.strip_suffix("_t16")) {
        (Some(parts), _) => parts,
        (_, Some(stem)) => (stem, "_t16"),
        _ => (name, ""),
    };
    let parts = [stem].into_iter().chain(mode.iter().copied()).chain([ending]);
    func.facts().find_opcode(&parts.collect::<String>())
}

impl Access {
    pub(super) fn new(func: &Function, opcode: Opcode, mode: &[&str]) -> Option<Access> {
        Some(Access { opcode: variant(func, opcode, mode)?, inputs: SmallVec::new(), m0: None })
    }

    pub(super) fn with(mut self, name: &'static str, input: impl Into<Input>) -> Access {
        self.inputs.push((name, input.into()));
        self
    }

    pub(super) fn with_some(self, name: &'static str, input: Option<impl Into<Input>>) -> Access {
        input.into_iter().fold(self, |access, input| access.with(name, input))
    }

    pub(super) fn immediate(&self, name: &str) -> i64 {
        match self.inputs.iter().rfind(|(own, _)| *own == name) {
            Some(&(_, Input::Given(Operand::Imm(value)))) => value,
            _ => 0,
        }
    }

    /// Builds it before the root. `data` is for the one register operand that has no input.
    pub(super) fn build(
        &self,
        b: &mut MachineIRBuilder<'_>,
        dests: &[Dest],
        data: Option<Input>,
    ) -> Inst {
        let info = b.func.facts().opcode(self.opcode);
        let mut given = SmallVec::<[Option<Operand>; 10]>::from_elem(None, info.operands().len());
        for &(name, input) in &self.inputs {
            if let Some(position) = info.named_operand(name) {
                given[position] = Some(compute(b, input));
            }
        }
        if let Some(value) = self.m0 {
            b.copy(reg::M0, value);
        }
        let data = data.map(|data| compute(b, data));
        let inputs: SmallVec<[Operand; 10]> = (given.into_iter().zip(info.operands()))
            .skip(dests.len())
            .map(|(given, expected)| match (given, expected.class()) {
                (Some(operand), _) => operand,
                (None, Some(_)) => data.expect("the rule gives the data"),
                (None, None) => Operand::Imm(0),
            })
            .collect();
        let inst = build_for_root(b, self.opcode, dests, &inputs, None);
        b.func.copy_memory(inst, b.root);
        constrain_operands(b, inst);
        inst
    }

    /// Builds it in place of the root. Where it defines a wider register, as a buffer's
    /// compare-and-swap does, the root's result is the low part.
    fn replace_root(&self, b: &mut MachineIRBuilder<'_>, data: Option<Input>) {
        let info = b.func.facts().opcode(self.opcode);
        let result = b.func.results(b.root).next().filter(|_| info.num_defs() > 0);
        let wider = result.and_then(|result| {
            let bits = b.func.facts().class(info.operands()[0].class()?).size();
            let used = b.func.facts().class(natural_class(b.func, result)?).size();
            let part = b.func.facts().subreg_covering(0, used).filter(|_| bits > used)?;
            Some((result, class_beside(b.func, result, bits.into())?, part))
        });
        if let Some((result, class, part)) = wider {
            let inst = self.build(b, &[class.into()], data);
            let low = Operand::read_part(b.func.vreg(inst, 0), part);
            let class = class_beside(b.func, result, b.func.ty(result).bits().into());
            class.into_iter().for_each(|class| _ = b.func.constrain(result, class));
            emit(b, op::COPY, &[result.into()], &[low]);
        } else {
            self.build(b, result.map(Dest::from).as_slice(), data);
        }
        b.erase_root();
    }
}

fn define(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    class: RegClass,
    inputs: &[Operand],
) -> Operand {
    let inst = b.build_raw(opcode, &[class.into()], inputs, InstFlags::empty());
    mark_implicit_defs_dead(b.func, inst);
    b.func.vreg(inst, 0).into()
}

fn compute(b: &mut MachineIRBuilder<'_>, input: Input) -> Operand {
    match input {
        Input::Given(operand) => operand,
        Input::VectorConstant(value) => define(b, op::V_MOV_B32_e32, VGPR_32, &[value.into()]),
        Input::ScalarConstant(value) => define(b, op::S_MOV_B32, SReg_32, &[value.into()]),
        Input::FrameSum(object, offset) => {
            define(b, op::S_ADD_I32, SReg_32, &[object, offset.into()])
        }
        Input::Pair(low, high) => {
            let bits = b.func.ty(low).bits();
            let [first, second] = if bits == 32 { [sub0, sub1] } else { [sub0_sub1, sub2_sub3] };
            let class = class_beside(b.func, low, (2 * bits).into()).unwrap_or(SReg_64);
            define(
                b,
                op::REG_SEQUENCE,
                class,
                &[low.into(), first.into(), high.into(), second.into()],
            )
        }
        Input::Descriptor(base, words) => {
            let [third, fourth] = words.map(|word| compute(b, Input::ScalarConstant(word.into())));
            let upper =
                define(b, op::REG_SEQUENCE, SReg_64, &[third, sub0.into(), fourth, sub1.into()]);
            let base = match base {
                Some(base) => base.into(),
                None => define(b, op::S_MOV_B64, SReg_64, &[Operand::Imm(0)]),
            };
            define(
                b,
                op::REG_SEQUENCE,
                SGPR_128,
                &[base, sub0_sub1.into(), upper, sub2_sub3.into()],
            )
        }
    }
}

pub fn with_policy(access: &Access, policy: i64) -> Access {
    access.clone().with("cpol", access.immediate("cpol") | policy)
}

pub fn with_offset(access: &Access, offset: i64) -> Access {
    access.clone().with("offset", offset)
}

pub fn with_m0(access: &Access, value: VReg) -> Access {
    Access { m0: Some(value), ..access.clone() }
}

pub fn returning(func: &Function, access: &Access) -> Option<Access> {
    let name = func.facts().opcode_name(access.opcode);
    let opcode = func.facts().find_opcode(&[name, "_RTN"].concat())?;
    Some(Access { opcode, ..with_policy(access, GLC) })
}

pub fn perform(b: &mut MachineIRBuilder<'_>, access: &Access) {
    access.replace_root(b, None);
}

pub fn perform_with(b: &mut MachineIRBuilder<'_>, access: &Access, data: VReg) {
    access.replace_root(b, Some(data.into()));
}

pub fn perform_with_pair(b: &mut MachineIRBuilder<'_>, access: &Access, low: VReg, high: VReg) {
    access.replace_root(b, Some(Input::Pair(low, high)));
}
