//! Gives names to the allocas that have only numbers.
//!
//! MIR text ties a stack object to its alloca by name, and llc's stack colouring needs the tie.

use std::collections::HashSet;

use regex_lite::{Captures, Regex};

/// Whether a lifetime marker in llc's MIR has a stack object without a name.
pub fn marks_unnamed_object(mir: &str) -> bool {
    let is_unnamed =
        |rest: &str| !rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.');
    mir.split("LIFETIME_START %stack.").skip(1).any(is_unnamed)
}

/// The IR module of llc's MIR, with names for those allocas whose numbers stand for nothing else.
pub fn module_with_named_allocas(mir: &str) -> Option<String> {
    let module = mir.strip_prefix("--- |\n")?.split("\n...\n").next()?;
    let lines: Vec<&str> = module.lines().map(|line| line.get(2..).unwrap_or_default()).collect();
    let numbered = |line: &'_ str, what: &str| {
        let (number, rest) = line.trim_start().strip_prefix('%')?.split_once(" = ")?;
        number.parse::<u32>().ok().filter(|_| rest.starts_with(what))
    };
    let types: HashSet<u32> = lines.iter().filter_map(|line| numbered(line, "type ")).collect();
    // A number in a string or in the address of a block is not an alloca's.
    let token = Regex::new(r#""[^"]*"|blockaddress\([^)]*\)|%(\d+)"#).ok()?;
    let mut named = String::with_capacity(module.len());
    for part in lines.chunk_by(|line, next| *line != "}" && !next.starts_with("define ")) {
        let allocas = part.iter().filter_map(|line| numbered(line, "alloca "));
        let allocas: HashSet<u32> = allocas.filter(|number| !types.contains(number)).collect();
        let rename = |found: &Captures<'_>| match found.get(1).map(|at| at.as_str().parse()) {
            Some(Ok(number)) if allocas.contains(&number) => format!("%unnamed.alloca.{number}"),
            _ => found[0].to_owned(),
        };
        for &line in part {
            named +=
                &if allocas.is_empty() { line.into() } else { token.replace_all(line, rename) };
            named.push('\n');
        }
    }
    Some(named)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_uses_of_an_alloca_are_renamed() {
        let mir = "--- |\n  %2 = type {}\n  define void @f() {\n    %1 = alloca i8\n    \
                   %2 = alloca %2\n    call void asm \"%1\"(ptr %1, ptr blockaddress(@g, %1), i8 %10)\n  \
                   }\n  define i8 @g(i8 %1) {\n  }\n...\n";
        let expected = "%2 = type {}\ndefine void @f() {\n  %unnamed.alloca.1 = alloca i8\n  \
                        %2 = alloca %2\n  call void asm \"%1\"(ptr %unnamed.alloca.1, ptr \
                        blockaddress(@g, %1), i8 %10)\n}\ndefine i8 @g(i8 %1) {\n}\n";
        assert_eq!(module_with_named_allocas(mir).as_deref(), Some(expected));
    }
}
