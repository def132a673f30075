//! Where the format is stricter than serde's defaults.

use super::{Name, Scope};
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer, de};
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Reads a map and refuses a repeated key, which serde would silently overwrite.
pub(super) fn declarations<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    source: D,
) -> Result<BTreeMap<Name, T>, D::Error> {
    struct Unique<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Unique<T> {
        type Value = BTreeMap<Name, T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object from names to declarations")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut declared = BTreeMap::new();
            while let Some(name) = entries.next_key::<Name>()? {
                if declared.contains_key(&name) {
                    return Err(de::Error::custom(format_args!("`{name}` is declared twice")));
                }
                declared.insert(name, entries.next_value()?);
            }
            Ok(declared)
        }
    }

    source.deserialize_map(Unique(PhantomData))
}

/// [`declarations`], each of which is an [`object`].
pub(super) fn scopes<'de, D: Deserializer<'de>>(
    source: D,
) -> Result<BTreeMap<Name, Scope>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Object(#[serde(deserialize_with = "object")] Scope);

    Ok(declarations(source)?.into_iter().map(|(name, Object(scope))| (name, scope)).collect())
}

/// Reads a struct from an object alone. Serde would also take a list of its fields, and so read
/// `{"launch": ["yield"]}` as an empty job whose name is `yield`.
pub(super) fn object<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    source: D,
) -> Result<T, D::Error> {
    struct Fields<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Fields<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object with named fields")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
            T::deserialize(MapAccessDeserializer::new(fields))
        }
    }

    source.deserialize_map(Fields(PhantomData))
}
