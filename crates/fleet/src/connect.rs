//! Reaching the server. Temporal's own variables and profiles give the namespace, TLS and API key.

use std::error::Error;
use std::time::Duration;

use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, WorkflowCountOptions};
use temporalio_common::envconfig::load_client_config_profile;

const PATIENCE: Duration = Duration::from_secs(5);

/// The innermost cause, which is the one in plain words.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    let last = std::iter::successors(Some(error), |it| (*it).source()).last().unwrap_or(error);
    match last.downcast_ref::<temporalio_client::tonic::Status>() {
        Some(status) if status.message().contains("tonic::") => "no reply".into(),
        Some(status) => status.message().to_owned(),
        None => last.to_string(),
    }
}

/// A client whose namespace has answered.
pub async fn connect(address: &str) -> Result<Client, String> {
    let unread = |error| format!("cannot read Temporal's settings: {error}; see the TEMPORAL_ variables");
    let mut profile = load_client_config_profile(Default::default(), None).map_err(unread)?;
    profile.address = Some(address.to_owned());
    let namespace = profile.namespace.clone().unwrap_or_else(|| "default".into());
    let options = ConnectionOptions::try_from(profile).map_err(unread)?;

    let connection = match tokio::time::timeout(PATIENCE, Connection::connect(options)).await {
        Ok(connected) => connected.map_err(|error| cause(&error)),
        Err(_) => Err("no reply".into()),
    };
    let connection = connection.map_err(|why| {
        format!(
            "no Temporal server answers at {address} ({why}); check the address and TEMPORAL_TLS, or start one \
             with `temporal server start-dev`"
        )
    })?;
    let client = Client::new(connection, ClientOptions::new(&namespace).build()).map_err(|it| cause(&it))?;
    let asked = client.count_workflows("WorkflowId = 'proofrun'", WorkflowCountOptions::default()).await;
    asked.map_err(|error| {
        format!(
            "Temporal at {address} refuses the namespace `{namespace}` ({}); check TEMPORAL_NAMESPACE and \
             TEMPORAL_API_KEY",
            cause(&error)
        )
    })?;
    Ok(client)
}
