//! Cutting a text into blocks of whole records, which can be parsed side by side.

use std::io::{self, Read};

const BLOCK: usize = 1 << 20;

/// Fills `block` from `text`, and returns whether anything was left. `rest` carries the start of a
/// record over to the next block.
pub(super) fn fill(
    block: &mut Vec<u8>,
    rest: &mut Vec<u8>,
    text: &mut impl Read,
) -> io::Result<bool> {
    block.clear();
    block.append(rest);
    // Doubling keeps the search linear when a record, or a stray quote, outlasts a block.
    while text.take(block.len().max(BLOCK) as u64).read_to_end(block)? > 0 {
        if let Some(end) = last_record_end(block) {
            rest.extend(block.drain(end + 1..));
            break;
        }
    }
    Ok(!block.is_empty())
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
