//! What passes may know of the IR's global variables and functions.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::IrType;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GlobalKind {
    #[default]
    Variable,
    Function,
    Alias,
    IndirectFunction,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    ExternalWeak,
    AvailableExternally,
    LinkOnce,
    LinkOnceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    Internal,
    Private,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

#[derive(Clone, Debug, Default)]
pub struct Global {
    /// As it is spelled after `@`, with quotes where it needs them.
    pub name: String,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// Stated, or implied by the linkage or visibility.
    pub is_dso_local: bool,
    pub is_dll_import: bool,
    pub is_constant: bool,
    pub is_declaration: bool,
    pub is_externally_initialized: bool,
    /// `unnamed_addr` or `local_unnamed_addr`: it may be merged with another.
    pub has_unnamed_address: bool,
    /// `sanitize_memtag`
    pub is_tagged: bool,
    pub thread_local: Option<TlsModel>,
    pub address_space: u32,
    pub section: Option<String>,
    pub value_type: IrType,
    /// In bytes; `None` for functions and opaque types.
    pub size: Option<u64>,
    /// The stated `align`.
    pub alignment: Option<u64>,
    /// What the address is sure to be a multiple of: the stated alignment, or else the type's.
    pub known_alignment: u64,
    /// A function's are in its signature.
    pub attachments: Attachments,
    /// Only functions have one.
    pub signature: Option<Arc<Signature>>,
    /// Where a function goes on in the file after its `define`.
    pub(crate) header_offset: usize,
    /// Where a definition's body is in the file, inside its braces.
    pub(crate) body: Range<usize>,
    /// How many of its first unnamed values are known to have the same numbers in IR and MIR, once
    /// its body has been looked at.
    pub(crate) agreeing_numbers: OnceLock<usize>,
    /// Where a variable's initializer or an alias's aliasee is in the file, without its type.
    pub(crate) initializer: Range<usize>,
    /// Where a function's attributes start in the file.
    pub(crate) attributes_offset: usize,
}

impl Global {
    /// Its name without quotes and escapes.
    pub fn plain_name(&self) -> std::borrow::Cow<'_, str> {
        super::names::unspell(&self.name)
    }

    pub fn has_local_linkage(&self) -> bool {
        matches!(self.linkage, Linkage::Internal | Linkage::Private)
    }

    /// Whether the linker must use this very definition.
    pub fn is_strong_definition(&self) -> bool {
        !self.is_declaration
            && (self.has_local_linkage()
                || matches!(self.linkage, Linkage::External | Linkage::Appending))
    }
}

/// The metadata of a global, such as `!prof`: each kind, with the file's number of its node.
pub type Attachments = Vec<(String, u32)>;

/// A function's type and attributes. The default is that of `void ()`.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// Such as `fastcc` or `amdgpu_ps`; empty for the C convention.
    pub calling_convention: String,
    pub attributes: Attributes,
    pub return_type: IrType,
    pub return_attributes: Attributes,
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
    pub attachments: Attachments,
}

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    /// As it is spelled after `%`; empty if it has none.
    pub name: String,
    pub ty: IrType,
    pub attributes: Attributes,
}

/// Keyword and string attributes alike: `minsize`, `align 8`, `"target-cpu"="generic"`.
#[derive(Clone, Debug, Default)]
pub struct Attributes(Vec<(Arc<str>, Arc<str>)>);

impl Attributes {
    /// The value, or the text between the parentheses; empty for a bare keyword.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|(key, _)| **key == *name).map(|(_, value)| &**value)
    }

    pub(crate) fn shared(&self, name: &str) -> Option<Arc<str>> {
        self.0.iter().rfind(|(key, _)| **key == *name).map(|(_, value)| value.clone())
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Whether the attribute has the value `"true"`.
    pub fn is_true(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.get(name)?.trim().parse().ok()
    }

    /// Overrides any earlier value.
    pub fn set(&mut self, name: &str, value: &str) {
        self.set_shared(name.into(), value.into());
    }

    pub(super) fn set_shared(&mut self, name: Arc<str>, value: Arc<str>) {
        self.0.push((name, value));
    }

    pub(crate) fn extend(&mut self, other: &Attributes) {
        self.0.extend_from_slice(&other.0);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }
}

/// What a floating-point instruction does with subnormal numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Denormals {
    #[default]
    Ieee,
    PreserveSign,
    PositiveZero,
    Dynamic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DenormalMode {
    pub output: Denormals,
    pub input: Denormals,
}

impl Signature {
    /// `optsize` or `minsize`.
    pub fn optimizes_for_size(&self) -> bool {
        self.attributes.has("optsize") || self.minimizes_size()
    }

    pub fn minimizes_size(&self) -> bool {
        self.attributes.has("minsize")
    }

    pub fn is_optnone(&self) -> bool {
        self.attributes.has("optnone")
    }

    /// The mode for floats of this width.
    pub fn denormal_mode(&self, bits: u32) -> DenormalMode {
        let single = self.attributes.get("denormal-fp-math-f32").filter(|_| bits == 32);
        let text = single.or_else(|| self.attributes.get("denormal-fp-math")).unwrap_or_default();
        let (output, input) = text.split_once(',').unwrap_or((text, text));
        let [output, input] = [output, input].map(|word| match word {
            "preserve-sign" => Denormals::PreserveSign,
            "positive-zero" => Denormals::PositiveZero,
            "dynamic" => Denormals::Dynamic,
            _ => Denormals::Ieee,
        });
        DenormalMode { output, input }
    }
}
