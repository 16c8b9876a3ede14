//! Text for a screen, where control characters from a file's labels would be taken as commands.

/// The text on one line, with its control characters as escapes.
pub fn escaped(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for symbol in text.chars() {
        if symbol.is_control() { shown.extend(symbol.escape_debug()) } else { shown.push(symbol) }
    }
    shown
}

/// Like [`escaped`], but line feeds stay.
pub fn escaped_lines(text: &str) -> String {
    text.split('\n').map(escaped).collect::<Vec<_>>().join("\n")
}
