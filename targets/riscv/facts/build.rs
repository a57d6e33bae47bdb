use rllc_facts::build::{Constants, Error, compile};

fn main() -> Result<(), Error> {
    compile("riscv.facts", "rllc_facts", Constants::AllOpcodes)
}
