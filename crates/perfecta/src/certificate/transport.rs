//! Optimal transport in whole numbers, for the tests of couplings.

use std::collections::VecDeque;

/// The least cost of moving every positive surplus to the negative ones, which together match it. It sends each along
/// a cheapest path, which may undo earlier flow.
pub(super) fn least_cost(mut surplus: Vec<i64>, cost: impl Fn(usize, usize) -> i64) -> i64 {
    let count = surplus.len();
    let (sources, sinks): (Vec<usize>, Vec<usize>) = (0..count).partition(|&x| surplus[x] > 0);
    let mut costs = vec![vec![0; count]; count];
    for &x in &sources {
        for &y in &sinks {
            costs[x][y] = cost(x, y);
            costs[y][x] = -costs[x][y];
        }
    }
    let mut flow = vec![vec![0; count]; count];
    let mut spent = 0;
    while let Some(&source) = sources.iter().find(|&&x| surplus[x] > 0) {
        let mut distance = vec![i64::MAX; count];
        let mut from = vec![source; count];
        let mut queue = VecDeque::from([source]);
        distance[source] = 0;
        while let Some(x) = queue.pop_front() {
            let forward = sources.binary_search(&x).is_ok();
            for &y in if forward { &sinks } else { &sources }.iter().filter(|&&y| forward || flow[y][x] > 0) {
                let through = distance[x] + costs[x][y];
                if through < distance[y] {
                    distance[y] = through;
                    from[y] = x;
                    queue.push_back(y);
                }
            }
        }
        let sink = *sinks.iter().filter(|&&y| surplus[y] < 0).min_by_key(|&&y| distance[y]).unwrap();
        let path: Vec<usize> =
            std::iter::successors(Some(sink), |&y| (y != source).then(|| from[y])).collect();
        let undone = path[1..].chunks_exact(2).map(|pair| flow[pair[0]][pair[1]]);
        let amount = undone.fold(surplus[source].min(-surplus[sink]), i64::min);
        path.chunks_exact(2).for_each(|pair| flow[pair[1]][pair[0]] += amount);
        path[1..].chunks_exact(2).for_each(|pair| flow[pair[0]][pair[1]] -= amount);
        surplus[source] -= amount;
        surplus[sink] += amount;
        spent += amount * distance[sink];
    }
    spent
}
