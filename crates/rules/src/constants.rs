//! The names that mean the same on every target: types, predicates and flags.

use rllc_mir::{InstFlags, Predicate, Type};

use crate::Kind;

/// The shape and element of `s32`, `p0`, `v4s16` or `nxv2p1`: a shape of `s1`, whether the element
/// is a pointer, and its width or address space.
pub(crate) fn parse_type(name: &str) -> Option<(Type, bool, u32)> {
    let split = name.rfind(['s', 'p'])?;
    let (shape, element) = name.split_at(split);
    let lanes = |digits: &str| digits.parse::<u16>().ok().filter(|&lanes| lanes > 0).map(u32::from);
    let shape = match (shape.strip_prefix("nxv"), shape.strip_prefix('v')) {
        (Some(digits), _) => Type::scalable(lanes(digits)?, Type::S1),
        (_, Some(digits)) => Type::vector(lanes(digits)?, Type::S1),
        _ => shape.is_empty().then_some(Type::S1)?,
    };
    let (is_pointer, number) = (element.starts_with('p'), element[1..].parse::<u16>().ok()?);
    (is_pointer || number > 0).then_some((shape, is_pointer, number.into()))
}

/// The type that rules call `name`, given the pointer of each address space.
pub fn named_type(name: &str, pointer: impl Fn(u32) -> Type) -> Option<Type> {
    let (shape, is_pointer, number) = parse_type(name)?;
    Some(shape.with_element(if is_pointer { pointer(number) } else { Type::scalar(number) }))
}

/// A constant that is the same on every target.
pub(crate) fn plain_constant(name: &str) -> Option<(Kind, i64)> {
    let float_predicate = || Predicate::float(name.strip_prefix("f_")?);
    Some(if let Some(truth) = ["false", "true"].iter().position(|&word| word == name) {
        (Kind::Bool, truth as i64)
    } else if name == "no_flags" {
        (Kind::Flags, 0)
    } else if let Some(flag) = InstFlags::from_keyword(name) {
        (Kind::Flags, flag.bits().into())
    } else if let Some(predicate) = Predicate::integer(name).or_else(float_predicate) {
        (Kind::Pred, predicate as i64)
    } else {
        let (shape, _, width) = parse_type(name).filter(|&(_, is_pointer, _)| !is_pointer)?;
        (Kind::Type, shape.with_element_bits(width).to_raw() as i64)
    })
}
