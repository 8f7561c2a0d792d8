//! The sinks that this repository's plans are owed to.

use crate::ledger::SinkKind;
use crate::{Descriptor, Engine, Result, Role, Sink};

/// A sink of the pipeline. One that could not be built keeps its queue, and `sink` says why.
pub struct ActiveSink {
    pub name: String,
    pub sink: Result<Box<dyn Sink>>,
    pub kind: SinkKind,
}

impl Engine {
    /// The sinks that serve this repository. It may start git and the forges' clients.
    pub(crate) fn all_sinks(&self) -> Vec<ActiveSink> {
        self.serving(self.config.active(Role::Sink))
    }

    /// The same, without those that only print.
    pub(crate) fn hook_sinks(&self) -> Vec<ActiveSink> {
        self.serving(self.hook_sink_names())
    }

    pub(crate) fn hook_sink_names(&self) -> Vec<&str> {
        let prints =
            |name: &str| Descriptor::find(Role::Sink, name).is_some_and(|sink| sink.prints);
        let mut names = self.config.active(Role::Sink);
        names.retain(|name| !prints(name));
        names
    }

    fn serving(&self, names: Vec<&str>) -> Vec<ActiveSink> {
        let built = names.iter().map(|&name| ActiveSink {
            name: name.to_owned(),
            sink: self.sink(name),
            kind: SinkKind::Branches,
        });
        let serves = |active: &ActiveSink| active.sink.as_ref().map_or(true, |sink| sink.serves());
        let mut sinks: Vec<_> = built.filter(serves).collect();
        if let Some(first) = names.first()
            && sinks.is_empty()
            && let Some(error) = self.unserved()
        {
            // The queue must stay, and somebody has to say why.
            sinks.push(ActiveSink {
                name: (*first).to_owned(),
                sink: Err(error),
                kind: SinkKind::Branches,
            });
        }
        let takes_commits =
            |active: &ActiveSink| active.sink.as_ref().is_ok_and(|it| it.takes_commits());
        let is_alone = sinks.iter().all(takes_commits);
        for active in &mut sinks {
            if takes_commits(active) {
                active.kind = SinkKind::Commits { is_alone };
            }
        }
        sinks
    }
}
