//! Has `cargo test` run the programs in the documents. Only a library can have doctests.
#![cfg(doctest)]

#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[doc = include_str!("../README.md")]
struct Readme;
