//! `amdgpu-global-isel-divergence-lowering`: makes values right for lanes that part ways.
//!
//! A scalar instruction writes its result for the whole wave, including the lanes that are switched
//! off. So where lanes leave a cycle at different times, or meet in a PHI, a scalar value has to be
//! copied to a VGPR, and a lane mask has to be merged with the bits of the other lanes.

mod phis;
mod sources;
mod temporal;

use rllc_amdgpu_facts::op;
use rllc_mir::{Block, Constraint, Function, Position, Type, VReg, print};
use rllc_passes::{
    Dest, MachineIRBuilder, Pass, PassContext, PassError, PassKind, Settings, SsaUpdater, Stage,
    operands,
};
pub use sources::{is_control_flow_mask, parts_lanes, uniformity};
pub use temporal::is_copy_per_lane;

use crate::lane_masks::Wave;

pub static LOWERING: Pass = Pass::new(
    "amdgpu-global-isel-divergence-lowering",
    PassKind::RegBankSelect,
    "Merge lane masks at divergent PHIs, and keep values that leave a cycle per lane",
    lower,
);

pub static REPORT: Pass = Pass::new(
    "print<machine-uniformity>",
    PassKind::Analysis,
    "Print the divergent registers and branches to standard error",
    report,
);

fn lower(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    // Lanes part only at a branch.
    if func.blocks().len() < 2 {
        return Ok(());
    }
    let uniformity = uniformity(func);
    let settings = Settings { stage: Stage::AfterLegalizer, simplify: false, dominators: true };
    let b = &mut MachineIRBuilder::new(func, pass, settings);
    temporal::copy_to_lanes(b, &uniformity);
    temporal::merge_across_iterations(b, &uniformity);
    phis::lower(b, &uniformity);
    Ok(())
}

fn report(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    let uniformity = uniformity(func);
    pass.log(format_args!("name: @{}", func.name));
    for &block in func.blocks() {
        let results = func.insts(block).flat_map(|inst| func.results(inst));
        let divergent = results.filter(|&reg| uniformity.is_divergent(reg));
        let mut names: Vec<String> = divergent.map(|reg| print::register(func, reg)).collect();
        names.extend(uniformity.has_divergent_terminator(block).then(|| "terminator".into()));
        pass.log(format_args!("  {} divergent: [{}]", print::block(func, block), names.join(", ")));
    }
    for each in &uniformity.temporal {
        let header = print::block(func, func.cycles()[each.cycle].header);
        let (value, user) =
            (print::register(func, each.value), print::instruction(func, each.user));
        pass.log(format_args!("  {value} leaves the cycle at {header} for: {user}"));
    }
    Ok(())
}

/// Just after the definition of `value`, and after any PHIs.
pub fn after_definition(func: &Function, value: VReg) -> Position {
    match func.def(value) {
        Some(phi) if func.is_phi(phi) => func.after_phis(func.block_of(phi)),
        Some(def) => func.after(def),
        None => func.block_start(func.blocks()[0]),
    }
}

/// A lane mask that several blocks write, each for the lanes that are active in it.
struct MergedMask {
    values: SsaUpdater,
    /// A register with the type and class of all of them.
    model: VReg,
}

impl MergedMask {
    fn new(func: &Function, model: VReg) -> MergedMask {
        MergedMask { values: SsaUpdater::new(func, model), model }
    }

    fn dest(&self, func: &Function) -> Dest {
        Dest::New(func.ty(self.model), func.constraint(self.model))
    }

    /// Says that no bit matters yet at the end of `block`.
    fn start_in(&mut self, b: &mut MachineIRBuilder<'_>, block: Block) {
        b.position = b.func.before_terminators(block);
        self.values.assign(block, b.build(op::IMPLICIT_DEF, self.dest(b.func), &[]));
    }

    /// Announces a [`Self::merge`] in `block`, and returns its result.
    fn reserve(&mut self, func: &mut Function, block: Block) -> VReg {
        let result = func.new_vreg_like(self.model);
        self.values.assign(block, result);
        result
    }

    /// Sets the bits of the lanes that are active in `block` from `value`.
    #[doc(alias = "buildMergeLaneMasks")]
    fn merge(&mut self, b: &mut MachineIRBuilder<'_>, block: Block, result: VReg, value: VReg) {
        let (wave, dest) = (Wave::of(b.func), self.dest(b.func));
        let [old, new] = [self.values.read(b.func, block), value].map(|mask| {
            b.position = after_definition(b.func, mask);
            b.build(op::COPY, dest, operands![mask])
        });
        b.position = b.func.before_terminators(block);
        let kept = b.build(wave.and_not, dest, operands![old, wave.exec]);
        let written = b.build(wave.and, dest, operands![wave.exec, new]);
        b.build(wave.or, result, operands![kept, written]);
    }
}

fn lane_mask(func: &Function) -> (Type, Constraint) {
    (Type::S1, Constraint::Class(Wave::of(func).boolean))
}
