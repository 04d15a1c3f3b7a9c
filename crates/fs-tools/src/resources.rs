//! Files as resources, under the same rules as `read_file`.

use std::collections::VecDeque;
use std::io::Read;
use std::sync::Arc;

use fs_content::Portion;
use fs_sandbox::{Entry, File, FolderStatus, Ignores, Kind, ResolvedPath, Sandbox, Watcher};
use fs_text::{Buffer, Opened, PageSize};
use mcp_dispatch::protocol::{Resource, ResourceContents, ResourceTemplate, RpcError};
use mcp_dispatch::{Context, Notifier, Outcome, ResourcePage, ResourceRead, Watch};

use crate::ErrorCode;
use crate::call::Shared;
use crate::error::ToolError;

/// Some clients read the whole list before they offer any tool. The templates reach every file.
const LISTED_RESOURCES: usize = 100;

/// No more directories than this are read to fill the list.
const LISTED_DIRECTORIES: usize = 100;

pub(crate) const PATH_VARIABLE: &str = "{+path}";

/// The resources of one sandbox.
pub(crate) struct Files {
    pub(crate) sandbox: Sandbox,
    pub(crate) shared: Arc<Shared>,
    watcher: Watcher,
}

impl Files {
    pub(crate) fn new(sandbox: Sandbox, shared: Arc<Shared>) -> Self {
        Self { watcher: Watcher::new(sandbox.clone()), sandbox, shared }
    }

    /// Whether `uri_template` is one of the folders'.
    pub(crate) fn has_template(&self, uri_template: &str) -> bool {
        self.templates().iter().any(|template| template.uri_template == uri_template)
    }

    /// The first files that a breadth-first walk meets, without hidden and ignored ones.
    fn nearest_the_top(&self) -> Vec<Resource> {
        let mut resources = Vec::new();
        let top = ResolvedPath::TOP;
        let mut pending = VecDeque::from([(Ignores::above(&self.sandbox, &top), top)]);
        for _ in 0..LISTED_DIRECTORIES {
            let Some((above, path)) = pending.pop_front() else { break };
            // A folder that is unplugged has no resources, which is no error.
            let Ok(directory) = self.sandbox.list(&path) else { continue };
            let ignores = above.within(&directory);
            let mut entries: Vec<_> = directory.entries().collect();
            entries.sort_unstable_by_key(Entry::name);
            for entry in entries {
                if entry.is_hidden() || ignores.ignores(&entry) {
                    continue;
                }
                if entry.kind() == Kind::Directory && pending.len() < LISTED_DIRECTORIES {
                    pending.push_back((ignores.clone(), entry.path().clone()));
                } else if entry.may_read() {
                    resources.extend(self.resource(&entry));
                }
                if resources.len() == LISTED_RESOURCES {
                    return resources;
                }
            }
        }
        resources
    }

    fn resource(&self, entry: &Entry<'_>) -> Option<Resource> {
        let resource = Resource::new(self.sandbox.uri(entry.path())?, entry.path().to_string());
        Some(Resource { size: Some(entry.metadata().ok()?.size), ..resource })
    }

    /// All of `file`, if that takes at most `limit` bytes and loses nothing.
    pub(crate) fn whole(
        &self,
        file: &File,
        uri: &str,
        limit: usize,
        context: &Context<'_>,
    ) -> Result<ResourceContents, ToolError> {
        let failed = |cause: std::io::Error| ToolError::converting(file.path(), cause);
        let too_large = || {
            ErrorCode::TooLarge.because(format!(
                "{} is over {limit} bytes; read it in pages with the read_file tool",
                file.path()
            ))
        };
        let mut buffer = Buffer::default();
        let portion = Portion {
            enough_bytes: limit,
            interrupt: &|| context.is_cancelled(),
            ..Portion::default()
        };
        let contents = self.shared.contents();
        let opened = contents
            .open(file.clone(), &mut buffer, &portion)
            .map_err(|error| ToolError::converting(file.path(), error))?;
        if matches!(opened, Opened::Image)
            && file.metadata().size <= limit as u64
            && let Ok(image) = self.shared.converter.image(file.clone(), portion.interrupt)
        {
            return Ok(ResourceContents::blob(uri, image.media_type, &image.bytes));
        }
        let Opened::Text(mut text, _) = opened else {
            if file.metadata().size > limit as u64 {
                return Err(too_large());
            }
            self.sandbox.require_readable_members(file)?;
            let mut bytes = Vec::new();
            file.clone().read_to_end(&mut bytes).map_err(failed)?;
            return Ok(ResourceContents::blob(uri, "application/octet-stream", &bytes));
        };
        let page = text.page(text.start(), PageSize::bytes(limit)).map_err(failed)?;
        if !page.is_last {
            return Err(too_large());
        }
        // A resource has no note in which to say so.
        if page.undecodable > 0 {
            return Err(ErrorCode::Unsupported.because(format!(
                "{} doesn't decode cleanly; read it with the read_file tool",
                file.path()
            )));
        }
        Ok(ResourceContents::text(uri, "text/plain", page.text))
    }

    pub(crate) fn list(&self, cursor: Option<&str>) -> Result<ResourcePage, RpcError> {
        if cursor.is_some() {
            return Err(RpcError::invalid_params("The list of resources has only one page"));
        }
        Ok(ResourcePage { resources: self.nearest_the_top(), ..ResourcePage::default() })
    }

    pub(crate) fn read(&self, uri: &str, context: &Context<'_>) -> Outcome<ResourceRead> {
        let file =
            self.sandbox.open(file_uri(uri)?).map_err(|error| refusal(uri, &error.into()))?;
        Ok(self
            .whole(&file, uri, self.shared.limits.resource_bytes, context)
            .map_err(|error| refusal(uri, &error))?
            .into())
    }

    pub(crate) fn templates(&self) -> Vec<ResourceTemplate> {
        let template = |folder: FolderStatus| {
            let top = if self.sandbox.names_folders() { &folder.name } else { "" };
            let uri = self.sandbox.uri(&ResolvedPath::from_names(top))?;
            let uri_template = format!("{}/{PATH_VARIABLE}", uri.trim_suffix('/'));
            Some(ResourceTemplate {
                description: Some(format!("A file in {}", folder.name)),
                ..ResourceTemplate::new(uri_template, &folder.name)
            })
        };
        self.sandbox.folders().into_iter().filter_map(template).collect()
    }

    pub(crate) fn subscribe(&self, uri: &str, notifier: Notifier) -> Result<Watch, RpcError> {
        let watch = self.watcher.watch(file_uri(uri)?, move || notifier.notify());
        Ok(Box::new(watch.map_err(|error| refusal(uri, &error.into()))?))
    }
}

fn file_uri(uri: &str) -> Result<&str, RpcError> {
    let is_file = uri.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:/"));
    if is_file {
        Ok(uri)
    } else {
        Err(refusal(uri, &ErrorCode::NotFound.because("resources here have file:// URIs")))
    }
}

fn refusal(uri: &str, error: &ToolError) -> RpcError {
    match error.code {
        ErrorCode::TooLarge | ErrorCode::Unsupported => RpcError::invalid_params(error.text()),
        ErrorCode::Io | ErrorCode::Changed => RpcError::internal(error.text()),
        _ => RpcError::resource_not_found(&crate::format::cut(uri, 8192), error.text()),
    }
}
