//! Hides HTML, images and link definitions from the parser, since escaping will make them text.

/// A copy with a comma for each byte that could make HTML, an image or a link definition.
///
/// It parses as the escaped text will. Escaping what a parser finds in the original would
/// uncover more each time, and take a pass for every layer.
pub fn mask(text: &str) -> String {
    if !["<", "![", "]:"].iter().any(|hazard| text.contains(hazard)) {
        return text.to_owned();
    }
    let mut masked = String::with_capacity(text.len());
    let mut in_margin = true;
    // A label in brackets at a line's start, with a colon after it, defines a link.
    let mut in_label = false;
    let mut escaped = false;
    let mut label_end = None;
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let hazard = match c {
            '<' => opens_html(rest),
            '!' => !escaped && rest.starts_with('['),
            ':' => label_end == Some(at),
            _ => false,
        };
        masked.push(if hazard { ',' } else { c });
        if c == '[' && !escaped && in_margin {
            in_label = true;
        } else if c == ']' && !escaped && in_label {
            in_label = false;
            label_end = Some(at + 1);
        }
        // To GitHub, a task's box is still part of the margin.
        let ends_box = label_end == Some(at + 1)
            && ["[ ]", "[x]", "[X]"].iter().any(|it| masked.ends_with(it));
        in_margin = c == '\n' || ends_box || in_margin && is_in_margin(c);
        escaped = c == '\\' && !escaped;
    }
    masked
}

/// Whether a character can be among the marks of the lists and quotes that start a line.
pub fn is_in_margin(c: char) -> bool {
    c.is_ascii_digit() || " \t>-+*.)".contains(c)
}

/// Whether a `<` before this text could start HTML. `Map<K, V>` and `a < b` cannot.
pub fn opens_html(rest: &str) -> bool {
    let name = rest.strip_prefix('/').unwrap_or(rest);
    let after = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let ends_name = after.chars().next().is_none_or(|c| c.is_whitespace() || "/>".contains(c));
    rest.starts_with(['!', '?']) || name.starts_with(|c: char| c.is_ascii_alphabetic()) && ends_name
}
