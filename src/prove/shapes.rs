//! Proves rules whose work is done in Rust, by running them.
//!
//! A *shape* is a few instructions with fixed types, constants and flags, on inputs that stay
//! unknown. The real passes rewrite it with the one rule, and each rewrite is proved as a pair of
//! functions. So the proof is of the code that ships, but holds only for the shapes listed.

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rllc_mir::verify::verify;
use rllc_mir::{Function, InstFlags, Module, Operand, VReg, op, print};
use rllc_passes::legality::Action;
use rllc_passes::rules::Observer;
use rllc_passes::{
    AbortMode, MachineIRBuilder, Pass, PassKind, RuleFile, ScheduledPass, Settings, Stage,
    legalizer,
};
use rllc_prove::{Code, Grid, Options, Verdict, check_pair, test_pair};

use super::RuleChoice;
use crate::error::unknown;
use crate::{Error, Input, TargetOptions};

/// How many rewrites of one shape are followed.
const MAX_REWRITES: usize = 8;

/// The work spent on asking whether a shape is also right for undef inputs.
const UNDEF_WORK_LIMIT: u64 = 500;

/// Lowers the last instruction of a shape, whatever the target's table says of it.
static LOWERING: Pass =
    Pass::new("lower", PassKind::Generic, "Lower one instruction", |function, pass| {
        let root =
            function.all_insts().filter(|&inst| function.opcode(inst) != op::FAKE_USE).last();
        let settings = Settings { stage: Stage::AfterLegalizer, simplify: true, dominators: false };
        let mut b = MachineIRBuilder::new(function, pass, settings);
        let Some(root) = root.filter(|_| pass.backend.legalizer().is_some()) else { return Ok(()) };
        let opcode = b.func.info(root).name();
        b.focus(root);
        if legalizer::apply(&mut b, Action::Lower).is_ok() {
            pass.rewritten(b.func, &opcode);
        }
        Ok(())
    });

#[derive(Clone, Debug)]
pub enum ShapeVerdict {
    /// Right on this many shapes, which reach every arm.
    Proved {
        shapes: usize,
        undef: UndefInputs,
    },
    /// With the rewrite, and what is wrong with it.
    Refuted(String),
    Unknown(String),
}

/// What becomes of a proof if the inputs are undef, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum UndefInputs {
    #[default]
    Right,
    Undecided,
    Wrong,
}

impl Display for ShapeVerdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ShapeVerdict::Proved { shapes, undef } => {
                let plural = if *shapes == 1 { "" } else { "s" };
                let caveat = match undef {
                    UndefInputs::Right => "",
                    UndefInputs::Undecided => ", but not if its inputs are undef",
                    UndefInputs::Wrong => ", but wrong if its inputs are undef",
                };
                write!(out, "proved on a bounded set of {shapes} shape{plural}{caveat}")
            }
            ShapeVerdict::Refuted(account) => write!(out, "refuted on a shape{account}"),
            ShapeVerdict::Unknown(reason) => write!(out, "unknown: {reason}"),
        }
    }
}

/// The shapes of one target's rules.
pub(super) struct ShapeBook {
    target: TargetOptions,
    /// A function without code, for what the target says of any.
    empty: Input,
    grids: Vec<Grid>,
    /// A user's rules, which run in every combiner.
    rule_files: Vec<RuleFile>,
    max_width: u32,
}

/// A function made of a shape. Each input is an `IMPLICIT_DEF`, of which no rule knows anything,
/// and each result goes to a `FAKE_USE`.
struct Shape {
    input: Input,
    function: Function,
}

/// What one rule has come to so far.
#[derive(Default)]
struct Progress {
    /// The line of each arm, and whether it has fired.
    arms: Vec<(u32, bool)>,
    shapes: usize,
    undef: UndefInputs,
    obstacle: Option<String>,
}

impl ShapeBook {
    /// The shapes are the built-in ones unless `choice` has files.
    pub fn new<'a>(
        choice: &RuleChoice,
        known_rules: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<ShapeBook, Error> {
        let RuleChoice { triple, cpu, features, files, shapes, max_width, .. } = choice.clone();
        let target = TargetOptions { triple: Some(triple), cpu, features, ..Default::default() };
        let empty = Input::read("", "name: empty\n".as_bytes(), &target)?;
        let mut grids = Vec::new();
        for (path, text) in &shapes {
            grids.extend(Grid::read_all(path, text)?);
        }
        for (path, text) in
            empty.backend.library().all_shapes().filter(|_| files.is_empty() && shapes.is_empty())
        {
            grids.extend(Grid::read_all(path, text)?);
        }
        let rule_files = files.into_iter().map(|source| RuleFile { pass: None, source }).collect();
        let book = ShapeBook {
            target,
            empty,
            grids,
            rule_files,
            max_width: max_width.unwrap_or(u32::MAX),
        };
        for grid in &book.grids {
            let is_known =
                |name| book.is_opcode(name) || known_rules.clone().any(|each| each == name);
            if let Some(name) = grid.rules.iter().find(|name| !is_known(name.as_str())) {
                return Err(grid.error(unknown("rule", name, known_rules)).into());
            }
        }
        Ok(book)
    }

    /// In place of a rule, an opcode stands for the legalizer's lowering of it.
    fn is_opcode(&self, name: &str) -> bool {
        self.empty.backend.rule_facts().find_opcode(name).is_some_and(|opcode| opcode.is_generic())
    }

    /// The opcodes whose lowerings have shapes, each with the file and line of the first.
    pub fn lowerings(&self) -> IndexMap<&str, String> {
        let mut found = IndexMap::new();
        for grid in self.grids.iter().filter(|_| self.empty.backend.legalizer().is_some()) {
            for opcode in grid.rules.iter().filter(|name| self.is_opcode(name)) {
                found.entry(opcode.as_str()).or_insert_with(|| grid.place());
            }
        }
        found
    }

    fn grids_of(&self, rule: &str) -> impl Iterator<Item = &Grid> {
        self.grids.iter().filter(move |grid| grid.rules.iter().any(|name| name == rule))
    }

    pub fn has(&self, rule: &str) -> bool {
        self.grids_of(rule).next().is_some()
    }

    /// `None` if the rule has no shapes.
    pub fn check(&self, rule: &str, options: &Options) -> Result<Option<ShapeVerdict>, Error> {
        if !self.has(rule) {
            return Ok(None);
        }
        let passes = self.passes_with(rule)?;
        let arms = passes.iter().take(1).flat_map(|pass| pass.arms(rule));
        let arms = arms.map(|arm| (arm.line, false));
        let mut progress = Progress { arms: arms.collect(), ..Progress::default() };
        for grid in self.grids_of(rule) {
            for shape in self.shapes(grid)?.iter().filter(|shape| shape.width() <= self.max_width) {
                if let Err(account) = self.check_shape(shape, rule, &passes, options, &mut progress)
                {
                    return Ok(Some(ShapeVerdict::Refuted(account)));
                }
            }
        }
        let Progress { arms, shapes, undef, obstacle } = progress;
        let unreached = arms.iter().find(|(_, has_fired)| !has_fired).map(|(line, _)| {
            format!("its shapes do not reach every form of the arm on line {line}")
        });
        Ok(Some(match obstacle.or(unreached) {
            _ if shapes == 0 => ShapeVerdict::Unknown("it fires on none of its shapes".to_owned()),
            Some(reason) => ShapeVerdict::Unknown(reason),
            None => ShapeVerdict::Proved { shapes, undef },
        }))
    }

    /// The combiners that have the rule, with as little else enabled as can be.
    fn passes_with(&self, rule: &str) -> Result<Vec<ScheduledPass>, Error> {
        let backend = self.empty.backend;
        if self.is_opcode(rule) {
            return Ok(vec![LOWERING.schedule(backend, &Default::default())?]);
        }
        let mut passes = Vec::new();
        for pass in backend.passes().iter().filter(|pass| pass.kind.is_combiner()) {
            let (Some(rules), Some([disable, _])) = (pass.rules, pass.rule_options()) else {
                continue;
            };
            let is_built_in = self.rule_files.is_empty();
            if is_built_in && rules.table.rules().all(|each| each.name != rule) {
                continue;
            }
            let disabled = if is_built_in { format!("*,!{rule}") } else { "*".to_owned() };
            let options = rllc_passes::Options {
                pass_options: vec![(disable, disabled)],
                rule_files: self.rule_files.clone(),
                ..Default::default()
            };
            passes.push(pass.schedule(backend, &options)?);
        }
        Ok(passes)
    }

    /// Leaves out the points of the grid that the verifier rejects, such as a `G_TRUNC` that widens.
    fn shapes(&self, grid: &Grid) -> Result<Vec<Shape>, Error> {
        let mut target = self.target.clone();
        target.cpu = grid.cpu.clone().or(target.cpu);
        target.features.extend(grid.features.iter().cloned());
        let (mut shapes, mut complaint) = (Vec::new(), String::new());
        for text in grid.shapes(self.empty.module.data_layout().pointer_bits(0))? {
            let shape = Shape::read(&text, &target).map_err(|error| match error {
                Error::Read(error) => {
                    grid.error(format!("{}\n{}", error.message, error.source_line))
                }
                other => grid.error(other.to_string()),
            })?;
            match verify(&shape.function, &shape.input.module, true) {
                Ok(()) => shapes.push(shape),
                Err(report) => complaint = report.to_string(),
            }
        }
        if shapes.is_empty() {
            return Err(grid.error(format!("none of these shapes is valid{complaint}")).into());
        }
        Ok(shapes)
    }

    /// The error tells of a wrong rewrite.
    fn check_shape(
        &self,
        shape: &Shape,
        rule: &str,
        passes: &[ScheduledPass],
        options: &Options,
        progress: &mut Progress,
    ) -> Result<(), String> {
        let Input { module, backend, .. } = &shape.input;
        let options = super::options_for(&shape.function, module, *backend, options);
        let mut seen = IndexSet::new();
        for pass in passes {
            let (rewrites, arms) = shape.rewrite(pass, rule);
            let mut is_new_arm = false;
            for position in arms {
                is_new_arm |= !std::mem::replace(&mut progress.arms[position].1, true);
            }
            for [before, after] in &rewrites {
                if !seen.insert([before, after].map(print::body)) {
                    continue;
                }
                let account = |fault: &dyn Display| {
                    format!("\n  shape:{}\n  result:{}{fault}", listing(before), listing(after))
                };
                // A later step of the legalizer may mend the types that a lowering leaves.
                if !self.is_opcode(rule) {
                    verify(after, module, true).map_err(|report| account(&report))?;
                }
                let open = [before, after].map(with_unknown_inputs);
                let [old, new] = open.each_ref().map(|function| Code { function, module });
                // One undecided shape settles the verdict, so the rest need only be tested.
                let check = if progress.obstacle.is_none() { check_pair } else { test_pair };
                match check(old, new, &options) {
                    Verdict::Proved if progress.undef == UndefInputs::Wrong => {}
                    Verdict::Proved if progress.undef == UndefInputs::Undecided && !is_new_arm => {}
                    Verdict::Proved => {
                        let [old, new] = [before, after].map(|function| Code { function, module });
                        progress.undef = progress.undef.max(with_undef_inputs(old, new, &options));
                    }
                    Verdict::Refuted(found) => return Err(account(&found)),
                    Verdict::Tested { reason, .. } | Verdict::Unknown { reason } => {
                        progress.obstacle.get_or_insert(format!("{reason}{}", listing(before)));
                    }
                }
            }
        }
        progress.shapes += usize::from(!seen.is_empty());
        Ok(())
    }
}

impl Shape {
    fn read(text: &str, target: &TargetOptions) -> Result<Shape, Error> {
        let input = Input::read("<shape>", document(text).into_bytes(), target)?;
        let mut function = input.module.read_function(0)?;
        let entry = function.block_start(function.blocks()[0]);
        for reg in function.vregs().collect::<Vec<VReg>>() {
            let (position, opcode, operand) = match function.def(reg) {
                None => (entry, op::IMPLICIT_DEF, Operand::def(reg)),
                Some(_) if function.use_count(reg) > 0 => continue,
                Some(def) if function.is_phi(def) => {
                    (function.after_phis(function.block_of(def)), op::FAKE_USE, reg.into())
                }
                Some(def) => (function.after(def), op::FAKE_USE, reg.into()),
            };
            function.insert(position, opcode, &[operand], InstFlags::empty());
        }
        Ok(Shape { input, function })
    }

    /// Of its widest scalar.
    fn width(&self) -> u32 {
        let types = self.function.vregs().map(|reg| self.function.ty(reg));
        types.filter(|ty| !ty.has_pointers()).map(|ty| ty.element_bits()).max().unwrap_or(0)
    }

    /// The function before and after each rewrite by `rule`, and which of its arms made them.
    fn rewrite(&self, pass: &ScheduledPass, rule: &str) -> (Vec<[Function; 2]>, Vec<usize>) {
        let observer = Arc::new(Observer::new(false, None, Some(MAX_REWRITES)));
        let options = rllc_passes::Options {
            abort_mode: AbortMode::Continue,
            observer: Some(observer.clone()),
            ..self.input.default_options(Default::default())
        };
        let state = RefCell::new((self.function.clone(), Vec::new()));
        let watch = |function: &Function, label: &dyn Display| {
            let (previous, rewrites) = &mut *state.borrow_mut();
            let before = std::mem::replace(previous, function.clone());
            if label.to_string().split(' ').next() == Some(rule) {
                rewrites.push([before, function.clone()]);
            }
        };
        let (module, log): (&Module, _) = (&self.input.module, &mut String::new());
        // Only rules that cycle make a combiner fail, and the limit comes first.
        _ = pass.run_watched(&mut self.function.clone(), module, &options, log, Some(&watch));
        let fired = observer.arms_fired(rule);
        let arms = pass.arms(rule).enumerate().filter(|(_, arm)| fired.contains(&arm.number));
        (state.into_inner().1, arms.map(|(position, _)| position).collect())
    }
}

/// A MIR file. The lines of a shape that start with `@` declare globals.
fn document(shape: &str) -> String {
    let (globals, code): (Vec<&str>, _) = shape.lines().partition(|line| line.starts_with('@'));
    let module = match globals.join("\n  ") {
        globals if globals.is_empty() => globals,
        globals => format!("--- |\n  {globals}\n  define void @shape() {{ unreachable }}\n...\n"),
    };
    format!(
        "{module}---\nname: shape\ntracksRegLiveness: true\nbody: |\n  bb.0:\n  {}\n",
        code.join("\n  ")
    )
}

/// To the prover, an `IMPLICIT_DEF` is undef, and a register without a definition is an input.
fn with_unknown_inputs(function: &Function) -> Function {
    let mut open = function.clone();
    let inputs = function.all_insts().filter(|&inst| function.opcode(inst) == op::IMPLICIT_DEF);
    inputs.for_each(|inst| open.erase(inst));
    open
}

fn with_undef_inputs(before: Code<'_>, after: Code<'_>, options: &Options) -> UndefInputs {
    let options =
        Options { work_limit: Some(UNDEF_WORK_LIMIT), use_z3: false, samples: 4, ..*options };
    match check_pair(before, after, &options) {
        Verdict::Proved => UndefInputs::Right,
        Verdict::Refuted(_) => UndefInputs::Wrong,
        Verdict::Tested { .. } | Verdict::Unknown { .. } => UndefInputs::Undecided,
    }
}

/// Each line starts with a newline.
fn listing(function: &Function) -> String {
    let body = print::body(&with_unknown_inputs(function));
    let lines = body.lines().skip(1).map(str::trim).filter(|line| !line.is_empty());
    lines.flat_map(|line| ["\n    ", line]).collect()
}
