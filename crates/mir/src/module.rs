//! What the functions of one file share. Each function is read on demand, from any thread.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::lexer::{Lexer, Token};
use crate::ir::locals::Locals;
use crate::ir::names::{spell, unspell};
use crate::ir::{Attachments, Attributes, Constant, DataLayout, Global, GlobalKind, Linkage};
use crate::memo::Shelf;
use crate::read::cursor::Cursor;
use crate::read::error::{Result, fail};
use crate::read::{Memos, ReadError, read_function};
use crate::source::edited;
use crate::{Function, Int, MetadataId, Properties, Source, Subtarget, Target, Triple};

/// The target as the command line describes it.
pub struct Machine {
    pub target: &'static dyn Target,
    pub triple: Triple,
    /// Defaults for functions that lack these attributes. `target-features` is appended instead.
    pub attributes: Attributes,
}

/// A function that the module defines.
struct Definition {
    /// Indices into the globals and the documents.
    global: usize,
    document: Option<usize>,
    subtarget: Arc<Subtarget>,
}

pub struct Module {
    pub(crate) source: Source,
    pub(crate) machine: Machine,
    data_layout: DataLayout,
    definitions: Vec<Definition>,
    /// The attributes that the command line adds to the IR, each with its offset in the file.
    pub(crate) added_attributes: Vec<(usize, Attributes)>,
    /// The globals whose definitions are printed as declarations.
    pub(crate) dropped: Vec<usize>,
    locations: OnceLock<FxHashMap<String, u32>>,
    flags: OnceLock<Vec<(String, String)>>,
    memos: Shelf<Memos>,
}

impl Module {
    pub fn new(mut source: Source, machine: Machine) -> std::result::Result<Module, ReadError> {
        let data_layout = DataLayout::new(machine.target.data_layout(&machine.triple));
        source.ir.lay_out(&data_layout);
        let (definitions, added_attributes, dropped, locations, flags, memos) = Default::default();
        let mut module = Module {
            source,
            machine,
            data_layout,
            definitions,
            added_attributes,
            dropped,
            locations,
            flags,
            memos,
        };
        match module.define_functions() {
            Ok(()) => Ok(module),
            Err(error) => Err(module.source.locate(error)),
        }
    }

    fn define_functions(&mut self) -> Result<()> {
        let Source { ir, ir_range, documents, .. } = &mut self.source;
        let mut document_of = FxHashMap::default();
        for (index, document) in documents.iter().enumerate() {
            let (name, spelling) = (&document.name, spell(&document.name));
            if ir_range.is_none() {
                let (name, signature) = (spelling.to_string(), Some(Arc::default()));
                let stub = Global {
                    name,
                    signature,
                    kind: GlobalKind::Function,
                    known_alignment: 1,
                    ..Global::default()
                };
                ir.globals.insert(stub.name.clone(), stub);
            }
            let found = ir.globals.get_full(&*spelling).filter(|found| found.2.signature.is_some());
            let complaint = match found {
                None => format!("function '{name}' isn't defined in the provided LLVM IR"),
                Some((global, ..)) if document_of.insert(global, index).is_none() => continue,
                Some(_) => format!("redefinition of machine function '{name}'"),
            };
            return fail(document.name_offset, complaint);
        }
        let mut subtargets = FxHashMap::default();
        for (index, global) in ir.globals.values_mut().enumerate() {
            let has_code = !global.is_declaration && global.linkage != Linkage::AvailableExternally;
            let Some(signature) = global.signature.as_mut().filter(|_| has_code) else { continue };
            let attributes = &mut Arc::make_mut(signature).attributes;
            self.added_attributes.push((global.attributes_offset, self.machine.apply(attributes)));
            let key =
                ["target-cpu", "tune-cpu", "target-features"].map(|name| attributes.shared(name));
            let subtarget =
                subtargets.entry(key).or_insert_with_key(|[cpu, tune_for, features]| {
                    let [cpu, features] =
                        [cpu, features].map(|text| text.as_deref().unwrap_or_default());
                    let Machine { target, triple, .. } = &self.machine;
                    Arc::new(Subtarget::new(*target, triple, cpu, tune_for.as_deref(), features))
                });
            let document = document_of.get(&index).copied();
            self.definitions.push(Definition {
                global: index,
                document,
                subtarget: subtarget.clone(),
            });
        }
        Ok(())
    }

    pub fn triple(&self) -> &Triple {
        &self.machine.triple
    }

    #[inline]
    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    /// The length of the file in bytes.
    pub fn size(&self) -> usize {
        self.source.size()
    }

    /// The functions are in the order of the IR module.
    pub fn function_count(&self) -> usize {
        self.definitions.len()
    }

    /// The indices of the functions that have MIR, in the order of the file.
    pub fn file_order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.definitions.len()).collect();
        order.retain(|&index| self.definitions[index].document.is_some());
        order.sort_by_key(|&index| self.definitions[index].document);
        order
    }

    /// The bytes of its MIR; 0 if it has none.
    pub fn function_size(&self, index: usize) -> usize {
        let document = self.definitions[index].document;
        document.map_or(0, |document| self.source.documents[document].extent.range.len())
    }

    pub fn function_name(&self, index: usize) -> Cow<'_, str> {
        self.source.ir.globals[self.definitions[index].global].plain_name()
    }

    /// Makes declarations of the other functions, but for those that an alias or a `blockaddress`
    /// needs defined.
    pub fn keep_functions(&mut self, is_kept: impl Fn(&str) -> bool) {
        let (text, globals) = (&self.source.text, &self.source.ir.globals);
        let is_alias = |global: &&Global| {
            matches!(global.kind, GlobalKind::Alias | GlobalKind::IndirectFunction)
        };
        let name = |text: &str| {
            Some(Cursor::new(text.split_once('@')?.1, 0).spelling().ok()?.into_owned())
        };
        let aliasees = globals.values().filter(is_alias);
        let aliasees = aliasees.filter_map(|alias| name(&text[alias.initializer.clone()]));
        let needed: FxHashSet<_> = aliasees.chain(self.find_after("blockaddress(", name)).collect();
        let is_dropped = |definition: &mut Definition| {
            let global = &globals[definition.global];
            !is_kept(&global.plain_name()) && !needed.contains(global.name.as_str())
        };
        self.dropped.extend(self.definitions.extract_if(.., is_dropped).map(|each| each.global));
    }

    /// A function without code, which llc selects anew from its IR.
    pub fn failed_function(&self, index: usize) -> Function {
        let subtarget = self.definitions[index].subtarget.clone();
        let mut function = Function::new(self.function_name(index).into_owned(), subtarget);
        function.properties = Properties::FAILED_ISEL;
        (function.header.alignment, function.frame.max_alignment) = (1, 1);
        function
    }

    /// Reads one function. One that has only IR is empty.
    pub fn read_function(&self, index: usize) -> std::result::Result<Function, ReadError> {
        let Definition { global, document, subtarget } = &self.definitions[index];
        let global = &self.source.ir.globals[*global];
        let mut function = Function::new(unspell(&global.name).into_owned(), subtarget.clone());
        function.header.ir = global.signature.clone().unwrap_or_default();
        function.frame.max_alignment =
            function.header.ir.attributes.number("alignstack").unwrap_or(1);
        let Some(document) = document else {
            function.properties = Properties::IS_SSA | Properties::TRACKS_LIVENESS;
            function.header.alignment = subtarget.target.function_alignment(subtarget);
            subtarget.target.start_function(&mut function);
            return Ok(function);
        };
        function.header.alignment = 1;
        let extent = &self.source.documents[*document].extent;
        let read = self.source.with_text(extent.range.clone(), |text| {
            self.memos.lend(|memos| {
                read_function(self, (text, extent), function, self.locals(global)?, memos)
            })
        })?;
        let mut function = read.map_err(|error| self.source.locate(error))?;
        subtarget.target.finish_reading(&mut function);
        Ok(function)
    }

    /// The global that an operand or a memory operand names.
    pub fn global(&self, spelling: &str) -> Option<&Global> {
        self.source.ir.globals.get(spelling)
    }

    /// The function whose block a `blockaddress` operand of `user` names.
    pub fn block_owner(&self, user: &Function, address: crate::Operand) -> Option<&Global> {
        let crate::Operand::BlockAddress { target, .. } = address else { return None };
        self.global(&Cursor::new(user.text(target).strip_prefix('@')?, 0).spelling().ok()?)
    }

    pub fn globals(&self) -> impl Iterator<Item = &Global> {
        self.source.ir.globals.values()
    }

    /// The text of a node of the IR module, after its `=`. The numbers in it are still the file's.
    pub fn metadata(&self, number: u32) -> Option<&str> {
        self.source.ir.metadata.nodes.get(&number).map(|range| &self.source.text[range.clone()])
    }

    /// The number in the output of what the file calls `!id`.
    pub(crate) fn output_number(&self, id: u32) -> Option<u32> {
        self.source.ir.metadata.number_of(id)
    }

    pub fn named_metadata(&self, name: &str) -> Option<&str> {
        let (_, range) = self.source.ir.metadata.named.iter().find(|(each, _)| each == name)?;
        Some(&self.source.text[range.clone()])
    }

    /// The text of a node that `function` refers to.
    pub fn node_text<'a>(&'a self, function: &'a Function, node: MetadataId) -> Option<&'a str> {
        match node {
            MetadataId::Numbered(number) => self.metadata(number),
            MetadataId::Inline(text) => Some(function.text(text)),
        }
    }

    /// The half-open, wrapping intervals of a `!range` node.
    pub fn value_ranges(&self, node: MetadataId) -> Option<Vec<(Int, Int)>> {
        let MetadataId::Numbered(number) = node else { return None };
        let bounds: Vec<Int> =
            elements(self.metadata(number)?).map(integer).collect::<Option<_>>()?;
        let (pairs, []) = bounds.as_chunks() else { return None };
        pairs
            .iter()
            .map(|[low, high]| (low.width() == high.width()).then(|| (low.clone(), high.clone())))
            .collect()
    }

    /// The value of an entry of `!llvm.module.flags`, such as `i32 2` for `PIC Level`.
    pub fn flag(&self, name: &str) -> Option<&str> {
        let flags = self.flags.get_or_init(|| {
            let references = elements(self.named_metadata("llvm.module.flags").unwrap_or_default());
            references.filter_map(|reference| self.read_flag(reference)).collect()
        });
        flags.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn read_flag(&self, reference: &str) -> Option<(String, String)> {
        let number = self.output_number(reference.strip_prefix('!')?.parse().ok()?)?;
        let mut parts = elements(self.metadata(number)?).skip(1);
        let Token::Text(key) = Lexer::new(parts.next()?, 0).next().ok()? else { return None };
        Some((key.into_owned(), parts.next()?.to_owned()))
    }

    fn attached(&self, attachments: &Attachments, kind: &str) -> Option<&str> {
        let &(_, id) = attachments.iter().find(|each| each.0 == kind)?;
        self.metadata(self.source.ir.metadata.number_of(id)?)
    }

    /// The integers in the node of this kind, such as `reqd_work_group_size`.
    pub fn attached_numbers(&self, attachments: &Attachments, kind: &str) -> Option<Vec<u64>> {
        elements(self.attached(attachments, kind)?).map(|text| integer(text)?.to_u64()).collect()
    }

    /// Whether the module has a profile, in which the function was never called.
    pub fn is_never_run(&self, function: &Function) -> bool {
        self.attached(&function.header.ir.attachments, "prof").is_some_and(|node| {
            elements(node).take(2).eq(["!\"function_entry_count\"", "i64 0"])
                && self.flag("ProfileSummary").is_some()
        })
    }

    /// The output's number for the `!DILocation` with this text, if it has one.
    pub(crate) fn location_number(&self, text: &str) -> Option<u32> {
        let (source, metadata) = (self.source(), &self.source.ir.metadata);
        let locations = self.locations.get_or_init(|| {
            let nodes = metadata.nodes.iter().filter(|&(&number, range)| {
                number < metadata.first_unreachable
                    && source[range.clone()].starts_with("!DILocation(")
            });
            let spell = |range: &Range<usize>| {
                edited(source, range.clone(), metadata.edits(source, range.clone())).collect()
            };
            nodes.map(|(&number, range)| (spell(range), number)).collect()
        });
        locations.get(text).copied()
    }

    /// What `parse` makes of the rest of a document after each occurrence of `needle`. This is for
    /// what must be known of all functions before any is read.
    pub fn find_after<T>(&self, needle: &str, parse: impl Fn(&str) -> Option<T>) -> Vec<T> {
        let (finder, mut found) = (memchr::memmem::Finder::new(needle), Vec::new());
        let functions = self.source.documents.iter().map(|document| &document.extent.range);
        for range in self.source.ir_range.iter().chain(functions) {
            // A file that can no longer be read is reported with its next function.
            _ = self.source.with_text(range.clone(), |text| {
                let places = finder.find_iter(text.as_bytes());
                found.extend(places.filter_map(|start| parse(&text[start + needle.len()..])));
            });
        }
        found
    }

    /// The start of the file, which holds the IR.
    pub(crate) fn source(&self) -> &str {
        &self.source.text
    }

    pub(crate) fn locals<'a>(&'a self, function: &'a Global) -> Result<Locals<'a>> {
        match self.source.ir_range {
            Some(_) => Locals::read(&self.source.ir, function, self.source()),
            None => Ok(Locals::of_stub(&self.source.ir, function)),
        }
    }
}

fn integer(element: &str) -> Option<Int> {
    match Lexer::new(element, 0).constant() {
        Ok(Constant::Int(value)) => Some(value),
        _ => None,
    }
}

/// The elements of a tuple of simple values, such as `!{i32 1, !2}`.
fn elements(node: &str) -> impl Iterator<Item = &str> {
    let inner = node.split_once('{').and_then(|(_, rest)| rest.strip_suffix('}'));
    inner.unwrap_or_default().split_terminator(',').map(str::trim)
}

impl Machine {
    /// Applies the command line's attributes to a function's, and gives those that it lacked.
    fn apply(&self, attributes: &mut Attributes) -> Attributes {
        let mut added = Attributes::default();
        for (name, value) in self.attributes.iter() {
            match attributes.get(name) {
                None => added.set(name, value),
                Some(own) if name == "target-features" => {
                    attributes.set(name, &format!("{own},{value}"))
                }
                Some(_) => {}
            }
        }
        attributes.extend(&added);
        added
    }
}
