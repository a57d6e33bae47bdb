//! From LLVM IR to MIR, assembly or an object file.
//!
//! An installed llc runs the IR passes and the translator, rllc the passes from there to the end of
//! selection, and llc again the rest.

mod allocas;
mod foreign;
mod llc;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail};
use rllc::internal::{Bound, Pipeline, RunOptions, is_own_pass};

use crate::arguments::Arguments;
use crate::session::{Session, write_output};
use foreign::LlcOptions;
pub use foreign::take_foreign;
pub use llc::{Feed, Llc, LlcFailure};

const TRANSLATOR: &str = "irtranslator";
const AFTER_SELECTION: &str = "finalize-isel";
const TRANSLATE: &str = "translate the IR";

fn flag(side: &str, bound: Bound<'_>) -> String {
    let when = if matches!(bound, Bound::Before(_)) { "before" } else { "after" };
    format!("-{side}-{when}={}", bound.pass())
}

/// The installed llc, with the options that concern it.
pub fn llc_for(arguments: &Arguments, need: &str) -> Result<Llc> {
    let llc = Llc::find(arguments.llc.as_deref(), need)?;
    let mut flags = arguments.llc_flags();
    if !arguments.pass_options.is_empty() {
        // Some also act on llc's part, as by choosing the pipeline.
        let known = LlcOptions::of(&llc)?;
        let shared = arguments
            .pass_options
            .iter()
            .filter(|(name, _)| known.has(name) && !name.ends_with("-rule"));
        flags.extend(shared.map(|(name, value)| format!("-{name}={value}")));
    }
    Ok(llc.with_flags(flags, arguments.print_commands))
}

/// llc names a file in its messages and its output, but takes no byte-order mark and cannot read
/// a pipe again.
pub fn feed<'a>(path: &'a Path, bytes: &'a [u8]) -> Feed<'a> {
    match bytes.strip_prefix("\u{feff}".as_bytes()) {
        None if path != "-" && path.is_file() && !path.starts_with("/dev") => Feed::File(path),
        text => Feed::Bytes(text.unwrap_or(bytes)),
    }
}

/// The flags of a run of llc that starts from IR.
fn front_flags(arguments: &Arguments) -> Result<Vec<String>> {
    let mut flags = vec!["-x=ir".to_owned()];
    flags.extend(arguments.abort_flag());
    match arguments.range()[0] {
        Some(Bound::After(TRANSLATOR)) => bail!("IR cannot start after {TRANSLATOR}"),
        Some(start) if is_own_pass(start.pass()) => {
            bail!("IR cannot start at {}, which comes after {TRANSLATOR}", start.pass())
        }
        start => flags.extend(start.map(|start| flag("start", start))),
    }
    Ok(flags)
}

fn borrowed<'a>(flags: &'a [String], more: &[&'a str]) -> Vec<&'a str> {
    flags.iter().map(String::as_str).chain(more.iter().copied()).collect()
}

/// The MIR that llc's translator makes. With `for_code`, it is fit to go back to llc.
pub fn translate(
    arguments: &Arguments,
    llc: &Llc,
    ir: Feed<'_>,
    for_code: bool,
    log: &mut dyn Write,
) -> Result<Vec<u8>> {
    let (flags, stop) = (front_flags(arguments)?, flag("stop", Bound::After(TRANSLATOR)));
    let mir = llc.run(TRANSLATE, &borrowed(&flags, &[&stop]), ir, log)?;
    let text =
        str::from_utf8(&mir).ok().filter(|mir| for_code && allocas::marks_unnamed_object(mir));
    let Some(named) = text.and_then(allocas::module_with_named_allocas) else { return Ok(mir) };
    let (flags, start) =
        (Vec::from_iter(arguments.abort_flag()), flag("start", Bound::Before(TRANSLATOR)));
    let flags = borrowed(&flags, &["-x=ir", &start, &stop]);
    llc.run(TRANSLATE, &flags, Feed::Bytes(named.as_bytes()), &mut io::sink())
}

/// What llc's later passes make of the MIR that `pipeline` has selected.
pub fn finish(
    llc: &Llc,
    pipeline: &Pipeline<'_>,
    mir: &[u8],
    flags: &[&str],
    log: &mut dyn Write,
) -> Result<Vec<u8>> {
    // The fallback to SelectionDAG has no name to start before, and is only there if it may be needed.
    let start = flag("start", Bound::After(pipeline.last_pass().unwrap_or(TRANSLATOR)));
    let falls_back = String::from_utf8_lossy(mir).contains("\nfailedISel:      true");
    let abort = format!("-global-isel-abort={}", u8::from(!falls_back));
    let flags = [&["-x=mir", &start, &abort], flags].concat();
    llc.run("compile the selected MIR", &flags, Feed::Bytes(mir), log)
}

/// Whether llc reaches `stop` before it has done anything of rllc's.
fn stops_early(arguments: &Arguments, llc: &Llc, ir: Feed<'_>, stop: Bound<'_>) -> Result<bool> {
    if stop.pass() == TRANSLATOR || is_own_pass(stop.pass()) || stop.pass() == AFTER_SELECTION {
        return Ok(stop.pass() == TRANSLATOR);
    }
    let (flags, end) = (front_flags(arguments)?, flag("stop", Bound::Before(TRANSLATOR)));
    let listing = llc.output(&borrowed(&flags, &[&end, "-debug-pass=Arguments"]), ir)?.stderr;
    let listing = String::from_utf8_lossy(&listing);
    let (name, instance) = stop.pass().split_once(',').unwrap_or((stop.pass(), "0"));
    let passes = listing.lines().find_map(|line| line.strip_prefix("Pass Arguments:"));
    let count = passes.unwrap_or_default().split(" -").filter(|&pass| pass == name).count();
    Ok(instance.parse().is_ok_and(|instance: usize| instance < count))
}

pub fn run(arguments: &Arguments, name: &str, bytes: &[u8]) -> Result<()> {
    let llc = llc_for(arguments, "LLVM IR as input")?;
    let (ir, stop, log) = (feed(&arguments.input, bytes), arguments.range()[1], &mut io::stderr());
    let mut last_flags = Vec::from_iter(stop.map(|stop| flag("stop", stop)));
    last_flags.extend(arguments.output_flags());
    if let Some(stop) = stop
        && stops_early(arguments, &llc, ir, stop)?
    {
        if !arguments.keep_functions.is_empty() || arguments.changes_rules() {
            bail!("this run stops before rllc's passes, so it cannot choose functions or rules");
        }
        let flags = [front_flags(arguments)?, last_flags].concat();
        return write_output(arguments, &llc.run(TRANSLATE, &borrowed(&flags, &[]), ir, log)?);
    }
    let own_stop = stop.filter(|stop| is_own_pass(stop.pass()));
    let mir = translate(arguments, &llc, ir, own_stop.is_none(), log)?;
    let session = Session::new(arguments, &format!("{name} as MIR"), mir.into())?;
    let pipeline = session.pipeline([None, own_stop])?;
    let mut options = arguments.run_options();
    options.dumps.before.retain(|pass| is_own_pass(pass));
    options.dumps.after.retain(|pass| is_own_pass(pass));
    if own_stop.is_some() {
        return session.run_to_output(&pipeline, options);
    }
    let options = RunOptions { resumes_in_llc: true, simplify: false, ..options };
    let mut selected = Vec::new();
    session.run(&pipeline, options, |options| pipeline.run(options, Some(&mut selected), log))?;
    write_output(arguments, &finish(&llc, &pipeline, &selected, &borrowed(&last_flags, &[]), log)?)
}
