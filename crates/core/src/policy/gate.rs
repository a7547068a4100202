//! A policy's `[gate]`, as it is written. `docs/gate.md` is the manual.

use jiff::civil::{Date, DateTime, Weekday};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Table {
    pub off: Option<Vec<Condition>>,
    pub environments: Option<Vec<String>>,
    pub max_consumers: Option<u64>,
    pub max_records: Option<u64>,
    pub max_lines: Option<u64>,
    pub min_coverage_delta: Option<f64>,
    pub denied_licences: Option<Vec<String>>,
    pub protected: Vec<String>,
    pub personal_columns: Vec<String>,
    pub not_secret: Vec<String>,
    pub freeze: Vec<Freeze>,
    pub seal_hours: Option<u16>,
    pub target: Option<String>,
    pub command: Option<String>,
    pub credentials: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Condition {
    CiFailed,
    FreezeWindow,
    LicenceDenied,
    PiiUnreviewed,
    SecretInDiff,
    ProductionScope,
    CiNotRun,
    NoRollback,
    Irreversible,
    IncidentOpen,
    DependencyMajorBump,
    CoverageRegression,
    Unreviewed,
    SharedTarget,
    BlastRadius,
    TooLarge,
    ProtectedPath,
}

/// It holds whenever all that it gives does.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Window")]
pub struct Freeze(pub Window);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Window {
    pub from: Option<Moment>,
    pub until: Option<Moment>,
    pub days: Vec<Day>,
    pub because: Option<String>,
}

/// An instant, or a whole day. Without an offset it is in UTC.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Moment {
    pub start: Timestamp,
    pub end: Timestamp,
}

/// From 0, which is Monday.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Day(i8);

impl Moment {
    pub fn parse(text: &str) -> Option<Self> {
        let in_utc = |time: DateTime| TimeZone::UTC.to_timestamp(time).ok();
        let start = text.parse().ok().or_else(|| in_utc(text.parse().ok()?))?;
        let is_day = text.len() == 10 && text.parse::<Date>().is_ok();
        Some(Self {
            start,
            end: start.checked_add(SignedDuration::from_hours(if is_day { 24 } else { 0 })).ok()?,
        })
    }
}

impl TryFrom<toml::Value> for Moment {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let text = value.as_datetime().map(ToString::to_string).or(value.as_str().map(str::to_owned));
        text.and_then(|text| Self::parse(&text))
            .ok_or("this is no time such as 2030-12-24 or 2030-12-24T17:00:00Z")
    }
}

impl TryFrom<String> for Day {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let names = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
        let found =
            (0..).zip(names).find(|(_, day)| name.len() >= 3 && day.starts_with(&name.to_lowercase()));
        found.map(|(number, _)| Self(number)).ok_or("this is no day such as \"sat\"")
    }
}

impl TryFrom<Window> for Freeze {
    type Error = &'static str;

    fn try_from(window: Window) -> Result<Self, Self::Error> {
        match (window.from, window.until) {
            (None, None) if window.days.is_empty() => Err("a freeze needs `from`, `until` or `days`"),
            (Some(from), Some(until)) if from.start >= until.end => Err("this freeze ends before it begins"),
            _ => Ok(Self(window)),
        }
    }
}

impl Freeze {
    pub fn holds_at(&self, time: Timestamp) -> bool {
        let Window { from, until, days, .. } = &self.0;
        let today = Weekday::to_monday_zero_offset(TimeZone::UTC.to_datetime(time).weekday());
        from.is_none_or(|from| from.start <= time)
            && until.is_none_or(|until| time < until.end)
            && (days.is_empty() || days.iter().any(|day| day.0 == today))
    }
}
