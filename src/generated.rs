//! Holds the generated parts of the manual to the code that they are made from.

/// Compares `text` with what `page` has between its two `<!-- NAME -->` lines. With `BLESS=1`, it puts `text` there.
pub fn check(page: &str, name: &str, text: &str) {
    let (path, mark) = (format!("{}/{page}", env!("CARGO_MANIFEST_DIR")), format!("<!-- {name} -->\n"));
    let whole = std::fs::read_to_string(&path).unwrap();
    let [head, old, tail] = whole.split(&mark).collect::<Vec<_>>()[..] else { panic!("{page} needs {mark:?} twice") };
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, [head, text, tail].join(&mark)).unwrap();
    } else {
        pretty_assertions::assert_eq!(old, text, "{page} is out of date; run the test with BLESS=1");
    }
}
