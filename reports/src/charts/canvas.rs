//! The surface, the greys and the text that all charts share.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthChar;

use crate::words::printable;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

pub const WIDTH: i32 = 480;

// The page's style sheet finds these by value, and swaps them in dark mode.
pub const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
pub const MUTED: RGBColor = RGBColor(0x59, 0x63, 0x6E);
pub const RULE: RGBColor = RGBColor(0xDF, 0xE3, 0xE8);
pub const PAPER: RGBColor = WHITE;

const FONT_SIZE: f64 = 12.0;

pub fn render(height: i32, draw: impl FnOnce(&Area) -> Drawn) -> String {
    let mut svg = String::new();
    {
        let area =
            SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32)).into_drawing_area();
        draw(&area).and_then(|()| area.present()).expect("a string takes every write");
    }
    // Defaults repeated on every element are a third of a page's size. Text cannot contain these,
    // because its quotes are escaped.
    let font = format!(r#" font-family="sans-serif" font-size="{FONT_SIZE}""#);
    [font.as_str(), r#" opacity="1""#, r#" stroke-width="1""#, r#" text-anchor="start""#, "\n"]
        .iter()
        .fold(svg, |svg, default| svg.replace(default, ""))
        .replacen("<svg", &format!("<svg{font}"), 1)
}

pub fn font(colour: &'static RGBColor) -> TextStyle<'static> {
    // plotters divides the size by 1.24.
    ("sans-serif", FONT_SIZE * 1.24).into_font().color(colour)
}

/// A generous width, since the reader's font is unknown. It fits DejaVu Sans, the widest in use.
pub fn text_width(text: &str) -> i32 {
    let ems = |c| match c {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | ' ' | '\'' => 0.33,
        'f' | 'r' | 't' | '-' | '/' | '(' | ')' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' => 1.0,
        'a'..='z' | '0'..='9' | 'µ' | '_' => 0.64,
        _ => 0.84 * c.width().unwrap_or(1) as f64,
    };
    (text.chars().map(ems).sum::<f64>() * FONT_SIZE).ceil() as i32
}

/// `text` broken between words into lines of at most `room`.
pub fn wrap(text: &str, room: i32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if text_width(&format!("{line} {word}")) <= room => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// One line of text, centred vertically on its position.
pub struct Label {
    text: String,
    colour: &'static RGBColor,
    bold: bool,
    anchor: HPos,
}

impl Label {
    pub fn new(text: &str) -> Self {
        // No chart has room for more characters than pixels.
        let text = printable(text).chars().take(WIDTH as usize).collect();
        Self { text, colour: &INK, bold: false, anchor: HPos::Left }
    }

    pub fn muted(self) -> Self {
        Self { colour: &MUTED, ..self }
    }

    pub fn bold(self) -> Self {
        self.bold_if(true)
    }

    pub fn bold_if(self, bold: bool) -> Self {
        Self { bold, ..self }
    }

    pub fn centred(self) -> Self {
        Self { anchor: HPos::Center, ..self }
    }

    pub fn right(self) -> Self {
        Self { anchor: HPos::Right, ..self }
    }

    pub fn width(&self) -> i32 {
        text_width(&self.text) * if self.bold { 115 } else { 100 } / 100
    }

    /// Cut short, with an ellipsis, if it is wider than `room`.
    pub fn within(self, room: i32) -> Self {
        if self.width() <= room {
            return self;
        }
        let cut = |end: usize| Self { text: format!("{}…", &self.text[..end]), ..self };
        let ends: Vec<_> = self.text.char_indices().skip(1).map(|(end, _)| end).collect();
        match ends[..ends.partition_point(|end| cut(*end).width() <= room)] {
            [.., end] => cut(end),
            [] => Self { text: String::new(), ..self },
        }
    }

    pub fn draw(&self, area: &Area, at: (i32, i32)) -> Drawn {
        let mut style = font(self.colour).pos(Pos::new(self.anchor, VPos::Center));
        if self.bold {
            style.font = style.font.style(FontStyle::Bold);
        }
        area.draw_text(&self.text, &style, at)
    }
}

pub fn line(area: &Area, from: (i32, i32), to: (i32, i32), style: impl Into<ShapeStyle>) -> Drawn {
    area.draw(&PathElement::new(vec![from, to], style))
}

/// Draws the `index`th of four shapes: a disc, a ring, a diamond and a hollow square.
pub fn marker(area: &Area, index: usize, (x, y): (i32, i32), colour: RGBColor) -> Drawn {
    let outline = colour.stroke_width(2);
    match index % 4 {
        0 => area.draw(&Circle::new((x, y), 4, colour.filled())),
        1 => {
            area.draw(&Circle::new((x, y), 4, PAPER.filled()))?;
            area.draw(&Circle::new((x, y), 4, outline))
        }
        2 => area.draw(&Polygon::new(
            vec![(x - 5, y), (x, y - 5), (x + 5, y), (x, y + 5)],
            colour.filled(),
        )),
        _ => area.draw(&Rectangle::new([(x - 4, y - 4), (x + 4, y + 4)], outline)),
    }
}
