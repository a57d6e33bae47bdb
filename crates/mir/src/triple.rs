//! Target triples, such as `aarch64-unknown-linux-gnu`.

use std::fmt;

/// A triple in its full form: a missing vendor is `unknown`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triple(String);

impl Triple {
    pub fn new(text: &str) -> Triple {
        const VENDORS: [&str; 9] =
            ["unknown", "apple", "pc", "amd", "mesa", "scei", "suse", "oe", "w64"];
        let mut parts: Vec<_> =
            text.split('-').map(|part| if part.is_empty() { "unknown" } else { part }).collect();
        if matches!(parts.len(), 2 | 3) && !VENDORS.contains(&parts[1]) {
            parts.insert(1, "unknown");
        }
        Triple(parts.join("-"))
    }

    pub fn architecture(&self) -> &str {
        self.0.split('-').next().unwrap_or_default()
    }

    pub fn with_architecture(&self, architecture: &str) -> Triple {
        Triple([architecture, &self.0[self.architecture().len()..]].concat())
    }

    /// Whether the system or environment is `name`, of any version: `linux`, `amdhsa`, `android`.
    pub fn mentions(&self, name: &str) -> bool {
        self.0.split('-').skip(1).any(|part| part.starts_with(name))
    }

    /// Any of Apple's systems.
    pub fn is_darwin(&self) -> bool {
        let systems =
            ["darwin", "ios", "macos", "tvos", "watchos", "xros", "driverkit", "bridgeos"];
        systems.iter().any(|system| self.mentions(system))
    }

    pub fn is_windows(&self) -> bool {
        ["windows", "win32", "mingw", "cygwin"].iter().any(|system| self.mentions(system))
    }

    /// Windows with the GNU tools.
    pub fn is_mingw_or_cygwin(&self) -> bool {
        self.is_windows() && ["gnu", "mingw", "cyg"].iter().any(|system| self.mentions(system))
    }

    pub fn is_coff(&self) -> bool {
        self.mentions("coff")
            || (self.is_windows() || self.mentions("uefi"))
                && !self.mentions("elf")
                && !self.is_mach_o()
    }

    pub fn is_mach_o(&self) -> bool {
        self.mentions("macho") || self.is_darwin() && !self.mentions("elf")
    }
}

impl fmt::Display for Triple {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
