//! Volatile and ordered accesses, which are events, and the atomic updates.

use rllc_mir::{AtomicOrdering, Inst, MemOperand, Opcode, op};

use super::access::Pointer;
use super::draws::Kind;
use super::memory::{Address, Write};
use super::{Event, Machine, Observed, Origin, Sight, Stop};
use crate::semantics::{Lane, Value};
use crate::term::Term;

/// Whether it reads and writes one place at once.
pub fn is_update(opcode: Opcode) -> bool {
    (op::G_ATOMIC_CMPXCHG_WITH_SUCCESS.0..=op::G_ATOMICRMW_USUB_SAT.0).contains(&opcode.0)
}

pub fn is_at_least(new: AtomicOrdering, old: AtomicOrdering) -> bool {
    new >= old && (old, new) != (AtomicOrdering::Acquire, AtomicOrdering::Release)
}

/// Whether other threads' accesses are ordered with those around it.
fn synchronizes(memory: &MemOperand) -> bool {
    use AtomicOrdering::{Monotonic, NotAtomic, Unordered};
    let orderings = [memory.ordering, memory.failure_ordering];
    orderings.iter().any(|ordering| !matches!(ordering, NotAtomic | Unordered | Monotonic))
}

/// What an update of an integer leaves in memory.
fn updated(opcode: Opcode, old: Term, operand: Term) -> Option<Term> {
    Some(match opcode {
        op::G_ATOMICRMW_XCHG => operand,
        op::G_ATOMICRMW_ADD => old + operand,
        op::G_ATOMICRMW_SUB => old - operand,
        op::G_ATOMICRMW_AND => old & operand,
        op::G_ATOMICRMW_NAND => !(old & operand),
        op::G_ATOMICRMW_OR => old | operand,
        op::G_ATOMICRMW_XOR => old ^ operand,
        op::G_ATOMICRMW_MAX | op::G_ATOMICRMW_UMAX => {
            old.maximum(operand, opcode == op::G_ATOMICRMW_MAX)
        }
        op::G_ATOMICRMW_MIN | op::G_ATOMICRMW_UMIN => {
            old.minimum(operand, opcode == op::G_ATOMICRMW_MIN)
        }
        op::G_ATOMICRMW_UINC_WRAP => old.ult(operand).select(old + old.like(1), old.like(0)),
        op::G_ATOMICRMW_UDEC_WRAP => {
            (old.is_zero() | operand.ult(old)).select(operand, old - old.like(1))
        }
        op::G_ATOMICRMW_USUB_COND => old.ult(operand).select(old, old - operand),
        op::G_ATOMICRMW_USUB_SAT => old.ult(operand).select(old.like(0), old - operand),
        _ => return None,
    })
}

impl Machine<'_, '_> {
    /// Records a volatile or ordered access, and returns its position.
    pub(super) fn record_access(
        &mut self,
        action: &str,
        operands: Vec<Observed>,
        memory: &MemOperand,
    ) -> Term {
        let keyword =
            |ordering| AtomicOrdering::KEYWORDS.iter().find(|at| at.1 == ordering).map(|at| at.0);
        let volatile = memory.is_volatile().then_some("volatile");
        let scope = memory.sync_scope.map(|scope| self.function.text(scope));
        let words = [volatile, scope, keyword(memory.ordering), keyword(memory.failure_ordering)];
        let words = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let what = format!("{action} of {} bytes", memory.ty.bytes());
        let sight = if synchronizes(memory) { Sight::Callee } else { Sight::Nothing };
        let space = memory.address_space;
        self.record(Event {
            identity: format!("{volatile:?} {what} in {space}, {scope:?}").into(),
            orderings: [memory.ordering, memory.failure_ordering],
            ..Event::new(format!("{words} {what}").trim_start().to_owned(), operands, sight)
        })
    }

    /// What the function itself has left at the bytes that an event reads. The event may find
    /// something else there, but these if nobody else writes.
    pub(super) fn own_view(&mut self, start: Address, count: u32) -> Observed {
        let bytes = self.read_bytes(start, count, Kind::Bits);
        let lanes: Vec<Lane> = bytes.iter().map(|byte| byte.bits().into()).collect();
        Observed::new("memory", &lanes)
    }

    /// Lets other threads change memory after the event at `position`, if it orders them.
    pub(super) fn synchronize(&mut self, memory: &MemOperand, position: Term) {
        if synchronizes(memory) {
            self.share_memory(position);
        }
    }

    pub(super) fn share_memory(&mut self, position: Term) {
        self.state.memory.push(Write::Shared { position });
        self.start_era();
    }

    pub(super) fn result_of_event(&mut self, position: Term, kind: Kind, width: u32) -> Term {
        let wish = self.world.draw(kind, width);
        self.world.input("result of event", &[position], width, wish)
    }

    /// Runs a `G_ATOMICRMW_*` or a compare-and-exchange.
    pub(super) fn update(&mut self, inst: Inst, memory: &MemOperand) -> Result<(), Stop> {
        let (opcode, first) = (self.function.opcode(inst), self.function.def_count(inst));
        let (ty, width) = (self.type_of(inst, 0)?, memory.ty.bits());
        if width > ty.bits() || width == 0 || !width.is_multiple_of(8) {
            return Err(self.unsupported(inst));
        }
        let pointer = self.pointer(inst, first)?;
        let mut operands = Vec::new();
        for index in first + 1..self.function.explicit_operands(inst).len() {
            operands.push(Lane::slice(&self.operand(inst, index)?, 0, width));
        }
        let (start, old) = self.start_update(pointer, memory);
        let (new, succeeds) = match operands[..] {
            [expected, new] => {
                let succeeds = expected.map(|bits| bits.equals(old));
                if first == 2 {
                    let flag = self.type_of(inst, 1)?;
                    let lane = succeeds.map(|holds| self.world.evaluator.boolean(holds, flag));
                    self.define(inst, 1, Value::scalar(lane))?;
                }
                (new, Some(succeeds))
            }
            [operand] => {
                let name = format!("{} of {}", self.function.info(inst).name(), memory.ty);
                let unknown = || self.unknown_function(name.into(), &[old, operand.bits], width);
                (operand.map(|bits| updated(opcode, old, bits).unwrap_or_else(unknown)), None)
            }
            _ => return Err(self.unsupported(inst)),
        };
        self.finish_update((pointer, start, old), new, succeeds, memory);
        let result = self.world.evaluator.any_extend(old, ty.bits());
        let result = self.adopt_high_bits(inst, Value::scalar(result), width);
        self.define(inst, 0, Value::cut(&result, 0, ty))
    }

    /// Where an atomic update goes, and what it finds there.
    pub(super) fn start_update(
        &mut self,
        pointer: Pointer,
        memory: &MemOperand,
    ) -> (Address, Term) {
        let width = memory.ty.bits();
        let start = self.touch(pointer, self.size_term(width / 8), memory, true);
        let old = match pointer.origin {
            Origin::Object(number) if self.world.plan.layout.object(number).is_private => {
                let bytes = self.read_bytes(start, width / 8, Kind::Integer);
                self.decode(bytes, rllc_mir::Type::scalar(width))[0].bits
            }
            _ => self.result_of_event(self.state.position, Kind::Integer, width),
        };
        (start, old)
    }

    /// The event shows what it does to the value that it has found, so two that compute the same
    /// are the same. Only a compare-and-exchange has `succeeds`.
    pub(super) fn finish_update(
        &mut self,
        (pointer, start, old): (Pointer, Address, Term),
        mut new: Lane,
        succeeds: Option<Lane>,
        memory: &MemOperand,
    ) {
        let mut observed = vec![Observed::new("address", &[pointer.lane])];
        if let Some(succeeds) = succeeds {
            observed.push(Observed::new("success", &[succeeds]));
            new = Lane::select(succeeds.bits, new, old.into()).poison_if(succeeds.poison);
        }
        observed.push(Observed::new("new value", &[new]));
        observed.push(self.own_view(start, old.width() / 8));
        let action = if succeeds.is_some() { "exchange" } else { "update" };
        let position = self.record_access(action, observed, memory);
        self.write_value(start, &Value::scalar(new));
        self.synchronize(memory, position);
    }
}
