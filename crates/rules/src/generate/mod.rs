//! What a build script calls to turn its crate's `rules/` folder into `$OUT_DIR/rules.rs`.
//!
//! That file holds a static table for each pass, the tests of those tables as Rust, the rules' text
//! for `-rules=`, and a typed call of each extern, so that rustc checks the Rust side against its
//! declaration. A target's `semantics/` folder is checked, and its text goes to
//! `$OUT_DIR/semantics.rs`.

mod externs;
mod probes;

use std::env;
use std::fmt::{Debug, Write};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use rllc_facts::Facts;
use walkdir::WalkDir;

use crate::{Compiler, Error, Layer, Semantics, Source};
use probes::CompiledProbes;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Generated code brackets and labels every expression, needed or not.
const ALLOW_ANY_STYLE: &str = "#[allow(unused, clippy::all)]";
const GENERIC_LABEL: &str = "passes/rules";

/// Compiles the generic rules, for the crate that holds them, and tells the targets where they are.
pub fn generic_rules() {
    report(own_folder("rules").and_then(|folder| {
        println!("cargo::metadata=rules={}", folder.display());
        write_module(None, &folder, GENERIC_LABEL, rllc_facts::generic())
    }));
}

/// Compiles a target's rules, which can use the generic ones.
pub fn target_rules(target: &str, facts: &Facts) {
    report(own_folder("rules").and_then(|folder| {
        let generic = PathBuf::from(env::var("DEP_RLLC_PASSES_RULES")?);
        write_module(Some(&generic), &folder, &format!("targets/{target}/rules"), facts)
    }));
    report(own_folder("semantics").and_then(|folder| {
        let files = read_folder(&folder, &format!("targets/{target}/semantics"), "sem")?;
        Semantics::new(&files.iter().map(|(source, _)| source.clone()).collect::<Vec<_>>(), facts)?;
        write_output("semantics.rs", embedded(&files))
    }));
}

/// A slice of each file's path and text.
fn embedded(files: &[(Source, PathBuf)]) -> String {
    let rows = files
        .iter()
        .map(|(source, path)| format!("({:?}, include_str!({path:?})),\n", source.path));
    format!("&[\n{}]", rows.collect::<String>())
}

fn write_output(name: &str, content: impl AsRef<[u8]>) -> Outcome {
    Ok(std::fs::write(Path::new(&env::var("OUT_DIR")?).join(name), content)?)
}

fn own_folder(name: &str) -> Outcome<PathBuf> {
    Ok(Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(name))
}

fn report(outcome: Outcome) {
    if let Err(error) = outcome {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

/// The files of one kind in order of their paths, each with where it really is.
fn read_folder(folder: &Path, label: &str, kind: &str) -> Outcome<Vec<(Source, PathBuf)>> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == kind) {
            let name = format!("{label}/{}", path.strip_prefix(folder)?.display());
            let layer = if label == GENERIC_LABEL { Layer::Generic } else { Layer::Target };
            files.push((
                Source { layer, ..Source::new(name, &std::fs::read_to_string(&path)?) },
                path,
            ));
        }
    }
    Ok(files)
}

fn write_module(generic: Option<&Path>, folder: &Path, label: &str, facts: &Facts) -> Outcome {
    let mut files =
        generic.map_or(Ok(Vec::new()), |folder| read_folder(folder, GENERIC_LABEL, "rules"))?;
    let first = files.len();
    files.extend(read_folder(folder, label, "rules")?);
    let mut compiler =
        Compiler::new(files.iter().map(|(source, _)| source.clone()).collect(), facts);
    compiler.check(first..)?;
    if let warnings @ [_, ..] = &compiler.warnings()?[..] {
        return Err(Error(warnings.into()).into());
    }
    compiler.contracts()?;

    let (passes, base) = match generic {
        Some(_) => ("rllc_passes", "Some(&rllc_passes::rules::generic::LIBRARY)"),
        None => ("crate", "None"),
    };
    let mut out = format!("use {passes}::rules::generated::*;\n");
    let declared: Vec<_> = (compiler.externs())
        .map(|(function, span)| (function.clone(), span.source >= first))
        .collect();
    let mut probes = CompiledProbes::new(&declared);
    for name in compiler.table_names(first..) {
        let (mut table, interpreted) = compiler.table(&name)?;
        probes.compile(&mut table, &interpreted);
        let (title, kind) = (name.to_uppercase(), compiler.kind_of_table(&name));
        writeln!(out, "pub static {title}: RuleTable = RuleTable {{ library: &LIBRARY,")?;
        writeln!(out, "name: {name:?}, kind: RuleKind::{kind:?}, table: Table {{")?;
        out += &binary(&name, "entries", "u32", &table.entries)?;
        out += &binary(&name, "batches", "Batch", &table.batches)?;
        out += &binary(&name, "tests", "Test", &table.tests)?;
        out += &binary(&name, "cases", "Case", &table.cases)?;
        out += &binary(&name, "arms", "Arm", &table.arms)?;
        out += &binary(&name, "slot_maps", "u8", &table.slot_maps)?;
        writeln!(out, "catalog: Borrowed({:?}) }} }};", table.catalog)?;
    }

    let program = compiler.program();
    writeln!(out, "{ALLOW_ANY_STYLE}")?;
    writeln!(out, "pub static LIBRARY: Library = Library {{ base: {base}, program: Program {{")?;
    writeln!(out, "exprs: {},", slice("Expr::", &program.exprs))?;
    writeln!(out, "args: {},", slice("Arg::", &program.args))?;
    writeln!(out, "actions: {},", slice("Action::", &program.actions))?;
    writeln!(out, "{} }},", binary("program", "lists", "u32", &program.lists)?)?;
    writeln!(out, "shapes: {},", embedded(&read_folder(folder, label, "shapes")?))?;
    writeln!(out, "sources: {},", embedded(&files[first..]))?;
    let types: Vec<String> = (compiler.items.types.values())
        .map(|(span, path)| {
            format!("{}::{path}", if span.source < first { passes } else { "crate" })
        })
        .collect();
    let own = declared.iter().filter(|(_, is_own)| *is_own).map(|(function, _)| function);
    let natives: String = own.clone().map(|function| externs::native(function, &types)).collect();
    let queries: String = own.map(|function| externs::query(function, &types)).collect();
    writeln!(out, "natives: &[\n{natives}],\nprobes: &[\n{}] }};", probes.finish())?;
    writeln!(out, "{ALLOW_ANY_STYLE}\npub mod queries {{ use super::*;\n{queries}}}")?;
    write_output("rules.rs", out)
}

/// A field whose rows are in a binary file, which rustc reads far faster than Rust.
fn binary<T: Pod>(owner: &str, field: &str, ty: &str, rows: &[T]) -> Outcome<String> {
    let (file, count) = (format!("{owner}.{field}"), rows.len());
    write_output(&file, bytemuck::cast_slice(rows))?;
    let bytes = format!("*include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{file}\"))");
    Ok(format!("{field}: Borrowed(&must_cast::<_, [{ty}; {count}]>({bytes})),\n"))
}

/// The program's `Debug` output is Rust, given the imports that the module starts with.
fn slice<T: Debug>(prefix: &str, items: &[T]) -> String {
    let items: String = items.iter().map(|item| format!("{prefix}{item:?},")).collect();
    format!("{{ use Kind::*; Borrowed(&[{items}]) }}")
}
