//! Instruction selection: what the rules in rules/select leave to Rust.

use rllc_passes::Pass;
use rllc_passes::select::{self, Selector};

use crate::RiscV;

pub static PASS: Pass = select::pass(&crate::rules::SELECTION);

impl Selector for RiscV {}
