//! A target's `semantics` folder: what its own opcodes do.

use rllc_facts::{Facts, Opcode};
use rustc_hash::FxHashMap;

use crate::Source;
use crate::diagnostic::{Error, Findings};
use crate::formula::Meaning;
use crate::syntax::{Items, read_meaning};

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
        let entries = items.rules.iter();
        let meanings =
            entries.map(|(name, (span, entry))| read_meaning(&items, facts, name, *span, entry));
        let meanings = meanings.collect::<Result<_, _>>();
        Ok(Semantics { meanings: meanings.map_err(|mistake| mistake.render(sources))? })
    }

    pub fn of(&self, opcode: Opcode) -> Option<&Meaning> {
        self.meanings.get(&opcode)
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
            ("G_ADDD {\n operands d }", "1:13: error: unknown opcode `G_ADDD`"),
        ] {
            let sources = [Source::new("x", &format!("instruction {body}"))];
            let error = Semantics::new(&sources, rllc_facts::generic()).unwrap_err().to_string();
            assert!(error.starts_with(&format!("x:{wanted}")), "{error}");
        }
    }
}
