//! Instants and durations, as the protocol writes them.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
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

    /// RFC 3339 alone. The library's own reader takes more, and not the year 9999's last day.
    pub fn parse(text: &str) -> Option<Self> {
        let (local, rest) = text
            .split_at_checked(19)
            .filter(|(local, _)| shape(&local.to_ascii_uppercase()) == "0000-00-00T00:00:00")?;
        let (fraction, offset) = rest.split_at(rest.find(['Z', 'z', '+', '-'])?);
        let minutes = match shape(offset).as_str() {
            "Z" | "z" => 0,
            "+00:00" | "-00:00" => {
                let clock = offset.get(1..)?.parse::<jiff::civil::Time>().ok()?;
                (i64::from(clock.hour()) * 60 + i64::from(clock.minute()))
                    * if offset.starts_with('-') { -1 } else { 1 }
            }
            _ => return None,
        };
        let is_sound = fraction.is_empty()
            || shape(fraction).strip_prefix(".0").is_some_and(|rest| rest.bytes().all(|byte| byte == b'0'));
        let local = format!("{local}{fraction:.4}").parse::<DateTime>().ok().filter(|_| is_sound)?;
        let milliseconds = local.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_millis();
        Some(Self(i64::try_from(milliseconds).ok()? - minutes * 60_000))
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
        format!(
            "{:.3}",
            Timestamp::from_millisecond(time.0.min(Timestamp::MAX.as_second() * 1000))
                .unwrap_or(Timestamp::MIN)
        )
    }
}
