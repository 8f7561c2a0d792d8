//! After any steps, text that is held, retracted, cut or private is never due without `sync ID`.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

use super::testing::{Desk, PULL, SINK, input};
use super::*;
use crate::Receipt;

const SESSIONS: &[&str] = &["Agent/1", "Agent/2", "Agent/3"];
const SIGNALS: &[Signal] =
    &[Signal::Shown, Signal::Drafted, Signal::Marked, Signal::Accepted, Signal::Refused];
/// What the user takes out of a plan.
const NAME: &str = "Northwind";
/// Three versions of one plan, and two of another.
const PLANS: &[&str] = &[
    "# Cache prices\n\nKeep `src/a.rs` and `src/b.rs` in memory for a minute. Tell Northwind.",
    "# Cache prices\n\nKeep `src/a.rs` and `src/b.rs` in memory for an hour. Tell Northwind.",
    "# Cache prices\n\nKeep `src/a.rs` and `src/b.rs` in memory for a day. Ask Northwind.",
    "# Audit logins\n\nWrite one row for every attempt by Northwind.",
    "# Audit logins\n\nWrite one row for every failed attempt.",
];
const WORK: &[(&str, &[&str])] =
    &[("src/a.rs", &["let a = some_line();"]), ("src/b.rs", &["let b = some_line();"])];

#[derive(Clone, Debug)]
enum Happening {
    SwitchSession(&'static str),
    SwitchBranch(&'static str),
    Plan(&'static str, Signal),
    Accept(&'static str),
    Withdraw(&'static str),
    Prompt,
    Decide(&'static str),
    Work,
    Private,
    Retract(Index),
    Drop(Index),
    Edit(Index),
    CutOnForge(Index),
    Hold(Index),
    HoldOff(Index),
    Clear,
    SaveAndLoad,
    Deliver { posts_drafts: bool },
}

fn happening() -> impl Strategy<Value = Happening> {
    use Happening::*;
    prop_oneof![
        3 => select(SESSIONS).prop_map(SwitchSession),
        2 => select(&["main", "topic", "other"][..]).prop_map(SwitchBranch),
        8 => (select(PLANS), select(SIGNALS)).prop_map(|(text, signal)| Plan(text, signal)),
        2 => select(PLANS).prop_map(Accept),
        1 => select(PLANS).prop_map(Withdraw),
        3 => Just(Prompt),
        3 => select(&["Redis", "Memory", "Disk"][..]).prop_map(Decide),
        3 => Just(Work),
        1 => Just(Private),
        2 => any::<Index>().prop_map(Retract),
        1 => any::<Index>().prop_map(Drop),
        2 => any::<Index>().prop_map(Edit),
        2 => any::<Index>().prop_map(CutOnForge),
        2 => any::<Index>().prop_map(Hold),
        1 => any::<Index>().prop_map(HoldOff),
        1 => Just(Clear),
        1 => Just(SaveAndLoad),
        8 => any::<bool>().prop_map(|posts_drafts| Deliver { posts_drafts }),
    ]
}

/// A ledger, and what a person would remember having kept back.
struct Run {
    desk: Desk,
    /// The identities of the items that the user has retracted or dropped.
    taken_back: HashSet<String>,
    /// The ids of the items that the user holds.
    held: HashSet<String>,
    private_sessions: HashSet<&'static str>,
    /// The identities of the items from which the user has taken the name.
    cut: HashSet<String>,
}

impl Run {
    fn take(&mut self, happening: &Happening) {
        let desk = &mut self.desk;
        let items: Vec<_> = desk.ledger.items().map(|(_, item)| item.clone()).collect();
        let id = |index: &Index| [index.get(&items).id.clone()];
        match *happening {
            Happening::SwitchSession(session) => desk.session = session,
            Happening::SwitchBranch(branch) => desk.branch = branch,
            Happening::Plan(text, signal) => _ = desk.plan(text, signal),
            Happening::Accept(text) => _ = desk.step(StepKind::Accept(Some(input(text).hash))),
            Happening::Withdraw(text) => _ = desk.step(StepKind::Withdraw(input(text).hash)),
            Happening::Prompt => _ = desk.prompt(),
            Happening::Decide(answer) => _ = desk.decide(answer),
            Happening::Work => _ = desk.finish(WORK),
            Happening::Private => {
                self.private_sessions.insert(desk.session);
                desk.step(StepKind::Private);
            }
            _ if items.is_empty() => {}
            Happening::Retract(index) => {
                desk.ledger.retract(&id(&index));
                self.taken_back.insert(index.get(&items).identity.clone());
            }
            Happening::Drop(index) => {
                desk.ledger.drop_items(&id(&index));
                self.taken_back.insert(index.get(&items).identity.clone());
            }
            Happening::Edit(index) => {
                let item = index.get(&items);
                if let Some(text) = item.text().filter(|text| text.contains(NAME)) {
                    desk.ledger.edit(&item.id, None, input(&text.replace(NAME, "them")).text);
                    self.cut.insert(item.identity.clone());
                }
            }
            Happening::CutOnForge(index) => {
                let posted: Vec<_> =
                    items.iter().filter(|it| it.is_posted() && has_name(it)).collect();
                if !posted.is_empty() {
                    let item = index.get(&posted);
                    desk.ledger.note_cut_on_forge(&item.id);
                    self.cut.insert(item.identity.clone());
                }
            }
            Happening::Hold(index) => {
                desk.ledger.hold(&id(&index), Hold::User);
                self.held.extend(id(&index));
            }
            Happening::HoldOff(index) => {
                desk.ledger.hold_off(&id(&index));
                self.held.clear();
            }
            Happening::Clear => desk.ledger.clear(desk.now),
            Happening::SaveAndLoad => {
                let bytes = format::encode(&desk.ledger).unwrap();
                let format::Parsed::Current(read) = format::parse(&bytes, desk.now) else {
                    panic!()
                };
                desk.ledger = read;
            }
            Happening::Deliver { posts_drafts } => {
                self.deliver(Policy {
                    posts_drafts,
                    posts_whole_answers: true,
                    ..Policy::default()
                });
            }
        }
    }

    fn delete_messages(&mut self) {
        let ledger = &mut self.desk.ledger;
        let mut ids = Vec::new();
        let mut deleted = Vec::new();
        for (_, item) in ledger.items() {
            for publication in item.publications.iter().filter(|it| it.is_to_be_deleted()) {
                ids.push(item.id.clone());
                deleted
                    .push(Receipt { keys: Some(publication.keys.clone()), ..Receipt::default() });
            }
        }
        let deletion = ledger.begin_deletion(ids, SINK, PULL);
        ledger.record_deletion(&deletion, &deleted);
    }

    /// What was out before the user held it, or cut another version, may be posted anew.
    fn assert_may_go(&self, plan: &Plan, item: &Item, is_posted_anew: bool) {
        assert!(!self.taken_back.contains(&item.identity), "taken back: {item:?}");
        assert!(!(has_name(item) && self.cut.contains(&item.identity)), "cut: {item:?}");
        if !is_posted_anew {
            let follows_a_cut = plan.versions().any(|it| self.cut.contains(&it.identity));
            assert!(!(has_name(item) && follows_a_cut), "follows a cut: {item:?}");
            assert!(!self.private_sessions.contains(item.session.as_str()), "private: {item:?}");
            assert!(!self.held.contains(&item.id), "held: {item:?}");
        }
    }

    fn deliver(&mut self, policy: Policy) {
        self.delete_messages();
        for plan in self.desk.ledger.plans.clone() {
            let Action::Send(due) = plan.next_action(SINK, policy) else { continue };
            due.items().for_each(|item| self.assert_may_go(&plan, item, due.target.is_some()));
            let ids: Vec<_> = due.items().map(|item| item.id.clone()).collect();
            let attempt = Attempt {
                sink: SINK,
                target: PULL,
                ids: &ids,
                key: &ids[0],
                revision: 1,
                is_link: false,
            };
            self.desk.ledger.record_attempt(&attempt, self.desk.now);
            let receipt = Receipt { id: Some(ids[0].clone()), ..Receipt::default() };
            self.desk.ledger.record_receipt(&attempt, &receipt);
        }
    }
}

fn has_name(item: &Item) -> bool {
    item.text().is_some_and(|text| text.contains(NAME))
}

#[test]
fn text_that_is_kept_back_is_never_due() {
    let config = ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(19),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let posted = std::cell::Cell::new(0);
    let outcome =
        TestRunner::new(config).run(&prop::collection::vec(happening(), 1..50), |story| {
            let mut run = Run {
                desk: Desk::on("topic"),
                taken_back: HashSet::new(),
                held: HashSet::new(),
                private_sessions: HashSet::new(),
                cut: HashSet::new(),
            };
            story.iter().for_each(|happening| run.take(happening));
            posted.set(
                posted.get() + run.desk.ledger.items().filter(|(_, item)| item.is_posted()).count(),
            );
            Ok(())
        });
    outcome.unwrap();
    assert!(posted.get() > 200, "the stories must also lead to posts");
}
