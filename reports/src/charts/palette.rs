//! One colour for each contender: cool for stackless, warm for stackful, faded for peers.

use std::collections::HashMap;
use std::fmt;

use plotters::style::{Color, HSLColor, RGBColor};

use crate::analysis::Conclusion;
use crate::{Contender, Design};

// From Okabe and Ito's set, which stays distinct under the common kinds of colour blindness.
const COOL: [RGBColor; 3] =
    [RGBColor(0x00, 0x72, 0xB2), RGBColor(0x56, 0xB4, 0xE9), RGBColor(0x00, 0x9E, 0x73)];
const WARM: [RGBColor; 3] =
    [RGBColor(0xD5, 0x5E, 0x00), RGBColor(0xE6, 0x9F, 0x00), RGBColor(0xCC, 0x79, 0xA7)];

/// It displays as CSS.
#[derive(Clone, Copy, PartialEq)]
pub struct Colour(pub(super) RGBColor);

impl Colour {
    pub const TIE: Self = Self(RGBColor(0x9A, 0xA1, 0xA9));
    pub const INCONCLUSIVE: Self = Self(RGBColor(0xD0, 0xD4, 0xD9));
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RGBColor(red, green, blue) = self.0;
        write!(f, "#{red:02X}{green:02X}{blue:02X}")
    }
}

pub struct Palette<'a>(HashMap<&'a str, Colour>);

impl<'a> Palette<'a> {
    pub fn new(contenders: impl IntoIterator<Item = &'a Contender>) -> Self {
        let (mut colours, mut taken) = (HashMap::new(), HashMap::new());
        for contender in contenders {
            colours.entry(contender.name.as_str()).or_insert_with(|| {
                let kind = (contender.design, contender.is_backend());
                let index = *taken.entry(kind).and_modify(|index| *index += 1).or_insert(0);
                Colour(pick(contender, index))
            });
        }
        Self(colours)
    }

    pub fn of(&self, contender: &Contender) -> Colour {
        self.0.get(contender.name.as_str()).copied().unwrap_or(Colour::TIE)
    }

    /// The winner's colour, or a grey.
    pub fn of_conclusion(&self, conclusion: Conclusion) -> Colour {
        match conclusion {
            Conclusion::Win(winner) => self.of(winner),
            Conclusion::Tie => Colour::TIE,
            Conclusion::Inconclusive => Colour::INCONCLUSIVE,
        }
    }
}

/// The colour of the `index`th backend, or peer, of its design.
fn pick(contender: &Contender, index: usize) -> RGBColor {
    let (vivid, first_hue, saturation): (&[_], _, _) = match contender.design {
        Design::Stackless => (&COOL, 0.45, 0.24),
        Design::Stackful => (&WARM, 0.92, 0.26),
        Design::Baseline => (&[], 0.0, 0.0),
    };
    if let Some(colour) = vivid.get(index).filter(|_| contender.is_backend()) {
        return *colour;
    }
    // Irrational steps never repeat, and keep neighbours apart.
    let spread = |step: f64| (index as f64 * step).fract();
    let hue =
        first_hue + 0.26 * spread(0.618_034) + if contender.is_backend() { 0.03 } else { 0.0 };
    let (red, green, blue) =
        HSLColor(hue.fract(), saturation, 0.48 + 0.16 * spread(0.414_214)).rgb();
    RGBColor(red, green, blue)
}
