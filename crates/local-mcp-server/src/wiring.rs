//! From options to a running server.

use std::collections::HashMap;
use std::process::ExitCode;

use fs_content::{Encodings, Named, TextStore};
use fs_edit::Editor;
use fs_tools::{Converter, FileTools, Outliner, Ranker, ToolRule, TreeOptions};
use mcp_dispatch::Dispatcher;
use server_setup::{AuditLog, Flags, RateLimit, Settings, User, Vocabulary};
use tracing::Level;

use crate::cli::Serve;
use crate::{Result, limits, parser};

const VOCABULARY: Vocabulary = Vocabulary {
    is_change: fs_tools::is_writing_tool,
    arguments: fs_tools::arguments_without_contents,
};

pub(crate) fn serve(serve: &Serve) -> Result<ExitCode> {
    let flags = serve.flags.clone().after_folders(&serve.folders);
    let settings = settings(&flags)?;
    if serve.http.enabled {
        let users = settings.users()?;
        crate::http::serve(start(&flags, &settings, &users)?, &serve.http, &settings, &users)?;
    } else {
        let dispatcher = start(&flags, &settings, &[])?;
        transport_stdio::serve_within(&dispatcher, limits::stdio(&settings.limits))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// With no `users`, every caller reaches all the folders.
pub(crate) fn start(flags: &Flags, settings: &Settings, users: &[User]) -> Result<Dispatcher> {
    let level = if flags.debug { Level::DEBUG } else { Level::WARN };
    tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).init();

    let sandboxes = count_sandboxes(users).max(1);
    let mut index = limits::index(&settings.limits);
    index.memory_bytes /= sandboxes;
    let mut tree = TreeOptions { watch: flags.watch, ..TreeOptions::default() };
    tree.memory_bytes /= sandboxes;
    let parsing = limits::converter(&settings.limits);
    let ranking_bytes = if flags.no_index { 0 } else { limits::ranking_bytes(&settings.limits) };
    let mut tools = tools(settings)
        .index((!flags.no_index).then_some(index))
        .tree((!flags.no_index).then_some(tree))
        .ranker(Ranker::new(ranking_bytes))
        .converter(converter(settings)?)
        .outliner(Outliner::new(parser::isolation(parser::FOR_OUTLINES)?, parsing));
    if settings.sandbox.may_append() {
        tools = tools.editor(editor(settings)?);
    }
    if !users.is_empty() {
        let sandboxes: HashMap<_, _> =
            users.iter().map(|user| (user.name.clone(), user.sandbox.clone())).collect();
        tools = tools.sandbox_for(move |user| sandboxes.get(&user.name).cloned());
    }

    let mut builder = add(tools, settings)?;
    // It comes first, so that a change which it refuses isn't logged as about to be made.
    if let Some(limit) = RateLimit::of(users) {
        builder = builder.hook(limit);
    }
    if let Some(path) = &settings.audit_log {
        builder = builder.hook(AuditLog::open(path, VOCABULARY)?);
    }
    Ok(builder.try_build()?)
}

fn converter(settings: &Settings) -> Result<Converter> {
    let limits = &settings.limits;
    let converter =
        Converter::new(parser::isolation(parser::FOR_DOCUMENTS)?, limits::converter(limits));
    let Some((cache, build)) = settings.cache.as_ref().zip(parser::build()) else {
        return Ok(converter);
    };
    let bytes = limits::stored_text_bytes(limits);
    Ok(converter.storing(TextStore::new(cache, settings.sandbox.clone(), &build, bytes)))
}

/// Each has an index of its own.
fn count_sandboxes(users: &[User]) -> usize {
    let is_first = |(place, user): &(usize, &User)| {
        !users[..*place].iter().any(|earlier| earlier.sandbox.is_clone_of(&user.sandbox))
    };
    users.iter().enumerate().filter(is_first).count()
}

/// Fails where [`start`] would on the settings, without touching anything.
pub(crate) fn check(flags: &Flags) -> Result<Settings> {
    let settings = settings(flags)?;
    add(tools(&settings), &settings)?.try_build()?;
    Ok(settings)
}

pub(crate) fn settings(flags: &Flags) -> Result<Settings> {
    let settings = Settings::resolve(flags.clone())?;
    for problem in settings.sandbox.folders().into_iter().filter_map(|folder| folder.problem) {
        eprintln!("warning: {problem}");
    }
    if flags.allow_write && !settings.sandbox.may_write() {
        eprintln!(
            "warning: --allow-write doesn't override the config file; give the folder a `write` rule there"
        );
    }
    Ok(settings)
}

fn tools(settings: &Settings) -> FileTools {
    let mut tools = FileTools::new(settings.sandbox.clone()).limits(limits::tools(settings));
    for (name, table) in &settings.tools {
        let rule = ToolRule { disabled: table.enabled == Some(false), paths: table.paths.clone() };
        tools = tools.rule(name, rule);
    }
    tools
}

fn add(tools: FileTools, settings: &Settings) -> Result<mcp_dispatch::Builder> {
    let builder = Dispatcher::builder(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    let mut encodings = Encodings::default();
    for (folder, label) in settings.encodings() {
        let Some(named) = Named::of(label) else {
            let why = format!("the encoding {label:?} is not one such as {}", Named::EXAMPLES);
            return Err(settings.error_in(label, &why).into());
        };
        if let Some(folder) = folder {
            encodings = encodings.in_folder(folder, named);
        }
    }
    Ok(tools.encodings(encodings).add_to(builder).map_err(|error| settings.locate(&error))?)
}

fn editor(settings: &Settings) -> Result<Editor> {
    let state = settings
        .state
        .as_ref()
        .ok_or("there is no home folder to keep undo history in; give --state-dir")?;
    let editor =
        Editor::new(settings.recovery.clone(), state.path(), limits::editor(&settings.limits));
    if let Err(error) = editor.recover() {
        eprintln!("warning: {error}");
    }
    Ok(editor)
}
