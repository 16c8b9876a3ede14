//! How messages name options.

/// The way in which a front end's users write an option. It is set on the [`crate::Control`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// As in `memory="8G"` and `header=True`, for Python and Rust.
    #[default]
    Keywords,
    /// As in `memory="8G"` and `header=TRUE`.
    R,
    /// As in `--memory 8G` and `--header yes`.
    Flags,
}

impl Spelling {
    /// An option, given by its name with hyphens between words.
    pub fn option(self, name: &str) -> String {
        match self {
            Self::Keywords | Self::R => format!("{}=", name.replace('-', "_")),
            Self::Flags if name.len() == 1 => format!("-{name}"),
            Self::Flags => format!("--{name}"),
        }
    }

    /// An option with a value that is text.
    pub fn setting(self, name: &str, value: &str) -> String {
        match self {
            Self::Keywords | Self::R => self.literal(name, &format!("{value:?}")),
            Self::Flags => self.literal(name, value),
        }
    }

    /// An option with a value that takes no quotes: a number, or a placeholder such as `NAME`.
    pub fn literal(self, name: &str, value: &str) -> String {
        let space = if self == Self::Flags { " " } else { "" };
        format!("{}{space}{value}", self.option(name))
    }

    /// An option that is answered with yes or no.
    pub fn answer(self, name: &str, is_yes: bool) -> String {
        let [no, yes] = match self {
            Self::Keywords => ["False", "True"],
            Self::R => ["FALSE", "TRUE"],
            Self::Flags => ["no", "yes"],
        };
        self.literal(name, if is_yes { yes } else { no })
    }

    /// An option that the program turns on by naming it.
    pub fn switch(self, name: &str) -> String {
        if self == Self::Flags { self.option(name) } else { self.answer(name, true) }
    }

    /// An option that is set to nothing.
    pub fn none(self, name: &str) -> String {
        let nothing = match self {
            Self::Keywords => "None",
            Self::R => "NULL",
            Self::Flags => "none",
        };
        self.literal(name, nothing)
    }
}
