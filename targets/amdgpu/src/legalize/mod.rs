//! What AMDGPU does about intrinsics, and about instructions that its legality table calls Custom.
//! The plain rewrites are in rules/legalize/.

mod address_spaces;
mod arguments;
mod buffers;
mod control_flow;
mod descriptors;
mod exponentials;
pub(crate) mod floats;
mod globals;
mod hardware_registers;
mod images;
mod lanes;
mod loads;
mod logarithms;
mod multiply;
mod square_roots;
mod traps;
mod work_ids;

use rllc_amdgpu_facts::{feature, intrinsic::*, op, reg};
use rllc_mir::{Function, Intrinsic, Operand, PhysReg, VReg};
use rllc_passes::legality::Action;
use rllc_passes::legalizer::{self, LegalizerHooks, Outcome, Unable, apply, registers, replaced};
use rllc_passes::rules::apply_rules;
use rllc_passes::{
    Context, Dest, MachineIRBuilder, Pass, PassContext, PassError, PassOption, operands,
};

use crate::function_info::FunctionInfo;
use crate::subtarget::wave_size;
use crate::{AmdGpu, mode, rules};

pub const NEW_LEGALITY: &str = "amdgpu-global-isel-new-legality";
const CODE_OBJECT_VERSION: &str = "amdhsa-code-object-version";
const NSA_THRESHOLD: &str = "amdgpu-nsa-threshold";

pub static PASS: Pass = Pass { run, ..legalizer::pass(&OPTIONS) };

const OPTIONS: [PassOption; 5] = {
    let [cse, inserts] = legalizer::OPTIONS;
    [
        cse,
        inserts,
        PassOption {
            name: NEW_LEGALITY,
            value: None,
            help: "Leave AMDGPU's loads and stores of over 64 bits in their own types",
        },
        PassOption {
            name: CODE_OBJECT_VERSION,
            value: Some("N"),
            help: "The HSA code object version, unless the module has one (default: 6)",
        },
        PassOption {
            name: NSA_THRESHOLD,
            value: Some("N"),
            help: "The fewest addresses that an AMDGPU image instruction keeps apart (default: 2)",
        },
    ]
};

fn run(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    for name in [CODE_OBJECT_VERSION, NSA_THRESHOLD] {
        if let Some(bad) = pass.options.values(name).find(|value| value.parse::<u32>().is_err()) {
            return Err(PassError::BadOption(format!("-{name} takes a number, not '{bad}'")));
        }
    }
    (legalizer::PASS.run)(func, pass)
}

impl LegalizerHooks for AmdGpu {
    fn custom(&self, b: &mut MachineIRBuilder<'_>) -> Outcome {
        use op::*;
        if apply_rules(b, &rules::CUSTOM_LEGALIZATION).is_some() {
            return Ok(());
        }
        match b.func.opcode(b.root) {
            G_MUL => multiply::expand(b),
            G_FLOG | G_FLOG2 | G_FLOG10 => logarithms::expand(b),
            G_FEXP | G_FEXP2 | G_FEXP10 => exponentials::expand(b),
            G_FSQRT => square_roots::expand(b),
            // Outside IEEE mode, the instructions do just this.
            G_FMINNUM | G_FMAXNUM | G_FMINIMUMNUM | G_FMAXIMUMNUM => Ok(()),
            G_FMAD if mode::flushes_denormals(b.func, b.func.operand_type(b.root, 0).bits()) => {
                Ok(())
            }
            G_FMAD => apply(b, Action::Lower),
            G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT => lanes::access_element(b),
            G_LOAD | G_SEXTLOAD | G_ZEXTLOAD => loads::load(b),
            G_STORE => loads::store(b),
            G_ADDRSPACE_CAST => address_spaces::cast(b, false),
            G_GLOBAL_VALUE => globals::address(b),
            G_STACKSAVE => {
                let ([result], stack) =
                    (registers(&b.context()), FunctionInfo::of(b.func).stack_pointer());
                // The placeholder means the ABI's register in a function that can be called.
                let stack = if stack == reg::SP_REG { reg::SGPR32 } else { stack };
                b.build(G_AMDGPU_WAVE_ADDRESS, result, operands![stack]);
                replaced(b)
            }
            G_GET_FPENV => hardware_registers::get_environment(b),
            G_SET_FPENV => hardware_registers::set_environment(b),
            G_TRAP => traps::trap(b),
            G_DEBUGTRAP => traps::debug_trap(b),
            _ => Err(Unable),
        }
    }

    #[expect(non_upper_case_globals, reason = "the intrinsics keep LLVM's spelling")]
    fn intrinsic(&self, b: &mut MachineIRBuilder<'_>) -> Outcome {
        if apply_rules(b, &rules::INTRINSIC_LEGALIZATION).is_some() {
            return Ok(());
        }
        let id = b.func.intrinsic(b.root).ok_or(Unable)?;
        match id {
            amdgcn_if | amdgcn_else | amdgcn_loop => control_flow::fuse_with_branch(b, id),
            amdgcn_addrspacecast_nonnull => address_spaces::cast(b, true),
            amdgcn_is_shared => address_spaces::test(b, crate::addressing::LOCAL),
            amdgcn_is_private => address_spaces::test(b, crate::addressing::PRIVATE),
            amdgcn_make_buffer_rsrc => descriptors::make(b),
            amdgcn_s_buffer_load => buffers::scalar_load(b),
            amdgcn_s_buffer_prefetch_data => buffers::scalar_prefetch(b),
            amdgcn_readfirstlane | amdgcn_readlane | amdgcn_permlane64 | amdgcn_mov_dpp8 => {
                lanes::move_by_register(b, &[0])
            }
            amdgcn_writelane => lanes::move_by_register(b, &[0, 2]),
            amdgcn_permlane16
            | amdgcn_permlanex16
            | amdgcn_set_inactive
            | amdgcn_set_inactive_chain_arg
            | amdgcn_update_dpp => lanes::move_by_register(b, &[0, 1]),
            amdgcn_wavefrontsize => {
                b.constant(result(&b.context())?, wave_size(&b.func.subtarget).into());
                replaced(b)
            }
            amdgcn_dead => {
                for result in b.func.results(b.root).collect::<Vec<_>>() {
                    b.undef(result);
                }
                replaced(b)
            }
            _ => intrinsic_family(b, id),
        }
    }

    fn reserved_register(&self, func: &Function, name: &str) -> Option<PhysReg> {
        let has_flat = func.subtarget.has(feature::FLAT_ADDRESS_SPACE);
        Some(match name {
            "m0" => reg::M0,
            "exec" => reg::EXEC,
            "exec_lo" => reg::EXEC_LO,
            "exec_hi" => reg::EXEC_HI,
            "flat_scratch" if has_flat => reg::FLAT_SCR,
            "flat_scratch_lo" if has_flat => reg::FLAT_SCR_LO,
            "flat_scratch_hi" if has_flat => reg::FLAT_SCR_HI,
            _ => return None,
        })
    }
}

/// The intrinsics whose names say how they differ from their siblings.
fn intrinsic_family(b: &mut MachineIRBuilder<'_>, id: Intrinsic) -> Outcome {
    let name = b.func.facts().intrinsic_name(id);
    if let Some(field) = name.strip_prefix("llvm.r600.read.") {
        return arguments::dispatch_size(b, field);
    }
    let Some(name) = name.strip_prefix("llvm.amdgcn.") else { return Ok(()) };
    match name.split_once('.') {
        Some(("raw" | "struct", _)) => buffers::access(b, name),
        Some(("image", operation)) => images::legalize(b, operation),
        Some(("workitem" | "workgroup" | "cluster" | "wave", _)) => work_ids::legalize(b, name),
        Some(("swmmac", _)) => lanes::widen_sparsity_index(b, name),
        Some(("cooperative", operation)) => loads::cooperative(b, operation),
        _ => arguments::legalize(b, name),
    }
}

/// The only result of the root. The verifier does not know an intrinsic's signature, so this and
/// [`arguments_of`] check it.
fn result(cx: &Context<'_>) -> Outcome<VReg> {
    legalizer::require(cx.func.def_count(cx.root) == 1)?;
    register(cx.func, cx.func.operand(cx.root, 0))
}

/// The operands that follow the root's intrinsic ID.
fn arguments_of(cx: &Context<'_>) -> Vec<Operand> {
    cx.func.explicit_operands(cx.root)[cx.func.def_count(cx.root) + 1..].to_vec()
}

fn register(func: &Function, operand: Operand) -> Outcome<VReg> {
    operand.as_vreg().filter(|&reg| func.ty(reg).is_valid()).ok_or(Unable)
}

/// Calls an intrinsic without side effects.
fn call(
    b: &mut MachineIRBuilder<'_>,
    id: Intrinsic,
    dest: impl Into<Dest>,
    inputs: &[VReg],
) -> VReg {
    let inputs = inputs.iter().map(|&input| input.into());
    b.build(op::G_INTRINSIC, dest, &Vec::from_iter([id.into()].into_iter().chain(inputs)))
}

/// The last value of a numeric option.
fn option(cx: &Context<'_>, name: &'static str) -> Option<u32> {
    cx.pass.options.values(name).next_back()?.parse().ok()
}

fn warn(cx: &Context<'_>, message: &str) {
    cx.pass.log(format_args!("warning: <unknown>:0:0: in function {}: {message}", cx.func.name));
}

/// Builds an instruction without results.
fn emit(b: &mut MachineIRBuilder<'_>, opcode: rllc_mir::Opcode, inputs: &[Operand]) {
    b.build_raw(opcode, &[], inputs, rllc_mir::InstFlags::empty());
}
