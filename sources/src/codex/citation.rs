//! Removes the citation markup that Codex hides from its user.

/// A reply as its user read it.
pub fn strip(reply: &str) -> String {
    let mut text = String::with_capacity(reply.len());
    let mut rest = reply;
    // Like Codex, take a memory citation that is never closed to run to the end.
    while let Some((before, cited)) = rest.split_once("<oai-mem-citation>") {
        text.push_str(before);
        rest = cited.split_once("</oai-mem-citation>").map_or("", |(_, after)| after);
    }
    text.push_str(rest);
    let text = replace(text, '\u{e200}', '\u{e201}', |_| Some(String::new()));
    replace(text, '【', '】', |cited| {
        // A file's name may be the object of its sentence, so it stays.
        let (source, _lines) = cited.split_once('†')?;
        Some(source.strip_prefix("F:").map(|path| format!(" `{path}`")).unwrap_or_default())
    })
}

/// Replaces each bracketed piece of a line that `cite` knows, and the space before it.
fn replace(text: String, open: char, close: char, cite: fn(&str) -> Option<String>) -> String {
    if !text.contains(open) {
        return text;
    }
    let mut pieces = text.split(open);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let closed = piece.split_once(close).filter(|(cited, _)| !cited.contains('\n'));
        match closed.and_then(|(cited, after)| Some((cite(cited)?, after))) {
            Some((citation, after)) => {
                replaced.truncate(replaced.strip_suffix(' ').unwrap_or(&replaced).len());
                replaced.extend([citation.as_str(), after]);
            }
            None => {
                replaced.push(open);
                replaced.push_str(piece);
            }
        }
    }
    replaced
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn citations_go_and_the_sentence_stays_whole() {
        assert_eq!(strip("a<oai-mem-citation>\nx\n</oai-mem-citation> b"), "a b");
        assert_eq!(strip("a\n<oai-mem-citation>x\nb"), "a\n");
        assert_eq!(strip("Upgrade \u{e200}cite\u{e202}turn0search1\u{e201}."), "Upgrade.");
        assert_eq!(strip("See 【F:src/main.rs†L1-L2】.【4a1b†L3】"), "See `src/main.rs`.");
    }

    #[test]
    fn brackets_that_cite_nothing_are_text() {
        let text = "【重要】 a 【b\n†】 \u{e200}c";
        assert_eq!(strip(text), text);
    }
}
