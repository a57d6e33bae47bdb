//! 128-bit atomic accesses. They work on pairs of registers that no generic instruction can
//! describe, so they are selected here.

use rllc_aarch64_facts::{class, feature, op as aarch64, subreg};
use rllc_mir::{AtomicOrdering, Function, InstFlags, MemOperand, Opcode, Operand, Type, VReg, op};
use rllc_passes::analysis::{def_if, direct_constant};
use rllc_passes::legalizer::{Outcome, Unable, pieces, registers, replaced};
use rllc_passes::select::constrain_operands;
use rllc_passes::{Context, Dest, MachineIRBuilder, operands};

/// Builds a machine instruction that performs the root's access.
fn access(b: &mut MachineIRBuilder<'_>, opcode: Opcode, results: &[Dest], inputs: &[Operand]) {
    let inst = b.build_raw(opcode, results, inputs, InstFlags::empty());
    let root = b.root;
    b.func.copy_memory(inst, root);
    constrain_operands(b, inst);
}

fn root_access(cx: &Context<'_>) -> Outcome<MemOperand> {
    cx.func.memory(cx.root).first().copied().ok_or(Unable)
}

/// The base and the scaled offset that LDP and STP take.
fn split_offset(func: &Function, address: VReg) -> Option<(VReg, i64)> {
    let sum = def_if(func, address, op::G_PTR_ADD)?;
    let offset = direct_constant(func, func.vreg(sum, 2))?.to_i64()?;
    (offset % 8 == 0 && (-512..512).contains(&offset)).then(|| (func.vreg(sum, 1), offset / 8))
}

/// A load or store. Without RCPC3, the fences that its ordering needs are already around it.
pub fn move_pair(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [value, address] = registers(&b.context());
    let is_load = b.func.opcode(b.root) == op::G_LOAD;
    let own_ordering = if is_load { AtomicOrdering::Acquire } else { AtomicOrdering::Release };
    let is_ordered = root_access(&b.context())?.ordering == own_ordering
        && b.func.subtarget.has(feature::LSE2)
        && b.func.subtarget.has(feature::RCPC3);
    let (load, store, place) = if is_ordered {
        (aarch64::LDIAPPX, aarch64::STILPX, operands![address].to_vec())
    } else {
        let (base, offset) = split_offset(b.func, address).unwrap_or((address, 0));
        (aarch64::LDPXi, aarch64::STPXi, operands![base, offset].to_vec())
    };
    if is_load {
        let halves = [b.func.new_vreg(Type::S64), b.func.new_vreg(Type::S64)];
        access(b, load, &halves.map(Dest::from), &place);
        b.merge(value, &halves);
    } else {
        let halves = b.unmerge(Type::S64, value);
        access(b, store, &[], &[operands![halves[0], halves[1]].as_slice(), &place].concat());
    }
    replaced(b)
}

pub fn cmpxchg_pair(b: &mut MachineIRBuilder<'_>) -> Outcome {
    use AtomicOrdering::*;
    let [result, address, expected, new] = registers(&b.context());
    let MemOperand { ordering, failure_ordering, .. } = root_access(&b.context())?;
    let (instruction, retry_loop) = match (ordering, failure_ordering) {
        (Release, _) if failure_ordering < Acquire => {
            (aarch64::CASPLX, aarch64::CMP_SWAP_128_RELEASE)
        }
        (Release | AcquireRelease | SequentiallyConsistent, _) | (_, SequentiallyConsistent) => {
            (aarch64::CASPALX, aarch64::CMP_SWAP_128)
        }
        (Acquire, _) | (_, Acquire) => (aarch64::CASPAX, aarch64::CMP_SWAP_128_ACQUIRE),
        _ => (aarch64::CASPX, aarch64::CMP_SWAP_128_MONOTONIC),
    };
    let [expected, new] = [expected, new].map(|value| b.unmerge(Type::S64, value));
    let old = [b.func.new_vreg(Type::S64), b.func.new_vreg(Type::S64)];
    if b.func.subtarget.has(feature::LSE) {
        let found = b.func.new_vreg(Type::S128);
        let [expected, new] = [expected, new].map(|halves| {
            let [even, odd] = [subreg::sube64, subreg::subo64].map(|index| i64::from(index.0));
            b.build(op::REG_SEQUENCE, Type::S128, operands![halves[0], even, halves[1], odd])
        });
        access(b, instruction, &[found.into()], operands![expected, new, address]);
        pieces::extract(b, old[0], found, 0);
        pieces::extract(b, old[1], found, 64);
    } else {
        let results = [old[0].into(), old[1].into(), class::GPR64.into()];
        access(
            b,
            retry_loop,
            &results,
            operands![address, expected[0], expected[1], new[0], new[1]],
        );
    }
    b.merge(result, &old);
    replaced(b)
}
