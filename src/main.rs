//! The `rllc` command.

mod arguments;
mod listings;
mod pass_pipeline;

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};
use rllc::internal::{Error, Input, Pipeline, RunOptions, Timings};
use rllc_cli::AtomicFile;

use arguments::Arguments;

/// The status for what llc aborts on.
const ABORTED: u8 = 70;

/// This much is held back from standard output, so that an error in a small file prints no MIR.
const HELD_BYTES: usize = 1 << 20;
const FILE_BUFFER_BYTES: usize = 1 << 16;

/// File names that promise something other than MIR.
const CODE_EXTENSIONS: [&str; 7] = ["s", "S", "asm", "o", "obj", "ll", "bc"];

fn main() -> ExitCode {
    keep_freed_memory();
    let arguments = match Arguments::from_environment() {
        Ok(arguments) => arguments,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    let Err(error) = run(&arguments) else { return ExitCode::SUCCESS };
    let (prefix, status) = match error.downcast_ref() {
        Some(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Some(Error::Invalid { .. }) => ("", ABORTED),
        Some(Error::Pass(_) | Error::Rules(_)) => ("", 1),
        Some(Error::Read(_)) => ("error: ", 1),
        _ => ("rllc: error: ", 1),
    };
    _ = writeln!(io::stderr(), "{prefix}{error:#}");
    ExitCode::from(status)
}

/// Stops glibc from returning freed memory to the kernel, since the next function will reuse it.
#[allow(unsafe_code)]
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, megabytes) in
        [(libc::M_MMAP_THRESHOLD, 32), (libc::M_TRIM_THRESHOLD, 64), (libc::M_TOP_PAD, 4)]
    {
        // SAFETY: there is no other thread yet.
        unsafe { libc::mallopt(setting, megabytes << 20) };
    }
}

fn run(arguments: &Arguments) -> anyhow::Result<()> {
    if let Some(shell) = arguments.completions {
        return Ok(rllc_cli::print_completions(shell, arguments::command())?);
    }
    if arguments.list_passes {
        return Ok(rllc_cli::write_stdout(listings::passes()?.as_bytes())?);
    }
    if let Some(pass) = &arguments.list_rules {
        return Ok(rllc_cli::write_stdout(listings::rules(pass)?.as_bytes())?);
    }
    if arguments.list_vocabulary {
        let list = listings::vocabulary(&arguments.target_options())?;
        return Ok(rllc_cli::write_stdout(list.as_bytes())?);
    }
    if arguments.asks_for_processors() {
        let list = listings::processors(&arguments.target_options())?;
        return Ok(rllc_cli::write_stdout(list.as_bytes())?);
    }
    if arguments.debug || arguments.debug_only.is_some() {
        bail!(
            "rllc has no -debug or -debug-only: -trace-rules shows each rewrite, -explain-rule=RULE \
             says why one is missing, and -print-changed=diff shows what each pass does"
        );
    }
    let [start, stop] = arguments.range();
    if arguments.run_pass.is_empty() && start.or(stop).is_none() {
        bail!(
            "say what to run: -run-pass=PASS, or a part of the pipeline with -start-before, \
             -start-after, -stop-before or -stop-after; -list-passes shows the passes"
        );
    }
    let (name, bytes) = read(&arguments.input)?;
    let input = Input::read(&name, bytes, &arguments.target_options())?;
    let unknown_abi = arguments.target_abi().and_then(|name| input.check_abi(name).err());
    for warning in input.warnings().iter().chain(&unknown_abi) {
        _ = writeln!(io::stderr(), "rllc: warning: {warning} (ignoring it)");
    }
    let options = arguments.options(&input)?;
    let counter = options.observer.clone().filter(|_| arguments.stats);
    let pipeline = match &arguments.run_pass[..] {
        [] => Pipeline::of_range(&input, start, stop, options)?,
        passes => Pipeline::of_passes(&input, passes, options)?,
    };
    for warning in pipeline.warnings() {
        _ = writeln!(io::stderr(), "{warning}");
    }
    let output = arguments.writes_output.then_some(&*arguments.output);
    let timings = run_into(&pipeline, &arguments.run_options(), output)?;
    if let Some(path) = output
        && CODE_EXTENSIONS.iter().any(|code| path.extension().is_some_and(|own| own == *code))
    {
        _ = writeln!(
            io::stderr(),
            "rllc: warning: '{}' holds MIR, despite its name; llc makes assembly or an object file \
             of selected MIR with `-x mir -start-before=finalize-isel`",
            path.display()
        );
    }
    if let Some(counts) = counter {
        _ = write!(io::stderr(), "{counts}");
    }
    if arguments.time_passes {
        _ = write!(io::stderr(), "{timings}");
    }
    Ok(())
}

/// The input's name in messages, and its contents.
fn read(path: &Path) -> anyhow::Result<(String, Vec<u8>)> {
    if path == "-" {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
        return Ok(("<stdin>".into(), bytes));
    }
    let name = path.display().to_string();
    let bytes = rllc_cli::read_unchanged(path).with_context(|| format!("cannot read '{name}'"))?;
    Ok((name, bytes))
}

fn run_into(
    pipeline: &Pipeline<'_>,
    options: &RunOptions,
    output: Option<&Path>,
) -> anyhow::Result<Timings> {
    let Some(path) = output else { return Ok(pipeline.run(options, None, &mut io::stderr())?) };
    if path == "-" {
        return Ok(run_buffered(
            pipeline,
            options,
            BufWriter::with_capacity(HELD_BYTES, io::stdout().lock()),
        )?);
    }
    let cannot_write = || format!("cannot write '{}'", path.display());
    let mut file = AtomicFile::create(path).with_context(cannot_write)?;
    let timings =
        run_buffered(pipeline, options, BufWriter::with_capacity(FILE_BUFFER_BYTES, &mut file))?;
    file.commit_lazily().with_context(cannot_write).map(|()| timings)
}

/// After an error, what is still in the buffer is dropped.
fn run_buffered(
    pipeline: &Pipeline<'_>,
    options: &RunOptions,
    mut output: BufWriter<impl Write>,
) -> Result<Timings, Error> {
    let outcome = pipeline.run(options, Some(&mut output), &mut io::stderr());
    let outcome = outcome.and_then(|timings| Ok(output.flush().map(|()| timings)?));
    drop(output.into_parts());
    outcome
}
