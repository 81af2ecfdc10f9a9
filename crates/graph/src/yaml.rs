//! YAML or JSON as a tree in which every value knows its place.
//!
//! Scalars stay text until a key asks for a type, so `on`, `no` and `1.10` mean what they say.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use granit_parser::{Event, Marker, Parser, ScalarStyle};

use crate::Diagnostic;
use crate::diagnostic::Place;

const MOST_DEPTH: usize = 32;
/// The most that a graph may weigh once its aliases and fragments are expanded, in bytes of memory.
pub(crate) const MOST_WEIGHT: usize = 128 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub at: Place,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Null,
    Text(String),
    List(Vec<Value>),
    Map(Vec<Field>),
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub key: String,
    pub at: Place,
    pub value: Value,
}

impl Value {
    pub fn fields(&self) -> &[Field] {
        if let Data::Map(fields) = &self.data { fields } else { &[] }
    }

    pub fn items(&self) -> &[Value] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    /// A key's value. A key with no value counts as absent.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let field = self.fields().iter().find(|field| field.key == key)?;
        (!matches!(field.value.data, Data::Null)).then_some(&field.value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let Data::Map(fields) = &mut self.data else { return None };
        fields.iter_mut().find(|field| field.key == key).map(|field| &mut field.value)
    }

    pub fn set(&mut self, field: Field) {
        if let Data::Map(fields) = &mut self.data {
            fields.retain(|old| old.key != field.key);
            fields.push(field);
        }
    }

    /// Where `key` stands, or else where this value does.
    pub fn place_of(&self, key: &str) -> &Place {
        self.fields().iter().find(|field| field.key == key).map_or(&self.at, |field| &field.at)
    }

    /// Calls `visit` on every text at or below this value.
    pub fn each_text(&mut self, visit: &mut impl FnMut(&mut Value)) {
        match &mut self.data {
            Data::Null => {}
            Data::Text(_) => visit(self),
            Data::List(items) => items.iter_mut().for_each(|item| item.each_text(visit)),
            Data::Map(fields) => fields.iter_mut().for_each(|field| field.value.each_text(visit)),
        }
    }

    pub fn weight(&self) -> usize {
        size_of::<Field>()
            + self.text().map_or(0, str::len)
            + self.items().iter().map(Value::weight).sum::<usize>()
            + self.fields().iter().map(|field| field.key.len() + field.value.weight()).sum::<usize>()
    }

    fn depth(&self) -> usize {
        let below = self.items().iter().chain(self.fields().iter().map(|field| &field.value));
        1 + below.map(Value::depth).max().unwrap_or(0)
    }

    /// A JSON value, all of it placed at `at`.
    pub fn from_json(json: &serde_json::Value, at: &Place) -> Self {
        use serde_json::Value as Json;
        let field = |(key, value): (&String, _)| Field {
            key: key.clone(),
            at: at.clone(),
            value: Self::from_json(value, at),
        };
        let data = match json {
            Json::Null => Data::Null,
            Json::String(text) => Data::Text(text.clone()),
            Json::Array(items) => Data::List(items.iter().map(|item| Self::from_json(item, at)).collect()),
            Json::Object(fields) => Data::Map(fields.iter().map(field).collect()),
            other => Data::Text(other.to_string()),
        };
        Self { at: at.clone(), data }
    }
}

pub(crate) fn decode<'a>(file: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, Diagnostic> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged {
        let line = text.split('\u{fffd}').next().map_or(0, |before| before.matches('\n').count());
        return Err(Place { line: line as u32 + 1, ..Place::start_of(file) }
            .error("this is not UTF-8; save the file as UTF-8"));
    }
    Ok(text)
}

/// The file's one document. An empty file is `Null`.
pub(crate) fn parse(file: &str, bytes: &[u8]) -> Result<Value, Diagnostic> {
    let (start, text) = (Place::start_of(file), decode(file, bytes)?);
    let place = |marker: &Marker| Place {
        line: marker.line() as u32,
        column: marker.col() as u32 + 1,
        file: start.file.clone(),
    };
    let mut builder = Builder::default();
    for event in Parser::new_from_str(&text) {
        let (event, span) = event
            .map_err(|error| place(error.marker()).error(format!("not valid YAML: {}", error.info())))?;
        builder.feed(event, place(&span.start))?;
    }
    Ok(builder.root.unwrap_or(Value { at: start, data: Data::Null }))
}

#[derive(Default)]
struct Builder {
    /// The collections that are open, each with its place, its anchor and its values so far.
    open: Vec<(Place, usize, Vec<Value>)>,
    anchors: HashMap<usize, Value>,
    copied: usize,
    root: Option<Value>,
}

impl Builder {
    fn feed(&mut self, event: Event<'_>, at: Place) -> Result<(), Diagnostic> {
        let too_deep = |at: &Place| at.error(format!("nested more than {MOST_DEPTH} levels deep"));
        let (value, anchor) = match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let plain = matches!(style, ScalarStyle::Plain { .. });
                let null = plain && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                (
                    Value { at, data: if null { Data::Null } else { Data::Text(value.into_owned()) } },
                    anchor_id,
                )
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if self.open.len() == MOST_DEPTH {
                    return Err(too_deep(&at));
                }
                self.open.push((at, anchor_id, Vec::new()));
                return Ok(());
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some((at, anchor, values)) = self.open.pop() else { return Ok(()) };
                let is_map = matches!(event, Event::MappingEnd { .. });
                (
                    Value { at, data: if is_map { Data::Map(pair_up(values)?) } else { Data::List(values) } },
                    anchor,
                )
            }
            Event::Alias { anchor_id, .. } => {
                let value =
                    self.anchors.get(&anchor_id).ok_or_else(|| at.error("an alias inside its own anchor"))?;
                if self.open.len() + value.depth() > MOST_DEPTH {
                    return Err(too_deep(&at));
                }
                self.copied += value.weight();
                if self.copied > MOST_WEIGHT {
                    return Err(at.error("the aliases expand to more than 128 MiB"));
                }
                (value.clone(), 0)
            }
            _ => return Ok(()),
        };
        if anchor > 0 {
            self.anchors.insert(anchor, value.clone());
        }
        match (self.open.last_mut(), &self.root) {
            (Some((.., values)), _) => values.push(value),
            (None, _) if matches!(value.data, Data::Null) => {}
            (None, None) => self.root = Some(value),
            (None, Some(_)) => return Err(value.at.error("a second document; a file holds one graph")),
        }
        Ok(())
    }
}

/// A mapping's fields from its alternating keys and values, with `<<` merged in.
fn pair_up(values: Vec<Value>) -> Result<Vec<Field>, Diagnostic> {
    let mut fields = Vec::with_capacity(values.len() / 2);
    let (mut merged, mut seen) = (Vec::new(), HashSet::new());
    let mut values = values.into_iter();
    while let Some((Value { at, data }, value)) = values.next().zip(values.next()) {
        let Data::Text(key) = data else {
            return Err(at.error("a key must be text; a value that starts with `{{` needs quotes around it"));
        };
        if key == "<<" {
            let sources = std::iter::once(&value).chain(value.items());
            merged.extend(sources.flat_map(Value::fields).cloned());
        } else if seen.insert(key.clone()) {
            fields.push(Field { key, at, value });
        } else {
            return Err(at.error(format!("`{key}` is given twice")));
        }
    }
    fields.extend(merged.into_iter().filter(|field| seen.insert(field.key.clone())));
    Ok(fields)
}
