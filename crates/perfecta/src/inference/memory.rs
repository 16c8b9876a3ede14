//! Memory for tables.

/// An amount of memory in words, rounded up to about two digits.
pub(crate) fn amount(bytes: f64) -> String {
    let units = [(40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.iter().map(|&(power, name)| (bytes / (1u64 << power) as f64, name)).find(|unit| unit.0 >= 1.0)
    {
        None => format!("{bytes:.0} bytes"),
        Some((1e4.., _)) => format!("{bytes:.0e} bytes"),
        Some((count @ 10.0.., name)) => format!("{} {name}", count.ceil()),
        Some((count, name)) => format!("{} {name}", (count * 10.0).ceil() / 10.0),
    }
}
