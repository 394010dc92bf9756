//! Amounts of a resource: `250m`, `1.5Gi`, `1e3`. Models apimachinery's `resource.Quantity`.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Sub};

use crate::{Value, json};

const BAD_FORMAT: &str =
    "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
const BAD_SUFFIX: &str = "unable to parse quantity's suffix";
const TOO_LARGE: &str = "quantities this large are not simulated";

const NANO: i128 = 1_000_000_000;
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An exact amount that remembers its notation. Comparisons look at the amount alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

impl Quantity {
    pub fn parse(text: &str) -> Result<Quantity, String> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let power = suffix.trim_start_matches(|ch| "eEinumkKMGTP".contains(ch));
        let (_, excess) = split_digits(power.strip_prefix(['+', '-']).unwrap_or(power));
        if text.is_empty() || !excess.is_empty() {
            return Err(BAD_FORMAT.into());
        }
        let (notation, factor, exponent) = read_suffix(suffix).ok_or(BAD_SUFFIX)?;
        let mut nanos = to_nanos(whole, fraction, factor, exponent).ok_or(TOO_LARGE)?;
        if notation == Notation::Binary {
            nanos = nanos.min(i128::from(i64::MAX) * NANO);
        }
        Ok(Quantity { nanos: if text.starts_with('-') { -nanos } else { nanos }, notation })
    }

    /// Reads a field, which may hold a string or a bare number.
    pub fn of(field: &Value) -> Option<Quantity> {
        match field {
            Value::Text(text) => Quantity::parse(text.trim()).ok(),
            Value::Int(_) | Value::Float(_) => Quantity::parse(&json::compact(field)).ok(),
            _ => None,
        }
    }

    /// Returns the amount in thousandths, rounded away from zero.
    pub fn millis(self) -> i64 {
        self.in_units_of(1_000_000)
    }

    /// Returns the amount in whole units, such as bytes, rounded away from zero.
    pub fn units(self) -> i64 {
        self.in_units_of(NANO)
    }

    /// Divides this amount by `other`.
    pub fn ratio_to(self, other: Quantity) -> f64 {
        self.nanos as f64 / other.nanos as f64
    }

    fn in_units_of(self, nanos: i128) -> i64 {
        let rounded = self.nanos / nanos + (self.nanos % nanos).signum();
        rounded.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Returns the suffix's notation, and its value as a factor and a power of ten.
fn read_suffix(suffix: &str) -> Option<(Notation, i128, i64)> {
    if let Some(step) = DECIMAL_SUFFIXES.iter().position(|known| *known == suffix) {
        return Some((Notation::Decimal, 1, 3 * step as i64 - 9));
    }
    if let Some(step) = BINARY_SUFFIXES.iter().position(|known| *known == suffix) {
        return Some((Notation::Binary, 1 << (10 * step), 0));
    }
    let exponent: i32 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
    Some((Notation::Exponent, 1, exponent.into()))
}

/// Computes `whole.fraction × factor × 10^exponent` in billionths, rounded up.
fn to_nanos(whole: &str, fraction: &str, factor: i128, exponent: i64) -> Option<i128> {
    // Digits after the 18th affect only the rounding, and would overflow.
    let fraction = fraction.trim_end_matches('0');
    let kept = &fraction[..fraction.len().min(18)];
    let digits: i128 = format!("0{whole}{kept}").parse().ok()?;
    let scaled = digits.checked_add((kept != fraction).into())?.checked_mul(factor)?;
    let shift = exponent + 9 - kept.len() as i64;
    match 10_i128.checked_pow(shift.unsigned_abs() as u32) {
        Some(power) if shift >= 0 => scaled.checked_mul(power),
        Some(power) => Some(scaled / power + (scaled % power).signum()),
        None => (shift < 0 || scaled == 0).then_some(scaled.signum()),
    }
}

/// Divides by `base` for as long as that is exact, at most `limit` times.
fn reduce(mut amount: i128, base: i128, limit: usize) -> (i128, usize) {
    let mut steps = 0;
    while amount % base == 0 && steps < limit {
        amount /= base;
        steps += 1;
    }
    (amount, steps)
}

/// The canonical form: a whole number with the largest suffix that loses nothing.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Quantity { nanos, notation } = *self;
        if nanos == 0 {
            return f.write_str("0");
        }
        if notation == Notation::Binary && nanos % NANO == 0 && (nanos / NANO).abs() >= 1024 {
            let (amount, steps) = reduce(nanos / NANO, 1024, BINARY_SUFFIXES.len() - 1);
            return write!(f, "{amount}{}", BINARY_SUFFIXES[steps]);
        }
        let (amount, steps) = reduce(nanos, 1000, DECIMAL_SUFFIXES.len() - 1);
        match 3 * steps as i32 - 9 {
            power if notation == Notation::Exponent && power != 0 => write!(f, "{amount}e{power}"),
            _ => write!(f, "{amount}{}", DECIMAL_SUFFIXES[steps]),
        }
    }
}

/// The sum keeps the notation of its first term that is not zero.
impl Add for Quantity {
    type Output = Quantity;

    fn add(self, other: Quantity) -> Quantity {
        let notation = if self.nanos == 0 { other.notation } else { self.notation };
        Quantity { nanos: self.nanos.saturating_add(other.nanos), notation }
    }
}

impl Sub for Quantity {
    type Output = Quantity;

    fn sub(self, other: Quantity) -> Quantity {
        self.add(Quantity { nanos: other.nanos.saturating_neg(), ..other })
    }
}

impl From<i64> for Quantity {
    fn from(units: i64) -> Quantity {
        Quantity { nanos: i128::from(units) * NANO, notation: Notation::Decimal }
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Quantity) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Quantity) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Quantity) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantity(text: &str) -> Quantity {
        Quantity::parse(text).unwrap()
    }

    #[test]
    fn quantities_print_in_canonical_form() {
        let cases = "0.5=500m 1000m=1 1.5Gi=1536Mi 1024Mi=1Gi 0.5Ki=512 2000=2k 1e3=1e3 12e5=1200e3 \
                     0Gi=0 -1.5=-1500m 0.1Mi=104857600m 1e-99=1e-9 16Ei=9223372036854775807";
        for (written, canonical) in cases.split(' ').filter_map(|case| case.split_once('=')) {
            assert_eq!(quantity(written).to_string(), canonical);
        }
    }

    #[test]
    fn amounts_compare_and_add_across_notations() {
        assert_eq!(quantity("1Ki"), quantity("1024"));
        assert!(quantity("1G") < quantity("1Gi"));
        assert_eq!((Quantity::default() + quantity("1Gi") + quantity("1Mi")).to_string(), "1025Mi");
    }

    #[test]
    fn millis_round_up_and_saturate() {
        assert_eq!((quantity("1100u").millis(), quantity("1E").millis()), (2, i64::MAX));
        assert_eq!(Quantity::of(&Value::Float(0.25)).unwrap().millis(), 250);
    }

    #[test]
    fn each_error_has_its_own_message() {
        for (text, message) in [("", BAD_FORMAT), ("1GB", BAD_FORMAT), ("1 Gi", BAD_FORMAT)] {
            assert_eq!(Quantity::parse(text).unwrap_err(), message);
        }
        assert_eq!(Quantity::parse("1K").unwrap_err(), BAD_SUFFIX);
        assert_eq!(Quantity::parse("1e2147483647").unwrap_err(), TOO_LARGE);
    }
}
