//! `{1..10..2}` and `{a..e}`.

use super::words::Words;
use crate::TooManyWords;
use crate::ast::Part;

pub struct Sequence {
    first: i64,
    last: i64,
    step: u64,
    form: Form,
}

enum Form {
    Letter,
    Number { width: usize },
}

fn letter(text: &str) -> Option<i64> {
    text.parse().ok().filter(char::is_ascii_alphabetic).map(|c| u32::from(c).into())
}

fn is_padded(number: &str) -> bool {
    let digits = number.strip_prefix('-').unwrap_or(number);
    digits.len() > 1 && digits.starts_with('0')
}

impl Sequence {
    pub fn parse(text: &str) -> Option<Self> {
        let (from, rest) = text.split_once("..")?;
        let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
        let step = step.parse::<i64>().ok()?.unsigned_abs().max(1);
        if let (Some(first), Some(last)) = (letter(from), letter(to)) {
            return Some(Self { first, last, step, form: Form::Letter });
        }
        let width = if is_padded(from) || is_padded(to) { from.len().max(to.len()) } else { 0 };
        Some(Self { first: from.parse().ok()?, last: to.parse().ok()?, step, form: Form::Number { width } })
    }

    pub fn words(&self, limit: usize) -> Result<Words, TooManyWords> {
        let direction = if self.last < self.first { -1 } else { 1 };
        let mut words = Words::default();
        for steps in 0..=self.first.abs_diff(self.last) / self.step {
            let value = i128::from(self.first) + direction * i128::from(steps * self.step);
            words.add(Words::of(vec![Part::Bare(self.spell(value)?)]), limit)?;
        }
        Ok(words)
    }

    fn spell(&self, value: i128) -> Result<String, TooManyWords> {
        match self.form {
            Form::Letter => match u8::try_from(value) {
                // These lie between `Z` and `a`, and bash goes on to read them as syntax.
                Ok(b'\\' | b'`') | Err(_) => Err(TooManyWords),
                Ok(byte) => Ok(char::from(byte).into()),
            },
            // Not `{:0width$}`, which panics on a width above 65,535.
            Form::Number { width } => {
                let (sign, digits) = (if value < 0 { "-" } else { "" }, value.unsigned_abs().to_string());
                let zeros = "0".repeat(width.saturating_sub(sign.len() + digits.len()));
                Ok(format!("{sign}{zeros}{digits}"))
            }
        }
    }
}
