//! One item as `show` gives it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::Detail;
use super::reasons::describe_route;
use super::standing::{Label, Standing, StandingFinder};
use crate::host::deliver::published_answer;
use crate::ledger::{DeliveryState, Insistence, Item, Kind, Plan, Publication, short_id};
use crate::{Engine, Error, Redacted, Status};

#[derive(Debug, Serialize)]
pub struct ListedItem {
    pub id: String,
    pub kind: Kind,
    pub title: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Redacted>,
    /// The part of the answer that is published, if that is not all of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published_answer: Option<Redacted>,
    pub agent: String,
    pub branch: Option<String>,
    pub at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// The number under which a version is posted, or would be.
    pub revision: Option<usize>,
    pub state: DeliveryState,
    /// The same in the terminal's words.
    #[serde(skip)]
    pub label: Label,
    /// The id of the item by which its plan is known.
    #[serde(skip)]
    pub lead: String,
    /// Why it is on this branch, if it was not simply made there.
    pub route: Option<String>,
    /// Why it is not posted.
    pub reason: Option<String>,
    /// What to run.
    pub remedy: Option<String>,
    /// A rule now matches text that is posted.
    pub exposed: bool,
    /// By sink.
    pub sent: BTreeMap<String, SentComments>,
}

#[derive(Debug, Serialize)]
pub struct SentComments {
    /// Of the first comment.
    pub id: Option<String>,
    pub url: Option<String>,
    /// The addresses of every comment that holds the item, on any pull request.
    pub comments: Vec<String>,
}

pub struct Lister<'a> {
    engine: &'a Engine,
    finder: StandingFinder<'a>,
}

impl<'a> Lister<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, finder: StandingFinder::new(engine) }
    }

    /// For a list that shows no reasons, and so need not wait for git to name the remotes.
    pub fn without_sinks(engine: &'a Engine) -> Self {
        Self { engine, finder: StandingFinder::for_hook(engine) }
    }

    /// Oldest first. A cleared item is listed only while it is posted, and a dropped one only
    /// while its comment is to be deleted.
    pub fn list<'l>(
        &self,
        items: impl IntoIterator<Item = (&'l Plan, &'l Item)>,
        detail: Detail,
    ) -> Vec<ListedItem> {
        let items = items.into_iter().filter(|(_, item)| {
            let is_cleared_but_out = item.is_posted() && !item.is_dropped();
            item.text().is_some()
                || is_cleared_but_out
                || item.publications().iter().any(Publication::is_to_be_deleted)
        });
        let mut listed: Vec<_> =
            items.map(|(plan, item)| self.listed(plan, item, detail)).collect();
        listed.sort_by_key(|listed| listed.at);
        listed
    }

    /// What is shown is redacted afresh, since the rules may be newer than the item.
    pub fn listed(&self, plan: &Plan, item: &Item, detail: Detail) -> ListedItem {
        let clean = |text: &Redacted| self.engine.redaction().best_effort(text).0;
        let is_version = item.kind() == Kind::Plan;
        let with_text = detail == Detail::Texts;
        let text = if with_text || !is_version || item.is_posted() {
            item.text().map(clean)
        } else {
            None
        };
        let question = item.question().map(clean);
        let exposed = item.is_posted()
            && (text.as_ref() != item.text() || question.as_ref() != item.question());
        let Standing { state, label, mut why, .. } = self.finder.standing(plan, item);
        if exposed {
            let hint =
                format!("`plan-to-git retract {}` deletes its comments", short_id(item.id()));
            why = Some(Error::new("a redaction rule now matches its posted text").hint(hint));
        }
        let is_open = matches!(
            state,
            DeliveryState::Posted
                | DeliveryState::Queued
                | DeliveryState::Held
                | DeliveryState::Pending
                | DeliveryState::Landed
        );
        let title = question
            .as_ref()
            .or(text.as_ref())
            .map(Redacted::title)
            .or_else(|| item.title().as_ref().map(clean));
        ListedItem {
            id: short_id(item.id()).to_owned(),
            kind: item.kind(),
            title,
            answer: if is_version { None } else { text.clone() },
            text: if is_version && with_text { text } else { None },
            question,
            published_answer: self.cut_answer(plan, item).as_ref().map(clean),
            agent: item.agent().to_owned(),
            branch: plan.branch().map(str::to_owned),
            at: item.at(),
            status: item.status(),
            revision: (is_version && is_open).then(|| revision(plan, item)),
            state,
            label,
            lead: plan.lead().map_or("", |lead| short_id(lead.id())).to_owned(),
            route: if is_version && is_open { describe_route(plan) } else { None },
            reason: why.as_ref().map(|why| why.message.clone()),
            remedy: why.and_then(|why| why.hint),
            exposed,
            sent: links(item),
        }
    }

    fn cut_answer(&self, plan: &Plan, item: &Item) -> Option<Redacted> {
        item.question()?;
        let policy = self.engine.policy(Insistence::None);
        let published = published_answer(item, plan.current(policy).or(plan.latest()), policy);
        published.filter(|published| Some(published) != item.text())
    }
}

fn revision(plan: &Plan, version: &Item) -> usize {
    let posted_as = |version: &Item| {
        let posted = version.publications().iter().filter(|it| it.is_posted_in_full());
        posted.map(Publication::revision).max()
    };
    posted_as(version)
        .unwrap_or_else(|| 1 + plan.versions().filter_map(posted_as).max().unwrap_or(0))
}

fn links(item: &Item) -> BTreeMap<String, SentComments> {
    let mut links: BTreeMap<String, SentComments> = BTreeMap::new();
    for publication in
        item.publications().iter().filter(|it| it.is_posted() || it.is_to_be_deleted())
    {
        let first = publication.messages().first();
        let link = links.entry(publication.sink().to_owned()).or_insert_with(|| SentComments {
            id: first.and_then(|message| message.id.clone()),
            url: first.and_then(|message| message.url.clone()),
            comments: Vec::new(),
        });
        link.comments
            .extend(publication.messages().iter().filter_map(|message| message.url.clone()));
    }
    links
}
