//! The reader's short cuts for text that is laid out as llc prints it change nothing.

use proptest::collection::vec;
use proptest::prelude::*;
use rllc::{Module, Options};

/// A `~` stands where llc prints nothing, and the short cuts allow nothing.
const DECLARATION: &str = r"  - \{ id: 0?(1|2|8|10)~, class: (_|_|_|gpr|gpr32)~, preferred-register: '', flags: \[  \] \}\n";
const INSTRUCTION: &str = concat!(
    r"    (%(1|2|8|10)(:_\(s32\)|:_\(s32\)|:_\(s64\)|:gpr\(s32\)|:gpr32)~ = ",
    r"(COPY \$w[01]|G_CONSTANT i32 -?[017]|G_IMPLICIT_DEF)",
    r"|\$w0~ = COPY %(1|2|8)(\(s32\)|\(s64\))?|KILL (killed )?\$w[01]~, implicit \$w1)~\n",
);

/// The printed function, or what is wrong with it, without the place.
fn outcome(text: &str) -> Result<String, String> {
    let module = Module::read("f.mir", text, Options::new().triple("aarch64"));
    module.and_then(|module| module.run(&["none"])).map_err(|failure| {
        let message = failure.to_string();
        let located = message.strip_prefix("f.mir:").and_then(|rest| rest.split_once(' '));
        located.map_or(&*message, |(_, rest)| rest.lines().next().unwrap_or(rest)).to_owned()
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn layout_changes_nothing(registers in vec(DECLARATION, 0..4), body in vec(INSTRUCTION, 1..5)) {
        let (registers, body) = (registers.concat(), body.concat());
        // The short cuts look ahead, and leave the last bytes of a body alone.
        let end = "RET_ReallyLR implicit $w0, implicit $w1";
        let text = format!("name: f\nregisters:\n{registers}body: |\n  bb.0:\n{body}    {end}\n");
        let usual = outcome(&text.replace('~', ""));
        prop_assert_eq!(&usual, &outcome(&text.replace('~', "\t")), "{}", text);
        if let Ok(printed) = usual {
            prop_assert_eq!(outcome(&printed), Ok(printed));
        }
    }
}
