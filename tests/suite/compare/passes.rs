//! A standing check: the common passes of `opt` raise no alarm on LLVM's own tests but those in `read-alarms.tsv`.

use std::ffi::OsStr;

use crate::common::{check_all, mayhap, root, shared, tool};

const PASSES: [&str; 17] = [
    "instcombine<no-verify-fixpoint>",
    "instsimplify",
    "simplifycfg",
    "sroa",
    "early-cse",
    "gvn",
    "sccp",
    "dse",
    "memcpyopt",
    "reassociate",
    "jump-threading",
    "correlated-propagation",
    "loop-mssa(licm)",
    "indvars",
    "inline",
    "function-attrs",
    "globalopt",
];
/// One in so many of all the files and passes, unless `MAYHAP_EVERY` says otherwise.
const QUICK_STRIDE: usize = 251;

#[test]
fn common_passes_raise_no_new_alarm() {
    let (Some(_), Some(corpus)) = (tool("opt-22"), shared("corpus/syntax")) else { return };
    let read = std::fs::read_to_string(root().join("tests/read-alarms.tsv")).unwrap();
    let stride = std::env::var("MAYHAP_EVERY").map_or(QUICK_STRIDE, |text| text.parse().unwrap());
    let files = walkdir::WalkDir::new(corpus).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|file| file.extension() == Some("ll".as_ref()));
    let runs: Vec<_> = files.flat_map(|file| PASSES.map(|pass| (file.clone(), pass))).step_by(stride).collect();
    check_all(&runs, |(file, pass)| {
        let options =
            ["--passes", pass, "--no-prove", "--max-inputs", "40", "--timeout", "1", "--jobs", "1", "--format", "json"];
        let finished = mayhap([OsStr::new("compare"), file.as_ref()].into_iter().chain(options.map(OsStr::new)));
        let name = file.file_name().unwrap().display();
        // Some files define no function, and `opt` refuses others.
        let report = match finished.status {
            Some(2) => return Ok(()),
            Some(0 | 1 | 3) => finished.json(),
            _ => return Err(format!("{name}\t{pass}: {}", finished.stderr)),
        };
        let alarms = report["functions"].as_array().unwrap().iter().filter(|own| own["verdict"] == "counterexample");
        let lines = alarms.map(|own| format!("{name}\t{pass}\t{}\t", own["name"].as_str().unwrap()));
        let new: Vec<_> = lines.filter(|line| !read.lines().any(|known| known.starts_with(line))).collect();
        if new.is_empty() { Ok(()) } else { Err(new.join("\n")) }
    });
}
