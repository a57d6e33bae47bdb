//! The operand of `S_DELAY_ALU`, which MIR spells like `.id0_VALU_DEP_1_skip_NEXT_id1_NONE`.
//!
//! It packs two dependencies, and the distance between the instructions that wait for them.

/// A family of names, and what is added to the number that follows one.
type Family = (&'static str, i64);

const DEPENDENCIES: [Family; 3] = [("VALU_DEP_", 0), ("TRANS32_DEP_", 4), ("SALU_CYCLE_", 8)];
const SKIP_SHIFT: u32 = 4;
const SECOND_SHIFT: u32 = 7;

fn dependency_name(value: i64) -> String {
    match DEPENDENCIES.iter().rfind(|(_, base)| value > *base) {
        Some((family, base)) => format!("{family}{}", value - base),
        None => "NONE".into(),
    }
}

fn skip_name(value: i64) -> String {
    match value {
        0 => "SAME".into(),
        1 => "NEXT".into(),
        _ => format!("SKIP_{}", value - 1),
    }
}

pub fn mnemonic(value: i64) -> Option<String> {
    let (first, skip, second) = (value & 15, value >> SKIP_SHIFT & 7, value >> SECOND_SHIFT);
    let first = dependency_name(first);
    match (skip, second) {
        (0, 0) => Some(format!(".id0_{first}")),
        (_, 0..16) => {
            Some(format!(".id0_{first}_skip_{}_id1_{}", skip_name(skip), dependency_name(second)))
        }
        _ => None,
    }
}

pub fn value(mnemonic: &str) -> Option<i64> {
    let rest = mnemonic.strip_prefix(".id0_")?;
    let (first, rest) = rest.split_once("_skip_").unwrap_or((rest, "SAME_id1_NONE"));
    let (skip, second) = rest.split_once("_id1_")?;
    let dependency = |name| (0..16).find(|&value| dependency_name(value) == name);
    let skip = (0..8).find(|&value| skip_name(value) == skip)?;
    Some(dependency(first)? | skip << SKIP_SHIFT | dependency(second)? << SECOND_SHIFT)
}
