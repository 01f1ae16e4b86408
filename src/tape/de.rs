//! Deserializing straight from the tape.

use std::fmt;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use super::{Items, Members, Segment, View, push_token};
use crate::base::error::{Error, ErrorKind, Excerpt};
use crate::base::kind::Class;
use crate::base::num::Num;

impl<'a> View<'a> {
    /// Reads what is shown into a Rust type. Strings can be borrowed.
    ///
    /// An open value lacks members and its last string may be short, so read it into a struct of `Option`s. There an
    /// open value that does not fit its type yet, such as half the name of an enum's variant, is `None`.
    ///
    /// ```
    /// use json_sofar::{Parser, Schema};
    ///
    /// #[derive(serde::Deserialize)]
    /// struct Draft<'a> {
    ///     summary: Option<&'a str>,
    ///     score: Option<u8>,
    /// }
    ///
    /// let mut parser = Parser::new(&Schema::any());
    /// parser.push(r#"{"summary": "Clear, bu"#)?;
    /// let draft: Draft = parser.view().unwrap().deserialize()?;
    /// assert_eq!((draft.summary, draft.score), (Some("Clear, bu"), None));
    /// # Ok::<(), json_sofar::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::WrongType`], with the pointer of the value that does not fit.
    pub fn deserialize<T: Deserialize<'a>>(self) -> Result<T, Error> {
        // Each retry hides one more of the open values, from the innermost out.
        let mut hidden = None;
        loop {
            match T::deserialize(Reader { value: self, special: Special::Hidden(hidden) }) {
                Ok(value) => return Ok(value),
                Err(misfit) => match misfit.0.open.filter(|&node| node != self.node() && Some(node) != hidden) {
                    Some(node) => hidden = Some(node),
                    None => return Err(misfit.into()),
                },
            }
        }
    }

    /// As [`deserialize`](Self::deserialize), where the string `cut` within this value may not be whole. `None` unless
    /// `T` takes any string there: `"pass` may have become `"passable"`, and `"10.0.0.1` another address.
    ///
    /// `serde` buffers what it reads for a flattened or tagged type, and then does not say what the string is for. So
    /// we ask by trying a string that no closed set has.
    pub(crate) fn deserialize_with_cut<T: Deserialize<'a>>(self, cut: Self) -> Result<Option<T>, Error> {
        let read = |text| T::deserialize(Reader { value: self, special: Special::Cut(cut.text(), text) });
        let Err(refusal) = read("\u{FFFD} ...").map_err(Error::from) else { return Ok(Some(read(cut.text())?)) };
        // A fault that does not depend on the string is the one to report.
        if self.deserialize::<T>().is_err_and(|error| error == refusal) { Err(refusal) } else { Ok(None) }
    }
}

/// The one value that is not read as it stands.
#[derive(Clone, Copy)]
enum Special<'a> {
    /// The node of an open value to leave out, if there is one.
    Hidden(Option<usize>),
    /// The text of a cut string, known by its address, and the text to give for it.
    Cut(&'a str, &'a str),
}

impl Special<'_> {
    fn shows(self, value: View<'_>) -> bool {
        !matches!(self, Self::Hidden(Some(node)) if node == value.node())
    }
}

impl From<Misfit> for Error {
    fn from(Misfit(details): Misfit) -> Self {
        Self::new(ErrorKind::WrongType, details.message).with_pointer(details.pointer)
    }
}

#[derive(Debug)]
struct Misfit(Box<Details>);

#[derive(Debug)]
struct Details {
    message: String,
    pointer: String,
    /// The node of the value that does not fit, if it is an open one.
    open: Option<usize>,
}

impl Misfit {
    #[cold]
    fn within(mut self, segment: Segment<'_>, child: View<'_>) -> Self {
        if self.0.pointer.is_empty() && !child.is_finished() {
            self.0.open = Some(child.node());
        }
        let mut pointer = String::new();
        push_token(&mut pointer, segment);
        self.0.pointer.insert_str(0, &pointer);
        self
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Misfit {}

impl de::Error for Misfit {
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = Excerpt(&message.to_string(), 300).to_string();
        Self(Box::new(Details { message, pointer: String::new(), open: None }))
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    value: View<'a>,
    special: Special<'a>,
}

impl<'a> Reader<'a> {
    fn entries(self) -> Entries<'a> {
        Entries { members: self.value.members(), current: None, special: self.special }
    }

    /// The text to give for this string, if it is the cut one.
    fn cut_text(self) -> Option<&'a str> {
        let Special::Cut(cut, given) = self.special else { return None };
        std::ptr::eq(cut, self.value.text()).then_some(given)
    }

    /// Refuses the name of a variant that may not be whole.
    fn check_name(self) -> Result<(), Misfit> {
        let is_open = self.value.class() == Class::String && (!self.value.is_finished() || self.cut_text().is_some());
        if is_open { Err(de::Error::custom("the variant's name is unfinished")) } else { Ok(()) }
    }

    fn integer<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.value.integer() {
            Some(integer) => visit_integer(integer, visitor),
            None => self.deserialize_any(visitor),
        }
    }
}

fn visit_integer<'a, V: Visitor<'a>>(integer: i128, visitor: V) -> Result<V::Value, Misfit> {
    match (u64::try_from(integer), i64::try_from(integer)) {
        (Ok(unsigned), _) => visitor.visit_u64(unsigned),
        (_, Ok(signed)) => visitor.visit_i64(signed),
        _ => visitor.visit_i128(integer),
    }
}

/// Sends every `deserialize_*` for an integer type to the method `integer`.
macro_rules! integers {
    () => {
        integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
        integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);
    };
    ($($method:ident)+) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
            self.integer(visitor)
        }
    )+};
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.value.class() {
            Class::Null => visitor.visit_unit(),
            Class::False => visitor.visit_bool(false),
            Class::True => visitor.visit_bool(true),
            Class::Number => match self.value.num() {
                Some(Num::Integer(integer)) => visit_integer(integer, visitor),
                num => visitor.visit_f64(num.map_or(f64::NAN, Num::as_f64)),
            },
            Class::String => visitor.visit_borrowed_str(self.cut_text().unwrap_or(self.value.text())),
            Class::Array => {
                let mut elements = Elements { items: self.value.items(), index: 0, special: self.special };
                let value = visitor.visit_seq(&mut elements)?;
                match elements.items.next().filter(|item| self.special.shows(*item)) {
                    None => Ok(value),
                    Some(_) => Err(de::Error::invalid_length(self.value.len(), &"fewer items")),
                }
            }
            Class::Object => visitor.visit_map(self.entries()),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Misfit> {
        self.check_name()?;
        match self.value.class() {
            Class::String => visitor.visit_enum(BorrowedStrDeserializer::new(self.value.text())),
            Class::Object if self.value.len() == 1 => visitor.visit_enum(MapAccessDeserializer::new(self.entries())),
            _ => Err(de::Error::custom("expected a variant: a string, or an object with one member")),
        }
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.check_name()?;
        self.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_unit()
    }

    integers!();

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct
    }
}

struct Elements<'a> {
    items: Items<'a>,
    index: usize,
    special: Special<'a>,
}

impl<'a> de::SeqAccess<'a> for Elements<'a> {
    type Error = Misfit;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>, Misfit> {
        let Some(value) = self.items.next().filter(|item| self.special.shows(*item)) else { return Ok(None) };
        self.index += 1;
        let item = seed.deserialize(Reader { value, special: self.special });
        item.map(Some).map_err(|misfit| misfit.within(Segment::Index(self.index - 1), value))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

struct Entries<'a> {
    members: Members<'a>,
    current: Option<(&'a str, View<'a>)>,
    special: Special<'a>,
}

impl<'a> de::MapAccess<'a> for Entries<'a> {
    type Error = Misfit;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Misfit> {
        self.current = self.members.next().filter(|(_, value)| self.special.shows(*value));
        self.current.map(|(key, _)| seed.deserialize(Key(key))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Misfit> {
        let (key, value) =
            self.current.take().ok_or_else(|| <Misfit as de::Error>::custom("a value without its key"))?;
        seed.deserialize(Reader { value, special: self.special })
            .map_err(|misfit| misfit.within(Segment::Key(key), value))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.members.len())
    }
}

/// A key, which a map may want as an integer.
struct Key<'a>(&'a str);

impl<'a> Key<'a> {
    fn integer<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0.parse() {
            Ok(integer) => visit_integer(integer, visitor),
            Err(_) => self.deserialize_any(visitor),
        }
    }
}

impl<'a> Deserializer<'a> for Key<'a> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.0))
    }

    integers!();

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct identifier
        ignored_any
    }
}
