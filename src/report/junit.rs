//! The verdicts as JUnit XML, which CI servers display.

use std::fmt::Write as _;

use super::findings_text;
use super::text::markup;
use crate::harness::{Finding, Verdict};

/// How the document's root element begins.
pub(super) const ROOT: &str = r#"<testsuites name="earwitness""#;

/// A test case for each finding. One that was skipped never counts as passed.
pub fn findings_junit(findings: &[Finding]) -> String {
    let count = |verdict| findings.iter().filter(|it| it.verdict() == verdict).count();
    let [failures, errors, skipped] =
        [Verdict::Different, Verdict::Error, Verdict::Skipped].map(count);
    let totals = format!(
        r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}""#,
        findings.len()
    );
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{ROOT} {totals}>\n<testsuite name=\"earwitness\" {totals}>\n"
    );
    for finding in findings {
        let class =
            finding.golden.as_ref().map_or("earwitness".to_owned(), |it| it.display().to_string());
        let report: Vec<String> =
            findings_text(std::slice::from_ref(finding)).lines().map(markup).collect();
        let (report, message) = (report.join("\n"), markup(&finding.cause()));
        let outcome = match finding.verdict() {
            Verdict::Same => format!("<system-out>{report}</system-out>"),
            Verdict::Skipped => format!(r#"<skipped message="{message}"/>"#),
            Verdict::Different => format!(r#"<failure message="{message}">{report}</failure>"#),
            Verdict::Error => format!(r#"<error message="{message}"/>"#),
        };
        let _ = writeln!(
            xml,
            r#"<testcase classname="{}" name="{}">{outcome}</testcase>"#,
            markup(&class),
            markup(&finding.id)
        );
    }
    xml + "</testsuite>\n</testsuites>\n"
}
