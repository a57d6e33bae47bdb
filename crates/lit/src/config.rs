//! The optional `rlit.toml` at the root of a test suite.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Position, SyntaxError};

pub const FILE_NAME: &str = "rlit.toml";
const VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(rename = "version")]
    _version: u32,
    pub name: Option<String>,
    pub suffixes: Vec<String>,
    /// Names of files and folders that hold no tests.
    pub excludes: Vec<String>,
    pub features: Vec<String>,
    /// Pairs of a text and its replacement, applied in order.
    pub substitutions: Vec<[String; 2]>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            _version: VERSION,
            name: None,
            suffixes: [".mir", ".ll", ".test", ".rules"].map(String::from).into(),
            excludes: ["Inputs", "Output"].map(String::from).into(),
            features: Vec::new(),
            substitutions: Vec::new(),
        }
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        let text = fs::read_to_string(path).map_err(Error::io(path))?;
        // The version is checked first, so that a newer file gets that error and not "unknown key".
        let Header { version } = deserialize(&text).map_err(Error::syntax(path))?;
        if version != VERSION {
            let message = format!("version {version} is unknown: this rlit reads {VERSION}");
            return Err(Error::file(path, message));
        }
        let config: Self = deserialize(&text).map_err(Error::syntax(path))?;
        if config.substitutions.iter().any(|[pattern, _]| pattern.is_empty()) {
            return Err(Error::file(path, "a substitution replaces the empty text"));
        }
        Ok(config)
    }
}

fn deserialize<T: DeserializeOwned>(text: &str) -> Result<T, SyntaxError> {
    toml::from_str(text).map_err(|error| {
        Position::of_offset(text, error.span().map_or(0, |span| span.start)).error(error.message())
    })
}
