fn main() {
    rllc_rules::generate::target_rules("aarch64", rllc_aarch64_facts::facts());
}
