//! The operand of `CFI_INSTRUCTION`. No pass looks inside one, so it is kept as it prints.

use super::Reader;
use super::cursor::Cursor;
use super::error::{Result, fail};
use crate::Operand;

#[derive(Clone, Copy)]
enum Argument {
    Register,
    Offset,
    Bytes,
}

fn arguments(directive: &str) -> Option<&'static [Argument]> {
    use Argument::{Bytes, Offset, Register};
    Some(match directive {
        "remember_state"
        | "restore_state"
        | "window_save"
        | "negate_ra_sign_state"
        | "negate_ra_sign_state_with_pc" => &[],
        "same_value" | "def_cfa_register" | "restore" | "undefined" => &[Register],
        "def_cfa_offset" | "adjust_cfa_offset" => &[Offset],
        "offset" | "rel_offset" | "def_cfa" => &[Register, Offset],
        "register" => &[Register, Register],
        "llvm_def_aspace_cfa" => &[Register, Offset, Offset],
        "escape" => &[Bytes],
        _ => return None,
    })
}

impl Reader<'_> {
    /// `None` if `directive`, which has been read, is not one.
    pub(super) fn cfi_directive(
        &mut self,
        directive: &str,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<Operand>> {
        let Some(arguments) = arguments(directive) else { return Ok(None) };
        let mut texts = Vec::new();
        for argument in arguments {
            if !texts.is_empty() {
                cursor.expect(b',')?;
            }
            match argument {
                Argument::Register => texts.push(self.dwarf_register(cursor)?),
                Argument::Offset => texts.push(cursor.integer::<i32>()?.to_string()),
                Argument::Bytes => {
                    while texts.is_empty() || cursor.mark(b',') {
                        texts.push(format!("{:#04x}", cursor.integer::<u8>()?));
                    }
                }
            }
        }
        let directives = &mut self.function.frame.cfi_directives;
        directives.push(format!("{directive} {}", texts.join(", ")));
        Ok(Some(Operand::Cfi(directives.len() as u32 - 1)))
    }

    /// Registers that share a DWARF number print alike.
    fn dwarf_register(&self, cursor: &mut Cursor<'_>) -> Result<String> {
        let start = cursor.offset();
        let number = self.facts.dwarf_number(self.physical_register(cursor)?);
        match number.and_then(|number| self.facts.dwarf_register(number)) {
            Some(register) => Ok(format!("${}", self.facts.register_name(register))),
            None => fail(start, "invalid DWARF register"),
        }
    }
}
