//! Workflows that are running must survive an upgrade, so every history that was ever recorded must replay.

use std::collections::BTreeSet;
use std::fs;

use prost::Message;
use temporalio_common::protos::temporal::api::history::v1::History;
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;
use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};

use super::budget::Budget;
use super::goal::Goal;
use super::line::Line;

#[tokio::test]
async fn every_recorded_history_replays() {
    let mut options = WorkflowReplayerOptions::new().build();
    options
        .register_workflow::<Goal>()
        .unwrap()
        .register_workflow::<Line>()
        .unwrap()
        .register_workflow::<Budget>()
        .unwrap();
    let mut kinds = BTreeSet::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/histories")).unwrap() {
        let (file, mut options) = (file.unwrap().path(), options.clone());
        let history = History::decode(&*fs::read(&file).unwrap()).unwrap();
        let Some(Attributes::WorkflowExecutionStartedEventAttributes(start)) =
            history.events[0].attributes.clone()
        else {
            panic!("{} has no start", file.display())
        };
        options.task_queue = start.task_queue.unwrap().name;
        kinds.insert(start.workflow_type.unwrap().name);
        let replayed = WorkflowReplayer::new(options).unwrap().replay_workflow(history.into()).await;
        assert!(replayed.is_ok(), "{}: {replayed:?}", file.display());
    }
    assert_eq!(Vec::from_iter(kinds), ["budget", "goal", "line"]);
}
