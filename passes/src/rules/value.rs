//! The values that rules compute with. The rule compiler has checked their kinds, so a value is
//! only ever read as what it is.

use std::any::Any;
use std::rc::Rc;

use rllc_mir::{
    Feature, Float, Inst, InstFlags, Int, Intrinsic, Opcode, Operand, PhysReg, Predicate, RegBank,
    RegClass, SubReg, Type, VReg,
};
use rllc_rules::Kind;

use super::primitives::{wrap_bits, wrap_word};

/// A value of any kind. A separate tag is quicker to test than one packed into a field's niche.
#[derive(Clone)]
#[repr(u64)]
pub enum Value {
    Word(i64),
    Bits(Int),
    Operand(Operand),
    /// Match data, and floats, which are too rare to deserve making every value larger.
    Data(Rc<dyn Any>),
}

impl Default for Value {
    fn default() -> Value {
        Value::Word(0)
    }
}

/// The Rust type of one of the language's kinds.
pub trait Carried {
    fn pack(self) -> Value;
    fn unpack(value: &Value) -> Self;
}

#[cold]
fn wrong_kind() -> ! {
    unreachable!("the rule compiler checks kinds")
}

impl Value {
    #[inline]
    pub fn of<T: Carried>(value: T) -> Value {
        value.pack()
    }

    pub fn of_data<T: Any>(data: T) -> Value {
        Value::Data(Rc::new(data))
    }

    #[inline]
    pub fn get<T: Carried>(&self) -> T {
        T::unpack(self)
    }

    #[inline]
    pub fn bits(&self) -> &Int {
        let Value::Bits(bits) = self else { wrong_kind() };
        bits
    }

    pub fn data<T: Any>(&self) -> &T {
        let Value::Data(data) = self else { wrong_kind() };
        data.downcast_ref().unwrap_or_else(|| wrong_kind())
    }

    #[inline]
    pub(super) fn wrap(&self, kind: Kind) -> Operand {
        if kind == Kind::Bits { wrap_bits(self.bits()) } else { wrap_word(kind, self.get()) }
    }
}

/// A kind that fits a machine word.
pub trait Word {
    fn to_word(self) -> i64;
    fn from_word(word: i64) -> Self;
}

#[inline(always)]
pub fn to_word<T: Word>(value: T) -> i64 {
    value.to_word()
}

#[inline(always)]
pub fn from_word<T: Word>(word: i64) -> T {
    T::from_word(word)
}

impl<T: Word> Carried for T {
    #[inline(always)]
    fn pack(self) -> Value {
        Value::Word(self.to_word())
    }

    #[inline(always)]
    fn unpack(value: &Value) -> T {
        let &Value::Word(word) = value else { wrong_kind() };
        T::from_word(word)
    }
}

macro_rules! carried_as_word {
    ($($ty:ty: $pack:expr, $unpack:expr;)*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn to_word(self) -> i64 {
                ($pack as fn($ty) -> i64)(self)
            }

            #[inline(always)]
            fn from_word(word: i64) -> Self {
                ($unpack as fn(i64) -> $ty)(word)
            }
        }
    )*};
}

carried_as_word! {
    i64: |number| number, |word| word;
    bool: |truth| truth.into(), |word| word != 0;
    VReg: |reg| reg.as_u32().into(), |word| VReg::from_u32(word as u32);
    Inst: |inst| inst.as_u32().into(), |word| Inst::from_u32(word as u32);
    Type: |ty| ty.to_raw() as i64, |word| Type::from_raw(word as u64);
    Predicate: |predicate| predicate as i64, |word| Predicate::ALL[word as usize];
    InstFlags: |flags| flags.bits().into(), |word| InstFlags::from_bits_truncate(word as u32);
    Opcode: |id| id.0.into(), |word| Opcode(word as u16);
    RegClass: |id| id.0.into(), |word| RegClass(word as u16);
    RegBank: |id| id.0.into(), |word| RegBank(word as u8);
    SubReg: |id| id.0.into(), |word| SubReg(word as u16);
    Feature: |id| id.0.into(), |word| Feature(word as u16);
    Intrinsic: |id| id.0.into(), |word| Intrinsic(word as u32);
    PhysReg: |id| id.0.into(), |word| PhysReg(word as u16);
}

impl Carried for Int {
    #[inline]
    fn pack(self) -> Value {
        Value::Bits(self)
    }

    fn unpack(value: &Value) -> Int {
        value.bits().clone()
    }
}

impl Carried for Operand {
    #[inline]
    fn pack(self) -> Value {
        Value::Operand(self)
    }

    #[inline]
    fn unpack(value: &Value) -> Operand {
        let &Value::Operand(operand) = value else { wrong_kind() };
        operand
    }
}

impl Carried for Float {
    fn pack(self) -> Value {
        Value::of_data(self)
    }

    fn unpack(value: &Value) -> Float {
        *value.data()
    }
}
