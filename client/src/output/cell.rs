//! One value in a table, with its forms for the terminal, CSV and JSON.

use std::borrow::Cow;

use serde_json::Value;

use super::{safe_line, safe_text};

/// A table cell. Make one with a constructor, or with `From` a string, an integer, a boolean or an
/// `Option` of one.
#[derive(Debug, Clone)]
pub struct Cell {
    value: Value,
    plain: String,
    shown: Option<String>,
}

impl Cell {
    fn new(value: impl Into<Value>, plain: String) -> Self {
        Self {
            value: value.into(),
            plain,
            shown: None,
        }
    }

    /// Rounded to `places` in a table and in CSV, exact in JSON. Empty unless it is finite.
    pub fn decimal(number: impl Into<Option<f64>>, places: usize) -> Self {
        let Some(number) = number.into().filter(|number| number.is_finite()) else {
            return Self::new(Value::Null, String::new());
        };
        let rounded = format!("{number:.places$}");
        let is_zero = !rounded.contains(|c| matches!(c, '1'..='9'));
        let plain = match rounded.strip_prefix('-') {
            Some(zero) if is_zero => zero.to_owned(),
            _ => rounded,
        };
        Self::new(number, plain)
    }

    /// A moment given in milliseconds since 1970, in UTC.
    pub fn moment(milliseconds: i64) -> Self {
        match jiff::Timestamp::from_millisecond(milliseconds) {
            Ok(at) => Self::from(at.to_string()).shown_as(at.strftime("%F %R UTC")),
            Err(_) => Self::from(None::<String>),
        }
    }

    /// A list in JSON, and its items separated by semicolons elsewhere.
    pub(crate) fn list(items: &[String]) -> Self {
        Self::new(items, items.join("; "))
    }

    /// Sets a different text for the aligned table. CSV and JSON keep the value.
    pub fn shown_as(mut self, text: impl ToString) -> Self {
        self.shown = Some(text.to_string());
        self
    }

    pub(super) fn is_number(&self) -> bool {
        self.value.is_number()
    }

    pub(super) fn text(&self) -> Cow<'_, str> {
        safe_line(self.shown.as_ref().unwrap_or(&self.plain))
    }

    /// The CSV field. Text that a spreadsheet would run as a formula gets an apostrophe in front.
    pub(crate) fn csv(&self) -> Cow<'_, str> {
        let field = safe_text(&self.plain);
        let is_formula =
            field.starts_with('\t') || field.trim_start().starts_with(['=', '+', '-', '@']);
        if is_formula && !self.is_number() {
            format!("'{field}").into()
        } else {
            field
        }
    }

    pub(crate) fn into_json(self) -> Value {
        self.value
    }
}

macro_rules! cell_from {
    ($($source:ty),*) => {$(
        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                let plain = value.to_string();
                Self::new(value, plain)
            }
        }
    )*};
}

cell_from!(&str, String, bool, i32, u32, u64, usize);

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(|| Self::new(Value::Null, String::new()), Into::into)
    }
}
