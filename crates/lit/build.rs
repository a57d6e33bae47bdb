//! Tells the runner its host's triple, for the features `host=` and `target=`.

fn main() -> Result<(), std::env::VarError> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=HOST_TRIPLE={}", std::env::var("TARGET")?);
    Ok(())
}
