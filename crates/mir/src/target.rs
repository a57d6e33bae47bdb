//! What reading, printing and verifying need to know of a target.

use rllc_facts::{Facts, Feature, FeatureSet, OpcodeInfo, RegMask};

use crate::frame::StackId;
use crate::ir::DataLayout;
use crate::memo::Shelf;
use crate::print::Phrases;
use crate::target_info::InfoField;
use crate::verify::TargetChecks;
use crate::{Function, Inst, MemSource, Opcode, Operand, PhysReg, Triple, Type};

/// The calling convention's registers: callee-saved ones, and those for the arguments of libcalls.
#[derive(Clone, Copy, Default)]
pub struct Abi {
    /// The callee-saved registers. `None` if unknown, in which case any register may be one.
    pub callee_saved: Option<RegMask>,
    /// The widest form of each register for the arguments of a libcall, in order.
    pub integer_arguments: &'static [PhysReg],
    pub float_arguments: &'static [PhysReg],
    /// Wider floats go in integer registers.
    pub float_bits: u32,
    /// Whether a 32-bit integer is passed sign-extended.
    pub extends_words: bool,
}

/// The part of a target that is code rather than facts.
pub trait Target: TargetChecks {
    fn name(&self) -> &'static str;

    /// What its triples may start with. The first is the default.
    fn architectures(&self) -> &'static [&'static str];

    /// Whether a triple that starts with `name` is this target's.
    fn has_architecture(&self, name: &str) -> bool {
        self.architectures().contains(&name)
    }

    /// The facts for these features. Names are the same in all of a target's facts.
    fn facts(&self, triple: &Triple, features: &FeatureSet) -> &'static Facts;

    fn data_layout(&self, triple: &Triple) -> &'static str;

    /// `requested` is the name of an ABI, such as `lp64d`.
    fn abi(&self, _function: &Function, _requested: Option<&str>) -> Abi {
        Abi::default()
    }

    /// The symbol whose address `inst` finishes building, as the low part of a hi/lo pair does.
    fn symbol_address(&self, _function: &Function, _inst: Inst) -> Option<Operand> {
        None
    }

    /// Whether the register reads as zero, whatever is written to it.
    fn is_zero_register(&self, _register: PhysReg) -> bool {
        false
    }

    /// Whether an instruction that writes the low part of a register clears the rest.
    fn clears_upper_bits(&self) -> bool {
        false
    }

    /// Resolves a CPU name, which may be empty, to the processor to use.
    fn cpu<'a>(&self, triple: &Triple, name: &'a str) -> &'a str;

    /// Features that apply after the processor's and before the user's, as a list like `+a,-b`.
    fn base_features(&self, _triple: &Triple) -> &'static str {
        ""
    }

    /// Adds the features that follow from others, or from their absence.
    fn settle_features(&self, _features: &mut FeatureSet, _requested: &str) {}

    /// The alignment in bytes of a function that has no MIR.
    fn function_alignment(&self, _subtarget: &Subtarget) -> u64 {
        4
    }

    /// The keys of `machineFunctionInfo`, in printing order.
    fn info_fields(&self) -> &'static [InfoField];

    /// What the `flags` of a virtual register may be.
    fn register_flags(&self) -> &'static [&'static str] {
        &[]
    }

    fn has_stack(&self, id: StackId) -> bool;

    /// The address space of memory that no IR value names, such as the stack.
    fn address_space_of(&self, _source: MemSource) -> u32 {
        0
    }

    /// Sets the fields of a function that has only IR.
    fn start_function(&self, _function: &mut Function) {}

    /// Computes the fields that llc computes after parsing a function.
    fn finish_reading(&self, _function: &mut Function) {}

    /// Whether the next method or [`Target::operand_comment`] may have text for an immediate operand
    /// of this opcode. If not, the printer does not ask them.
    fn has_special_immediates(&self, _opcode: Opcode, _info: OpcodeInfo) -> bool {
        false
    }

    /// The name, starting with a dot, that an immediate operand of `opcode` is written as.
    fn mnemonic(&self, _opcode: Opcode, _value: i64) -> Option<String> {
        None
    }

    /// The inverse of [`Target::mnemonic`].
    fn mnemonic_value(&self, _opcode: Opcode, _mnemonic: &str) -> Option<i64> {
        None
    }

    /// What to print between `/*` and `*/` after an immediate operand.
    fn operand_comment(&self, _function: &Function, _inst: Inst, _index: usize) -> Option<String> {
        None
    }
}

/// A target with one choice of CPU and features.
pub struct Subtarget {
    pub target: &'static dyn Target,
    pub facts: &'static Facts,
    pub features: FeatureSet,
    pub triple: Triple,
    pub cpu: String,
    pub data_layout: DataLayout,
    /// The registers that features such as `+reserve-x20` name.
    pub(crate) reserved: Vec<PhysReg>,
    pub(crate) phrases: Shelf<Phrases>,
}

impl Subtarget {
    pub fn pointer_type(&self, address_space: u32) -> Type {
        Type::pointer(address_space, self.data_layout.pointer_bits(address_space))
    }

    /// `features` is a list like `+a,-b`. Names that the target does not know are passed over.
    pub fn new(
        target: &'static dyn Target,
        triple: &Triple,
        cpu: &str,
        tune_for: Option<&str>,
        features: &str,
    ) -> Subtarget {
        let names = target.facts(triple, &FeatureSet::EMPTY);
        let cpu = target.cpu(triple, cpu);
        let own = names.find_cpu(cpu).map(|cpu| cpu.features);
        let tuning = names.find_cpu(tune_for.unwrap_or(cpu)).map(|cpu| cpu.tuning);
        let mut set = own.unwrap_or_default().union(tuning.unwrap_or_default());
        names.apply_features(&mut set, target.base_features(triple));
        names.apply_features(&mut set, features);
        target.settle_features(&mut set, features);
        let facts = target.facts(triple, &set);
        let reserved =
            set.iter().filter_map(|each| facts.feature_name(each).strip_prefix("reserve-"));
        Subtarget {
            target,
            facts,
            reserved: reserved.filter_map(|name| facts.find_register(name)).collect(),
            phrases: Shelf::default(),
            features: set,
            triple: triple.clone(),
            cpu: cpu.to_owned(),
            data_layout: DataLayout::new(target.data_layout(triple)),
        }
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }
}
