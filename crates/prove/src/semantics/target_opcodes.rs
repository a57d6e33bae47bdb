//! The generic opcodes that targets add, known by name. One that is not here is an unknown
//! function, which limits what can be checked but never what is sound.

use rllc_mir::{Predicate, Type, op};
use smallvec::smallvec;

use super::{Argument, Evaluator, Format, Lane, Operation, Results, Value};
use crate::term::Term;

/// Which lane of the two operands, side by side, each lane of a permutation's result comes from.
fn permutation(name: &str, operation: &Operation, values: &[&Value]) -> Option<Vec<i32>> {
    let (lanes, width) = (operation.results[0].lanes(), operation.width());
    let immediate = || values.last()?[0].bits.value()?.to_u64()?.try_into().ok();
    let (stem, digits) =
        name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    let number: u32 = digits.parse().unwrap_or(0);
    let half = number.saturating_sub(1);
    let source = |lane: u32| -> Option<u32> {
        Some(match stem {
            "G_ZIP" => half * lanes / 2 + lane / 2 + lane % 2 * lanes,
            "G_UZP" => half + 2 * lane,
            "G_TRN" => half + lane - lane % 2 + lane % 2 * lanes,
            "G_REV" if number > width && lanes > 1 => lane ^ (number / width - 1),
            "G_DUPLANE" if number == width => immediate()?,
            "G_EXT" => {
                let bits = u32::checked_mul(immediate()?, 8).filter(|bits| bits % width == 0)?;
                bits / width + lane
            }
            _ => return None,
        })
    };
    (0..lanes).map(|lane| source(lane)?.try_into().ok()).collect()
}

/// One lane of the operations that work on each lane alone.
fn lane(name: &str, operation: &Operation, operands: &[Term]) -> Option<Term> {
    let width = operation.width();
    let is_signed = name.starts_with("G_S") || name.starts_with("G_AMDGPU_S");
    let fits = operands.iter().all(|operand| operand.width() == width);
    let mask = |a: Term, predicate, b| {
        Some(Format::of_width(width)?.satisfies(a, predicate, b).sext(width))
    };
    let amount = || operands.get(1).copied().or(operation.number()).map(|n| n.clamp_to(width));
    Some(match (name, operands) {
        ("G_DUP", &[a]) => a.zext(width),
        ("G_UMULL" | "G_SMULL", &[a, b]) => a.extend(width, is_signed) * b.extend(width, is_signed),
        ("G_SITOF" | "G_UITOF", &[a]) => Format::of_width(width)?.convert_integer(a, is_signed),
        ("G_VASHR", &[a, ..]) => a.sext(width).ashr(amount()?),
        ("G_VLSHR", &[a, ..]) => a.zext(width) >> amount()?,
        _ if !fits => return None,
        ("G_BSP", &[mask, a, b]) => mask & a | !mask & b,
        ("G_FCMEQ", &[a, b]) => mask(a, Predicate::FloatOeq, b)?,
        ("G_FCMGE", &[a, b]) => mask(a, Predicate::FloatOge, b)?,
        ("G_FCMGT", &[a, b]) => mask(a, Predicate::FloatOgt, b)?,
        ("G_AMDGPU_SMED3" | "G_AMDGPU_UMED3", &[a, b, c]) => a
            .maximum(b, is_signed)
            .minimum(c, is_signed)
            .maximum(a.minimum(b, is_signed), is_signed),
        ("G_AMDGPU_S_MUL_U64_U32" | "G_AMDGPU_S_MUL_I64_I32", &[a, b]) => {
            let [a, b] = [a, b].map(|x| x.zext(32).extend(width, name.ends_with("I32")));
            a * b
        }
        ("G_AMDGPU_FFBH_U32", &[a]) => {
            a.is_zero().select(a.like(-1), a.leading_zeros().zext(width))
        }
        ("G_AMDGPU_FFBL_B32", &[a]) => {
            a.is_zero().select(a.like(-1), a.trailing_zeros().zext(width))
        }
        (_, &[a]) if width == 32 => {
            let byte: u32 = name.strip_prefix("G_AMDGPU_CVT_F32_UBYTE")?.parse().ok()?;
            Format::of_width(32)?.convert_integer(a.extract(8 * byte, 8), false)
        }
        _ if width == 64 => on_words(name, operands)?.sext(64),
        _ => return None,
    })
}

/// AMDGPU's choices among floats, and when the result depends on the chip or its mode instead.
fn float_choice(name: &str, operands: &[Term]) -> Option<(Term, Term)> {
    let format = Format::of_width(operands.first()?.width())?;
    let less = |a, b| format.satisfies(a, Predicate::FloatOlt, b);
    let median = |a: Term, b: Term, c: Term| {
        let (low, high) = (less(a, b).select(a, b), less(a, b).select(b, a));
        let middle = less(c, low).select(low, less(high, c).select(high, c));
        (middle, format.is_zero(middle) | Term::any([a, b, c].map(|x| format.is_nan(x))))
    };
    let are_zeros = |a, b| format.is_zero(a) & format.is_zero(b);
    Some(match (name, operands) {
        ("G_AMDGPU_FMIN_LEGACY", &[a, b]) => (less(a, b).select(a, b), are_zeros(a, b)),
        ("G_AMDGPU_FMAX_LEGACY", &[a, b]) => (less(b, a).select(a, b), are_zeros(a, b)),
        ("G_AMDGPU_FMED3", &[a, b, c]) => median(a, b, c),
        ("G_AMDGPU_CLAMP", &[a]) => median(a.like(0), format.convert_integer(Term::TRUE, false), a),
        _ => return None,
    })
}

/// The operations where a lane of the result comes from several of an operand.
fn across_lanes(name: &str, ty: Type, values: &[&Value], index: usize) -> Option<Lane> {
    let extend = |lane: &Lane| lane.map(|x| x.extend(ty.element_bits(), name.starts_with("G_S")));
    let terms: Vec<Lane> = match (name, values) {
        ("G_UADDLP" | "G_SADDLP", [a]) => a.chunks(2).nth(index)?.iter().map(extend).collect(),
        ("G_UADDLV" | "G_SADDLV", [a]) if index == 0 => a.iter().map(extend).collect(),
        ("G_UADDLV" | "G_SADDLV", _) => Vec::new(),
        ("G_UDOT" | "G_SDOT", [sums, a, b]) => {
            let pairs = a.chunks(4).nth(index)?.iter().zip(b.chunks(4).nth(index)?);
            let products =
                pairs.map(|(a, b)| extend(a).map(|a| a * extend(b).bits).poison_if(b.poison));
            products.chain([extend(sums.get(index)?)]).collect()
        }
        ("G_AMDGPU_CVT_PK_I16_I32", _) => {
            let lane = values.get(index).filter(|_| ty.element_bits() == 16)?[0];
            let clamp = |x: Term| x.minimum(x.like(0x7fff), true).maximum(x.like(-0x8000), true);
            vec![lane.map(|x| clamp(x).zext(16))]
        }
        _ => return None,
    };
    let add = |sum: Lane, term: &Lane| sum.map(|bits| bits + term.bits).poison_if(term.poison);
    Some(terms.iter().fold(Term::zero(ty.element_bits()).into(), add))
}

/// RISC-V's operations on the low halves of their operands.
fn on_words(name: &str, operands: &[Term]) -> Option<Term> {
    let (a, b) = (operands.first()?.zext(32), operands.last()?.zext(32));
    let amount = b & b.like(31);
    let opposite = -b & b.like(31);
    Some(match name {
        "G_SLLW" => a << amount,
        "G_SRLW" => a >> amount,
        "G_SRAW" => a.ashr(amount),
        "G_ROLW" => a << amount | a >> opposite,
        "G_RORW" => a >> amount | a << opposite,
        "G_DIVW" => b.is_zero().select(a.like(-1), a.sdiv(b)),
        "G_DIVUW" => a.udiv(b),
        "G_REMUW" => a.urem(b),
        "G_CLZW" => a.leading_zeros().zext(32),
        "G_CTZW" => a.trailing_zeros().zext(32),
        _ => return None,
    })
}

impl Evaluator {
    /// As [`evaluate`](Self::evaluate), for the target's opcode of this name.
    pub fn evaluate_by_name(&mut self, name: &str, operation: &Operation) -> Option<Results> {
        let &[ty] = operation.results else { return None };
        let values: Vec<&Value> = operation.values().collect();
        if let Some(mask) = permutation(name, operation, &values) {
            let vectors = values.iter().filter(|value| value[0].bits.width() == ty.element_bits());
            let vectors = vectors.take(2).map(|&value| Argument::Value(value.clone()));
            let arguments: &Vec<_> = &vectors.chain([Argument::Mask(mask)]).collect();
            return self.evaluate(&Operation {
                opcode: op::G_SHUFFLE_VECTOR,
                arguments,
                ..*operation
            });
        }
        let count = ty.lanes() as usize;
        let one_lane = |index: usize| {
            if let Some(lane) = across_lanes(name, ty, &values, index) {
                return Some(lane);
            }
            let fits = |value: &&&Value| value.len() == 1 || value.len() == count;
            let lanes: Vec<Lane> =
                values.iter().filter(fits).map(|value| value.lane(index)).collect();
            let bits: Vec<Term> = lanes.iter().map(|lane| lane.bits).collect();
            let poison = Term::any(lanes.iter().map(|lane| lane.poison));
            let agree = || bits.iter().all(|bits| bits.width() == ty.element_bits());
            let bits = match agree().then(|| float_choice(name, &bits)).flatten() {
                _ if lanes.len() != values.len() => return None,
                Some((chosen, is_open)) => {
                    is_open.select(self.opaque(name, &bits, chosen.width()), chosen)
                }
                None => lane(name, operation, &bits)?,
            };
            Some(Lane { bits, poison })
        };
        Some(smallvec![(0..count).map(one_lane).collect::<Option<Value>>()?])
    }
}
