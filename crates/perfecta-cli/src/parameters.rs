//! The options that the kinds of model take, made from the library's table.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use perfecta::{Argument, Fallback, Kind};

/// The name and the text of each parameter that was given.
pub(crate) struct Parameters(Vec<(&'static str, PathBuf)>);

impl Parameters {
    pub fn texts(&self) -> Vec<(&str, &Path)> {
        self.0.iter().map(|(name, text)| (*name, text.as_path())).collect()
    }
}

/// Each argument's name once, with the first argument that has it.
fn distinct_arguments() -> Vec<&'static Argument> {
    let mut distinct: Vec<&Argument> = Vec::new();
    for argument in Kind::all().flat_map(|kind| kind.arguments) {
        if distinct.iter().all(|earlier| earlier.name != argument.name) {
            distinct.push(argument);
        }
    }
    distinct
}

/// The help of the first argument of a name, then that of each kind for which it means something else.
fn help(first: &Argument) -> String {
    let default = match first.default {
        Fallback::Number(number) => format!(" [default: {number}]"),
        Fallback::Word(word) => format!(" [default: {word}]"),
        Fallback::Required | Fallback::Absent => String::new(),
    };
    let other_meaning = |kind: &Kind| {
        let other = kind.arguments.iter().find(|own| own.name == first.name && own.help != first.help)?;
        Some(format!("\nFor {}: {}", kind.name, other.help))
    };
    format!("{}{default}{}", first.help, Kind::all().filter_map(other_meaning).collect::<String>())
}

fn option(name: &'static str, placeholder: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .value_name(placeholder)
        .value_parser(value_parser!(PathBuf))
        .allow_hyphen_values(true)
}

impl clap::Args for Parameters {
    fn augment_args(command: Command) -> Command {
        let options = distinct_arguments()
            .into_iter()
            .map(|argument| option(argument.name, argument.placeholder).help(help(argument)));
        let matrix = option("matrix", "FILE")
            .help("A symmetric or triangular matrix of couplings")
            .conflicts_with("graph");
        let command = command.args(options).arg(matrix);
        command.mut_arg("q", |q| q.short('q').long("colors").aliases(["q", "colours"]))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Parameters {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let names = distinct_arguments().into_iter().map(|argument| argument.name).chain(["matrix"]);
        Ok(Self(names.filter_map(|name| Some((name, matches.get_one::<PathBuf>(name)?.clone()))).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parameters| *self = parameters)
    }
}
