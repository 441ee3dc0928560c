//! Tokens. A token carries no text: the parser slices the source.

#[derive(Clone, Copy, Debug, PartialEq, Eq, logos::Logos)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\r\n\x00]+")]
// Text that is copied from a web page is indented with no-break spaces.
#[logos(skip b"\xc2\xa0")]
#[logos(skip(br"(?-u);[^\r\n]*", allow_greedy = true))]
#[logos(skip br"(?-u)/\*([^*]|\*+[^*/])*\*+/")]
pub enum Token {
    /// A keyword or a primitive type. An integer type ends with its digits, as in `i8addrspace(1)*`.
    #[regex(br"[a-hj-zA-Z_][a-zA-Z0-9_]*|i[a-zA-Z_][a-zA-Z0-9_]*|i[0-9]*")]
    Word,
    /// With its colon. The fields of debug information look the same.
    #[regex(br#"(?-u)([-a-zA-Z$._0-9]+|"[^"]*"):"#)]
    Label,
    #[regex(br#"(?-u)%([-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+|"[^"]*")"#)]
    Local,
    #[regex(br#"(?-u)@([-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+|"[^"]*")"#)]
    Global,
    #[regex(br#"(?-u)\$([-a-zA-Z$._][-a-zA-Z$._0-9]*|"[^"]*")"#)]
    Comdat,
    #[regex(br"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
    MetadataName,
    #[regex(br"![0-9]+")]
    MetadataNumber,
    #[regex(br"#[0-9]+")]
    AttributeGroup,
    #[regex(br"#dbg_[a-z_]+")]
    DebugRecord,
    /// The number of an entry in a ThinLTO summary.
    #[regex(br"\^[0-9]+")]
    Summary,
    #[regex(br#"(?-u)"[^"]*""#)]
    String,
    #[regex(br"-?[0-9]+")]
    #[regex(br"[us]0x[0-9a-fA-F]+")]
    Integer,
    #[regex(br"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
    #[regex(br"[-+]?[0-9]+[eE][-+]?[0-9]+")]
    #[regex(br"(0x[KLMHR]?|f0x)[0-9a-fA-F]+")]
    #[regex(br"[-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*[pP][-+]?[0-9]+")]
    #[regex(br"[-+](inf|qnan|s?nan\(0x[0-9a-fA-F]+\))")]
    Float,
    #[token(b"=")]
    Equals,
    #[token(b",")]
    Comma,
    #[token(b":")]
    Colon,
    #[token(b"*")]
    Star,
    #[token(b"|")]
    Bar,
    #[token(b"!")]
    Bang,
    #[token(b"...")]
    Ellipsis,
    #[token(b"(")]
    OpenParen,
    #[token(b")")]
    CloseParen,
    #[token(b"[")]
    OpenBracket,
    #[token(b"]")]
    CloseBracket,
    #[token(b"{")]
    OpenBrace,
    #[token(b"}")]
    CloseBrace,
    #[token(b"<")]
    OpenAngle,
    #[token(b">")]
    CloseAngle,
    Invalid,
    End,
}

impl Token {
    /// How a message asks for it.
    pub fn description(self) -> &'static str {
        match self {
            Self::Word => "a keyword",
            Self::Label => "a label",
            Self::Local => "a name that starts with `%`",
            Self::Global => "a name that starts with `@`",
            Self::Comdat => "a name that starts with `$`",
            Self::MetadataName | Self::MetadataNumber | Self::Bang => "metadata",
            Self::AttributeGroup => "an attribute group such as `#0`",
            Self::String => "a string",
            Self::Integer | Self::Float => "a number",
            Self::Equals => "`=`",
            Self::Comma => "`,`",
            Self::Colon => "`:`",
            Self::OpenParen => "`(`",
            Self::CloseParen => "`)`",
            Self::OpenBracket => "`[`",
            Self::CloseBracket => "`]`",
            Self::OpenBrace => "`{`",
            Self::CloseBrace => "`}`",
            Self::OpenAngle => "`<`",
            Self::CloseAngle => "`>`",
            Self::End => "the end of the text",
            Self::DebugRecord | Self::Summary | Self::Star | Self::Bar | Self::Ellipsis | Self::Invalid => "a symbol",
        }
    }
}

/// The same tokens on one line, without comments, and with their strings safe to show.
pub fn respell(text: &[u8]) -> String {
    let (mut line, mut end) = (String::with_capacity(text.len()), 0);
    for (_, span) in <Token as logos::Logos>::lexer(text).spanned() {
        if span.start > end {
            line.push(' ');
        }
        end = span.end;
        line +=
            &text[span].split(|&byte| byte == b'"').map(super::names::canonical_string).collect::<Vec<_>>().join("\"");
    }
    line
}
