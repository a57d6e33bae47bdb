//! The fields that describe a function and its blocks, beside their code.

#[derive(Clone, Default)]
pub struct Header {}

#[derive(Clone, Default)]
pub struct BlockAttributes {}
