//! What each directive, variable and option accepts, and where a failure is reported.

use proptest::prelude::*;
use rllc_filecheck::{Dump, Options, Verbosity, Verdict, check, lint};

fn with(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

/// `checks` accept `good`, and reject `bad` with a first error at `position`.
#[track_caller]
fn tells_apart(options: &Options, checks: &str, good: &str, bad: &str, position: &str) {
    let report = check(checks, good, options);
    assert!(report.passed(), "{report}");
    let report = check(checks, bad, options);
    assert_eq!(report.verdict, Verdict::Failed, "{checks}");
    assert!(report.to_string().starts_with(&format!("{position}: error: ")), "{report}");
}

#[test]
fn directives_constrain_order_and_lines() {
    for (checks, good, bad, position) in [
        ("CHECK: a\nCHECK: b", "a x b", "b a", "2:8"),
        ("CHECK: a\nCHECK-NEXT: b", "a\nb", "a\n\nb", "2:13"),
        ("CHECK: a\nCHECK-NEXT: b", "a\nb", "a b", "2:13"),
        ("CHECK: a\nCHECK-SAME: b", "a b", "a\nb", "2:13"),
        ("CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b", "a\n\nb", "a\n \nb\n", "2:13"),
        ("CHECK: a\nCHECK-NOT: x\nCHECK: b", "x a b x", "a x b", "2:12"),
        ("CHECK: a\nCHECK-NOT: x", "x a", "a x", "2:12"),
        ("CHECK-DAG: a\nCHECK-DAG: b\nCHECK: c", "b a c", "b c a", "3:8"),
        ("CHECK-DAG: a\nCHECK-DAG: a\nCHECK-DAG: a", "a a a", "a a", "3:12"),
        ("CHECK-DAG: ab\nCHECK-DAG: b", "ab b", "ab", "2:12"),
        ("CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b", "a b", "b a", "3:12"),
        ("CHECK-LABEL: f\nCHECK: a\nCHECK-LABEL: g", "f a g", "f g a", "2:8"),
        ("CHECK-COUNT-3: a", "a a a", "a a", "1:16"),
        ("CHECK{LITERAL}: [[a]] {{b}}", "[[a]] {{b}}", "a b", "1:17"),
        ("COM: CHECK: x\nMY-CHECK: y\nCHECK: a", "a", "x y", "3:8"),
    ] {
        tells_apart(&Options::default(), checks, good, bad, &format!("<checks>:{position}"));
    }
}

#[test]
fn variables_carry_texts_and_numbers() {
    for (checks, good, bad, position) in [
        ("CHECK: [[X:a|ab]]\nCHECK: =[[X]];", "ab =ab;", "ab =a;", "2:8"),
        ("CHECK: [[X:[a-z]+]]=[[X]];", "ab=ab;", "ab=ba;", "1:8"),
        ("CHECK: [[X:.]]\nCHECK: [[X]]!", ". .!", ". a!", "2:8"),
        ("CHECK: r[[#N:]]\nCHECK: r[[#mul(N, 2) - (1 + 1)]]", "r6 r10", "r6 r12", "2:8"),
        ("CHECK: [[#%#.4X,N:]]\nCHECK: [[#N + 0x10]]", "0x00FF 0x010F", "0x00FF 0x10F", "2:8"),
        ("CHECK: [[#%d,N:]]\nCHECK: =[[#div(N, 2)]]", "-7 =-3", "-7 =-4", "2:8"),
        ("CHECK: [[#N:]]\nCHECK: [[#N - 5]]", "6 1", "4 -1", "2:11"),
        ("CHECK: [[#0xffffffffffffffff + 1]]", "18446744073709551616", "0", "1:8"),
        ("\nCHECK: [[@LINE+1]] [[#@LINE]]", "3 2", "2 1", "2:8"),
    ] {
        tells_apart(&Options::default(), checks, good, bad, &format!("<checks>:{position}"));
    }
}

#[test]
fn a_wildcard_before_a_repeated_variable_stays_within_the_budget() {
    let input = format!("{} 1=2\n 3=3", "a".repeat(50_000));
    let report = check("CHECK: {{.*}} [[X:[0-9]]]=[[X]]", input, &Options::default());
    assert!(report.passed(), "{report}");
}

#[test]
fn options_change_what_matches() {
    let first = "<checks>:1:8";
    tells_apart(&with(|o| o.match_full_lines = true), "CHECK: a b", " a  b ", "a b c", first);
    tells_apart(&with(|o| o.strict_whitespace = true), "CHECK: a b", "a b", "a\tb", first);
    tells_apart(&with(|o| o.ignore_case = true), "CHECK: a{{[^c]}}", "AB", "AC", first);
    let defines = with(|o| o.defines = vec!["X=a".into(), "#%x,N=9+1".into()]);
    tells_apart(&defines, "CHECK: [[X]] [[#N+1]]", "a b", "a 11", first);
    let implicit = with(|o| o.implicit_check_not = vec!["x".into()]);
    tells_apart(&implicit, "CHECK: a x", "a x", "a x x", "command line:1:22");
    let overlap = with(|o| o.allow_dag_overlap = true);
    tells_apart(&overlap, "CHECK-DAG: ab\nCHECK-DAG: b", "ab", "b", "<checks>:1:12");
}

#[test]
fn only_globals_outlive_a_label_under_variable_scope() {
    let passes = |name: &str, options: &Options| {
        let checks = format!("CHECK: [[{name}:a]]\nCHECK-LABEL: f\nCHECK: [[{name}]]");
        check(checks, "a f a", options).passed()
    };
    let scoped = with(|o| o.enable_var_scope = true);
    assert!(passes("X", &Options::default()));
    assert!(!passes("X", &scoped));
    assert!(passes("$X", &scoped));
}

#[test]
fn a_pattern_of_empty_variables_matches_nowhere() {
    assert!(check("CHECK-NOT: [[X]]", "a", &with(|o| o.defines = vec!["X=".into()])).passed());
}

#[test]
fn malformed_checks_are_located() {
    let too_deep = format!("CHECK: [[#{}1]]", "(".repeat(100_000));
    for (checks, expected) in [
        ("nothing", "error: no check strings found with prefix 'CHECK:'"),
        ("CHECK:", "1:7: error: found empty check string"),
        ("CHECK-NEXT: a", "1:1: error: found 'CHECK-NEXT' without previous"),
        ("CHECK_NOT: a", "1:1: error: misspelled directive 'CHECK_NOT:'"),
        ("CHECK-DAG-NOT: a", "1:7: error: unsupported -NOT combo"),
        ("CHECK-COUNT-0: a", "1:14: error: invalid count"),
        ("CHECK-LABEL: [[X]]", "1:1: error: found 'CHECK-LABEL:' with variable"),
        ("CHECK: {{a", "1:8: error: found start of regex string with no end"),
        ("CHECK: {{(}}", "1:10: error: invalid regex: parentheses not balanced"),
        ("CHECK: [[X:a]] [[#X:]]", "1:19: error: string variable with name 'X' already exists"),
        ("CHECK: [[#%x,A:]]\nCHECK: [[#A+@LINE]]", "2:11: error: implicit format conflict"),
        ("CHECK: [[#%.999u,]]", "1:13: error: precision in format specifier is above 255"),
        (&too_deep, "1:111: error: expression nests deeper than 100 levels"),
    ] {
        let report = check(checks, "a", &Options::default());
        assert_eq!(report.verdict, Verdict::Invalid);
        assert!(report.to_string().contains(expected), "{report}");
    }
}

#[test]
fn the_dump_marks_matches_and_failures() {
    let options = with(|o| o.verbosity = Verbosity::Matches);
    let report = check("CHECK: [[X:a+]]\nCHECK: [[X]] = load", "aa\naa = lead\n", &options);
    let expected = r#"<<<<<<
           1: aa·
check:1'0     ^~
check:1'1     ^~  captured var "X"
check:2'0       X error: no match found
check:2'1         with "X" equal to "aa"
           2: aa = lead·
check:2'0     ~~~~~~~~~~
check:2'2        ?       possible intended match
>>>>>>
"#;
    assert!(report.to_string().ends_with(&expected.replace('·', " ")), "{report}");
}

#[test]
fn the_diff_shows_each_change_once() {
    let checks = "\
CHECK-LABEL: f:
CHECK-NEXT: [[A:%[0-9]+]] = arg
CHECK-NEXT: [[B:%[0-9]+]] = mul [[A]]
CHECK-NEXT: [[C:%[0-9]+]] = add [[B]]
CHECK-NEXT: store [[C]]
CHECK-NEXT: ret
CHECK-LABEL: g:";
    let input = "f:\n%0 = arg\n%1 = shl %0\n%2 = add %1\nstore %1\nfence\nret\nunchecked\ng:\n";
    let expected = "
--- expected: <checks>:3
+++ actual: <stdin>:3
 f:
 %0 = arg
-[[B:%[0-9]+]] = mul %0
+%1 = shl %0
 %2 = add %1
-store %2
+store %1
+fence
 ret
 unchecked
 g:
";
    let plain = check(checks, input, &Options::default());
    assert_eq!(
        check(checks, input, &with(|o| o.diff = true)).to_string(),
        format!("{plain}{expected}")
    );
}

#[test]
fn the_lint_finds_directives_that_do_nothing() {
    let run_lines = "; RUN: tool | FileCheck %s \\\n; RUN:   --check-prefixes=CHECK,FAST\n";
    for (line, expected) in [
        ("; CHECK-NXT: a", Some("did you mean 'CHECK-NEXT:'?")),
        ("; FAST-next: a", Some("did you mean 'FAST-NEXT:'?")),
        ("; CHEKC-NOT: a", Some("did you mean 'CHECK-NOT:'?")),
        ("; CHECK-COUNT: a", Some("did you mean 'CHECK-COUNT-<n>:'?")),
        ("; CHECK{LITTERAL}: a", Some("unknown modifier")),
        ("; CHECK-NEXT a", Some("is not followed by a colon")),
        ("; CHECK : a", Some("is not followed by a colon")),
        ("; SLOW-NEXT: a", Some("no RUN line uses the prefix 'SLOW'")),
        ("; CHECk: a", Some("did you mean 'CHECK:'?")),
        ("; check-next: a", Some("did you mean 'CHECK-NEXT:'?")),
        ("; Fast-Count-2: a", Some("did you mean 'FAST-COUNT-2:'?")),
        ("; fast: a", Some("did you mean 'FAST:'?")),
        ("; Run: tool %s", Some("did you mean 'RUN:'?")),
        ("; Run: twice", None),
        ("fast: true", None),
        ("; FAST-COUNT-2: a", None),
        ("; TODO: turn the CHECK below into CHECK-NEXT", None),
        ("; FAST math is on here", None),
        ("; COM: CHECK-NXT: a", None),
    ] {
        let report = lint(format!("{run_lines}{line}"), &Options::default());
        let text = report.to_string();
        assert_eq!(report.passed(), expected.is_none(), "{line}: {text}");
        if let Some(expected) = expected {
            assert!(
                text.starts_with("<checks>:3:3: warning: ") && text.contains(expected),
                "{text}"
            );
        }
    }
}

fn check_files() -> impl Strategy<Value = String> {
    let suffix = "(|||-NEXT|-SAME|-NOT|-DAG|-LABEL|-COUNT-2)";
    let piece = r"(a|b|é|1|\{\{[ab.^$]\}\}|\{\{.*\}\}|\[\[X(:[ab]\*)?\]\]|\[\[#N(:|-1)\]\])";
    let noise = r"[\[\]{}()#%,:@\\*a1 ]{1,6}";
    let line = prop_oneof![
        8 => prop::string::string_regex(&format!("CHECK{suffix}: {piece}{{1,2}}\n")).unwrap(),
        1 => prop::string::string_regex(&format!("CHECK: {noise}\n")).unwrap(),
        1 => Just("CHECK-EMPTY:\n".to_owned()),
    ];
    prop::collection::vec(line, 1..5).prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn line_ends_and_byte_order_marks_change_nothing(
        checks in check_files(),
        input in "[ab1é \n]{1,20}",
    ) {
        let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let options = Options::default();
        let clean = check(&checks, input.as_str(), &options);
        let converted = check(windows(&checks), windows(&input), &options);
        prop_assert_eq!(clean.to_string(), converted.to_string());
        prop_assert_eq!(clean.verdict, converted.verdict);
        for untidy in [checks.replace('\n', " \t\n"), checks.trim_end().to_owned()] {
            prop_assert_eq!(clean.verdict, check(untidy, input.as_str(), &options).verdict);
        }
    }

    #[test]
    fn reporting_keeps_the_verdict(checks in check_files(), input in "[ab1é \t\r\n]{0,20}") {
        let quiet = with(|o| o.allow_empty = true);
        let (verbosity, dump) = (Verbosity::Searches, Dump::Always);
        let loud = Options { verbosity, dump, diff: true, color: true, ..quiet.clone() };
        let verdict = |options| check(&checks, input.as_str(), options).verdict;
        prop_assert_eq!(verdict(&quiet), verdict(&loud));
    }
}
