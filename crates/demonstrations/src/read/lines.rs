//! Cutting a text into blocks of whole records, which can be parsed side by side.

use std::io::{self, Read};

const BLOCK: usize = 1 << 20;

/// The blocks of `text`.
pub(super) fn blocks(mut text: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut rest = Vec::new();
    let mut next = move || {
        let mut block = std::mem::take(&mut rest);
        loop {
            // Doubling keeps the search linear when a record, or a stray quote, outlasts a block.
            let more = block.len().max(BLOCK);
            block.reserve(more);
            if (&mut text).take(more as u64).read_to_end(&mut block)? == 0 {
                return Ok((!block.is_empty()).then_some(block));
            }
            if let Some(end) = last_record_end(&block) {
                rest = block.split_off(end + 1);
                return Ok(Some(block));
            }
        }
    };
    std::iter::from_fn(move || next().transpose())
}

/// The last line end that no quotes enclose.
fn last_record_end(text: &[u8]) -> Option<usize> {
    let mut quoted = text.contains(&b'"') && text.iter().filter(|&&b| b == b'"').count() % 2 == 1;
    (0..text.len()).rfind(|&at| {
        quoted ^= text[at] == b'"';
        // A final `\r` may be the first half of a line end.
        !quoted && ends_line(text, at) && (text[at] == b'\n' || at + 1 < text.len())
    })
}

/// Whether a byte is the last of `\n`, `\r\n` or `\r`.
pub(super) fn ends_line(text: &[u8], at: usize) -> bool {
    text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n')
}
