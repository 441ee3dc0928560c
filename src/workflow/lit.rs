//! The runs of `opt` that the `RUN` lines of a test ask for. The lines are only read: no shell is given them.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::optimizer::{Opt, Optimizer, Tool};
use super::process;

/// An option with one of these in its name only decides what is printed, or where.
const REPORTING: [&str; 10] =
    ["output", "print", "debug", "stats", "remark", "dump", "view", "time-", "write-", "preserve-ll-uselistorder"];
/// A run with one of these gives no IR, or would do more than transform it.
const UNSUITABLE: [&str; 8] =
    ["disable-output", "analyze", "load", "load-pass-plugin", "thinlto-bc", "enable-new-pm", "help", "print-passes"];

/// Knows the passes of one `opt`, which older tests name as options.
pub struct Lit {
    optimizer: Optimizer,
    /// What each stands for in a pipeline. An analysis stands for nothing.
    passes: FxHashMap<String, Option<String>>,
}

impl Lit {
    pub fn new(optimizer: Optimizer) -> Result<Self> {
        let program = &optimizer.opt().context("`RUN` lines are for `opt`")?.program;
        let listing =
            process::run(Command::new(program).arg("--print-passes"), b"", optimizer.one_run())?.output("opt")?;
        let (mut passes, mut heading) = (FxHashMap::default(), "");
        for line in listing.lines().filter_map(|line| line.to_str().ok()) {
            match line.strip_prefix("  ") {
                Some(pass) => {
                    let name = pass.split('<').next().unwrap_or(pass);
                    passes.entry(name.into()).or_insert_with(|| in_pipeline(heading, name, pass));
                }
                None => heading = line,
            }
        }
        Ok(Self { optimizer, passes })
    }

    /// One for each distinct run of `opt` on the file itself.
    pub fn optimizers(&self, file: &Path, text: &[u8]) -> Vec<Optimizer> {
        let Some(base) = self.optimizer.opt() else { return Vec::new() };
        let folder = file.parent().filter(|folder| *folder != "").unwrap_or(Path::new(".")).to_string_lossy();
        let mut runs = Vec::new();
        for line in run_lines(&text.to_str_lossy()) {
            let words = shlex::split(
                &line
                    .replace("%S", &shlex::try_quote(&folder).unwrap_or_default())
                    .replace('|', " | ")
                    .replace("; ", " ; "),
            );
            let commands = words.iter().flat_map(|words| words.split(|word| ["|", "&&", ";"].contains(&&**word)));
            for run in commands.filter_map(|command| self.read(command)) {
                runs.extend((!runs.contains(&run)).then_some(run));
            }
        }
        let optimizer = |(passes, arguments): (String, Vec<String>)| {
            let opt = Opt { passes, arguments: [base.arguments.clone(), arguments].concat(), ..base.clone() };
            Optimizer { tool: Tool::Opt(opt), ..self.optimizer.clone() }
        };
        runs.into_iter().map(optimizer).collect()
    }

    /// The pipeline and the other arguments of a command, if it is `opt` on this file.
    fn read(&self, command: &[String]) -> Option<(String, Vec<String>)> {
        let mut words = command.split_first().filter(|(program, _)| *program == "opt")?.1.iter().peekable();
        let (mut pipeline, mut arguments, mut reads_file) = (Vec::new(), Vec::new(), false);
        while let Some(word) = words.next() {
            match &**word {
                "%s" | "<%s" => reads_file = true,
                "<" | "-S" | "--S" | "-f" | "2>&1" => {}
                "-o" | ">" | "2>" | ">>" => _ = words.next(),
                _ if word.starts_with('>') || word.starts_with("2>") || word.starts_with("-o=") => {}
                _ => {
                    let option = word.strip_prefix('-')?.trim_start_matches('-');
                    let is_value =
                        |next: &&String| !next.starts_with(['-', '<', '>']) && *next != "%s" && !next.starts_with("2>");
                    let (name, value) = match option.split_once('=') {
                        Some((name, value)) => (name, Some(value)),
                        None => (option, words.next_if(is_value).map(String::as_str)),
                    };
                    match (name, value) {
                        _ if UNSUITABLE.contains(&name) => return None,
                        ("passes" | "p", Some(passes)) => pipeline.push(passes.into()),
                        ("O0" | "O1" | "O2" | "O3" | "Os" | "Oz", None) => pipeline.push(format!("default<{name}>")),
                        _ if REPORTING.iter().any(|part| name.contains(part)) => {}
                        (_, None) if self.passes.contains_key(name) => pipeline.extend(self.passes[name].clone()),
                        (_, None) => arguments.push(word.clone()),
                        (_, Some(value)) => arguments.push(format!("-{name}={value}")),
                    }
                }
            }
        }
        let pipeline = pipeline.join(",");
        let writes_files = pipeline.contains("dot-") || pipeline.contains("view-");
        let needs_lit = arguments.iter().any(|argument| argument.contains('%'));
        (reads_file && !pipeline.is_empty() && !writes_files && !needs_lit).then_some((pipeline, arguments))
    }
}

/// How a module's pipeline names a pass that `--print-passes` lists under this heading.
fn in_pipeline(heading: &str, name: &str, listed: &str) -> Option<String> {
    // As an option, `instcombine` never had to reach a fixed point.
    let pass = if listed.contains("no-verify-fixpoint") { format!("{name}<no-verify-fixpoint>") } else { name.into() };
    match heading.split(' ').next()? {
        _ if heading.contains("analyses") => None,
        "Module" => Some(pass),
        "CGSCC" => Some(format!("cgscc({pass})")),
        "Function" => Some(format!("function({pass})")),
        _ if name.ends_with("licm") => Some(format!("function(loop-mssa({pass}))")),
        _ => Some(format!("function(loop({pass}))")),
    }
}

/// With those that end in a backslash joined to the next.
fn run_lines(text: &str) -> Vec<String> {
    let commands = text.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim()));
    commands.collect::<Vec<_>>().join("\n").replace("\\\n", " ").lines().map(Into::into).collect()
}
