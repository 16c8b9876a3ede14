//! Huge or lopsided models, little memory, signals and odd destinations.

use crate::Desk;

#[test]
fn a_chance_below_the_range_of_floats_is_zero() {
    let chance = |field: u32| {
        let report = Desk::with(&[]).json(&format!("marginals ising --graph path:1 --field {field}"));
        report["probabilities"][0][0].as_f64().unwrap()
    };
    assert_eq!(chance(1000), 0.0);
    assert!((chance(353) / (-706f64).exp() - 1.0).abs() < 1e-12);
}

#[test]
fn a_hub_gets_no_quadratic_pilot_and_is_named_when_it_is_too_large() {
    let spokes: String = (2..30_000).map(|v| format!("hub {v}\nother {v}\n")).collect();
    let desk = Desk::with(&[("g", &spokes)]);
    let plan = desk.output("plan sink-free --graph g");
    assert!(plan.lines().any(|line| line.contains("cftp") && line.contains("not tried")), "{plan}");
    desk.assert_refused("sample matching --graph g --fugacity 1", 2, "vertex hub alone has 29998 edges");
}

#[cfg(target_os = "linux")]
mod system {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use crate::Desk;

    /// A script in which `$0` is the program.
    fn shell(desk: &Desk, script: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_perfecta")]).current_dir(desk.path(""));
        shell
    }

    #[test]
    fn a_model_that_outgrows_memory_is_refused_at_every_stage() {
        let desk = Desk::with(&[]);
        for (model, stage) in [
            ("ising --graph complete:20000", "a graph of"),
            ("ising --graph regular:10000000,6", "a graph of"),
            ("ising --graph gnp:100000,0.01", "a graph of"),
            ("sink-free --graph torus:1000x1000", "a model on"),
            ("ising --graph torus:2000x2000 --coupling 0.1", "the work on"),
        ] {
            let output = shell(&desk, &format!("ulimit -v 300000; exec \"$0\" sample {model} -o rows.npy"))
                .output()
                .unwrap();
            let said = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.code() == Some(2) && said.contains(stage), "{model}: {said}");
            assert!(said.contains("does not fit in memory") && desk.file_count() == 0, "{model}: {said}");
        }
    }

    #[test]
    fn a_hangup_removes_the_draft_unless_it_is_ignored() {
        const HANGUP: i32 = 1;
        const TERMINATION: i32 = 15;
        for (handling, fatal) in [("default", HANGUP), ("ignore", TERMINATION)] {
            let desk = Desk::with(&[]);
            let run = "sample ising --graph path:3 -n 1e12 --threads 1 -o rows.npy";
            let mut child =
                shell(&desk, &format!("exec env --{handling}-signal=HUP \"$0\" {run}")).spawn().unwrap();
            while desk.file_count() == 0 {
                assert!(child.try_wait().unwrap().is_none());
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
            shell(&desk, &format!("kill -HUP {0}; kill -{fatal} {0} 2>/dev/null", child.id()))
                .status()
                .unwrap();
            assert_eq!((child.wait().unwrap().signal(), desk.file_count()), (Some(fatal), 0));
        }
    }

    #[test]
    fn standard_streams_by_name_share_their_place_in_a_file() {
        let desk = Desk::with(&[]);
        let sample = "sample ising --graph path:3 -n 12 --seed 1";
        for stream in ["stdout", "stderr", "fd/1"] {
            shell(&desk, &format!("\"$0\" {sample} -o /dev/{stream} > f 2>&1")).status().unwrap();
            assert!(desk.read("f").starts_with(&(desk.output(sample) + "12 exact rows")), "{stream}");
        }
        let marginals = "marginals ising --graph path:3 --mar";
        shell(&desk, &format!("\"$0\" {marginals} /dev/stdout > f")).output().unwrap();
        let report = desk.output(&format!("{marginals} m"));
        assert_eq!(desk.read("f"), desk.read("m") + &report);
    }
}
