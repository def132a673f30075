//! What the backends whose sequences are written as plain code have in common.

use crate::Log;

/// `items` records `started`, yields 1, records `resumed`, yields 2 and 3, and holds `local` throughout.
pub fn runs_only_as_far_as_it_is_asked(log: &Log, mut items: impl Iterator<Item = u32>) {
    log.expect(&[]);
    assert_eq!(items.next(), Some(1));
    log.expect(&["started"]);
    assert_eq!([items.next(), items.next()], [Some(2), Some(3)]);
    log.expect(&["resumed"]);
    assert_eq!([items.next(), items.next()], [None; 2]);
    log.expect(&["drop local"]);
}
