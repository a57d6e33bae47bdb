//! The types at which an arm is tried: a fixed set, and those that the arm mentions.

use indexmap::IndexSet;
use rllc_mir::{Opcode, Type, op};
use rllc_rules::table::{Expr, ExprId, Slot, Step};
use rllc_rules::{Binary, CheckedArm, Kind, Unary};
use rustc_hash::FxHashMap;

use super::{RuleBook, RuleTarget};

const USUAL_WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];
const RARE_WIDTHS: [u32; 3] = [3, 24, 128];
const LANE_COUNTS: [u32; 5] = [2, 3, 4, 8, 16];

/// A larger number in an arm is not taken for a width, or for a count of lanes.
const MAX_WIDTH: i64 = 1100;
const MAX_LANES: i64 = 130;
/// Of a vector that stands beside another type, unless its lanes are mentioned.
const MAX_NEIGHBOUR_BITS: u32 = 256;

/// What a number in an arm is compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Measure {
    Width,
    Lanes,
    Size,
    AddressSpace,
    Constant,
}

/// What one arm is tried at.
#[derive(Clone, PartialEq, Eq, Default)]
pub struct Grid {
    pub pointers: IndexSet<Type>,
    pub named: IndexSet<Type>,
    pub widths: IndexSet<u32>,
    /// The widths that it tests for equality.
    pub exact_widths: IndexSet<u32>,
    lanes: IndexSet<u32>,
    sizes: IndexSet<u32>,
    /// Whether an instruction in it takes vectors apart or builds them.
    moves_lanes: bool,
}

struct Scanner<'a> {
    book: &'a RuleBook<'a>,
    target: &'a RuleTarget<'a>,
    grid: Grid,
    /// For each slot, the numbers and measures that went into it.
    slots: FxHashMap<Slot, Parts>,
}

#[derive(Clone, Default)]
struct Parts {
    numbers: Vec<i64>,
    measures: Vec<Measure>,
}

fn moves_lanes(opcode: Opcode) -> bool {
    let reductions = op::G_VECREDUCE_SEQ_FADD.0..=op::G_VECREDUCE_UMIN.0;
    reductions.contains(&opcode.0)
        || matches!(
            opcode,
            op::G_EXTRACT_VECTOR_ELT
                | op::G_INSERT_VECTOR_ELT
                | op::G_SHUFFLE_VECTOR
                | op::G_BUILD_VECTOR
                | op::G_BUILD_VECTOR_TRUNC
                | op::G_CONCAT_VECTORS
                | op::G_UNMERGE_VALUES
        )
}

impl Scanner<'_> {
    fn step(&mut self, step: Step) {
        match step {
            Step::Type { ty, .. } => _ = self.grid.named.insert(Type::from_raw(ty)),
            Step::Count { count, .. } if count > 3 => {
                self.add(Measure::Lanes, i64::from(count) - 1)
            }
            Step::Is { value, word } => self.compare(Binary::Equal, value, Expr::Word(word)),
            Step::Check(condition) => _ = self.parts(self.book.program.expr(condition)),
            Step::Bind { slot, value } => {
                let parts = self.parts(self.book.program.expr(value));
                self.slots.insert(slot, parts);
            }
            Step::Call { slot, function, args } => {
                let parts = self.parts(Expr::Call(function, args));
                self.slots.insert(slot, parts);
            }
            _ => {}
        }
    }

    /// What goes into the value of an expression. The comparisons within it are noted.
    fn parts(&mut self, expr: Expr) -> Parts {
        use Binary::*;
        let only = |measure| Parts { numbers: Vec::new(), measures: vec![measure] };
        let program = &self.book.program;
        let (mut parts, below) = match expr {
            Expr::Word(number) => (Parts { numbers: vec![number], measures: Vec::new() }, vec![]),
            Expr::Slot(slot) => (self.slots.get(&slot).cloned().unwrap_or_default(), vec![]),
            Expr::Unwrap(Kind::Int, _) => (only(Measure::Constant), vec![]),
            Expr::Binary(operator @ (Equal | NotEqual), left, right)
            | Expr::Binary(
                operator @ (Less | LessOrEqual | Greater | GreaterOrEqual),
                left,
                right,
            ) => {
                self.compare(operator, left, program.expr(right));
                return Parts::default();
            }
            Expr::Unary(Unary::Not | Unary::Exists, operand) => {
                self.parts(program.expr(operand));
                return Parts::default();
            }
            Expr::Unary(_, operand) => (Parts::default(), vec![operand]),
            Expr::Binary(_, left, right) => (Parts::default(), vec![left, right]),
            Expr::If(condition, yes, no) => (Parts::default(), vec![condition, yes, no]),
            Expr::Call(function, args) => return self.call(function, program.list(args)),
            _ => return Parts::default(),
        };
        for part in below {
            parts.absorb(self.parts(program.expr(part)));
        }
        parts
    }

    fn call(&mut self, function: u16, args: &[ExprId]) -> Parts {
        let declared = &self.book.externs[usize::from(function)];
        let args: Vec<Expr> = args.iter().map(|&arg| self.book.program.expr(arg)).collect();
        let mut parts = Parts::default();
        for (&arg, &kind) in args.iter().zip(&declared.parameters) {
            let inner = self.parts(arg);
            match kind {
                Kind::Type => self.name_types(&inner.numbers),
                Kind::Int | Kind::Bits => parts.absorb(inner),
                _ => {}
            }
        }
        let words =
            args.iter().map(|arg| if let Expr::Word(word) = *arg { Some(word) } else { None });
        if declared.results == [Kind::Type] {
            let known =
                words.collect::<Option<Vec<_>>>().filter(|_| self.book.is_evaluated(function));
            self.name_types(&Vec::from_iter(
                known.and_then(|words| (self.target.call)(function, &words)),
            ));
            parts.numbers.iter().for_each(|&number| self.add_exact(number));
            return Parts::default();
        }
        parts.measures.extend(match (declared.name.as_str(), declared.results[0]) {
            ("width", _) => Some(Measure::Width),
            ("lanes" | "operand_count", _) => Some(Measure::Lanes),
            ("size", _) => Some(Measure::Size),
            ("address_space", _) => Some(Measure::AddressSpace),
            (_, Kind::Int | Kind::Bits) => Some(Measure::Constant),
            _ => return Parts::default(),
        });
        parts
    }

    /// Other words, such as opcodes, are too small to be taken for types.
    fn name_types(&mut self, words: &[i64]) {
        let types = words.iter().map(|&word| Type::from_raw(word as u64));
        let is_rebuilt = |ty: &Type| {
            let element = match ty.has_pointers() {
                true => Type::pointer(ty.address_space(), ty.element_bits()),
                false => Type::scalar(ty.element_bits()),
            };
            Type::vector(ty.lanes(), element) == *ty
        };
        self.grid
            .named
            .extend(types.filter(|&ty| crate::semantics::is_modelled(ty)).filter(is_rebuilt));
    }

    fn compare(&mut self, operator: Binary, left: ExprId, right: Expr) {
        let left = self.book.program.expr(left);
        let (mut parts, other) = (self.parts(left), self.parts(right));
        let is_direct = parts.numbers.is_empty() && matches!(right, Expr::Word(_));
        parts.absorb(other);
        if parts.measures.is_empty() {
            return self.name_types(&parts.numbers);
        }
        // The numbers on both sides of each bound.
        let offsets: &[i64] = match operator {
            Binary::Equal if is_direct => &[0],
            Binary::Less | Binary::GreaterOrEqual if is_direct => &[-1, 0],
            Binary::LessOrEqual | Binary::Greater if is_direct => &[0, 1],
            _ => &[-1, 0, 1],
        };
        for (&measure, &number) in
            parts.measures.iter().flat_map(|m| parts.numbers.iter().map(move |n| (m, n)))
        {
            offsets.iter().for_each(|&offset| self.add(measure, number.saturating_add(offset)));
            if measure == Measure::Width && operator == Binary::Equal && is_direct {
                self.add_exact(number);
            }
        }
    }

    fn add_exact(&mut self, width: i64) {
        self.add(Measure::Width, width);
        self.grid.exact_widths.extend((1..=MAX_WIDTH).contains(&width).then_some(width as u32));
    }

    fn add(&mut self, measure: Measure, number: i64) {
        let within = |limit| (1..=limit).contains(&number).then_some(number as u32);
        match measure {
            Measure::Width => self.grid.widths.extend(within(MAX_WIDTH)),
            Measure::Lanes => self.grid.lanes.extend(within(MAX_LANES).filter(|&lanes| lanes > 1)),
            Measure::Size => self.grid.sizes.extend(within(MAX_WIDTH)),
            Measure::AddressSpace => {
                let space = u32::try_from(number).ok().filter(|&space| space < 1 << 16);
                self.grid.pointers.extend(space.map(|space| self.target.pointer(space)));
            }
            // As an amount or an index, it is in range from the next size on.
            Measure::Constant if number > 2 => {
                self.add(Measure::Width, number.saturating_add(1));
                if self.grid.moves_lanes {
                    self.add(Measure::Lanes, number.saturating_add(1));
                }
            }
            Measure::Constant => {}
        }
    }
}

impl Parts {
    fn absorb(&mut self, other: Parts) {
        self.numbers.extend(other.numbers);
        self.measures.extend(other.measures);
        self.numbers.sort_unstable();
        self.numbers.dedup();
        self.measures.dedup();
    }
}

impl Grid {
    pub fn new(book: &RuleBook<'_>, target: &RuleTarget<'_>, arm: &CheckedArm) -> Grid {
        let is_mover = |&(step, _): &(Step, _)| matches!(step, Step::Def { opcode, .. } if moves_lanes(Opcode(opcode)));
        let moves_lanes = moves_lanes(arm.root) || arm.steps.iter().any(is_mover);
        let grid = Grid { pointers: target.pointers(), moves_lanes, ..Grid::default() };
        let mut scanner = Scanner { book, target, grid, slots: FxHashMap::default() };
        scanner.grid.named.extend(target.extra_types);
        arm.steps.iter().for_each(|&(step, _)| scanner.step(step));
        let mut grid = scanner.grid;
        grid.pointers
            .extend(grid.named.iter().filter(|ty| ty.has_pointers()).map(|ty| ty.element()));
        grid
    }

    /// Lists of types for the root. Of each, the first at which the arm applies is checked.
    pub fn roots(&self) -> Vec<Vec<Type>> {
        let vectors = |width| LANE_COUNTS.map(|lanes| Type::vector(lanes, Type::scalar(width)));
        let of_lanes = |lanes: u32| {
            let first = [if lanes == 2 { 16 } else { 8 }].into_iter().chain([16, 32, 64, 8, 1]);
            let widths = first.chain(self.widths.iter().copied());
            widths.map(|width| Type::vector(lanes, Type::scalar(width))).collect()
        };
        let mut roots = Vec::from(USUAL_WIDTHS.map(|width| vec![Type::scalar(width)]));
        roots.push([16, 32, 64].map(|width| Type::vector(2, Type::scalar(width))).into());
        roots.extend(self.pointers.iter().chain(&self.named).map(|&ty| vec![ty]));
        roots.extend(RARE_WIDTHS.map(|width| vec![Type::scalar(width)]));
        roots.extend(self.widths.iter().map(|&w| [&[Type::scalar(w)], &vectors(w)[..]].concat()));
        roots.extend(self.exact_widths.iter().map(|&width| vectors(width).into()));
        roots.extend(self.sizes.iter().flat_map(|&size| of_size(size)).map(|ty| vec![ty]));
        let lanes = LANE_COUNTS.into_iter().filter(|&lanes| lanes != 4 || self.moves_lanes);
        roots.extend(lanes.chain(self.lanes.iter().copied()).map(of_lanes));
        roots.push(vec![Type::vector(2, self.pointers[0])]);
        roots
    }

    /// The types for the root of a `select` rule, of which the legal ones are checked.
    pub fn register_types(&self) -> IndexSet<Type> {
        let usual = [1, 8, 16, 32, 64, 128].into_iter().flat_map(of_size);
        let pointers = self.pointers.iter().flat_map(|&ty| [ty, Type::vector(2, ty)]);
        usual.chain(pointers).chain(self.named.iter().copied()).collect()
    }

    /// Legal code has its conditions and amounts in words.
    pub fn with_words(mut self) -> Grid {
        self.exact_widths.extend([32, 64]);
        self
    }

    /// For an arm that applies at none of the [roots](Self::roots).
    pub fn last_resorts(&self) -> Vec<Type> {
        let doubled = self.widths.iter().chain(&self.sizes).flat_map(|&bits| [2 * bits, bits / 2]);
        let sizes = [32, 64, 128, 256].into_iter().chain(doubled).filter(|&size| size > 0);
        sizes.flat_map(of_size).collect()
    }

    /// The types that may stand beside `ty` in an instruction.
    pub fn neighbours(&self, ty: Type) -> IndexSet<Type> {
        let own = ty.element_bits();
        let widths = match ty.lanes() {
            1 => [&USUAL_WIDTHS[..], &RARE_WIDTHS].concat(),
            2..=4 => USUAL_WIDTHS.into(),
            _ => vec![1, own.div_ceil(2), 2 * own, 4 * own],
        };
        let widths = widths.into_iter().chain(self.widths.iter().copied());
        let mut elements: IndexSet<Type> = widths.map(Type::scalar).collect();
        elements.extend(self.pointers.iter().copied().chain([ty.element()]));
        let mut types: IndexSet<Type> =
            elements.iter().map(|&e| Type::vector(ty.lanes(), e)).collect();
        types.extend(&elements);
        let lanes = LANE_COUNTS.into_iter().map(|lanes| (lanes, false));
        for (lanes, is_mentioned) in lanes.chain(self.lanes.iter().map(|&lanes| (lanes, true))) {
            let vectors = elements.iter().map(|&element| Type::vector(lanes, element));
            types.extend(vectors.filter(|v| is_mentioned || v.bits() <= MAX_NEIGHBOUR_BITS));
        }
        types.extend(self.sizes.iter().copied().chain([ty.bits()]).flat_map(of_size));
        types.extend(&self.named);
        types.retain(|&other| crate::semantics::is_modelled(other));
        types
    }

    /// How many parts a value is cut into.
    pub fn part_counts(&self) -> IndexSet<u32> {
        LANE_COUNTS.into_iter().chain(self.lanes.iter().copied()).collect()
    }
}

/// The scalar and the usual vectors with this many bits.
fn of_size(size: u32) -> impl Iterator<Item = Type> {
    let widths = [size, 8, 16, 32, 64].into_iter().filter(move |&width| size.is_multiple_of(width));
    widths
        .map(move |width| Type::vector(size / width, Type::scalar(width)))
        .filter(|ty| ty.lanes() <= 32)
}
