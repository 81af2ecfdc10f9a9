//! Rule `fallback-only`: tests pass through a new catch-all handler, and never through what it guards.

use proofrun_lang::mutation::Purpose;
use proofrun_receipt::trials::Found;
use proofrun_receipt::{Finding, Location, Rule};

use crate::reading::Reading;
use crate::trial::Done;

pub fn findings(reading: &Reading, clean: &Done) -> Vec<Finding<Found>> {
    let planted = clean.trial.probes();
    let handlers = planted.iter().filter_map(|(path, number)| {
        let (probed, guarded) = (reading.probed(path), number + 1);
        let probe = &probed.probes[*number];
        // What a module does as it is loaded, such as a try at an optional import, depends on the machine.
        let is_handler = probe.purpose == Purpose::Handler && probe.function.is_some();
        let never_ends =
            planted.contains(&(path.clone(), guarded)) && clean.witnesses(path, guarded).is_none();
        let place = Location::line(path, probe.line);
        (is_handler && never_ends && clean.witnesses(path, *number).is_some())
            .then(|| Finding::new(Rule::FallbackOnly, path, Found::FallbackOnly(place.clone())).at(place))
    });
    handlers.collect()
}
