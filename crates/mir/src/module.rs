//! What the functions of one file share.

pub struct Module {}
