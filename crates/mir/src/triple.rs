//! Target triples, such as `aarch64-unknown-linux-gnu`.

use std::fmt;

/// A triple in its full form: a missing vendor is `unknown`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triple {
    text: String,
    // Selection asks these of every symbol, so they are worked out once.
    is_darwin: bool,
    is_windows: bool,
    is_mach_o: bool,
    is_coff: bool,
}

impl Triple {
    pub fn new(text: &str) -> Triple {
        const VENDORS: [&str; 9] =
            ["unknown", "apple", "pc", "amd", "mesa", "scei", "suse", "oe", "w64"];
        let mut parts: Vec<_> =
            text.split('-').map(|part| if part.is_empty() { "unknown" } else { part }).collect();
        if matches!(parts.len(), 2 | 3) && !VENDORS.contains(&parts[1]) {
            parts.insert(1, "unknown");
        }
        Triple::of_full_form(parts.join("-"))
    }

    fn of_full_form(text: String) -> Triple {
        let any = |names: &[&str]| names.iter().any(|name| mentions(&text, name));
        let is_darwin =
            any(&["darwin", "ios", "macos", "tvos", "watchos", "xros", "driverkit", "bridgeos"]);
        let is_windows = any(&["windows", "win32", "mingw", "cygwin"]);
        let is_mach_o = any(&["macho"]) || is_darwin && !any(&["elf"]);
        let is_coff =
            any(&["coff"]) || (is_windows || any(&["uefi"])) && !any(&["elf"]) && !is_mach_o;
        Triple { text, is_darwin, is_windows, is_mach_o, is_coff }
    }

    pub fn architecture(&self) -> &str {
        self.text.split('-').next().unwrap_or_default()
    }

    pub fn with_architecture(&self, architecture: &str) -> Triple {
        Triple::of_full_form([architecture, &self.text[self.architecture().len()..]].concat())
    }

    /// Whether the system or environment is `name`, of any version: `linux`, `amdhsa`, `android`.
    pub fn mentions(&self, name: &str) -> bool {
        mentions(&self.text, name)
    }

    /// Any of Apple's systems.
    pub fn is_darwin(&self) -> bool {
        self.is_darwin
    }

    pub fn is_windows(&self) -> bool {
        self.is_windows
    }

    /// Windows with the GNU tools.
    pub fn is_mingw_or_cygwin(&self) -> bool {
        self.is_windows() && ["gnu", "mingw", "cyg"].iter().any(|system| self.mentions(system))
    }

    pub fn is_coff(&self) -> bool {
        self.is_coff
    }

    pub fn is_mach_o(&self) -> bool {
        self.is_mach_o
    }
}

fn mentions(triple: &str, name: &str) -> bool {
    triple.split('-').skip(1).any(|part| part.starts_with(name))
}

impl fmt::Display for Triple {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
