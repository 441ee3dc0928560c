//! A report as one web page that needs nothing else.
//!
//! The page is the same for every report but for its data, which the script puts on show as text.
//! Nothing that comes from the IR is ever part of the markup.

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub fn render(data: &serde_json::Value) -> String {
    // In a script element, `<` is the only character that can start something other than text.
    let data = data.to_string().replace('<', "\\u003c");
    TEMPLATE.replace("/* style */", STYLE).replace("/* script */", SCRIPT).replacen("/* data */", &data, 1)
}
