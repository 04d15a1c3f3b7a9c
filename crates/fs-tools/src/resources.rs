//! Files as resources, under the same rules as `read_file`.

use std::io::Read;
use std::ops::ControlFlow;
use std::sync::Arc;

use fs_sandbox::{Entry, Event, File, Kind, Sandbox, Visitor, WalkEnd, Watcher};
use fs_text::{Buffer, Opened, PageSize, Request};
use mcp_dispatch::protocol::{Resource, ResourceContents, ResourceTemplate, RpcError};
use mcp_dispatch::{
    Context, Notifier, Outcome, ResourcePage, ResourceProvider, ResourceRead, Watch,
};

use crate::ErrorCode;
use crate::call::Shared;
use crate::cursor::Cursors;
use crate::error::ToolError;

const PAGE_RESOURCES: usize = 200;

#[derive(Clone)]
pub(crate) struct Files {
    pub(crate) sandbox: Sandbox,
    pub(crate) shared: Arc<Shared>,
    watcher: Watcher,
}

impl Files {
    pub(crate) fn new(sandbox: Sandbox, shared: Arc<Shared>) -> Self {
        Self { watcher: Watcher::new(sandbox.clone()), sandbox, shared }
    }

    /// Each folder's template, and the path that its variable is relative to.
    pub(crate) fn folder_templates(&self) -> impl Iterator<Item = (ResourceTemplate, String)> {
        self.sandbox.folders().into_iter().filter_map(|folder| {
            let top =
                if self.sandbox.names_folders() { folder.name.clone() } else { String::new() };
            let uri = self.sandbox.uri(&top)?;
            let template = ResourceTemplate::new(
                format!("{}/{{+path}}", uri.strip_suffix('/').unwrap_or(&uri)),
                &folder.name,
            );
            Some((
                ResourceTemplate {
                    description: Some(format!("A file in {}", folder.name)),
                    ..template
                },
                top,
            ))
        })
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
        let (identity, interrupt) =
            (|| fs_search::identity(file.metadata()), || context.is_cancelled());
        let request = Request {
            enough_bytes: limit,
            identity: &identity,
            interrupt: &interrupt,
            ..Request::default()
        };
        let opened = self
            .shared
            .converter
            .open(file.clone(), &mut buffer, &request)
            .map_err(|error| ToolError::converting(file.path(), error))?;
        if matches!(opened, Opened::Image)
            && file.metadata().size <= limit as u64
            && let Ok(image) = self.shared.converter.image(file.clone(), &interrupt)
        {
            return Ok(ResourceContents::blob(uri, image.media_type, &image.bytes));
        }
        let Opened::Text(mut text, _) = opened else {
            if file.metadata().size > limit as u64 {
                return Err(too_large());
            }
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
}

impl ResourceProvider for Files {
    fn list(&self, cursor: Option<&str>, context: &Context<'_>) -> Result<ResourcePage, RpcError> {
        let cursors = Cursors::of(&"resources");
        let from: String = cursors
            .read(cursor)
            .map_err(|error| RpcError::invalid_params(error.message))?
            .unwrap_or_default();
        let started = std::time::Instant::now();
        let interrupt =
            || context.is_cancelled() || started.elapsed() >= self.shared.limits.search_time;
        // A folder that is unplugged has no resources, which is no error.
        let Ok(mut walk) = self.sandbox.walk("") else { return Ok(ResourcePage::default()) };
        (walk.from, walk.interrupt) = (&from, &interrupt);

        let (mut resources, mut next) = (Vec::new(), None);
        let end = walk.run(&Readable(&self.sandbox), |event| match event {
            Event::Item(resource) if resources.len() == PAGE_RESOURCES => {
                next = Some(resource.name);
                ControlFlow::Break(())
            }
            Event::Item(resource) => {
                resources.push(resource);
                ControlFlow::Continue(())
            }
            Event::Skipped(_) => ControlFlow::Continue(()),
        });
        if let WalkEnd::Interrupted(path) = end {
            next = Some(path);
        }
        Ok(ResourcePage {
            resources,
            next_cursor: next.map(|path| cursors.write(&path)),
            ..ResourcePage::default()
        })
    }

    fn read(&self, uri: &str, context: &Context<'_>) -> Outcome<ResourceRead> {
        let file =
            self.sandbox.open(file_uri(uri)?).map_err(|error| refusal(uri, &error.into()))?;
        Ok(self
            .whole(&file, uri, self.shared.limits.resource_bytes, context)
            .map_err(|error| refusal(uri, &error))?
            .into())
    }

    fn templates(&self) -> Vec<ResourceTemplate> {
        self.folder_templates().map(|(template, _)| template).collect()
    }

    fn can_subscribe(&self) -> bool {
        true
    }

    fn subscribe(&self, uri: &str, notifier: Notifier) -> Result<Watch, RpcError> {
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
        ErrorCode::TooLarge | ErrorCode::Unsupported => RpcError::invalid_params(error.to_string()),
        ErrorCode::Io | ErrorCode::Changed => RpcError::internal(error.to_string()),
        _ => RpcError::resource_not_found(&crate::format::cut(uri, 8192), error.to_string()),
    }
}

struct Readable<'a>(&'a Sandbox);

impl Visitor for Readable<'_> {
    type Item = Resource;
    type Scratch = ();

    fn wants(&self, entry: &Entry<'_>) -> bool {
        entry.kind() == Kind::File && entry.may_read()
    }

    fn visit(&self, entry: &Entry<'_>, (): &mut (), _: &dyn Fn() -> bool) -> Option<Resource> {
        Some(Resource {
            size: Some(entry.metadata().ok()?.size),
            ..Resource::new(self.0.uri(entry.path())?, entry.path())
        })
    }
}
