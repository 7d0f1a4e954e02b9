//! Whole characters and whole lines, from bytes that come in pieces.

/// Gives the characters that `piece` completes, and keeps the bytes of an unfinished one in `undecoded`.
/// With no piece, the input has ended. As in Node's `StringDecoder`, the first byte alone tells a character's length.
pub(super) fn decode(undecoded: &mut Vec<u8>, piece: Option<&[u8]>) -> String {
    undecoded.extend_from_slice(piece.unwrap_or_default());
    let last_start = undecoded.iter().rev().take(3).zip(1..).find(|(byte, _)| byte.leading_ones() != 1);
    let is_unfinished =
        |&(byte, present): &(&u8, u32)| piece.is_some() && (present + 1..=4).contains(&byte.leading_ones());
    let whole = undecoded.len() - last_start.filter(is_unfinished).map_or(0, |(_, present)| present as usize);
    let text = String::from_utf8_lossy(&undecoded[..whole]).into_owned();
    undecoded.drain(..whole);
    text
}

/// The lines that `text` ends, of which the first starts with `open`, and the start of the next. At the end, the
/// last line needs no line break.
pub(super) fn whole_lines<'a>(open: &str, text: &'a str, has_ended: bool) -> (Vec<String>, &'a str) {
    let last_break = if has_ended { Some(text.len()) } else { text.rfind('\n').map(|at| at + 1) };
    let Some((whole, rest)) = last_break.map(|end| text.split_at(end)) else { return (Vec::new(), text) };
    ([open, whole].concat().lines().map(str::to_owned).collect(), rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_is_the_same_wherever_the_bytes_are_cut() {
        let bytes = ["aé☕😀".as_bytes(), b"\xF0\x9Fx\x80\xFF\xE2\x82"].concat();
        for size in 1..=bytes.len() {
            let mut undecoded = Vec::new();
            let pieces = bytes.chunks(size).map(Some).chain([None]);
            let text: String = pieces.map(|piece| decode(&mut undecoded, piece)).collect();
            assert_eq!(text, "aé☕😀\u{fffd}x\u{fffd}\u{fffd}\u{fffd}", "in pieces of {size}");
        }
    }
}
