//! P-values, and Bonferroni's correction for looking at many.

/// The most surprising result of some tests.
pub struct Finding {
    /// Exact rows give a value below `x` with chance at most `x`.
    pub p: f64,
    pub what: String,
}

impl Finding {
    /// What exact rows never do.
    pub fn impossible(what: String) -> Self {
        Self { p: 0.0, what }
    }

    /// The worst of some findings, which get equal shares of the chance of a false alarm.
    pub fn worst(findings: impl IntoIterator<Item = Self>) -> Self {
        least(findings.into_iter().map(|finding| (finding.p, finding.what)), |what| what)
    }

    /// The worst of some counts, each with a key that `name` puts into words.
    pub fn among<K>(counts: impl IntoIterator<Item = (K, Binomial)>, name: impl FnOnce(K) -> String) -> Self {
        let tests = counts.into_iter().filter(|(_, count)| count.trials > 0);
        least(tests.map(|(key, count)| (count.tail(), (key, count))), |(key, count)| {
            let Binomial { hits, trials, chance } = count;
            format!("{}: {hits} of {trials}, where {:.6e} are expected", name(key), chance * trials as f64)
        })
    }
}

fn least<K>(tests: impl Iterator<Item = (f64, K)>, name: impl FnOnce(K) -> String) -> Finding {
    let mut count = 0.0;
    let worst = tests.inspect(|(p, _)| count += if p.is_nan() { panic!("a p-value is NaN") } else { 1.0 });
    match worst.min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((p, key)) => Finding { p: (p * count).min(1.0), what: name(key) },
        None => Finding { p: 1.0, what: "nothing was tested".into() },
    }
}

/// How often an event happened in independent trials.
#[derive(Clone, Copy)]
pub struct Binomial {
    pub hits: u64,
    pub trials: u64,
    pub chance: f64,
}

impl Binomial {
    /// No tosses yet of a fair coin.
    pub const FAIR: Self = Self { hits: 0, trials: 0, chance: 0.5 };

    pub fn add(&mut self, hits: u64, trials: u64) {
        (self.hits, self.trials) = (self.hits + hits, self.trials + trials);
    }

    /// Chernoff's bound on both tails. Unlike a normal approximation, it holds however rare the event is.
    fn tail(self) -> f64 {
        let side = |count: u64, chance: f64| match count as f64 {
            0.0 => 0.0,
            count => count * (count / (self.trials as f64 * chance.clamp(0.0, 1.0))).ln(),
        };
        2.0 * (-side(self.hits, self.chance) - side(self.trials - self.hits, 1.0 - self.chance)).exp()
    }
}
