//! The registers that `llvm.read_register` and `llvm.write_register` can name.

use rllc_mir::frame::{FrameFlags, ObjectKind};
use rllc_mir::verify::Reservation;
use rllc_mir::{Function, PhysReg};
use rllc_riscv_facts::feature;

/// By number.
const ABI_NAMES: [&str; 32] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4",
    "a5", "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4",
    "t5", "t6",
];
const FRAME_POINTER: usize = 8;

/// The register of this name, if it is reserved.
pub fn reserved(func: &Function, name: &str) -> Option<PhysReg> {
    let number = match ABI_NAMES.iter().position(|&each| each == name) {
        Some(number) => number,
        None if name == "fp" => FRAME_POINTER,
        None => name.strip_prefix('x')?.parse().ok()?,
    };
    let register = func.facts().find_register(&format!("x{number}"))?;
    let is_reserved = match number {
        0 | 2..=4 => true,
        FRAME_POINTER => keeps_frame_pointer(func),
        16.. => func.subtarget.has(feature::E),
        _ => false,
    };
    (is_reserved || Reservation::is_requested(func, register)).then_some(register)
}

fn keeps_frame_pointer(func: &Function) -> bool {
    func.header.ir.attributes.get("frame-pointer") == Some("all")
        || func.frame.flags.contains(FrameFlags::FRAME_ADDRESS_TAKEN)
        || func.frame.objects.iter().any(|object| object.kind == ObjectKind::VariableSized)
}
