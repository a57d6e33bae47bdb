//! AMDGPU's opcodes, registers and features. Internal to rllc: no stable interface.
//!
//! [`wave64`] and [`wave32`] return the tables, which differ in the classes of operands.
//! [`aligned_wave64`] (gfx90a) and [`aligned_wave32`] (gfx1250) are for processors whose vector
//! register tuples start at an even register. Only pseudo opcodes have a constant in [`op`].

include!(concat!(env!("OUT_DIR"), "/facts.rs"));
