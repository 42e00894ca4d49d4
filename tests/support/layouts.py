"""Experiment folders as people and tools lay them out, with made-up scores, and what `init` should find in each."""

import json
import random
from itertools import product

from tests.support import tool_files as tools

METHODS = ("alpha", "beta")
SEEDS = (0, 1, 2)
LAYOUTS = {}


def layout(methods=METHODS, datasets=(), factors=(), n=3):
    """Registers a function that gives {path: content}, or that writes into the folder itself."""

    def register(make):
        LAYOUTS[make.__name__] = make, {"methods": {*methods}, "datasets": {*datasets}, "factors": {*factors}, "n": n}
        return make

    return register


def lay_out(name, folder):
    random.seed(0)
    make, expected = LAYOUTS[name]
    for path, content in (make(folder) or {}).items():
        tools.write(folder / path, content)
    return expected


def score():
    return round(random.uniform(0.6, 0.9), 4)


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def scores_at(pattern, **levels):
    levels = {"m": METHODS, "s": SEEDS} | levels
    paths = (pattern.format(**dict(zip(levels, values, strict=True))) for values in product(*levels.values()))
    return {path: {"accuracy": score()} for path in paths}


def runs_table():
    return table("method,seed,accuracy", [(m, s, score()) for m, s in product(METHODS, SEEDS)])


@layout(datasets=["north", "south"])
def folders(_):
    return scores_at("runs/{m}/{d}/seed{s}/metrics.json", d=["north", "south"])


@layout(datasets=["cifar10", "svhn"])
def datasets_outermost(_):
    return scores_at("{d}/{m}/{s}.json", d=["cifar10", "svhn"])


@layout(methods=["bert_base", "bert_large"], datasets=["sst2", "mnli"])
def all_in_the_name(_):
    return scores_at("results_{m}_{d}_seed{s}.json", m=["bert_base", "bert_large"], d=["sst2", "mnli"])


@layout(methods=["resnet_18", "resnet_50"])
def numbers_in_methods_names(_):
    return scores_at("out/{m}_{s}/result.json", m=["resnet_18", "resnet_50"])


@layout()
def dated_runs(_):
    return scores_at("runs/2024-03-0{s}_12-00-00_{m}/metrics.json", s=[1, 2, 3])


@layout(factors=["lr"])
def sweep_in_the_path(_):
    return scores_at("{m}_lr{lr}_s{s}/metrics.json", lr=["0.1", "1e-3"])


@layout(factors=["split"])
def a_file_for_each_split(_):
    return scores_at("{m}/seed_{s}/{split}_metrics.json", split=["val", "test"])


@layout()
def best_and_last(_):
    return scores_at("{m}/seed_{s}/{which}.json", which=["best", "last"])


@layout(n=5)
def folds(_):
    return scores_at("{m}/fold_{s}/scores.json", s=range(5))


@layout(methods=[*METHODS, "knn", "linear"])
def baselines_without_seeds(_):
    return scores_at("runs/{m}-seed{s}/metrics.json") | scores_at("runs/{m}/metrics.json", m=["knn", "linear"])


@layout(methods=[*METHODS, "knn"])
def a_shallower_baseline(_):
    return scores_at("runs/{m}/seed{s}/metrics.json") | {"runs/knn/metrics.json": {"accuracy": 0.5}}


@layout()
def a_summary_among_the_runs(_):
    runs = {f"results/{m}.csv": table("seed,accuracy", [(s, score()) for s in SEEDS]) for m in METHODS}
    return runs | {"results/summary.csv": table("model,accuracy,sd", [("Alpha", 0.7, 0.1), ("Beta", 0.8, 0.1)])}


@layout()
def clutter(_):
    noise = runs_table() + "gamma,0,0.5\ndelta,0,0.5\n"
    return {
        "runs.csv": runs_table(),
        "env/pyvenv.cfg": "",
        "env/lib/runs.csv": noise,
        "checkpoint-500/runs.csv": noise,
        "site/report.json": {"schema": 1, "generator": "reportgen"},
        "site/tables/runs.csv": noise,
        "data/train.csv": table("text,label,length", [(f"t{i}", i % 2, i) for i in range(30)]),
        "checks.json": {"checks": [{"at": {"method": f"m{i}"}, "is": {"value": i / 9}} for i in range(9)]},
        "broken.json": "{",
    }


@layout(datasets=["north", "south"])
def unusual_headers(_):
    rows = [(m, d, s, score(), 12.5 + s) for m, d, s in product(METHODS, ["north", "south"], SEEDS)]
    return {"log.csv": table("Architecture,corpus,trial,F1,train_time", rows)}


@layout(factors=["lr"])
def seeds_that_never_recur(_):
    runs = enumerate(product(METHODS, [0.1, 0.01], SEEDS))
    return {"runs.csv": table("framework,lr,seed,auc", [(m, lr, 100 + seed, score()) for seed, (m, lr, _) in runs])}


@layout(datasets=["mnist", "svhn", "cifar10"], n=1)
def methods_across(_):
    return {"accuracy.csv": table(",alpha,beta", [(d, score(), score()) for d in ["mnist", "svhn", "cifar10"]])}


@layout(datasets=["mnist", "svhn", "cifar10"], n=1)
def datasets_across(_):
    return {"table.csv": table("Model,mnist,svhn,cifar10", [(m, score(), score(), score()) for m in METHODS])}


@layout()
def seeds_across(_):
    return {"f1.csv": table("model,seed0,seed1,seed2", [(m, score(), score(), score()) for m in METHODS])}


@layout(datasets=["mnist", "svhn"])
def nested_keys(_):
    runs = lambda: {f"seed_{s}": {"acc": score()} for s in SEEDS}  # noqa: E731
    return {"all.json": {d: {m: runs() for m in METHODS} for d in ["mnist", "svhn"]}}


@layout(factors=["optimizer.lr"])
def hydra_multirun(_):
    files = {}
    for job, (m, lr, s) in enumerate(product(METHODS, [0.1, 0.01], SEEDS)):
        home = f"multirun/2024-05-01/10-30-00/{job}"
        config = f"seed: {s}\nout_dir: o{job}\nmodel:\n  name: {m}\n  width: {len(m)}\noptimizer:\n  lr: {lr}\n"
        files |= {f"{home}/.hydra/config.yaml": config, f"{home}/metrics.json": {"accuracy": score()}}
    return files


@layout()
def hydra_single_runs(_):
    files = {}
    for index, (m, s) in enumerate(product(METHODS, SEEDS)):
        home = f"outputs/2024-05-0{1 + index % 2}/10-30-0{index}"
        files |= {f"{home}/.hydra/config.yaml": f"model: {m}\nseed: {s}\n", f"{home}/eval.json": {"f1": score()}}
    return files


@layout()
def hydra_overrides(_):
    return scores_at("multirun/model={m},seed={s}/metrics.json")


@layout(datasets=["x", "y"])
def configs_inside_the_results(_):
    runs = [{"model": m, "seed": s, "dataset": d} for m, s, d in product(METHODS, SEEDS, "xy")]
    return {f"res/{index}.json": {"config": run, "metrics": {"acc": score()}} for index, run in enumerate(runs)}


@layout(methods=["adapter", "finetune"], datasets=["conll", "tweets"], factors=["setting"])
def three_levels_of_names(_):
    return scores_at("{b}/{m}/{d}/seed{s}.json", b=["base", "large"], m=["adapter", "finetune"], d=["conll", "tweets"])


@layout()
def keras_histories(_):
    paths = (f"{m}/{s}/history.json" for m, s in product(METHODS, SEEDS))
    return {path: {name: [score(), score()] for name in ("loss", "val_accuracy")} for path in paths}


@layout()
def json_lines_in_a_text_log(_):
    paths = (f"{m}-{s}/log.txt" for m, s in product(METHODS, SEEDS))
    return {path: "".join(f'{{"epoch": {epoch}, "test_acc1": {score()}}}\n' for epoch in (1, 2)) for path in paths}


def lightning_log():
    rows = [row for step in (9, 19) for row in ((step // 10, step, score(), ""), (step // 10, step, "", score()))]
    return table("epoch,step,train_loss,val_acc", rows)


@layout()
def lightning_by_name(_):
    return {f"logs/{m}/version_{s}/metrics.csv": lightning_log() for m, s in product(METHODS, SEEDS)}


@layout()
def lightning_by_hparams(_):
    files = {}
    for version, (m, s) in enumerate(product(METHODS, SEEDS)):
        home = f"lightning_logs/version_{version}"
        files |= {f"{home}/metrics.csv": lightning_log(), f"{home}/hparams.yaml": f"arch: {m}\nseed: {s}\nlr: 0.1\n"}
    return files


def trainer_state():
    history = [entry for step in (10, 20) for entry in ({"step": step, "loss": 1}, {"step": step, "eval_f1": score()})]
    return {"global_step": 20, "log_history": history}


@layout()
def trainer_folders(_):
    files = {}
    for m, s in product(METHODS, SEEDS):
        home, final = f"out/{m}-seed{s}", tools.trainer_results(score())
        files |= {f"{home}/{name}_results.json": final for name in ("all", "eval")}
        files |= {f"{home}/{where}trainer_state.json": trainer_state() for where in ("", "checkpoint-10/")}
        files |= {f"{home}/config.json": {"model_type": m, "hidden_size": 8}}
    return files


@layout()
def trainer_logs_alone(_):
    return {f"{m}/{s}/trainer_state.json": trainer_state() for m, s in product(METHODS, [13, 42, 87])}


def tracked(params):
    return [
        tools.mlflow_run(f"wise-owl-{index}", params(m, s), {"val_f1": [(1, score(), 0), (2, score(), 1)]})
        for index, (m, s) in enumerate(product(METHODS, SEEDS))
    ]


@layout()
def mlruns(folder):
    tools.write_mlruns(folder, tracked(lambda m, s: {"model": m, "seed": s, "lr": 0.1}))


@layout()
def mlflow_database_without_seeds(folder):
    tools.write_mlflow_db(folder, tracked(lambda m, s: {"model_type": m}))


@layout()
def restarted_event_files(folder):
    for m, s, start in product(METHODS, SEEDS, [1, 2]):
        events = [tools.scalar("eval/accuracy", step, score()) for step in (start, start + 1)]
        tools.write_events(folder / f"tb/{m}/seed{s}/events.out.tfevents.170000000{start}.host", events)


@layout()
def wandb_table(_):
    rows = [(f"owl-{m[0]}{s}", "finished", "t", 60, m, s, 7 + s, score()) for m, s in product(METHODS, SEEDS)]
    return {"wandb_export.csv": table("Name,State,Created,Runtime,arch,seed,epoch,test/acc", rows)}


@layout()
def wandb_chart(_):
    header = [f"{m}_seed{s} - val/acc{end}" for m, s, end in product(METHODS, SEEDS, ["", "__MIN", "__MAX"])]
    rows = [(step, *(cell for _ in range(6) for cell in [score()] * 3)) for step in (1, 2)]
    return {"wandb_export.csv": table(",".join(["Step", *header]), rows)}


@layout(methods=["kernel=rbf", "kernel=linear"])
def grid_search(_):
    header = "param_kernel,mean_fit_time,split0_test_score,split1_test_score,split2_test_score"
    return {"cv.csv": table(header, [(kernel, 0.1, score(), score(), score()) for kernel in ("rbf", "linear")])}


@layout()
def emissions_beside_scores(_):
    header = "timestamp,project_name,run_id,duration,emissions,energy_consumed"
    costs = {f"runs/{m}/emissions.csv": table(header, [("t", "codecarbon", m * 2, 9, 0.1, 0.2)]) for m in METHODS}
    return costs | scores_at("runs/{m}/seed{s}/metrics.json")


@layout(datasets=["sums"], n=100)
def harness_results(_):
    return {f"out/{m}/results_2025-01-0{len(m)}T03-04-05.6.json": tools.lm_eval_results(m, score()) for m in METHODS}


@layout(datasets=["quiz"], n=12)
def inspect_logs(folder):
    (folder / "logs").mkdir()
    for m in METHODS:
        log = tools.inspect_log([(item, 1, random.choice("CI")) for item in range(12)], m)
        tools.write_eval(folder / f"logs/2025-02-11T15-17-0{len(m)}-05-00_quiz_dPiJ{m.upper()}.eval", log)


@layout(methods=["new", "old"], n=40)
def predictions_and_their_labels(_):
    guesses = {
        f"preds/{m}.csv": table("id,pred", [(i, random.choice("ab")) for i in range(40)]) for m in ("new", "old")
    }
    return guesses | {"labels.csv": table("id,gold", [(i, "ab"[i % 2]) for i in range(40)])}


@layout(n=40)
def predictions_beside_their_scores(_):
    rows = lambda: [(i, i % 2, round(random.random(), 2), "NS"[i // 20]) for i in range(40)]  # noqa: E731
    files = {f"{m}/predictions.csv": table("idx,target,prob,region", rows()) for m in METHODS}
    return files | scores_at("{m}/metrics.json")


@layout(n=12)
def judged_samples(_):
    def lines():
        records = ({"task_id": f"p/{i}", "sample": k, "passed": score() > 0.7} for i, k in product(range(12), range(3)))
        return "".join(json.dumps(record) + "\n" for record in records)

    return {f"{m}_results.jsonl": lines() for m in METHODS}
