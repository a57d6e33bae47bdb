//! A pass that shows what is known of each register, to explain why a combine does not fire.

use rllc_mir::{Constraint, Function, print};

use crate::{Context, Pass, PassContext, PassError, Settings, Stage};

pub static REPORT: Pass = Pass::new(
    "print<gisel-value-tracking>",
    "Print each register's known bits and sign bits to standard error",
    run,
);

fn run(function: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let settings = Settings { stage: Stage::BeforeLegalizer, simplify: false, dominators: false };
    let cx = &Context::new(function, pass, settings);
    pass.log(format_args!("name: @{}", cx.name));
    for reg in cx.all_insts().flat_map(|inst| cx.results(inst)).filter(|&reg| cx.ty(reg).is_valid())
    {
        let constraint = match cx.constraint(reg) {
            Constraint::None => "_",
            Constraint::Bank(bank) => cx.facts().bank_name(bank),
            Constraint::Class(class) => cx.facts().class_name(class),
        };
        let (name, known, sign_bits) =
            (print::register(cx, reg), cx.known_bits(reg), cx.sign_bits(reg));
        pass.log(format_args!("  {name}:{constraint} KnownBits:{known:?} SignBits:{sign_bits}"));
    }
    Ok(())
}
