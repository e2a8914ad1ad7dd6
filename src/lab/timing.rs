//! Times benchmarks with pyperf, on builds without `--enable-pystats`.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::counting::{benchmark_command, bytecode_folder, check};
use super::pyperformance::Suite;
use super::rounds::Rounds;
use crate::document::counted;
use crate::model::{BASE, HEAD, Run};
use crate::record::{Interpreter, temporary_folder};

/// The sides take turns in this order, so that a machine that drifts affects both alike.
const TURNS: [usize; 4] = [BASE, HEAD, HEAD, BASE];
const PROCESSES_A_TURN: &str = "--processes=5";

/// Probes an interpreter for timing, and refuses a stats build, since counting distorts time.
pub fn plain(rounds: &Rounds, path: &Path) -> Result<Interpreter> {
    let python = rounds.session.probe(path)?;
    ensure!(
        !python.has_stats(),
        "{}: was built with --enable-pystats, which distorts time; name a build without it",
        path.display()
    );
    Ok(python)
}

/// Gives both runs the timings of a suite's benchmarks, which run one at a time.
pub fn time(
    rounds: &Rounds,
    suite: &Suite,
    pythons: &[Interpreter],
    runs: &mut [Run],
) -> Result<()> {
    let Rounds { session, library, cache, timeout, .. } = *rounds;
    let pyperf = Suite::pyperf(session, cache)?;
    let folder = temporary_folder()?;
    let files = ["base.json", "head.json"].map(|name| folder.path().join(name));
    let progress = &session.progress;
    progress.tell(&format!("timing {}", counted(suite.benchmarks.len(), "benchmark")));
    progress.start(suite.benchmarks.len() * TURNS.len());
    for benchmark in &suite.benchmarks {
        let packages = Suite::packages(session, cache, benchmark)?;
        for side in TURNS {
            progress.begin_step(&benchmark.name);
            let python = &pythons[side];
            let bytecode = bytecode_folder(cache, python)?;
            let mut command = benchmark_command(&python.path, packages.iter().chain([&pyperf]))?;
            command
                .env("PYTHONPYCACHEPREFIX", bytecode)
                .env_remove("PYTHONDONTWRITEBYTECODE")
                .arg(&benchmark.script)
                .args(&benchmark.options);
            command.args([PROCESSES_A_TURN, "--quiet", "--copy-env", "--append"]).arg(&files[side]);
            // Without `--python`, the workers would bypass a wrapper script and start its
            // interpreter directly.
            if python.path.parent() != Some(Path::new("")) {
                command.arg("--python").arg(&python.path);
            }
            let (finished, _) =
                session.execute(command, session.settings.output, None, Some(timeout))?;
            check(&finished, timeout)
                .inspect_err(|_| progress.quote(&finished.output))
                .with_context(|| {
                    format!("`{}` cannot be timed on {}", benchmark.name, python.path.display())
                })?;
            progress.end_step();
        }
    }
    progress.finish();
    for (run, file) in runs.iter_mut().zip(&files) {
        run.timings = library.load(file)?.timings;
    }
    Ok(())
}
