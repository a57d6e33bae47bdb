//! The value of `-passes`.

/// The pass manager's adaptors, which only wrap a list of passes.
const ADAPTORS: [&str; 3] = ["module", "function", "machine-function"];

/// The passes of a pipeline such as `function(machine-function(a,b<c>))`, as `-run-pass` names them.
pub fn names(pipeline: &str) -> Result<Vec<String>, String> {
    let malformed = || format!("-passes: '{pipeline}' is not a list of passes");
    let mut names = Vec::new();
    let mut depth = 0usize;
    for mut item in pipeline.split(',') {
        while let Some((adaptor, rest)) = item.split_once('(') {
            if !ADAPTORS.contains(&adaptor) {
                return Err(format!("-passes: '{adaptor}(...)' is not supported"));
            }
            (item, depth) = (rest, depth + 1);
        }
        let name = item.trim_end_matches(')');
        depth = depth.checked_sub(item.len() - name.len()).ok_or_else(malformed)?;
        names.push(String::from(match name {
            "" => return Err(malformed()),
            "verify" | "verify<machine-function>" => "machineverifier",
            "no-op-module" | "no-op-function" | "no-op-machine-function" => "none",
            name => name,
        }));
    }
    if depth == 0 { Ok(names) } else { Err(malformed()) }
}
