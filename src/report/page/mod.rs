//! A report as one web page that needs nothing else.
//!
//! The page is the same for every report but for its data, which the script puts on show as text.
//! Nothing that comes from the IR is ever part of the markup.

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = concat!(include_str!("page.css"), include_str!("threads.css"));
/// They become one script, so each import is a single line and no two share a name.
const MODULES: [&str; 8] = [
    include_str!("elements.js"),
    include_str!("state.js"),
    include_str!("listing.js"),
    include_str!("choices.js"),
    include_str!("threads.js"),
    include_str!("player.js"),
    include_str!("report.js"),
    include_str!("page.js"),
];

pub fn render(data: &serde_json::Value) -> String {
    // In a script element, `<` is the only character that can start something other than text.
    let data = data.to_string().replace('<', "\\u003c");
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    TEMPLATE.replace("/* style */", STYLE).replace("/* script */", &script).replacen("/* data */", &data, 1)
}
