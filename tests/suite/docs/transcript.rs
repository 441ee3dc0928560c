//! Commands and their outputs, as a document shows them.
//!
//! In Markdown they stand in `console` blocks, and the last `llvm` block is their standard input. In IR
//! they are comments, up to the next line that is not one. In an output, `...` alone on a line stands
//! for any lines, and at the end of a line for the rest of it.

use std::ops::Range;

const WILDCARD: &str = "...";

pub struct Shown {
    pub command: String,
    pub input: String,
    pub output: Vec<String>,
    /// Those of the output, counted from zero.
    pub lines: Range<usize>,
    /// The line at which its block starts. The commands of a block are skipped together.
    pub block: usize,
    /// What each of its lines starts with in the document.
    margin: String,
}

pub fn in_markdown(text: &str) -> Vec<Shown> {
    let (lines, mut next): (Vec<_>, _) = (text.lines().collect(), 0);
    let (mut commands, mut input) = (Vec::new(), String::new());
    while let Some(line) = lines.get(next) {
        next += 1;
        let Some((margin, language)) = line.split_once("```").filter(|(margin, _)| margin.trim().is_empty()) else {
            continue;
        };
        let length = lines[next..].iter().position(|line| line.trim() == "```").expect("each block is closed");
        let block = &lines[next..next + length];
        match language {
            "llvm" => input = block.iter().flat_map(|line| [unindented(line, margin), "\n"]).collect(),
            "console" => commands.extend(in_block(block, next, margin, &input)),
            _ => {}
        }
        next += length + 1;
    }
    commands
}

pub fn in_comments(text: &str) -> Vec<Shown> {
    let (lines, mut start): (Vec<_>, _) = (text.lines().collect(), 0);
    let mut commands = Vec::new();
    for block in lines.chunk_by(|a, b| a.starts_with(';') && b.starts_with(';')) {
        commands.extend(in_block(block, start, "; ", ""));
        start += block.len();
    }
    commands
}

fn in_block(lines: &[&str], start: usize, margin: &str, input: &str) -> Vec<Shown> {
    let mut commands: Vec<Shown> = Vec::new();
    for (number, line) in (start..).zip(lines.iter().map(|line| unindented(line, margin))) {
        let after = number + 1;
        match (line.strip_prefix("$ "), commands.last_mut()) {
            (Some(command), _) => commands.push(Shown {
                command: command.into(),
                input: input.into(),
                output: Vec::new(),
                lines: after..after,
                block: start,
                margin: margin.into(),
            }),
            (None, Some(last)) if last.command.ends_with('\\') => {
                (last.command, last.lines) = (format!("{}\n{line}", last.command), after..after);
            }
            (None, Some(last)) => {
                last.output.push(line.into());
                last.lines.end = after;
            }
            (None, None) => {}
        }
    }
    commands
}

fn unindented<'a>(line: &'a str, margin: &str) -> &'a str {
    line.strip_prefix(margin).unwrap_or_default().trim_end()
}

impl Shown {
    /// Then only its author knows what is worth showing.
    pub fn skips_lines(&self) -> bool {
        self.output.iter().any(|line| line.trim() == WILDCARD)
    }

    /// The line, or the start of it that is shown already.
    fn shortened<'a>(&'a self, line: &'a str) -> &'a str {
        self.output.iter().find(|pattern| fits(pattern, line)).map_or(line, String::as_str)
    }

    pub fn matches(&self, printed: &str) -> bool {
        let length = self.output.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
        matches(&self.output[..length], &printed.trim_end().lines().map(str::trim_end).collect::<Vec<_>>())
    }
}

fn matches(patterns: &[String], lines: &[&str]) -> bool {
    let Some((pattern, later)) = patterns.split_first() else { return lines.is_empty() };
    if pattern.trim() == WILDCARD {
        return (0..=lines.len()).any(|skipped| matches(later, &lines[skipped..]));
    }
    lines.split_first().is_some_and(|(line, rest)| fits(pattern, line) && matches(later, rest))
}

fn fits(pattern: &str, line: &str) -> bool {
    pattern.strip_suffix(WILDCARD).map_or(line == pattern, |start| line.starts_with(start))
}

/// The document, with other outputs for some of its commands. They are in its order.
pub fn corrected(text: &str, corrections: &[(&Shown, String)]) -> String {
    let mut lines: Vec<String> = text.lines().map(Into::into).collect();
    for (shown, printed) in corrections.iter().rev() {
        let output = printed.trim_end().lines().map(|line| shown.shortened(line));
        let output = output.map(|line| format!("{}{line}", shown.margin).trim_end().into());
        lines.splice(shown.lines.clone(), output);
    }
    lines.join("\n") + "\n"
}

#[test]
fn only_wildcards_match_loosely() {
    let [shown] = &in_markdown("```console\n$ list\none\n...\ntook ...\n```")[..] else { panic!("one command") };
    assert!(shown.matches("one\ntook 1 s\n") && shown.matches("one\ntwo\nthree\ntook 2 s\n"));
    assert!(!shown.matches("one more\ntook 1 s\n") && !shown.matches("one\ntook 1 s\nlast\n") && !shown.matches(""));
}

#[test]
fn a_correction_leaves_the_rest_alone() {
    let text = "; Prose.\n; $ first\n; old\n; took ...\n; $ second\n\n; More prose.\n";
    let commands = in_comments(text);
    let corrections = [(&commands[0], "new\n\n  lines\ntook 1 s\n".into()), (&commands[1], "last\n".into())];
    assert_eq!(
        corrected(text, &corrections),
        "; Prose.\n; $ first\n; new\n;\n;   lines\n; took ...\n; $ second\n; last\n\n; More prose.\n"
    );
}
