//! Tables whose cells have lines around them.

use super::direction::reads_leftwards;
use super::rules::{Rule, Rules, SLACK, between};
use super::runs::Run;
use super::table::{self, Cell, is_number};

/// In points, the narrowest column or row. Closer lines are one double line.
const MIN_CELL: f32 = 4.5;

/// An empty column that is narrower than this many font sizes is only a gap between others.
const MIN_EMPTY_COLUMN: f32 = 2.5;

/// Lines that cross each other.
struct Grid<'a> {
    rules: &'a Rules,
    /// The edges of its columns from the left, and of its rows from the top.
    xs: Vec<f32>,
    ys: Vec<f32>,
}

/// The text of one row of characters, by column.
type Line = Vec<String>;

/// Puts one run in place of all those of each table.
pub(super) fn gather_tables(runs: &mut Vec<Run>, rules: &Rules) {
    let mut grids = grids(rules);
    grids.extend(upright_grids(rules, runs));
    for grid in grids {
        if grid.is_part_of_a_row(runs) {
            continue;
        }
        let inside: Vec<_> = runs.iter().filter(|run| grid.holds(run)).collect();
        let Some(text) = grid.text(&inside) else { continue };
        let order = inside.iter().map(|run| run.order).min().unwrap_or(0);
        let left = grid.xs[0];
        let right = grid.xs[grid.xs.len() - 1];
        let table = Run {
            text,
            left,
            right,
            y: inside[0].y,
            size: inside[0].size,
            order,
            paragraph: None,
            is_table: true,
        };
        runs.retain(|run| !grid.holds(run));
        runs.insert(runs.partition_point(|run| run.y >= table.y), table);
    }
}

/// The sets of crossing lines that make two rows of two columns, or one of three, smallest first.
fn grids(rules: &Rules) -> Vec<Grid<'_>> {
    let mut is_level_taken = vec![false; rules.level.len()];
    let mut is_upright_taken = vec![false; rules.upright.len()];
    let take_crossing =
        |rule: &Rule, others: &[Rule], is_taken: &mut [bool], found: &mut Vec<Rule>| {
            let first = others.partition_point(|other| other.position < rule.start - SLACK);
            for (other, index) in
                between(others, rule.start - SLACK, rule.end + SLACK).iter().zip(first..)
            {
                if other.covers(rule.position) && !std::mem::replace(&mut is_taken[index], true) {
                    found.push(*other);
                }
            }
        };
    let mut grids = Vec::new();
    for start in 0..rules.upright.len() {
        if std::mem::replace(&mut is_upright_taken[start], true) {
            continue;
        }
        let mut upright = vec![rules.upright[start]];
        let mut level = Vec::new();
        let mut upright_done = 0;
        let mut level_done = 0;
        while upright_done < upright.len() {
            for rule in &upright[upright_done..] {
                take_crossing(rule, &rules.level, &mut is_level_taken, &mut level);
            }
            upright_done = upright.len();
            for rule in &level[level_done..] {
                take_crossing(rule, &rules.upright, &mut is_upright_taken, &mut upright);
            }
            level_done = level.len();
        }
        let xs = edges(&upright, &level);
        let mut ys = edges(&level, &upright);
        ys.reverse();
        if xs.len() > 2 && ys.len() > 2 || xs.len() > 3 && ys.len() == 2 {
            grids.push(Grid { rules, xs, ys });
        }
    }
    let height = |grid: &Grid<'_>| grid.ys[0] - grid.ys[grid.ys.len() - 1];
    grids.sort_by(|a, b| height(a).total_cmp(&height(b)));
    grids
}

/// The sets of upright lines of one height, as a statement has on a page without its heading. Text
/// beside the outermost ones makes a column of its own.
fn upright_grids<'a>(rules: &'a Rules, runs: &[Run]) -> Vec<Grid<'a>> {
    let mut upright = rules.upright.clone();
    upright.sort_by(|a, b| a.start.total_cmp(&b.start));
    let are_alike =
        |a: &Rule, b: &Rule| (a.start - b.start).abs().max((a.end - b.end).abs()) < SLACK;
    let mut grids = Vec::new();
    for set in upright.chunk_by(are_alike).filter(|set| set.len() >= 3) {
        let Rule { start: bottom, end: top, .. } = set[0];
        let mut xs = edges(set, &[]);
        let beside = runs.iter().filter(|run| (bottom..top).contains(&middle_height(run)));
        // The edges of one row's shading look the same.
        if beside.clone().all(|run| top - bottom < 2.0 * run.size) {
            continue;
        }
        let left = beside.clone().map(|run| run.left).fold(f32::INFINITY, f32::min);
        let right = beside.map(|run| run.right).fold(f32::NEG_INFINITY, f32::max);
        if left < xs[0] - SLACK {
            xs.insert(0, left - SLACK);
        }
        if right > xs[xs.len() - 1] + SLACK {
            xs.push(right + SLACK);
        }
        if xs.len() > 3 {
            grids.push(Grid { rules, xs, ys: vec![top, bottom] });
        }
    }
    grids
}

/// Where `rules` lie, and where those `across` them end, since a table may have no frame.
fn edges(rules: &[Rule], across: &[Rule]) -> Vec<f32> {
    let mut edges: Vec<_> = rules.iter().map(|rule| rule.position).collect();
    edges.extend(across.iter().map(|rule| rule.start).reduce(f32::min));
    edges.extend(across.iter().map(|rule| rule.end).reduce(f32::max));
    edges.sort_by(f32::total_cmp);
    edges.dedup_by(|next, kept| *next - *kept < MIN_CELL);
    edges
}

fn middle_height(run: &Run) -> f32 {
    run.y + 0.3 * run.size
}

fn is_drawn(rules: &[Rule], position: f32, at: f32) -> bool {
    between(rules, position - MIN_CELL, position + MIN_CELL)
        .iter()
        .any(|rule| rule.start <= at && at <= rule.end)
}

impl Grid<'_> {
    fn holds(&self, run: &Run) -> bool {
        let x = run.left + (run.right - run.left).min(2.0 * run.size) / 2.0;
        let y = middle_height(run);
        !run.is_table
            && self.xs[0] < x
            && x < self.xs[self.xs.len() - 1]
            && self.ys[self.ys.len() - 1] < y
            && y < self.ys[0]
    }

    /// Whether it is one row of boxes with more text beside them, as in a table that is only partly ruled.
    fn is_part_of_a_row(&self, runs: &[Run]) -> bool {
        let [top, bottom] = self.ys[..] else { return false };
        runs.iter().any(|run| (bottom..top).contains(&middle_height(run)) && !self.holds(run))
    }

    /// The table's lines, unless `runs` are too few for one, as a chart's labels are.
    fn text(&self, runs: &[&Run]) -> Option<String> {
        let rows = super::rows::of(runs);
        let cells: Vec<_> = rows.iter().map(|row| self.cells(row)).collect();
        let xs = self.with_unruled_columns(&cells);
        let mut bands: Vec<Vec<Line>> = vec![Vec::new(); self.ys.len() - 1];
        for (row, cells) in rows.iter().zip(&cells) {
            let y = middle_height(row[0]);
            let mut line = vec![String::new(); xs.len() - 1];
            for cell in cells {
                let field = &mut line[self.column_of(cell, cells, y, &xs)];
                // Then the lines of a single band are not what parts its columns.
                if self.ys.len() == 2 && !field.is_empty() && is_number(&cell.text) {
                    return None;
                }
                append(field, &cell.text);
            }
            bands[self.ys[1..self.ys.len() - 1].partition_point(|edge| *edge > y)].push(line);
        }

        let is_one_row: Vec<_> = bands.iter().map(|band| !is_many_rows(band)).collect();
        for (band, _) in bands.iter_mut().zip(&is_one_row).filter(|(_, is_one_row)| **is_one_row) {
            let mut row = vec![String::new(); xs.len() - 1];
            for line in band.drain(..) {
                row.iter_mut().zip(&line).for_each(|(cell, more)| append(cell, more));
            }
            band.push(row);
        }
        self.raise_merged_cells(&mut bands, &is_one_row, &xs);

        let mut lines: Vec<Line> = bands.into_iter().flatten().collect();
        let filled = |line: &Line| line.iter().filter(|cell| !cell.is_empty()).count();
        lines.retain(|line| filled(line) > 0);
        // A statement's page may have one row, or no lines between its rows. So may a newspaper's.
        let is_doubtful = lines.len() < 2 || self.ys.len() == 2;
        let is_numbers = |column: usize| {
            2 * lines.iter().filter(|line| is_number(&line[column])).count() > lines.len()
        };
        if is_doubtful && !(0..xs.len() - 1).any(is_numbers)
            || lines.iter().all(|line| filled(line) < 2)
        {
            return None;
        }
        let is_used = |column: &usize| {
            lines.iter().any(|line| !line[*column].is_empty())
                || self.is_empty_column(xs[*column], xs[column + 1], &rows)
        };
        let used: Vec<_> = (0..xs.len() - 1).filter(is_used).collect();
        let is_leftwards = reads_leftwards(runs.iter().map(|run| run.text.as_str()));
        let mut text = String::new();
        for line in &lines {
            let mut fields: Vec<_> = used.iter().map(|column| line[*column].as_str()).collect();
            table::write_fields(&mut fields, is_leftwards, &mut text);
        }
        Some(text)
    }

    /// Whether a column with no text is a real one, as that for money paid out is on a page of credits.
    fn is_empty_column(&self, left: f32, right: f32, rows: &[Vec<&Run>]) -> bool {
        let is_enclosed = |row: &&Vec<&Run>| {
            let y = middle_height(row[0]);
            let is_ruled = |edge: f32| edge == self.xs[0] || is_drawn(&self.rules.upright, edge, y);
            is_ruled(left) && is_ruled(right)
        };
        right - left >= MIN_EMPTY_COLUMN * rows[0][0].size
            && 2 * rows.iter().filter(is_enclosed).count() > rows.len()
    }

    fn cells(&self, row: &[&Run]) -> Vec<Cell> {
        let column = |run: &Run| self.xs.partition_point(|edge| *edge <= run.left + 0.3 * run.size);
        row.chunk_by(|a, b| column(a) == column(b)).flat_map(table::cells).collect()
    }

    /// The edges, with more where the lines enclose several columns of numbers.
    fn with_unruled_columns(&self, rows: &[Vec<Cell>]) -> Vec<f32> {
        let mut xs = self.xs.clone();
        for edges in self.xs.windows(2) {
            let inside = |row: &'_ Vec<Cell>| {
                let start = row.partition_point(|cell| cell.left + SLACK < edges[0]);
                start..row.partition_point(|cell| cell.left + SLACK < edges[1])
            };
            let rows: Vec<_> = rows
                .iter()
                .map(|row| &row[inside(row)])
                .filter(|cells| !cells.is_empty())
                .collect();
            let divided = rows
                .iter()
                .filter(|cells| cells[1..].iter().any(|cell| is_number(&cell.text)))
                .count();
            if divided >= 2 && 3 * divided >= rows.len() {
                let columns = table::columns(&rows);
                xs.extend(columns.array_windows().map(|[one, next]| one.right.midpoint(next.left)));
            }
        }
        xs.sort_by(f32::total_cmp);
        xs
    }

    /// A cell that is merged across columns counts as in the first of them.
    fn column_of(&self, cell: &Cell, row: &[Cell], y: f32, xs: &[f32]) -> usize {
        let inner = &xs[1..xs.len() - 1];
        let is_ruled = |edge: &f32| is_drawn(&self.rules.upright, *edge, y);
        let own = inner.partition_point(|edge| *edge <= cell.left + SLACK);
        let first = inner[..own].iter().rposition(is_ruled).map_or(0, |edge| edge + 1);
        let end =
            inner[own..].iter().position(is_ruled).map_or(xs.len() - 1, |edge| own + edge + 1);
        let sharing =
            row.iter().filter(|other| (xs[first]..xs[end]).contains(&(other.left + SLACK)));
        let is_on_lines = xs[first + 1..end].iter().all(|edge| self.xs.contains(edge));
        if sharing.count() == 1 && (is_on_lines || !is_number(&cell.text)) {
            return first;
        }
        let middle = inner.partition_point(|edge| *edge <= cell.left.midpoint(cell.right));
        if inner.get(own).is_some_and(is_ruled) { own } else { middle }
    }

    /// A cell that is merged downwards counts as in the first of its rows.
    fn raise_merged_cells(&self, bands: &mut [Vec<Line>], is_one_row: &[bool], xs: &[f32]) {
        for (column, &[left, right]) in xs.array_windows().enumerate() {
            let x = left.midpoint(right);
            let is_open =
                |above: &usize, _: &usize| !is_drawn(&self.rules.level, self.ys[above + 1], x);
            for merged in Vec::from_iter(0..bands.len()).chunk_by(is_open) {
                if merged.len() == 1 || !merged.iter().all(|band| is_one_row[*band]) {
                    continue;
                }
                let texts = merged
                    .iter()
                    .map(|band| &bands[*band][0][column])
                    .filter(|text| !text.is_empty());
                // Then each row has a cell of its own, only without a line.
                let count = texts.clone().count();
                if count > 2 && count == merged.len()
                    || texts.filter(|text| is_number(text)).count() > 1
                {
                    continue;
                }
                for band in &merged[1..] {
                    let more = std::mem::take(&mut bands[*band][0][column]);
                    append(&mut bands[merged[0]][0][column], &more);
                }
            }
        }
    }
}

/// Whether the lines between two rules are rows of their own, rather than one row's wrapped cells.
fn is_many_rows(band: &[Line]) -> bool {
    let filled = |line: &&Line| line.iter().filter(|cell| !cell.is_empty()).count() >= 2;
    let rows: Vec<_> = band.iter().filter(filled).collect();
    let columns = band.first().map_or(0, Vec::len);
    let numbers = |column: usize| rows.iter().filter(|line| is_number(&line[column])).count();
    let starts_afresh = |line: &Line| !line.iter().any(|cell| cell.starts_with(char::is_lowercase));
    let is_list = rows.len() >= 5
        && 10 * rows.iter().filter(|line| starts_afresh(line)).count() >= 9 * band.len();
    is_list || (0..columns).any(|column| numbers(column) >= 2 && 2 * numbers(column) > rows.len())
}

fn append(cell: &mut String, more: &str) {
    if !cell.is_empty() && !more.is_empty() {
        cell.push(' ');
    }
    *cell += more;
}
