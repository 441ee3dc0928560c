//! What `std::fs` asks of the C library.

use std::fs;
use std::io::{Read, Seek, SeekFrom, Write};

fn main() -> std::io::Result<()> {
    fs::create_dir_all("tree/inner")?;
    fs::write("tree/inner/first", "some text")?;
    fs::copy("tree/inner/first", "tree/second")?;
    std::os::unix::fs::symlink("second", "tree/link")?;
    let mut file = fs::OpenOptions::new().read(true).append(true).open("tree/link")?;
    file.write_all(b", and more")?;
    file.seek(SeekFrom::Start(5))?;
    let mut text = String::new();
    file.try_clone()?.read_to_string(&mut text)?;
    println!("{text} {} {:?}", file.metadata()?.len(), fs::canonicalize("tree/link")?.file_name());

    let describe = |entry: fs::DirEntry| Ok((entry.file_name(), entry.file_type()?.is_dir(), entry.metadata()?.is_symlink()));
    let mut entries = fs::read_dir("tree")?.map(|entry| describe(entry?)).collect::<std::io::Result<Vec<_>>>()?;
    entries.sort();
    println!("{entries:?}");
    println!("{}", fs::remove_dir("tree").unwrap_err());
    fs::remove_dir_all("tree")?;
    println!("{:?}", fs::read("tree/second").map_err(|error| error.kind()));
    Ok(())
}
