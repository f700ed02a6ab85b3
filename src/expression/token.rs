//! Cuts a formula into numbers, names and signs, typed plainly or pasted from a textbook.

use std::ops::Range;

use super::Fault;
use crate::error::quoted;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Token {
    Number(f64),
    Name,
    /// One of `+ - * / ^ ( ) ,` in its plain form.
    Sign(char),
    End,
}

pub(super) const NO_COMMA: &str =
    "a number takes no decimal comma or thousands separator: write 0.5, 1000000 or 1e6";

/// The tokens of `text` with their bytes. The last is `End`.
pub(super) fn tokens(text: &str) -> Result<Vec<(Token, Range<usize>)>, Fault> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let mut end = start + first.len_utf8();
        match first {
            '0'..='9' | '.' => {
                end = start + number_length(rest.as_bytes());
                tokens.push((Token::Number(number(text, start..end)?), start..end));
            }
            '²' | '³' => {
                let exponent = Token::Number(if first == '²' { 2.0 } else { 3.0 });
                tokens.extend([(Token::Sign('^'), start..end), (exponent, start..end)]);
            }
            '*' if rest.starts_with("**") => {
                end += 1;
                tokens.push((Token::Sign('^'), start..end));
            }
            _ if first.is_alphabetic() || first == '_' => {
                let in_name = |c: char| c.is_alphabetic() || matches!(c, '0'..='9' | '_' | '₂');
                end = start + rest.find(|c| !in_name(c)).unwrap_or(rest.len());
                tokens.push((Token::Name, start..end));
            }
            _ if first.is_whitespace() => {}
            _ => tokens.push((Token::Sign(sign(first, start..end)?), start..end)),
        }
        start = end;
    }
    tokens.push((Token::End, start..start));
    Ok(tokens)
}

fn sign(typed: char, span: Range<usize>) -> Result<char, Fault> {
    let remedy = match typed {
        '+' | '-' | '*' | '/' | '^' | '(' | ')' | ',' => return Ok(typed),
        '−' | '–' => return Ok('-'),
        '×' | '·' | '⋅' => return Ok('*'),
        '÷' => return Ok('/'),
        '√' => "write sqrt(...)",
        '⌈' | '⌊' => "write ceil(...) or floor(...)",
        '[' | ']' | '{' | '}' => "use round brackets",
        '=' => "give only what stands to the right of the =",
        _ => "a formula has numbers, names, round brackets and + - * / ^",
    };
    let message = format!("{} has no meaning in a formula", quoted(&typed.to_string()));
    Err(Fault::new(span, message, remedy))
}

/// An `e` belongs to the number only if digits follow, since `e` may be a variable.
fn number_length(bytes: &[u8]) -> usize {
    let digits = |from: usize| {
        let in_number = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b'_');
        from + bytes[from..].iter().take_while(in_number).count()
    };
    let mantissa = digits(0);
    match bytes[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            digits(mantissa + 2)
        }
        _ => mantissa,
    }
}

fn number(text: &str, span: Range<usize>) -> Result<f64, Fault> {
    let typed = &text[span.clone()];
    // In max(n, 1,000) the comma would otherwise pass for one between arguments.
    let zero_led = matches!(typed.as_bytes(), [b'0', b'0'..=b'9', ..]);
    // So would that in max(n, 1,500), where the one between arguments has a space after it.
    let spaced = text[..span.start].strip_suffix(',').is_some_and(|before| {
        let rest = before.trim_end_matches(|c: char| c.is_ascii_digit());
        rest.len() < before.len()
            && (rest.ends_with(", ") || rest.ends_with('(') && text[span.end..].starts_with(", "))
    });
    if spaced || zero_led && text[..span.start].ends_with(',') {
        return Err(Fault::new(span.start - 1..span.end, "a comma inside a number", NO_COMMA));
    }
    match typed.replace('_', "").parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(_) => Err(Fault::new(span, "a number too large to hold", "the largest is about 1e308")),
        Err(_) => Err(Fault::new(span, format!("{} is no number", quoted(typed)), NO_COMMA)),
    }
}
