//! The three kinds of value that the tables hold.

use jiff::Timestamp;

use crate::database::Cause;

#[derive(Debug, Clone)]
pub(crate) enum Value {
    Null,
    Integer(i64),
    Text(String),
}

/// The values of a statement's `$1`, `$2` and so on.
macro_rules! values {
    ($($value:expr),* $(,)?) => { &[$($crate::value::Value::from($value)),*] };
}
pub(crate) use values;

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<Timestamp> for Value {
    fn from(time: Timestamp) -> Self {
        Self::Integer(time.as_millisecond())
    }
}

impl From<&str> for Value {
    /// PostgreSQL's text cannot hold a NUL.
    fn from(text: &str) -> Self {
        Self::Text(text.replace('\0', "\u{fffd}"))
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// One result, read from left to right.
pub(crate) struct Row(pub std::vec::IntoIter<Value>);

impl Row {
    pub fn optional(&mut self) -> Result<Option<String>, Cause> {
        match self.0.next() {
            Some(Value::Text(text)) => Ok(Some(text)),
            Some(Value::Null) => Ok(None),
            _ => Err("a stored value is not text".into()),
        }
    }

    pub fn text(&mut self) -> Result<String, Cause> {
        self.optional()?.ok_or_else(|| "a stored text is missing".into())
    }

    pub fn integer(&mut self) -> Result<i64, Cause> {
        match self.0.next() {
            Some(Value::Integer(number)) => Ok(number),
            _ => Err("a stored value is not a number".into()),
        }
    }

    pub fn time(&mut self) -> Result<Timestamp, Cause> {
        Ok(Timestamp::from_millisecond(self.integer()?)?)
    }
}
