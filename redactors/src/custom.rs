//! The user's and the repository's own rules, and the list of false alarms.

mod budget;
mod reach;
mod rule;
mod rule_set;

use plan_to_git_engine::{Check, Context, Plugin, Redactor, Result, Span, Value, register};
use schemars::JsonSchema;
use serde::Deserialize;

use self::budget::Memory;
use self::rule::Rule;
use self::rule_set::RuleSet;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// What else to redact. The rules of all config files add up.
    rules: Vec<Rule>,
    /// Texts that are no secret. A hit of any redactor stays if it is exactly one of these.
    allow: Vec<String>,
}

/// The two sets have a budget each, so that a repository's rules cannot starve the user's.
struct Custom {
    from_user: RuleSet,
    from_repository: RuleSet,
    allow: Vec<String>,
}

register!(redactor Custom);

impl Plugin for Custom {
    const NAME: &str = "custom";
    const SUMMARY: &str = "Your own patterns and literals, and a list of false alarms";
    type Settings = Settings;

    /// A broken rule fails only in `find`, so that the sound ones still protect what is stored.
    fn new(settings: Settings, context: &Context) -> Result<Self> {
        let mut from_user = Vec::new();
        let mut from_repository = Vec::new();
        for (index, rule) in settings.rules.into_iter().enumerate() {
            let key = format!("rules/{index}");
            let origin = context.origins.get(&format!("{key}/pattern"));
            let origin =
                origin.or(context.origins.get(&key)).map_or("plugins.toml", String::as_str);
            let place = format!("{origin}: rule `{}`", rule.name);
            let set = if context.is_from_repository(&key) {
                &mut from_repository
            } else {
                &mut from_user
            };
            set.push((rule, place));
        }
        Ok(Self {
            from_user: RuleSet::compile(from_user, Memory::unlimited()),
            from_repository: RuleSet::compile(from_repository, Memory::of_a_repository()),
            allow: settings.allow,
        })
    }

    fn needs_trust(key: &str, value: &Value) -> bool {
        key != "rules" && value.as_array().is_none_or(|list| !list.is_empty())
    }

    fn check(&self) -> Vec<Check> {
        self.from_user.checks().chain(self.from_repository.checks()).collect()
    }
}

impl Redactor for Custom {
    fn find(&self, text: &str, spans: &mut Vec<Span>) -> Result<()> {
        self.from_user.find(text, spans)
    }

    fn untrusted_rules(&self) -> Option<&dyn Redactor> {
        if self.from_repository.is_empty() { None } else { Some(&self.from_repository) }
    }

    fn allows(&self, hit: &str) -> bool {
        self.allow.iter().any(|allowed| allowed == hit)
    }
}

#[cfg(test)]
mod tests;
