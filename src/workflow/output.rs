//! The one place where results are written to files.
//!
//! An output replaces only an earlier output of its own kind, and appears whole or not at all. The earlier one goes as
//! soon as the name is claimed, so that a run which fails or is killed leaves no result that is not its own.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use super::compiler::is_input_name;
use super::tools::shown;

/// An output is known by this much of its beginning.
const HEAD_BYTES: u64 = 4096;
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Kind {
    #[strum(serialize = "--junit")]
    Junit,
    #[strum(serialize = "--html")]
    Page,
    #[strum(serialize = "--emit-test")]
    Test,
}

impl Kind {
    fn is_beginning(self, head: &[u8]) -> bool {
        match self {
            Self::Junit => head.starts_with(b"<?xml") && head.contains_str("?>\n<testsuites name=\"mayhap\" "),
            Self::Page => head.starts_with(b"<!doctype html>") && head.contains_str("<title>mayhap</title>"),
            Self::Test => head.starts_with(b"; A counterexample to "),
        }
    }
}

/// The files that one command is to write.
#[derive(Default)]
pub struct Outputs(Vec<Output>);

struct Output {
    kind: Kind,
    /// As it was given.
    path: PathBuf,
    /// Without links. A device or a pipe has none, and is written to directly.
    file: Option<PathBuf>,
    /// Those of the file that it replaces.
    permissions: Option<Permissions>,
}

impl Outputs {
    /// Nothing is touched unless every name may be written. `inputs` are the files that the command reads.
    pub fn claim(wanted: &[(Kind, Option<&Path>)], inputs: &[PathBuf]) -> Result<Self> {
        let mut claimed = Vec::<Output>::new();
        for (kind, path) in wanted.iter().filter_map(|&(kind, path)| Some((kind, path?))) {
            let output = Output::new(kind, path, inputs).with_context(|| format!("{kind} {}", shown(path)))?;
            if let Some(other) = claimed.iter().find(|other| other.file.is_some() && other.file == output.file) {
                bail!("{} and {kind} both name {}", other.kind, shown(path));
            }
            claimed.push(output);
        }
        for output in &claimed {
            if let Some(earlier) = output.file.as_ref().filter(|file| file.exists()) {
                fs::remove_file(earlier).with_context(|| format!("cannot replace {}", shown(&output.path)))?;
            }
        }
        Ok(Self(claimed))
    }

    pub fn path(&self, kind: Kind) -> Option<&Path> {
        self.find(kind).map(|output| &*output.path)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Makes the contents and writes them, if that kind was asked for.
    pub fn write<T: AsRef<[u8]>>(&self, kind: Kind, contents: impl FnOnce() -> T) -> Result<()> {
        let Some(output) = self.find(kind) else { return Ok(()) };
        output.write(contents().as_ref()).with_context(|| format!("cannot write {}", shown(&output.path)))
    }

    fn find(&self, kind: Kind) -> Option<&Output> {
        self.0.iter().find(|output| output.kind == kind)
    }
}

impl Output {
    fn new(kind: Kind, path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        ensure!(path != Path::new("-"), "that names an input; standard output is /dev/stdout");
        ensure!(!path.is_dir(), "it is a folder");
        let earlier = path.metadata().ok();
        let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream));
        if is_stream || earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
            return Ok(Self { kind, path: path.into(), file: None, permissions: None });
        }
        let file = resolve(path).context("its folder cannot be used")?;
        let is_this = |input: &PathBuf| {
            let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
            resolve(input).is_ok_and(|input| input == file)
        };
        ensure!(!inputs.iter().any(is_this), "it is an input, and would be written over");
        if earlier.is_some() {
            let mut head = Vec::new();
            File::open(&file)?.take(HEAD_BYTES).read_to_end(&mut head)?;
            ensure!(
                head.is_empty() || kind.is_beginning(&head),
                "it was not made by {kind}, and would be written over; remove it, or give another name"
            );
        }
        ensure!(kind == Kind::Test || !is_input_name(path), "that names an input; give the file to write");
        // That the folder is closed to us is better known before the work than after it.
        draft_beside(&file).context("its folder cannot be used")?;
        Ok(Self { kind, path: path.into(), file: Some(file), permissions: earlier.map(|own| own.permissions()) })
    }

    fn write(&self, contents: &[u8]) -> io::Result<()> {
        let Some(file) = &self.file else { return write_stream(&self.path, contents) };
        let mut draft = draft_beside(file)?;
        self.permissions.iter().try_for_each(|permissions| draft.as_file().set_permissions(permissions.clone()))?;
        draft.write_all(contents)?;
        draft.as_file().sync_all()?;
        // The name has been vacant since it was claimed, so what is there now is someone else's.
        draft.persist_noclobber(file).map(drop).map_err(|failure| failure.error)
    }
}

fn write_stream(path: &Path, contents: &[u8]) -> io::Result<()> {
    #[cfg(target_family = "wasm")]
    return super::worker::Stream(&shown(path)).write_all(contents);
    #[cfg(not(target_family = "wasm"))]
    File::options().append(true).open(path)?.write_all(contents)
}

fn draft_beside(file: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().make_in(file.parent().unwrap_or(file), |path| File::create_new(path))
}

/// The one name of a file, which need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(std::path::absolute(path)?), follow);
    let target = chain.take(MAX_LINKS).last().unwrap_or_default();
    Ok(target.parent().unwrap_or(&target).canonicalize()?.join(target.file_name().unwrap_or_default()))
}

/// A folder is never written over.
pub fn require_vacant(folder: &Path) -> Result<()> {
    let is_vacant = !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_vacant, "{} is in use; remove it, or give another --out", shown(folder));
    Ok(())
}

/// Makes a folder that holds these files.
pub fn write_folder(folder: &Path, files: &[(&str, Vec<u8>)]) -> Result<()> {
    let save = || {
        let parent = std::path::absolute(folder)?.parent().map(PathBuf::from).unwrap_or_default();
        fs::create_dir_all(&parent)?;
        let folder = resolve(folder)?;
        let draft = tempfile::tempdir_in(folder.parent().unwrap_or(&folder))?;
        files.iter().try_for_each(|(name, text)| fs::write(draft.path().join(name), text))?;
        fs::rename(draft.path(), &folder)
    };
    save().with_context(|| format!("cannot write {}", shown(folder)))
}
