//! The results of a campaign, as JSON Lines.
//!
//! Each shard appends to a file of its own. The first line describes the campaign, and each further line is one
//! finished batch with its findings. A line counts only once its line break is written, so a campaign that is killed
//! has either the whole of a batch or none of it.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Shard;
use super::programs::Hashes;
use crate::ir::printable;
use crate::workflow::blame::Needs;
use crate::workflow::known::Bug;
use crate::workflow::tools::shown;

const FORMAT: u32 = 1;
const PREFIX: &str = "results-";
const SUFFIX: &str = ".jsonl";

/// Everything that decides a campaign's results.
pub type Identity = Map<String, Value>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub batch: u64,
    pub cases: u64,
    #[serde(flatten)]
    pub tally: Tally,
    pub seconds: f64,
    pub findings: Vec<Finding>,
    /// What the optimizer said of the first function that it refused.
    #[serde(skip)]
    pub refusal: Option<String>,
}

/// The functions that gave no finding.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub refines: u64,
    pub tested: u64,
    pub inconclusive: u64,
    /// By the optimizer.
    pub refused: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub class: Class,
    pub function: Option<String>,
    pub reason: String,
    /// A module that fails under the campaign's optimizer.
    pub input: String,
    /// The name of the known bug for which it is set aside.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
    /// What a list of known bugs would need to set it aside.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<Bug>,
}

/// Findings of one class are taken to be one bug.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Class {
    pub needs: Option<Needs>,
    pub pass: Option<String>,
    pub kind: String,
}

impl Class {
    /// Such as `instcombine-more-poisonous`. It is safe as the name of a file.
    pub fn name(&self) -> String {
        let parts = [self.pass.as_deref(), Some(&self.kind), self.needs.map(Into::into)];
        let name = parts.into_iter().flatten().collect::<Vec<_>>().join("-");
        name.replace(|character: char| !character.is_ascii_alphanumeric(), "-")
    }
}

/// What the journals in some folders hold.
#[derive(Default)]
pub struct Results {
    /// With the file that it was first read in.
    pub identity: Option<(Identity, PathBuf)>,
    /// Of the programs that made them, for each file.
    hashes: Vec<Hashes>,
    /// By batch.
    pub records: BTreeMap<u64, Record>,
}

impl Results {
    pub fn read(folders: &[PathBuf]) -> Result<Self> {
        let mut results = Self::default();
        for folder in folders {
            let entries = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
            let entries = entries.with_context(|| format!("cannot read {}", shown(folder)))?;
            let is_journal = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
            let mut names: Vec<_> = entries.iter().filter_map(|entry| entry.file_name().into_string().ok()).collect();
            names.sort();
            for path in names.iter().filter(|name| is_journal(name)).map(|name| folder.join(name)) {
                results.add_file(&path).with_context(|| format!("cannot use {}", shown(&path)))?;
            }
        }
        Ok(results)
    }

    fn add_file(&mut self, path: &Path) -> Result<()> {
        let text = std::fs::read(path)?;
        let mut lines = text[..whole_lines(&text)].lines().zip(1..);
        let Some((first, _)) = lines.next() else { return Ok(()) };
        let header: Value = serde_json::from_slice(first).context("line 1 is damaged")?;
        ensure!(header["format"] == FORMAT, "it has format {}, and only format {FORMAT} can be read", header["format"]);
        let identity = header["campaign"].as_object().context("line 1 describes no campaign")?;
        self.require(identity)?;
        self.identity.get_or_insert_with(|| (identity.clone(), path.into()));
        self.hashes.extend(Option::<Hashes>::deserialize(&header["programs"]).context("line 1 is damaged")?);
        for (line, number) in lines {
            self.add(serde_json::from_slice(line).with_context(|| format!("line {number} is damaged"))?);
        }
        Ok(())
    }

    /// A batch counts once. It is run again only where a larger count has made it longer.
    pub fn add(&mut self, record: Record) {
        if self.records.get(&record.batch).is_none_or(|old| old.cases < record.cases) {
            self.records.insert(record.batch, record);
        }
    }

    /// The results so far were made by these very programs.
    pub fn require_programs(&self, hashes: &Hashes) -> Result<()> {
        match self.hashes.iter().flatten().find(|&(name, old)| hashes.get(name).is_some_and(|new| new != old)) {
            Some((name, _)) => bail!("`{}` has changed since this campaign began", printable(name.as_bytes())),
            None => Ok(()),
        }
    }

    /// The results so far are of this campaign.
    pub fn require(&self, identity: &Identity) -> Result<()> {
        let Some((known, path)) = &self.identity else { return Ok(()) };
        let value = |identity: &Identity, key| identity.get(key).cloned().unwrap_or_default();
        match known.keys().chain(identity.keys()).find(|&key| known.get(key) != identity.get(key)) {
            Some(key) => {
                let (key, old, new) = (json!(key), value(known, key), value(identity, key));
                bail!("{} is of another campaign: its {key} is {old}, not {new}", shown(path))
            }
            None => Ok(()),
        }
    }
}

fn whole_lines(text: &[u8]) -> usize {
    text.rfind_byte(b'\n').map_or(0, |last| last + 1)
}

/// A shard's file, which is locked for as long as this exists.
pub struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    pub fn open(folder: &Path, shard: Shard, identity: &Identity, programs: &Hashes) -> Result<Self> {
        let path = folder.join(format!("{PREFIX}{}-of-{}{SUFFIX}", shard.index, shard.count));
        let unusable = || format!("cannot write {}", shown(&path));
        let file = File::options().append(true).create(true).open(&path).with_context(unusable)?;
        // Some cluster file systems have no locks at all.
        ensure!(
            !matches!(file.try_lock(), Err(TryLockError::WouldBlock)),
            "{} is in use by a running campaign",
            shown(&path)
        );
        let text = std::fs::read(&path).with_context(unusable)?;
        let is_journal = text.iter().zip(br#"{"format":"#).all(|(found, wanted)| found == wanted);
        ensure!(is_journal, "{} is no journal, and would be written over", shown(&path));
        let length = whole_lines(&text);
        file.set_len(length as u64).with_context(unusable)?;
        let mut journal = Self { file, path };
        if length == 0 {
            journal.append(&json!({"format": FORMAT, "campaign": identity, "programs": programs}))?;
        }
        Ok(journal)
    }

    pub fn append(&mut self, line: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(line)? + "\n";
        let written = self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_data());
        written.with_context(|| format!("cannot write {}", shown(&self.path)))
    }
}
