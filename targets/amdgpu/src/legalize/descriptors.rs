//! Buffer descriptors. In IR they are pointers (`p8`), and in instructions four `s32`.

use rllc_amdgpu_facts::{feature, op::*};
use rllc_mir::{Type, VReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::legalizer::operands::map_result;
use rllc_passes::legalizer::shorthand::{binary, with_constant};
use rllc_passes::legalizer::{Outcome, Unable, replaced, require};

use crate::legality::{as_words, has_descriptors};

/// `value` as words if it holds descriptors, and otherwise as it is.
pub fn to_words(b: &mut MachineIRBuilder<'_>, value: VReg) -> VReg {
    let ty = b.func.ty(value);
    if !has_descriptors(ty) {
        value
    } else if ty.is_vector() {
        let integers = b.cast(ty.as_integers(), value);
        b.cast(as_words(ty), integers)
    } else {
        let words = b.unmerge(Type::S32, value);
        b.merge(as_words(ty), &words)
    }
}

/// Has the root give words in place of descriptors, if those are its first result.
pub fn result_as_words(b: &mut MachineIRBuilder<'_>) {
    let ty = b.func.operand_type(b.root, 0);
    if !has_descriptors(ty) {
        return;
    }
    map_result(b, 0, as_words(ty), |b, descriptors, words| {
        if ty.is_vector() {
            let integers = b.cast(ty.as_integers(), words);
            return b.cast(descriptors, integers);
        }
        let lane = |lane| rllc_passes::legalizer::shorthand::extract_lane(b, words, lane);
        let lanes: Vec<VReg> = (0..as_words(ty).lanes()).map(lane).collect();
        b.merge(descriptors, &lanes)
    });
}

/// `llvm.amdgcn.make.buffer.rsrc`
pub fn make(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let (dest, inputs) = (super::result(&b.context())?, Vec::from_iter(b.func.inputs(b.root)));
    let &[base, stride, records, flags] = &*inputs else { return Err(Unable) };
    let sizes = [dest, base, stride, records, flags].map(|value| b.func.ty(value).bits());
    require(sizes == [128, 64, 16, 64, 32])?;
    b.build_after(b.root);
    let stride = b.ext_or_trunc(G_ANYEXT, Type::S32, stride);
    let shift = |b: &mut MachineIRBuilder<'_>, opcode, value, amount| {
        let amount = b.constant(Type::S32, amount);
        binary(b, opcode, value, amount)
    };
    if b.func.subtarget.has(feature::_45_BIT_NUM_RECORDS_BUFFER_RESOURCE) {
        // 57 bits of address, 45 of records, and from bits 108 and 124 the stride and the flags.
        let zero = b.constant(Type::S32, 0);
        let address = b.cast(Type::S64, base);
        let address = b.cast(Type::S64, address);
        let first_records = shift(b, G_SHL, records, 57);
        let low = binary(b, G_OR, address, first_records);
        let other_records = shift(b, G_LSHR, records, 64 - 57);
        let fields = [(stride, 108 - 96), (flags, 124 - 96)].map(|(field, offset)| {
            let word = shift(b, G_SHL, field, offset);
            b.merge(Type::S64, &[zero, word])
        });
        let high =
            fields.into_iter().fold(other_records, |high, field| binary(b, G_OR, high, field));
        b.merge(dest, &[low, high]);
    } else {
        // 48 bits of address and 16 of stride, then a word each for the records and the flags.
        let records = b.ext_or_trunc(G_ANYEXT, Type::S32, records);
        let address = b.unmerge(Type::S32, base);
        let top = with_constant(b, G_AND, address[1], 0xffff);
        let stride = shift(b, G_SHL, stride, 16);
        let second = binary(b, G_OR, top, stride);
        b.merge(dest, &[address[0], second, records, flags]);
    }
    replaced(b)
}
