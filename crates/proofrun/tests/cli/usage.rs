use crate::support::Sandbox;

#[test]
fn bad_usage_is_not_a_pause() {
    let sandbox = Sandbox::new();
    sandbox.run(&["--no-such-flag"]).exits(64).says("--no-such-flag");
    sandbox.run(&["--help"]).exits(0).says("Usage");
}
