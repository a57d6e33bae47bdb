//! Floating-point immediates, and loads from the constant pool.

use rllc_aarch64_facts::{class, feature, op};
use rllc_mir::ir::Constant;
use rllc_mir::{Float, MemFlags, MemOperand, MemSource, Operand, Type, VReg};
use rllc_passes::select::emit;
use rllc_passes::{Context, MachineIRBuilder};

use super::settings::{function_optimizes_for_size, is_tiny_model};
use super::symbols::{page_of, page_offset_of};
use crate::immediates::{is_float_immediate, move_length};

/// The sign, the low three bits of the exponent, and four bits of fraction.
pub fn float_immediate(value: Float) -> Option<i64> {
    let bits = value.to_f64().to_bits();
    is_float_immediate(value).then_some((bits >> 63 << 7 | bits >> 48 & 0x7f) as i64)
}

pub fn is_cheap_float(cx: &Context<'_>, value: Float) -> bool {
    let limit =
        match (function_optimizes_for_size(cx), cx.func.subtarget.has(feature::FUSE_LITERALS)) {
            (true, _) => 1,
            (false, false) => 2,
            (false, true) => 4,
        };
    let bits = value.to_bits();
    bits.to_u64().is_some_and(|word| move_length(word, bits.width()) <= limit)
}

pub fn load_float(b: &mut MachineIRBuilder<'_>, value: Float) -> VReg {
    load_from_pool(b, Constant::Float(value), value.format.bits())
}

/// Loads a constant of 16, 32, 64 or 128 bits into a float register.
pub fn load_from_pool(b: &mut MachineIRBuilder<'_>, value: Constant, bits: u32) -> VReg {
    let (class, from_page, from_label) = match bits {
        16 => (class::FPR16, op::LDRHui, None),
        32 => (class::FPR32, op::LDRSui, Some(op::LDRSl)),
        64 => (class::FPR64, op::LDRDui, Some(op::LDRDl)),
        _ => (class::FPR128, op::LDRQui, Some(op::LDRQl)),
    };
    let bytes = u64::from(bits / 8);
    let index = b.func.frame.add_constant(value, bytes);
    let entry = Operand::ConstantPool { index, offset: 0, flags: 0 };
    let load = match from_label.filter(|_| is_tiny_model(&b.context())) {
        Some(opcode) => emit(b, opcode, &[class.into()], &[entry]),
        None => {
            let page = b.build(op::ADRP, class::GPR64, &[page_of(entry)]);
            emit(b, from_page, &[class.into()], &[page.into(), page_offset_of(entry)])
        }
    };
    let access =
        MemOperand::new(MemFlags::LOAD, Type::scalar(bits), MemSource::ConstantPool, bytes);
    b.func.set_memory(load, &[access]);
    b.func.vreg(load, 0)
}
