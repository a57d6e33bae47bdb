//! Takes each function through reading, the passes and printing.
//!
//! Functions are independent, so a large file is spread over threads. The output, the log and
//! the error are the same for any number of them.
//!
//! Small functions go through each stage in groups. The code and tables of all stages do not fit in
//! the processor's caches together, and this takes a tenth off the time of a pipeline.

use std::fmt;
use std::io::Write;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rllc_mir::verify::{Report, verify};
use rllc_mir::{Function, Module, Properties, print};
use rllc_passes::{AbortMode, PassError, PassKind, ScheduledPass};

use crate::dot::{self, Drawing};
use crate::pipeline::Step;
use crate::prove::Validator;
use crate::reproducer::{Suspect, Suspects};
use crate::{Dumps, Error, Pipeline, debugify, parallel};

/// A smaller file is done before more threads would pay for themselves.
const PARALLEL_BYTES: usize = 256 * 1024;
/// The most MIR in the groups of all threads together, unless a function is larger. More would push
/// the functions out of the caches.
const GROUP_BYTES: usize = 384 * 1024;
/// There are at least this many groups for each thread, so that none is left idle for long.
const GROUPS_PER_THREAD: usize = 16;

// The rows of the timings; those of the pipeline's steps follow.
const READING: usize = 0;
const VERIFYING: usize = 1;
const PRINTING: usize = 2;
const FIRST_STEP: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Verify after each pass, and not only on reading.
    pub verify_each: bool,
    /// Omit default fields, and successors that can be inferred.
    pub simplify: bool,
    /// Add debug instructions before each pass and remove them after it.
    pub debugify: bool,
    /// By default one for each core, if the file is large.
    pub threads: Option<NonZeroUsize>,
    /// Measure the stages. If not, the [`Timings`] are zero.
    pub is_timed: bool,
    pub dumps: Dumps,
    pub drawing: Drawing,
    /// Checks that each pass keeps the meaning of each function.
    pub validator: Option<Arc<Validator>>,
    /// Gets the functions on which a pass fails, as they were before it.
    pub suspects: Option<Arc<Suspects>>,
    /// Whether the input is from llc's translator, and the output is for its later passes.
    pub resumes_in_llc: bool,
}

impl RunOptions {
    /// How many threads work on a file of this many bytes.
    pub fn thread_count(&self, bytes: usize) -> usize {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        self.threads.map_or_else(|| if bytes < PARALLEL_BYTES { 1 } else { *CORES }, usize::from)
    }
}

/// The time spent in each stage, summed over threads.
pub struct Timings(pub Vec<(&'static str, Duration)>);

impl fmt::Display for Timings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total: Duration = self.0.iter().map(|row| row.1).sum();
        writeln!(out, "Pass execution timing report\n   seconds   share  stage")?;
        self.0.iter().chain([&("total", total)]).try_for_each(|(name, time)| {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            writeln!(out, "{:10.4}  {share:5.1}%  {name}", time.as_secs_f64())
        })
    }
}

struct Run<'a> {
    pipeline: &'a Pipeline<'a>,
    options: &'a RunOptions,
    prints: bool,
    nanoseconds: Vec<AtomicU64>,
    /// The buffer of the last group that was written. A new one would cost page faults.
    spare_text: Mutex<Vec<u8>>,
}

impl Pipeline<'_> {
    /// Writes the resulting MIR to `output`, and remarks and dumps to `log`. After an error the
    /// output is incomplete.
    pub fn run(
        &self,
        options: &RunOptions,
        mut output: Option<&mut dyn Write>,
        log: &mut dyn Write,
    ) -> Result<Timings, Error> {
        let (module, passes) = (&self.input.module, self.input.backend.passes());
        let mut dumped = options.dumps.before.iter().chain(&options.dumps.after);
        if let Some(name) = dumped.find(|name| !passes.iter().any(|pass| pass.name == *name)) {
            return Err(self.input.missing_pass(name));
        }
        let names = self.steps.iter().map(|step| match step {
            Step::Pass(scheduled) => scheduled.pass.name,
            Step::Verify => "machineverifier",
            Step::Draw => dot::PASS_NAME,
        });
        let names: Vec<_> = ["(read)", "(verify)", "(print)"].into_iter().chain(names).collect();
        let nanoseconds = names.iter().map(|_| AtomicU64::new(0)).collect();
        let (prints, spare_text) = (output.is_some(), Mutex::default());
        let run = Run { pipeline: self, options, prints, nanoseconds, spare_text };
        if let Some(output) = &mut output {
            let selects = self.steps.iter().any(|step| {
                matches!(step, Step::Pass(scheduled) if scheduled.pass.kind == PassKind::Selection)
            });
            let declarations = selects.then(|| self.input.backend.selector().declarations(module));
            run.timed(PRINTING, || {
                print::module(module, &declarations.unwrap_or_default(), output)
            })?;
        }
        let counts_in_order =
            self.options.observer.as_ref().is_some_and(|each| each.limit.is_some());
        let threads = if counts_in_order { 1 } else { options.thread_count(module.size()) };
        let group_bytes = GROUP_BYTES.min(module.size() / GROUPS_PER_THREAD) / threads;
        let groups = groups(module, if counts_in_order { 0 } else { group_bytes });
        let job = |group: usize| run.group(groups[group].clone());
        parallel::in_order(groups.len(), threads, job, |Finished { text, messages, error }| {
            let error = error.map(|error| run.first_bad_function().unwrap_or(error));
            rllc_cli::ignore_closed_pipe(log.write_all(messages.as_bytes()))?;
            output.as_mut().map_or(Ok(()), |output| output.write_all(&text))?;
            *run.spare_text() = text;
            error.map_or(Ok(()), Err)
        })?;
        if let Some(validator) = &options.validator {
            rllc_cli::ignore_closed_pipe(writeln!(log, "{}", validator.summary(self)))?;
        }
        let times = run.nanoseconds.into_iter().map(|time| Duration::from_nanos(time.into_inner()));
        Ok(Timings(names.into_iter().zip(times).collect()))
    }
}

/// Runs of neighbouring functions, each a single function or at most `limit` bytes.
fn groups(module: &Module, limit: usize) -> Vec<Range<usize>> {
    let (mut groups, mut bytes) = (Vec::<Range<usize>>::new(), 0);
    for index in 0..module.function_count() {
        let size = module.function_size(index);
        match groups.last_mut() {
            Some(group) if bytes + size < limit => (group.end, bytes) = (index + 1, bytes + size),
            _ => {
                groups.push(index..index + 1);
                bytes = size;
            }
        }
    }
    groups
}

/// A function on its way through the stages.
struct Job {
    index: usize,
    /// `None` for one that is left to llc.
    function: Result<Option<Function>, Error>,
    log: String,
}

/// What has become of a group, up to its first function that fails.
#[derive(Default)]
struct Finished {
    /// In one piece, since the kernel takes half as long over large writes.
    text: Vec<u8>,
    messages: String,
    error: Option<Error>,
}

impl Run<'_> {
    fn timed<T>(&self, row: usize, work: impl FnOnce() -> T) -> T {
        let start = self.options.is_timed.then(Instant::now);
        let result = work();
        if let Some(start) = start {
            self.nanoseconds[row].fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        }
        result
    }

    fn spare_text(&self) -> MutexGuard<'_, Vec<u8>> {
        self.spare_text.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An empty buffer with room for this much. Room that is never filled costs nothing.
    fn text_buffer(&self, bytes: usize) -> Vec<u8> {
        let mut spare = std::mem::take(&mut *self.spare_text());
        spare.clear();
        if spare.capacity() >= bytes { spare } else { Vec::with_capacity(2 * bytes) }
    }

    fn load(&self, index: usize) -> Result<Function, Error> {
        let function = self.timed(READING, || self.pipeline.input.module.read_function(index))?;
        self.timed(VERIFYING, || self.verify(&function, None)).map(|()| function)
    }

    /// llc reads the whole file before it runs a pass, so bad input is what it reports first.
    fn first_bad_function(&self) -> Option<Error> {
        let order = self.pipeline.input.module.file_order().into_iter();
        order.filter(|_| !self.options.resumes_in_llc).find_map(|index| self.load(index).err())
    }

    /// As `load`, but `None` for a function that must be left to llc.
    fn load_translated(&self, index: usize, log: &mut String) -> Option<Function> {
        let reason = match self.load(index) {
            Ok(function) if function.properties.contains(Properties::FAILED_ISEL) => {
                return Some(function);
            }
            Ok(function) => match self.pipeline.state_lost_in_text(&function) {
                Some(state) => format!("MIR text does not hold {state}"),
                None => return Some(function),
            },
            Err(Error::Read(error)) => format!("llc's MIR of it cannot be read: {}", error.message),
            Err(_) => "llc's MIR of it does not pass the verifier".to_owned(),
        };
        let name = self.pipeline.input.module.function_name(index);
        *log += &format!("warning: {name} is left to llc's SelectionDAG, since {reason}\n");
        None
    }

    fn verify(&self, function: &Function, after: Option<&str>) -> Result<(), Error> {
        let for_passes = self.pipeline.steps.iter().any(|step| matches!(step, Step::Pass(_)));
        let outcome = verify(function, &self.pipeline.input.module, for_passes);
        outcome.map_err(|report| invalid(function, after, &report))
    }

    fn group(&self, indices: Range<usize>) -> Finished {
        let mut jobs: Vec<Job> = indices.map(|index| self.start(index)).collect();
        for (row, step) in (FIRST_STEP..).zip(self.pipeline.steps.iter()) {
            for Job { index, function, log } in &mut jobs {
                if let Ok(Some(current)) = function
                    && let Err(error) = self.step(step, row, *index, current, log)
                {
                    *function = Err(error);
                }
            }
        }
        let functions = jobs.iter().filter_map(|job| job.function.as_ref().ok()?.as_ref());
        let bytes = functions.filter(|_| self.prints).map(print::estimated_bytes).sum();
        let mut finished = Finished { text: self.text_buffer(bytes), ..Finished::default() };
        for Job { index, function, log } in jobs {
            finished.messages += &log;
            match function {
                Ok(function) => self.finish(index, function, &mut finished),
                Err(error) => return Finished { error: Some(error), ..finished },
            }
        }
        finished
    }

    fn start(&self, index: usize) -> Job {
        let mut log = String::new();
        let function = match self.options.resumes_in_llc {
            false => self.load(index).map(Some),
            true => Ok(self.load_translated(index, &mut log)),
        };
        Job { index, function, log }
    }

    fn step(
        &self,
        step: &Step,
        row: usize,
        index: usize,
        function: &mut Function,
        log: &mut String,
    ) -> Result<(), Error> {
        match step {
            Step::Pass(scheduled) => {
                let suspects = self.options.suspects.as_ref();
                let mut suspect = suspects.map(|_| Suspect::new(scheduled.pass, function));
                let outcome = self.pass(scheduled, row, function, suspect.as_mut(), log);
                if let (Err(_), Some((suspects, suspect))) = (&outcome, suspects.zip(suspect)) {
                    suspects.add(index, suspect);
                }
                outcome
            }
            Step::Verify => self.timed(row, || self.verify(function, None)),
            Step::Draw => self.timed(row, || self.options.drawing.draw(function, log)),
        }
    }

    fn finish(&self, index: usize, function: Option<Function>, finished: &mut Finished) {
        let Pipeline { input, options, .. } = self.pipeline;
        let Some(mut function) = function else {
            return self.print(&input.module.failed_function(index), &mut finished.text);
        };
        let has_failed = function.properties.contains(Properties::FAILED_ISEL);
        if has_failed && options.is_pipeline && options.abort_mode == AbortMode::Warn {
            finished.messages += &format!(
                "warning: Instruction selection used fallback path for {}\n",
                function.name
            );
        }
        // llc would drop what is left of the code, but first has to read it.
        if self.options.resumes_in_llc && has_failed {
            function = input.module.failed_function(index);
        } else if self.options.resumes_in_llc {
            input.backend.prepare_for_llc(&mut function);
        }
        self.print(&function, &mut finished.text);
    }

    fn print(&self, function: &Function, text: &mut Vec<u8>) {
        if self.prints {
            self.timed(PRINTING, || print::function(function, self.options.simplify, text));
        }
    }

    fn pass(
        &self,
        scheduled: &ScheduledPass,
        row: usize,
        function: &mut Function,
        suspect: Option<&mut Suspect>,
        log: &mut String,
    ) -> Result<(), Error> {
        let module = &self.pipeline.input.module;
        // A module with real debug information is not debugified, since stripping would remove that
        // too.
        let debugifies = self.options.debugify && module.named_metadata("llvm.dbg.cu").is_none();
        let validator = self.options.validator.as_ref();
        let validator = validator.filter(|_| Validator::covers(scheduled.pass));
        let original = validator.map(|validator| (validator, function.clone()));
        self.options.dumps.around(scheduled.pass, function, log, |function, log| {
            if debugifies {
                debugify::add(function);
            }
            let Pipeline { input, options, .. } = self.pipeline;
            match self.timed(row, || scheduled.run(function, &input.module, options, log)) {
                Err(PassError::Invalid(rule, report)) => {
                    let step = format!("{rule} in {}", scheduled.pass.name);
                    return Err(invalid(function, Some(&step), &report));
                }
                outcome => outcome?,
            }
            if debugifies {
                debugify::strip(function);
            }
            Ok::<_, Error>(())
        })?;
        // A user's rule can build invalid MIR, so with `-rules` every pass's output is verified.
        let verifies = self.options.verify_each || !self.pipeline.options.rule_files.is_empty();
        if verifies && !function.properties.contains(Properties::FAILS_VERIFICATION) {
            self.timed(VERIFYING, || self.verify(function, Some(scheduled.pass.name)))?;
        }
        let Some((validator, original)) = original else { return Ok(()) };
        self.timed(VERIFYING, || {
            validator.validate(self.pipeline, scheduled, (&original, function), suspect, log)
        })
    }
}

/// The verifier's report under a listing of the function, as llc prints it.
fn invalid(function: &Function, after: Option<&str>, report: &Report) -> Error {
    let banner = after.map_or(String::new(), |step| format!("# After {step}\n"));
    let (name, body) = (&function.name, print::body(function));
    let listing = format!("# Machine code for function {name}:\n{body}");
    let note = function.release_note().unwrap_or_default();
    Error::Invalid {
        report: format!(
            "\n{banner}{listing}# End machine code for function {name}.\n{report}{note}"
        ),
        count: report.count(),
    }
}
