//! Whether one column type holds every value of another.

use std::fmt;

#[derive(Debug, Clone, PartialEq)]
pub struct Type {
    /// In lower case, apart from the members of an enumeration.
    text: String,
    /// PostgreSQL reads a missing size as no limit. The others read it as a small one.
    is_postgres: bool,
}

#[derive(PartialEq)]
enum Range<'a> {
    Truth,
    Whole {
        bits: u32,
        is_signed: bool,
    },
    Decimal {
        digits: u64,
        scale: u64,
    },
    Float {
        bits: u64,
    },
    Text {
        length: u64,
        is_national: bool,
    },
    Bytes {
        length: u64,
    },
    Date,
    /// `span` ranks the years that it reaches.
    Moment {
        span: u8,
        precision: u64,
        has_zone: bool,
    },
    Members(Vec<&'a str>),
    Other(&'a str),
}

const ANY: u64 = u64::MAX;
/// MySQL's `TEXT` and `BLOB`.
const PLAIN: u64 = 65_535;

impl Type {
    pub fn new(text: &str, is_postgres: bool) -> Self {
        let (name, members) = text.split_at(text.find('\'').unwrap_or(text.len()));
        Self { text: name.to_lowercase().replace('"', "") + members, is_postgres }
    }

    pub fn holds(&self, old: &Self) -> bool {
        use Range::{Bytes, Date, Decimal, Float, Members, Moment, Other, Text, Truth, Whole};
        if self.text.ends_with("[]") != old.text.ends_with("[]") {
            return self.holds_anything();
        }
        // Only the statement that changes a type shows which database this is.
        match (old.range(self.is_postgres, true), self.range(self.is_postgres, false)) {
            _ if self.text == old.text => true,
            (Truth, Whole { .. }) | (Date, Moment { span: 1.., .. }) | (Other("jsonb"), Other("json")) => {
                true
            }
            (Whole { bits: a, is_signed: was }, Whole { bits: b, is_signed }) => {
                a <= b && (is_signed || !was)
            }
            (Whole { bits, .. }, Decimal { digits, .. }) => digits_of(bits) <= digits,
            (Whole { bits, .. }, Float { bits: room }) => u64::from(bits) <= room,
            (Whole { bits, .. }, Text { length, .. }) => digits_of(bits) < length,
            (Decimal { digits: a, scale: x }, Decimal { digits: b, scale: y }) => a <= b && x <= y,
            (Decimal { digits, scale: 0 }, Whole { bits, is_signed: true }) => digits < digits_of(bits),
            (Float { bits: a }, Float { bits: b }) | (Bytes { length: a }, Bytes { length: b }) => a <= b,
            (Text { length: a, is_national: was }, Text { length: b, is_national }) => {
                a <= b && (is_national || !was)
            }
            (Moment { span: a, precision: x, has_zone: had }, Moment { span: b, precision: y, has_zone }) => {
                a <= b && x <= y && (has_zone || !had)
            }
            (Members(old), Members(new)) => old.iter().all(|member| new.binary_search(member).is_ok()),
            (Members(old), Text { length, .. }) => old.iter().all(|member| member.len() as u64 <= length),
            (Other("uuid"), Text { length, .. }) => length >= 36,
            (Bytes { .. }, Text { .. }) => false,
            (old, new) => old == new || self.holds_anything(),
        }
    }

    pub fn holds_anything(&self) -> bool {
        !self.text.ends_with("[]")
            && matches!(self.range(self.is_postgres, false), Range::Text { length: PLAIN.., .. })
    }

    /// Whether the rows can stay as they are.
    pub fn is_stored_like(&self, old: &Self) -> bool {
        match (old.range(self.is_postgres, false), self.range(self.is_postgres, false)) {
            (Range::Text { .. }, Range::Text { .. }) | (Range::Members(_), Range::Members(_)) => true,
            (old, new) => old == new,
        }
    }

    pub fn is_flag(&self) -> bool {
        self.text.starts_with("bool") || matches!(self.text.as_str(), "bit" | "bit(1)" | "tinyint(1)")
    }

    /// Where databases differ, an old type is taken at its widest and a new one at its narrowest.
    fn range(&self, is_postgres: bool, is_old: bool) -> Range<'_> {
        let text = self.text.trim_end_matches("[]");
        let name = text.split(['(', ' ']).next().unwrap_or_default();
        let inside =
            text.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')')).map_or("", |(inside, _)| inside);
        let mut sizes =
            inside.split(',').map(|size| if size == "max" { Some(ANY) } else { size.trim().parse().ok() });
        let (size, scale) = (sizes.next().flatten(), sizes.next().flatten().unwrap_or(0));
        let is_wide = is_postgres || is_old;
        let is_signed = !text.contains("unsigned");
        let whole = |bits: u32| Range::Whole { bits: bits - u32::from(is_signed), is_signed };
        let string = |length| Range::Text { length, is_national: name.starts_with('n') };
        let moment =
            |span, usual, has_zone| Range::Moment { span, precision: size.unwrap_or(usual), has_zone };
        match name {
            "bool" | "boolean" => Range::Truth,
            "tinyint" => whole(8),
            "smallint" | "int2" | "smallserial" => whole(16),
            "mediumint" => whole(24),
            "int" | "integer" | "int4" | "serial" => whole(32),
            "bigint" | "int8" | "bigserial" => whole(64),
            "numeric" | "decimal" | "dec" if is_signed => match size {
                None if is_wide => Range::Decimal { digits: ANY, scale: ANY },
                _ => Range::Decimal { digits: size.unwrap_or(10).saturating_sub(scale), scale },
            },
            "real" | "float4" if size.is_none() => Range::Float { bits: 24 },
            "double" | "float8" if size.is_none() => Range::Float { bits: 53 },
            "float" if scale == 0 => Range::Float { bits: size.unwrap_or(if is_wide { 53 } else { 24 }) },
            "varchar" | "nvarchar" | "varchar2" | "character" | "char" | "nchar" => {
                string(size.unwrap_or(if is_wide && text.contains("var") { ANY } else { 1 }))
            }
            "tinytext" => string(255),
            "text" if !is_postgres => string(PLAIN),
            "mediumtext" => string(1 << 24),
            "text" | "longtext" | "ntext" | "citext" | "clob" => string(ANY),
            "binary" | "varbinary" => Range::Bytes { length: size.unwrap_or(1) },
            "tinyblob" => Range::Bytes { length: 255 },
            "blob" => Range::Bytes { length: PLAIN },
            "mediumblob" => Range::Bytes { length: 1 << 24 },
            "longblob" | "bytea" => Range::Bytes { length: ANY },
            "date" => Range::Date,
            "timestamptz" => moment(2, 6, true),
            "timestamp" if is_postgres => moment(2, 6, text.contains("with time")),
            "timestamp" => moment(0, 0, text.contains("with time")),
            "datetime" => moment(1, 0, false),
            "datetime2" | "datetimeoffset" => moment(2, 7, name == "datetimeoffset"),
            "enum" | "set" if !inside.is_empty() => {
                let mut members: Vec<_> = inside.trim_matches('\'').split("', '").collect();
                members.sort_unstable();
                Range::Members(members)
            }
            _ => Range::Other(text.trim_start_matches("public.")),
        }
    }
}

/// The decimal digits of the greatest number that fits in `bits`.
fn digits_of(bits: u32) -> u64 {
    u64::from((1_u128 << bits).ilog10()) + 1
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
