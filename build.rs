//! Links the commands so that they start quickly: a small test spends more time in the dynamic
//! loader than in its pass.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting =
        |name: &str| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    let is_static = setting("FEATURE").contains("crt-static");
    if setting("OS") == "linux" && setting("ENV") == "gnu" && !is_static {
        // A copy of the unwinder saves loading libgcc_s, and a fixed address saves relocating.
        for argument in ["-Wl,--whole-archive,-lgcc_eh,--no-whole-archive", "-no-pie"] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}
