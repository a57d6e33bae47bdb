//! Writes valid generic functions from a seed, to check passes against the interpreter.
//!
//! Each function draws on a few types, opcodes and constants only. Patterns that need the same
//! opcode or value twice are then common, where an even choice would almost never make them.

mod families;
mod grid;
mod mutate;
mod samples;

use rllc_mir::{Facts, Int, PhysReg, Predicate, Type};

use crate::term::Sampler;
use families::Shape::*;
use families::{Choice, all_choices};
pub use grid::{Grid, GridError};
pub use mutate::Mutator;
pub use samples::{Sampling, sample_instructions};

const WIDTHS: [u32; 12] = [1, 8, 8, 16, 16, 32, 32, 32, 64, 64, 64, 128];
const ODD_WIDTHS: [u32; 4] = [2, 5, 24, 48];

/// Makes functions for one target.
pub struct Generator {
    /// Registers of 32 and of 64 bits, none overlapping another.
    registers: [Vec<&'static str>; 2],
    /// The bank of the first of them.
    bank: &'static str,
    pointer: Type,
    lane_index: Type,
    opcodes: Vec<Choice>,
    /// If there are any, three in four of a function's opcodes come from these.
    favoured: Vec<Choice>,
}

impl Generator {
    /// `pointer` is the type of the pointers in address space 0.
    pub fn new(facts: &'static Facts, pointer: Type, lane_index: Type) -> Generator {
        let mut taken: Vec<PhysReg> = Vec::new();
        let registers = [32, 64].map(|size| {
            let classes = facts.all_classes().filter(|&class| facts.bank_of_class(class).is_some());
            let mut classes: Vec<_> = classes.map(|class| facts.class(class)).collect();
            classes.retain(|class| class.is_allocatable() && class.size() == size);
            // Plain registers come before tuples, whose names join those of their parts.
            let mut members: Vec<_> = classes.iter().flat_map(|class| class.registers()).collect();
            members.sort_by_key(|&&register| facts.register_name(register).contains('_'));
            let mut names = Vec::new();
            for &register in members {
                let class = facts.minimal_class(register).map(|class| facts.class(class));
                if names.len() < 6
                    && class.is_some_and(|class| class.size() == size)
                    && !facts.is_reserved_by_default(register)
                    && !taken.iter().any(|&other| facts.registers_overlap(register, other))
                {
                    taken.push(register);
                    names.push(facts.register_name(register));
                }
            }
            names
        });
        let class = taken.first().and_then(|&register| facts.minimal_class(register));
        let bank = class.and_then(|class| facts.bank_of_class(class));
        Generator {
            registers,
            bank: bank.map_or("_", |bank| facts.bank_name(bank)),
            pointer,
            lane_index,
            opcodes: all_choices().collect(),
            favoured: Vec::new(),
        }
    }

    /// Makes the opcodes that a file of rules names more frequent, so that its patterns occur.
    pub fn favour_opcodes_of(&mut self, rules: &str) {
        let words = || rules.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let is_named = |choice: &Choice| words().any(|w| w.strip_prefix("G_") == Some(choice.0));
        self.favoured.extend(all_choices().filter(is_named));
    }

    /// A MIR document with one function, `seed_N`. With `has_banks`, all its registers are in one.
    pub fn function(&self, seed: u64, has_banks: bool) -> String {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(2..9);
        let draw = |index| {
            let is_favoured = index % 4 != 3 && !self.favoured.is_empty();
            let choices = if is_favoured { &self.favoured } else { &self.opcodes };
            choices[random.usize(..choices.len())]
        };
        let opcodes = (0..count).map(draw).collect();
        let widths = [(); 3].map(|()| match random.u8(..12) {
            0 => ODD_WIDTHS[random.usize(..ODD_WIDTHS.len())],
            _ => WIDTHS[random.usize(..WIDTHS.len())],
        });
        let mut writer = Writer {
            generator: self,
            bank: if has_banks { self.bank } else { "_" },
            sampler: Sampler::new(seed | 1, &[]),
            has_flags: random.bool(),
            has_undef: random.u8(..5) == 0,
            random,
            opcodes,
            widths,
            values: Vec::new(),
            entry: String::new(),
            body: String::new(),
            registers: 0,
            block: 0,
            last_block: 0,
        };
        writer.statements();
        let Writer { entry, body, .. } = writer;
        let live: Vec<String> =
            self.registers.concat().iter().map(|name| format!("${name}")).collect();
        format!(
            "---\nname: seed_{seed}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: {}\n\n\
             {entry}{body}...\n",
            live.join(", ")
        )
    }
}

struct Writer<'a> {
    generator: &'a Generator,
    bank: &'static str,
    random: fastrand::Rng,
    sampler: Sampler,
    opcodes: Vec<Choice>,
    widths: [u32; 3],
    has_flags: bool,
    has_undef: bool,
    /// The registers that dominate the next line.
    values: Vec<(Type, String)>,
    /// The copies of the arguments, which come before all else.
    entry: String,
    body: String,
    registers: usize,
    block: usize,
    last_block: usize,
}

/// The text of a constant that every float format holds exactly.
fn float(random: &mut fastrand::Rng) -> String {
    let values = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 3.0, -2.5, f64::INFINITY, f64::NAN];
    format!("{:#018X}", values[random.usize(..values.len())].to_bits())
}

fn is_float(ty: Type) -> bool {
    matches!(ty.element_bits(), 16 | 32 | 64)
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn line(&mut self, text: String) {
        self.body += &format!("    {text}\n");
    }

    fn fresh(&mut self) -> String {
        self.registers += 1;
        format!("%{}", self.registers - 1)
    }

    /// Writes an instruction with these results, and returns them.
    fn define_all(&mut self, types: &[Type], text: String) -> Vec<String> {
        let names: Vec<String> = types.iter().map(|_| self.fresh()).collect();
        let results: Vec<_> =
            names.iter().zip(types).map(|(n, ty)| format!("{n}:{}({ty})", self.bank)).collect();
        self.line(format!("{} = {text}", results.join(", ")));
        self.values.extend(types.iter().copied().zip(names.clone()));
        names
    }

    fn define(&mut self, ty: Type, text: String) -> String {
        self.define_all(&[ty], text).remove(0)
    }

    fn scalar(&mut self) -> Type {
        let widths = self.widths;
        Type::scalar(self.pick(&widths))
    }

    fn any_type(&mut self) -> Type {
        let element = self.scalar();
        let has_vectors = self.opcodes.iter().any(|choice| matches!(choice.1, Insert | Shuffle));
        let is_vector = element.bits().is_power_of_two()
            && (8..=64).contains(&element.bits())
            && (has_vectors || self.one_in(5));
        if is_vector { Type::vector(self.pick(&[2, 2, 4, 4, 8]), element) } else { element }
    }

    /// A few results, some in registers and some in memory.
    fn statements(&mut self) {
        let has_memory = self.opcodes.iter().any(|choice| choice.1 == Load);
        let mut results = Vec::new();
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            let (ty, depth) = (self.any_type(), self.random.u32(2..5));
            let value = self.operation(ty, depth);
            if has_memory && self.one_in(8) {
                self.fill();
            }
            if has_memory && ty.element_bits().is_multiple_of(8) && self.random.bool() {
                let address = self.address();
                self.line(format!("G_STORE {value}, {address} :: (store ({ty}), align 1)"));
            } else {
                results.push((ty, value));
            }
        }
        let mut next = [0, 0];
        for (ty, mut value) in results {
            let size = usize::from(ty.bits() > 32);
            if ty.bits() > 64 {
                let address = self.address();
                self.line(format!("G_STORE {value}, {address} :: (store ({ty}), align 1)"));
                continue;
            } else if ty.bits() != 32 << size {
                if ty.is_vector() {
                    value = self.define(Type::scalar(ty.bits()), format!("G_BITCAST {value}"));
                }
                let extend = self.pick(&["G_ZEXT", "G_SEXT"]);
                value = self.define(Type::scalar(32 << size), format!("{extend} {value}"));
            }
            self.line(format!("${} = COPY {value}", self.generator.registers[size][next[size]]));
            next[size] += 1;
        }
    }

    /// A copy or a fill of a few bytes.
    fn fill(&mut self) {
        let (size, destination) = (self.random.i64(0..40), self.address());
        let length = self.generator.pointer.as_integers();
        let length = self.splat(length, Int::new(length.bits(), size));
        let (source, read) = match self.pick(&["MEMCPY", "MEMMOVE", "MEMSET"]) {
            "MEMSET" => (format!("MEMSET {destination}, {}", self.value(Type::S8, 1)), ""),
            name => (format!("{name} {destination}, {}", self.address()), ", (load (s8))"),
        };
        self.line(format!("G_{source}, {length}, 0 :: (store (s8)){read}"));
    }

    fn argument(&mut self, ty: Type) -> String {
        if matches!(ty.bits(), 32 | 64) {
            let registers = &self.generator.registers[usize::from(ty.bits() == 64)];
            let (name, register) = (self.fresh(), self.pick(registers));
            self.entry += &format!("    {name}:{}({ty}) = COPY ${register}\n", self.bank);
            self.values.push((ty, name.clone()));
            name
        } else if ty.bits() > 64 {
            let address = self.address();
            self.define(ty, format!("G_LOAD {address} :: (load ({ty}), align 1)"))
        } else {
            let wider = ty.with_element_bits(ty.bits().max(32).next_power_of_two() / ty.lanes());
            let wide = self.argument(wider);
            self.define(ty, format!("G_TRUNC {wide}"))
        }
    }

    fn reuse(&mut self, ty: Type) -> Option<String> {
        let matching: Vec<&(Type, String)> = self.values.iter().filter(|v| v.0 == ty).collect();
        self.random.choice(matching).map(|(_, name)| name.clone())
    }

    fn address(&mut self) -> String {
        let pointer = self.generator.pointer;
        let known = self.reuse(pointer).filter(|_| !self.one_in(4));
        let base = known.unwrap_or_else(|| match self.one_in(6) {
            true => {
                let integer = self.value(pointer.as_integers(), 1);
                self.define(pointer, format!("G_INTTOPTR {integer}"))
            }
            false => self.argument(pointer),
        });
        if self.random.bool() {
            return base;
        }
        let distance = self.pick(&[1, 2, 3, 4, 8, 16, -4]);
        let offset = match self.one_in(6) {
            true => self.value(pointer.as_integers(), 1),
            false => self.splat(pointer.as_integers(), Int::new(pointer.bits(), distance)),
        };
        self.define(pointer, format!("G_PTR_ADD {base}, {offset}"))
    }

    fn splat(&mut self, ty: Type, value: Int) -> String {
        let scalar = self.define(ty.element(), format!("G_CONSTANT i{} {value}", value.width()));
        self.repeat(ty, scalar)
    }

    fn repeat(&mut self, ty: Type, scalar: String) -> String {
        match ty.lanes() as usize {
            1 => scalar,
            lanes => self.define(ty, format!("G_BUILD_VECTOR {}", vec![scalar; lanes].join(", "))),
        }
    }

    fn constant(&mut self, ty: Type) -> String {
        if ty.is_vector() && self.one_in(4) {
            let lanes: Vec<String> = (0..ty.lanes()).map(|_| self.constant(ty.element())).collect();
            return self.define(ty, format!("G_BUILD_VECTOR {}", lanes.join(", ")));
        }
        let value = self.sampler.draw(ty.element_bits());
        self.splat(ty, value)
    }

    fn float(&mut self, ty: Type, depth: u32) -> String {
        if self.one_in(3) { self.float_constant(ty) } else { self.value(ty, depth) }
    }

    fn float_constant(&mut self, ty: Type) -> String {
        let name = ["half", "float", "double"][ty.element_bits().ilog2() as usize - 4];
        let bits = float(&mut self.random);
        let scalar = self.define(ty.element(), format!("G_FCONSTANT {name} {bits}"));
        self.repeat(ty, scalar)
    }

    /// Mostly a constant below `limit`.
    fn small(&mut self, ty: Type, limit: u32, depth: u32) -> String {
        if self.one_in(5) {
            return self.value(ty, depth);
        }
        let any = self.random.u32(..limit);
        let value = self.pick(&[any, any, 0, 1 % limit, limit / 2, limit - 1]);
        self.splat(ty, Int::new(ty.element_bits(), value.into()))
    }

    fn value(&mut self, ty: Type, depth: u32) -> String {
        let known = self.one_in(4).then(|| self.reuse(ty)).flatten();
        known.unwrap_or_else(|| match self.random.u8(..8) {
            0 if self.has_undef => self.define(ty, "G_IMPLICIT_DEF".to_owned()),
            0 | 1 => self.constant(ty),
            2 => self.argument(ty),
            _ => self.operation(ty, depth),
        })
    }

    fn operation(&mut self, ty: Type, depth: u32) -> String {
        let mut attempts = 0..if depth == 0 { 0 } else { 6 };
        let made = attempts.find_map(|_| {
            let choice = self.opcodes[self.random.usize(..self.opcodes.len())];
            // A condition is nearly always a comparison.
            let is_condition = ty.element_bits() == 1 && self.random.bool();
            self.instruction(
                ty,
                if is_condition { ("ICMP", Compare, &[]) } else { choice },
                depth - 1,
            )
        });
        made.unwrap_or_else(|| if self.one_in(3) { self.constant(ty) } else { self.argument(ty) })
    }

    fn values(&mut self, ty: Type, count: usize, depth: u32) -> Vec<String> {
        (0..count).map(|_| self.value(ty, depth)).collect()
    }

    /// `None` if the opcode cannot give this type.
    fn instruction(
        &mut self,
        ty: Type,
        (name, shape, flags): Choice,
        depth: u32,
    ) -> Option<String> {
        let (bits, condition) = (ty.element_bits(), ty.with_element_bits(1));
        let other = ty.with_element(self.scalar());
        let other = Some(other).filter(|other| ty.is_scalar() || other.element_bits() % 8 == 0)?;
        let is_whole = bits >= 8 && bits.is_power_of_two();
        let vector = Type::vector(self.pick(&[2, 4]), ty.element());
        let is_element = ty.is_scalar() && is_whole && bits <= 64;
        let both_float = is_float(ty) && is_float(other);
        let (mut name, mut results) = (name, vec![ty]);
        let operands = match shape {
            Integer(count) => self.values(ty, count, depth),
            Float(count) if is_float(ty) => (0..count).map(|_| self.float(ty, depth)).collect(),
            Division if self.one_in(4) => self.values(ty, 2, depth),
            Division => vec![self.value(ty, depth), self.constant(ty)],
            Shift(count) => {
                let amount = if ty.is_vector() || self.random.bool() { ty } else { other };
                [self.values(ty, count, depth), vec![self.small(amount, bits, depth)]].concat()
            }
            Overflow { has_carry } => {
                results = if bits == 1 { vec![other, ty] } else { vec![ty, condition] };
                let operands = self.values(results[0], 2, depth);
                [operands, self.values(condition, has_carry.into(), depth)].concat()
            }
            Widen if other.bits() < ty.bits() => self.values(other, 1, depth),
            Widen if bits > 1 => self.values(condition, 1, depth),
            Narrow if other.bits() > ty.bits() => self.values(other, 1, depth),
            FloatWiden if both_float && other.bits() < ty.bits() => vec![self.float(other, depth)],
            FloatNarrow if both_float && other.bits() > ty.bits() => vec![self.float(other, depth)],
            FromFloat if is_float(other) => vec![self.float(other, depth)],
            ToFloat if is_float(ty) => self.values(other, 1, depth),
            Compare if bits == 1 && name == "ICMP" => {
                let predicate = self.pick(&Predicate::ALL[Predicate::Eq as usize..]).name();
                [vec![format!("intpred({predicate})")], self.values(other, 2, depth)].concat()
            }
            Compare if bits == 1 && is_float(other) => {
                let predicate = self.pick(&Predicate::ALL[..Predicate::Eq as usize]).name();
                let operands = [(); 2].map(|()| self.float(other, depth));
                [&[format!("floatpred({predicate})")][..], &operands].concat()
            }
            ThreeWay if bits > 1 => self.values(other, 2, depth),
            Swap if bits.is_multiple_of(16) => self.values(ty, 1, depth),
            Field if ty.is_scalar() && matches!(bits, 32 | 64) => {
                let start = self.random.u32(..bits);
                let count = self.random.u32(1..=bits - start);
                let field = [start, count].map(|n| self.splat(ty, Int::new(bits, n.into())));
                [self.values(ty, 1, depth), field.into()].concat()
            }
            FromPointer if ty.is_scalar() => vec![self.address()],
            Clamp if is_float(ty) || !name.starts_with('F') => {
                let bound = |writer: &mut Self| match name.starts_with('F') {
                    true => writer.float_constant(ty),
                    false => writer.constant(ty),
                };
                let (value, low) = (self.value(ty, depth), bound(self));
                let opposite = name.replacen("MIN", "MAX", 1);
                vec![self.define(ty, format!("G_{opposite} {value}, {low}")), bound(self)]
            }
            InRegister if bits > 1 => {
                let any = self.random.u32(1..bits);
                vec![self.value(ty, depth), self.pick(&[any, bits / 2]).to_string()]
            }
            Select => {
                let condition = self.pick(&[condition, Type::S1]);
                [self.values(condition, 1, depth), self.values(ty, 2, depth)].concat()
            }
            Diamond => self.diamond(ty, depth),
            Load if is_whole && (name == "LOAD" || ty.is_scalar() && bits > 8) => {
                let narrow = Type::scalar(8 << self.random.u32(..(bits.ilog2() - 3).max(1)));
                let stored = if name == "LOAD" { ty } else { narrow };
                let volatile = if self.one_in(12) { "volatile " } else { "" };
                vec![format!("{} :: ({volatile}load ({stored}))", self.address())]
            }
            Bitcast if ty.is_vector() && is_whole => self.values(Type::scalar(ty.bits()), 1, depth),
            Bitcast if is_whole && bits > 8 => {
                self.values(Type::vector(2, Type::scalar(bits / 2)), 1, depth)
            }
            Gather if ty.lanes() > 2 && self.one_in(3) => {
                name = "CONCAT_VECTORS";
                self.values(ty.with_lanes(ty.lanes() / 2), 2, depth)
            }
            Gather if ty.is_vector() => {
                name = "BUILD_VECTOR";
                self.values(ty.element(), ty.lanes() as usize, depth.min(1))
            }
            Gather if is_whole && bits > 8 => self.values(Type::scalar(bits / 2), 2, depth),
            Unmerge if is_whole && ty.bits() <= 64 => {
                let halves = ty.with_lanes(2 * ty.lanes());
                let whole = if ty.is_scalar() {
                    self.pick(&[vector, Type::scalar(2 * bits)])
                } else {
                    halves
                };
                results = vec![ty; (whole.bits() / ty.bits()) as usize];
                self.values(whole, 1, depth)
            }
            Extract if is_element => vec![self.value(vector, depth), self.index(vector)],
            Insert if ty.is_vector() => {
                vec![self.value(ty, depth), self.value(ty.element(), depth), self.index(ty)]
            }
            Shuffle if ty.is_vector() => {
                let source = self.pick(&[ty, ty, vector]);
                [self.values(source, 2, depth), vec![self.mask(ty.lanes(), source.lanes())]]
                    .concat()
            }
            Reduce if is_element => self.values(vector, 1, depth),
            _ => return None,
        };
        let mut text = String::new();
        for flag in flags {
            if self.has_flags && self.one_in(3) {
                text += &format!("{flag} ");
            }
        }
        let names = self.define_all(&results, format!("{text}G_{name} {}", operands.join(", ")));
        let wanted: Vec<_> =
            names.into_iter().zip(results).filter(|result| result.1 == ty).collect();
        self.random.choice(wanted).map(|(name, _)| name)
    }

    fn index(&mut self, vector: Type) -> String {
        self.small(self.generator.lane_index, vector.lanes(), 0)
    }

    /// A regular pattern, such as a reversal or a splat, with a few lanes changed.
    fn mask(&mut self, lanes: u32, source_lanes: u32) -> String {
        let limit = 2 * source_lanes as i32;
        let (start, step) = (self.random.i32(0..limit), self.pick(&[0, 1, 1, 2, -1]));
        let start = self.pick(&[0, start]);
        let lane = |index: i32| match self.random.u8(..8) {
            0 => "undef".to_owned(),
            1 => self.random.i32(0..limit).to_string(),
            _ => (start + step * index).rem_euclid(limit).to_string(),
        };
        format!("shufflemask({})", (0..lanes as i32).map(lane).collect::<Vec<_>>().join(", "))
    }

    /// Writes two branches that meet, and returns the operands of their phi.
    fn diamond(&mut self, ty: Type, depth: u32) -> Vec<String> {
        let condition = self.value(Type::S1, depth);
        let [first, second, join] = [1, 2, 3].map(|offset| self.last_block + offset);
        self.last_block = join;
        self.line(format!("G_BRCOND {condition}, %bb.{first}"));
        self.line(format!("G_BR %bb.{second}"));
        let (dominating, mut operands) = (self.values.len(), Vec::new());
        for block in [first, second] {
            self.start(block);
            operands.push(format!("{}, %bb.{}", self.value(ty, depth), self.block));
            self.line(format!("G_BR %bb.{join}"));
            self.values.truncate(dominating);
        }
        self.start(join);
        operands
    }

    fn start(&mut self, block: usize) {
        self.body += &format!("\n  bb.{block}:\n");
        self.block = block;
    }
}
