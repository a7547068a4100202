//! What each known program does.
