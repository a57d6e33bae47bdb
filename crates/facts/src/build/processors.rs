//! Compiles features, processors, data layouts and target flags.

use std::collections::HashSet;

use super::emit::{Emitter, identifier};
use super::text::{Line, Text};
use super::{Error, Result};
use crate::table::{CpuRow, FeatureBits, has_bit};

pub fn compile(text: &Text, out: &mut Emitter) -> Result<()> {
    compile_features(text, out)?;

    let layouts = text.lines("data_layout").iter().map(|line| line.word(1));
    out.names("layouts", &layouts.collect::<Result<Vec<_>>>()?)?;
    out.names("layout_triples", &text.names("data_layout")?)?;

    let mut constants = Vec::new();
    for kind in ["direct_flag", "bitmask_flag", "memory_flag", "target_index"] {
        let names = text.names(kind)?;
        let values = text.lines(kind).iter().map(|line| line.number(1));
        let values = values.collect::<Result<Vec<u16>>>()?;
        out.names(&format!("{kind}_names"), &names)?;
        out.table(&format!("{kind}_values"), &values);
        constants.extend(upper_case(&names).zip(values.into_iter().map(usize::from)));
    }
    out.constants("flag", None, constants.into_iter());
    Ok(())
}

fn upper_case(names: &[&str]) -> impl Iterator<Item = String> {
    names.iter().map(|name| identifier(&name.to_ascii_uppercase()))
}

fn compile_features(text: &Text, out: &mut Emitter) -> Result<()> {
    let names = text.names("feature")?;
    if names.len() > size_of::<FeatureBits>() * 8 {
        return Err(Error::TooManyRows(names.len()));
    }
    let listed = |line: &Line, at| -> Result<Vec<usize>> {
        line.list(at)?.map(|name| line.position(&names, name)).collect()
    };
    let implied = text.lines("feature").iter().map(|line| listed(line, 1));
    let implied = implied.collect::<Result<Vec<_>>>()?;
    let closure = |mut pending: Vec<usize>| {
        let mut bits = FeatureBits::default();
        while let Some(feature) = pending.pop() {
            if !has_bit(&bits, feature) {
                bits[feature / 64] |= 1 << (feature % 64);
                pending.extend(&implied[feature]);
            }
        }
        bits
    };
    let closures: Vec<_> = (0..names.len()).map(|feature| closure(vec![feature])).collect();
    out.table("feature_closures", &closures);
    out.names("feature_names", &names)?;
    // AMDGPU has both `DumpCode` and `dumpcode`.
    let mut taken = HashSet::new();
    let constants = upper_case(&names).zip(0..).filter(|(name, _)| taken.insert(name.clone()));
    out.constants("feature", Some("Feature"), constants);

    let mut cpus = Vec::new();
    for line in text.lines("cpu") {
        cpus.push(CpuRow {
            features: closure(listed(line, 1)?),
            tuning: closure(listed(line, 2)?),
        });
    }
    out.table("cpus", &cpus);
    out.names("cpu_names", &text.names("cpu")?)
}
