fn main() {
    rllc_rules::generate::target_rules("riscv", rllc_riscv_facts::rv64());
}
