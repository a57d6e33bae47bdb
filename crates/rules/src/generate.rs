//! What a build script calls to turn its crate's `rules/` folder into `$OUT_DIR/rules.rs`.
//!
//! That file holds a static table for each pass, the rules' text for `-rules=`, and a typed call
//! of each extern, so that rustc checks the Rust side against its declaration. A target's
//! `semantics/` folder is checked, and its text goes to `$OUT_DIR/semantics.rs`.

use std::env;
use std::fmt::{Debug, Write};
use std::path::{Path, PathBuf};

use rllc_facts::Facts;
use walkdir::WalkDir;

use crate::{Compiler, Error, Extern, ExternStyle, Kind, Layer, Semantics, Source};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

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
        write_output("semantics.rs", &embedded(&files))
    }));
}

/// A slice of each file's path and text.
fn embedded(files: &[(Source, PathBuf)]) -> String {
    let rows = files
        .iter()
        .map(|(source, path)| format!("({:?}, include_str!({path:?})),\n", source.path));
    format!("&[\n{}]", rows.collect::<String>())
}

fn write_output(name: &str, text: &str) -> Outcome {
    Ok(std::fs::write(Path::new(&env::var("OUT_DIR")?).join(name), text)?)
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
    for name in compiler.table_names(first..) {
        let table = compiler.table(&name)?;
        writeln!(
            out,
            "pub static {}: RuleTable = RuleTable {{ library: &LIBRARY, kind: RuleKind::{:?}, table: Table {{\n\
             entries: {},\nnodes: {},\narms: {},\ncatalog: Borrowed({:?}), slots: {} }} }};",
            name.to_uppercase(),
            compiler.kind_of_table(&name),
            slice("", &table.entries),
            slice("", &table.nodes),
            slice("", &table.arms),
            table.catalog,
            table.slots,
        )?;
    }

    let program = compiler.program();
    writeln!(out, "pub static LIBRARY: Library = Library {{ base: {base}, program: Program {{")?;
    writeln!(out, "exprs: {},", slice("Expr::", &program.exprs))?;
    writeln!(out, "steps: {},", slice("Step::", &program.steps))?;
    writeln!(out, "args: {},", slice("Arg::", &program.args))?;
    writeln!(out, "actions: {},", slice("Action::", &program.actions))?;
    writeln!(out, "lists: {} }},", slice("", &program.lists))?;
    writeln!(out, "shapes: {},", embedded(&read_folder(folder, label, "shapes")?))?;
    writeln!(out, "sources: {},\nnatives: &[", embedded(&files[first..]))?;
    let types: Vec<String> = (compiler.items.types.values())
        .map(|(span, path)| {
            format!("{}::{path}", if span.source < first { passes } else { "crate" })
        })
        .collect();
    for (function, _) in compiler.externs().filter(|(_, span)| span.source >= first) {
        writeln!(out, "{},", native(function, &types))?;
    }
    out.push_str("] };\n");
    write_output("rules.rs", &out)
}

/// The table types' `Debug` output is Rust, given the imports that the module starts with.
fn slice<T: Debug>(prefix: &str, items: &[T]) -> String {
    let items: String = items.iter().map(|item| format!("{prefix}{item:?},")).collect();
    format!("Borrowed(&[{items}])")
}

/// A closure that unpacks the arguments, calls the function, and packs its results.
fn native(function: &Extern, types: &[String]) -> String {
    let mut args: Vec<String> = (function.parameters.iter().enumerate())
        .map(|(index, &kind)| match kind {
            Kind::Bits => format!("_args[{index}].bits()"),
            Kind::Data(ty) => format!("_args[{index}].data::<{}>()", types[usize::from(ty)]),
            _ => format!("_args[{index}].get::<{}>()", kind.spellings().1),
        })
        .collect();
    if function.style != ExternStyle::Pure {
        let is_action = function.style == ExternStyle::Action;
        args.insert(
            0,
            if is_action { "AsMut::as_mut(_cx)" } else { "AsRef::as_ref(_cx)" }.to_owned(),
        );
    }
    let call = format!("crate::{}({})", function.rust_path, args.join(", "));
    let pack = |kind: Kind, value: &str| match kind {
        Kind::Data(ty) => format!("Value::of_data::<{}>({value})", types[usize::from(ty)]),
        _ => format!("Value::of::<{}>({value})", kind.spellings().1),
    };
    if function.style == ExternStyle::Action {
        let body = match function.results.first() {
            Some(&kind) => pack(kind, &call),
            None => format!("let () = {call}; Value::default()"),
        };
        return format!("Native::Action(|_cx, _args| {{ {body} }})");
    }
    let names: Vec<String> = (0..function.results.len()).map(|index| format!("r{index}")).collect();
    let results =
        if names.len() == 1 { names[0].clone() } else { format!("({})", names.join(", ")) };
    let mut body = match function.partial {
        true => format!("let Some({results}) = {call} else {{ return false }};"),
        false => format!("let {results} = {call};"),
    };
    for (index, &kind) in function.results.iter().enumerate() {
        body += &format!(" out[{index}] = {};", pack(kind, &names[index]));
    }
    format!("Native::Query(|_cx, _args, out| {{ {body} true }})")
}
