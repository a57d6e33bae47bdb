//! One run of rllc's passes on MIR, as the command line asks for it.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rllc::internal::{Bound, Error, Input, Pipeline, RunOptions, Suspects, Timings};
use rllc_cli::AtomicFile;
use rllc_mir::Contents;
use rllc_passes::Options;

use crate::arguments::{Arguments, FileType};

/// This much is held back from standard output, so that an error in a small file prints no MIR.
const HELD_BYTES: usize = 1 << 20;
/// A longer function is written without a copy.
const FILE_BUFFER_BYTES: usize = 1 << 14;

/// File names that promise something other than MIR.
const CODE_EXTENSIONS: [&str; 7] = ["s", "S", "asm", "o", "obj", "ll", "bc"];

pub struct Session<'a> {
    arguments: &'a Arguments,
    input: Input,
    options: Options,
}

pub fn warn(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "rllc: warning: {message}");
}

fn cannot_write(path: &Path) -> impl Fn() -> String {
    move || format!("cannot write '{}'", path.display())
}

/// Writes what llc has made.
pub fn write_output(arguments: &Arguments, contents: &[u8]) -> Result<()> {
    match arguments.output() {
        None => Ok(()),
        Some(path) if path == *"-" => Ok(rllc_cli::write_stdout(contents).map_err(Error::Output)?),
        Some(path) => rllc_cli::write_atomically(&path, contents).with_context(cannot_write(&path)),
    }
}

impl<'a> Session<'a> {
    pub fn new(arguments: &'a Arguments, name: &str, mir: Contents) -> Result<Self> {
        let mut input = Input::read(name, mir, &arguments.target_options())?;
        if !arguments.keep_functions.is_empty() {
            input.keep_functions(&arguments.keep_functions)?;
        }
        let unknown_abi = arguments.target_abi().and_then(|name| input.check_abi(name).err());
        for warning in input.warnings().iter().chain(&unknown_abi) {
            warn(format_args!("{warning} (ignoring it)"));
        }
        Ok(Session { arguments, options: arguments.options(&input)?, input })
    }

    pub fn pipeline(&self, range: [Option<Bound<'_>>; 2]) -> Result<Pipeline<'_>> {
        let pipeline = self.arguments.pipeline(&self.input, range, self.options.clone())?;
        for warning in pipeline.warnings() {
            _ = writeln!(io::stderr(), "{warning}");
        }
        Ok(pipeline)
    }

    /// Has `run` run the pipeline, and then prints the reports that were asked for.
    pub fn run(
        &self,
        pipeline: &Pipeline<'_>,
        options: RunOptions,
        run: impl FnOnce(&RunOptions) -> Result<Timings, Error>,
    ) -> Result<()> {
        let suspects =
            self.arguments.rare.debugging.reproducer.as_ref().map(|_| Arc::<Suspects>::default());
        let timings = run(&RunOptions { suspects: suspects.clone(), ..options });
        if let (Err(error), Some(suspects)) = (&timings, suspects) {
            self.write_reproducer(pipeline, &suspects, error)
                .unwrap_or_else(|e| warn(format_args!("{e:#}")));
        }
        let timings = timings?;
        if let Some(counts) =
            self.options.observer.as_ref().filter(|_| self.arguments.rare.rules.stats)
        {
            _ = write!(io::stderr(), "{counts}");
        }
        if self.arguments.rare.debugging.time_passes {
            _ = write!(io::stderr(), "{timings}");
        }
        Ok(())
    }

    fn write_reproducer(
        &self,
        pipeline: &Pipeline<'_>,
        suspects: &Suspects,
        error: &Error,
    ) -> Result<()> {
        let Some((path, suspect)) =
            self.arguments.rare.debugging.reproducer.as_ref().zip(suspects.take_first())
        else {
            return Ok(());
        };
        let flags = |files: &[_]| self.arguments.test_flags(files, path);
        let Some(test) = pipeline.reproducer(&suspect, error, flags) else {
            bail!("no test is written, since the pass does not fail so when it runs alone");
        };
        rllc_cli::write_atomically(path, test.as_bytes()).with_context(cannot_write(path))?;
        _ = writeln!(io::stderr(), "rllc: note: '{}' is a test of this failure", path.display());
        Ok(())
    }

    /// Runs the pipeline, and writes its MIR where the command line says.
    pub fn run_to_output(&self, pipeline: &Pipeline<'_>, options: RunOptions) -> Result<()> {
        if self.arguments.file_type == FileType::Object {
            bail!("-filetype=obj needs LLVM IR as input, and the whole pipeline");
        }
        let Some(path) = self.arguments.output() else {
            return self.run(pipeline, options, |each| pipeline.run(each, None, &mut io::stderr()));
        };
        if path == *"-" {
            let output = BufWriter::with_capacity(HELD_BYTES, io::stdout().lock());
            return self.run(pipeline, options, |each| run_buffered(pipeline, each, output));
        }
        let mut file = AtomicFile::create(&path).with_context(cannot_write(&path))?;
        let output = BufWriter::with_capacity(FILE_BUFFER_BYTES, &mut file);
        self.run(pipeline, options, |each| run_buffered(pipeline, each, output))?;
        file.commit_lazily().with_context(cannot_write(&path))?;
        if CODE_EXTENSIONS.iter().any(|code| path.extension().is_some_and(|own| own == *code)) {
            warn(format_args!(
                "'{}' holds MIR, despite its name; assembly and object files are made of LLVM IR",
                path.display()
            ));
        }
        Ok(())
    }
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
