//! Plans and draws what `perfecta sample` would, writes no rows, and prints the time that took as JSON.
//!
//! Reading or generating the model is timed apart. `bench/run` calls this for the library's figures.

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use cpu_time::ProcessTime;
use perfecta::{Plan, Run};
use perfecta_cli::{ControlArgs, ModelArgs, PlanArgs};
use perfecta_io::{Error, Reader, Result};

#[derive(Parser)]
struct Arguments {
    #[arg(short = 'n')]
    rows: u64,
    #[arg(long)]
    seed: u64,
    #[command(flatten)]
    control: ControlArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    plan: PlanArgs,
}

fn measure(arguments: &Arguments) -> Result<serde_json::Value> {
    let control = arguments.control.control()?;
    let start = ProcessTime::now();
    let model = arguments.model.load(&mut Reader::new(&control))?;
    let reading = start.elapsed();
    let (cpu, wall) = (ProcessTime::now(), Instant::now());
    let plan = Plan::new(&model, arguments.rows, &arguments.plan.options()?, &control)?;
    let planning = cpu.elapsed();
    let run = Run::new(plan, arguments.seed, &control)?;
    let tally = run.stream(0..arguments.rows, &control, Ok, |rows| {
        std::hint::black_box(rows);
        Ok::<(), Error>(())
    })?;
    let (cpu, wall, receipt) = (cpu.elapsed(), wall.elapsed(), run.receipt(tally));
    Ok(serde_json::json!({
        "reading": reading.as_secs_f64(),
        "planning": planning.as_secs_f64(),
        "cpu": cpu.as_secs_f64(),
        "wall": wall.as_secs_f64(),
        "variables": model.labels().len(),
        "methods": receipt.methods(),
        "steps": receipt.parts.iter().filter_map(|part| part["steps"].as_f64()).sum::<f64>(),
    }))
}

fn main() -> ExitCode {
    match measure(&Arguments::parse()) {
        Ok(figures) => println!("{figures}"),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
