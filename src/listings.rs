//! What `-list-passes`, `-list-rules`, `-list-vocabulary` and `-mcpu=help` print.

use std::fmt::Write;

use rllc::internal::{BACKENDS, TargetOptions};
use rllc_mir::{FeatureSet, Triple};
use rllc_passes::OptLevel;
use rllc_rules::{Compiler, Layer};

pub fn passes() -> Result<String, std::fmt::Error> {
    let mut list = String::new();
    writeln!(list, "every target:")?;
    writeln!(list, "  {:36} Read, verify and print, and nothing else", "none")?;
    writeln!(list, "  {:36} Verify the function", "machineverifier")?;
    writeln!(list, "  {:36} Write the control flow as a Graphviz file", "dot-machine-cfg")?;
    for backend in BACKENDS {
        writeln!(list, "\n{}:", backend.target().name())?;
        for pass in backend.passes() {
            writeln!(list, "  {:36} {}", pass.name, pass.description)?;
        }
        for level in [OptLevel::O0, OptLevel::O2] {
            let names = backend.pipeline(level).iter().map(|&name| {
                let is_present = backend.passes().iter().any(|pass| pass.name == name);
                if is_present { name.to_owned() } else { format!("[{name}]") }
            });
            writeln!(list, "  pipeline at -{level:?}: {}", names.collect::<Vec<_>>().join(" "))?;
        }
    }
    writeln!(list, "\nPasses in brackets are llc's alone.")?;
    Ok(list)
}

/// For each target that has the pass.
pub fn rules(name: &str) -> anyhow::Result<String> {
    let mut list = String::new();
    for backend in BACKENDS {
        let pass = backend.passes().iter().find(|pass| pass.name == name);
        let Some(rules) = pass.and_then(|pass| pass.rules) else { continue };
        writeln!(list, "{}:", backend.target().name())?;
        for (number, rule) in rules.table.rules().enumerate() {
            let groups: String = rule.names().skip(1).map(|group| format!(" {group}")).collect();
            let groups = if rule.always { " (always on)" } else { &groups };
            writeln!(list, "{number:5} {:44} {}:{}{groups}", rule.name, rule.path, rule.line)?;
        }
    }
    if list.is_empty() {
        let passes = BACKENDS.iter().flat_map(|backend| backend.passes());
        let known = passes.filter(|pass| pass.rules.is_some()).map(|pass| pass.name);
        let hint = match rllc_rules::nearest(name, known) {
            Some(nearest) => format!("did you mean '{nearest}'?"),
            None => "-list-passes shows the passes".into(),
        };
        anyhow::bail!("'{name}' is not a pass with rules; {hint}");
    }
    Ok(list)
}

/// The public names of the prelude, then those of the target that the options name, or else of
/// every target.
pub fn vocabulary(options: &TargetOptions) -> anyhow::Result<String> {
    let backends = options.backend()?.map_or(BACKENDS.to_vec(), |backend| vec![backend]);
    let mut list = String::new();
    for (index, backend) in backends.into_iter().enumerate() {
        let compiler = Compiler::new(backend.library().all_sources(), backend.rule_facts());
        let mut file = None;
        for export in
            compiler.vocabulary().filter(|it| index == 0 || it.span.layer == Layer::Target)
        {
            if file.replace(export.span.source) != Some(export.span.source) {
                writeln!(list, "{}:\n", compiler.sources()[export.span.source].path)?;
            }
            writeln!(list, "  {}", export.signature)?;
            export.documentation.iter().try_for_each(|line| writeln!(list, "      {line}"))?;
            writeln!(list)?;
        }
    }
    Ok(list)
}

/// The processors and features of the target that the options name, or else of every target.
pub fn processors(options: &TargetOptions) -> anyhow::Result<String> {
    let named = options.backend()?.map(|backend| backend.target().name());
    let mut list = String::new();
    let targets = BACKENDS.iter().map(|backend| backend.target());
    for target in targets.filter(|target| named.is_none_or(|name| name == target.name())) {
        let facts = target.facts(&Triple::new(target.architectures()[0]), &FeatureSet::EMPTY);
        let whose = if named.is_some() { "this target" } else { target.name() };
        let cpus: Vec<_> = facts.all_cpu_names().collect();
        for (what, mut names) in [("CPUs", cpus), ("features", facts.all_feature_names().collect())]
        {
            names.sort_unstable();
            writeln!(list, "Available {what} for {whose}:\n\n  {}\n", names.join("\n  "))?;
        }
    }
    writeln!(list, "-mcpu=NAME picks a processor, and -mattr=+a,-b adds and removes features.")?;
    Ok(list)
}
