//! AArch64's opcodes, registers and features. Internal to rllc: no stable interface.
//!
//! [`facts`] returns the tables.

include!(concat!(env!("OUT_DIR"), "/facts.rs"));
