//! Short names for the types that legality tables list.

use rllc_mir::Type;

pub const S1: Type = Type::S1;
pub const S8: Type = Type::S8;
pub const S16: Type = Type::S16;
pub const S32: Type = Type::S32;
pub const S64: Type = Type::S64;
pub const S128: Type = Type::S128;

pub const V2S8: Type = Type::vector(2, S8);
pub const V4S8: Type = Type::vector(4, S8);
pub const V8S8: Type = Type::vector(8, S8);
pub const V16S8: Type = Type::vector(16, S8);
pub const V2S16: Type = Type::vector(2, S16);
pub const V4S16: Type = Type::vector(4, S16);
pub const V8S16: Type = Type::vector(8, S16);
pub const V2S32: Type = Type::vector(2, S32);
pub const V4S32: Type = Type::vector(4, S32);
pub const V2S64: Type = Type::vector(2, S64);
