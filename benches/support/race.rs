//! Runs criterion, and ends with a table of ratios.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput};

/// Nanoseconds for one unit of work, or `None` where the command line filtered the benchmark out.
pub type Cost = Option<f64>;

/// A criterion run that remembers what it measured.
pub struct Race {
    criterion: Criterion,
    rows: Vec<Row>,
}

struct Row {
    table: String,
    case: String,
    base: f64,
    other: f64,
}

impl Race {
    /// Short runs by default. Criterion's own flags, such as `--measurement-time`, override that.
    pub fn from_args() -> Self {
        let criterion = Criterion::default()
            .sample_size(20)
            .nresamples(2_000)
            .warm_up_time(Duration::from_millis(200))
            .measurement_time(Duration::from_millis(800))
            .configure_from_args();
        Self { criterion, rows: Vec::new() }
    }

    /// Times `work`, which does `units` chunks, bytes or events each time it is called.
    ///
    /// The cost is that of the fastest sample, which other load on the machine disturbs least.
    pub fn time(&mut self, group: &str, name: &str, units: usize, mut work: impl FnMut()) -> Cost {
        let mut fastest: Cost = None;
        let mut group = self.criterion.benchmark_group(group);
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(units as u64));
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|rounds| {
                let start = Instant::now();
                (0..rounds).for_each(|_| work());
                let elapsed = start.elapsed();
                let cost = elapsed.as_nanos() as f64 / (rounds as f64 * units as f64);
                fastest = Some(fastest.map_or(cost, |fastest| fastest.min(cost)));
                elapsed
            });
        });
        group.finish();
        fastest
    }

    /// Adds a row to the table of that title. Its ratio is `other / base`: with our cost as the base, how many
    /// times faster we are.
    pub fn compare(&mut self, table: &str, case: &str, base: Cost, other: Cost) {
        if let (Some(base), Some(other)) = (base, other) {
            self.rows.push(Row { table: table.into(), case: case.into(), base, other });
        }
    }

    /// Prints the tables, in the order in which they were begun.
    pub fn finish(self) {
        self.criterion.final_summary();
        let mut rest = self.rows;
        while let Some(title) = rest.first().map(|row| row.table.clone()) {
            let rows: Vec<Row>;
            (rows, rest) = rest.into_iter().partition(|row| row.table == title);
            print_table(&title, &rows);
        }
    }
}

fn print_table(title: &str, rows: &[Row]) {
    println!("\n{title}");
    for Row { case, base, other, .. } in rows {
        println!("  {case:<36}{base:>12.2}{other:>14.2}{:>11.2}x", other / base);
    }
    let mean = rows.iter().map(|row| (row.other / row.base).ln()).sum::<f64>() / rows.len() as f64;
    println!("  {:<62}{:>11.2}x", "geometric mean", mean.exp());
}
