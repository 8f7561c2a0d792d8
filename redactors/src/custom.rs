//! The user's own rules, and the list of false alarms.

mod rule;

use std::time::{Duration, Instant};

use plan_to_git_engine::{Check, Context, Error, Plugin, Redactor, Result, Span, Value, register};
use schemars::JsonSchema;
use serde::Deserialize;

use self::rule::{Matcher, Rule};

/// A repository may add rules without trust, so all rules together get only so much time to
/// compile, and again to search each megabyte.
const TIME_LIMIT: Duration = Duration::from_secs(2);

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
    matcher: Result<Matcher>,
}

register!(redactor Custom);

impl Plugin for Custom {
    const NAME: &str = "custom";
    const SUMMARY: &str = "Your own patterns and literals, and a list of false alarms";
    type Settings = Settings;

    /// A broken rule fails only in `find`, so that the sound ones still protect what is stored.
    fn new(settings: Settings, context: &Context) -> Result<Self> {
        let deadline = Instant::now() + TIME_LIMIT;
        let compile = |(index, rule): (usize, Rule)| {
            let keys = [format!("rules/{index}/pattern"), format!("rules/{index}")];
            let origin = keys.iter().find_map(|key| context.origins.get(key));
            let origin = origin.map_or("plugins.toml", String::as_str);
            let place = format!("{origin}: rule `{}`", rule.name);
            Compiled { matcher: rule.compile(deadline), rule, place }
        };
        let rules = settings.rules.into_iter().enumerate().map(compile).collect();
        Ok(Self { rules, allow: settings.allow })
    }

    fn needs_trust(key: &str, value: &Value) -> bool {
        key != "rules" && value.as_array().is_none_or(|list| !list.is_empty())
    }

    fn check(&self) -> Vec<Check> {
        let deadline = Instant::now() + TIME_LIMIT;
        let check = |compiled: &Compiled| match compiled.check_examples(deadline) {
            Ok(()) => Check::ok(format!("{} works", compiled.place)),
            Err(error) => Check::failed(error),
        };
        self.rules.iter().map(check).collect()
    }
}

impl Redactor for Custom {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        let deadline = Instant::now() + TIME_LIMIT * (1 + (text.len() >> 20) as u32);
        let results = self.rules.iter().map(|rule| rule.find(text, deadline, spans));
        results.fold(Ok(()), Result::and)
    }

    fn allows(&self, hit: &str) -> bool {
        self.allow.iter().any(|allowed| allowed == hit)
    }
}

impl Compiled {
    fn find(&self, text: &str, deadline: Instant, spans: &mut Vec<Span>) -> Result<()> {
        let add = |range| spans.push(Span::new(range, &self.rule.name));
        let matcher = self.matcher.as_ref().map_err(Error::clone);
        let result = matcher.and_then(|matcher| matcher.find(text, deadline, add));
        result.map_err(|error| error.within(&self.place))
    }

    fn check_examples(&self, deadline: Instant) -> Result<()> {
        self.find("", deadline, &mut Vec::new())?;
        for (number, example) in (1..).zip(&self.rule.examples) {
            let mut spans = Vec::new();
            self.find(example, deadline, &mut spans)?;
            if spans.is_empty() {
                let error = Error::new(format!("it finds nothing in example {number}"));
                return Err(error
                    .hint("try it with `plan-to-git redact --explain`")
                    .within(&self.place));
            }
        }
        Ok(())
    }
}
