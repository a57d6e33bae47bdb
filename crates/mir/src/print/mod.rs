//! Prints MIR as llc does, byte for byte, except where llc's text would not read back.

mod body;
mod fields;
mod frame;
mod instruction;
mod memory;
mod module;
mod operand;
mod phrases;
mod plain;
mod text;
mod yaml;

use rllc_facts::Facts;

pub use module::module;
pub(crate) use phrases::Phrases;

use crate::{Block, Function, Inst, Reg};
use phrases::Phrase;
use text::put;

/// Writes the parts of one function.
struct Printer<'a> {
    function: &'a Function,
    facts: &'static Facts,
    out: &'a mut Vec<u8>,
    /// In a diagnostic every register shows its class or bank, since its definition is not printed.
    for_message: bool,
    shows_locations: bool,
    /// Only where text is in LLVM 22's dialect, and not for a message.
    phrases: Option<&'a mut Phrases>,
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function, out: &'a mut Vec<u8>) -> Self {
        let facts = function.facts();
        Self { function, facts, out, for_message: false, shows_locations: true, phrases: None }
    }

    /// Has `spell` write the phrase, unless it is known.
    #[inline(always)]
    fn phrase(&mut self, phrase: Phrase, spell: impl FnOnce(&mut Self)) {
        if self.phrases.as_ref().and_then(|phrases| phrases.repeat(phrase, self.out)).is_none() {
            std::hint::cold_path();
            let start = self.out.len();
            spell(self);
            if let Some(phrases) = &mut self.phrases {
                phrases.learn(phrase, &self.out[start..], Default::default());
            }
        }
    }
}

/// What `print` writes, as a string.
fn captured(function: &Function, print: impl FnOnce(&mut Printer<'_>)) -> String {
    let mut out = Vec::new();
    print(&mut Printer::new(function, &mut out));
    String::from_utf8(out).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

/// About how long the function's document is, so that a buffer need not grow.
pub fn estimated_bytes(function: &Function) -> usize {
    const HEADER_BYTES: usize = 2048;
    const BYTES_PER_INSTRUCTION: usize = 128;
    HEADER_BYTES + BYTES_PER_INSTRUCTION * function.inst_capacity()
}

/// Appends the function's document. `simplify` leaves out what the reader would assume.
pub fn function(function: &Function, simplify: bool, out: &mut Vec<u8>) {
    out.reserve(estimated_bytes(function));
    put!(out, "---");
    function.subtarget.phrases.lend(|phrases| {
        fields::fields(function, &mut yaml::Emitter::new(out, simplify), phrases);
        if !simplify || !function.blocks().is_empty() {
            put!(out, "\nbody:             |");
        }
        put!(out, "\n");
        let is_usual = function.header.dialect.is_current() && !function.has_typed_scalars();
        Printer { phrases: is_usual.then_some(phrases), ..Printer::new(function, out) }
            .body(simplify);
    });
    put!(out, "...\n");
}

/// The blocks and instructions alone.
pub fn body(function: &Function) -> String {
    captured(function, |printer| printer.body(false))
}

/// One block of the body.
pub fn block_with_code(function: &Function, block: Block) -> String {
    captured(function, |printer| printer.block(block, false))
}

/// One instruction as llc's diagnostics show it: `%2:gpr(s32) = G_ADD %0:gpr, %1:gpr`.
pub fn instruction(function: &Function, inst: Inst) -> String {
    captured(function, |printer| {
        printer.for_message = true;
        printer.lone_instruction(inst);
    })
}

/// The same without its debug location, for a message that starts with the source position.
pub fn instruction_without_location(function: &Function, inst: Inst) -> String {
    captured(function, |printer| {
        (printer.for_message, printer.shows_locations) = (true, false);
        printer.lone_instruction(inst);
    })
}

/// One operand as llc's diagnostics show it, without its type.
pub fn operand(function: &Function, inst: Inst, index: usize) -> String {
    captured(function, |printer| {
        printer.for_message = true;
        printer.operand(inst, index);
    })
}

/// `%0`, `%name` or `$x0`.
pub fn register(function: &Function, register: impl Into<Reg>) -> String {
    captured(function, |printer| printer.register(register.into()))
}

/// `%bb.0`
pub fn block(function: &Function, block: Block) -> String {
    captured(function, |printer| printer.block_reference(block))
}
