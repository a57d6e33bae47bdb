//! A target's `semantics` folder: what its own opcodes do.

use std::collections::BTreeSet;

use rllc_facts::{Facts, Opcode};
use rustc_hash::FxHashMap;

use crate::Source;
use crate::diagnostic::{Error, Findings};
use crate::formula::{Formula, Meaning};
use crate::syntax::{Items, read_meanings};

#[derive(Debug, Default)]
pub struct Semantics {
    meanings: FxHashMap<Opcode, Meaning>,
}

impl Semantics {
    pub fn new(sources: &[Source], facts: &Facts) -> Result<Semantics, Error> {
        let (mut items, mut findings) = (Items::of_semantics(), Findings::default());
        for (index, source) in sources.iter().enumerate() {
            items.read(index, source, &mut findings);
        }
        findings.report(sources)?;
        let meanings = read_meanings(&items, facts);
        Ok(Semantics { meanings: meanings.map_err(|mistake| mistake.render(sources))? })
    }

    pub fn of(&self, opcode: Opcode) -> Option<&Meaning> {
        self.meanings.get(&opcode)
    }

    /// Those that any instruction needs.
    pub fn features(&self) -> BTreeSet<u16> {
        let needs = self.meanings.values().flat_map(|meaning| &meaning.features);
        let feature =
            |part: &Formula| if let Formula::Feature(at) = part { Some(at.0) } else { None };
        needs.flat_map(Formula::parts).filter_map(feature).collect()
    }

    /// The meaning of a machine instruction.
    pub fn of_instruction(&self, opcode: Opcode) -> Option<&Meaning> {
        self.of(opcode).filter(|meaning| !meaning.is_generic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_are_placed() {
        for (body, wanted) in [
            ("G_ADD {\n operands d, a, b\n d = a + c }", "3:10: error: unknown name `c`"),
            ("G_ADD {\n operands d, a, b\n d = zext(a) }", "3:6: error: `zext` takes 2 arguments"),
            ("G_ADD {\n operands d, a, b }", "1:13: error: this does not say what `d` is"),
            ("G_ADD {\n operands d, a, b\n a = b }", "3:2: error: expected the result `d`"),
            ("G_ADD {\n operands d, a }", "1:13: error: G_ADD has 3 operands"),
            ("G_ADD {\n operands d, a, lable(b) }", "2:17: error: unknown form `lable`"),
            ("G_ADD {\n operands d, a, b\n d = $x }", "3:6: error: the instruction does not read"),
            ("G_ADD {\n operands d, a, b\n let c = a\n d = c }", "1:13: error: a generic opcode"),
            ("G_ADDD {\n operands d }", "1:13: error: unknown opcode `G_ADDD`"),
        ] {
            let sources = [Source::new("x", &format!("instruction {body}"))];
            let error = Semantics::new(&sources, rllc_facts::generic()).unwrap_err().to_string();
            assert!(error.starts_with(&format!("x:{wanted}")), "{error}");
        }
    }
}
