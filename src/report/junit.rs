//! The verdicts as JUnit XML, which CI servers display.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::item_results::results_text;
use super::text::document_text;
use crate::harness::{ItemResult, Verdict};

const NAME: &str = "earwitness";

/// Writes a test case for each finding. A skipped item never counts as passed.
#[expect(clippy::missing_panics_doc, reason = "writing to memory cannot fail")]
pub fn results_junit(item_results: &[ItemResult]) -> String {
    let mut suite = TestSuite::new(NAME);
    suite.add_test_cases(item_results.iter().map(test_case));
    let mut report = Report::new(NAME);
    report.add_test_suite(suite);
    report.to_string().expect("writing to memory cannot fail")
}

/// Whether `head` is the start of a JUnit file that any release of Earwitness wrote.
pub(super) fn is_junit(head: &str) -> bool {
    head.starts_with("<?xml") && head.contains(&format!(r#"<testsuites name="{NAME}""#))
}

fn test_case(item_result: &ItemResult) -> TestCase {
    let verdict = item_result.verdict();
    let text = results_text(std::slice::from_ref(item_result));
    let text = text.lines().map(document_text).collect::<Vec<_>>().join("\n");
    let mut status = match verdict {
        Verdict::Same => TestCaseStatus::success(),
        Verdict::Skipped => TestCaseStatus::skipped(),
        Verdict::Different => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    // A successful status ignores the message.
    status.set_message(document_text(&item_result.cause()));
    if verdict == Verdict::Different {
        status.set_description(&text);
    }
    let mut case = TestCase::new(document_text(&item_result.id), status);
    let class = item_result.golden.as_ref().map_or(NAME.into(), |path| path.to_string_lossy());
    case.set_classname(document_text(&class));
    if verdict == Verdict::Same {
        case.set_system_out(text);
    }
    case
}
