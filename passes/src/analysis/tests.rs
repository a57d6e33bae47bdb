//! Known bits and ranges against brute force, on every value of a few bits.

use proptest::prelude::*;
use rllc_mir::{Int, Opcode, Predicate, op};

use super::{ConstantRange, KnownBits, Overflow, evaluate};

const WIDTH: u32 = 5;

fn all_values() -> impl Iterator<Item = Int> + Clone {
    (0..1 << WIDTH).map(|value| Int::new(WIDTH, value))
}

fn value() -> impl Strategy<Value = Int> {
    (0..1i64 << WIDTH).prop_map(|value| Int::new(WIDTH, value))
}

fn known_bits() -> impl Strategy<Value = KnownBits> {
    (value(), value(), value()).prop_map(|(value, first, second)| {
        KnownBits::constant(&value).rearranged(|bits| bits & &(&first | &second))
    })
}

fn range() -> impl Strategy<Value = ConstantRange> {
    (value(), value(), any::<bool>()).prop_map(|(lower, upper, invert)| {
        let range = ConstantRange::new(lower, upper);
        if invert { range.inverse() } else { range }
    })
}

fn pairs(left: impl Fn(&Int) -> bool, right: impl Fn(&Int) -> bool) -> Vec<(Int, Int)> {
    let rights: Vec<Int> = all_values().filter(right).collect();
    all_values()
        .filter(left)
        .flat_map(|a| rights.iter().map(move |b| (a.clone(), b.clone())))
        .collect()
}

fn integer_predicates() -> impl Iterator<Item = Predicate> {
    Predicate::ALL.into_iter().filter(|predicate| !predicate.is_float())
}

/// The most precise known bits that allow all these values.
fn best(values: impl Iterator<Item = Int>) -> Option<KnownBits> {
    KnownBits::any_of(values.map(|value| KnownBits::constant(&value)))
}

proptest! {
    #[test]
    fn exact_operations_lose_no_bit(a in known_bits(), b in known_bits()) {
        let results = [
            (op::G_ADD, &a + &b), (op::G_SUB, &a - &b), (op::G_AND, &a & &b), (op::G_OR, &a | &b),
            (op::G_XOR, &a ^ &b), (op::G_UMAX, a.umax(&b)), (op::G_UMIN, a.umin(&b)),
            (op::G_SMAX, a.smax(&b)), (op::G_SMIN, a.smin(&b)), (op::G_SHL, a.shl(&b)),
            (op::G_LSHR, a.lshr(&b)), (op::G_ASHR, a.ashr(&b)),
        ];
        for (opcode, known) in results {
            let is_shift = matches!(opcode, op::G_SHL | op::G_LSHR | op::G_ASHR);
            let is_defined = |y: &Int| !is_shift || y.at_most(WIDTH) < WIDTH;
            let inputs = pairs(|x| a.covers(x), |y| b.covers(y) && is_defined(y));
            let outputs = inputs.iter().filter_map(|(x, y)| evaluate::int_binary(opcode, x, y));
            if let Some(best) = best(outputs) {
                prop_assert_eq!(known, best, "{:?}", opcode);
            }
        }
    }

    #[test]
    fn other_operations_cover_their_results(a in known_bits(), b in known_bits()) {
        let wide = 2 * WIDTH;
        for (x, y) in pairs(|x| a.covers(x), |y| b.covers(y)) {
            let high = |product: Int| product.extract(WIDTH, WIDTH);
            prop_assert!((&a * &b).covers(&(&x * &y)));
            prop_assert!(a.multiply_high(&b, false).covers(&high(&x.zext(wide) * &y.zext(wide))));
            prop_assert!(a.multiply_high(&b, true).covers(&high(&x.sext(wide) * &y.sext(wide))));
            prop_assert!(a.abs().covers(&x.abs()));
            prop_assert!(a.add_with_carry(&b, None).covers(&(&x - &!&y)));
            prop_assert!(a.sign_bits() <= x.sign_bits());
            if let length @ 1..WIDTH = y.at_most(WIDTH) {
                let (one, field) = (KnownBits::constant(&Int::new(WIDTH, 1)), x.extract(1, length));
                prop_assert!(a.bit_field(&one, &b, false).covers(&field.zext(WIDTH)));
                prop_assert!(a.bit_field(&one, &b, true).covers(&field.sext(WIDTH)));
            }
        }
    }

    #[test]
    fn compares_are_decided_whenever_they_can_be(a in known_bits(), b in known_bits()) {
        let inputs = pairs(|x| a.covers(x), |y| b.covers(y));
        for predicate in integer_predicates() {
            let always =
                |&answer: &bool| inputs.iter().all(|(x, y)| predicate.compare(x, y) == answer);
            prop_assert_eq!(a.compare(predicate, &b), [false, true].into_iter().find(always));
        }
    }

    #[test]
    fn ranges_and_compares_hold_the_same_values(range in range(), bound in value()) {
        let (predicate, limit, offset) = range.as_compare();
        for x in all_values() {
            prop_assert_eq!(predicate.compare(&(&x + &offset), &limit), range.contains(&x));
            prop_assert_eq!(range.subtract(&bound).contains(&(&x - &bound)), range.contains(&x));
            prop_assert!(!range.contains(&x) || range.known_bits().covers(&x));
            for predicate in integer_predicates() {
                let satisfying = ConstantRange::satisfying(predicate, &bound);
                prop_assert_eq!(satisfying.contains(&x), predicate.compare(&x, &bound));
            }
        }
    }

    #[test]
    fn a_union_exists_when_the_values_have_no_gap(a in range(), b in range()) {
        let has = |x: &Int| a.contains(x) || b.contains(x);
        match a.exact_union(&b) {
            Some(union) => prop_assert!(all_values().all(|x| union.contains(&x) == has(&x))),
            None => {
                let ends = all_values().filter(|x| has(x) && !has(&(x + &Int::new(WIDTH, 1))));
                prop_assert_eq!(ends.count(), 2);
            }
        }
    }

    #[test]
    fn overflow_verdicts_hold_of_every_pair(a in range(), b in range()) {
        let verdicts: [(Opcode, Overflow); 4] = [
            (op::G_UADDO, a.add_overflow(&b, false)), (op::G_SADDO, a.add_overflow(&b, true)),
            (op::G_USUBO, a.sub_overflow(&b, false)), (op::G_SSUBO, a.sub_overflow(&b, true)),
        ];
        for (x, y) in pairs(|x| a.contains(x), |y| b.contains(y)) {
            for (opcode, verdict) in verdicts {
                let (_, overflows) = evaluate::overflowing(opcode, &x, &y).unwrap();
                let ruled_out = if overflows { Overflow::Never } else { Overflow::Always };
                prop_assert_ne!(verdict, ruled_out);
            }
        }
    }
}
