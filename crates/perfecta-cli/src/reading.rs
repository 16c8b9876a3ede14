//! The options that settle how a file is read.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use perfecta_io::{Delimiter, ReadOptions, Weight};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading", about = None, long_about = None)]
pub(crate) struct ReadArgs {
    /// What separates a table's cells: a mark such as ';', or tab or space [default: worked out]
    #[arg(long, value_name = "C")]
    delimiter: Option<Delimiter>,
    /// Whether the samples, or else the edge list, begin with a header [default: worked out]
    #[arg(long, value_name = "yes|no", hide_possible_values = true,
          value_parser = PossibleValuesParser::new(["yes", "no"]).map(|word| word == "yes"))]
    header: Option<bool>,
    /// The column or attribute that holds the edges' weights, or none to make them all 1 [default: weight]
    #[arg(long, value_name = "NAME|none")]
    pub weight: Option<String>,

    /// Ignore a formula's sampling set
    #[arg(long)]
    pub all_variables: bool,
}

impl ReadArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            delimiter: self.delimiter,
            header: self.header,
            weight: self.weight.as_deref().map(Weight::from).unwrap_or_default(),
            diagonal: None,
            all_variables: self.all_variables,
        }
    }
}
