//! Tokens. A token carries no text: the parser slices the source.

use logos::{Lexer, Logos};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\r\n\x00]+")]
// Text that is copied from a web page is indented with no-break spaces.
#[logos(skip b"\xc2\xa0")]
#[logos(skip(b";", skip_line))]
#[logos(skip br"(?-u)/\*([^*]|\*+[^*/])*\*+/")]
pub enum Token {
    /// A keyword or a primitive type. An integer type ends with its digits, as in `i8addrspace(1)*`.
    #[regex(br"[a-hj-zA-Z_][a-zA-Z0-9_]*|i[a-zA-Z_][a-zA-Z0-9_]*|i[0-9]*")]
    Word,
    /// With its colon. The fields of debug information look the same.
    #[regex(br"[-a-zA-Z$._0-9]+:")]
    Label,
    #[regex(br"%([-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+)")]
    #[token(b"%\"", |lexer| close_quote(lexer, Token::Local))]
    Local,
    #[regex(br"@([-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+)")]
    #[token(b"@\"", |lexer| close_quote(lexer, Token::Global))]
    Global,
    #[regex(br"\$[-a-zA-Z$._][-a-zA-Z$._0-9]*")]
    #[token(b"$\"", |lexer| close_quote(lexer, Token::Comdat))]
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
    #[token(b"\"", string_or_label)]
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

fn skip_line(lexer: &mut Lexer<Token>) {
    lexer.bump(memchr::memchr2(b'\n', b'\r', lexer.remainder()).unwrap_or(lexer.remainder().len()));
}

/// Strings and comments are most of a large file, and a search passes them faster than a pattern does.
fn close_quote(lexer: &mut Lexer<Token>, token: Token) -> Token {
    let end = memchr::memchr(b'"', lexer.remainder());
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 1));
    end.map_or(Token::Invalid, |_| token)
}

fn string_or_label(lexer: &mut Lexer<Token>) -> Token {
    let token = close_quote(lexer, Token::String);
    if !lexer.remainder().starts_with(b":") {
        return token;
    }
    lexer.bump(1);
    Token::Label
}

/// The text of a token that has no quotes. With `str::from_utf8`, a large file takes 5% longer to read.
#[inline(always)]
pub fn ascii(token: &[u8]) -> &str {
    // SAFETY: ASCII is UTF-8.
    if token.is_ascii() { unsafe { str::from_utf8_unchecked(token) } } else { "" }
}

/// The same tokens on one line, without comments, and with their strings safe to show.
pub fn respell(text: &[u8]) -> String {
    let (mut line, mut end) = (String::with_capacity(text.len()), 0);
    for (_, span) in Token::lexer(text).spanned() {
        if span.start > end {
            line.push(' ');
        }
        end = span.end;
        line +=
            &text[span].split(|&byte| byte == b'"').map(super::names::canonical_string).collect::<Vec<_>>().join("\"");
    }
    line
}
