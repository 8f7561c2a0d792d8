//! The user's own rules, and the list of false alarms.

mod rule;

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use plan_to_git_engine::{Check, Context, Error, Plugin, Redactor, Result, Span, Value, register};
use schemars::JsonSchema;
use serde::Deserialize;

use self::rule::{Matcher, Rule, within};

/// A repository may add rules without trust. So a rule has this long to compile, and as long to
/// search each megabyte, and all rules together have three times that.
const TIME_PER_RULE: Duration = Duration::from_secs(1);
const MAX_HITS: usize = 1_000_000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// What else to redact. The rules of all config files add up.
    rules: Vec<Rule>,
    /// Texts that are no secret. A hit of any redactor stays if it is exactly one of these.
    allow: Vec<String>,
}

struct Custom {
    rules: Vec<Compiled>,
    allow: Vec<String>,
}

struct Compiled {
    rule: Rule,
    /// The rule's `file:line` and name, for errors.
    place: String,
    matcher: Result<Arc<Matcher>>,
    /// Set once a search has been given up on, so that no more are started.
    stuck: OnceLock<Error>,
}

register!(redactor Custom);

impl Plugin for Custom {
    const NAME: &str = "custom";
    const SUMMARY: &str = "Your own patterns and literals, and a list of false alarms";
    type Settings = Settings;

    /// A broken rule fails only in `find`, so that the sound ones still protect what is stored.
    fn new(settings: Settings, context: &Context) -> Result<Self> {
        let clock = Clock::start(0);
        let compile = |(index, rule): (usize, Rule)| {
            let keys = [format!("rules/{index}/pattern"), format!("rules/{index}")];
            let origin = keys.iter().find_map(|key| context.origins.get(key));
            let origin = origin.map_or("plugins.toml", String::as_str);
            let place = format!("{origin}: rule `{}`", rule.name);
            let copy = rule.clone();
            let matcher = within(clock.next_limit(), move || copy.compile()).flatten();
            Compiled { rule, place, matcher: matcher.map(Arc::new), stuck: OnceLock::new() }
        };
        let rules = settings.rules.into_iter().enumerate().map(compile).collect();
        Ok(Self { rules, allow: settings.allow })
    }

    fn needs_trust(key: &str, value: &Value) -> bool {
        key != "rules" && value.as_array().is_none_or(|list| !list.is_empty())
    }

    fn check(&self) -> Vec<Check> {
        let check = |compiled: &Compiled| match compiled.check_examples() {
            Ok(()) => Check::ok(format!("{} works", compiled.place)),
            Err(error) => Check::failed(error),
        };
        self.rules.iter().map(check).collect()
    }
}

impl Redactor for Custom {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        if self.rules.is_empty() {
            return Ok(());
        }
        let (text, clock) = (Arc::from(text), Clock::start(text.len()));
        let results = self.rules.iter().map(|rule| rule.find(&text, clock.next_limit(), spans));
        results.fold(Ok(()), Result::and)
    }

    fn allows(&self, hit: &str) -> bool {
        self.allow.iter().any(|allowed| allowed == hit)
    }
}

impl Compiled {
    fn find(&self, text: &Arc<str>, limit: Duration, spans: &mut Vec<Span>) -> Result<()> {
        self.search(Arc::clone(text), limit, spans).map_err(|error| error.within(&self.place))
    }

    fn search(&self, text: Arc<str>, limit: Duration, spans: &mut Vec<Span>) -> Result<()> {
        if let Some(error) = self.stuck.get() {
            return Err(error.clone());
        }
        let matcher = self.matcher.clone()?;
        let search = within(limit, move || {
            let mut hits = Vec::new();
            (matcher.find(&text, &mut hits), hits)
        });
        let (result, hits) = search.map_err(|error| self.stuck.get_or_init(|| error).clone())?;
        if spans.len() + hits.len() > MAX_HITS {
            return Err(Error::new("it finds too much").hint("make its pattern narrower"));
        }
        spans.extend(hits.into_iter().map(|hit| Span::new(hit, &self.rule.name)));
        result
    }

    fn check_examples(&self) -> Result<()> {
        self.matcher.clone().map_err(|error| error.within(&self.place))?;
        for (number, example) in (1..).zip(&self.rule.examples) {
            let mut spans = Vec::new();
            self.find(&Arc::from(example.as_str()), TIME_PER_RULE, &mut spans)?;
            if spans.iter().all(|span| span.range.is_empty()) {
                let error = Error::new(format!("it finds nothing in example {number}"));
                return Err(error
                    .hint("try it with `plan-to-git redact --explain`")
                    .within(&self.place));
            }
        }
        Ok(())
    }
}

/// Shares the time for one text among the rules.
struct Clock {
    per_rule: Duration,
    deadline: Instant,
}

impl Clock {
    fn start(bytes: usize) -> Self {
        let per_rule = TIME_PER_RULE.mul_f64(1.0 + bytes as f64 / 1e6);
        Self { per_rule, deadline: Instant::now() + 3 * per_rule }
    }

    fn next_limit(&self) -> Duration {
        self.per_rule.min(self.deadline.saturating_duration_since(Instant::now()))
    }
}

#[cfg(test)]
mod tests;
