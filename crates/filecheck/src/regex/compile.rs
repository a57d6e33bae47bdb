//! Turns the text of a regex into instructions, within fixed limits of depth and size.

use super::bracket::{self, ByteSet};
use super::{Boundary, Instruction, Regex, SyntaxError};
use crate::cursor::Cursor;

pub const MAX_NESTING: usize = 100;
pub const MAX_PROGRAM_LENGTH: usize = 100_000;
/// POSIX's `RE_DUP_MAX`.
const MAX_REPETITIONS: usize = 255;

type Code = Vec<Instruction>;

impl Regex {
    pub fn new(source: &[u8], ignore_case: bool) -> Result<Self, SyntaxError> {
        let cursor = Cursor::new(source);
        let mut compiler = Compiler { cursor, ignore_case, slot_count: 0, groups: Vec::new() };
        let program = compiler.alternatives(0)?;
        if !compiler.cursor.is_empty() {
            return Err(SyntaxError::Parentheses);
        }
        Ok(Self {
            source: source.to_vec(),
            slot_count: compiler.slot_count,
            has_back_reference: program.iter().any(|i| matches!(i, Instruction::BackReference(_))),
            can_match_line_end: program.iter().any(|instruction| match instruction {
                Instruction::One(set) | Instruction::Any(set) => set.contains(b'\n'),
                _ => false,
            }),
            program,
        })
    }
}

struct Compiler<'a> {
    cursor: Cursor<'a>,
    ignore_case: bool,
    slot_count: usize,
    /// The first slot of each group, once the group is closed.
    groups: Vec<Option<usize>>,
}

impl Compiler<'_> {
    fn alternatives(&mut self, depth: usize) -> Result<Code, SyntaxError> {
        let mut code = Code::new();
        let mut exits = Vec::new();
        loop {
            let branch = self.sequence(depth)?;
            if !self.cursor.eat("|") {
                append(&mut code, &branch)?;
                break;
            }
            code.push(Instruction::Fork(branch.len() + 2));
            append(&mut code, &branch)?;
            exits.push(code.len());
            code.push(Instruction::Jump(0));
        }
        for exit in exits {
            code[exit] = Instruction::Jump(code.len() - exit);
        }
        Ok(code)
    }

    fn sequence(&mut self, depth: usize) -> Result<Code, SyntaxError> {
        let at_end = |cursor: &Cursor<'_>| matches!(cursor.peek(), None | Some(b'|' | b')'));
        if depth == 0 && self.cursor.sees(")") {
            return Err(SyntaxError::Parentheses);
        }
        if at_end(&self.cursor) {
            return Err(SyntaxError::Empty);
        }
        let mut code = Code::new();
        while !at_end(&self.cursor) {
            let is_line_start = self.cursor.sees("^");
            let mut atom = self.atom(depth)?;
            if self.sees_repetition() {
                if is_line_start {
                    return Err(SyntaxError::RepetitionOperand);
                }
                let (least, most) = self.repetition_bounds()?;
                atom = self.repeat(&atom, least, most)?;
            }
            append(&mut code, &atom)?;
        }
        Ok(code)
    }

    fn atom(&mut self, depth: usize) -> Result<Code, SyntaxError> {
        if self.sees_repetition() {
            return Err(SyntaxError::RepetitionOperand);
        }
        let ignore_case = self.ignore_case;
        let literal = |byte| Instruction::One(ByteSet::of([byte], ignore_case));
        let instruction = match self.cursor.next_byte().ok_or(SyntaxError::Empty)? {
            b'(' => return self.group(depth + 1),
            b'^' => Instruction::Assert(Boundary::LineStart),
            b'$' => Instruction::Assert(Boundary::LineEnd),
            b'.' => Instruction::One(ByteSet::default().negated()),
            b'[' if self.cursor.eat("[:<:]]") => Instruction::Assert(Boundary::WordStart),
            b'[' if self.cursor.eat("[:>:]]") => Instruction::Assert(Boundary::WordEnd),
            b'[' => Instruction::One(bracket::parse(&mut self.cursor, ignore_case)?),
            b'\\' => match self.cursor.next_byte().ok_or(SyntaxError::TrailingBackslash)? {
                digit @ b'1'..=b'9' => {
                    let slot = self.groups.get(usize::from(digit - b'1')).copied().flatten();
                    Instruction::BackReference(slot.ok_or(SyntaxError::BackReference)?)
                }
                byte => literal(byte),
            },
            byte => literal(byte),
        };
        Ok(vec![instruction])
    }

    fn group(&mut self, depth: usize) -> Result<Code, SyntaxError> {
        if depth > MAX_NESTING {
            return Err(SyntaxError::TooDeep);
        }
        let (number, slot) = (self.groups.len(), self.new_slots(2));
        self.groups.push(None);
        let mut code = vec![Instruction::Save(slot)];
        if !self.cursor.is_empty() && !self.cursor.sees(")") {
            code.extend(self.alternatives(depth)?);
        }
        if !self.cursor.eat(")") {
            return Err(SyntaxError::Parentheses);
        }
        code.push(Instruction::Save(slot + 1));
        self.groups[number] = Some(slot);
        Ok(code)
    }

    fn sees_repetition(&self) -> bool {
        matches!(self.cursor.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn repetition_bounds(&mut self) -> Result<(usize, Option<usize>), SyntaxError> {
        match self.cursor.next_byte() {
            Some(b'*') => return Ok((0, None)),
            Some(b'+') => return Ok((1, None)),
            Some(b'?') => return Ok((0, Some(1))),
            _ => {}
        }
        let least = self.cursor.number().unwrap_or_default();
        let most = if self.cursor.eat(",") { self.cursor.number() } else { Some(least) };
        if !(least..=MAX_REPETITIONS).contains(&most.unwrap_or(least)) {
            return Err(SyntaxError::RepetitionCount);
        }
        match self.cursor.take_through("}") {
            Some([]) => Ok((least, most)),
            Some(_) => Err(SyntaxError::RepetitionCount),
            None => Err(SyntaxError::Braces),
        }
    }

    fn repeat(
        &mut self,
        atom: &[Instruction],
        least: usize,
        most: Option<usize>,
    ) -> Result<Code, SyntaxError> {
        let mut code = Code::new();
        match (most, atom) {
            (None, &[Instruction::One(set)]) => {
                code = atom.repeat(least);
                code.push(Instruction::Any(set));
            }
            (None, _) => {
                // The last mandatory copy is the body of the loop; with none, it can be skipped.
                for _ in 1..least {
                    append(&mut code, atom)?;
                }
                if least == 0 {
                    code.push(Instruction::Fork(atom.len() + 3));
                }
                let slot = self.new_slots(1);
                code.push(Instruction::Save(slot));
                append(&mut code, atom)?;
                code.push(Instruction::Repeat { slot, back: atom.len() + 1 });
            }
            (Some(most), _) => {
                for copy in 0..most {
                    if copy >= least {
                        code.push(Instruction::Fork((most - copy) * (atom.len() + 1)));
                    }
                    append(&mut code, atom)?;
                }
            }
        }
        Ok(code)
    }

    fn new_slots(&mut self, count: usize) -> usize {
        self.slot_count += count;
        self.slot_count - count
    }
}

fn append(code: &mut Code, more: &[Instruction]) -> Result<(), SyntaxError> {
    if code.len() + more.len() > MAX_PROGRAM_LENGTH {
        return Err(SyntaxError::TooLarge);
    }
    code.extend_from_slice(more);
    Ok(())
}
