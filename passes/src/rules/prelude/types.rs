//! Taking types apart, and making them.

use rllc_mir::{Function, Type};

use super::checked_width;

#[inline]
pub fn width(ty: Type) -> i64 {
    ty.element_bits().into()
}

#[inline]
pub fn size(ty: Type) -> i64 {
    ty.bits().into()
}

#[inline]
pub fn lanes(ty: Type) -> i64 {
    ty.lanes().into()
}

#[inline]
pub fn element(ty: Type) -> Type {
    ty.element()
}

#[inline]
pub fn address_space(ty: Type) -> i64 {
    ty.address_space().into()
}

#[inline]
pub fn is_scalar(ty: Type) -> bool {
    ty.is_scalar()
}

#[inline]
pub fn is_pointer(ty: Type) -> bool {
    ty.is_pointer()
}

#[inline]
pub fn is_vector(ty: Type) -> bool {
    ty.is_vector()
}

#[inline]
pub fn is_scalable(ty: Type) -> bool {
    ty.is_scalable()
}

#[inline]
pub fn scalar(width: i64) -> Option<Type> {
    checked_width(width).map(Type::scalar)
}

#[inline]
pub fn vector(lanes: i64, element: Type) -> Option<Type> {
    let lanes = u16::try_from(lanes).ok().filter(|&lanes| lanes > 0)?;
    Some(Type::vector(lanes.into(), element))
}

#[inline]
pub fn with_width(ty: Type, width: i64) -> Option<Type> {
    checked_width(width).map(|width| ty.with_element_bits(width))
}

#[inline]
pub fn pointers(func: &Function, shape: Type, address_space: i64) -> Type {
    shape.with_element(func.subtarget.pointer_type(address_space as u32))
}
