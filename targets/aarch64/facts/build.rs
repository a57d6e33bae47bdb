use rllc_facts::build::{Constants, Error, compile};

fn main() -> Result<(), Error> {
    compile("aarch64.facts", "rllc_facts", Constants::AllOpcodes)
}
