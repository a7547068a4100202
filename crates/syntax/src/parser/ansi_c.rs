//! Decodes the inside of `$'...'`, as bash does in a UTF-8 locale.

use crate::scanner::Scanner;

/// Returns `None` when the result is not UTF-8.
pub fn decode(source: &str) -> Option<String> {
    let mut scanner = Scanner::new(source);
    let mut bytes = Vec::new();
    loop {
        bytes.extend(scanner.take_while(|c| c != '\\').bytes());
        if !scanner.eat("\\") {
            break;
        }
        let mut ahead = scanner;
        match escape(&mut ahead) {
            // Bash's strings are C strings.
            Some(Escape::Byte(0) | Escape::Unicode(0)) => break,
            Some(Escape::Byte(value)) => bytes.push(value),
            Some(Escape::Unicode(value)) => {
                bytes.extend(char::from_u32(value)?.encode_utf8(&mut [0; 4]).bytes());
            }
            Some(Escape::Broken) => return None,
            None => {
                bytes.push(b'\\');
                continue;
            }
        }
        scanner = ahead;
    }
    String::from_utf8(bytes).ok()
}

enum Escape {
    Byte(u8),
    Unicode(u32),
    /// `\c` took the first byte of a longer character.
    Broken,
}

/// Reads what follows a backslash. `None` means that the backslash stands for itself.
fn escape(scanner: &mut Scanner) -> Option<Escape> {
    // Bash keeps the low byte of a value that is too large.
    let byte = |value: u32| Escape::Byte(value as u8);
    if let Some(value) = scanner.digits(8, 3) {
        return Some(byte(value));
    }
    Some(match scanner.next()? {
        'a' => byte(7),
        'b' => byte(8),
        't' => byte(9),
        'n' => byte(10),
        'v' => byte(11),
        'f' => byte(12),
        'r' => byte(13),
        'e' | 'E' => byte(27),
        c @ ('\\' | '\'' | '"' | '?') => byte(c.into()),
        'x' if scanner.eat("{") => {
            let value = scanner.digits(16, usize::MAX).unwrap_or_default();
            scanner.eat("}");
            byte(value)
        }
        'x' => byte(scanner.digits(16, 2)?),
        'u' => Escape::Unicode(scanner.digits(16, 4)?),
        'U' => Escape::Unicode(scanner.digits(16, 8)?),
        'c' => match scanner.next()? {
            '?' => byte(127),
            '\\' => {
                scanner.eat("\\");
                byte(28)
            }
            c if c.is_ascii() => byte(u32::from(c) & 31),
            _ => Escape::Broken,
        },
        _ => return None,
    })
}
