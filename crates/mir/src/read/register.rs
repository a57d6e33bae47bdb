//! Registers, their classes and banks, and register operands.

use rllc_facts::Opcode;

use super::Reader;
use super::cursor::{Cursor, is_name_byte};
use super::error::{Result, SyntaxError, fail};
use crate::{Constraint, PhysReg, Reg, RegFlags, RegOperand, ScalarKind, Type, VReg};

const UNTYPED: &str = "generic virtual registers must have a type";

/// What the file has said of a virtual register so far.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    /// Where it first appears.
    offset: usize,
    /// Whether it has been given a class, a bank or `_`.
    pub is_declared: bool,
}

/// The prefixes after `%` that name something other than a register.
const NOT_REGISTERS: [&str; 8] =
    ["bb.", "stack.", "fixed-stack.", "const.", "jump-table.", "subreg.", "ir-block.", "ir."];

fn register_flag(word: &str) -> Option<RegFlags> {
    Some(match word {
        "implicit" => RegFlags::IMPLICIT,
        "implicit-def" => RegFlags::IMPLICIT | RegFlags::DEF,
        "def" => RegFlags::DEF,
        "dead" => RegFlags::DEAD,
        "killed" => RegFlags::KILL,
        "undef" => RegFlags::UNDEF,
        "internal" => RegFlags::INTERNAL,
        "early-clobber" => RegFlags::EARLY_CLOBBER,
        "debug-use" => RegFlags::DEBUG,
        "renamable" => RegFlags::RENAMABLE,
        _ => return None,
    })
}

impl<'a> Cursor<'a> {
    /// Whether a register, or one of the flags before it, comes next.
    #[inline(always)]
    pub(super) fn at_register(&self) -> bool {
        match self.peek() {
            b'$' => true,
            b'%' => self.peek_at(1).is_ascii_digit() || self.at_named_register(),
            b'_' => !is_name_byte(self.peek_at(1)),
            b'i' | b'd' | b'k' | b'u' | b'e' | b'r' => self.at_register_flag(),
            _ => false,
        }
    }

    fn at_register_flag(&self) -> bool {
        register_flag({ *self }.word()).is_some()
    }

    fn at_named_register(&self) -> bool {
        !NOT_REGISTERS.iter().any(|prefix| self.rest()[1..].starts_with(prefix.as_bytes()))
    }

    #[inline]
    fn register_name(&mut self) -> &'a str {
        self.take_while(|byte| is_name_byte(byte) && byte != b'.')
    }
}

impl Reader<'_> {
    #[inline(always)]
    fn new_register(&mut self, offset: usize) -> VReg {
        self.mentions.push(Mention { offset, is_declared: false });
        self.function.new_vreg(Type::NONE)
    }

    /// The register with this number in the file, if it has been mentioned.
    #[inline(always)]
    pub(super) fn known_register(&self, number: u32) -> Option<VReg> {
        match number < self.listed_registers {
            true => Some(VReg::from_u32(number)),
            false => self.numbered_registers.get(number),
        }
    }

    pub(super) fn numbered_register(&mut self, number: u32, offset: usize) -> VReg {
        self.known_register(number).unwrap_or_else(|| {
            let register = self.new_register(offset);
            self.numbered_registers.insert(number, register);
            register
        })
    }

    /// Creates and declares the register with this number, if it continues the listed ones.
    #[inline(always)]
    pub(super) fn list_register(&mut self, number: u32, constraint: Constraint) -> Option<VReg> {
        (number == self.listed_registers && self.mentions.is_empty()).then(|| {
            self.listed_registers += 1;
            self.function.new_constrained_vreg(Type::NONE, constraint)
        })
    }

    pub(super) fn is_allocatable(&self, constraint: Constraint) -> bool {
        !matches!(constraint, Constraint::Class(class) if !self.facts.class(class).is_allocatable())
    }

    #[inline]
    pub(super) fn virtual_register(&mut self, cursor: &mut Cursor<'_>) -> Result<VReg> {
        let start = cursor.offset();
        if !cursor.eat(b'%') || !is_name_byte(cursor.peek()) {
            return fail(start, "expected a virtual register");
        }
        if cursor.peek().is_ascii_digit() {
            return Ok(self.numbered_register(cursor.id()?, start));
        }
        let name = self.function.intern(cursor.register_name());
        if let Some(&register) = self.named_registers.get(&name) {
            return Ok(register);
        }
        let register = self.new_register(start);
        self.function.set_vreg_name(register, name);
        self.named_registers.insert(name, register);
        Ok(register)
    }

    #[inline]
    pub(super) fn physical_register(&self, cursor: &mut Cursor<'_>) -> Result<PhysReg> {
        let start = cursor.offset();
        if !cursor.eat(b'$') {
            return cursor.fail("expected a named register");
        }
        let name = cursor.register_name();
        cursor.skip_gap();
        let register = self.facts.find_register(name);
        let unknown = || SyntaxError::new(start, format!("unknown register name '{name}'"));
        register.ok_or_else(|| unknown().unknown_name())
    }

    #[inline]
    pub(super) fn register(&mut self, cursor: &mut Cursor<'_>) -> Result<Reg> {
        match cursor.peek() {
            b'%' => self.virtual_register(cursor).map(Reg::from),
            b'$' => self.physical_register(cursor).map(Reg::from),
            _ if cursor.keyword("_") => Ok(Reg::NONE),
            _ => cursor.fail("expected a register"),
        }
    }

    /// What a class name, a bank name or `_` stands for.
    #[inline]
    pub(super) fn find_constraint(&self, name: &str) -> Option<Constraint> {
        if name == "_" {
            return Some(Constraint::None);
        }
        let class = self.facts.find_class(name).map(Constraint::Class);
        class.or_else(|| self.facts.find_bank(name).map(Constraint::Bank))
    }

    #[inline]
    pub(super) fn declare(&mut self, register: VReg, constraint: Constraint) {
        if let Some(index) = register.as_u32().checked_sub(self.listed_registers) {
            self.mentions[index as usize].is_declared = true;
        }
        self.function.set_constraint(register, constraint);
    }

    #[inline]
    pub(super) fn is_declared(&self, register: VReg) -> bool {
        let index = register.as_u32().checked_sub(self.listed_registers);
        index.is_none_or(|index| self.mentions[index as usize].is_declared)
    }

    /// What follows the `:` after a register.
    #[inline]
    fn constraint(&mut self, cursor: &mut Cursor<'_>, register: VReg) -> Result<()> {
        let start = cursor.offset();
        let name = cursor.identifier();
        let earlier = self.is_declared(register).then(|| self.function.constraint(register));
        let Some(constraint) = self.find_constraint(name) else {
            let message = "expected '_', register class, or register bank name";
            return Err(SyntaxError::new(start, message).unknown_name());
        };
        let complaint = match (earlier, constraint) {
            _ if earlier.is_none_or(|earlier| earlier == constraint) => {
                self.declare(register, constraint);
                return Ok(());
            }
            (Some(Constraint::Class(class)), Constraint::Class(_)) => &format!(
                "conflicting register classes, previously: {}",
                self.facts.class(class).title()
            ),
            (Some(Constraint::Class(_)), _) => "register bank specification on normal register",
            (_, Constraint::Class(_)) => "register class specification on generic register",
            _ => "conflicting generic register banks",
        };
        fail(start, complaint)
    }

    fn register_flags(cursor: &mut Cursor<'_>, mut flags: RegFlags) -> Result<RegFlags> {
        while cursor.peek().is_ascii_lowercase() {
            let start = cursor.offset();
            let word = cursor.identifier();
            match register_flag(word) {
                Some(flag) if !flags.contains(flag) => flags |= flag,
                Some(_) => return fail(start, format!("duplicate '{word}' register flag")),
                None => return fail(start, "expected a register after register flags"),
            }
        }
        Ok(flags)
    }

    /// `flags` holds `DEF` to the left of the `=`.
    #[inline]
    pub(super) fn register_operand(
        &mut self,
        cursor: &mut Cursor<'_>,
        mut flags: RegFlags,
    ) -> Result<RegOperand> {
        let is_second_result = flags.contains(RegFlags::DEF) && self.operands.len() == 1;
        if cursor.peek().is_ascii_lowercase() {
            flags = Self::register_flags(cursor, flags)?;
        }
        let mut operand = RegOperand::new(self.register(cursor)?, flags);
        let register = operand.reg.as_virtual();
        cursor.skip_gap();
        if cursor.mark(b'.') {
            operand.subreg = cursor.known(
                |name| self.facts.find_subreg(name),
                |name| match name {
                    "" => "expected a subregister index after '.'".into(),
                    _ => format!("use of unknown subregister index '{name}'"),
                },
            )?;
            if register.is_none() {
                return cursor.fail("subregister index expects a virtual register");
            }
            self.seen.partial_definition |= operand.is_def();
        }
        if cursor.peek() == b':' && cursor.peek_at(1) != b':' {
            let Some(register) = register else {
                return cursor.fail("register class specification expects a virtual register");
            };
            cursor.mark(b':');
            self.constraint(cursor, register)?;
        }
        if cursor.mark(b'(') {
            self.type_or_tie(cursor, operand)?;
        } else if let Some(register) = register.filter(|_| operand.is_def())
            && self.is_declared(register)
            && self.function.class(register).is_none()
        {
            if !is_second_result {
                return cursor.fail(UNTYPED);
            }
            self.untyped_result = Some((register, cursor.offset()));
        }
        match operand.is_def() {
            true if flags.contains(RegFlags::KILL) => {
                cursor.fail("cannot have a killed def operand")
            }
            false if flags.contains(RegFlags::DEAD) => {
                cursor.fail("cannot have a dead use operand")
            }
            _ => Ok(operand),
        }
    }

    /// llc prints `%q:_(s32), %r:_ = G_SDIVREM`, with the shared type once, but cannot read that.
    #[inline]
    pub(super) fn share_result_type(&mut self, opcode: Opcode) -> Result<()> {
        let Some((second, offset)) = self.untyped_result.take() else { return Ok(()) };
        let described = self.facts.opcode(opcode).operands();
        let type_index = |index: usize| described.get(index)?.type_index();
        let is_shared = type_index(0).is_some() && type_index(0) == type_index(1);
        let first = self.operands[0].as_vreg().filter(|&first| self.function.ty(first).is_valid());
        let Some(first) = first.filter(|_| is_shared) else { return fail(offset, UNTYPED) };
        self.function.inherit_scalar_kind(second, first);
        self.give_type(second, self.function.ty(first), offset)
    }

    fn give_type(&mut self, register: VReg, ty: Type, offset: usize) -> Result<()> {
        let earlier = self.function.ty(register);
        if earlier.is_valid() && earlier != ty {
            return fail(offset, "inconsistent type for generic virtual register");
        }
        self.function.set_type(register, ty);
        Ok(())
    }

    /// What is between the parentheses after a register.
    #[inline]
    fn type_or_tie(&mut self, cursor: &mut Cursor<'_>, operand: RegOperand) -> Result<()> {
        let start = cursor.offset();
        if cursor.peek() == b't' && !operand.is_def() && cursor.keyword("tied-def") {
            self.ties.push((self.operands.len(), cursor.integer()?, start));
            return cursor.expect(b')');
        }
        let Some(register) = operand.reg.as_virtual() else {
            return cursor.fail("unexpected type on physical register");
        };
        let (ty, kind) = self.low_level_type(cursor)?;
        cursor.expect(b')')?;
        if kind != ScalarKind::Any {
            self.give_kind(register, kind, cursor.offset())?;
        }
        self.give_type(register, ty, cursor.offset())
    }

    /// Once the body is read, each register must have a bank, `_` or an allocatable class.
    pub(super) fn check_registers(&self, document: Cursor<'_>) -> Result<()> {
        let unlisted = (self.listed_registers..).map(VReg::from_u32);
        for (register, mention) in unlisted.zip(&self.mentions) {
            let class = self.function.class(register).map(|class| self.facts.class(class));
            let complaint = match class {
                _ if !mention.is_declared => "Cannot determine class/bank of".into(),
                Some(class) if !class.is_allocatable() => {
                    format!("Cannot use non-allocatable class '{}' for", class.title())
                }
                _ => continue,
            };
            let mut place = document;
            place.advance(mention.offset.saturating_sub(document.offset()));
            place.eat(b'%');
            let (name, function) = (place.register_name(), &self.function.name);
            return fail(
                mention.offset,
                format!("{complaint} virtual register {name} in function '{function}'"),
            );
        }
        Ok(())
    }
}
