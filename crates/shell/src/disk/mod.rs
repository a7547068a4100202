//! Paths and what is done to them, on the real files with the command's own changes laid over them.

mod delete;
mod locate;
mod overlay;
mod read;
mod transfer;
mod walk;
mod write;

pub use overlay::Overlay;
pub use read::Look;
pub use transfer::Transfer;
pub use write::Put;
