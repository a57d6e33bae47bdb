use rllc_amdgpu_facts::{class, op, reg, subreg, wave32, wave64};

#[test]
fn every_name_finds_its_owner() {
    let facts = wave64();
    assert!(facts.opcodes().all(|op| facts.find_opcode(facts.opcode_name(op)) == Some(op)));
    assert!(facts.all_registers().all(|r| facts.find_register(facts.register_name(r)) == Some(r)));
}

#[test]
fn the_mode_decides_the_class_of_a_lane_mask() {
    let classes = [wave32(), wave64()].map(|facts| facts.opcode(op::SI_IF).operands()[0].class());
    assert_eq!(classes, [Some(class::SReg_32), Some(class::SReg_64)]);
}

#[test]
fn operands_have_names() {
    let info = wave64().opcode(op::V_MUL_F32_e64);
    assert_eq!((info.named_operand("src1"), info.named_operand("src2")), (Some(4), None));
}

#[test]
fn tuples_have_parts() {
    let facts = wave64();
    let tuple = facts.find_register("vgpr4_vgpr5_vgpr6").unwrap();
    assert_eq!(facts.sub_register(tuple, subreg::sub1_sub2), Some(reg::VGPR5_VGPR6));
    assert_eq!(facts.subreg_covering(64, 64), Some(subreg::sub2_sub3));
}
