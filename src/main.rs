//! The `rllc` command.

mod arguments;

use std::fmt::Write as _;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};
use rllc::{BACKENDS, Error, Input, OptLevel, Pipeline, RunOptions, Timings};
use rllc_cli::AtomicFile;

use arguments::Arguments;

/// The status for what llc aborts on.
const ABORTED: u8 = 70;

/// This much is held back from standard output, so that an error in a small file prints no MIR.
const HELD_BYTES: usize = 1 << 20;
const FILE_BUFFER_BYTES: usize = 1 << 16;

fn main() -> ExitCode {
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
        Some(Error::Pass(_)) => ("", 1),
        Some(Error::Read(_)) => ("error: ", 1),
        _ => ("rllc: error: ", 1),
    };
    _ = writeln!(io::stderr(), "{prefix}{error:#}");
    ExitCode::from(status)
}

fn run(arguments: &Arguments) -> anyhow::Result<()> {
    if let Some(shell) = arguments.completions {
        return Ok(rllc_cli::print_completions(shell, arguments::command())?);
    }
    if arguments.list_passes {
        return Ok(rllc_cli::write_stdout(pass_list()?.as_bytes())?);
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
    for warning in input.warnings() {
        _ = writeln!(io::stderr(), "rllc: warning: {warning} (ignoring it)");
    }
    let mut options = arguments.options(&input);
    for path in &arguments.rules {
        let name = path.display().to_string();
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
        options.rule_files.push(rllc_rules::Source::new(name, &text));
    }
    let pipeline = match &arguments.run_pass[..] {
        [] => Pipeline::of_range(&input, start, stop, options)?,
        passes => Pipeline::of_passes(&input, passes, options)?,
    };
    let output = arguments.writes_output.then_some(&*arguments.output);
    let timings = run_into(&pipeline, &arguments.run_options(), output)?;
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
    std::fs::read(path).with_context(|| format!("cannot read '{name}'")).map(|bytes| (name, bytes))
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
    file.commit().with_context(cannot_write).map(|()| timings)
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

fn pass_list() -> Result<String, std::fmt::Error> {
    let mut list = String::new();
    writeln!(list, "every target:")?;
    writeln!(list, "  {:36} Read, verify and print, and nothing else", "none")?;
    writeln!(list, "  {:36} Verify the function", "machineverifier")?;
    for backend in BACKENDS {
        writeln!(list, "\n{}:", backend.target().name())?;
        for pass in backend.passes() {
            writeln!(list, "  {:36} {}", pass.name, pass.description)?;
        }
        for level in [OptLevel::O0, OptLevel::O2] {
            let names = backend.pipeline(level).iter().map(|&name| {
                let is_present = backend.passes().iter().any(|pass| pass.name == name);
                if is_present { name.to_owned() } else { format!("[{name}]") }
            });
            writeln!(list, "  pipeline at -{level:?}: {}", names.collect::<Vec<_>>().join(" "))?;
        }
    }
    writeln!(list, "\nPasses in brackets are llc's alone.")?;
    Ok(list)
}
