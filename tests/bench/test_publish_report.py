"""The tables and charts of publish.py, from made-up records."""

import importlib.util
import unittest

from publishing import PublishTest, column, of_trial, part, rows, system, timed

TIMES, RATIOS = "Milliseconds", "How many times as fast Sunder is."
GPU, CPU = "sunder-cuda", "sunder-cpu"


def duel(name, ours, theirs):
    return [
        system(name),
        timed(name, GPU, "refactor", ours),
        timed(name, "cudss", "refactor", theirs),
    ]


def band_study():
    """The GPU wins at 100, loses at 200, and wins from 400 on; cuDSS never does."""
    records = [part("bands")]
    for n, on_gpu in {100: 1, 200: 3, 400: 1, 800: 1}.items():
        name = f"band:{n}:5"
        records.append(system(name, n))
        for solver, ms in {GPU: on_gpu, CPU: 2, "cudss": 9, "cholmod": 4}.items():
            records += [timed(name, solver, task, ms) for task in ("refactor", "sample 30")]
        records.append(timed(name, "cudss", "refactor", 1, setting="amd"))
    return records


class Ratios(PublishTest):
    def test_takes_the_fastest_accurate_peer_or_else_a_default(self):
        records = [
            system("a"),
            timed("a", CPU, "solve 1", 1),
            timed("a", CPU, "solve 1", 0.1, layout="row_major"),
            timed("a", "cudss", "solve 1", 0.5),
            timed("a", "pardiso", "solve 1", 2, accurate=False, error=None),
            timed("a", "pardiso", "solve 1", 9, setting="amd"),
            timed("a", "mumps", "solve 1", 8),
            system("b"),
            timed("b", CPU, "solve 1", 2000),
            timed("b", "mumps", "solve 1", 1000, accurate=False, error=3e-9),
            timed("b", "mumps", "solve 1", 5, accurate=False, setting="refine3"),
        ]
        page = self.report(records)
        self.assertEqual(column(page, TIMES), ["1.00 / 8.00 M", "2,000 / 1,000! M"])
        self.assertEqual(column(page, RATIOS), ["8.00", "**0.500**!", "2.00", "**0.500**"])
        self.assertEqual(
            rows(page, "The worst backward error"),
            [
                ["a", "1e-16", "inf", "1e-16", "1e-16", "1e-16"],
                ["b", "1e-16", "", "", "3e-09", "3e-09"],
            ],
        )

    def test_a_job_is_the_sum_for_one_setting_with_its_first_solve(self):
        times = {(GPU, "default"): (1, 1, 1), ("cudss", "default"): (1, 7, 1)}
        times["cudss", "amd"] = (4, 1, 1)
        records = [
            timed("a", solver, task, ms, setting=setting)
            for (solver, setting), parts in times.items()
            for task, ms in zip(("analysis", "factor", "first solve"), parts, strict=True)
        ]
        page = self.report([system("a"), *records, timed("a", GPU, "solve 1", 0.1)])
        self.assertEqual(column(page, TIMES), ["3.00 / 6.00"])
        self.assertEqual(column(page, "The peer's setting"), ["amd"])

    def test_a_wrong_answer_or_a_failure_of_sunder_spoils_the_mean(self):
        wrong = timed("b", GPU, "refactor", 1, accurate=False)
        for record in (wrong, of_trial("failure", "b", GPU, reason="no room")):
            theirs = timed("b", "cudss", "refactor", 4)
            page = self.report([*duel("a", 1, 2), system("b"), record, theirs])
            self.assertEqual(column(page, RATIOS), ["2.00", *3 * ["**failed**"]])
        self.assertEqual(rows(page, "Failures"), [["b", "Sunder, GPU", "default", "no room"]])

    def test_a_new_run_replaces_only_its_solver_in_its_part(self):
        records = [part("gpu"), *duel("a", 1, 8), timed("a", GPU, "solve 1", 1)]
        records += [part("gpu"), system("a"), timed("a", GPU, "refactor", 2)]
        page = self.report([*records, part("tiny"), *duel("a", 5, 5)], "--parts", "gpu")
        self.assertEqual(rows(page, TIMES), [["a", "2.00 / 8.00"]])

    def test_memory_is_that_of_the_setting_that_refactors_fastest(self):
        records = [
            *duel("a", 1, 8),
            timed("a", "cudss", "refactor", 4, setting="amd"),
            of_trial("sizes", "a", GPU, peak_bytes=6e6),
            of_trial("sizes", "a", "cudss", peak_bytes=2e6),
            of_trial("sizes", "a", "cudss", peak_bytes=4e6, setting="amd"),
        ]
        page = self.report(records, "--tasks", "job")
        self.assertEqual(rows(page, "Peak memory")[0], ["a", "6.00", "4.00", "1.50"])

    def test_single_precision_is_set_beside_double_and_not_beside_the_peer(self):
        page = self.report([*duel("a", 2, 8), timed("a", GPU, "refactor", 4, setting="single")])
        caption = "How many times as fast Sunder is with `precision=single`"
        self.assertEqual(column(page, caption)[0], "**0.500**")
        self.assertEqual(column(page, RATIOS)[0], "4.00")

    def test_refuses_cut_or_empty_records_and_bad_options(self):
        for text, options, message in [
            ('{"type": "ti', [], "cannot read the records"),
            ("", [], "nothing to report"),
            ("", ["--parts", "gpus"], "gpus is not one of"),
            ("", ["--tflops", "0"], "not a positive number"),
            ("", ["--tasks", "job,first solve"], "'first solve' is not job, analysis"),
            ("", ["--tasks", "solve"], "'solve' is not job, analysis"),
        ]:
            self.records.write_text(text)
            done = self.publish("report", *options)
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)


class Floor(PublishTest):
    def shares(self, tasks, kind="spd", complex=False, flops=4e9, height=10, solver=GPU):
        """Each task takes 100 ms, so its share is its floor in ms."""
        sizes = {"kind": kind, "factor_entries": 1e9, "flops": flops, "tree_height": height}
        records = [
            system("a", n=10**6, nnz=499 * 10**6, complex=complex),
            of_trial("sizes", "a", solver, **sizes),
            *(timed("a", solver, task, 100) for task in tasks),
        ]
        rates = "--tflops 10 --bandwidth 2 --latency 5 --cpu-rates 100 400"
        return rows(self.report(records, *rates.split()), "The floor")[0][1:]

    def test_cholesky_reads_its_factor_twice_to_solve_and_once_to_sample(self):
        self.assertEqual(
            self.shares(["refactor", "solve 1", "solve 100", "sample 1", "sample 100"]),
            ["5.0% b", "8.0% b", "40.0% f", "4.0% b", "20.0% f"],
        )

    def test_complex_lu_reads_its_factor_once(self):
        shares = self.shares(["refactor", "solve 1"], "general", complex=True, flops=1e11)
        self.assertEqual(shares, ["40.0% f", "8.0% b"])

    def test_a_tall_tree_is_bound_by_its_steps(self):
        self.assertEqual(self.shares(["refactor", "solve 1"], height=4000), ["20.0% s", "40.0% s"])

    def test_the_cpu_has_rates_of_its_own_and_no_latency(self):
        shares = self.shares(["refactor", "sample 1"], height=10**6, flops=3e9, solver=CPU)
        self.assertEqual(shares, ["30.0% f", "20.0% b"])


class Studies(PublishTest):
    def test_the_gpu_pays_from_the_size_after_its_last_loss(self):
        page = self.report(band_study())
        self.assertEqual(
            rows(page, "The least n"), [["5", "30", "400", "100 or less", "not by 800"]]
        )
        self.assertEqual(rows(page, TIMES)[1], ["5", "200", "6.00 / 4.00 / 10.0 / 8.00"])

    def test_auto_is_set_beside_the_better_device(self):
        records = [
            system("a"),
            timed("a", CPU, "job", 10),
            timed("a", GPU, "job", 300),
            timed("a", "sunder-auto", "job", 310),
            of_trial("device", "a", "sunder-auto", device="cuda"),
            timed("a", "sunder-auto", "job", 11, setting="once"),
            of_trial("device", "a", "sunder-auto", device="cpu", setting="once"),
        ]
        job, worst = rows(self.report(records), TIMES)
        self.assertEqual(job[2:], ["10.0", "300", "310 cuda", "**31.0**", "11.0 cpu", "1.10"])
        self.assertEqual(worst[5:], ["**31.0**", "", "1.10"])


@unittest.skipUnless(importlib.util.find_spec("matplotlib"), "matplotlib is not installed")
class Charts(PublishTest):
    def charts(self, records):
        self.report(records, "--format", "svg")
        return {path.name: path.read_text() for path in self.folder.glob("*.svg")}

    def test_labels_wins_and_losses_and_gives_the_same_bytes_again(self):
        records = [part("gpu"), *duel("won", 1, 27), *duel("lost", 3, 1)]
        charts = self.charts(records)
        self.assertEqual(list(charts), ["speed-gpu.svg"])
        for label in ("won", "27", "lost", "0.33", "3.0"):
            self.assertIn(f"<!-- {label} -->", charts["speed-gpu.svg"])
        self.assertEqual(self.charts(records), charts)

    def test_draws_each_solver_of_the_bands(self):
        chart = self.charts(band_study())["speed-bands.svg"]
        for label in ("Sunder, GPU", "Sunder, CPU", "cuDSS", "CHOLMOD", "Half-width 5, 30 samples"):
            self.assertIn(f"<!-- {label} -->", chart)

    def test_draws_nothing_without_a_peer(self):
        self.assertEqual(self.charts([part("gpu"), *duel("a", 1, 1)[:2]]), {})
