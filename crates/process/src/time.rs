//! Instants and durations, as the protocol writes them.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

const DAY: i64 = 86_400_000;
const LONGEST: i64 = 36_500 * DAY;

/// In milliseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", from = "Timestamp")]
pub struct Time(pub i64);

/// `text` with each digit as 0.
fn shape(text: &str) -> String {
    text.replace(|char: char| char.is_ascii_digit(), "0")
}

pub fn is_date(text: &str) -> bool {
    shape(text) == "0000-00-00" && text.parse::<Date>().is_ok()
}

/// In milliseconds.
pub fn duration(text: &str) -> Option<i64> {
    let units = [("m", 60_000), ("h", 3_600_000), ("d", DAY)];
    let (digits, unit) = units.into_iter().find_map(|(name, unit)| Some((text.strip_suffix(name)?, unit)))?;
    let count =
        digits.parse::<i64>().ok().filter(|_| digits.starts_with(|char: char| char.is_ascii_digit()))?;
    count.checked_mul(unit).filter(|length| *length <= LONGEST)
}

impl Time {
    pub fn now() -> Self {
        Timestamp::now().into()
    }

    /// RFC 3339 alone, where the library would take more.
    pub fn parse(text: &str) -> Option<Self> {
        let shape = shape(&text.to_ascii_uppercase());
        let rest = shape.strip_prefix("0000-00-00T00:00:00")?;
        let offset = rest.strip_prefix(".0").map_or(rest, |rest| rest.trim_start_matches('0'));
        ["Z", "+00:00", "-00:00"].contains(&offset).then(|| text.parse::<Timestamp>().ok().map(Self::from))?
    }

    pub fn after(self, milliseconds: i64) -> Self {
        Self(self.0.saturating_add(milliseconds))
    }
}

impl From<Timestamp> for Time {
    fn from(time: Timestamp) -> Self {
        Self(time.as_millisecond())
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        format!("{:.3}", Timestamp::from_millisecond(time.0).unwrap_or(Timestamp::MAX))
    }
}
