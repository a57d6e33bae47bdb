//! RISC-V's opcodes, registers and features. Internal to rllc: no stable interface.
//!
//! [`rv32`] and [`rv64`] return the tables, which differ in the sizes and types of classes.

include!(concat!(env!("OUT_DIR"), "/facts.rs"));
