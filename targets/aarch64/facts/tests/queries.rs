use rllc_aarch64_facts::{bank, class, facts, feature, flag, intrinsic, mask, op, reg, subreg};
use rllc_facts::{FeatureSet, Property};

#[test]
fn target_independent_ids_are_shared() {
    let generic = rllc_facts::generic();
    assert!(generic.opcodes().all(|op| generic.opcode_name(op) == facts().opcode_name(op)));
    assert_eq!(intrinsic::ctpop, rllc_facts::intrinsic::ctpop);
    assert!(op::G_ADD.is_generic() && !op::COPY.is_generic() && !op::G_DUP.is_generic());
    assert!(facts().opcode(op::G_DUP).is(Property::PreIsel));
}

#[test]
fn opcodes_describe_their_operands() {
    let info = facts().opcode(op::ADCSWr);
    assert_eq!((info.num_defs(), info.implicit_defs()), (1, &[reg::NZCV][..]));
    assert_eq!(info.operands()[1].class(), Some(class::GPR32));
    assert_eq!(facts().opcode(op::MOVKWi).operands()[1].tied_to(), Some(0));
    assert_eq!(facts().opcode(op::G_SHL).operands()[2].type_index(), Some(1));
    assert!(facts().opcode(op::B).is(Property::Barrier));
}

#[test]
fn registers_have_parts() {
    let facts = facts();
    assert_eq!(facts.find_register("wzr"), Some(reg::WZR));
    assert_eq!(facts.find_register("WZR"), None);
    assert_eq!(facts.sub_register(reg::X3, subreg::sub_32), Some(reg::W3));
    assert!(
        facts.registers_overlap(reg::B2, reg::Q2) && !facts.registers_overlap(reg::B2, reg::Q3)
    );
    assert_eq!(facts.dwarf_register(30), Some(reg::W30));
    assert!(facts.mask_preserves(mask::CSR_AArch64_AAPCS, reg::X19));
    assert!(!facts.mask_preserves(mask::CSR_AArch64_AAPCS, reg::X0));
}

#[test]
fn classes_form_a_lattice() {
    let facts = facts();
    assert_eq!(facts.common_subclass(class::GPR64, class::GPR64sp), Some(class::GPR64common));
    assert_eq!(facts.common_subclass(class::GPR64, class::FPR64), None);
    let matching = facts.matching_super_class(class::GPR64all, class::GPR32, subreg::sub_32);
    assert_eq!(matching, Some(class::GPR64));
    assert_eq!(facts.bank_of_class(class::GPR64sponly), Some(bank::GPR));
    assert!(facts.bank(bank::FPR).covers(class::FPR32));
}

#[test]
fn features_imply_others() {
    let mut set = FeatureSet::EMPTY;
    assert_eq!(facts().apply_features(&mut set, "+sve,+warp-drive"), ["+warp-drive"]);
    assert!(set.has(feature::FULLFP16));
    facts().apply_features(&mut set, "-fullfp16");
    assert!(set.has(feature::FP_ARMV8) && !set.has(feature::SVE));
    assert!(facts().find_cpu("apple-m1").unwrap().features.has(feature::LSE));
}

#[test]
fn only_overloaded_intrinsics_take_suffixes() {
    assert_eq!(facts().find_intrinsic("llvm.ctpop.i8"), Some(intrinsic::ctpop));
    assert_eq!(facts().find_intrinsic("llvm.trap.i8"), None);
}

#[test]
fn target_flags_split() {
    let parts = (flag::AARCH64_PAGEOFF, flag::AARCH64_NC);
    assert_eq!(facts().split_target_flags(parts.0 | parts.1), parts);
}
