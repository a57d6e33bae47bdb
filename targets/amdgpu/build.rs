fn main() {
    rllc_rules::generate::target_rules("amdgpu", rllc_amdgpu_facts::wave64());
}
