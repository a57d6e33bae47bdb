//! References to metadata, and the nodes that a function defines for itself.

use super::Reader;
use super::cursor::Cursor;
use super::error::{Result, fail};
use super::yaml::Scalar;
use crate::MetadataId;
use crate::ir::names::quote;

/// How deep `inlinedAt` may nest in a location that is written in place.
const MAX_INLINED_DEPTH: usize = 200;

/// The fields of a `!DILocation` in printing order, each with the value that is left out.
const LOCATION_FIELDS: [(&str, &str); 7] = [
    ("line", ""),
    ("column", "0"),
    ("scope", ""),
    ("inlinedAt", ""),
    ("isImplicitCode", "false"),
    ("atomGroup", "0"),
    ("atomRank", "0"),
];

impl Reader<'_> {
    pub(super) fn metadata(&mut self, cursor: &mut Cursor<'_>) -> Result<MetadataId> {
        if cursor.peek_at(1) == b'D' {
            let text = self.inline_node(cursor, 0)?;
            let number = self.module.location_number(&text).map(MetadataId::Numbered);
            return Ok(number.unwrap_or_else(|| MetadataId::Inline(self.function.intern(&text))));
        }
        let number = self.node_number(cursor)?;
        // llc spells out an expression, and a location that the IR does not use.
        if number >= self.module.source.ir.metadata.first_unreachable
            && let Some(node) = self.module.metadata(number)
            && let Ok(text) = self.inline_node(&mut Cursor::new(node, 0), 0)
        {
            return Ok(MetadataId::Inline(self.function.intern(&text)));
        }
        Ok(MetadataId::Numbered(number))
    }

    /// The number that a `!N` has in the output.
    fn node_number(&self, cursor: &mut Cursor<'_>) -> Result<u32> {
        let start = cursor.offset();
        if !cursor.eat(b'!') {
            return cursor.fail("expected a metadata node");
        }
        if !cursor.peek().is_ascii_digit() {
            return cursor.fail("expected metadata id after '!'");
        }
        let id = cursor.id()?;
        cursor.skip_gap();
        let number =
            self.module.source.ir.metadata.number_of(id).or_else(|| self.machine_metadata.get(id));
        number.map_or_else(|| fail(start, format!("use of undefined metadata '!{id}'")), Ok)
    }

    fn inline_node(&self, cursor: &mut Cursor<'_>, depth: usize) -> Result<String> {
        let start = cursor.offset();
        if cursor.keyword("!DIExpression") {
            let elements = cursor.list(|cursor| match cursor.peek() {
                b'D' => Ok(cursor.identifier().to_owned()),
                _ => cursor.integer::<u64>().map(|number| number.to_string()),
            })?;
            return Ok(format!("!DIExpression({})", elements.join(", ")));
        }
        if !cursor.keyword("!DILocation") {
            return cursor.fail("expected a metadata node");
        }
        if depth > MAX_INLINED_DEPTH {
            return fail(start, format!("locations nest deeper than {MAX_INLINED_DEPTH} levels"));
        }
        let mut values: [Option<String>; LOCATION_FIELDS.len()] = Default::default();
        cursor.list(|cursor| {
            let index = cursor.known(
                |key| LOCATION_FIELDS.iter().position(|field| field.0 == key),
                |key| format!("invalid DILocation argument '{key}'"),
            )?;
            cursor.expect(b':')?;
            values[index] = Some(match LOCATION_FIELDS[index].0 {
                "inlinedAt" if cursor.peek_at(1) == b'D' => self.inline_node(cursor, depth + 1)?,
                "scope" | "inlinedAt" => format!("!{}", self.node_number(cursor)?),
                "isImplicitCode" => cursor
                    .known(|word| word.parse::<bool>().ok(), |_| "expected true/false".into())?
                    .to_string(),
                _ => cursor.integer::<u64>()?.to_string(),
            });
            Ok(())
        })?;
        match values {
            [None, ..] => return cursor.fail("DILocation requires line number"),
            [_, _, None, ..] => return cursor.fail("DILocation requires a scope"),
            _ => {}
        }
        let fields = LOCATION_FIELDS.iter().zip(values).filter_map(|((key, default), value)| {
            value.filter(|value| value != default).map(|value| format!("{key}: {value}"))
        });
        Ok(format!("!DILocation({})", fields.collect::<Vec<_>>().join(", ")))
    }

    /// Reads `machineMetadataNodes`, whose entries may refer to each other in any order.
    pub(super) fn machine_metadata_nodes(&mut self, nodes: &[Scalar<'_>]) -> Result<()> {
        let mut definitions = Vec::new();
        for node in nodes {
            let mut cursor = node.cursor();
            cursor.expect(b'!')?;
            let id = cursor.id()?;
            cursor.skip_gap();
            cursor.expect(b'=')?;
            definitions.push((id, node, cursor));
        }
        definitions.sort_by_key(|definition| definition.0);
        let shared = &self.module.source.ir.metadata;
        for (number, &(id, node, _)) in (shared.first_free..).zip(&definitions) {
            if shared.number_of(id).is_some() || !self.machine_metadata.insert(id, number) {
                return node.fail("Metadata id is already used");
            }
        }
        for (number, (_, _, mut cursor)) in (shared.first_free..).zip(definitions) {
            let distinct = if cursor.keyword("distinct") { "distinct " } else { "" };
            cursor.expect(b'!')?;
            cursor.expect(b'{')?;
            let mut elements = Vec::new();
            while cursor.peek() != b'}' && (elements.is_empty() || cursor.mark(b',')) {
                if cursor.starts_with("!\"") {
                    cursor.advance(1);
                    elements.push(format!("!{}", quote(&cursor.name()?)));
                    cursor.skip_gap();
                } else {
                    elements.push(format!("!{}", self.node_number(&mut cursor)?));
                }
            }
            cursor.expect(b'}')?;
            let text = format!("{distinct}!{{{}}}", elements.join(", "));
            self.function.header.machine_metadata.push((number, text));
        }
        Ok(())
    }
}
