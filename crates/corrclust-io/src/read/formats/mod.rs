//! One reader for each format.

pub mod arrays;
pub mod arrow;
pub mod gr;
pub mod matrix;
pub mod metis;
pub mod pair_list;
pub mod triangle;
