//! The public API, used as another crate would use it.

use rllc::{Failure, FailureKind, Module, Options};

const PRODUCT: &str = "name: f
legalized: true
regBankSelected: true
body: |
  bb.0:
    %0:gprb(s64) = COPY $x10
    %1:gprb(s64) = G_MUL %0, %0
    $x10 = COPY %1
";

fn run(text: &str, options: Options, pass: &str) -> Result<String, Failure> {
    Module::read("f.mir", text, options.triple("riscv64"))?.run(&[pass])
}

fn select(options: Options) -> Result<String, Failure> {
    run(PRODUCT, options, "instruction-select")
}

#[test]
fn the_processor_and_features_decide_what_is_selected() {
    assert!(select(Options::new().features("+c,+m")).unwrap().contains("= MUL %0, %0"));
    assert!(select(Options::new().cpu("sifive-u74")).unwrap().contains("= MUL %0, %0"));
    assert_eq!(select(Options::new().unoptimized()).unwrap_err().kind(), FailureKind::Pass);
}

#[test]
fn a_callers_rules_are_tried_first() {
    let rules = "select square { match %dst = G_MUL %x, %x  emit %dst = MULW %x, %x }";
    let options = Options::new().features("+m").rules("own.rules", rules).verify_each_pass();
    assert!(select(options).unwrap().contains("= MULW %0, %0"));
}

/// The matcher remembers where each constant has led it, and starts afresh after 65,536 of them.
#[test]
fn rules_still_match_after_very_many_constants() {
    const CONSTANTS: usize = 66_000;
    let compare = |value: &str, number: usize| {
        // Multiples of 64 pass the filter for the rule's own constant, which is 0.
        let constant = format!("%c{number}:_(s32) = G_CONSTANT i32 {}", 64 * number);
        let result = format!("%r{number}:_(s32) = G_ICMP intpred(ne), {value}, %c{number}");
        format!("    {constant}\n    {result}\n    $w0 = COPY %r{number}\n")
    };
    let mut text = "name: f\nbody: |\n  bb.0:\n    %any:_(s32) = COPY $w0\n".to_owned();
    text.extend((1..=CONSTANTS).map(|number| compare("%any", number)));
    text += "    %bit:_(s32) = G_ASSERT_ZEXT %any, 1\n";
    text += &compare("%bit", 0);
    let module = Module::read("f.mir", text.as_str(), Options::new().triple("aarch64")).unwrap();
    let combined = module.run(&["aarch64-prelegalizer-combiner"]).unwrap();
    assert_eq!(combined.matches("G_ICMP").count(), CONSTANTS);
    assert!(combined.contains("$w0 = COPY %bit"));
}

/// A batch of the match table has 64 tests, and keeps four of its slots for the root's registers.
#[test]
fn an_arm_may_be_as_large_as_the_limits_allow() {
    let values: String = (0..253).map(|n| format!("let v{n} = use_count(%x) + {n}\n")).collect();
    for (wanted, opcode) in [(254, "= MULW "), (255, "= MULH ")] {
        let rules = format!(
            "select large {{ match %dst = G_MUL %x, _\n{values} when v252 == {wanted}\n\
             emit %dst = MULW %x, %x }}\n\
             select small {{ match %dst = G_MUL _, %y  emit %dst = MULH %y, %y }}"
        );
        let output = select(Options::new().features("+m").rules("own.rules", &rules)).unwrap();
        assert!(output.contains(&format!("{opcode}%0, %0")), "{output}");
    }
}

#[test]
fn simple_output_leaves_out_defaults() {
    let has_defaults = |options| run(PRODUCT, options, "none").unwrap().contains("failedISel");
    assert!(has_defaults(Options::new()));
    assert!(!has_defaults(Options::new().simplify_output()));
}

#[test]
fn a_failure_says_what_is_at_fault() {
    let changed = |old, new| run(&PRODUCT.replace(old, new), Options::new(), "none");
    for (outcome, kind, message) in [
        (select(Options::new().features("+zbbb")), FailureKind::Options, "'zbbb'"),
        (run(PRODUCT, Options::new(), "legaliser"), FailureKind::Options, "'legalizer'"),
        (changed("G_MUL", "G_MULL"), FailureKind::Syntax, "f.mir:7:20"),
        (select(Options::new().rules("own.rules", "rule")), FailureKind::Rules, "own.rules"),
        (changed("%1:gprb(s64)", "%1:gprb(s32)"), FailureKind::Verifier, "Bad machine code"),
    ] {
        let failure = outcome.unwrap_err();
        assert_eq!(failure.kind(), kind, "{failure}");
        assert!(failure.to_string().contains(message), "{failure}");
    }
}

#[test]
fn each_mistake_in_rules_is_a_diagnostic() {
    let rules = "select a { match %d = G_MULL %x, _  emit %d = COPY %x }\ntier late = high";
    let failure = select(Options::new().rules("own.rules", rules)).unwrap_err();
    let places =
        failure.diagnostics().iter().map(|it| (it.severity, &*it.path, it.line, it.column));
    let error = rllc::Severity::Error;
    assert!(places.eq([(error, "own.rules", 1, 23), (error, "own.rules", 2, 13)]), "{failure}");
    assert!(failure.diagnostics()[0].message.starts_with("unknown opcode `G_MULL`"));
}
