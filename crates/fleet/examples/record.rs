//! `record HOST:PORT NAME` keeps the history of every workflow on a test's server for the replay test.
//!
//! They are kept as protobuf, which every later SDK reads. The SDK's own JSON is of one version.

use std::error::Error;

use futures::TryStreamExt;
use prost::Message;
use temporalio_client::envconfig::ClientConfigProfile;
use temporalio_client::{Client, ClientOptions, Connection, WorkflowExecutionInfo};
use temporalio_common::protos::temporal::api::history::v1::History;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, address, name] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give HOST:PORT and a name".into());
    };
    let connection =
        Connection::connect(ClientConfigProfile::builder().address(address.clone()).build().try_into()?)
            .await?;
    let client = Client::new(connection, ClientOptions::new("default").build())?;
    let found: Vec<_> = client.list_workflows("", Default::default()).try_collect().await?;
    for (number, workflow) in found.iter().enumerate() {
        let named = WorkflowExecutionInfo::builder()
            .namespace("default")
            .workflow_id(workflow.id())
            .run_id(workflow.run_id());
        let events = named
            .build()
            .bind_untyped(client.clone())
            .fetch_history(Default::default())
            .into_events()
            .await?;
        let file = format!(
            "{}/histories/{name}-{}-{number}.pb",
            env!("CARGO_MANIFEST_DIR"),
            workflow.workflow_type()
        );
        std::fs::write(file, History { events }.encode_to_vec())?;
    }
    Ok(())
}
