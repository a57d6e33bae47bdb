use rllc_facts::build::{Constants, Error, compile};

fn main() -> Result<(), Error> {
    compile("amdgpu.facts", "rllc_facts", Constants::PseudoOpcodes)
}
