//! The `Libcall` action: replaces an instruction by a call to libc, libm or compiler-rt.

mod names;
mod replace;
mod sequence;
mod tail;

use rllc_mir::{Function, Opcode, Operand, PhysReg, Type, VReg, op};

pub(super) use replace::libcall;
pub use sequence::create_libcall;

use super::Outcome;
use crate::{Context, MachineIRBuilder};

/// An argument or a result.
#[derive(Clone, Copy, Debug)]
pub struct CallValue {
    pub reg: VReg,
    /// A low-level type does not tell floats from integers, but calling conventions do.
    pub is_float: bool,
    /// How a value fills a wider register.
    pub extension: Opcode,
}

impl CallValue {
    /// An integer or a pointer.
    pub fn integer(reg: VReg) -> CallValue {
        CallValue { reg, is_float: false, extension: op::G_ANYEXT }
    }

    pub fn float(reg: VReg) -> CallValue {
        CallValue { is_float: true, ..CallValue::integer(reg) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Libcall<'a> {
    pub name: &'a str,
    pub arguments: &'a [CallValue],
    pub result: Option<CallValue>,
    /// The function returns its first argument, as `memcpy` does.
    pub returns_first_argument: bool,
    /// The call replaces the whole root, so it can be a tail call if a return follows.
    pub may_be_tail_call: bool,
}

impl<'a> Libcall<'a> {
    pub fn new(name: &'a str, arguments: &'a [CallValue], result: Option<CallValue>) -> Self {
        Libcall { name, arguments, result, ..Libcall::default() }
    }
}

/// The registers that hold one value, lowest part first.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub registers: &'static [PhysReg],
    /// The type of each register.
    pub ty: Type,
}

/// A target's C calling convention, as far as libcalls need it: they have few arguments, and pass
/// none on the stack.
#[doc(alias = "CallLowering")]
pub trait CallingConvention: Sync {
    /// Where these arguments go. A result goes where it would as the only argument.
    fn assign(&self, cx: &Context<'_>, values: &[CallValue]) -> Outcome<Vec<Location>>;

    /// Whether a narrow argument is extended just before its copy, rather than before all copies.
    fn extends_at_copy(&self) -> bool {
        false
    }

    /// Whether this function may tail-call a libcall.
    fn allows_tail_call(&self, _func: &Function) -> bool {
        false
    }

    /// The opcode and explicit operands of the call itself.
    fn call_instruction(
        &self,
        b: &mut MachineIRBuilder<'_>,
        call: &Libcall<'_>,
        is_tail_call: bool,
    ) -> (Opcode, Vec<Operand>);

    /// This platform's name for a libcall. Fails if the platform lacks it.
    fn function_name<'a>(&self, cx: &Context<'_>, usual_name: &'a str) -> Outcome<&'a str>;

    /// The prefix of the outline-atomics helpers, if the target has them.
    fn atomic_prefix(&self) -> Option<&'static str> {
        None
    }
}
