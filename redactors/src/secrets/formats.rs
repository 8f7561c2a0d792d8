//! Credentials that say what they are by how they start.

use std::ops::Range;
use std::sync::LazyLock;

use self::Alphabet::{Alnum, Any, Hex, Upper, Url};

use super::randomness;
use super::text::{ends_at_boundary, head, is_among, split_run};
use super::{shape, value};

pub struct Format {
    pub rule: &'static str,
    prefixes: &'static str,
    /// What follows the prefix: at least `shortest` characters of this alphabet, at random.
    alphabet: Alphabet,
    shortest: usize,
}

#[derive(Clone, Copy)]
enum Alphabet {
    Hex,
    /// Capitals and digits.
    Upper,
    Alnum,
    /// Letters, digits, `-` and `_`.
    Url,
    /// Also the signs that join a token's parts.
    Any,
}

const fn row(
    rule: &'static str,
    prefixes: &'static str,
    alphabet: Alphabet,
    shortest: usize,
) -> Format {
    Format { rule, prefixes, alphabet, shortest }
}

/// Lengths are well below the real ones where the prefix is distinct, since tokens get cut off.
#[rustfmt::skip]
const FORMATS: &[Format] = &[
    // Models
    row("anthropic-key", "sk-ant-", Url, 20),
    row("openai-key", "sk-proj- sk-svcacct- sk-admin-", Url, 20),
    row("openrouter-key", "sk-or-", Url, 20),
    row("huggingface-token", "hf_ api_org_", Alnum, 24),
    row("groq-key", "gsk_", Alnum, 24),
    row("xai-key", "xai-", Alnum, 24),
    row("replicate-token", "r8_", Alnum, 24),
    row("perplexity-key", "pplx-", Alnum, 24),
    row("nvidia-key", "nvapi-", Url, 24),
    row("langsmith-key", "lsv2_ ls__", Url, 24),
    row("pinecone-key", "pcsk_", Url, 24),
    row("tavily-key", "tvly-", Url, 20),
    row("api-key", "csk- fw_ tgp_v1_ jina_ esecret_ llx- e2b_ fc- pa- wandb_v1_", Url, 24),
    // Code, packages and builds
    row("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", Url, 16),
    row("gitlab-token", "glpat- gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glimt- glagent- \
        glffct- GR1348941", Url, 16),
    row("atlassian-token", "ATATT ATCTT ATBB BBDC-", Any, 24),
    row("npm-token", "npm_", Alnum, 24),
    row("pypi-token", "pypi-Ag", Url, 24),
    row("crates-token", "cio", Alnum, 32),
    row("rubygems-key", "rubygems_", Hex, 32),
    row("nuget-key", "oy2", Alnum, 40),
    row("clojars-token", "CLOJARS_", Alnum, 32),
    row("docker-token", "dckr_pat_ dckr_oat_ SWMTKN-", Url, 16),
    row("artifactory-token", "AKCp cmVmdGtu", Alnum, 40),
    row("circleci-token", "CCIPAT_ CCIPRJ_", Url, 24),
    row("buildkite-token", "bkua_ bkct_ bkaa_", Any, 24),
    row("sonar-token", "squ_ sqp_ sqa_", Hex, 32),
    row("sourcegraph-token", "sgp_", Url, 32),
    row("postman-key", "PMAK- PMAT-", Url, 24),
    // Clouds
    row("aws-key-id", "AKIA ASIA ABIA ACCA", Upper, 16),
    row("aws-token", "ABSK bedrock-api-key- IQoJb3JpZ2lu FwoGZXIvYXdz amzn.mws. Atzr| Atza|", Any, 32),
    row("google-key", "AIza", Url, 24),
    row("google-token", "GOCSPX- ya29. 1//0 4/0A", Any, 20),
    row("alibaba-key-id", "LTAI", Alnum, 12),
    row("tencent-key-id", "AKID", Alnum, 28),
    row("yandex-key", "AQVN y0_", Url, 32),
    row("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", Hex, 32),
    row("cloudflare-token", "cfut_ cfat_ cfk_ v1.0-", Url, 32),
    row("heroku-token", "HRKU-", Url, 24),
    row("fly-token", "fo1_ fm1r_ fm1a_ fm2_", Any, 32),
    row("netlify-token", "nfp_ nfc_ nfo_ nfu_", Alnum, 24),
    row("vercel-token", "vcp_ vck_ vci_ vercel_blob_rw_", Url, 24),
    row("render-key", "rnd_", Alnum, 24),
    row("pulumi-token", "pul-", Hex, 32),
    row("tailscale-key", "tskey-", Url, 20),
    row("openshift-token", "sha256~", Url, 32),
    // Data
    row("supabase-key", "sbp_ sb_secret_", Url, 20),
    row("planetscale-token", "pscale_", Any, 24),
    row("neon-key", "napi_ npg_", Alnum, 12),
    row("aiven-password", "AVNS_", Url, 14),
    row("databricks-token", "dapi dose", Hex, 32),
    row("airtable-token", "pat", Any, 70),
    row("contentful-token", "CFPAT-", Url, 32),
    row("prefect-key", "pnu_ pnb_", Alnum, 24),
    // Vaults and keys
    row("vault-token", "hvs. hvb. hvr.", Url, 20),
    row("doppler-token", "dp.pt. dp.st. dp.sa. dp.ct. dp.scim. dp.audit.", Any, 32),
    row("1password-key", "ops_eyJ A3-", Any, 32),
    row("private-key", "AGE-SECRET-KEY- xprv yprv zprv tprv suiprivkey1 edsk nsec1 b3BlbnNzaC1rZXktdjE MC4CAQAwBQYDK2V", Any, 32),
    row("password-hash", "$2a$ $2b$ $2y$ $argon2 $apr1$ $6$ $5$ $y$ $scrypt$ pbkdf2_sha256$", Any, 24),
    // Monitoring
    row("grafana-token", "glsa_ glc_ eyJrIjoi", Any, 24),
    row("sentry-token", "sntrys_ sntryu_ sntrya_", Any, 24),
    row("newrelic-key", "NRAK- NRII- NRIQ- NRAA- NRRA-", Url, 20),
    row("dynatrace-token", "dt0c01. dt0s01. dt0s02.", Any, 32),
    row("posthog-key", "phx_ phs_", Alnum, 32),
    row("honeycomb-key", "hcaik_ hcxik_ hcamk_", Alnum, 24),
    // Messages and teamwork
    row("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe- xoxe. xapp- xwfp-", Any, 20),
    row("sendgrid-key", "SG.", Any, 40),
    row("mailgun-key", "key-", Hex, 32),
    row("brevo-key", "xkeysib- xsmtpsib-", Url, 32),
    row("resend-key", "re_", Url, 30),
    row("mailersend-key", "mlsn.", Alnum, 32),
    row("meta-token", "EAA", Alnum, 56),
    row("twitter-token", "AAAAAAAAAAAAAAAAAAAAA", Any, 60),
    row("notion-token", "ntn_ secret_", Alnum, 36),
    row("linear-key", "lin_api_ lin_oauth_", Alnum, 24),
    row("figma-token", "figd_ figu_", Url, 24),
    row("hubspot-token", "pat-na1- pat-na2- pat-eu1-", Url, 32),
    row("dropbox-token", "sl.", Any, 100),
    row("typeform-token", "tfp_", Url, 32),
    row("mapbox-token", "sk.eyJ", Any, 32),
    row("launchdarkly-key", "api- sdk-", Hex, 36),
    // Payments
    row("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_", Alnum, 16),
    row("webhook-secret", "whsec_", Any, 20),
    row("square-token", "sq0atp- sq0csp-", Url, 20),
    row("shopify-token", "shpat_ shpca_ shppa_ shpss_", Hex, 24),
    row("braintree-token", "access_token$production$ access_token$sandbox$", Any, 32),
    row("plaid-token", "access-production- access-development- access-sandbox-", Hex, 36),
    row("payment-key", "FLWSECK APP_USR- pdl_live_ pdl_sdbx_ duffel_ shippo_ EZAK EZTK", Url, 24),
    // Many providers
    row("jwt", "eyJ", Any, 36),
    row("api-key", "sk- sk_", Url, 20),
];

pub fn prefixes() -> impl Iterator<Item = (&'static str, &'static Format)> {
    static ALL: LazyLock<Vec<(&str, &Format)>> = LazyLock::new(|| {
        let prefixes =
            |format: &'static Format| format.prefixes.split(' ').map(move |it| (it, format));
        FORMATS.iter().flat_map(prefixes).collect()
    });
    ALL.iter().copied()
}

/// The rule of the format that a hit has, which says more than the rule that found it.
pub fn rule_of(hit: &str) -> Option<&'static str> {
    let matching = prefixes().filter(|(prefix, format)| {
        hit.starts_with(prefix) && format.find(hit, 0..prefix.len()).is_some()
    });
    matching.max_by_key(|(prefix, _)| prefix.len()).map(|(_, format)| format.rule)
}

impl Format {
    /// The token whose prefix is at `needle`.
    pub fn find<'a>(&self, text: &'a str, needle: Range<usize>) -> Option<&'a str> {
        let (prefix, after) = (&text[needle.clone()], &text[needle.end..]);
        // Mapbox's public tokens are `pk.` and a JWT.
        if !ends_at_boundary(&text[..needle.start]) || text[..needle.start].ends_with("pk.") {
            return None;
        }
        let body = split_run(head(after, value::LIMIT), |c| self.alphabet.has(c)).0;
        let is_token = body.len() >= self.shortest
            && self.prefixes.split(' ').any(|known| known == prefix)
            // At a token's full length, even a body that looks typed is not worth the risk.
            && (randomness::is_token_body(body) || randomness::is_counting(body) || matches!(self.alphabet, Upper))
            && !shape::has_filler(body)
            // Any JSON in base64 starts like a JWT.
            && (prefix != "eyJ" || body.trim_end_matches('.').contains('.') || body.len() >= 150);
        is_token.then(|| &text[needle.start..needle.end + self.length(after)])
    }

    /// A token may be longer than its format says, so it runs on while it does not read as words.
    fn length(&self, after: &str) -> usize {
        let mut length = 0;
        loop {
            let (signs, rest) = split_run(&after[length..], |c| Any.has(c) && !Url.has(c));
            let part = split_run(rest, |c| Url.has(c)).0;
            let is_word = part.bytes().all(|b| b.is_ascii_lowercase() || b == b'_')
                && !randomness::is_jumbled(part);
            let is_base64 = matches!(self.alphabet, Any) && !signs.contains(['.', ':', '|', ',']);
            let is_other = matches!(self.alphabet, Upper)
                || signs == "," && !rest.starts_with(['t', 'p', 'f'])
                || is_word && !is_base64;
            if part.is_empty() || length > 0 && is_other {
                return length
                    + split_run(signs, |c| c == '=' || is_base64 && is_among(c, "+/")).0.len();
            }
            length += signs.len() + part.len();
        }
    }
}

impl Alphabet {
    fn has(self, c: char) -> bool {
        match self {
            Hex => c.is_ascii_hexdigit() || c == '-',
            Upper => c.is_ascii_uppercase() || c.is_ascii_digit(),
            Alnum => c.is_ascii_alphanumeric(),
            Url => c.is_ascii_alphanumeric() || c == '-' || c == '_',
            Any => Url.has(c) || is_among(c, "+/=.~%$,"),
        }
    }
}
