//! Names the cause when a file that fails to parse is not LLVM IR at all.

use bstr::ByteSlice;

/// `line` is where the first syntax error lies, outside any function.
pub fn cause(text: &[u8], line: &[u8]) -> Option<&'static str> {
    let starts = |text: &[u8], prefixes: &[&[u8]]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    let line = line.trim();
    let c_starts: &[&[u8]] = &[
        b"#include",
        b"#define",
        b"#if",
        b"#pragma",
        b"int ",
        b"void ",
        b"char ",
        b"long ",
        b"unsigned ",
        b"double ",
        b"float ",
        b"static ",
        b"extern ",
        b"typedef ",
        b"struct ",
        b"const ",
        b"template",
        b"namespace ",
    ];
    Some(if starts(text, &[b"\xff\xfe", b"\xfe\xff"]) {
        "this file is UTF-16: save it as UTF-8"
    } else if starts(text, &[b"BC\xc0\xde", b"\xde\xc0\x17\x0b"]) {
        "this is LLVM bitcode: give it as a file whose name ends in `.bc`, or convert it with `llvm-dis`"
    } else if text.iter().take(64).any(|&byte| byte < b'\t') {
        "this is a binary file, not the text of LLVM IR"
    } else if text.lines().any(|line| starts(line.trim_start(), &[b"```", b"~~~"])) {
        "this file has a Markdown code fence: keep only the LLVM IR between the fences"
    } else if line.starts_with(b"\x1b[") {
        "this file has a terminal's color codes in it: save it without color"
    } else if starts(line, c_starts) {
        "this looks like C or C++, not LLVM IR: compile it with `clang -S -emit-llvm`"
    } else if starts(line, &[b"fn ", b"pub ", b"use ", b"#[", b"#!["]) {
        "this looks like Rust, not LLVM IR: compile it with `rustc --emit=llvm-ir`"
    } else if line.starts_with(b"//") {
        "`//` starts no comment in LLVM IR: use `;`, or compile a source file with `clang -S -emit-llvm`"
    } else {
        return None;
    })
}
