use proofrun_wire::{Standing, Terms};
use serde_json::json;

use super::*;

const PASSED: Standing =
    Standing { goes_on: false, is_landing: false, has_passed: true, may_ship: true, shipped: None };
const WORKING: Standing = Standing { goes_on: true, has_passed: false, may_ship: false, ..PASSED };
const LANDED: Standing = Standing { shipped: Some(Ship::Merge), ..PASSED };

fn submitted(key: &str, after: &[&str], ship: Option<Ship>) -> Course {
    let mut course = Course::new(Goal { key: key.into(), run: format!("run-{key}"), ..Goal::default() });
    let after = after.iter().map(|key| ((*key).into(), None)).collect();
    let terms = Some(Terms { brief: json!("text"), after, ..Terms::default() });
    course.ask(Ask { terms, ship: ship.map(|it| (it, Value::Null)), ..Ask::default() });
    course
}

fn begin(course: &mut Course) -> Order {
    let (task, has_turn) = course.next().unwrap();
    course.begin(task, has_turn)
}

fn save(course: &mut Course, leg: u32, commit: &str, standing: Standing) {
    course.report(leg, "w".into(), Some(Save { commit: commit.into(), standing, ..Save::default() }));
}

/// A whole leg that leaves the run so.
fn leg(course: &mut Course, standing: Standing) -> Order {
    let order = begin(course);
    save(course, order.leg, &format!("{}{}", order.goal.key, order.leg), standing);
    course.end(Some(Outcome::Done), 0);
    order
}

#[test]
fn a_leg_that_was_lost_is_not_heard_again() {
    let mut course = submitted("a", &[], None);
    let first = begin(&mut course);
    save(&mut course, first.leg, "early", WORKING);
    course.end(None, 0);
    save(&mut course, first.leg, "late", PASSED);
    let second = begin(&mut course);
    save(&mut course, first.leg, "later", PASSED);
    assert_eq!((second.save.as_deref(), course.status.save.as_deref()), (Some("early"), Some("early")));
    assert!(second.brief.is_null() && first.brief == "text");
}

#[test]
fn an_errand_is_taken_up_once_whenever_its_leg_is_lost() {
    let mut course = submitted("a", &[], None);
    leg(&mut course, Standing::default());
    course.ask(Ask { errand: Some(json!("approve")), ..Ask::default() });
    begin(&mut course);
    course.end(None, 0);
    let order = begin(&mut course);
    assert_eq!(order.task, Task::Errand(json!("approve")));
    save(&mut course, order.leg, "answered", WORKING);
    course.end(None, 0);
    assert_eq!(course.next(), Some((Task::GoOn, false)));
}

#[test]
fn a_landing_that_is_put_off_is_tried_again_only_when_asked() {
    let mut course = submitted("a", &[], Some(Ship::Merge));
    assert!(!leg(&mut course, PASSED).has_turn && leg(&mut course, PASSED).has_turn);
    assert_eq!(course.next(), None);
    course.ask(Ask::default());
    assert!(leg(&mut course, Standing { is_landing: true, ..WORKING }).has_turn);
    assert!(leg(&mut course, LANDED).has_turn);
    course.ask(Ask::default());
    assert_eq!(course.next(), None);
}

#[test]
fn work_that_is_kept_back_lands_only_when_that_is_asked_again() {
    let mut course = submitted("a", &[], Some(Ship::Merge));
    leg(&mut course, Standing::default());
    course.ask(Ask { errand: Some(json!("amend")), keeps_back: true, ..Ask::default() });
    leg(&mut course, PASSED);
    assert_eq!(course.next(), None);
}

#[test]
fn a_leg_is_recalled_for_a_new_text_or_budget_and_for_nothing_else() {
    let terms = |text: &str, budget: Option<&str>| Ask {
        terms: Some(Terms { brief: json!(text), budget: budget.map(String::from), ..Terms::default() }),
        ..Ask::default()
    };
    let mut course = submitted("a", &[], None);
    begin(&mut course);
    course.ask(terms("text", None));
    assert!(!course.is_called_off());
    course.ask(terms("new", None));
    assert!(course.is_called_off() && course.wants(1));
    course.end(None, 0);
    let order = begin(&mut course);
    assert!(order.brief == "new" && !order.is_troubled && course.status.news.is_empty() && !course.wants(1));

    save(&mut course, order.leg, "begun", WORKING);
    course.ask(terms("newer", None));
    assert!(!course.is_called_off());
    course.ask(terms("newer", Some("budget")));
    assert!(course.is_called_off());
}

#[test]
fn a_goal_starts_from_all_that_it_builds_on_and_lands_after_it() {
    let [mut a, mut b, mut c] =
        [("a", &[][..]), ("b", &["a"]), ("c", &["b"])].map(|it| submitted(it.0, it.1, None));
    assert_eq!(b.next(), None);
    leg(&mut a, PASSED);
    b.hear_of(a.as_parent());
    leg(&mut b, PASSED);
    c.hear_of(b.as_parent());
    let order = leg(&mut c, PASSED);
    assert_eq!(
        (order.after, Vec::from_iter(order.saves.into_values())),
        (vec!["run-b".into()], vec!["a1".into(), "b1".into()])
    );

    for course in [&mut a, &mut b] {
        course.ask(Ask { ship: Some((Ship::Merge, Value::Null)), ..Ask::default() });
    }
    assert_eq!(b.next(), None);
    leg(&mut a, LANDED);
    b.hear_of(a.as_parent());
    assert!(a.as_parent().saves.is_empty() && leg(&mut b, LANDED).has_turn);
}

#[test]
fn trouble_is_tried_again_for_a_while_and_then_goes_to_a_person() {
    let mut course = submitted("a", &[], None);
    let mut pauses = Vec::new();
    while course.next().is_some() {
        begin(&mut course);
        pauses.push(course.end(Some(Outcome::Trouble("no disk".into())), 0).as_secs());
    }
    assert_eq!(pauses, [1, 2, 4, 8, 16, 32, 64, 128]);
    assert!(matches!(&course.status.halt, Some(Halt::Trouble(why)) if why.ends_with("no disk")));
    course.ask(Ask::default());
    assert!(course.next().is_some());
}

#[test]
fn a_stop_outlasts_its_leg_and_a_larger_budget_outlasts_a_spent_one() {
    let mut course = submitted("a", &[], None);
    begin(&mut course);
    course.ask(Ask::default());
    course.end(Some(Outcome::Spent), 0);
    begin(&mut course);
    course.halt(Halt::Stopped);
    course.end(None, 0);
    assert_eq!((course.next(), course.status.halt), (None, Some(Halt::Stopped)));
}
