//! A JUnit XML report.

use anyhow::{Result, ensure};
use roxmltree::Node;

/// How many tests passed, and how many failed. One that was skipped did neither.
pub fn read(text: &str) -> Result<(u64, u64)> {
    let report = super::xml(text)?;
    let is = |node: &Node<'_, '_>, names: &[&str]| {
        names.iter().any(|name| node.tag_name().name().eq_ignore_ascii_case(name))
    };
    let suites = Vec::from_iter(report.descendants().filter(|node| is(node, &["testsuites", "testsuite"])));
    ensure!(!suites.is_empty(), "it is not a JUnit report: it has no <testsuite>");
    let is_skipped = |case: &Node<'_, '_>| {
        case.attribute("status").is_some_and(|status| ["notrun", "disabled", "skipped"].contains(&status))
    };
    let cases = report.descendants().filter(|node| is(node, &["testcase"]) && !is_skipped(node));
    let passed = cases
        .filter(|case| !case.children().any(|child| is(&child, &["failure", "error", "skipped"])))
        .count();
    // A suite that could not start has a count or an error, and no case.
    let counted = |suite: &Node<'_, '_>| {
        ["failures", "errors"]
            .iter()
            .filter_map(|name| suite.attribute(*name)?.trim().parse::<u32>().ok())
            .map(u64::from)
            .sum()
    };
    let failed = report.descendants().filter(|node| is(node, &["failure", "error"])).count() as u64;
    Ok((passed as u64, suites.iter().map(counted).fold(failed, u64::max)))
}
