//! A no to approving or applying, which is an answer and no fault.

/// Why a change is not approved or applied. Nothing has happened.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

macro_rules! refuse {
    ($($why:tt)*) => { anyhow::bail!($crate::Refusal(format!($($why)*))) };
}
pub(crate) use refuse;
