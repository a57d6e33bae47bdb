//! When C++'s arithmetic is that of rules.
//!
//! A rule's `int` is a plain number, and C++'s integers wrap and change their sign. So each integer
//! carries its type and its bounds, and an operation counts only if those show that it is exact.

/// In the order of the usual arithmetic conversions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum IntegerType {
    Int,
    Unsigned,
    Int64,
    Uint64,
}

impl IntegerType {
    pub fn named(name: &str) -> Option<IntegerType> {
        Some(match name {
            "int" | "int32_t" => IntegerType::Int,
            "unsigned" | "uint32_t" => IntegerType::Unsigned,
            "int64_t" => IntegerType::Int64,
            "uint64_t" => IntegerType::Uint64,
            _ => return None,
        })
    }

    /// The values that both it and a rule's `int` hold.
    pub const fn any(self) -> Integer {
        let (least, most) = match self {
            IntegerType::Int => (i32::MIN as i64, i32::MAX as i64),
            IntegerType::Unsigned => (0, u32::MAX as i64),
            IntegerType::Int64 => (i64::MIN, i64::MAX),
            IntegerType::Uint64 => (0, i64::MAX),
        };
        Integer { ty: self, least, most }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Integer {
    pub ty: IntegerType,
    pub least: i64,
    pub most: i64,
}

impl Integer {
    /// The bits of a scalar, or a number of lanes.
    pub const WIDTH: Integer = Integer { ty: IntegerType::Unsigned, least: 1, most: 1 << 24 };
    /// How many bits have some property.
    pub const COUNT: Integer = Integer { least: 0, ..Integer::WIDTH };
    pub const SIZE: Integer = Integer { ty: IntegerType::Uint64, least: 1, most: i32::MAX as i64 };

    /// A decimal literal without a suffix.
    pub fn literal(value: i64) -> Integer {
        let is_short = value.unsigned_abs() <= i32::MAX as u64;
        let ty = if is_short { IntegerType::Int } else { IntegerType::Int64 };
        Integer { ty, least: value, most: value }
    }

    /// The values that `isInt<bits>` or `isUInt<bits>` accepts.
    pub fn accepted_by(test: &str, bits: u32) -> Option<Integer> {
        let (least, end) = match test {
            _ if !(1..i64::BITS - 1).contains(&bits) => return None,
            "isInt" => (-1 << (bits - 1), 1 << (bits - 1)),
            "isUInt" => (0, 1 << bits),
            _ => return None,
        };
        Some(Integer { ty: IntegerType::Int64, least, most: end - 1 })
    }

    /// As another type, if that holds all of its values.
    pub fn converted(self, ty: IntegerType) -> Option<Integer> {
        (ty.any().least <= self.least && self.most <= ty.any().most)
            .then_some(Integer { ty, ..self })
    }

    /// Once it is known to lie within the bounds of `other` too.
    pub fn within(self, other: Integer) -> Integer {
        Integer { least: self.least.max(other.least), most: self.most.min(other.most), ..self }
    }

    /// Either of the two, in their common type, if the conversions to that keep their values.
    pub fn either(self, other: Integer) -> Option<Integer> {
        let (least, most) = (self.least.min(other.least), self.most.max(other.most));
        Integer { least, most, ..self }.converted(self.ty.max(other.ty))
    }

    /// The outcome of a comparison, if the bounds decide it.
    pub fn decides(self, operator: &str, other: Integer) -> Option<bool> {
        match operator {
            "<" if self.most < other.least => Some(true),
            "<" if self.least >= other.most => Some(false),
            ">" => other.decides("<", self),
            ">=" => self.decides("<", other).map(|is_less| !is_less),
            "<=" => other.decides(">=", self),
            _ => None,
        }
    }

    /// The result of an arithmetic operator, if it is always the mathematical one.
    pub fn combined(self, operator: &str, other: Integer) -> Option<Integer> {
        let is_shift = matches!(operator, "<<" | ">>");
        let common = if is_shift { self } else { self.either(other)? };
        let bits = if common.ty <= IntegerType::Unsigned { 32 } else { 64 };
        let compute: fn(i64, i64) -> Option<i64> = match operator {
            "+" => i64::checked_add,
            "-" => i64::checked_sub,
            "*" => i64::checked_mul,
            "/" if other.least > 0 => i64::checked_div,
            "%" if other.least > 0 => {
                let least = if self.least < 0 { -other.most } else { 0 };
                return Some(Integer { least, most: other.most - 1, ..common });
            }
            _ if is_shift && (other.least < 0 || other.most >= bits) => return None,
            "<<" if self.least >= 0 => {
                |value, amount| value.checked_mul(2i64.checked_pow(amount as u32)?)
            }
            ">>" => |value, amount| Some(value >> amount),
            "&" | "|" | "^" => return Some(common.ty.any()),
            _ => return None,
        };
        let corners =
            [self.least, self.most].map(|a| [other.least, other.most].map(|b| compute(a, b)));
        let corners: Vec<i64> = corners.into_iter().flatten().collect::<Option<_>>()?;
        let (least, most) = (*corners.iter().min()?, *corners.iter().max()?);
        Integer { least, most, ..common }.converted(common.ty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_that_may_wrap_is_refused() {
        let less = |amount| Integer::WIDTH.combined("-", Integer::literal(amount));
        assert_eq!(less(1).map(|result| result.least), Some(0));
        assert_eq!(less(2), None);
        assert_eq!(IntegerType::Int64.any().combined("+", Integer::literal(1)), None);
        assert_eq!(Integer::literal(1).combined("<<", Integer::WIDTH), None);
    }

    #[test]
    fn a_negative_number_is_not_compared_with_an_unsigned_one() {
        assert_eq!(Integer::WIDTH.either(Integer::literal(-1)), None);
        assert_eq!(Integer::SIZE.either(IntegerType::Int64.any()), None);
        assert!(Integer::WIDTH.either(IntegerType::Int64.any()).is_some());
    }
}
