#![cfg(test)]
//! The store, used on scratch folders.

mod apply;
mod keep;
mod kills;
mod limits;
mod model;
mod scene;
mod undo;
