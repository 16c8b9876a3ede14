//! How messages name options.

/// The way in which a front end's users write an option. It is set on the [`crate::Control`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// As in `memory="8G"`, for Python, R and Rust.
    #[default]
    Keywords,
    /// As in `--memory 8G`.
    Flags,
}

impl Spelling {
    /// An option, given by its name with hyphens between words.
    pub fn option(self, name: &str) -> String {
        match self {
            Self::Keywords => format!("{}=", name.replace('-', "_")),
            Self::Flags if name.len() == 1 => format!("-{name}"),
            Self::Flags => format!("--{name}"),
        }
    }

    /// An option with a value that is text.
    pub fn setting(self, name: &str, value: &str) -> String {
        match self {
            Self::Keywords => format!("{}{value:?}", self.option(name)),
            Self::Flags => format!("{} {value}", self.option(name)),
        }
    }
}
