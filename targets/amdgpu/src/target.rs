//! What reading, printing and verifying need to know of AMDGPU.

use rllc_amdgpu_facts::{aligned_wave32, aligned_wave64, feature, op, wave32, wave64};
use rllc_facts::OpcodeInfo;
use rllc_mir::frame::StackId;
use rllc_mir::target_info::InfoField;
use rllc_mir::{Facts, FeatureSet, MemSource, Opcode, Target, Triple};

use crate::{AmdGpu, addressing, delay};

/// After LLVM 22 a triple can name a processor or a family: `amdgpu9.00` is gfx900, and `amdgpu10.3`
/// is gfx10-3-generic.
fn cpu_of_architecture(name: &str) -> Option<&'static str> {
    let version = name.strip_prefix("amdgpu")?;
    let exact = format!("gfx{}", version.replace('.', ""));
    let family = format!("gfx{}-generic", version.replace('.', "-"));
    wave64().all_cpu_names().find(|&cpu| cpu == exact || cpu == family)
}

impl Target for AmdGpu {
    fn name(&self) -> &'static str {
        "amdgpu"
    }

    fn architectures(&self) -> &'static [&'static str] {
        &["amdgcn"]
    }

    fn has_architecture(&self, name: &str) -> bool {
        matches!(name, "amdgcn" | "amdgpu") || cpu_of_architecture(name).is_some()
    }

    fn facts(&self, _triple: &Triple, features: &FeatureSet) -> &'static Facts {
        match (features.has(feature::VGPR_ALIGN2), features.has(feature::WAVEFRONTSIZE32)) {
            (false, false) => wave64(),
            (false, true) => wave32(),
            (true, false) => aligned_wave64(),
            (true, true) => aligned_wave32(),
        }
    }

    fn data_layout(&self, _triple: &Triple) -> &'static str {
        wave64().data_layout("amdgcn").unwrap_or_default()
    }

    fn is_zero_register(&self, register: rllc_mir::PhysReg) -> bool {
        rllc_amdgpu_facts::wave64().register_name(register).starts_with("sgpr_null")
    }

    fn cpu<'a>(&self, triple: &Triple, name: &'a str) -> &'a str {
        match name {
            "" if let Some(cpu) = cpu_of_architecture(triple.architecture()) => cpu,
            "" if triple.mentions("amdhsa") => "generic-hsa",
            "" => "generic",
            _ => name,
        }
    }

    fn base_features(&self, triple: &Triple) -> &'static str {
        if triple.mentions("amdhsa") {
            "+promote-alloca,+load-store-opt,+enable-ds128,+enable-prt-strict-null,\
             +flat-for-global,+unaligned-access-mode,+trap-handler"
        } else {
            "+promote-alloca,+load-store-opt,+enable-ds128,+enable-prt-strict-null"
        }
    }

    /// Leaves exactly one wavefront size: the one asked for, or the processor's, or its
    /// generation's. SRAM ECC and XNACK are on wherever they are supported and not switched off.
    fn settle_features(&self, features: &mut FeatureSet, requested: &str) {
        for (mode, support, off) in [
            (feature::SRAMECC, feature::SRAMECC_SUPPORT, "-sramecc"),
            (feature::XNACK, feature::XNACK_SUPPORT, "-xnack"),
        ] {
            if !features.has(support) {
                features.remove(mode);
            } else if !requested.split(',').any(|change| change == off) {
                features.insert(mode);
            }
        }
        // GFX6 has no flat instructions, and GFX8 dropped the buffer ones with a 64-bit address.
        if !requested.contains("flat-for-global") {
            if features.has(feature::GFX8_INSTS) {
                features.insert(feature::FLAT_FOR_GLOBAL);
            } else if !features.has(feature::FLAT_ADDRESS_SPACE) {
                features.remove(feature::FLAT_FOR_GLOBAL);
            }
        }
        let is_wave32 =
            match ["+wavefrontsize32", "+wavefrontsize64"].map(|size| requested.contains(size)) {
                [false, false] => {
                    !features.has(feature::WAVEFRONTSIZE64) && features.has(feature::GFX10_INSTS)
                }
                [is_wave32, _] => is_wave32,
            };
        features.remove(if is_wave32 {
            feature::WAVEFRONTSIZE64
        } else {
            feature::WAVEFRONTSIZE32
        });
        features.insert(if is_wave32 {
            feature::WAVEFRONTSIZE32
        } else {
            feature::WAVEFRONTSIZE64
        });
    }

    fn info_fields(&self) -> &'static [InfoField] {
        crate::function_info::FIELDS
    }

    fn function_alignment(&self, _subtarget: &rllc_mir::Subtarget) -> u64 {
        1
    }

    fn start_function(&self, func: &mut rllc_mir::Function) {
        crate::function_info::describe_from_ir(func);
    }

    fn finish_reading(&self, func: &mut rllc_mir::Function) {
        crate::function_info::complete(func);
    }

    fn register_flags(&self) -> &'static [&'static str] {
        &["WWM_REG"]
    }

    fn has_special_immediates(&self, opcode: Opcode, _: OpcodeInfo) -> bool {
        opcode == op::S_DELAY_ALU
    }

    fn mnemonic(&self, opcode: Opcode, value: i64) -> Option<String> {
        (opcode == op::S_DELAY_ALU).then(|| delay::mnemonic(value))?
    }

    fn mnemonic_value(&self, opcode: Opcode, mnemonic: &str) -> Option<i64> {
        (opcode == op::S_DELAY_ALU).then(|| delay::value(mnemonic))?
    }

    fn has_stack(&self, id: StackId) -> bool {
        matches!(id, StackId::Default | StackId::NoAlloc | StackId::ScalarSpill)
    }

    fn address_space_of(&self, source: MemSource) -> u32 {
        match source {
            MemSource::Stack | MemSource::FrameIndex(_) => addressing::PRIVATE,
            MemSource::Custom(_) => 0,
            _ => addressing::CONSTANT,
        }
    }
}
