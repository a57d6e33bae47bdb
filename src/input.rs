//! Reading a file, and choosing its target.

use rllc_mir::ir::Attributes;
use rllc_mir::{Contents, FeatureSet, Machine, Module, Source, Triple};
use rllc_passes::{Backend, CodeModel, OptLevel, Options};

use crate::Error;
use crate::error::unknown;

/// Every target.
pub static BACKENDS: &[&dyn Backend] =
    &[&rllc_aarch64::BACKEND, &rllc_riscv::BACKEND, &rllc_amdgpu::BACKEND];

/// Which machine the code is for, where the file does not say.
#[derive(Clone, Debug, Default)]
pub struct TargetOptions {
    /// Overrides the file's triple.
    pub triple: Option<String>,
    /// Overrides the first part of the triple.
    pub architecture: Option<String>,
    /// For functions without a `target-cpu`.
    pub cpu: Option<String>,
    /// Such as `+m` or `-neon`; they are appended to a function's own.
    pub features: Vec<String>,
    /// String attributes for the functions that lack them.
    pub attributes: Vec<(String, String)>,
    /// With no triple at all, a pass that only one target has picks that target.
    pub passes: Vec<String>,
}

/// A MIR file whose target is known. Its functions are read when a pipeline runs.
pub struct Input {
    pub(crate) module: Module,
    pub(crate) backend: &'static dyn Backend,
    warnings: Vec<String>,
}

impl Input {
    /// `file` names the text in messages.
    pub fn read(
        file: &str,
        contents: impl Into<Contents>,
        options: &TargetOptions,
    ) -> Result<Input, Error> {
        let source = Source::read(file, contents.into())?;
        let triple = options.choose_triple(source.triple())?;
        let backend = backend_for(&triple)?;
        let target = backend.target();
        let facts = target.facts(&triple, &FeatureSet::EMPTY);

        let mut attributes = Attributes::default();
        options.attributes.iter().for_each(|(name, value)| attributes.set(name, value));
        if let Some(cpu) = options.cpu.as_deref().filter(|cpu| !cpu.is_empty()) {
            if facts.find_cpu(cpu).is_none() {
                return Err(Error::Usage(unknown("CPU", cpu, facts.all_cpu_names())));
            }
            attributes.set("target-cpu", cpu);
        }
        let signed = |name: &String| {
            format!("{}{name}", if name.starts_with(['+', '-']) { "" } else { "+" })
        };
        let features = options.features.iter().filter(|name| !name.is_empty()).map(signed);
        let features = features.collect::<Vec<_>>().join(",").to_lowercase();
        if !features.is_empty() {
            attributes.set("target-features", &features);
        }
        let warnings = facts.apply_features(&mut { FeatureSet::EMPTY }, &features).into_iter();
        let warnings = warnings
            .map(|name| unknown("feature", &name[1..], facts.all_feature_names()))
            .collect();
        Ok(Input {
            module: Module::new(source, Machine { target, triple, attributes })?,
            backend,
            warnings,
        })
    }

    pub fn backend(&self) -> &'static dyn Backend {
        self.backend
    }

    /// Makes declarations of all functions but these.
    pub fn keep_functions(&mut self, names: &[String]) -> Result<(), Error> {
        let module = &self.module;
        let known: Vec<_> =
            (0..module.function_count()).map(|at| module.function_name(at)).collect();
        if let Some(name) = names.iter().find(|&name| !known.iter().any(|each| each == name)) {
            return Err(Error::Usage(unknown("function", name, known.iter().map(|each| &**each))));
        }
        self.module.keep_functions(|name| names.iter().any(|each| each == name));
        Ok(())
    }

    /// Each function's name, and how many instructions it has that are not for debugging.
    pub fn instruction_counts(&self) -> Result<Vec<(String, usize)>, Error> {
        let count = |index| {
            let function = self.module.read_function(index)?;
            let count = function.all_insts().filter(|&inst| !function.is_debug(inst)).count();
            Ok((function.name, count))
        };
        (0..self.module.function_count()).map(count).collect()
    }

    /// What was wrong with the options, but not wrong enough to stop.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Fails if the target has no ABI of this name. That is only a warning: passes ignore the name.
    pub fn check_abi(&self, name: &str) -> Result<(), String> {
        let names = self.backend.abi_names(self.module.triple());
        if names.contains(&name) {
            Ok(())
        } else {
            Err(unknown("ABI", name, names.iter().copied()))
        }
    }

    /// llc's defaults for this target and module.
    pub fn default_options(&self, opt_level: OptLevel) -> Options {
        let code_model = match self.module.flag("Code Model") {
            Some("i32 0") => CodeModel::Tiny,
            Some("i32 2") => CodeModel::Kernel,
            Some("i32 3") => CodeModel::Medium,
            Some("i32 4") => CodeModel::Large,
            _ => CodeModel::Small,
        };
        let abort_mode = self.backend.default_abort_mode(opt_level);
        Options { opt_level, code_model, abort_mode, ..Options::default() }
    }
}

impl TargetOptions {
    /// The target that the options name without the help of a file, if any.
    pub fn backend(&self) -> Result<Option<&'static dyn Backend>, Error> {
        self.choose_triple(None).ok().as_ref().map(backend_for).transpose()
    }

    fn choose_triple(&self, in_file: Option<&str>) -> Result<Triple, Error> {
        let stated =
            self.triple.as_deref().filter(|triple| !triple.is_empty()).or(in_file).map(Triple::new);
        match (stated, self.architecture.as_deref()) {
            (Some(triple), Some(architecture)) => Ok(triple.with_architecture(architecture)),
            (Some(triple), None) => Ok(triple),
            (None, architecture) => {
                let architecture =
                    architecture.or_else(|| self.passes.iter().find_map(|pass| owner_of(pass)));
                let missing = "the file has no target triple; give one, such as -mtriple=aarch64";
                architecture.map(Triple::new).ok_or_else(|| Error::Usage(missing.into()))
            }
        }
    }
}

/// The default architecture of the target that a pass is named after.
fn owner_of(pass: &str) -> Option<&'static str> {
    let target = BACKENDS
        .iter()
        .map(|backend| backend.target())
        .find(|target| pass.starts_with(target.name()))?;
    target.architectures().first().copied()
}

pub(crate) fn backend_for(triple: &Triple) -> Result<&'static dyn Backend, Error> {
    let architectures = |backend: &&dyn Backend| backend.target().architectures();
    let found =
        BACKENDS.iter().find(|backend| backend.target().has_architecture(triple.architecture()));
    found.copied().ok_or_else(|| {
        let known: Vec<_> = BACKENDS.iter().flat_map(architectures).copied().collect();
        Error::Usage(format!(
            "unsupported architecture '{}'; rllc has {}",
            triple.architecture(),
            known.join(", ")
        ))
    })
}
