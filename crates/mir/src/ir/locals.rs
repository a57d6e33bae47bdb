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
use crate::digits::short_number;
use crate::read::cursor::line_length;
use crate::read::error::Result;

const BYTES_PER_LINE: usize = 48;
/// Even in code without names, earlier passes have given some.
const BYTES_PER_NAME: usize = 256;

/// How most pointers are defined.
const POINTER_OPENINGS: [&str; 4] = ["getelementptr ", "load ptr,", "alloca ", "phi ptr ["];

/// How most lines start that define nothing.
const EFFECT_OPENINGS: [&str; 4] = ["br ", "store ", "call ", "tail "];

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
        self.named.reserve(body.cursor.rest().len() / BYTES_PER_NAME);
        if let Some(label) = body.label()? {
            self.add(label, Local::Block);
        } else if body.peek_byte() != 0 {
            self.add("".into(), Local::Block);
        }
        loop {
            body.cursor.skip_to(self.numbered_lines(body.cursor.rest(), body.cursor.offset()));
            if body.peek_byte() == 0 {
                break;
            }
            if body.cursor.eat(b'%') {
                let spelling = body.cursor.spelling()?;
                if body.cursor.eat_prefix(" = ") {
                    self.add(spelling, Local::Instruction(body.cursor.offset() as u32));
                }
            } else if let Some(label) = body.label()? {
                self.add(label, Local::Block);
            }
            body.cursor.skip_line();
        }
        // A value that was missed leaves a gap, and only the numbers before a gap are certain.
        let certain = (0..).zip(&self.numbered).take_while(|(index, entry)| entry.0 == *index);
        self.numbered.truncate(certain.count());
        Ok(())
    }

    /// Takes the lines that are formatted as llc prints them and define no name, which most are.
    /// `text` starts at `offset` in the file, with the end of the line before.
    fn numbered_lines(&mut self, mut text: &'a [u8], offset: usize) -> &'a [u8] {
        let end = offset + text.len();
        loop {
            let rest = if let Some(line) = text.strip_prefix(b"\n    %") {
                let Some((number, rest)) = short_number(line) else { return text };
                let Some(rest) = rest.strip_prefix(b" = ") else { return text };
                self.numbered.push((number, Local::Instruction((end - rest.len()) as u32)));
                rest
            } else if let Some(line) = text.strip_prefix(b"\n  \n  ") {
                let Some((number, [b':', rest @ ..])) = short_number(line) else { return text };
                self.numbered.push((number, Local::Block));
                // The comment after a label starts in a fixed column.
                rest.strip_prefix(&[b' '; 40]).unwrap_or(rest)
            } else if let Some(line) = text.strip_prefix(b"\n    ")
                && EFFECT_OPENINGS.iter().any(|word| line.starts_with(word.as_bytes()))
            {
                line
            } else {
                return text;
            };
            text = &rest[line_length(rest)..];
        }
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
        function.agreeing_numbers.get_or_init(|| evident.numbered.len());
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

    /// By its number in MIR, if the fast scan has found it.
    #[inline]
    pub fn evident(&self, number: u32) -> Option<Local> {
        self.evident.numbered.get(number as usize).map(|entry| entry.1)
    }

    /// By its spelling in MIR.
    pub fn get(&self, spelling: &str) -> Result<Option<Local>> {
        match self.evident.get(spelling) {
            None if !spelling.is_empty() => Ok(self.complete()?.get(spelling)),
            found => Ok(found),
        }
    }

    /// MIR's number for the value that has this one in the IR.
    pub fn number_in_mir(&self, number: u32) -> Option<usize> {
        self.complete().ok()?.numbered.binary_search_by_key(&number, |entry| entry.0).ok()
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
    #[inline]
    pub fn address_space(&self, local: Local) -> Result<Option<u32>> {
        if let Local::Instruction(offset) = local
            && let Some(text) =
                self.body.cursor.rest().get(offset as usize - self.function.body.start..)
            && let Some(space) = self.evident_address_space(text)
        {
            return Ok(Some(space));
        }
        self.stated_address_space(local)
    }

    /// Of the result of the instruction that `text` starts with, if that is one of the usual ones.
    #[inline]
    fn evident_address_space(&self, text: &[u8]) -> Option<u32> {
        if !self.module.has_address_spaces {
            let opens = |opening: &&str| text.starts_with(opening.as_bytes());
            return POINTER_OPENINGS.iter().any(opens).then_some(0);
        }
        let after_ptr = match text.strip_prefix(b"getelementptr ") {
            Some(text) => {
                let end = text.iter().position(|byte| b",{<(\";".contains(byte))?;
                text[end..].strip_prefix(b", ptr")?
            }
            None => text.strip_prefix(b"load ptr").or(text.strip_prefix(b"phi ptr"))?,
        };
        match after_ptr {
            [b',', ..] | [b' ', b'%' | b'@' | b'[', ..] => Some(0),
            _ => match short_number(after_ptr.strip_prefix(b" addrspace(")?)? {
                (space, [b')', b' ' | b',', ..]) => Some(space),
                _ => None,
            },
        }
    }

    fn stated_address_space(&self, local: Local) -> Result<Option<u32>> {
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
                space(&self.instruction(offset).result_type(self.module)?)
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
        ("getelementptr inbounds [2 x i8], ptr addrspace(3) null, i64 1", Some(Some(3))),
        ("getelementptr { i8, ptr addrspace(3) }, ptr %p, i64 1", Some(Some(0))),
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
