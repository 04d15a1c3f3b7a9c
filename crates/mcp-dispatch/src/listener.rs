//! One stream on which a client hears of changes.
//!
//! A handshake client subscribes to one resource at a time and hears of all on its session's
//! stream. A stateless client opens a stream per `subscriptions/listen`.

use std::sync::{Arc, Weak};

use mcp_protocol::{RequestId, ResultMeta, ServerNotification, SubscriptionFilter, encode};

use crate::outbox::Outbox;
use crate::sync::Mutex;

/// Whatever keeps a subscription going. It is dropped when the subscription ends.
pub type Watch = Box<dyn Send>;

/// Tells one subscriber that one resource has changed.
#[derive(Clone, Debug)]
pub struct Notifier {
    listener: Weak<Listener>,
    uri: String,
}

impl Notifier {
    pub(crate) fn new(listener: &Arc<Listener>, uri: &str) -> Self {
        Self { listener: Arc::downgrade(listener), uri: uri.to_owned() }
    }

    /// Sends the notification, unless the subscriber has left.
    pub fn notify(&self) {
        if let Some(listener) = self.listener.upgrade() {
            listener.send(&ServerNotification::ResourceUpdated {
                uri: &self.uri,
                meta: listener.meta(),
            });
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum List {
    Tools,
    Prompts,
    Resources,
}

#[derive(Default)]
pub(crate) struct Listener {
    /// The `subscriptions/listen` request, for a stateless client.
    pub(crate) id: Option<RequestId>,
    pub(crate) lists: Mutex<SubscriptionFilter>,
    /// Absent until the client may hear from us, and after the stream's last message.
    pub(crate) outbox: Mutex<Option<Arc<dyn Outbox>>>,
}

impl Listener {
    pub(crate) fn list_changed(&self, list: List) {
        let meta = self.meta();
        let wanted = self.lists.lock();
        let notification = match list {
            List::Tools if wanted.tools_list_changed => ServerNotification::ToolsChanged { meta },
            List::Prompts if wanted.prompts_list_changed => {
                ServerNotification::PromptsChanged { meta }
            }
            List::Resources if wanted.resources_list_changed => {
                ServerNotification::ResourcesChanged { meta }
            }
            _ => return,
        };
        drop(wanted);
        self.send(&notification);
    }

    pub(crate) fn meta(&self) -> Option<ResultMeta<'_>> {
        self.id.as_ref().map(|id| ResultMeta { subscription_id: Some(id), ..ResultMeta::default() })
    }

    fn send(&self, notification: &ServerNotification<'_>) {
        let outbox = self.outbox.lock().clone();
        if let Some(outbox) = outbox {
            outbox.send(encode::notification(notification));
        }
    }
}
