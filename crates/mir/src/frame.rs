//! The stack frame, constant pool and jump tables of a function.

#[derive(Clone, Default)]
pub struct Frame {}
