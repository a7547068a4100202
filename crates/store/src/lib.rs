//! What Sayso keeps in SQL: one inbox of questions, whatever their subject.

mod database;
mod inbox;
mod question;

pub use database::StoreError;
pub use inbox::Inbox;
pub use question::{Answer, Keys, Question, State};
