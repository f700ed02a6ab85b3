//! Hand calculations, the places of faults, and random trees against their own values.

use proptest::prelude::*;

use super::{Expression, Fault};
use crate::testing::seeded;

const VALUES: [(&str, f64); 3] = [("n", 1024.0), ("p", 4.0), ("e", 7.0)];

fn value(text: &str) -> Result<f64, Fault> {
    Expression::parse(text)?.evaluate(&VALUES)
}

#[test]
fn formulas_have_the_values_worked_out_by_hand() {
    for (text, expected) in [
        ("n/p * log2(n/p)", 2048.0),
        ("-2^2", -4.0),
        ("2^3^2", 512.0),
        ("2**-1", 0.5),
        ("1e-6*n", 0.001024),
        ("max(n,p,3)", 1024.0),
        ("min(p-1,100)", 3.0),
        ("e", 7.0),
        ("2*e-1", 13.0),
        ("sqrt(n) + cbrt(27)", 35.0),
        ("n/p/2 - 1 - 1", 126.0),
        ("4_000 + .5", 4000.5),
        ("ceil(lg(5)) + floor(log10(999)) + abs(-1) + ln(1) + exp(0)", 7.0),
        ("16·(p − 1)² ÷ LOG₂(p)", 72.0),
    ] {
        assert_eq!(value(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn faults_underline_their_place_and_say_what_to_do() {
    for (text, place, said) in [
        ("n + 2n", "2n", "as in 2*n"),
        ("log(n)", "log", "log2, ln or log10"),
        ("n * log p", "log", "log2(...)"),
        ("sqr(n)", "sqr", "did you mean `sqrt`"),
        ("p(p - 1)", "p", "p*(...)"),
        ("8*np", "np", "n*p"),
        ("8*N", "N", "did you mean `n`"),
        ("8*k", "k", "one of: n, p, e"),
        ("1 + n/(p - 4)", "n/(p - 4)", "division by zero"),
        ("1 + 0^-1", "0^-1", "division by zero"),
        ("0 * log2(p - 4)", "log2(p - 4)", "logarithm"),
        ("(-p)^0.5", "(-p)^0.5", "root of a negative"),
        ("min(n^n, 1)", "n^n", "too large"),
        ("1e999", "1e999", "too large"),
        ("2 * (n + 1", "(", "never closed"),
        ("n + 1)", ")", "never opened"),
        ("n +", "+", "nothing follows"),
        ("n * / p", "/", "missing before"),
        ("0,5 * n", ",", "decimal comma"),
        ("max(n, 1,500)", ",500", "thousands separator"),
        ("max(0,5, n)", ",5", "decimal comma"),
        ("max(n, 1,000)", ",000", "thousands separator"),
        ("log2(1,5)", "log2(1,5)", "decimal comma"),
        ("1 000", "1 000", "thousands separator"),
        ("1.000.000", "1.000.000", "is no number"),
        ("max(n)", "max(n)", "two or more"),
        ("√n", "√", "sqrt"),
        (" ", "", "empty"),
    ] {
        let fault = value(text).unwrap_err();
        assert_eq!(&text[fault.span], place, "{text}");
        assert!(fault.error.to_string().contains(said), "{text}: {}", fault.error);
    }
}

#[test]
fn variables_are_listed_and_checked_without_values() {
    let expression = Expression::parse("w + max(h, 1) * g").unwrap();
    assert_eq!(Vec::from_iter(expression.variables()), [("w", 0..1), ("h", 8..9), ("g", 16..17)]);
    assert!(expression.check_variables(&["g", "h", "w", "L"]).is_ok());
    assert_eq!(expression.check_variables(&["w", "g"]).unwrap_err().span, 8..9);
}

#[test]
fn deep_nesting_is_refused_but_a_long_sum_is_not() {
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "1" + &close.repeat(depth);
    for (open, close) in [("(", ")"), ("-", ""), ("1^", ""), ("abs(", ")")] {
        assert_eq!(value(&nested(open, close, 64)).unwrap(), 1.0);
        assert!(value(&nested(open, close, 65)).unwrap_err().error.message().contains("nested"));
        assert!(value(&nested(open, close, 100_000)).is_err());
    }
    assert_eq!(value(&nested("1+", "", 1500)).unwrap(), 1501.0);
}

/// A formula's text with the fewest brackets, how tightly it binds, and its value if it has one.
type Tree = (String, u8, Option<f64>);

fn trees() -> impl Strategy<Value = Tree> {
    fn bound(tree: &Tree, least: u8) -> String {
        if tree.1 < least { format!("({})", tree.0) } else { tree.0.clone() }
    }
    let leaves = prop_oneof![
        (0..40u8).prop_map(|k| f64::from(k) / 4.0).prop_map(|x| (x.to_string(), 4, Some(x))),
        (0..3usize).prop_map(|k| (VALUES[k].0.to_owned(), 4, Some(VALUES[k].1))),
    ];
    leaves.prop_recursive(6, 40, 2, |inner| {
        (0..7, inner.clone(), inner).prop_map(|(choice, a, b)| {
            let both = |join: fn(f64, f64) -> f64| a.2.zip(b.2).map(|(a, b)| join(a, b));
            let infix =
                |left, sign, right| format!("{}{sign}{}", bound(&a, left), bound(&b, right));
            let (text, binding, value) = match choice {
                0 => (infix(0, " + ", 1), 0, both(|a, b| a + b)),
                1 => (infix(0, "-", 1), 0, both(|a, b| a - b)),
                2 => (infix(1, "*", 2), 1, both(|a, b| a * b)),
                3 => (infix(1, " / ", 2), 1, both(|a, b| a / b)),
                4 => (infix(4, "^", 2), 3, both(libm::pow)),
                5 => (format!("-{}", bound(&a, 2)), 2, a.2.map(|a| -a)),
                _ => (format!("max({}, {})", a.0, b.0), 4, both(f64::max)),
            };
            (text, binding, value.filter(|value| value.is_finite()))
        })
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_printed_tree_has_the_trees_value((text, _, expected) in trees()) {
        prop_assert_eq!(Expression::parse(&text).unwrap().evaluate(&VALUES).ok(), expected);
    }

    #[test]
    fn damaged_text_gives_a_finite_value_or_a_place_inside_it(
        (text, ..) in trees(),
        at in 0..60usize,
        cut in 0..3usize,
        junk in "[-+*/^(),.eE_0-9np ²₂×−é\\n]{0,4}|\\PC{0,2}",
    ) {
        let at = at.min(text.len());
        let text = format!("{}{junk}{}", &text[..at], &text[(at + cut).min(text.len())..]);
        match value(&text) {
            Ok(value) => prop_assert!(value.is_finite()),
            Err(fault) => {
                prop_assert!(text.get(fault.span.clone()).is_some());
                let shown = fault.in_formula(&text).at("here".to_owned()).to_string();
                prop_assert!(shown.contains("here"));
            }
        }
    }
}
