//! What the generic opcodes compute. docs/proving.md states the choices made here.
//!
//! There is one definition, on [terms](crate::term). With inputs that are constants it is the
//! interpreter; with inputs that are unknown it builds the formula for the solver.

mod float;
mod instruction;
mod integer;
mod soft_float;
mod target_opcodes;
mod typing;
mod value;
mod vector;

use std::hash::{BuildHasher, Hash};

use rllc_mir::{InstFlags, Opcode, Predicate, Type, op};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::term::{Choice, Model, Op, Origin, Substitution, Term, Unknown};
pub use float::{APPROXIMATE, breaks_promise, may_give_instead};
pub use instruction::{
    Given, Outcome, Processor, Stored, execute, operand_width, spell_features, subregister_place,
};
pub use rllc_mir::is_float_operand;
pub use soft_float::Format;
pub use target_opcodes::{has_meaning_at, next_type};
pub use typing::{is_modelled, is_well_typed, relaxed};
pub use value::{Lane, Value};

/// A value of the source with more undefs than this keeps them for all its uses.
const MAX_SOURCE_UNDEFS: usize = 16;

/// Starts the names of the inputs that stand for choices.
pub const DRAWN: &str = "drawn";

/// What differs between targets.
#[derive(Clone, Copy, Default, Debug)]
pub struct Conventions {
    /// Whether true, in a vector lane of more than one bit, is all ones rather than one.
    pub vector_true_is_all_ones: bool,
    pub is_big_endian: bool,
    /// Whether float arithmetic is known only by its symmetries. That suits proofs, not refutations.
    pub sketches_floats: bool,
    pub target_opcodes: Option<&'static rllc_rules::Semantics>,
    /// The fast-math flags that every float operation is taken to have.
    pub float_flags: InstFlags,
}

/// The flags of an instruction. In a rule, some are not known.
#[derive(Clone, Default)]
pub struct Flags {
    pub set: InstFlags,
    pub conditional: Vec<(InstFlags, Term)>,
}

impl Flags {
    /// Whether one of `flags` is set.
    pub fn has(&self, flags: InstFlags) -> Term {
        let conditions = self.conditional.iter().filter(|(flag, _)| flags.intersects(*flag));
        Term::from(self.set.intersects(flags)) | Term::any(conditions.map(|&(_, holds)| holds))
    }
}

#[derive(Clone)]
pub enum Argument {
    Value(Value),
    /// An immediate, or the bits of a constant.
    Number(Term),
    Predicate(Predicate),
    Mask(Vec<i32>),
}

/// An instruction without its place in a function.
pub struct Operation<'a> {
    pub opcode: Opcode,
    pub flags: &'a Flags,
    pub results: &'a [Type],
    pub arguments: &'a [Argument],
}

impl Operation<'_> {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Value(value) => Some(value),
            _ => None,
        })
    }

    fn number(&self) -> Option<Term> {
        self.arguments.iter().find_map(|argument| match argument {
            Argument::Number(number) => Some(*number),
            _ => None,
        })
    }

    fn predicate(&self) -> Option<Predicate> {
        match self.arguments.first()? {
            Argument::Predicate(predicate) => Some(*predicate),
            _ => None,
        }
    }

    /// The width of a lane of the first result.
    fn width(&self) -> u32 {
        self.results[0].element_bits()
    }
}

pub type Results = SmallVec<[Value; 2]>;

/// One lane of each result.
type Lanes = SmallVec<[Lane; 2]>;

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Evaluates the source, and then the target, on the same inputs.
pub struct Evaluator {
    pub conventions: Conventions,
    /// The inputs of a concrete run. Without them, inputs stay unknown.
    pub inputs: Option<Model>,
    /// When the current instruction runs.
    pub reached: Term,
    /// When this side has had undefined behaviour.
    pub undefined: Term,
    /// The sides whose choices a concrete run draws with its inputs, rather than leaving them open.
    pub drawn_choices: Choice,
    side: Choice,
    /// Names the current instruction in the same way on both sides, where that is possible.
    place: u64,
    choices_made: FxHashMap<u64, u32>,
    /// Floats whose NaN has an open payload, and the same with a fixed one.
    plain_floats: Substitution,
    /// The NaN of each of the target's operations: a processor that repeats one gives the same.
    target_nans: FxHashMap<u64, Term>,
    /// The choices that the target has made.
    target_choices: FxHashSet<Term>,
    /// Whether the source runs second, and chooses as the target has.
    is_mirroring: bool,
    epoch: u32,
}

impl Evaluator {
    pub fn new(conventions: Conventions, inputs: Option<Model>) -> Evaluator {
        Evaluator {
            conventions,
            inputs,
            reached: Term::TRUE,
            undefined: Term::FALSE,
            drawn_choices: Choice::empty(),
            side: Choice::SOURCE,
            place: 0,
            choices_made: FxHashMap::default(),
            plain_floats: Substitution::default(),
            target_nans: FxHashMap::default(),
            target_choices: FxHashSet::default(),
            is_mirroring: false,
            epoch: 0,
        }
    }

    /// Ends the source, and returns when it has undefined behaviour.
    pub fn start_target(&mut self) -> Term {
        self.start(Choice::TARGET)
    }

    /// Ends a target that ran first, and returns when it has undefined behaviour.
    ///
    /// The source then makes the choice that the target made in the same place. Where there is
    /// none it keeps the freedom of an undef, and gives up that of any other choice.
    pub fn start_mirroring_source(&mut self) -> Term {
        self.is_mirroring = true;
        self.start(Choice::SOURCE)
    }

    /// How many loop headers this side has passed.
    pub fn epoch(&self) -> u32 {
        self.epoch
    }

    /// A choice that is made once must not mirror one that is made on each trip.
    pub fn pass_loop_header(&mut self) {
        self.epoch += 1;
    }

    fn start(&mut self, side: Choice) -> Term {
        (self.side, self.epoch) = (side, 0);
        self.reached = Term::TRUE;
        self.choices_made.clear();
        std::mem::replace(&mut self.undefined, Term::FALSE)
    }

    pub fn is_source(&self) -> bool {
        self.side == Choice::SOURCE
    }

    pub fn move_to(&mut self, place: impl Hash) {
        self.place = hash(place);
    }

    pub fn undefined_if(&mut self, condition: Term) {
        self.undefined |= self.reached & condition;
    }

    /// An input, or a function of the outside world, which both sides see alike.
    pub fn input(&mut self, name: &str, arguments: &[Term], width: u32) -> Term {
        let values = arguments.iter().map(|argument| argument.value()).collect();
        match (&mut self.inputs, values) {
            (Some(inputs), Some(arguments)) => {
                inputs.unknown(Unknown { name: name.into(), arguments, width }).into()
            }
            _ => Term::apply(name, arguments, width),
        }
    }

    /// The result of an operation whose meaning is not known. A proof may use that it is a
    /// function. A concrete run gives it whatever value suits the rewrite, so that no refutation
    /// rests on it.
    pub fn opaque(&mut self, name: &str, arguments: &[Term], width: u32) -> Term {
        if self.inputs.is_none() || self.drawn_choices.contains(Choice::SOURCE) {
            return self.input(&format!("{DRAWN} {name}"), arguments, width);
        }
        self.variable(Choice::SOURCE, hash((self.side, self.place)), width)
    }

    fn next_place(&mut self, place: u64) -> u64 {
        let place = hash((place, self.epoch));
        let count = self.choices_made.entry(place).or_default();
        *count += 1;
        hash((place, *count))
    }

    fn variable(&mut self, kind: Choice, place: u64, width: u32) -> Term {
        let place = self.next_place(place);
        match self.drawn_choices.intersects(kind) {
            true => self.input(DRAWN, &[Term::int(64, place as i64)], width),
            false => self.choice(kind, place.into(), width),
        }
    }

    fn choice(&mut self, kind: Choice, origin: Origin, width: u32) -> Term {
        let own = Term::variable(kind, origin, width);
        if !self.is_mirroring {
            self.target_choices.extend(kind.contains(Choice::TARGET).then_some(own));
            return own;
        }
        let [fixed, undef] = [Choice::TARGET, Choice::TARGET | Choice::UNDEF]
            .map(|kind| Term::variable(kind, origin, width));
        match kind.contains(Choice::UNDEF) {
            true => [fixed, undef]
                .into_iter()
                .find(|at| self.target_choices.contains(at))
                .unwrap_or(own),
            false => fixed,
        }
    }

    /// Any value, the same at each use.
    pub fn choose(&mut self, width: u32) -> Term {
        self.variable(self.side, self.place, width)
    }

    pub fn undef(&mut self, width: u32) -> Term {
        self.variable(self.side | Choice::UNDEF, self.place, width)
    }

    /// Bits that a rewrite may take for undef where it finds them, and for one value where it
    /// makes them, as they are in a register.
    fn unspecified(&mut self, width: u32) -> Term {
        if self.is_source() { self.undef(width) } else { self.choose(width) }
    }

    /// `bits` with arbitrary bits above them.
    pub fn any_extend(&mut self, bits: Term, width: u32) -> Term {
        match width.saturating_sub(bits.width()) {
            0 => bits.zext(width),
            extra => self.unspecified(extra).concat(bits),
        }
    }

    /// `value` as a further use sees it: each undef that went into it is chosen again.
    pub fn use_again(&mut self, value: &Value) -> Value {
        // The undefs can double with each instruction. Less freedom for the source keeps proofs sound.
        let is_vast = |lane: &Lane| lane.bits.variables(Choice::UNDEF).len() > MAX_SOURCE_UNDEFS;
        let has_undef = |lane: &Lane| {
            lane.bits.depends_on(Choice::UNDEF) || lane.poison.depends_on(Choice::UNDEF)
        };
        if !value.iter().any(has_undef) || self.is_source() && value.iter().any(is_vast) {
            return value.clone();
        }
        self.replace_undefs(value, Choice::UNDEF)
    }

    /// Puts new choices of this kind in place of the undefs in `value`.
    fn replace_undefs(&mut self, value: &Value, kind: Choice) -> Value {
        let mut substitution = Substitution::default();
        let mut replace = |term: Term| {
            for undef in term.variables(Choice::UNDEF) {
                if let Op::Variable { origin, .. } = undef.op() {
                    substitution.entry(undef).or_insert_with(|| {
                        let origin = Origin { place: self.next_place(self.place), ..origin };
                        self.choice(self.side | kind, origin, undef.width())
                    });
                }
            }
            term.substitute(Choice::UNDEF, &substitution)
        };
        value.iter().map(|l| Lane { bits: replace(l.bits), poison: replace(l.poison) }).collect()
    }

    /// Plain bits for what one use sees of `value`, as a machine instruction reads it. The choices
    /// keep the places of their undefs, so that the other side can follow them.
    pub fn settle(&mut self, value: &Value) -> Value {
        let settle = |lane: &Lane| {
            let mut substitution = Substitution::default();
            for undef in lane.bits.variables(Choice::UNDEF) {
                if let Op::Variable { origin, .. } = undef.op() {
                    substitution.insert(undef, self.choice(self.side, origin, undef.width()));
                }
            }
            let bits = lane.bits.substitute(Choice::UNDEF, &substitution);
            match lane.poison {
                Term::FALSE => bits,
                _ => self.freeze(&Value::scalar(Lane { bits, ..*lane }))[0].bits,
            }
        };
        value.iter().map(settle).collect()
    }

    /// `value` with one arbitrary choice for its undefs, and for each lane that is poison.
    pub fn freeze(&mut self, value: &Value) -> Value {
        let settle = |evaluator: &mut Evaluator, lane: &Lane| match lane.poison {
            Term::FALSE => lane.bits,
            poison => poison.select(evaluator.choose(lane.bits.width()), lane.bits),
        };
        self.replace_undefs(value, Choice::empty()).iter().map(|lane| settle(self, lane)).collect()
    }

    /// A truth value as a lane of type `ty`.
    pub fn boolean(&self, holds: Term, ty: Type) -> Term {
        holds.extend(ty.element_bits(), ty.is_vector() && self.conventions.vector_true_is_all_ones)
    }

    /// The truth of a condition; poison if its bits are neither false nor true.
    pub fn condition(&self, lane: Lane, in_vector: bool) -> Lane {
        let signed = in_vector && self.conventions.vector_true_is_all_ones;
        lane.poison_if(!lane.bits.fits(1, signed)).map(|bits| bits.bit(0))
    }

    /// The results of an operation that does not touch memory or control flow, and whose types
    /// are [right](is_well_typed). `None` if it has no meaning here.
    pub fn evaluate(&mut self, operation: &Operation) -> Option<Results> {
        let ty = *operation.results.first()?;
        let values: SmallVec<[&Value; 3]> = operation.values().collect();
        let result = match (operation.opcode, &values[..]) {
            (op::G_IMPLICIT_DEF | op::IMPLICIT_DEF, _) => {
                (0..ty.lanes()).map(|_| self.undef(ty.element_bits())).collect()
            }
            (op::G_CONSTANT | op::G_FCONSTANT, _) => {
                Value::splat(ty, operation.number()?.sext(ty.element_bits()))
            }
            (op::G_VSCALE, _) => {
                // No target's is near 2^16.
                let vscale = self.input("vscale - 1", &[], 15).zext(16) + Term::int(16, 1);
                Value::scalar(vscale.zext(ty.bits()) * operation.number()?.sext(ty.bits()))
            }
            (op::G_FREEZE, [value]) => self.freeze(value),
            (op::G_SELECT, [condition, a, b]) => (0..a.len())
                .map(|index| {
                    let choice = self.condition(condition.lane(index), condition.len() > 1);
                    let chosen = Lane::select(choice.bits, a[index], b[index]);
                    self.float_result(operation, chosen.bits)
                        .poison_if(choice.poison | chosen.poison)
                })
                .collect(),
            _ => {
                let rearranged = self.rearrange(operation, &values);
                return rearranged.or_else(|| self.lane_by_lane(operation, &values));
            }
        };
        Some(smallvec![result])
    }

    /// The operations that work on each lane alone, and pass poison on.
    fn lane_by_lane(&mut self, operation: &Operation, values: &[&Value]) -> Option<Results> {
        let count = operation.results[0].lanes() as usize;
        if values.iter().any(|value| value.len() != count && value.len() != 1) {
            return None;
        }
        let mut results: Results = smallvec![Value(SmallVec::new()); operation.results.len()];
        for index in 0..count {
            let operands: SmallVec<[Lane; 3]> = values.iter().map(|v| v.lane(index)).collect();
            let poison = Term::any(operands.iter().map(|lane| lane.poison));
            let lanes = self.lane(operation, &operands)?;
            for (result, lane) in results.iter_mut().zip(lanes) {
                result.0.push(lane.poison_if(poison));
            }
        }
        Some(results)
    }

    fn lane(&mut self, operation: &Operation, operands: &[Lane]) -> Option<Lanes> {
        let bits: SmallVec<[Term; 3]> = operands.iter().map(|lane| lane.bits).collect();
        self.division(operation, operands)
            .or_else(|| self.with_overflow(operation, &bits))
            .or_else(|| Some(smallvec![self.integer(operation, &bits)?]))
            .or_else(|| Some(smallvec![self.float(operation, &bits)?]))
    }
}
