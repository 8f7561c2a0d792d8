//! Random histories of several tasks, each with its own branch, pushes, pull request and kills.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const TOPICS: [&str; 3] = ["invoices", "thumbnails", "webhooks"];

/// How one task is planned and begun.
#[derive(Clone, Copy, Debug)]
struct Task {
    names_files: bool,
    /// It is planned on the branch that happens to be checked out, rather than on `main`.
    stays_to_plan: bool,
    /// The agent makes the branch and commits, rather than the user afterwards.
    agent_branches: bool,
    is_accepted_in_words: bool,
}

#[derive(Clone, Debug)]
enum Step {
    /// Begins the next task, if one is left.
    Begin,
    Push(usize),
    OpenPr(usize),
    Rebase(usize),
    Squash(usize),
    /// A colleague changes `main`.
    Upstream,
    Hotfix,
    /// A delivery is killed after so many milliseconds.
    Kill(u64),
    Deliver,
}

fn task() -> impl Strategy<Value = Task> {
    any::<[bool; 4]>().prop_map(
        |[names_files, stays_to_plan, agent_branches, is_accepted_in_words]| Task {
            names_files,
            stays_to_plan,
            agent_branches,
            is_accepted_in_words,
        },
    )
}

fn step() -> impl Strategy<Value = Step> {
    let task = || 0..TOPICS.len();
    prop_oneof![
        4 => Just(Step::Begin),
        3 => task().prop_map(Step::Push),
        3 => task().prop_map(Step::OpenPr),
        1 => task().prop_map(Step::Rebase),
        1 => task().prop_map(Step::Squash),
        1 => Just(Step::Upstream),
        1 => Just(Step::Hotfix),
        3 => (0..250u64).prop_map(Step::Kill),
        2 => Just(Step::Deliver),
    ]
}

struct History {
    shop: Workshop,
    tasks: [Task; 3],
    begun: usize,
    prs: [Option<usize>; 3],
    hotfixes: usize,
}

impl History {
    fn take(&mut self, step: Step) {
        let shop = &self.shop;
        match step {
            Step::Begin if self.begun < TOPICS.len() => self.begin(),
            Step::Push(task) if task < self.begun => self.push(task),
            Step::OpenPr(task) if task < self.begun && self.prs[task].is_none() => {
                self.push(task);
                self.prs[task] = Some(shop.hub.add_pr(TOPICS[task]));
            }
            Step::Rebase(task) if task < self.begun => {
                drop(shop.git(&format!("rebase main {}", TOPICS[task])))
            }
            Step::Squash(task) if task < self.begun => {
                shop.git(&format!("checkout {}", TOPICS[task]));
                shop.git("reset --soft HEAD~");
                shop.commit_all("squashed");
            }
            Step::Upstream => {
                let bob = shop.with("GIT_AUTHOR_EMAIL", "bob@example.com");
                bob.git("checkout main");
                bob.edit(&["README.md"]);
                bob.commit_all("Reword the readme");
                bob.push();
            }
            Step::Hotfix => {
                self.hotfixes += 1;
                shop.git("checkout main");
                shop.by_hand(
                    format!("hotfix{}", self.hotfixes).leak(),
                    &["src/mail.rs"],
                    "Fix the footer",
                );
            }
            Step::Kill(milliseconds) => {
                let mut delivery = shop.start("deliver", "");
                std::thread::sleep(std::time::Duration::from_millis(milliseconds));
                delivery.kill().unwrap();
                delivery.wait().unwrap();
                shop.wait_for_processes();
            }
            Step::Deliver => shop.settle(),
            _ => {}
        }
    }

    fn begin(&mut self) {
        let (task, topic) = (self.tasks[self.begun], TOPICS[self.begun]);
        self.begun += 1;
        let files = [format!("src/{topic}.rs"), format!("src/{topic}/store.rs")];
        let place = if task.names_files { format!(" in `{}`", files[0]) } else { String::new() };
        if !task.stays_to_plan {
            self.shop.git("checkout main");
        }
        let commit = |place: &Sandbox| {
            place.git(&format!("checkout -b {topic} main"));
            place.commit_all("wip");
        };
        let prompt =
            if task.is_accepted_in_words { "Looks good, do it." } else { "Implement the plan." };
        let mut codex = Codex::new(&self.shop, self.begun as u64);
        codex.draft(&format!("# Support {topic}\n\nQueue the {topic}{place}.")).turn(
            prompt,
            |place| {
                place.edit(&files.each_ref().map(String::as_str));
                if task.agent_branches {
                    commit(place);
                }
            },
        );
        if !task.agent_branches {
            commit(&self.shop);
        }
    }

    fn push(&self, task: usize) {
        self.shop.git_with_remote(&format!("push --force origin {}", TOPICS[task]));
    }
}

fn config() -> ProptestConfig {
    let config = ProptestConfig {
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    };
    match config.rng_seed {
        RngSeed::Random => ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(12), ..config },
        RngSeed::Fixed(_) => config,
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_plan_is_lost_doubled_or_misplaced(
        tasks in [task(), task(), task()],
        steps in prop::collection::vec(step(), 8..24),
    ) {
        let mut history = History { shop: Workshop::inline(), tasks, begun: 0, prs: [None; 3], hotfixes: 0 };
        let ending = (0..TOPICS.len()).flat_map(|task| [Step::Begin, Step::OpenPr(task), Step::Push(task)]);
        steps.into_iter().chain(ending).for_each(|step| history.take(step));
        // An attempt that a kill has left in doubt takes one delivery to be given up.
        history.shop.settle();
        std::thread::sleep(std::time::Duration::from_millis(100));
        for (topic, pr) in TOPICS.iter().zip(history.prs) {
            prop_assert_eq!(history.shop.posted(&format!("Queue the {topic}")), [pr.unwrap()], "{}", topic);
        }
    }
}
