//! Many goals at once. A batch stores nothing of its own: it is ordinary runs, which it finds again by their goals.

pub mod board;
pub mod issues;
pub mod item;
pub mod known;
pub mod landing;
pub mod night;
pub mod row;
pub mod summary;
pub mod table;
