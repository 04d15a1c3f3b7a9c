//! Finding the hits in one text, a run of lines at a time.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};

use fs_text::{Document, Run, Unit};

use crate::loose::Flow;
use crate::{ContentQuery, Detail, Hit, Landmark, Line, Pattern, Tally};

pub(crate) struct Scan<'a> {
    query: &'a ContentQuery,
    pattern: &'a Pattern,
    /// Only hits on these lines are reported.
    wanted: Range<u64>,
    /// The number of the next run's first line.
    pub(crate) next_line: u64,
    pub(crate) count: u64,
    pub(crate) matches: u64,
    pub(crate) tally: Tally,
    /// A place before the first hit and its context.
    pub(crate) landmark: Option<Landmark>,
    /// The next, once it is far enough behind.
    next_landmark: Option<Landmark>,
    hits: VecDeque<Hit>,
    /// The last lines before the next run, in case it starts with a hit.
    recent: VecDeque<Line>,
    /// The latest matching line, wanted or not. Context stops short of it.
    last_match: u64,
}

impl<'a> Scan<'a> {
    /// `from_line` is where to resume in the query's direction, or 0.
    pub(crate) fn new(query: &'a ContentQuery, from_line: u64) -> Self {
        let wanted = if query.from_end && from_line > 0 {
            0..from_line.saturating_add(1)
        } else {
            from_line..u64::MAX
        };
        Self {
            query,
            pattern: &query.pattern,
            matches: 0,
            wanted,
            next_line: 1,
            count: 0,
            tally: Tally::default(),
            landmark: None,
            next_landmark: None,
            hits: VecDeque::new(),
            recent: VecDeque::new(),
            last_match: 0,
        }
    }

    /// Scans all of a document's text at once, since a match may span its lines.
    pub(crate) fn feed_document(&mut self, document: &Document) {
        // In other formats a cell is always on one line.
        let has_pages = matches!(document.extent(), Some((Unit::Page, _)));
        let flow = if has_pages { Flow::Cells } else { Flow::Text };
        self.pattern = self.query.pattern.for_documents(flow);
        _ = self.feed(Run::whole(document.text()));
    }

    /// Breaks once no later run could change the result.
    pub(crate) fn feed(&mut self, run: Run<'_>) -> ControlFlow<()> {
        let pattern = self.pattern;
        let mut lines = std::iter::successors(pattern.next_line(run.text, 0), |line| {
            pattern.next_line(run.text, line.end + 1)
        });
        match self.query.detail {
            Detail::Presence if lines.next().is_some() => {
                self.count = 1;
                ControlFlow::Break(())
            }
            Detail::Presence => ControlFlow::Continue(()),
            Detail::Count => {
                for line in lines {
                    self.count += 1;
                    self.matches += pattern.matches(&run.text[line]).count().max(1) as u64;
                }
                ControlFlow::Continue(())
            }
            Detail::Tally => {
                for line in lines {
                    self.count += 1;
                    pattern.values(&run.text[line], |value| self.tally.add(value, 1));
                }
                ControlFlow::Continue(())
            }
            Detail::Lines => self.collect(run),
        }
    }

    /// Hears that the next run starts at `here`.
    pub(crate) fn pass(&mut self, here: Landmark) {
        let is_behind =
            |next: Landmark| u64::from(next.line) + self.query.context as u64 <= self.next_line;
        if self.hits.is_empty() && self.next_landmark.is_none_or(is_behind) {
            self.landmark = self.next_landmark.replace(here).or(self.landmark);
        }
    }

    pub(crate) fn into_hits(self) -> Vec<Hit> {
        if self.query.from_end { self.hits.into_iter().rev().collect() } else { self.hits.into() }
    }

    /// Whether the scan has passed the place that it resumed from.
    pub(crate) fn has_advanced(&self) -> bool {
        self.next_line > self.wanted.start.max(1)
    }

    fn collect(&mut self, Run { text, is_last, .. }: Run<'_>) -> ControlFlow<()> {
        let context = self.query.context as u64;
        // Counting is the costly part of a file with no hits, and its last run needs none.
        let mut run_lines = None;
        let mut end_line = |first: u64| first + *run_lines.get_or_insert_with(|| count_lines(text));
        let is_before_wanted = self.wanted.start > 0
            && !is_last
            && end_line(self.next_line) + context < self.wanted.start;
        let matches = if is_before_wanted { VecDeque::new() } else { self.matches_in(text) };

        self.finish_context(text, matches.front().map_or(u64::MAX, |(number, _)| *number));
        for (index, (number, line)) in matches.iter().enumerate() {
            if self.wanted.contains(number)
                && (self.query.from_end || self.hits.len() < self.query.max_hits_per_file)
            {
                let next_match = matches.get(index + 1).map_or(u64::MAX, |(number, _)| *number);
                let hit = self.hit(text, *number, line.clone(), next_match);
                if self.hits.len() == self.query.max_hits_per_file {
                    self.hits.pop_front();
                }
                self.hits.push_back(hit);
            }
            self.last_match = *number;
        }
        self.count = self.hits.len() as u64;
        if is_last {
            return ControlFlow::Break(());
        }

        self.next_line = end_line(self.next_line);
        let latest: Vec<_> =
            lines_before(text, text.len(), self.next_line).take(self.query.context).collect();
        self.recent.extend(latest.into_iter().rev());
        self.recent.drain(..self.recent.len().saturating_sub(self.query.context));

        let is_full = !self.query.from_end && self.hits.len() >= self.query.max_hits_per_file;
        let last_needed = if is_full {
            self.hits.back().map_or(0, |hit| hit.line.number + 1)
        } else {
            self.wanted.end
        };
        if self.next_line >= last_needed.saturating_add(context) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// The matching lines that can become hits, and the one on either side that bounds their context.
    fn matches_in(&self, text: &[u8]) -> VecDeque<(u64, Range<usize>)> {
        let mut matches = VecDeque::new();
        let mut number = self.next_line;
        let mut counted = 0;
        let mut wanted = 0;
        let mut from = 0;
        while let Some(line) = self.pattern.next_line(text, from) {
            number += count_lines(&text[counted..line.start]);
            counted = line.start;
            from = line.end + 1;
            matches.push_back((number, line));
            wanted += usize::from(self.wanted.contains(&number));
            if number >= self.wanted.end
                || !self.query.from_end && wanted > self.query.max_hits_per_file
            {
                break;
            }
            // The first match stays, since it bounds the context of the previous run's last hit.
            if self.query.from_end && matches.len() > self.query.max_hits_per_file.saturating_add(2)
            {
                matches.remove(1);
            }
        }
        matches
    }

    fn hit(&self, text: &[u8], number: u64, line: Range<usize>, next_match: u64) -> Hit {
        let context = self.query.context;
        let earlier =
            lines_before(text, line.start, number).chain(self.recent.iter().rev().cloned());
        let mut before: Vec<_> =
            earlier.take(context).take_while(|line| line.number > self.last_match).collect();
        before.reverse();
        let after = lines_from(text, line.end + 1, number + 1)
            .take(context)
            .take_while(|line| line.number < next_match);
        let bytes = &text[line];
        Hit {
            part: None,
            before,
            line: Line::new(number, bytes, self.pattern.matches(bytes)),
            after: after.collect(),
        }
    }

    /// Gives the previous run's last hit the context that lies in this one.
    fn finish_context(&mut self, text: &[u8], next_match: u64) {
        let Some(hit) = self.hits.back_mut().filter(|hit| hit.line.number == self.last_match)
        else {
            return;
        };
        let missing = self.query.context - hit.after.len();
        hit.after.extend(
            lines_from(text, 0, self.next_line)
                .take(missing)
                .take_while(|line| line.number < next_match),
        );
    }
}

fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// The lines that start at `offset`, where line `number` does.
fn lines_from(text: &[u8], offset: usize, number: u64) -> impl Iterator<Item = Line> {
    let lines = text.get(offset..).unwrap_or_default().split_inclusive(|byte| *byte == b'\n');
    lines
        .zip(number..)
        .map(|(line, number)| Line::new(number, line.trim_suffix(b"\n"), std::iter::empty()))
}

/// The lines before `offset`, where line `number` starts, nearest first.
fn lines_before(text: &[u8], offset: usize, number: u64) -> impl Iterator<Item = Line> {
    let lines = text[..offset]
        .strip_suffix(b"\n")
        .into_iter()
        .flat_map(|text| text.rsplit(|byte| *byte == b'\n'));
    lines.zip((1..number).rev()).map(|(line, number)| Line::new(number, line, std::iter::empty()))
}
