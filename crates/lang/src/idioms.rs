//! How a language names things.

pub struct Idioms {
    pub entry: &'static str,
}
