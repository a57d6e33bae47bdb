//! The tests of built-in rules are compiled to Rust, and those of a user's are interpreted. This
//! runs the targets' lit tests, which fire every built-in rule, both ways.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use rllc::internal::{BACKENDS, Input};
use rllc_lit::script::{Context, Script};
use rllc_passes::Options;
use rllc_passes::rules::{Observer, RecompiledRules};
use rllc_rules::Compiler;

use crate::arguments::Arguments;

/// The `rllc` commands that run passes on the file itself.
fn commands(source: &Path) -> Vec<Arguments> {
    let (scratch, features) = (Path::new("unused"), BTreeSet::new());
    let context = Context { source, scratch, features, substitutions: &[] };
    let script = Script::parse(&fs::read_to_string(source).unwrap(), &context).unwrap();
    let commands = script.runs.iter().flat_map(|run| run.commands.commands());
    let commands = commands.filter(|command| matches!(&*command.words[0].text, "rllc" | "llc"));
    let words = commands.map(|command| command.words.iter().map(|word| (&word.text).into()));
    let all = words.map(|words| Arguments::from_words(words.collect()).unwrap());
    all.filter(|arguments| arguments.input == source).collect()
}

/// Gives the names of the rules that have fired.
fn compare(target: &str) -> Vec<String> {
    let recompiled: &RecompiledRules = Box::leak(Box::default());
    let (compiled, interpreted) = (Arc::<Observer>::default(), Arc::<Observer>::default());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("test").join(target);
    let tests = rllc_lit::discover(&[folder]).unwrap();
    for test in tests.iter().filter(|test| test.path.extension().is_some_and(|it| it == "mir")) {
        for arguments in commands(&test.path) {
            let text = fs::read(&test.path).unwrap();
            let input = Input::read("test", text, &arguments.target_options()).unwrap();
            let output = |observer: &Arc<Observer>, recompiled_rules| {
                let (observer, mut output) = (Some(observer.clone()), Vec::new());
                let options = arguments.options(&input).unwrap();
                let options = Options { observer, recompiled_rules, ..options };
                let pipeline = arguments.pipeline(&input, arguments.range(), options).unwrap();
                let run = pipeline.run(&Default::default(), Some(&mut output), &mut Vec::new());
                (run.is_ok(), String::from_utf8(output).unwrap())
            };
            let (expected, found) =
                (output(&compiled, None), output(&interpreted, Some(recompiled)));
            assert_eq!(expected, found, "{}", test.path.display());
        }
    }
    assert_eq!(compiled.counts(), interpreted.counts());
    interpreted.counts().into_keys().map(|(_, rule)| rule).collect()
}

#[test]
fn every_built_in_rule_does_the_same_compiled_and_interpreted() {
    let fired: BTreeSet<_> = ["aarch64", "amdgpu", "riscv"].into_iter().flat_map(compare).collect();
    // The members of a family share their place in a file, and one stands for all.
    let mut families = BTreeMap::<_, Vec<String>>::new();
    for backend in BACKENDS {
        let mut compiler = Compiler::new(backend.library().all_sources(), backend.rule_facts());
        for rule in compiler.check(..).unwrap() {
            let place = (compiler.sources()[rule.span.source].path.clone(), rule.span.start);
            families.entry(place).or_default().push(rule.name.clone());
        }
    }
    families.retain(|_, members| !members.iter().any(|member| fired.contains(member)));
    assert!(families.is_empty(), "these rules have not fired: {families:?}");
}
