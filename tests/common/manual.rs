//! The examples in the manual. Each is a fenced block of code, and the block after it shows the result.

pub struct Example<'p> {
    pub source: &'p str,
    /// The label of the result's block, such as `output`.
    pub kind: &'p str,
    pub result: &'p str,
}

/// The examples of a page in one language, of which there must be some.
pub fn examples<'p>(page: &'p str, language: &str) -> Vec<Example<'p>> {
    let mut blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    let mut examples = Vec::new();
    while let Some((_, source)) = blocks.find(|&(label, _)| label == language) {
        let (kind, result) = blocks.next().unwrap_or_else(|| panic!("no result follows\n{source}"));
        examples.push(Example { source, kind, result });
    }
    assert!(!examples.is_empty(), "the page has no `{language}` block");
    examples
}
