//! Sorts a plan's passages into sections by their topic.

use super::topic::{Topic, is_order};
use crate::markdown::{LINE, Passage, PassageKind};

/// A code block cannot be shown in part, so one that is higher than this stays folded.
const MAX_CODE_HEIGHT: usize = 20 * LINE;

/// A heading with the passages under it, less those of its subsections on other topics.
pub struct Section {
    pub topic: Topic,
    /// The indices of the passages that could be shown next, without rules, long code blocks and
    /// orders to the agent.
    pub rest: Vec<usize>,
    /// How much of it is shown, in pixels.
    pub height: usize,
}

impl Section {
    fn new(topic: Topic) -> Self {
        Self { topic, rest: Vec::new(), height: 0 }
    }
}

/// In the plan's order. What stands before the first heading is taken for the goal.
pub fn sections(text: &str, passages: &[Passage]) -> Vec<Section> {
    let mut sections = vec![Section::new(Topic::Goal)];
    // For each heading that we are under: its level, and the section that has its passages.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let title = title(passages);
    for (at, passage) in passages.iter().enumerate() {
        if let Some(level) = passage.level()
            && Some(at) != title
        {
            open.retain(|(outer, _)| *outer < level);
            let topic = Topic::of(&passage.name);
            let parent = open.last().map(|(_, index)| *index);
            let index =
                parent.filter(|&it| sections[it].topic.takes_in(topic)).unwrap_or_else(|| {
                    sections.push(Section::new(topic));
                    sections.len() - 1
                });
            open.push((level, index));
        }
        let leads_to_long_code = passage.is_lead_in
            && passage.level().is_none()
            && passages.get(at + 1).is_some_and(is_long_code);
        let stays_folded =
            is_long_code(passage) || leads_to_long_code || is_order(&text[passage.range.clone()]);
        if passage.kind != PassageKind::Rule && !stays_folded {
            sections[open.last().map_or(0, |(_, index)| *index)].rest.push(at);
        }
    }
    let has_goal_heading = sections[1..].iter().any(|section| section.topic.may_be_goal());
    for (index, section) in sections.iter_mut().enumerate() {
        let field = |&at: &usize| field_topic(&passages[at]);
        // Some bold fields are folded: those for the agent beside a "Goal" field, such as "Stop
        // conditions", and those above a section for the goal, such as "Date".
        let is_form = section.rest.iter().find_map(field).is_some_and(Topic::is_goal);
        if section.topic.is_goal() && is_form || index == 0 && has_goal_heading {
            section.rest.retain(|at| !matches!(field(at), Some(Topic::Other | Topic::Step)));
        }
    }
    sections
}

fn is_long_code(passage: &Passage) -> bool {
    passage.kind == PassageKind::Code && passage.height > MAX_CODE_HEIGHT
}

/// The place of a first heading above all the others. It says nothing of their topics.
fn title(passages: &[Passage]) -> Option<usize> {
    let first = passages.iter().position(|passage| passage.kind != PassageKind::Rule)?;
    let level = passages[first].level()?;
    let next_highest = passages[first + 1..].iter().filter_map(Passage::level).min()?;
    (level < next_highest && !Topic::of(&passages[first].name).is_reasons()).then_some(first)
}

/// The topic of a passage that opens with a bold label, as "**Goal:** …" does.
fn field_topic(passage: &Passage) -> Option<Topic> {
    let is_field = passage.kind == PassageKind::Prose && !passage.name.is_empty();
    is_field.then(|| Topic::of(&passage.name))
}
