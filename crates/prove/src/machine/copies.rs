//! The `G_MEMCPY` family.

use rllc_mir::{Inst, MemOperand, Opcode, op};

use super::access::Pointer;
use super::draws::Kind;
use super::history::Byte;
use super::memory::{Contents, Write};
use super::{Machine, Stop};
use crate::semantics::{Lane, Value};
use crate::term::Term;

/// Up to this length a block is kept byte by byte, as the stores that may replace it are.
const MAX_EXPANDED: u64 = 512;

pub fn is_memcpy_family(opcode: Opcode) -> bool {
    matches!(
        opcode,
        op::G_MEMCPY | op::G_MEMCPY_INLINE | op::G_MEMMOVE | op::G_MEMSET | op::G_BZERO
    )
}

/// Where the bytes of a block come from.
pub(super) enum Source<'a> {
    Repeated(Lane),
    Copied { pointer: Pointer, memory: &'a MemOperand, may_overlap: bool },
}

impl Machine<'_, '_> {
    pub(super) fn run_memcpy_family(&mut self, inst: Inst) -> Result<bool, Stop> {
        let (opcode, memory) = (self.function.opcode(inst), self.function.memory(inst));
        if memory.iter().any(MemOperand::is_volatile) {
            self.trace.caveat = Some("the accesses of a volatile copy are not defined".to_owned());
            self.add_fixture(&self.world.plan.identity(self.side, inst));
        }
        let destination = self.pointer(inst, 0)?;
        let length = self.operand(inst, if opcode == op::G_BZERO { 1 } else { 2 })?[0];
        let source = match opcode {
            op::G_BZERO => Source::Repeated(Term::zero(8).into()),
            op::G_MEMSET => Source::Repeated(self.operand(inst, 1)?[0]),
            _ => Source::Copied {
                pointer: self.pointer(inst, 1)?,
                memory: &memory[memory.len() - 1],
                may_overlap: opcode == op::G_MEMMOVE,
            },
        };
        self.fill(destination, &memory[0], length, source);
        Ok(true)
    }

    pub(super) fn fill(
        &mut self,
        destination: Pointer,
        memory: &MemOperand,
        length: Lane,
        source: Source<'_>,
    ) {
        let size = self.definite(length).zext(self.world.plan.layout.address_width);
        let expanded =
            size.value().and_then(|size| size.to_u64()).filter(|&size| size <= MAX_EXPANDED);
        if expanded == Some(0) {
            return;
        }
        // An empty block needs no valid pointers.
        let reached = self.world.evaluator.reached;
        self.world.evaluator.reached &= !size.is_zero();
        let start = self.touch(destination, size, memory, true);
        let contents = match source {
            // Each byte that gets poison holds bits of its own.
            Source::Repeated(lane)
                if let Some(count) = expanded
                    && lane.poison != Term::FALSE =>
            {
                let lanes = std::iter::repeat_n(lane.map(|bits| bits.zext(8)), count as usize);
                let lanes = self.freeze(&lanes.collect());
                let bytes: Vec<Byte> = lanes.iter().map(|&lane| Byte::of(lane, 0)).collect();
                self.world.evaluator.reached = reached;
                return self.state.memory.store(start, &bytes);
            }
            Source::Repeated(lane) => {
                let byte = self.freeze(&Value::scalar(lane.map(|bits| bits.zext(8))));
                Contents::Repeated(Byte::of(byte[0], 0))
            }
            Source::Copied { pointer, memory, may_overlap } => {
                let source = self.touch(pointer, size, memory, false);
                let may_meet = self.world.plan.layout.may_alias(start.origin, source.origin);
                if !may_overlap && may_meet {
                    let gap = start.above(source);
                    self.undefined_if(!gap.is_zero() & (gap.ult(size) | (-gap).ult(size)));
                }
                match expanded {
                    Some(count) => {
                        let bytes = self.read_bytes(source, count as u32, Kind::Bits);
                        self.world.evaluator.reached = reached;
                        return self.state.memory.store(start, &bytes);
                    }
                    None => Contents::Copied { memory: self.state.memory.clone(), source },
                }
            }
        };
        self.world.evaluator.reached = reached;
        match (contents, expanded) {
            (Contents::Repeated(byte), Some(count)) => {
                self.state.memory.store(start, &vec![byte; count as usize])
            }
            (contents, _) => self.state.memory.push(Write::Range { start, size, contents }),
        }
    }
}
