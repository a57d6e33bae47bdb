//! 128-bit atomic accesses. They work on pairs of registers that no generic instruction can
//! describe, so they are selected here.

use rllc_aarch64_facts::{class, feature, op as aarch64, subreg};
use rllc_mir::{AtomicOrdering, InstFlags, MemOperand, Opcode, Operand, Type, VReg, op};
use rllc_passes::legalizer::{Outcome, Unable, pieces, registers, replaced};
use rllc_passes::{Context, Dest, operands};

/// Builds a machine instruction that performs the root's access.
fn access(cx: &mut Context<'_>, opcode: Opcode, results: &[Dest], inputs: &[Operand]) {
    let inst = cx.build_raw(opcode, results, inputs, InstFlags::empty());
    let root = cx.root;
    cx.copy_memory(inst, root);
    cx.constrain_operands(inst);
}

fn root_access(cx: &Context<'_>) -> Outcome<MemOperand> {
    cx.memory(cx.root).first().copied().ok_or(Unable)
}

/// The base and the scaled offset that LDP and STP take.
fn split_offset(cx: &Context<'_>, address: VReg) -> Option<(VReg, i64)> {
    let sum = cx.def_if(address, op::G_PTR_ADD)?;
    let offset = cx.direct_constant(cx.vreg(sum, 2))?.to_i64()?;
    (offset % 8 == 0 && (-512..512).contains(&offset)).then(|| (cx.vreg(sum, 1), offset / 8))
}

/// A load or store. Without RCPC3, the fences that its ordering needs are already around it.
pub fn move_pair(cx: &mut Context<'_>) -> Outcome {
    let [value, address] = registers(cx);
    let is_load = cx.opcode(cx.root) == op::G_LOAD;
    let own_ordering = if is_load { AtomicOrdering::Acquire } else { AtomicOrdering::Release };
    let is_ordered = root_access(cx)?.ordering == own_ordering
        && cx.subtarget.has(feature::LSE2)
        && cx.subtarget.has(feature::RCPC3);
    let (load, store, place) = if is_ordered {
        (aarch64::LDIAPPX, aarch64::STILPX, operands![address].to_vec())
    } else {
        let (base, offset) = split_offset(cx, address).unwrap_or((address, 0));
        (aarch64::LDPXi, aarch64::STPXi, operands![base, offset].to_vec())
    };
    if is_load {
        let halves = [cx.new_vreg(Type::S64), cx.new_vreg(Type::S64)];
        access(cx, load, &halves.map(Dest::from), &place);
        cx.merge(value, &halves);
    } else {
        let halves = cx.unmerge(Type::S64, value);
        access(cx, store, &[], &[operands![halves[0], halves[1]].as_slice(), &place].concat());
    }
    replaced(cx)
}

pub fn compare_exchange_pair(cx: &mut Context<'_>) -> Outcome {
    use AtomicOrdering::*;
    let [result, address, expected, new] = registers(cx);
    let MemOperand { ordering, failure_ordering, .. } = root_access(cx)?;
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
    let [expected, new] = [expected, new].map(|value| cx.unmerge(Type::S64, value));
    let old = [cx.new_vreg(Type::S64), cx.new_vreg(Type::S64)];
    if cx.subtarget.has(feature::LSE) {
        let found = cx.new_vreg(Type::S128);
        let [expected, new] = [expected, new].map(|halves| {
            let [even, odd] = [subreg::sube64, subreg::subo64].map(|index| i64::from(index.0));
            cx.build(op::REG_SEQUENCE, Type::S128, operands![halves[0], even, halves[1], odd])
        });
        access(cx, instruction, &[found.into()], operands![expected, new, address]);
        pieces::extract(cx, old[0], found, 0);
        pieces::extract(cx, old[1], found, 64);
    } else {
        let results = [old[0].into(), old[1].into(), class::GPR64.into()];
        access(
            cx,
            retry_loop,
            &results,
            operands![address, expected[0], expected[1], new[0], new[1]],
        );
    }
    cx.merge(result, &old);
    replaced(cx)
}
