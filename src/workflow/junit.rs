//! Results as the JUnit XML that CI services show.

use std::io::{Result, Write};
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    #[strum(serialize = "system-out")]
    Passed,
    Failure,
    Error,
    Skipped,
}

pub struct Test<'a> {
    pub file: &'a str,
    pub name: String,
    pub status: Status,
    pub message: &'a str,
    pub details: &'a str,
    pub time: Duration,
}

/// Each file is a suite. Its tests are next to each other in `tests`.
pub fn write(sink: impl Write, tests: &[Test]) -> Result<()> {
    let mut writer = Writer::new_with_indent(sink, ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(&mut writer, "testsuites", "mayhap", tests, |writer| {
        tests.chunk_by(|one, other| one.file == other.file).try_for_each(|suite| {
            group(writer, "testsuite", suite[0].file, suite, |writer| {
                suite.iter().try_for_each(|test| case(writer, test))
            })
        })
    })?;
    writeln!(writer.get_mut())
}

fn group<W: Write>(
    writer: &mut Writer<W>,
    tag: &str,
    name: &str,
    tests: &[Test],
    contents: impl FnOnce(&mut Writer<W>) -> Result<()>,
) -> Result<()> {
    let count = |status| tests.iter().filter(|test| test.status == status).count().to_string();
    let attributes = [
        ("name", legal(name)),
        ("tests", tests.len().to_string()),
        ("failures", count(Status::Failure)),
        ("errors", count(Status::Error)),
        ("skipped", count(Status::Skipped)),
        ("time", seconds(tests.iter().map(|test| test.time).sum())),
    ];
    let element =
        writer.create_element(tag).with_attributes(attributes.iter().map(|(key, value)| (*key, value.as_str())));
    element.write_inner_content(contents).map(drop)
}

fn case<W: Write>(writer: &mut Writer<W>, test: &Test) -> Result<()> {
    let [file, name, message, details] = [test.file, &test.name, test.message, test.details].map(legal);
    let attributes = [("classname", &*file), ("name", &*name), ("time", &*seconds(test.time))];
    let result = |writer: &mut Writer<W>| {
        let message = (test.status != Status::Passed).then_some(("message", &*message));
        let element = writer.create_element(<&str>::from(test.status)).with_attributes(message);
        element.write_text_content(BytesText::new(&details)).map(drop)
    };
    writer.create_element("testcase").with_attributes(attributes).write_inner_content(result).map(drop)
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}

/// Without colours, and without the characters that XML cannot hold even escaped.
fn legal(text: &str) -> String {
    let is_illegal =
        |character: char| character.is_control() && character != '\n' || "\u{fffe}\u{ffff}".contains(character);
    anstream::adapter::strip_str(text).to_string().replace(is_illegal, " ")
}
