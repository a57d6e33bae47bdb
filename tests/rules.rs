//! The rule compiler on the manual's examples, and on what only built-in files can say.

use std::fs;

use rllc::internal::BACKENDS;
use rllc_passes::Backend;
use rllc_rules::table::Action;
use rllc_rules::{Compiler, Error, Layer, RuleKind, Source};

/// Fails on a warning too.
fn compile(backend: &dyn Backend, layer: Layer, text: &str) -> Result<(), Error> {
    let mut sources = backend.library().all_sources();
    let own = sources.len()..;
    sources.push(Source { layer, ..Source::new("example", text) });
    let mut compiler = Compiler::new(sources, backend.rule_facts());
    compiler.check(own.clone())?;
    for kind in [RuleKind::Combine, RuleKind::Lowering, RuleKind::Selection] {
        compiler.table_of_sources(own.clone(), kind)?;
    }
    compiler.contracts()?;
    Some(compiler.warnings()?).filter(|all| !all.is_empty()).map_or(Ok(()), |all| Err(Error(all)))
}

/// A block counts by what it holds, so that one cannot escape by lacking its tag.
#[test]
fn every_rule_example_in_the_docs_compiles() {
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain(["README.md".into(), "passes/rules/README.md".into()]) {
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("```").skip(1).step_by(2) {
            let (tag, code) = block.split_once('\n').unwrap();
            let has = |keyword: &str| code.lines().any(|line| line.starts_with(keyword));
            if tag != "rules"
                && !["rule ", "lower ", "select ", "pattern ", "extern "].into_iter().any(has)
            {
                continue;
            }
            let layer = if has("extern ") { Layer::Target } else { Layer::User };
            let errors = BACKENDS.iter().map(|&backend| compile(backend, layer, code).err());
            if let Some(errors) = errors.collect::<Option<Vec<_>>>() {
                panic!("{}: no target takes\n{code}\n{}", page.display(), errors[0]);
            }
            count += 1;
        }
    }
    assert!(count >= 7, "only {count} examples");
}

#[test]
fn every_public_name_is_documented() {
    for &backend in BACKENDS {
        let compiler = Compiler::new(backend.library().all_sources(), backend.rule_facts());
        let bare = compiler.vocabulary().filter(|export| export.documentation.is_empty());
        assert_eq!(bare.map(|export| export.signature).collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn nine_tenths_of_the_selection_rules_need_no_action() {
    let (mut all, mut with_actions) = (0, Vec::new());
    for backend in BACKENDS {
        let mut compiler = Compiler::new(backend.library().all_sources(), backend.rule_facts());
        for rule in
            compiler.check(..).unwrap().iter().filter(|rule| rule.kind == RuleKind::Selection)
        {
            let mut actions = rule.arms.iter().flat_map(|(arm, _)| &arm.actions);
            all += 1;
            if actions.any(|action| matches!(action, Action::Call { .. })) {
                with_actions.push(rule.name.clone());
            }
        }
    }
    assert!(10 * with_actions.len() <= all, "of {all} rules, these have actions: {with_actions:?}");
}

#[test]
fn actions_and_match_data_are_checked() {
    let externs =
        "extern x { type A  type B  fn find(reg) -> A?  action use_a(A)  action use_b(B) }";
    for (clauses, message) in [
        ("when use_a(find(%x)) apply erase root", "`use_a` is an action; matching cannot change"),
        ("apply replace %dst, use_a(find(%x))", "`use_a` has no result"),
        ("apply use_b(find(%x))", "expected `B`, found `A`"),
    ] {
        let text = format!("{externs}\nrule a {{ match %dst = G_ABS %x {clauses} }}");
        let error = compile(BACKENDS[0], Layer::Target, &text).unwrap_err();
        assert!(error.0[0].message.starts_with(message), "{error}");
    }
}
