//! The colours that each vertex may take.

use std::path::Path;

use perfecta::Labels;
use perfecta::limits::MAX_VALUES;

use crate::error::{Result, ensure, quote};
use crate::label::Finder;
use crate::reader::Reader;
use crate::text::{Records, Text, is_number};

impl Reader {
    /// Reads rows that each hold a vertex's label and then its colours. A vertex without a row has no list.
    pub fn color_lists(
        &mut self,
        path: impl AsRef<Path>,
        labels: &Labels,
    ) -> Result<Vec<Option<Vec<usize>>>> {
        let mut records = Records::new(Text::new(self.open(path.as_ref())?)?, MAX_VALUES)?;
        let (mut lists, mut begun) = (vec![None; labels.len()], false);
        let finder = Finder::new(labels);
        while records.advance()? {
            let first = records.cells.get(0);
            // With `a: 0, 1` or `a 0,1`, the first cell holds a colour too.
            let splits =
                [Some((first, "")), first.rsplit_once(':'), first.rsplit_once(' '), first.split_once(' ')];
            let found = splits
                .into_iter()
                .flatten()
                .find_map(|(label, rest)| Some((finder.find(label.trim_end())?, rest)));
            let words = std::iter::once(found.map_or("", |(_, rest)| rest))
                .chain(records.cells.iter().skip(1))
                .flat_map(|cell| {
                    cell.split(|symbol: char| symbol.is_whitespace() || ",;:[]{}()".contains(symbol))
                })
                .filter(|word| !word.is_empty() && *word != "NA");
            let Some((vertex, _)) = found else {
                let is_title = first.is_empty()
                    || !is_number(first) && (words.clone().next().is_none() || !words.clone().all(is_number));
                ensure!(!begun && is_title, records, "no vertex has the label {}", quote(first));
                continue;
            };
            let color = |word: &str| {
                let color = word
                    .parse()
                    .ok()
                    .filter(|color: &f64| *color >= 0.0 && color.fract() == 0.0)
                    .map(|color| color as usize);
                color.ok_or_else(|| {
                    records.error(format!("{} is not a colour; colours count from 0", quote(word)))
                })
            };
            let list = words.map(color).collect::<Result<Vec<usize>>>()?;
            let is_new = lists[vertex].replace(list).is_none();
            ensure!(
                is_new,
                records,
                "the vertex {} has a list already; each row starts with a label",
                quote(&labels.get(vertex))
            );
            begun = true;
        }
        ensure!(begun, records.origin() => 0, "no row starts with the label of a vertex");
        Ok(lists)
    }
}
