//! Every keyword that bears on validity, declared once.
//!
//! The keywords of each class of value are an enum. The code that compiles them, checks them and words their failures
//! matches on that enum with no default arm, so a new keyword does not compile until it has all three. A fast path
//! lists the keywords that it handles, and leaves a clause with any other to the general way.

use std::marker::PhantomData;
use std::num::NonZero;
use std::ops::RangeInclusive;

use referencing::{Draft, Vocabulary};

use super::ids::NodeId;

macro_rules! keywords {
    ($($(#[$doc:meta])* $group:ident { $($variant:ident: $name:literal, $first:ident..=$last:ident, $vocabulary:ident;)+ })+) => {
        $(
            $(#[$doc])*
            #[derive(Debug, Clone, Copy, PartialEq, Eq)]
            pub(crate) enum $group { $($variant),+ }

            impl Keyword for $group {
                const ALL: &[Self] = &[$(Self::$variant),+];

                fn name(self) -> &'static str {
                    match self { $(Self::$variant => $name),+ }
                }

                #[inline(always)]
                fn bit(self) -> u64 {
                    1 << match self { $(Self::$variant => Ordinal::$variant as u32),+ }
                }
            }
        )+

        /// Numbers the keywords of all groups.
        enum Ordinal { $($($variant),+),+ }

        /// The name and bit of a keyword, the drafts that have it, and its vocabulary.
        pub(super) fn declaration(key: &str) -> Option<(&'static str, u64, RangeInclusive<Draft>, Vocabulary)> {
            match key {
                $($($name => Some(($name, $group::$variant.bit(), Draft::$first..=Draft::$last, Vocabulary::$vocabulary)),)+)+
                _ => None,
            }
        }
    };
}

// Within a group, keywords are read and checked in this order.
keywords! {
    /// The keywords for values of any class.
    AnyKeyword {
        AllOf: "allOf", Draft4..=Draft202012, Applicator;
        Ref: "$ref", Draft4..=Draft202012, Core;
        DynamicRef: "$dynamicRef", Draft202012..=Draft202012, Core;
        RecursiveRef: "$recursiveRef", Draft201909..=Draft201909, Core;
        AnyOf: "anyOf", Draft4..=Draft202012, Applicator;
        OneOf: "oneOf", Draft4..=Draft202012, Applicator;
        Not: "not", Draft4..=Draft202012, Applicator;
        If: "if", Draft7..=Draft202012, Applicator;
        Then: "then", Draft7..=Draft202012, Applicator;
        Else: "else", Draft7..=Draft202012, Applicator;
        DependentSchemas: "dependentSchemas", Draft201909..=Draft202012, Applicator;
        Type: "type", Draft4..=Draft202012, Validation;
        Enum: "enum", Draft4..=Draft202012, Validation;
        Const: "const", Draft6..=Draft202012, Validation;
        Nullable: "nullable", Draft4..=Draft202012, Core;
        Default: "default", Draft4..=Draft202012, Core;
    }
    NumberKeyword {
        Minimum: "minimum", Draft4..=Draft202012, Validation;
        ExclusiveMinimum: "exclusiveMinimum", Draft4..=Draft202012, Validation;
        Maximum: "maximum", Draft4..=Draft202012, Validation;
        ExclusiveMaximum: "exclusiveMaximum", Draft4..=Draft202012, Validation;
        MultipleOf: "multipleOf", Draft4..=Draft202012, Validation;
    }
    StringKeyword {
        MaxLength: "maxLength", Draft4..=Draft202012, Validation;
        MinLength: "minLength", Draft4..=Draft202012, Validation;
        Pattern: "pattern", Draft4..=Draft202012, Validation;
        Format: "format", Draft4..=Draft202012, Core;
        ContentMediaType: "contentMediaType", Draft7..=Draft7, Core;
        ContentEncoding: "contentEncoding", Draft7..=Draft7, Core;
    }
    ArrayKeyword {
        PrefixItems: "prefixItems", Draft202012..=Draft202012, Applicator;
        Items: "items", Draft4..=Draft202012, Applicator;
        AdditionalItems: "additionalItems", Draft4..=Draft202012, Applicator;
        MinItems: "minItems", Draft4..=Draft202012, Validation;
        MaxItems: "maxItems", Draft4..=Draft202012, Validation;
        UniqueItems: "uniqueItems", Draft4..=Draft202012, Validation;
        Contains: "contains", Draft6..=Draft202012, Applicator;
        MinContains: "minContains", Draft201909..=Draft202012, Validation;
        MaxContains: "maxContains", Draft201909..=Draft202012, Validation;
        UnevaluatedItems: "unevaluatedItems", Draft201909..=Draft202012, Applicator;
    }
    ObjectKeyword {
        Required: "required", Draft4..=Draft202012, Validation;
        Properties: "properties", Draft4..=Draft202012, Applicator;
        MinProperties: "minProperties", Draft4..=Draft202012, Validation;
        MaxProperties: "maxProperties", Draft4..=Draft202012, Validation;
        Dependencies: "dependencies", Draft4..=Draft202012, Applicator;
        DependentRequired: "dependentRequired", Draft201909..=Draft202012, Validation;
        PatternProperties: "patternProperties", Draft4..=Draft202012, Applicator;
        AdditionalProperties: "additionalProperties", Draft4..=Draft202012, Applicator;
        PropertyNames: "propertyNames", Draft6..=Draft202012, Applicator;
        UnevaluatedProperties: "unevaluatedProperties", Draft201909..=Draft202012, Applicator;
    }
}

pub(crate) trait Keyword: Copy + 'static {
    const ALL: &[Self];
    fn name(self) -> &'static str;
    /// Its bit in a set. Those of one group are consecutive.
    fn bit(self) -> u64;
}

/// The keywords that a clause has.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Keywords<K>(u64, PhantomData<K>);

impl<K: Keyword> Keywords<K> {
    #[inline(always)]
    pub(super) fn of(keywords: &[K]) -> Self {
        Self(keywords.iter().fold(0, |bits, keyword| bits | keyword.bit()), PhantomData)
    }

    /// Those of this group among some bits.
    pub(super) fn among(bits: u64) -> Self {
        Self(bits & Self::of(K::ALL).0, PhantomData)
    }

    pub(super) fn with(self, keyword: K) -> Self {
        Self(self.0 | keyword.bit(), PhantomData)
    }

    /// Whether there is none but these.
    #[inline(always)]
    pub(crate) fn are_among(self, handled: &[K]) -> bool {
        self.0 & !Self::of(handled).0 == 0
    }
}

impl<K: Keyword> Iterator for Keywords<K> {
    type Item = K;

    #[inline(always)]
    fn next(&mut self) -> Option<K> {
        let position = NonZero::new(self.0)?.trailing_zeros() - K::ALL[0].bit().trailing_zeros();
        self.0 &= self.0 - 1;
        K::ALL.get(position as usize).copied()
    }
}

/// Why a value fails a clause.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Failure {
    /// `type`, `enum` or `const`.
    Unlisted,
    Number(NumberKeyword),
    String(StringKeyword),
    Array(ArrayKeyword),
    Object(ObjectKeyword),
    /// It has a key or an item whose subschema is `false`.
    Unwanted(NodeId),
    /// A member or an item fails its subschema.
    Child,
}
