//! One instruction: definitions, flags, opcode, operands, extras and memory operands.

use rllc_facts::{OpcodeInfo, Property};

use super::Reader;
use super::cursor::Cursor;
use super::error::{Result, SyntaxError, fail};
use super::head::Operation;
use crate::releases::Difference;
use crate::{Block, Extras, Inst, InstFlags, Opcode, Operand, RegFlags, op};

impl Cursor<'_> {
    #[inline]
    pub(super) fn at_operands_end(&self) -> bool {
        matches!(self.peek(), b'\n' | b'{' | b'}' | b':') || self.at_end()
    }

    #[inline]
    fn may_be_at_extra(&self) -> bool {
        matches!(self.peek(), b'c' | b'd' | b'h' | b'm' | b'p')
    }
}

/// Whether [`Reader::complete_operands`] may have to move or change the operand, whatever the opcode.
#[inline]
pub(super) fn needs_arranging(operand: Operand) -> bool {
    let flags = RegFlags::IMPLICIT | RegFlags::DEBUG;
    operand.as_reg_operand().is_some_and(|operand| operand.flags.intersects(flags))
}

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn instruction(
        &mut self,
        cursor: &mut Cursor<'_>,
        block: Block,
        bundling: InstFlags,
    ) -> Result<Inst> {
        self.operands.clear();
        let mut extras = None;
        let Operation { opcode, flags } = match self.familiar_head(cursor) {
            Some(operation) => operation,
            None => self.head(cursor, &mut extras)?,
        };
        match opcode {
            op::PHI | op::G_PHI => self.seen.phi = true,
            op::FAKE_USE => self.seen.fake_use = true,
            _ => {}
        }
        while !self.plain_operands(cursor) && self.next_operand(cursor, opcode, &mut extras)? {}
        if self.needs_arranging || !opcode.is_generic() && self.implies_anything(opcode) {
            self.complete_operands(opcode, cursor)?;
        }
        let inst =
            self.function.append_instruction(block, opcode, &self.operands, flags | bundling);
        if let Some(extras) = extras {
            self.function.set_extras(inst, extras);
        }
        if cursor.eat_prefix("::") {
            self.memory_operands(cursor)?;
            self.function.set_memory(inst, &self.accesses);
        }
        Ok(inst)
    }

    /// The results, which go to the operands, then the flags and the opcode.
    pub(super) fn results_and_operation(&mut self, cursor: &mut Cursor<'_>) -> Result<Operation> {
        if cursor.at_register() {
            self.results(cursor)?;
        }
        let mut flags = InstFlags::empty();
        let opcode = self.opcode(cursor, &mut flags)?;
        self.share_result_type(opcode).map(|()| Operation { opcode, flags })
    }

    /// Reads an operand or an extra with the comma after it; false if there are no more.
    #[inline(never)]
    pub(super) fn next_operand(
        &mut self,
        cursor: &mut Cursor<'_>,
        opcode: Opcode,
        extras: &mut Option<Extras>,
    ) -> Result<bool> {
        if cursor.at_operands_end() {
            return Ok(false);
        } else if cursor.peek() == b'.' {
            let target = self.function.subtarget.target;
            let find = |word: &str| target.mnemonic_value(opcode, word);
            let value = cursor.known(find, |word| format!("unknown immediate '{word}'"))?;
            self.operands.push(value.into());
        } else if !(cursor.may_be_at_extra() && self.extra(cursor, extras)?) {
            let operand = self.learn_operand(cursor)?;
            self.needs_arranging |= needs_arranging(operand) || !self.ties.is_empty();
            self.operands.push(operand);
        }
        let has_more = cursor.mark(b',');
        if !has_more && !cursor.at_operands_end() {
            return cursor.fail("expected ',' before the next machine operand");
        }
        Ok(has_more)
    }

    fn results(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        while cursor.at_register() {
            let definition = match self.plain_result(cursor) {
                Some(register) => Operand::def(register),
                None => self.register_operand(cursor, RegFlags::DEF)?.into(),
            };
            self.operands.push(definition);
            if !cursor.mark(b',') {
                break;
            }
        }
        cursor.expect(b'=')
    }

    #[inline]
    fn opcode(&mut self, cursor: &mut Cursor<'_>, flags: &mut InstFlags) -> Result<Opcode> {
        loop {
            let (start, may_be_flag) = (cursor.offset(), cursor.peek().is_ascii_lowercase());
            let word = cursor.identifier();
            if may_be_flag && let Some(flag) = InstFlags::from_keyword(word) {
                *flags |= flag;
                continue;
            }
            return match self
                .facts
                .find_opcode(word)
                .or_else(|| self.function.header.dialect.read_opcode(word))
            {
                Some(opcode) => Ok(opcode),
                None if word.is_empty() => fail(start, "expected a machine instruction"),
                None => fail(start, format!("unknown machine instruction name '{word}'"))
                    .map_err(SyntaxError::unknown_name),
            };
        }
    }

    #[inline(never)]
    fn memory_operands(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        self.accesses.clear();
        cursor.skip_gap();
        while !cursor.at_operands_end() {
            self.memory_operand(cursor)?;
            if !cursor.mark(b',') && !cursor.at_operands_end() {
                return cursor.fail("expected ',' before the next machine memory operand");
            }
        }
        Ok(())
    }

    /// Reads one of the keyword arguments that follow the operands, if one is next.
    #[inline(never)]
    fn extra(&mut self, cursor: &mut Cursor<'_>, extras: &mut Option<Extras>) -> Result<bool> {
        let (ahead, mut found) = (&mut { *cursor }, extras.unwrap_or_default());
        match ahead.identifier() {
            "debug-location" => {
                let (start, node) = (ahead.offset(), self.metadata(ahead)?);
                if !self
                    .module
                    .node_text(&self.function, node)
                    .is_some_and(|text| text.contains("!DILocation"))
                {
                    return fail(start, "referenced metadata is not a DILocation");
                }
                found.debug_location = Some(node);
            }
            "pre-instr-symbol" => found.pre_symbol = Some(self.mc_symbol(ahead)?),
            "post-instr-symbol" => found.post_symbol = Some(self.mc_symbol(ahead)?),
            "heap-alloc-marker" => found.heap_alloc_marker = Some(self.metadata(ahead)?),
            "pcsections" => found.pc_sections = Some(self.metadata(ahead)?),
            "mmra" => found.mmra = Some(self.metadata(ahead)?),
            "deactivation-symbol" => found.deactivation_symbol = Some(self.global(ahead)?.0),
            "cfi-type" => found.cfi_type = ahead.integer()?,
            "debug-instr-number" => found.debug_instr_number = ahead.integer()?,
            _ => return Ok(false),
        }
        (*cursor, *extras) = (*ahead, Some(found));
        Ok(true)
    }

    /// Whether the opcode says more of its operands than the text needs to.
    #[inline(always)]
    fn implies_anything(&self, opcode: Opcode) -> bool {
        let info = self.facts.opcode(opcode);
        info.has_operand_constraints()
            || info.has_implicit_operands()
            || opcode == op::SUBREG_TO_REG
    }

    /// Gives the operands the order, ties and early clobbers that the opcode implies.
    #[inline(never)]
    fn complete_operands(&mut self, opcode: Opcode, cursor: &Cursor<'_>) -> Result<()> {
        let is_asm = matches!(opcode, op::INLINEASM | op::INLINEASM_BR);
        if !is_asm && !self.operands.is_sorted_by_key(|operand| operand.is_implicit()) {
            self.operands.sort_by_key(|operand| operand.is_implicit());
        }
        // The opcode alone decides which uses are debug uses.
        for operand in &mut self.operands {
            if let Operand::Reg(operand) = operand {
                operand.flags.remove(RegFlags::DEBUG);
            }
        }
        if !opcode.is_generic() {
            if is_asm {
                self.complete_asm(cursor.since(self.operands_start), self.operands_start)?;
            } else if opcode == op::SUBREG_TO_REG
                && self.operands.get(1).is_some_and(|operand| operand.as_reg().is_some())
            {
                self.operands.insert(1, Operand::Imm(0));
                self.function.header.dialect.add(Difference::ShortSubregToReg);
            }
            let info = self.facts.opcode(opcode);
            self.check_implicit_operands(info, cursor.offset())?;
            for (index, described) in info.operands().iter().enumerate().take(self.operands.len()) {
                let Operand::Reg(operand) = &mut self.operands[index] else { continue };
                if operand.is_implicit() {
                    break;
                }
                if described.is_early_clobber() {
                    operand.flags |= RegFlags::EARLY_CLOBBER;
                }
                if let Some(definition) = described.tied_to().filter(|_| !operand.is_def()) {
                    self.tie(index, definition);
                }
            }
        }
        while let Some((index, definition, offset)) = self.ties.pop() {
            let complaint = match self.operands.get(definition).map(|each| each.as_reg_operand()) {
                _ if index.max(definition) > u16::MAX.into() => "it is too large".into(),
                None => format!("instruction has only {} operands", self.operands.len()),
                Some(Some(tied)) if tied.is_def() => match tied.tied_to {
                    Some(other) if usize::from(other) != index => {
                        "it is tied to another operand".into()
                    }
                    _ => {
                        self.tie(index, definition);
                        continue;
                    }
                },
                _ => format!("the operand #{definition} isn't a defined register"),
            };
            return fail(
                offset,
                format!("use of invalid tied-def operand index '{definition}'; {complaint}"),
            );
        }
        Ok(())
    }

    fn tie(&mut self, index: usize, definition: usize) {
        if let Ok([Operand::Reg(first), Operand::Reg(second)]) =
            self.operands.get_disjoint_mut([index, definition])
        {
            (first.tied_to, second.tied_to) = (Some(definition as u16), Some(index as u16));
            *self.seen.ties_are_rewritten.get_or_insert(true) &= first.reg == second.reg;
        }
    }

    fn check_implicit_operands(&self, info: OpcodeInfo<'_>, end: usize) -> Result<()> {
        // A call's implicit operands depend on its calling convention.
        if info.is(Property::Call) {
            return Ok(());
        }
        for (registers, is_def) in [(info.implicit_defs(), true), (info.implicit_uses(), false)] {
            for &register in registers {
                let is_it = |each: &Operand| {
                    each.as_reg() == Some(register.into()) && each.is_def() == is_def
                };
                if !self.operands.iter().any(is_it) {
                    let flag = if is_def { "implicit-def" } else { "implicit" };
                    let name = self.facts.register_name(register);
                    return fail(
                        end,
                        format!("missing implicit register operand '{flag} ${name}'"),
                    );
                }
            }
        }
        Ok(())
    }
}
