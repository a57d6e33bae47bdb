//! The names and numbers of an IR function's values and blocks, which its MIR may refer to.
//!
//! MIR numbers the unnamed ones from 0 without gaps, whatever numbers the IR gives them. A fast
//! scan of the start of each line finds most of them. The body is fully tokenized only when MIR
//! refers to one that the scan has missed.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::instruction::Statement;
use super::lexer::Lexer;
use super::{Global, IrModule, IrType};
use crate::read::cursor::short_number;
use crate::read::error::Result;

const BYTES_PER_LINE: usize = 48;

/// How most pointers are defined.
const POINTER_OPENINGS: [&str; 4] = ["getelementptr ", "load ptr,", "alloca ", "phi ptr ["];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Local {
    Block,
    Parameter(u32),
    /// The file offset of its opcode, or of blanks or a `tail` before that.
    Instruction(u32),
}

#[derive(Default)]
struct Table<'a> {
    named: FxHashMap<Cow<'a, str>, Local>,
    /// Each with the number that it has in the IR. The index is the one that it has in MIR.
    numbered: Vec<(u32, Local)>,
}

impl<'a> Table<'a> {
    fn of_parameters(function: &'a Global) -> Self {
        let mut table = Self::default();
        let parameters = function.signature.iter().flat_map(|signature| &signature.parameters);
        for (index, parameter) in (0..).zip(parameters) {
            table.add(parameter.name.as_str().into(), Local::Parameter(index));
        }
        table
    }

    /// An empty spelling takes the next number.
    fn add(&mut self, spelling: Cow<'a, str>, local: Local) {
        if matches!(&*spelling, "" | "\"\"") {
            let next = self.numbered.last().map_or(0, |(last, _)| last.saturating_add(1));
            self.numbered.push((next, local));
        } else if let Ok(number) = spelling.parse() {
            self.numbered.push((number, local));
        } else {
            self.named.insert(spelling, local);
        }
    }

    fn get(&self, spelling: &str) -> Option<Local> {
        match spelling.parse::<usize>() {
            Ok(index) => self.numbered.get(index).map(|entry| entry.1),
            Err(_) => self.named.get(spelling).copied(),
        }
    }

    /// The fast scan: adds the values and labels that are defined at the start of a line.
    fn glance(&mut self, mut body: Lexer<'a>) -> Result<()> {
        self.numbered.reserve(body.cursor.rest().len() / BYTES_PER_LINE);
        if let Some(label) = body.label()? {
            self.add(label, Local::Block);
        } else if body.peek_byte() != 0 {
            self.add("".into(), Local::Block);
        }
        while body.peek_byte() != 0 {
            let cursor = &mut body.cursor;
            // Most lines define a numbered value.
            if let Some((number, rest)) = cursor.rest().strip_prefix(b"%").and_then(short_number)
                && let Some(rest) = rest.strip_prefix(b" = ")
            {
                cursor.skip_to(rest);
                self.numbered.push((number, Local::Instruction(cursor.offset() as u32)));
            } else if cursor.eat(b'%') {
                let spelling = cursor.spelling()?;
                if cursor.eat_prefix(" = ") {
                    self.add(spelling, Local::Instruction(cursor.offset() as u32));
                }
            } else if !["store ", "br ", "call "].iter().any(|word| cursor.starts_with(word))
                && let Some(label) = body.label()?
            {
                self.add(label, Local::Block);
            }
            body.cursor.skip_line();
            body.cursor.eat_prefix("\n    ");
        }
        // A value that was missed leaves a gap, and only the numbers before a gap are certain.
        let certain = (0..).zip(&self.numbered).take_while(|(index, entry)| entry.0 == *index);
        self.numbered.truncate(certain.count());
        Ok(())
    }

    fn read(&mut self, mut body: Lexer<'a>) -> Result<()> {
        let mut needs_block = true;
        while let Some(statement) = body.statement()? {
            match statement {
                Statement::Label(label) => {
                    self.add(label, Local::Block);
                    needs_block = false;
                }
                Statement::Instruction { result, offset, is_terminator } => {
                    if std::mem::replace(&mut needs_block, is_terminator) {
                        self.add("".into(), Local::Block);
                    }
                    if let Some(spelling) = result {
                        self.add(spelling, Local::Instruction(offset as u32));
                    }
                }
            }
        }
        Ok(())
    }
}

pub(crate) struct Locals<'a> {
    module: &'a IrModule,
    function: &'a Global,
    body: Lexer<'a>,
    evident: Table<'a>,
    complete: OnceCell<Table<'a>>,
}

impl<'a> Locals<'a> {
    /// The locals of the stub function that stands in for missing IR.
    pub fn of_stub(module: &'a IrModule, function: &'a Global) -> Self {
        let mut evident = Table::default();
        evident.add("entry".into(), Local::Block);
        Self { module, function, body: Lexer::new("", 0), evident, complete: OnceCell::new() }
    }

    pub fn read(module: &'a IrModule, function: &'a Global, source: &'a str) -> Result<Self> {
        let body = Lexer::new(&source[function.body.clone()], function.body.start);
        let mut evident = Table::of_parameters(function);
        evident.glance(body)?;
        Ok(Self { module, function, body, evident, complete: OnceCell::new() })
    }

    pub fn are_of(&self, function: &Global) -> bool {
        std::ptr::eq(self.function, function)
    }

    fn complete(&self) -> Result<&Table<'a>> {
        if let Some(table) = self.complete.get() {
            return Ok(table);
        }
        let mut table = Table::of_parameters(self.function);
        table.read(self.body)?;
        Ok(self.complete.get_or_init(|| table))
    }

    /// By its spelling in MIR.
    pub fn get(&self, spelling: &str) -> Result<Option<Local>> {
        match self.evident.get(spelling) {
            None if !spelling.is_empty() => Ok(self.complete()?.get(spelling)),
            found => Ok(found),
        }
    }

    /// MIR's name for the value that the IR calls `spelling`.
    pub fn spelling_in_mir(&self, spelling: &str) -> Option<String> {
        match spelling.parse::<u32>() {
            Ok(number) if number as usize >= self.evident.numbered.len() => {
                let numbered = &self.complete().ok()?.numbered;
                Some(numbered.binary_search_by_key(&number, |entry| entry.0).ok()?.to_string())
            }
            _ => Some(spelling.to_owned()),
        }
    }

    fn instruction(&self, offset: u32) -> Lexer<'a> {
        let mut lexer = self.body;
        lexer.cursor.advance(offset as usize - self.function.body.start);
        lexer.peek_byte();
        lexer
    }

    pub fn is_alloca(&self, local: Local) -> bool {
        matches!(local, Local::Instruction(offset) if self.instruction(offset).eat_word("alloca"))
    }

    /// `None` if the value is no pointer.
    pub fn address_space(&self, local: Local) -> Result<Option<u32>> {
        let space = |ty: &IrType| match self.module.resolve(ty) {
            &IrType::Pointer(space) => Some(space),
            _ => None,
        };
        Ok(match local {
            Local::Block => None,
            Local::Parameter(index) => {
                let signature = self.function.signature.as_ref();
                signature.and_then(|signature| space(&signature.parameters[index as usize].ty))
            }
            Local::Instruction(offset) => {
                let instruction = self.instruction(offset);
                let opens = |opening: &&str| instruction.cursor.starts_with(opening);
                if !self.module.has_address_spaces && POINTER_OPENINGS.iter().any(opens) {
                    return Ok(Some(0));
                }
                space(&instruction.result_type(self.module)?)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    /// Instructions, each with the address space of its result; `Some(None)` is no pointer.
    const INSTRUCTIONS: &[(&str, Option<Option<u32>>)] = &[
        ("load ptr addrspace(1), ptr getelementptr inbounds (i8, ptr @g, i64 1)", Some(Some(1))),
        ("alloca i8, i64 add nuw (i64 1, i64 2), align 4, addrspace(5)", Some(Some(5))),
        ("alloca ptr addrspace(2)", Some(Some(0))),
        ("atomicrmw volatile add ptr %p, i32 1 monotonic", Some(None)),
        ("atomicrmw xchg ptr %p, ptr addrspace(3) null monotonic", Some(Some(3))),
        ("extractvalue %pair %s, 1, 0", Some(Some(2))),
        ("extractelement <2 x ptr addrspace(4)> %v, i32 0", Some(Some(4))),
        ("icmp eq ptr addrspace(1) null, null", Some(None)),
        ("tail call align 8 ptr addrspace(6) (i32, ...) @f(i32 1)", Some(Some(6))),
        ("addrspacecast ptr bitcast (ptr @g to ptr) to ptr addrspace(7)", Some(Some(7))),
        ("select i1 true, ptr null, ptr %p", Some(Some(0))),
        ("call void (i32, ...) @f(i32 1) [ \"store\"(i32 0) ]", None),
        ("store i64 ptrtoint (ptr @g to i64), ptr %p", None),
        ("invoke void @f()\n to label %0 unwind label %0", None),
        ("invoke ptr @f()\n to label %0 unwind label %0", Some(Some(0))),
        ("switch i32 0, label %0 [\n i32 1, label %0\n]", None),
        ("ret void", None),
    ];

    proptest! {
        /// A step is an instruction, whether its numbers are written, a gap before those, and
        /// what separates it from the next.
        #[test]
        fn numbers_and_types_do_not_depend_on_layout(steps in vec(
            (select(INSTRUCTIONS), prop::bool::weighted(0.8), select(&[0, 0, 0, 0, 3][..]),
                select(&["\n", "\n", " ", " ; load\n"][..])),
            1..8,
        )) {
            let (mut body, mut expected) = (String::new(), Vec::new());
            let (mut number, mut needs_block) = (0, true);
            for ((text, result), is_written, gap, separator) in steps {
                let block = needs_block.then_some((None, "", ":\n"));
                for (space, before, after) in block.into_iter().chain(result.map(|r| (r, "%", " = "))) {
                    if is_written {
                        number += gap;
                        body += &format!("{before}{number}{after}");
                    }
                    number += 1;
                    expected.push((before.is_empty(), space));
                }
                body += &format!("{text}{separator}");
                needs_block = ["invoke", "switch", "ret"].iter().any(|word| text.starts_with(word));
            }
            let types = "%pair = type { i8, [2 x ptr addrspace(2)] }";
            let text = format!("{types}\ndefine void @f(ptr %p) {{\n{body}}}");
            let module = IrModule::read(&text, 0).unwrap();
            let locals = Locals::read(&module, &module.globals[0], &text).unwrap();
            let found = (0..).map_while(|index: u32| locals.get(&index.to_string()).unwrap());
            let describe = |local| (local == Local::Block, locals.address_space(local).unwrap());
            prop_assert_eq!(found.map(describe).collect::<Vec<_>>(), expected, "{}", text);
        }
    }
}
