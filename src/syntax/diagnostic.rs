//! A message about a place in the source, shown with its line.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use bstr::ByteSlice;

use crate::ir::{Source, Span, printable};

/// How much of a long line is shown on each side of a place, in bytes.
const CONTEXT: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
    /// Another place that explains it, such as the first of two definitions.
    pub related: Option<(Span, &'static str)>,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), related: None }
    }

    /// The message under the heading `error[code]`, with file, line, column and source line.
    pub fn render(&self, source: &Source, code: &str, colored: bool) -> String {
        let path = printable(source.name.as_bytes());
        let places = [(self.span, None)].into_iter().chain(self.related.map(|(span, label)| (span, Some(label))));
        let snippets = places.map(|(span, label)| {
            let (line, marked) = marked_line(source, span);
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            Snippet::source(line).line_start(span.line as usize).path(&path).annotation(kind.span(marked).label(label))
        });
        let report = Level::ERROR.primary_title(&self.message).id(code).elements(snippets);
        if colored { Renderer::styled() } else { Renderer::plain() }.render(&[report])
    }
}

/// The line that `span` starts on, and the part of it that `span` covers.
fn marked_line(source: &Source, span: Span) -> (String, std::ops::Range<usize>) {
    let (before, rest) = source.text.split_at(source.text.len().min(span.start as usize));
    let before = &before[source.line_start(span).max(before.len().saturating_sub(CONTEXT))..];
    let rest = rest[..rest.len().min(CONTEXT)].lines().next().unwrap_or_default();
    let (marked, after) = rest.split_at(rest.len().min(span.end.saturating_sub(span.start) as usize));
    let [before, marked, after] = [before, marked, after].map(printable);
    (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len())
}
