//! The operations that move bits between lanes and registers, and the reductions.

use rllc_mir::{Opcode, op};
use smallvec::smallvec;

use super::{Argument, Evaluator, Format, Lane, Operation, Results, Value};
use crate::term::Term;

/// The operation that a reduction repeats.
fn reduced_operation(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        op::G_VECREDUCE_ADD => op::G_ADD,
        op::G_VECREDUCE_MUL => op::G_MUL,
        op::G_VECREDUCE_AND => op::G_AND,
        op::G_VECREDUCE_OR => op::G_OR,
        op::G_VECREDUCE_XOR => op::G_XOR,
        op::G_VECREDUCE_SMAX => op::G_SMAX,
        op::G_VECREDUCE_SMIN => op::G_SMIN,
        op::G_VECREDUCE_UMAX => op::G_UMAX,
        op::G_VECREDUCE_UMIN => op::G_UMIN,
        op::G_VECREDUCE_FMAX => op::G_FMAXNUM,
        op::G_VECREDUCE_FMIN => op::G_FMINNUM,
        op::G_VECREDUCE_FMAXIMUM => op::G_FMAXIMUM,
        op::G_VECREDUCE_FMINIMUM => op::G_FMINIMUM,
        op::G_VECREDUCE_SEQ_FADD => op::G_FADD,
        op::G_VECREDUCE_SEQ_FMUL => op::G_FMUL,
        _ => return None,
    })
}

fn is_index(index: Lane, position: usize) -> Term {
    let wide = index.bits.zext(index.bits.width().max(32));
    wide.equals(wide.like(position as i64))
}

impl Evaluator {
    pub(super) fn rearrange(
        &mut self,
        operation: &Operation,
        values: &[&Value],
    ) -> Option<Results> {
        let (ty, width) = (operation.results[0], operation.width());
        let all_lanes = || values.iter().flat_map(|value| value.iter().copied());
        let offset = || operation.number()?.value()?.to_u64()?.try_into().ok();
        let out_of_range =
            |index: Lane, vector: &Value| index.poison | !index.bits.is_below(vector.len() as u32);
        let result = match (operation.opcode, values) {
            (op::COPY, [value]) => Value::cut(value, 0, ty),
            (op::G_BITCAST, [value]) => {
                let reverse = self.conventions.is_big_endian;
                Value::cut(&Value::clone(value).reversed_if(reverse), 0, ty).reversed_if(reverse)
            }
            (op::G_MERGE_VALUES | op::G_CONCAT_VECTORS, _) => {
                Value::cut(&all_lanes().collect::<Value>(), 0, ty)
            }
            (op::G_BUILD_VECTOR | op::G_BUILD_VECTOR_TRUNC, _) => {
                all_lanes().map(|lane| lane.map(|bits| bits.zext(width))).collect()
            }
            (op::G_SPLAT_VECTOR, [value]) => {
                Value::splat(ty, value[0].map(|bits| bits.zext(width)))
            }
            (op::G_UNMERGE_VALUES, [value]) => {
                let count = operation.results.len() as u32;
                return Some((0..count).map(|at| Value::cut(value, at * ty.bits(), ty)).collect());
            }
            (op::G_EXTRACT | op::G_EXTRACT_SUBVECTOR, [value]) => {
                let unit = if operation.opcode == op::G_EXTRACT { 1 } else { width };
                let start = unit.checked_mul(offset()?)?;
                (start.checked_add(ty.bits())? <= Lane::total_width(value))
                    .then(|| Value::cut(value, start, ty))?
            }
            (op::G_INSERT | op::G_INSERT_SUBVECTOR, [value, field]) => {
                let unit = if operation.opcode == op::G_INSERT { 1 } else { width };
                insert(value, field, unit.checked_mul(offset()?)?, ty)?
            }
            (op::G_EXTRACT_VECTOR_ELT, [vector, index]) => {
                let pick = |rest, (at, &lane)| Lane::select(is_index(index[0], at), lane, rest);
                let lane = vector.iter().enumerate().skip(1).fold(vector[0], pick);
                let lane = lane.map(|bits| self.any_extend(bits, width));
                Value::scalar(lane.poison_if(out_of_range(index[0], vector)))
            }
            (op::G_INSERT_VECTOR_ELT, [vector, element, index]) => {
                let element = element[0].map(|bits| bits.zext(width));
                let poison = out_of_range(index[0], vector);
                let place = |(at, &old)| Lane::select(is_index(index[0], at), element, old);
                vector.iter().enumerate().map(place).map(|lane| lane.poison_if(poison)).collect()
            }
            (op::G_VECTOR_COMPRESS, [vector, mask, rest]) => {
                let (mut lanes, mut count) = (Value::clone(rest), Term::zero(32));
                let mask: Value = mask.iter().map(|&lane| self.condition(lane, true)).collect();
                for (&lane, is_kept) in vector.iter().zip(mask.iter().map(|lane| lane.bits)) {
                    for (at, old) in lanes.0.iter_mut().enumerate() {
                        *old = Lane::select(is_kept & is_index(count.into(), at), lane, *old);
                    }
                    count = count + is_kept.zext(32);
                }
                let poison = Term::any(mask.iter().map(|lane| lane.poison));
                lanes.iter().map(|lane| lane.poison_if(poison)).collect()
            }
            (op::G_SHUFFLE_VECTOR, _) => {
                let Argument::Mask(mask) = operation.arguments.last()? else { return None };
                let lanes: Value = all_lanes().collect();
                let mut is_used = vec![false; lanes.len()];
                let pick =
                    |&index: &i32| match usize::try_from(index).ok().filter(|&at| at < lanes.len())
                    {
                        Some(at) if std::mem::replace(&mut is_used[at], true) => {
                            self.use_again(&Value::scalar(lanes[at]))[0]
                        }
                        Some(at) => lanes[at],
                        // Combines take this lane for poison when they read it, and for undef when
                        // they write it.
                        None if self.is_source() => Lane::poison(width),
                        None => self.undef(width).into(),
                    };
                Some(mask.iter().map(pick).collect::<Value>())
                    .filter(|_| mask.len() == ty.lanes() as usize)?
            }
            (opcode, [.., vector]) => {
                let step = Operation { opcode: reduced_operation(opcode)?, ..*operation };
                if vector[0].bits.width() != width {
                    return None;
                }
                let mut lanes = all_lanes();
                let first = lanes.next()?;
                let in_order = lanes.try_fold(first, |so_far, lane| {
                    let next = self.lane(&step, &[so_far, lane])?[0];
                    Some(next.poison_if(so_far.poison | lane.poison))
                })?;
                Value::scalar(match opcode {
                    op::G_VECREDUCE_FMAX | op::G_VECREDUCE_FMIN => {
                        self.in_any_order(vector, in_order)?
                    }
                    _ => in_order,
                })
            }
            _ => return None,
        };
        Some(smallvec![result])
    }

    /// A signalling NaN may swallow the lanes that it meets, so any lane can be left at the end.
    fn in_any_order(&mut self, vector: &Value, in_order: Lane) -> Option<Lane> {
        let format = Format::of_width(in_order.bits.width())?;
        let signals = Term::any(vector.iter().map(|lane| format.is_signalling(lane.bits)));
        let nan = format.nan_from(self.choose(in_order.bits.width()));
        let any = vector.iter().fold(nan, |rest, lane| self.choose(1).select(lane.bits, rest));
        Some(in_order.map(|bits| signals.select(any, bits)))
    }
}

fn insert(value: &Value, field: &Value, start: u32, ty: rllc_mir::Type) -> Option<Value> {
    let end = start.checked_add(Lane::total_width(field)).filter(|&end| end <= ty.bits())?;
    let width = ty.element_bits();
    let lane = |(index, &old): (u32, &Lane)| {
        let (from, to) = (start.max(index * width), end.min((index + 1) * width));
        if from >= to {
            return old;
        }
        let part = Lane::slice(field, from - start, to - from);
        let new = part.map(|bits| old.bits.insert(from - index * width, bits));
        if to - from == width { new } else { new.poison_if(old.poison) }
    };
    Some((0..).zip(value.iter()).map(lane).collect())
}
