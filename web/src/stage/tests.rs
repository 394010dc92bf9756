//! The layout is plain arithmetic, so it is tested natively on real runs.

use setpoint::{OPENING_SCENE, Run};
use setpoint_viewmodel::commands;
use setpoint_viewmodel::view::View;

use super::layout::{Layout, Measurements};
use super::shape::{Rect, number};

/// A run, and its layout as a page would have kept it.
struct Scene {
    run: Run,
    layout: Layout,
}

impl Scene {
    fn new(width: f64) -> Scene {
        let mut scene = Scene { run: Run::new(1), layout: Layout { width, ..Layout::default() } };
        scene.play(OPENING_SCENE, None);
        scene
    }

    /// Runs a script and five more seconds, laying out after each tenth.
    fn play(&mut self, script: &str, pointed_at: Option<&str>) {
        assert!(self.run.execute(script).iter().all(|outcome| outcome.status == 0), "{script}");
        let measures = Measurements { width: self.layout.width, ..Measurements::default() };
        for _ in 0..50 {
            self.layout = Layout::new(&View::of(&self.run), &measures, &self.layout, pointed_at);
            self.run.advance(100);
        }
    }

    fn rect(&self, id: &str) -> Rect {
        self.layout.placement(id).unwrap().rect
    }
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

#[test]
fn pods_are_drawn_inside_exactly_the_fences_that_select_them() {
    let tangle = "kubectl run ab --image=nginx -l a=1,b=1\nkubectl run bc --image=nginx -l b=1,c=1\n\
        kubectl run ca --image=nginx -l c=1,a=1\nkubectl run loose --image=nginx\n\
        kubectl expose pod ab --port=80 --selector=a=1\nkubectl expose pod bc --port=80 --selector=b=1\n\
        kubectl expose pod ca --port=80 --selector=c=1";
    for width in [22.0, 51.0, 66.0, 120.0] {
        let mut scene = Scene::new(width);
        for script in
            [tangle, "kubectl scale rs web --replicas=12", "kubectl scale rs web --replicas=50"]
        {
            scene.play(script, None);
            for pod in View::of(&scene.run).pods {
                let mut drawn_in = scene.layout.fences_at(scene.rect(&pod.id).center());
                let mut selected_by = pod.fences;
                drawn_in.sort();
                selected_by.sort();
                assert_eq!(drawn_in, selected_by, "{} at {width}", pod.name);
            }
            for (index, placement) in scene.layout.placements.iter().enumerate() {
                assert!(
                    placement.rect.x >= 0.0 && placement.rect.right() <= width + 0.001,
                    "{placement:?}"
                );
                assert!(
                    scene.layout.placements[..index]
                        .iter()
                        .all(|other| !overlap(placement.rect, other.rect))
                );
            }
        }
    }
}

#[test]
fn the_pod_under_the_pointer_stays_put_until_the_pointer_leaves() {
    let mut scene = Scene::new(66.0);
    let pods = View::of(&scene.run).pods;
    let top = scene.rect(&pods[0].id);
    let pointed_at = pods[1].id.as_str();
    let before = scene.rect(pointed_at);
    scene.play(&commands::kill(&pods[0]), Some(pointed_at));
    assert_eq!(scene.rect(pointed_at), before);
    scene.play("echo", None);
    assert_eq!(scene.rect(pointed_at), top);
}

#[test]
fn a_stepper_stays_put_while_the_lane_above_it_grows() {
    let mut scene = Scene::new(66.0);
    scene.play("kubectl create deployment db --image=redis", None);
    let card = View::of(&scene.run).workloads[1].id.clone();
    let before = scene.rect(&card).translate();
    scene.play("kubectl scale rs web --replicas=6", Some(&card));
    assert_eq!(scene.rect(&card).translate(), before);
}

#[test]
fn numbers_are_written_to_two_decimals() {
    assert_eq!([1.0, -0.256, 12.05].map(number), ["1.00", "-0.26", "12.05"]);
}
