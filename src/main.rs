//! The `rllc` command.

mod arguments;
mod compile;
mod effect;
#[cfg(test)]
mod executors_agree;
mod listings;
mod pass_pipeline;
mod session;

use std::io::{self, IsTerminal, Read, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;

use anyhow::{Context, bail};
use rllc::internal::Error;
use rllc_cli::LargeFile;
use rllc_mir::{Contents, StoredFile};

use arguments::Arguments;
use compile::LlcFailure;
use session::Session;

/// The status for what llc aborts on.
const ABORTED: u8 = 70;

fn main() -> ExitCode {
    let arguments = match Arguments::from_words(std::env::args_os().collect()) {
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
        _ => match error.downcast_ref::<LlcFailure>() {
            Some(failure) => ("", if failure.is_crash() { ABORTED } else { 1 }),
            None => ("rllc: error: ", 1),
        },
    };
    _ = writeln!(io::stderr(), "{prefix}{error:#}");
    ExitCode::from(status)
}

/// Stops glibc from returning freed memory to the kernel, since the next function will reuse it.
/// With several threads a large function's is returned after all, or each would keep that much.
#[allow(unsafe_code)]
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(unused_variables))]
fn keep_freed_memory(threads: usize) {
    let largest_kept = if threads == 1 { 32 << 20 } else { 64 << 10 };
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, bytes) in
        [(libc::M_MMAP_THRESHOLD, largest_kept), (libc::M_TRIM_THRESHOLD, 64 << 20)]
    {
        // SAFETY: there is no other thread yet.
        unsafe { libc::mallopt(setting, bytes) };
    }
}

fn run(arguments: &Arguments) -> anyhow::Result<()> {
    if let Some(shell) = arguments.completions {
        return Ok(rllc_cli::print_completions(shell, arguments::command())?);
    }
    if arguments.list_passes {
        return Ok(rllc_cli::write_stdout(listings::passes()?.as_bytes())?);
    }
    if let Some(pass) = &arguments.rare.rules.list_rules {
        return Ok(rllc_cli::write_stdout(listings::rules(pass)?.as_bytes())?);
    }
    if arguments.rare.rules.list_vocabulary {
        let list = listings::vocabulary(&arguments.target_options())?;
        return Ok(rllc_cli::write_stdout(list.as_bytes())?);
    }
    if arguments.asks_for_processors() {
        let list = listings::processors(&arguments.target_options())?;
        return Ok(rllc_cli::write_stdout(list.as_bytes())?);
    }
    if arguments.rare.debugging.debug || arguments.rare.debugging.debug_only.is_some() {
        bail!(
            "rllc has no -debug or -debug-only: -trace-rules shows each rewrite, -explain-rule=RULE \
             says why one is missing, and -print-changed=diff shows what each pass does"
        );
    }
    if let Some(format) = arguments.rare.rules.rule_effect {
        return effect::run(arguments, format);
    }
    let [start, stop] = arguments.range();
    let names_passes = !arguments.run_pass.is_empty() || start.or(stop).is_some();
    let what_to_run = "say what to run: -run-pass=PASS, or a part of the pipeline with \
                       -start-before, -start-after, -stop-before or -stop-after; -list-passes \
                       shows the passes";
    if !names_passes && arguments.input == *"-" && io::stdin().is_terminal() {
        bail!(what_to_run);
    }
    let (name, contents) = read(arguments)?;
    if let Contents::Bytes(bytes) = &contents
        && arguments.is_ir().unwrap_or_else(|| rllc_mir::is_ir(bytes))
    {
        return compile::run(arguments, &name, bytes);
    } else if !names_passes {
        bail!(what_to_run);
    } else if let Some((name, _)) = arguments.foreign.first() {
        bail!("-{name} is an option of llc's own passes, which run only when the input is LLVM IR");
    }
    let options = arguments.run_options();
    keep_freed_memory(options.thread_count(contents.size()));
    // The process is about to end, so freeing the module would only take time.
    let session = ManuallyDrop::new(Session::new(arguments, &name, contents)?);
    session.run_to_output(&session.pipeline([start, stop])?, options)
}

/// The input's name in messages, and its contents.
fn read(arguments: &Arguments) -> anyhow::Result<(String, Contents)> {
    let path = &arguments.input;
    if path == "-" {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
        return Ok(("<stdin>".into(), bytes.into()));
    }
    let name = path.display().to_string();
    if arguments.is_ir() == Some(false)
        && let Some(file) = LargeFile::open(path)
    {
        let stored = StoredFile::new(file.size(), move |bytes, at| file.read_at(bytes, at));
        return Ok((name, Contents::Stored(stored)));
    }
    let bytes = rllc_cli::read_unchanged(path).with_context(|| format!("cannot read '{name}'"))?;
    Ok((name, bytes.into()))
}
