//! Times mayhap beside other tools, and prints the tables of docs/performance.md.
//!
//! A peer that cannot be started, or gives a wrong answer, gets a dash.

#[path = "peers/shapes.rs"]
mod shapes;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

/// Time mayhap beside its peers
#[derive(Parser)]
struct Arguments {
    /// The tables to print [default: all]
    #[arg(value_enum)]
    tables: Vec<Table>,
    #[arg(long, default_value = env!("CARGO_BIN_EXE_mayhap"))]
    mayhap: PathBuf,
    #[arg(long, default_value = "lli-22")]
    lli: PathBuf,
    #[arg(long, default_value = "llubi")]
    llubi: PathBuf,
    #[arg(long, default_value = "alive-tv")]
    alive_tv: PathBuf,
    #[arg(long, default_value = "llvm-as-22")]
    llvm_as: PathBuf,
    #[arg(long, default_value = "clang-22")]
    clang: PathBuf,
    #[arg(long, default_value = "valgrind")]
    valgrind: PathBuf,
    /// Whole programs, each as IR with its native build beside it: lua.ll and lua
    #[arg(long, num_args = 1.., value_name = "FILE")]
    whole: Vec<PathBuf>,
    /// The folder that has bench/, cases/ and corpus/
    #[arg(long, default_value = "../shared")]
    shared: PathBuf,
    /// How long the programs run
    #[arg(long, default_value_t = 10)]
    scale: u32,
    /// Take only every Nth pair of the corpus
    #[arg(long, default_value_t = 1, value_name = "N")]
    every: usize,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Table {
    Whole,
    Programs,
    Libraries,
    Startup,
    Exhaustive,
    Counterexamples,
    Growth,
    Threads,
}

/// What one process did and took.
struct Run {
    output: String,
    succeeded: bool,
    /// In seconds: user and system time together, and the time on the clock.
    cpu: f64,
    wall: f64,
    peak_bytes: f64,
}

struct Bench {
    arguments: Arguments,
    scratch: tempfile::TempDir,
}

fn main() -> Result<()> {
    let bench = Bench { arguments: Arguments::parse(), scratch: tempfile::tempdir()? };
    let chosen = &bench.arguments.tables;
    for table in Table::value_variants().iter().filter(|table| chosen.is_empty() || chosen.contains(table)) {
        match table {
            Table::Whole => bench.whole(),
            Table::Programs => {
                bench.programs(&bench.arguments.shared.join("bench"), &["-fno-vectorize", "-fno-slp-vectorize"])
            }
            Table::Libraries => bench.programs(&own("programs"), &[]),
            Table::Startup => bench.startup(),
            Table::Exhaustive => bench.exhaustive(),
            Table::Counterexamples => bench.counterexamples(),
            Table::Growth => bench.growth(),
            Table::Threads => bench.threads(),
        }?;
        println!();
    }
    Ok(())
}

fn own(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(path)
}

fn command<S: AsRef<OsStr>>(program: &Path, arguments: impl IntoIterator<Item = S>) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

fn heading(columns: &[&str]) {
    println!("| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

fn time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or("–".into())
}

/// Those of a run that printed what it should.
fn steps_of(run: &Run, expected: &str) -> Result<f64> {
    let report: serde_json::Value = serde_json::from_str(&run.output)?;
    ensure!(report["stdout"] == *expected, "it printed something else: {report}");
    report["steps"].as_f64().context("the report has no steps")
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

impl Bench {
    fn measure(&self, command: &mut Command) -> Result<Run> {
        let (output, started) = (self.scratch.path().join("output"), Instant::now());
        let child = command.stdin(Stdio::null()).stdout(File::create(&output)?).stderr(Stdio::null()).spawn();
        let id = child.with_context(|| format!("cannot start {}", command.get_program().display()))?.id();
        // SAFETY: zeros are a valid `rusage`, and both pointers are to locals. Only `wait4` tells what one child used.
        let (waited, status, usage) = unsafe {
            let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
            (libc::wait4(id as libc::pid_t, &mut status, 0, &mut usage), status, usage)
        };
        ensure!(waited > 0, std::io::Error::last_os_error());
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        Ok(Run {
            wall: started.elapsed().as_secs_f64(),
            cpu: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            peak_bytes: usage.ru_maxrss as f64 * if cfg!(target_os = "macos") { 1.0 } else { 1024.0 },
            succeeded: ExitStatus::from_raw(status).success(),
            output: String::from_utf8_lossy(&fs::read(output)?).into_owned(),
        })
    }

    fn succeed(&self, command: &mut Command) -> Result<Run> {
        let run = self.measure(command)?;
        ensure!(run.succeeded, "{command:?} failed");
        Ok(run)
    }

    /// The run with the median CPU time.
    fn typical(&self, count: usize, command: &mut Command) -> Result<Run> {
        let mut runs = (0..count).map(|_| self.succeed(command)).collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| a.cpu.total_cmp(&b.cpu));
        Ok(runs.swap_remove(count / 2))
    }

    fn mayhap(&self, subcommand: &str, file: &Path) -> Command {
        command(&self.arguments.mayhap, [subcommand.as_ref(), file])
    }

    fn lli(&self, file: &Path) -> Command {
        command(&self.arguments.lli, ["-force-interpreter".as_ref(), file])
    }

    /// Gives the IR and the native program.
    fn compile(&self, source: &Path, level: u32, flags: &[&str]) -> Result<[PathBuf; 2]> {
        let [ir, native] = ["program.ll", "program"].map(|name| self.scratch.path().join(name));
        let (scale, is) = (self.arguments.scale, |extension: &str| source.extension() == Some(extension.as_ref()));
        if is("rs") {
            let mut rustc =
                command("rustc".as_ref(), ["--edition=2024", "-Clto=fat", "-Cpanic=abort", "--emit=llvm-ir,link"]);
            self.succeed(
                rustc
                    .arg(format!("-Copt-level={level}"))
                    .env("SCALE", scale.to_string())
                    .arg(source)
                    .arg("-o")
                    .arg(&native),
            )?;
            return Ok([ir, native]);
        }
        for (kind, target) in [(&["-S", "-emit-llvm"][..], &ir), (&[], &native)] {
            let mut clang = command(&self.arguments.clang, is("cpp").then_some("--driver-mode=g++"));
            clang.args([format!("-O{level}"), format!("-DSCALE={scale}")]).args(flags).args(kind);
            self.succeed(clang.arg(source).arg("-o").arg(target))?;
        }
        Ok([ir, native])
    }

    fn programs(&self, folder: &Path, flags: &[&str]) -> Result<()> {
        let entries = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let mut sources = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        sources.sort();
        heading(&["Program", "Steps", "mayhap", "Per step", "lli", "llubi", "Times faster"]);
        let mut ratios = Vec::new();
        for (source, level) in sources.iter().flat_map(|source| [(source, 0), (source, 2)]) {
            let [ir, native] = self.compile(source, level, flags)?;
            let expected = self.succeed(&mut Command::new(native))?.output;
            let ours = self.typical(3, self.mayhap("run", &ir).args(["--format", "json"]))?;
            let steps = steps_of(&ours, &expected).with_context(|| source.display().to_string())?;
            let peers = [self.lli(&ir), command(&self.arguments.llubi, [&ir])];
            let peers = peers
                .map(|mut peer| self.succeed(&mut peer).ok().filter(|run| run.output == expected).map(|run| run.cpu));
            let ratio = peers.into_iter().flatten().reduce(f64::min).map(|best| best / ours.cpu);
            let [lli, llubi] = peers.map(|cpu| or_dash(cpu.map(time)));
            println!(
                "| {} -O{level} | {:.0} M | {} | {:.1} ns | {lli} | {llubi} | {} |",
                source.file_name().unwrap_or_default().display(),
                steps / 1e6,
                time(ours.cpu),
                ours.cpu / steps * 1e9,
                or_dash(ratio.map(|ratio| format!("{ratio:.0}"))),
            );
            ratios.extend(ratio);
        }
        if !ratios.is_empty() {
            let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            println!("| Geometric mean | | | | | | {mean:.0} |");
        }
        Ok(())
    }

    fn whole(&self) -> Result<()> {
        heading(&["Program", "Steps", "Native", "valgrind", "mayhap", "Per step", "Times valgrind's"]);
        for ir in &self.arguments.whole {
            let program = std::path::absolute(ir.with_extension(""))?;
            let native = self.succeed(&mut Command::new(&program))?;
            let checked = self.succeed(&mut command(&self.arguments.valgrind, [&program])).ok().map(|run| run.cpu);
            let ours = self.succeed(self.mayhap("run", ir).args(["--format", "json"]))?;
            let steps = steps_of(&ours, &native.output).with_context(|| ir.display().to_string())?;
            println!(
                "| {} | {:.0} M | {} | {} | {} | {:.1} ns | {} |",
                program.file_name().unwrap_or_default().display(),
                steps / 1e6,
                time(native.cpu),
                or_dash(checked.map(time)),
                time(ours.cpu),
                ours.cpu / steps * 1e9,
                or_dash(checked.map(|checked| format!("{:.1}", ours.cpu / checked))),
            );
        }
        Ok(())
    }

    fn startup(&self) -> Result<()> {
        let [trivial, large] = ["trivial.ll", "large.ll"].map(|name| self.scratch.path().join(name));
        fs::write(&trivial, "define i32 @main() {\n  ret i32 0\n}\n")?;
        write_large_module(&large, 50_000_000)?;
        let mut assemble = command(&self.arguments.llvm_as, [&large]);
        assemble.args(["-o", "/dev/null"]);
        heading(&["Task", "mayhap", "Peer", "Its time"]);
        for (task, count, mut ours, name, mut theirs) in [
            ("Run a trivial program", 21, self.mayhap("run", &trivial), "lli", self.lli(&trivial)),
            ("Read and verify 50 MB of IR", 3, self.mayhap("verify", &large), "llvm-as", assemble),
        ] {
            let (ours, theirs) = (self.typical(count, &mut ours)?, self.typical(count, &mut theirs).ok());
            println!("| {task} | {} | {name} | {} |", time(ours.cpu), or_dash(theirs.map(|run| time(run.cpu))));
        }
        Ok(())
    }

    fn exhaustive(&self) -> Result<()> {
        let native = self.scratch.path().join("div10");
        self.succeed(command(&self.arguments.clang, [own("div10.c")]).args(["-O2", "-o"]).arg(&native))?;
        let prove = |file: &Path| {
            self.succeed(self.mayhap("compare", file).args(["--jobs", "1", "--timeout", "600", "--require-proof"]))
        };
        heading(&["All 2^32 inputs of a division by 10, on one thread", "CPU time", "Clock time"]);
        for (name, run) in [
            (
                "mayhap on div10_i32_ok.ll, by algebra",
                prove(&self.arguments.shared.join("cases/hard/div10_i32_ok.ll"))?,
            ),
            ("mayhap on benches/div10.ll, input by input", prove(&own("div10.ll"))?),
            ("A loop built by clang -O2", self.succeed(&mut command(&native, ["3435973837"]))?),
        ] {
            println!("| {name} | {} | {} |", time(run.cpu), time(run.wall));
        }
        Ok(())
    }

    /// On the pairs that are labelled as having one. A tool that finds none counts as taking forever.
    fn counterexamples(&self) -> Result<()> {
        let corpus = self.arguments.shared.join("corpus/optimizer");
        let labels = fs::read_to_string(corpus.join("labels.tsv")).context("cannot read the corpus's labels")?;
        let rows = labels.lines().map(|line| line.split('\t').collect::<Vec<_>>());
        let (mut times, mut recorded) = ([Vec::new(), Vec::new()], Vec::new());
        for row in rows.filter(|row| row.get(3) == Some(&"counterexample")).step_by(self.arguments.every) {
            recorded.push(row[4].parse()?);
            let (before, after) = (corpus.join(row[0]), corpus.join(row[1]));
            let mut ours = self.mayhap("compare", &before);
            ours.arg(&after).args(["--function", row[2], "--jobs", "1", "--timeout", "5", "--format", "json"]);
            // That is how alive-tv reads uninitialized memory.
            ours.args(["--set", "uninitialized=poison"]);
            let mut theirs = command(&self.arguments.alive_tv, [&before, &after]);
            theirs.args([&format!("--func={}", row[2]), "--smt-to=5000"]);
            let tools = [(ours, "\"verdict\":\"counterexample\""), (theirs, "Transformation doesn't verify!")];
            for ((mut tool, success), times) in tools.into_iter().zip(&mut times) {
                times.extend(
                    self.measure(&mut tool)
                        .ok()
                        .map(|run| if run.output.contains(success) { run.cpu } else { f64::INFINITY }),
                );
            }
        }
        heading(&["Tool", "Counterexamples found", "Median time"]);
        for (name, times) in ["mayhap", "alive-tv", "alive-tv, as the labels record it"]
            .into_iter()
            .zip(times.into_iter().chain([recorded]))
        {
            let found = times.iter().filter(|time| time.is_finite()).count();
            println!("| {name} | {found} of {} | {} |", times.len(), or_dash(median(times).map(time)));
        }
        Ok(())
    }

    fn threads(&self) -> Result<()> {
        heading(&["Threads", "Times that each takes the lock", "Time to list every outcome"]);
        for (threads, rounds) in [(3, 3), (4, 2), (4, 3)] {
            let flags = [format!("-DTHREADS={threads}"), format!("-DROUNDS={rounds}")];
            let [ir, _] = self.compile(&own("locks.c"), 2, &[&flags[0], &flags[1]])?;
            let mut list = self.mayhap("outcomes", &ir);
            let run = self.measure(list.args(["--timeout", "600", "--max-paths", "1000000", "--format", "json"]))?;
            let is_complete = serde_json::from_str::<serde_json::Value>(&run.output)?["complete"] == true;
            println!("| {threads} | {rounds} | {} |", or_dash(is_complete.then(|| time(run.cpu))));
        }
        Ok(())
    }

    fn growth(&self) -> Result<()> {
        heading(&["What grows", "Count", "Time", "Memory", "Time for ten times as many", "Memory"]);
        for (name, function, count) in [
            ("Rounds of a loop", "steps", 10_000_000),
            ("Objects allocated and freed", "allocations", 200_000),
            ("Objects kept", "objects", 100_000),
            ("Depth of calls with `noalias` arguments", "depth", 100_000),
            ("Bytes of an array that is filled and read", "array", 10_000_000),
        ] {
            let mut cells = Vec::new();
            for count in [count, 10 * count] {
                let mut run = self.mayhap("run", &own("growth.ll"));
                let run = self.typical(3, run.args(["--function", function, "--arg", &count.to_string()]))?;
                cells.extend([time(run.cpu), format!("{:.0} MB", run.peak_bytes / 1e6)]);
            }
            println!("| {name} | {count} | {} |", cells.join(" | "));
        }
        for shape in shapes::ALL {
            let mut cells = Vec::new();
            for count in [shape.count, 10 * shape.count] {
                let file = self.scratch.path().join("shape.ll");
                std::fs::write(&file, (shape.before)(count))?;
                let mut run = self.mayhap(if shape.after.is_some() { "compare" } else { "run" }, &file);
                if let Some(after) = shape.after {
                    let file = file.with_file_name("after.ll");
                    std::fs::write(&file, after(count))?;
                    run.arg(file).arg("--quiet");
                }
                let run = self.typical(3, &mut run)?;
                cells.extend([time(run.cpu), format!("{:.0} MB", run.peak_bytes / 1e6)]);
            }
            println!("| {} | {} | {} |", shape.name, shape.count, cells.join(" | "));
        }
        Ok(())
    }
}

/// Many small functions, each of which calls the one before.
///
/// It is never held whole, as each later child would inherit that peak of memory.
fn write_large_module(path: &Path, bytes: usize) -> Result<()> {
    let (mut file, mut written) = (BufWriter::new(File::create(path)?), 0);
    file.write_all(b"declare i64 @f0(ptr, i64)\n!0 = !{i64 0, i64 100}\n")?;
    for index in 1.. {
        if written >= bytes {
            break;
        }
        let text = format!(
            "define i64 @f{index}(ptr noundef nonnull %array, i64 %count) nounwind {{
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ {index}, %entry ], [ %total, %loop ]
  %element = getelementptr inbounds [16 x i64], ptr %array, i64 0, i64 %index
  %value = load i64, ptr %element, align 8, !range !0
  %inner = call i64 @f{}(ptr noundef %element, i64 %value)
  %total = add nsw i64 %sum, %inner
  store i64 %total, ptr %element, align 8
  %next = add nuw i64 %index, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i64 %total
}}
",
            index - 1
        );
        file.write_all(text.as_bytes())?;
        written += text.len();
    }
    Ok(file.flush()?)
}
