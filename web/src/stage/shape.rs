//! Rectangles, and the four sizes that a pod is drawn at. Lengths are in em.

use setpoint_viewmodel::view::{Density, PodView};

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
    Card,
    Tile,
    Dot,
}

impl Shape {
    pub fn choose<'a>(
        density: Density,
        mut pods: impl Iterator<Item = &'a PodView>,
        width: f64,
    ) -> Shape {
        match density {
            Density::Cards if pods.all(|pod| row_width(pod) <= width) => Shape::Row,
            Density::Cards => Shape::Card,
            Density::Tiles => Shape::Tile,
            Density::Dots => Shape::Dot,
        }
    }

    pub fn class(self) -> &'static str {
        match self {
            Shape::Row => "as-row",
            Shape::Card => "as-card",
            Shape::Tile => "as-tile",
            Shape::Dot => "as-dot",
        }
    }

    /// Whether there is room for buttons, and for a wire of its own.
    pub fn is_full(self) -> bool {
        matches!(self, Shape::Row | Shape::Card)
    }

    /// Returns the rectangle of slot `index` in a grid that starts at the corner of `area`.
    pub fn slot(self, index: usize, area: Rect) -> Rect {
        let (min_width, height, gap) = match self {
            Shape::Row => (area.width, 4.5, 0.5),
            Shape::Card => (area.width, 5.9, 0.5),
            Shape::Tile => (7.2, 3.0, 0.35),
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
fn row_width(pod: &PodView) -> f64 {
    let chips =
        pod.own_labels().map(|label| (label.key.len() + label.value.len()) as f64 * 0.48 + 1.6);
    let badges: usize = pod.badges.iter().map(|badge| badge.text.len() + 3).sum();
    f64::max(chips.sum::<f64>() + 21.5, (pod.name.len() + badges) as f64 * 0.52 + 19.0)
}
