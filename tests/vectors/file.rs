//! Reads files of vectors. A line is `OP TYPE ARGUMENT... = RESULT...`, and `#` starts a comment. The first line is a
//! comment that begins with the family's name.

use flate2::read::MultiGzDecoder;
use std::fmt::{self, Display, Formatter};
use std::fs::{self, File};
use std::io;
use std::path::Path;

pub struct VectorFile(String);

impl VectorFile {
    /// Every `*.txt.gz` in the folder, by name.
    pub fn read_all(folder: &Path) -> impl Iterator<Item = Self> {
        let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("cannot read {}: {error}", folder.display()));
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.to_string_lossy().ends_with(".txt.gz"));
        paths.sort();
        paths.into_iter().map(|path| {
            let text = File::open(&path).map(MultiGzDecoder::new).and_then(io::read_to_string);
            let text = text.unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
            assert!(text.starts_with("# "), "{} does not start by naming its family", path.display());
            Self(text)
        })
    }

    pub fn family(&self) -> &str {
        self.0["# ".len()..].split(|c: char| !c.is_alphanumeric()).next().unwrap()
    }

    pub fn lines(&self) -> Vec<Line<'_>> {
        let uncommented = self.0.lines().map(|line| line.split('#').next().unwrap().trim());
        uncommented.filter(|line| !line.is_empty()).map(Line::parse).collect()
    }
}

pub struct Line<'a> {
    text: &'a str,
    pub operation: &'a str,
    /// Everything between the operation and `=`, so the first is the line's type.
    pub arguments: Vec<&'a str>,
    pub results: Vec<&'a str>,
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Self {
        let parts = text.split_once(' ').and_then(|(operation, rest)| Some((operation, rest.split_once(" = ")?)));
        let (operation, (arguments, results)) = parts.unwrap_or_else(|| panic!("`{text}` is not a vector"));
        Self { text, operation, arguments: arguments.split(' ').collect(), results: results.split(' ').collect() }
    }

    /// Applies one of a family's functions, which must know the operation.
    pub fn ask<T>(&self, question: fn(&Line) -> Option<T>) -> T {
        question(self).unwrap_or_else(|| panic!("unknown operation in `{self}`"))
    }
}

impl Display for Line<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(self.text)
    }
}
