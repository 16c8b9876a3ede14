//! The constants, worked out from nothing but the definition of the chain.

use std::collections::{BTreeMap, BTreeSet};

use super::CASES;
use crate::certificate::transport::least_cost;

/// Colourings of part of a star, with whole weights.
type Law = BTreeMap<Vec<usize>, i64>;

/// The least expected cost of a coupling, as a fraction, where a disagreement in place `i` costs `costs[i]`.
fn transport(laws: [Law; 2], costs: &[i64]) -> [i64; 2] {
    let totals = laws.each_ref().map(|law| law.values().sum::<i64>());
    let mut surplus = Law::new();
    for (law, scale) in laws.iter().zip([totals[1], -totals[0]]) {
        law.iter().for_each(|(state, weight)| *surplus.entry(state.clone()).or_default() += weight * scale);
    }
    let (states, surplus): (Vec<_>, Vec<i64>) = surplus.into_iter().filter(|entry| entry.1 != 0).unzip();
    let cost = |a: usize, b: usize| {
        (0..costs.len()).filter(|&i| states[a][i] != states[b][i]).map(|i| costs[i]).sum()
    };
    [least_cost(surplus, cost), totals[0] * totals[1]]
}

/// Every set of at most `most` of `q` colours.
fn sets(q: usize, most: usize) -> Vec<u32> {
    (0..1u32 << q).filter(|set| set.count_ones() as usize <= most).collect()
}

/// Every way to pick one item from each list.
fn product<T: Copy>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![Vec::new()], |heads, list| {
        heads.iter().flat_map(|head| list.iter().map(move |&item| [&head[..], &[item]].concat())).collect()
    })
}

/// Each distance comes with whether the centre has a list. Only the second constant has to cover those.
fn assert_largest_are(distances: Vec<([i64; 2], bool)>, constants: [[i64; 2]; 2]) {
    for ([above, below], lists) in constants.into_iter().zip([false, true]) {
        let fractions = distances.iter().filter(|case| lists || !case.1).map(|case| case.0);
        let largest = fractions.max_by(|a, b| (a[0] * b[1]).cmp(&(b[0] * a[1]))).unwrap();
        assert_eq!(largest[0] * below, above * largest[1], "{largest:?}");
    }
}

/// Member 0 is the centre. Member 1 borders the disagreement, which is between colours 0 and 1.
#[test]
fn five_colors_on_cubic_graphs_give_the_constant() {
    let (degree, q, constants) = CASES[0];
    let mut cases = BTreeSet::new();
    for (leaves, among) in
        (1..=degree).flat_map(|leaves| sets(3, 3).into_iter().map(move |among| (leaves, among)))
    {
        let between = [(1, 2), (1, 3), (2, 3)]
            .into_iter()
            .zip(0..)
            .filter(|&((_, b), bit)| b <= leaves && among >> bit & 1 == 1);
        let edges: Vec<_> = (1..=leaves).map(|leaf| (0, leaf)).chain(between.map(|(edge, _)| edge)).collect();
        let used = |member| {
            edges.iter().filter(|&&(a, b)| a == member || b == member).count() + usize::from(member == 1)
        };
        let outside = (0..=leaves)
            .map(|member| degree.checked_sub(used(member)).map_or(Vec::new(), |left| sets(q, left)));
        for banned in product(&outside.collect::<Vec<_>>()) {
            // Colours from 2 on are alike, so it is enough to know which members ban each.
            let mut columns: Vec<Vec<bool>> =
                (0..q).map(|color| banned.iter().map(|set| set >> color & 1 == 1).collect()).collect();
            columns[..2].sort();
            columns[2..].sort();
            cases.insert((edges.clone(), columns));
        }
    }
    let distance = |(edges, columns): (Vec<(usize, usize)>, Vec<Vec<bool>>)| {
        let law = |neighbor: usize| {
            let free = |member: usize| {
                (0..q).filter(|&color| !columns[color][member] && (member, color) != (1, neighbor)).collect()
            };
            let states = product(&(0..columns[0].len()).map(free).collect::<Vec<_>>());
            states
                .into_iter()
                .filter(|state| edges.iter().all(|&(a, b)| state[a] != state[b]))
                .map(|state| (state, 1))
                .collect()
        };
        (transport([law(0), law(1)], &[1; 4][..columns[0].len()]), columns.iter().any(|column| column[0]))
    };
    assert_largest_are(cases.into_iter().map(distance).collect(), constants);
}

/// Only the centre and the first leaf are coupled outright. Any other leaf has three colours or more whatever the
/// centre holds, so a disagreement at the centre reaches it with chance at most 1/3.
#[test]
fn seven_colors_without_triangles_give_the_constant() {
    let (degree, q, constants) = CASES[1];
    let (mut cases, mut weights) = (BTreeSet::new(), BTreeSet::from([vec![1i64; q]]));
    for others in 0..degree {
        for (center, first) in product(&[sets(q, degree - 1 - others), sets(q, degree - 2)])
            .iter()
            .map(|pair| (pair[0], pair[1]))
        {
            for weights in &weights {
                let column = |color: usize| {
                    (first >> color & 1 == 1, weights[color] * i64::from(center >> color & 1 == 0))
                };
                let mut columns: Vec<_> = (0..q).map(column).collect();
                columns[..2].sort_unstable();
                columns[2..].sort_unstable();
                cases.insert((others, columns));
            }
        }
        // A further leaf multiplies each colour of the centre by the number of colours that it leaves that leaf.
        let left = |banned: u32, color: usize| i64::from(q as u32 - (banned | 1 << color).count_ones());
        let grown =
            |(old, banned): (&Vec<i64>, u32)| (0..q).map(|color| old[color] * left(banned, color)).collect();
        if others + 1 < degree {
            weights = weights
                .iter()
                .flat_map(|old| sets(q, degree - 1).into_iter().map(move |set| (old, set)))
                .map(grown)
                .collect();
        }
    }
    let distance = |(others, columns): (usize, Vec<(bool, i64)>)| {
        let law = |neighbor: usize| {
            let states = product(&[
                (0..q).collect(),
                (0..q).filter(|&color| !columns[color].0 && color != neighbor).collect(),
            ]);
            states
                .into_iter()
                .filter(|state| state[0] != state[1])
                .map(|state| (state.clone(), columns[state[0]].1))
                .collect()
        };
        let [thirds, total] = transport([law(0), law(1)], &[3 + others as i64, 3]);
        ([thirds, 3 * total], columns.iter().any(|column| column.1 == 0))
    };
    assert_largest_are(cases.into_iter().map(distance).collect(), constants);
}
