//! Compiles the target-independent facts with the code that compiles every target's.

#[expect(dead_code, reason = "only targets use every option")]
#[path = "src/build/mod.rs"]
mod build;
#[expect(dead_code, reason = "only the library looks names up")]
#[path = "src/table.rs"]
mod table;

fn main() -> Result<(), build::Error> {
    build::compile("generic.facts", "crate", build::Constants::AllOpcodes)
}
