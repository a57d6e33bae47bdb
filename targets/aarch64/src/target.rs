//! What reading, printing and verifying need to know of AArch64.

use rllc_aarch64_facts::{facts, flag, op};
use rllc_mir::frame::StackId;
use rllc_mir::target_info::{InfoField, InfoKind, InfoValue};
use rllc_mir::{Abi, Facts, FeatureSet, Function, Inst, Operand, PhysReg, Target, Triple};

use crate::AArch64;

impl Target for AArch64 {
    fn name(&self) -> &'static str {
        "aarch64"
    }

    fn architectures(&self) -> &'static [&'static str] {
        &[
            "aarch64",
            "aarch64_be",
            "aarch64_32",
            "arm64",
            "arm64e",
            "arm64eb",
            "arm64ec",
            "arm64_32",
        ]
    }

    fn facts(&self, _triple: &Triple, _features: &FeatureSet) -> &'static Facts {
        facts()
    }

    fn data_layout(&self, triple: &Triple) -> &'static str {
        let like = match (triple.architecture(), triple.mentions("gnu_ilp32")) {
            ("arm64_32" | "aarch64_32", _) if triple.is_mach_o() => "arm64_32-apple-darwin",
            _ if triple.is_mach_o() => "arm64-apple-darwin",
            _ if triple.is_windows() && !triple.mentions("elf") => "aarch64-windows",
            ("aarch64_be" | "arm64eb", true) => "aarch64_be-linux-gnu_ilp32",
            ("aarch64_be" | "arm64eb", false) => "aarch64_be",
            (_, true) => "aarch64-linux-gnu_ilp32",
            (_, false) => "aarch64",
        };
        facts().data_layout(like).unwrap_or_default()
    }

    fn abi(&self, func: &Function, _requested: Option<&str>) -> Abi {
        crate::calls::abi(func)
    }

    fn symbol_address(&self, func: &Function, inst: Inst) -> Option<Operand> {
        let (op::G_ADD_LOW, &[_, page, low]) = (func.opcode(inst), func.operands(inst)) else {
            return None;
        };
        let page = func.def(page.as_vreg()?).filter(|&page| func.opcode(page) == op::ADRP)?;
        let is_whole = low.target_flags() == flag::AARCH64_PAGEOFF | flag::AARCH64_NC
            && func.operand(page, 1) == low.with_target_flags(flag::AARCH64_PAGE);
        is_whole.then(|| low.with_target_flags(0))
    }

    fn is_zero_register(&self, register: PhysReg) -> bool {
        facts().is_constant_register(register)
    }

    fn clears_upper_bits(&self) -> bool {
        true
    }

    fn cpu<'a>(&self, triple: &Triple, name: &'a str) -> &'a str {
        match name {
            "" if triple.architecture() == "arm64e" => "apple-a12",
            "" => "generic",
            _ => name,
        }
    }

    fn info_fields(&self) -> &'static [InfoField] {
        &[
            ("hasRedZone", InfoKind::Bool),
            ("stackSizeZPR", InfoKind::Number),
            ("stackSizePPR", InfoKind::Number),
            ("hasStackFrame", InfoKind::Bool),
            ("hasStreamingModeChanges", InfoKind::Bool),
        ]
    }

    fn has_stack(&self, id: StackId) -> bool {
        !matches!(id, StackId::ScalarSpill | StackId::WasmLocal)
    }

    fn finish_reading(&self, func: &mut Function) {
        let header = &mut func.header;
        if header.ir.attributes.has("noredzone") && header.target_info.get("hasRedZone").is_none() {
            header.target_info.set("hasRedZone", InfoValue::Bool(false));
        }
        if func.frame.max_call_frame_size.is_none() {
            func.frame.max_call_frame_size = Some(largest_call_frame(func));
        }
    }
}

/// The most stack that the arguments of any call take.
pub(crate) fn largest_call_frame(func: &Function) -> u64 {
    let sizes =
        func.rare_insts_with(|opcode| matches!(opcode, op::ADJCALLSTACKDOWN | op::ADJCALLSTACKUP));
    sizes.filter_map(|inst| func.operands(inst).first()?.as_imm()).max().unwrap_or(0) as u64
}
