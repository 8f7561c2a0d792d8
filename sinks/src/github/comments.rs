//! Lists the comments of several pull requests in one query.

use plan_to_git_engine::{Error, Failure};
use serde::Deserialize;

use super::GitHub;
use super::query::{Actor, PAGE_INFO, Page, Variables, read};
use crate::forge::{Comment, CommentLink, PullId};

/// GitHub ends a query after 10 s, and comments are long.
const PULLS_PER_QUERY: usize = 25;
/// The ties to a repository that only its owners can grant. They stand in for write access, which
/// GitHub tells only to those who have it.
const MEMBERS: [&str; 3] = ["OWNER", "MEMBER", "COLLABORATOR"];

pub struct JudgedComment {
    pub comment: Comment,
    pub is_own: bool,
    /// The pull request's author or a member of the project wrote it.
    pub is_trusted: bool,
}

/// What was read of one pull request: `None` if it cannot be found, or why it was refused.
type PerPull<T> = Result<Option<T>, Error>;

/// The comments of pull requests that are all on one site.
pub fn list(
    github: &GitHub,
    pulls: &[&PullId],
) -> Result<Vec<PerPull<Vec<JudgedComment>>>, Failure> {
    let mut lists: Vec<_> = pulls.iter().map(|_| Ok(Some(Vec::new()))).collect();
    // The index of each pull request that has more comments, and the cursor for them.
    let mut unread: Vec<(usize, Option<String>)> = (0..pulls.len()).map(|it| (it, None)).collect();
    while !unread.is_empty() {
        let batch: Vec<_> = unread.drain(..unread.len().min(PULLS_PER_QUERY)).collect();
        let asked: Vec<_> =
            batch.iter().map(|(it, after)| (pulls[*it], after.as_deref())).collect();
        for ((index, after), found) in batch.iter().zip(ask(github, &asked)?) {
            let Ok(Some(ListedPull { author, comments })) = found else {
                lists[*index] = found.map(|_| None);
                continue;
            };
            unread.extend(comments.next(after.as_deref())?.map(|next| (*index, Some(next))));
            if let Ok(Some(list)) = &mut lists[*index] {
                for comment in comments.into_nodes() {
                    list.push(comment.judge(author.as_ref())?);
                }
            }
        }
    }
    Ok(lists)
}

fn ask(
    github: &GitHub,
    pulls: &[(&PullId, Option<&str>)],
) -> Result<Vec<PerPull<ListedPull>>, Failure> {
    let mut variables = Variables::default();
    let mut fields = String::new();
    for (index, (pull, after)) in pulls.iter().enumerate() {
        let repository = variables.repository(index, &pull.project);
        let number = variables.add(&format!("number{index}"), "Int!", pull.number);
        let after = variables.add(&format!("after{index}"), "String", *after);
        fields += &format!(
            "{repository} {{ pullRequest(number: {number}) {{ author {{ login }} \
             comments(first: 100, after: {after}) {{ {PAGE_INFO} \
             nodes {{ url body viewerDidAuthor authorAssociation author {{ login }} }} }} }} }} "
        );
    }
    let site = pulls.first().map_or("", |(pull, _)| &pull.project.site);
    let answer = github.graphql(site, &variables.into_request(&fields, ""))?;
    let pull = |index| read(&answer.field(&format!("r{index}"))?["pullRequest"]);
    Ok((0..pulls.len()).map(pull).collect())
}

#[derive(Deserialize)]
struct ListedPull {
    author: Option<Actor>,
    comments: Page<ListedComment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedComment {
    url: String,
    body: String,
    viewer_did_author: bool,
    author_association: String,
    /// A deleted account is null.
    author: Option<Actor>,
}

impl ListedComment {
    fn judge(self, pull_author: Option<&Actor>) -> Result<JudgedComment, Error> {
        let is_by_author = pull_author.is_some() && self.author.as_ref() == pull_author;
        Ok(JudgedComment {
            is_own: self.viewer_did_author,
            is_trusted: is_by_author || MEMBERS.contains(&self.author_association.as_str()),
            comment: Comment { link: link(self.url)?, body: self.body },
        })
    }
}

/// GraphQL's `databaseId` has only 32 bits, so the id is taken from the address.
fn link(url: String) -> Result<CommentLink, Error> {
    match url.rsplit_once("#issuecomment-").and_then(|(_, id)| id.parse().ok()) {
        Some(id) => Ok(CommentLink { id, url }),
        None => Err(Error::new(format!("{url:?} is not the address of a comment"))),
    }
}
