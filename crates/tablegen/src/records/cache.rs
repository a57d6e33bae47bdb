//! Keeps llvm-tblgen's last answer for each file. A cache that cannot be used is passed over.

use std::hash::{Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use siphasher::sip::SipHasher;

use super::Records;

pub(super) struct Entry {
    path: Option<PathBuf>,
    /// Of all that the answer depends on.
    fingerprint: u64,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = SipHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Entry {
    pub fn new(file: &Path, inputs: impl Hash) -> Entry {
        // Not `home_dir`, which may load a name service, as a statically linked command must not.
        let named = |name| env::var_os(name).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = named("XDG_CACHE_HOME").or_else(|| Some(named("HOME")?.join(".cache")));
        let path =
            folder.map(|folder| folder.join(format!("rllc/tablegen/{:016x}.json", hash(file))));
        Entry { path, fingerprint: hash((env!("CARGO_PKG_VERSION"), super::WANTED, inputs)) }
    }

    pub fn load(&self) -> Option<Records> {
        let (fingerprint, records): (u64, _) =
            serde_json::from_slice(&fs::read(self.path.as_ref()?).ok()?).ok()?;
        (fingerprint == self.fingerprint).then_some(records)
    }

    pub fn store(&self, records: &Records) -> Option<()> {
        let path = self.path.as_ref()?;
        fs::create_dir_all(path.parent()?).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
        file.write_all(&serde_json::to_vec(&(self.fingerprint, records)).ok()?).ok()?;
        file.persist(path).ok().map(drop)
    }
}
