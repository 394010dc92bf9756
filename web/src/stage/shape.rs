//! Rectangles, and the sizes that a pod is drawn at. Lengths are in em.

use setpoint_viewmodel::view::{Density, PodView};

/// The room at the left of a row, and of the buttons of a compact card.
const GLYPH_WIDTH: f64 = 4.4;
const COMPACT_GLYPH_WIDTH: f64 = 0.8;
/// The glyph, the end of a name, and a state.
const MIN_LINE_TEXT_WIDTH: f64 = 14.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn center(self) -> (f64, f64) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn contains(self, (x, y): (f64, f64)) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    /// The value of the CSS property `translate` that puts an element here.
    pub fn translate(self) -> String {
        format!("{} {}", em(self.x), em(self.y))
    }
}

pub fn em(length: f64) -> String {
    format!("{}em", number(length))
}

/// To two decimals, by hand: formatting floats would add 20 kB to the page.
pub fn number(value: f64) -> String {
    let hundredths = (value * 100.0).round() as i64;
    let sign = if hundredths < 0 { "-" } else { "" };
    format!("{sign}{}.{:02}", hundredths.abs() / 100, hundredths.abs() % 100)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape {
    /// A card of two lines, where the labels fit beside the buttons.
    #[default]
    Row,
    /// A card of three lines.
    Card,
    /// Two lines, where the buttons leave no room for the labels, which go beside the name.
    Compact,
    /// One line, with the buttons at its end.
    Line,
    Tile,
    Dot,
}

impl Shape {
    /// `limit` is the largest shape that the stage has the height for.
    pub fn choose<'a>(
        density: Density,
        mut pods: impl Iterator<Item = &'a PodView>,
        width: f64,
        buttons_width: f64,
        limit: Shape,
    ) -> Shape {
        let beside_buttons = width - buttons_width;
        match (density, limit) {
            (Density::Dots, _) => Shape::Dot,
            (Density::Tiles, _) | (_, Shape::Tile) => Shape::Tile,
            (_, Shape::Line) if beside_buttons >= MIN_LINE_TEXT_WIDTH => Shape::Line,
            _ if pods.all(|pod| row_width(pod, buttons_width) <= width) => Shape::Row,
            (_, Shape::Line | Shape::Row) if beside_buttons >= COMPACT_GLYPH_WIDTH => {
                Shape::Compact
            }
            _ if buttons_width == 0.0 => Shape::Compact,
            _ => Shape::Card,
        }
    }

    pub fn class(self) -> &'static str {
        match self {
            Shape::Row => "as-row",
            Shape::Card => "as-card",
            Shape::Compact => "as-compact",
            Shape::Line => "as-line",
            Shape::Tile => "as-tile",
            Shape::Dot => "as-dot",
        }
    }

    /// Whether there is room for buttons, and for a wire of its own.
    pub fn is_full(self) -> bool {
        !matches!(self, Shape::Tile | Shape::Dot)
    }

    /// Returns the rectangle of slot `index` in a grid that starts at the corner of `area`.
    pub fn slot(self, index: usize, area: Rect) -> Rect {
        let (min_width, height, gap) = match self {
            Shape::Row => (area.width, 4.3, 0.4),
            Shape::Compact => (area.width, 4.0, 0.4),
            Shape::Line => (area.width, 2.3, 0.3),
            Shape::Card => (area.width, 5.9, 0.5),
            Shape::Tile => (8.2, 3.0, 0.35),
            Shape::Dot => (1.75, 1.75, 0.25),
        };
        let columns = (((area.width + gap) / (min_width + gap)) as usize).max(1);
        let width = (area.width + gap) / columns as f64 - gap;
        let row = (index / columns) as f64;
        let column = (index % columns) as f64;
        Rect { x: area.x + column * (width + gap), y: area.y + row * (height + gap), width, height }
    }
}

/// About how wide a pod's two lines would be.
fn row_width(pod: &PodView, buttons_width: f64) -> f64 {
    let chips =
        pod.own_labels().map(|label| (label.key.len() + label.value.len()) as f64 * 0.48 + 1.6);
    let badges: usize = pod.badges.iter().map(|badge| badge.text.len() + 3).sum();
    let first_line = (pod.name.len() + badges) as f64 * 0.52 + 12.0;
    GLYPH_WIDTH + first_line.max(chips.sum::<f64>() + buttons_width)
}
