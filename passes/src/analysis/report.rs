//! A pass that shows what is known of each register, to explain why a combine does not fire.

use rllc_mir::{Constraint, Function, print};

use super::ValueTracking;
use crate::{Pass, PassContext, PassError, PassKind};

pub static REPORT: Pass = Pass::new(
    "print<gisel-value-tracking>",
    PassKind::Analysis,
    "Print each register's known bits and sign bits to standard error",
    run,
);

fn run(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let values = ValueTracking::new(func, pass);
    pass.log(format_args!("name: @{}", func.name));
    for reg in
        func.all_insts().flat_map(|inst| func.results(inst)).filter(|&reg| func.ty(reg).is_valid())
    {
        let constraint = match func.constraint(reg) {
            Constraint::None => "_",
            Constraint::Bank(bank) => func.facts().bank_name(bank),
            Constraint::Class(class) => func.facts().class_name(class),
        };
        let (name, known, sign_bits) =
            (print::register(func, reg), values.known_bits(reg), values.sign_bits(reg));
        pass.log(format_args!("  {name}:{constraint} KnownBits:{known:?} SignBits:{sign_bits}"));
    }
    Ok(())
}
