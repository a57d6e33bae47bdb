//! Text that recurs, such as `:_(s32) = nsw G_ADD `, is spelled once and from then on copied.

use super::text::put_start;
use crate::memo::{Key, Memo};
use crate::{Constraint, InstFlags, MemFlags, Opcode, PhysReg, Predicate, RegFlags, Type};

/// All that a phrase's text depends on besides the target, in two words.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Phrase(u64, u64);

enum Kind {
    Definition,
    Assignment,
    Operation,
    Declaration,
    Operand,
    Constant,
    Predicate,
    Type,
    Access,
}

const KIND_BITS: u32 = 4;
const CONSTRAINT_BITS: u32 = u16::BITS + 2;

#[inline(always)]
fn operation_code(flags: InstFlags, opcode: Opcode) -> u64 {
    const {
        assert!(
            InstFlags::all().bits() >> (u64::BITS - KIND_BITS - CONSTRAINT_BITS - u16::BITS) == 0
        )
    };
    u64::from(flags.bits()) << u16::BITS | u64::from(opcode.0)
}

#[inline(always)]
fn constraint_code(constraint: Constraint) -> u64 {
    match constraint {
        Constraint::None => 0,
        Constraint::Bank(bank) => u64::from(bank.0) << 2 | 1,
        Constraint::Class(class) => u64::from(class.0) << 2 | 2,
    }
}

#[inline(always)]
fn register_code(register: PhysReg, flags: RegFlags) -> u64 {
    u64::from(flags.bits()) << u16::BITS | u64::from(register.0)
}

impl Phrase {
    #[inline(always)]
    fn new(kind: Kind, first: u64, second: u64) -> Phrase {
        Phrase(first << KIND_BITS | kind as u64, second)
    }

    /// From after the number of the only result up to the inputs.
    pub fn definition(
        constraint: Constraint,
        ty: Type,
        flags: InstFlags,
        opcode: Opcode,
    ) -> Phrase {
        let code = operation_code(flags, opcode) << CONSTRAINT_BITS | constraint_code(constraint);
        Phrase::new(Kind::Definition, code, ty.to_raw())
    }

    /// From a physical register that is the only result up to the inputs.
    pub fn assignment(result: PhysReg, own: RegFlags, flags: InstFlags, opcode: Opcode) -> Phrase {
        Phrase::new(Kind::Assignment, operation_code(flags, opcode), register_code(result, own))
    }

    /// An instruction without results, up to its inputs.
    pub fn operation(flags: InstFlags, opcode: Opcode) -> Phrase {
        Phrase::new(Kind::Operation, operation_code(flags, opcode), 0)
    }

    /// From after a register's number to the end of its entry in `registers`.
    pub fn declaration(constraint: Constraint) -> Phrase {
        Phrase::new(Kind::Declaration, constraint_code(constraint), 0)
    }

    /// With a comma after it, as the next three have.
    pub fn physical_operand(register: PhysReg, flags: RegFlags) -> Phrase {
        Phrase::new(Kind::Operand, register_code(register, flags), 0)
    }

    pub fn constant(width: u32, value: i64) -> Phrase {
        Phrase::new(Kind::Constant, width.into(), value as u64)
    }

    pub fn predicate(predicate: Predicate) -> Phrase {
        Phrase::new(Kind::Predicate, predicate as u64, 0)
    }

    pub fn ty(ty: Type) -> Phrase {
        Phrase::new(Kind::Type, 0, ty.to_raw())
    }

    /// A memory operand that is not atomic, up to its source.
    pub fn access(flags: MemFlags, ty: Type, has_source: bool) -> Phrase {
        Phrase::new(Kind::Access, u64::from(flags.bits()) << 1 | u64::from(has_source), ty.to_raw())
    }
}

impl Key for Phrase {
    #[inline(always)]
    fn digest(&self) -> u64 {
        self.0 ^ self.1.rotate_left(u32::BITS + 7)
    }
}

/// For a phrase with an opcode, how the inputs that follow are written.
#[derive(Clone, Copy, Default)]
pub(super) struct Inputs {
    /// A bit for each that has a type index.
    pub typed: u16,
    /// Those with the type index of an earlier operand, which do not show their type.
    pub repeats: u16,
    pub has_plain_immediates: bool,
}

/// Phrases are shorter than this.
pub(super) const ROOM: usize = 64;

#[derive(Default)]
pub(crate) struct Phrases(Memo<Phrase, ([u8; ROOM], u8, Inputs)>);

impl Phrases {
    /// Appends the phrase, if it is known.
    #[inline(always)]
    pub(super) fn repeat(&self, phrase: Phrase, out: &mut Vec<u8>) -> Option<Inputs> {
        let (text, length, inputs) = self.0.recall(&phrase)?;
        // The remainder changes nothing, but shows the compiler that the length fits.
        put_start(text, usize::from(*length) % ROOM, out);
        Some(*inputs)
    }

    /// The padded text of a phrase that is known, and its length.
    #[inline(always)]
    pub(super) fn text(&self, phrase: Phrase) -> Option<(&[u8; ROOM], usize)> {
        self.0.recall(&phrase).map(|(text, length, _)| (text, usize::from(*length)))
    }

    #[inline(never)]
    pub(super) fn learn(&mut self, phrase: Phrase, text: &[u8], inputs: Inputs) {
        let mut padded = [0; ROOM];
        if let Some(start) = padded.get_mut(..text.len()).filter(|text| text.len() < ROOM) {
            start.copy_from_slice(text);
            self.0.remember(phrase, (padded, text.len() as u8, inputs));
        }
    }
}
