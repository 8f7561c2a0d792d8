//! Random histories of captures, faults, crashes and syncs.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::faults::kill_at;
use super::*;
use crate::common::hub::{Fault, Op};

#[derive(Clone, Debug)]
enum Step {
    /// Proposes one of a few plans, perhaps once more, and perhaps delivers it from the hook.
    Capture(usize, bool),
    Fault(Op, Fault),
    Crash(Op, Fault),
    Sync,
}

fn step() -> impl Strategy<Value = Step> {
    use Fault::{BadGateway, Drop, Hang, StoreThen502, StoreThenDrop, StoreThenHang, Unauthorized};
    let op = || select(vec![Op::FindPr, Op::ListComments, Op::Post, Op::Post]);
    let fault = select(vec![BadGateway, Drop, StoreThen502, StoreThenDrop, Unauthorized]);
    prop_oneof![
        3 => (0..5usize, any::<bool>()).prop_map(|(plan, inline)| Step::Capture(plan, inline)),
        3 => (op(), fault).prop_map(|(op, fault)| Step::Fault(op, fault)),
        1 => (op(), select(vec![Hang, StoreThenHang])).prop_map(|(op, how)| Step::Crash(op, how)),
        1 => Just(Step::Sync),
    ]
}

fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    match config.rng_seed {
        RngSeed::Random => ProptestConfig { cases: 10, rng_seed: RngSeed::Fixed(4), ..config },
        RngSeed::Fixed(_) => config,
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_plan_is_posted_exactly_once(
        forge in select(vec![Forge::GitHub, Forge::GitLab, Forge::Gitea]),
        steps in prop::collection::vec(step(), 4..14),
    ) {
        let (hub, sandbox) = setup(&Backend::stand_in(forge));
        hub.add_pr("feature");
        let mut texts = Vec::new();
        let mut capture = |plan: usize, config| {
            texts.push(format!("Do task {plan}."));
            sandbox.user_config(config);
            sandbox.propose(&format!("s{plan}"), &format!("# Task\n\nDo task {plan}."));
        };
        for (index, step) in steps.into_iter().enumerate() {
            match step {
                Step::Capture(plan, inline) => capture(plan, if inline { INLINE } else { MANUAL }),
                Step::Fault(op, fault) => hub.add_fault(op, fault),
                Step::Crash(op, how) => {
                    // With a new plan and no other fault, the sync is sure to reach every step.
                    hub.release();
                    capture(100 + index, MANUAL);
                    kill_at(&hub, &sandbox, &[(op, how)]);
                }
                Step::Sync => prop_assert!(matches!(sandbox.run("sync").code, Some(0 | 1))),
            }
        }
        hub.release();
        sandbox.run("sync").ok();
        for text in texts {
            prop_assert_eq!(hub.count(&text), 1, "{}", text);
        }
        prop_assert!(sandbox.states().iter().all(|state| state == "posted"));
    }
}
