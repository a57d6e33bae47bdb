//! Recognises the RUN lines that checks can be generated for.

use std::path::Path;

use crate::shell::{CommandList, Invocation};
use crate::tools::own_command;

/// A RUN line of the form `llc ... | FileCheck %s`, perhaps with filters in between.
pub struct CheckedRun {
    /// The line without its FileCheck.
    pub producer: CommandList,
    pub prefixes: Vec<String>,
}

impl CheckedRun {
    pub fn new(commands: &CommandList, test: &Path) -> Option<Self> {
        let mut producer = commands.clone();
        let (_, pipeline) = producer.pipelines.last_mut()?;
        let [llc, filecheck] = [pipeline.first()?, pipeline.last()?].map(|command| {
            Invocation::new(command.words.iter().map(|word| word.text.clone()).collect())
        });
        let runs = |invocation: &Invocation, name| {
            // A command that goes to the installed llc has its path.
            let program = invocation.program.rsplit('/').next().unwrap_or_default();
            own_command(program.trim_end_matches("-22")) == Some(name) && !invocation.is_negated()
        };
        let checks_are_here = filecheck.arguments.iter().any(|word| Path::new(word) == test);
        pipeline.pop();
        (runs(&llc, "rllc") && runs(&filecheck, "rfilecheck") && checks_are_here)
            .then(|| Self { producer, prefixes: prefixes(&filecheck.arguments) })
    }
}

fn prefixes(arguments: &[String]) -> Vec<String> {
    let mut prefixes = Vec::new();
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let (option, value) = word.split_once('=').map_or((word, None), |(o, v)| (o, Some(v)));
        if matches!(option.trim_start_matches('-'), "check-prefix" | "check-prefixes") {
            let list = value.or_else(|| words.next()).unwrap_or_default();
            prefixes.extend(list.split_terminator(',').map(str::to_owned));
        }
    }
    if prefixes.is_empty() { vec!["CHECK".to_owned()] } else { prefixes }
}
