//! One module per agent harness.
