//! The signed record of verdicts.
