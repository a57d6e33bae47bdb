//! Proves rules whose work is done in Rust, by running them.
//!
//! A *shape* is a few instructions with fixed types, constants and flags, on inputs that stay
//! unknown. The real passes rewrite it with the one rule, and each rewrite is proved as a pair of
//! functions. So the proof is of the code that ships, but holds only for the shapes listed.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rllc_mir::verify::verify;
use rllc_mir::{Function, Inst, InstFlags, Module, Operand, Properties, VReg, op, print};
use rllc_passes::legality::Action;
use rllc_passes::rules::Observer;
use rllc_passes::{
    AbortMode, MachineIRBuilder, Pass, PassKind, RuleFile, ScheduledPass, Settings, Stage,
    legalizer,
};
use rllc_prove::{Code, Grid, Options, Verdict, check_pair, test_pair};
use rllc_rules::{CheckedRule, RuleKind};

use super::RuleChoice;
use crate::error::unknown;
use crate::{Error, Input, TargetOptions};

/// How many rewrites of one shape are followed.
const MAX_REWRITES: usize = 8;

/// The work spent on asking whether a shape is also right for undef inputs.
const UNDEF_WORK_LIMIT: u64 = 500;

const STACK_OBJECT: &str = "stack: [{ id: 0, size: 16, alignment: 16 }]\n";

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
        /// How many forms of the arms they reach, and how many there are.
        forms: (usize, usize),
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
            ShapeVerdict::Proved { shapes, forms: (reached, all), undef } => {
                let plural = if *shapes == 1 { "" } else { "s" };
                let caveat = match undef {
                    UndefInputs::Right => "",
                    UndefInputs::Undecided => ", and undecided if its inputs are undef",
                    UndefInputs::Wrong => ", but wrong if its inputs are undef",
                };
                write!(out, "proved on a bounded set of {shapes} shape{plural}")?;
                if reached < all {
                    write!(out, ", in {reached} of its {all} forms")?;
                }
                write!(out, "{caveat}")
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
    inputs: Vec<Inst>,
}

/// What one rule has come to so far.
#[derive(Default)]
struct Progress {
    /// The line of each arm, and whether it has fired.
    arms: Vec<(usize, bool)>,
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
    pub fn check_rule(
        &self,
        rule: &CheckedRule,
        options: &Options,
    ) -> Result<Option<ShapeVerdict>, Error> {
        if !self.has(&rule.name) {
            return Ok(None);
        }
        let passes = match rule.kind {
            RuleKind::Selection => self.selectors()?,
            _ => self.combiners_with(&rule.name)?,
        };
        let mut arms: Vec<_> = rule.arms.iter().collect();
        arms.sort_by_key(|(arm, _)| -arm.rank);
        let arms = arms.into_iter().map(|&(_, line)| (line, false)).collect();
        self.check(&rule.name, &passes, Progress { arms, ..Progress::default() }, options).map(Some)
    }

    pub fn check_lowering(&self, opcode: &str, options: &Options) -> Result<ShapeVerdict, Error> {
        let pass = LOWERING.schedule(self.empty.backend, &Default::default())?;
        self.check(opcode, &[pass], Progress::default(), options)
    }

    fn check(
        &self,
        rule: &str,
        passes: &[ScheduledPass],
        mut progress: Progress,
        options: &Options,
    ) -> Result<ShapeVerdict, Error> {
        for grid in self.grids_of(rule) {
            for shape in self.shapes(grid)?.iter().filter(|shape| shape.width() <= self.max_width) {
                if let Err(account) = self.check_shape(shape, rule, passes, options, &mut progress)
                {
                    return Ok(ShapeVerdict::Refuted(account));
                }
            }
        }
        let Progress { arms, shapes, undef, obstacle } = progress;
        // Complex operands give a `select` arm forms that no code has, so one of each must do.
        let is_selection = passes.iter().any(|each| each.pass.kind == PassKind::Selection);
        let is_reached = |&(line, has_fired): &(usize, bool)| {
            has_fired || is_selection && arms.contains(&(line, true))
        };
        let forms = (arms.iter().filter(|(_, has_fired)| *has_fired).count(), arms.len());
        let unreached = arms.iter().find(|arm| !is_reached(arm)).map(|(line, _)| {
            format!("its shapes do not reach every form of the arm on line {line}")
        });
        Ok(match obstacle.or(unreached) {
            _ if shapes == 0 => ShapeVerdict::Unknown("it fires on none of its shapes".to_owned()),
            Some(reason) => ShapeVerdict::Unknown(reason),
            None => ShapeVerdict::Proved { shapes, forms, undef },
        })
    }

    /// With all its rules, since each instruction of a shape needs one.
    fn selectors(&self) -> Result<Vec<ScheduledPass>, Error> {
        let (backend, rule_files) = (self.empty.backend, self.rule_files.clone());
        let options = rllc_passes::Options { rule_files, ..Default::default() };
        let selects = |pass: &&&Pass| pass.kind == PassKind::Selection && pass.rules.is_some();
        let passes = backend.passes().iter().filter(selects);
        Ok(passes.map(|pass| pass.schedule(backend, &options)).collect::<Result<_, _>>()?)
    }

    /// The combiners that have the rule, with as little else enabled as can be.
    fn combiners_with(&self, rule: &str) -> Result<Vec<ScheduledPass>, Error> {
        let backend = self.empty.backend;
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
                    let [before, after] = [before, after].map(|function| shape.listing(function));
                    format!("\n  shape:{before}\n  result:{after}{fault}")
                };
                // A later step of the legalizer may mend the types that a lowering leaves.
                if !self.is_opcode(rule) {
                    verify(after, module, true).map_err(|report| account(&report))?;
                }
                let open = [before, after].map(|function| shape.with_unknown_inputs(function));
                let [old, new] = open.each_ref().map(|function| Code { function, module });
                // One undecided shape settles the verdict, so the rest need only be tested.
                let check = if progress.obstacle.is_none() { check_pair } else { test_pair };
                match check(old, new, &options) {
                    Verdict::Proved if pass.pass.kind == PassKind::Selection => {}
                    Verdict::Proved if progress.undef == UndefInputs::Wrong => {}
                    Verdict::Proved if progress.undef == UndefInputs::Undecided && !is_new_arm => {}
                    Verdict::Proved => {
                        let [old, new] = [before, after].map(|function| Code { function, module });
                        progress.undef = progress.undef.max(with_undef_inputs(old, new, &options));
                    }
                    Verdict::Refuted(found) => return Err(account(&found)),
                    Verdict::Tested { reason, .. } | Verdict::Unknown { reason } => {
                        progress
                            .obstacle
                            .get_or_insert(format!("{reason}{}", shape.listing(before)));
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
        let mut inputs = Vec::new();
        for reg in function.vregs().collect::<Vec<VReg>>() {
            let (position, opcode, operand) = match function.def(reg) {
                None => (entry, op::IMPLICIT_DEF, Operand::def(reg)),
                Some(_) if function.use_count(reg) > 0 => continue,
                Some(def) if function.is_phi(def) => {
                    (function.after_phis(function.block_of(def)), op::FAKE_USE, reg.into())
                }
                Some(def) => (function.after(def), op::FAKE_USE, reg.into()),
            };
            let added = function.insert(position, opcode, &[operand], InstFlags::empty());
            inputs.extend((opcode == op::IMPLICIT_DEF).then_some(added));
        }
        Ok(Shape { input, function, inputs })
    }

    /// Of its widest scalar.
    fn width(&self) -> u32 {
        let types = self.function.vregs().map(|reg| self.function.ty(reg));
        types.filter(|ty| !ty.has_pointers()).map(|ty| ty.element_bits()).max().unwrap_or(0)
    }

    /// The function before and after each rewrite by `rule`, and which of its arms made them.
    /// Selection counts as one rewrite, since half-selected code does not show all that is wrong.
    fn rewrite(&self, pass: &ScheduledPass, rule: &str) -> (Vec<[Function; 2]>, BTreeSet<usize>) {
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
        let mut result = self.function.clone();
        let outcome = pass.run_watched(&mut result, module, &options, log, Some(&watch));
        let arms = observer.arms_fired(rule);
        if pass.pass.kind != PassKind::Selection {
            return (state.into_inner().1, arms);
        }
        let is_selected = outcome.is_ok() && !result.properties.contains(Properties::FAILED_ISEL);
        match is_selected && !arms.is_empty() {
            true => (vec![[self.function.clone(), result]], arms),
            false => Default::default(),
        }
    }

    /// To the prover, an `IMPLICIT_DEF` is undef, and a register without a definition is an input.
    fn with_unknown_inputs(&self, function: &Function) -> Function {
        let mut open = function.clone();
        let kept = self.inputs.iter().filter(|&&input| !function.is_erased(input));
        kept.for_each(|&input| open.erase(input));
        open
    }

    /// Each line starts with a newline.
    fn listing(&self, function: &Function) -> String {
        let body = print::body(&self.with_unknown_inputs(function));
        let lines = body.lines().skip(1).map(str::trim).filter(|line| !line.is_empty());
        lines.flat_map(|line| ["\n    ", line]).collect()
    }
}

/// A MIR file. The lines of a shape that start with `@` declare globals, one that starts with
/// `attributes` gives the function's, and `%stack.0` is there if it is named.
fn document(shape: &str) -> String {
    let is_ir = |line: &&str| line.starts_with('@') || line.starts_with("attributes ");
    let (ir, code): (Vec<&str>, Vec<&str>) = shape.lines().partition(is_ir);
    let attributes = ir.iter().find_map(|line| line.strip_prefix("attributes")).unwrap_or_default();
    let globals = ir.iter().filter(|line| line.starts_with('@'));
    let globals: String = globals.flat_map(|line| ["  ", line, "\n"]).collect();
    let module = match ir.is_empty() {
        true => String::new(),
        false => {
            format!("--- |\n{globals}  define void @shape(){attributes} {{ unreachable }}\n...\n")
        }
    };
    let fields = if shape.contains("%stack.0") { STACK_OBJECT } else { "" };
    format!(
        "{module}---\nname: shape\n{fields}tracksRegLiveness: true\nbody: |\n  bb.0:\n  {}\n",
        code.join("\n  ")
    )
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
