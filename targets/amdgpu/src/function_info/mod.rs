//! `machineFunctionInfo`: what the IR translator has decided about a function's arguments, stack
//! and local memory. [`FunctionInfo`] reads it; the floating-point mode is in [`crate::mode`].

mod defaults;
mod fields;
mod stack_registers;

use rllc_amdgpu_facts::reg;
use rllc_mir::target_info::{InfoValue, TargetInfo};
use rllc_mir::{Function, PhysReg};

pub use defaults::{add_arguments, complete, describe_from_ir};
pub use fields::FIELDS;
pub use stack_registers::assign_stack_registers;

/// The calling conventions, as far as they differ in what a function is handed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    Kernel,
    /// A graphics stage or a compute shader.
    Shader,
    /// `amdgpu_cs_chain`, which another shader jumps to.
    Chain,
    /// `amdgpu_gfx`, which shaders call.
    Graphics,
    Callable,
}

impl Convention {
    pub fn of(func: &Function) -> Convention {
        match func.header.ir.calling_convention.as_str() {
            "amdgpu_kernel" | "spir_kernel" => Convention::Kernel,
            "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve" => Convention::Chain,
            "amdgpu_gfx" | "amdgpu_gfx_whole_wave" => Convention::Graphics,
            _ if crate::subtarget::is_shader(func) => Convention::Shader,
            _ => Convention::Callable,
        }
    }

    /// Whether the hardware starts the function.
    pub fn is_entry(self) -> bool {
        matches!(self, Convention::Kernel | Convention::Shader)
    }
}

/// A value that is in a register when the function starts.
#[doc(alias = "ArgDescriptor")]
#[derive(Clone, Copy)]
pub struct Argument {
    pub register: PhysReg,
    /// Its bits, if it shares the register.
    pub mask: Option<u32>,
}

#[doc(alias = "SIMachineFunctionInfo")]
#[derive(Clone, Copy)]
pub struct FunctionInfo<'a>(&'a TargetInfo);

impl<'a> FunctionInfo<'a> {
    pub fn of(func: &'a Function) -> Self {
        FunctionInfo(&func.header.target_info)
    }

    /// A numeric field that is 0 by default, such as `ldsSize` or `highBitsOf32BitAddress`.
    pub fn number(self, key: &str) -> u32 {
        self.0.number(key).unwrap_or(0) as u32
    }

    pub fn is_entry_function(self) -> bool {
        self.0.bool("isEntryFunction").unwrap_or(false)
    }

    /// The buffer descriptor of the stack.
    pub fn scratch_resource(self) -> PhysReg {
        self.0.register("scratchRSrcReg").unwrap_or(reg::PRIVATE_RSRC_REG)
    }

    pub fn stack_pointer(self) -> PhysReg {
        self.0.register("stackPtrOffsetReg").unwrap_or(reg::SP_REG)
    }

    pub fn frame_pointer(self) -> PhysReg {
        self.0.register("frameOffsetReg").unwrap_or(reg::FP_REG)
    }

    /// An entry of `argumentInfo`, such as `workItemIDX`.
    pub fn argument(self, key: &str) -> Option<Argument> {
        let place = self.0.nested("argumentInfo")?.nested(key)?;
        let mask = place.number("mask").map(|mask| mask as u32);
        Some(Argument { register: place.register("reg")?, mask })
    }
}

pub fn set_number(func: &mut Function, key: &'static str, value: u32) {
    func.header.target_info.set(key, InfoValue::Number(value.into()));
}

fn set_register(func: &mut Function, key: &'static str, register: PhysReg) {
    func.header.target_info.set(key, InfoValue::Register(Some(register)));
}

/// The implicit arguments of a kernel follow its explicit ones, at this alignment.
pub fn implicit_argument_alignment(subtarget: &rllc_mir::Subtarget) -> u32 {
    if subtarget.triple.mentions("amdhsa") { 8 } else { 4 }
}
