//! The messages of `<err.h>`, which start with the program's name.

use bstr::ByteSlice;

use super::render::{Printing, render};
use crate::host::call::Call;
use crate::host::files::transfer;
use crate::host::function::{Function, function};
use crate::host::target::targets;
use crate::host::{errno, messages};
use crate::stop::{Step, Stop};

pub static FUNCTIONS: &[Function] = &[
    function!(Program, "v warn(p.)", |c| warn(c, false, true)),
    function!(Program, "v warnx(p.)", |c| warn(c, false, false)),
    function!(Program, "v vwarn(pp)", |c| warn(c, true, true)),
    function!(Program, "v vwarnx(pp)", |c| warn(c, true, false)),
    // `err` and `errx` are embedded IR, and pass the address of their list.
    function!(Program, "v __mayhap_warn(ppb)", |c| {
        if !targets(c.guest.program(), &["x86_64", "aarch64"]) {
            return Err(Stop::unsupported("`err` on this target"));
        }
        c.unsigned(2).and_then(|adds_error| warn(c, true, adds_error != 0))
    }),
];

fn warn(c: &mut Call, in_list: bool, adds_error: bool) -> Step {
    let path = c.guest.setup().arguments.first().cloned().unwrap_or_default();
    let mut parts = Vec::new();
    if c.non_null(0)?.is_some() {
        parts.push(render(c, Printing::narrow(0, in_list))?.text);
    }
    if adds_error {
        parts.push(messages::error(errno::get(c)?).into_bytes());
    }
    let name = path.rsplit_str("/").next().unwrap_or_default();
    transfer::write(c, 2, &[name, b": ", &parts.join(&b": "[..]), b"\n"].concat()).map(drop)
}
