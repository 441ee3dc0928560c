//! Decides which files are compared with which, and which optimizer makes AFTER.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::ir::printable;
use crate::report::words;
use crate::workflow::compiler::{Language, is_input_name, is_ir_name};
use crate::workflow::lit::Lit;
use crate::workflow::optimizer::Optimizer;
use crate::workflow::tools::shown;

/// Where the two sides come from. With neither `after` nor `optimizer`, one file has both.
pub struct Files {
    pub before: PathBuf,
    pub after: Option<PathBuf>,
    pub optimizer: Option<Optimizer>,
    /// Whether the optimizer is what a `RUN` line of the file asks for. Without one, there is nothing to compare.
    pub is_lit_test: bool,
    /// The one run of a pass to compare, in place of the whole pipeline.
    pub step: Option<super::steps::Step>,
}

impl Files {
    /// What the paths of a command line stand for.
    pub fn all(paths: &[PathBuf], optimizer: Option<Optimizer>) -> Result<Vec<Self>> {
        ensure!(paths.iter().filter(|path| *path == "-").count() < 2, "only one side can come from standard input");
        match (paths, optimizer) {
            ([before, after], None) => Self::namesakes(before, after),
            ([_, after], Some(_)) if !after.is_dir() && Language::of(after).is_none() => {
                bail!("AFTER is either a file or an optimizer's output; give only one")
            }
            ([_, _, _, ..], None) => bail!("more than two files need --passes or --optimizer"),
            (_, optimizer) => {
                let files = expand(paths)?.into_iter();
                Ok(files
                    .map(|before| Self {
                        before,
                        after: None,
                        optimizer: optimizer.clone(),
                        is_lit_test: false,
                        step: None,
                    })
                    .collect())
            }
        }
    }

    /// One for each run of `opt` that each test asks for.
    pub fn of_lit_tests(paths: &[PathBuf], lit: &Lit) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for path in expand(paths)? {
            let text = std::fs::read(&path).with_context(|| format!("cannot read {}", shown(&path)))?;
            let mut optimizers: Vec<_> = lit.optimizers(&path, &text).into_iter().map(Some).collect();
            optimizers.extend(optimizers.is_empty().then_some(None));
            all.extend(optimizers.into_iter().map(|optimizer| Self {
                before: path.clone(),
                after: None,
                optimizer,
                is_lit_test: true,
                step: None,
            }));
        }
        Ok(all)
    }

    /// The pipeline, where that differs from file to file.
    pub fn own_passes(&self) -> Option<&str> {
        Some(&self.optimizer.as_ref().filter(|_| self.is_lit_test)?.opt()?.passes)
    }

    /// What a report calls them.
    pub fn label(&self) -> String {
        let passes = self.own_passes().map(|passes| format!(" ({})", printable(passes.as_bytes())));
        let step = self.step.as_ref().map(|step| format!(" ({})", step.label()));
        shown(&self.before) + &step.or(passes).unwrap_or_default()
    }

    fn namesakes(before: &Path, after: &Path) -> Result<Vec<Self>> {
        ensure!(before.is_dir() == after.is_dir(), "only one of {} and {} is a folder", shown(before), shown(after));
        let pair = |file: PathBuf| {
            let within = file.strip_prefix(before).ok().filter(|_| before.is_dir());
            Self {
                after: Some(within.map_or(after.into(), |within| after.join(within))),
                before: file,
                optimizer: None,
                is_lit_test: false,
                step: None,
            }
        };
        Ok(expand(&[before.into()])?.into_iter().map(pair).collect())
    }

    /// The arguments of `compare` that give these two sides.
    pub fn words(&self) -> Vec<String> {
        let files = [&self.before].into_iter().chain(&self.after).map(|path| words::file(&shown(path)));
        let step = self.step.as_ref().map(|step| format!("--each-pass={}", step.number));
        files.chain(self.optimizer.iter().flat_map(Optimizer::words)).chain(step).collect()
    }
}

/// With the files of each folder in its place.
pub fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let lists = paths.iter().map(|path| if path.is_dir() { under(path) } else { Ok(vec![path.clone()]) });
    Ok(lists.collect::<Result<Vec<_>>>()?.concat())
}

/// The files of IR under a folder, in order, or else its source files. There is at least one.
pub fn under(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries: Vec<_> = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<_, _>>()?;
    let inputs =
        entries.into_iter().map(|entry| entry.into_path()).filter(|path| !path.is_dir() && is_input_name(path));
    let (ir, sources): (Vec<_>, Vec<_>) = inputs.partition(|path| is_ir_name(path));
    ensure!(!ir.is_empty() || !sources.is_empty(), "there is no .ll, .bc or source file in {}", shown(folder));
    Ok(if ir.is_empty() { sources } else { ir })
}
