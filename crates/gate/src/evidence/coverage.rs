//! An lcov or Cobertura report.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

/// The percentage of lines that are covered.
pub fn read(text: &str) -> Result<f64> {
    let (covered, all) = if text.starts_with('<') { cobertura(text)? } else { lcov(text)? };
    ensure!(all > 0.0 && (0.0..=all).contains(&covered), "it measures no line");
    Ok(100.0 * covered / all)
}

fn cobertura(text: &str) -> Result<(f64, f64)> {
    let report = super::xml(text)?;
    let number = |name: &str| report.root_element().attribute(name)?.trim().parse::<f64>().ok();
    let counts = number("lines-covered").zip(number("lines-valid"));
    counts
        .or(number("line-rate").map(|rate| (rate, 1.0)))
        .context("it is not a Cobertura report: it has no line-rate")
}

/// A file can have several records, as when reports are joined, and a line that any of them reaches is covered.
fn lcov(text: &str) -> Result<(f64, f64)> {
    ensure!(text.lines().any(|line| line.starts_with("SF:")), "it is neither an lcov nor a Cobertura report");
    ensure!(text.trim_end().ends_with("end_of_record"), "the lcov report is cut short");
    let (mut file, mut lines, mut totals) = ("", HashMap::<_, bool>::new(), (0.0, 0.0));
    for (kind, rest) in text.lines().filter_map(|line| line.trim().split_once(':')) {
        let number = |position| {
            rest.split(',')
                .nth(position)
                .and_then(|word| word.parse::<f64>().ok())
                .with_context(|| format!("`{kind}:{rest}` is not lcov"))
        };
        match kind {
            "SF" => file = rest,
            "DA" => *lines.entry((file, number(0)? as u64)).or_default() |= number(1)? > 0.0,
            "LH" => totals.0 += number(0)?,
            "LF" => totals.1 += number(0)?,
            _ => {}
        }
    }
    Ok(if lines.is_empty() {
        totals
    } else {
        (lines.values().filter(|is_reached| **is_reached).count() as f64, lines.len() as f64)
    })
}
