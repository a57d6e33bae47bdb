fn main() {
    rllc_rules::generate::generic_rules();
}
