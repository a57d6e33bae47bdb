use rllc_riscv_facts::{class, reg, rv32, rv64};

#[test]
fn the_mode_decides_the_register_width() {
    assert_eq!([rv32(), rv64()].map(|facts| facts.class(class::GPR).size()), [32, 64]);
}

#[test]
fn x0_is_constant() {
    assert!(rv64().is_constant_register(reg::X0) && !rv64().is_constant_register(reg::X1));
}

#[test]
fn vector_registers_hold_scalable_types() {
    assert!(rv64().class(class::VRM2).value_types().iter().all(|ty| ty.is_scalable()));
}
