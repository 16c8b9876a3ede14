//! States as dimod's `SampleSet.to_serializable` writes them.

use std::io::BufReader;

use serde::Deserialize;

use super::Batches;
use crate::error::{Result, ensure};
use crate::label::Finder;
use crate::model::dimod::Label;
use crate::text::Text;

#[derive(Deserialize)]
struct SampleSet {
    variable_labels: Vec<Label>,
    variable_type: String,
    /// Whether a row is words of 32 bits, with a bit per variable from the lowest up.
    sample_packed: bool,
    sample_data: Serialized<Vec<f64>>,
    vectors: Vectors,
}

#[derive(Deserialize)]
struct Vectors {
    num_occurrences: Serialized<f64>,
}

#[derive(Deserialize)]
struct Serialized<T> {
    data: Vec<T>,
}

pub(super) fn is_sample_set(text: &Text) -> bool {
    text.head().any(|line| line.contains("\"sample_data\""))
}

impl Batches<'_> {
    pub(super) fn read_sample_set(&mut self, mut text: Text) -> Result<()> {
        let parsed = serde_json::from_reader(BufReader::new(&mut text));
        text.check_stream()?;
        let origin = &text.origin;
        let set: SampleSet =
            parsed.map_err(|error| origin.error(0, format!("not a sample set of dimod: {error}")))?;
        let names = set.variable_labels.iter().map(|label| label.name.as_str());
        let columns =
            Finder::unguarded(self.model.labels()).columns(names).map_err(|error| origin.error(0, error))?;
        let counts = set.vectors.num_occurrences.data;
        ensure!(counts.len() == set.sample_data.data.len(), origin => 0, "the samples and their counts differ in number");
        let variables = set.variable_labels.len();
        let width = if set.sample_packed { variables.div_ceil(32) } else { variables };
        let low = if set.variable_type == "SPIN" { -1.0 } else { 0.0 };
        for (cells, count) in set.sample_data.data.iter().zip(counts) {
            ensure!(cells.len() == width, origin => 0, "a sample has {} numbers, but {width} are needed", cells.len());
            let value = |&column: &usize| match set.sample_packed {
                true if cells[column / 32] as u32 >> (column % 32) & 1 == 1 => 1.0,
                true => low,
                false => cells[column],
            };
            self.push(&columns.iter().map(value).collect::<Vec<f64>>(), Some(count), 0)?;
        }
        Ok(())
    }
}
