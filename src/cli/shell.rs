//! Commands as a shell reads them.

pub(super) fn join(words: impl IntoIterator<Item = String>) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_./=:@+,".contains(it);
    let quote = |word: String| match word.chars().all(is_plain) && !word.is_empty() {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}
