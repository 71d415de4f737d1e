"""When does a whole model spend longer starting operations than running them?"""

from helpers.report import Result, Table, report
from helpers.values import Data, Value, duration
from shared.assumptions import OVERHEAD_US

# Assumptions, not measurements. "Work" is computing plus moving data.
MLP_OPERATIONS = 6
MLP_WORK_US = 2.6
GPT3_OVERHEAD_US = 50  # of all the layer's operations together
GPT3_WORK_US = 100_000


def overhead_ratio(operations: float, overhead: float, work: float) -> float:
    """Above 1, overhead outweighs work. Both times in one unit, and they never overlap."""
    return operations * overhead / work


def summary(data: Data) -> dict[str, Value]:
    mlp = overhead_ratio(MLP_OPERATIONS, OVERHEAD_US, MLP_WORK_US)
    gpt3 = overhead_ratio(1, GPT3_OVERHEAD_US, GPT3_WORK_US)
    return {
        "mlp_operations": Value(MLP_OPERATIONS),
        "mlp_overhead": Value(MLP_OPERATIONS * OVERHEAD_US, "µs"),
        "mlp_work": Value(MLP_WORK_US, "µs", digits=2),
        "small_mlp": Value(mlp),
        "overhead_share": Value(100 * mlp / (1 + mlp), "%", digits=2),
        "ceiling": Value(1 + mlp, "×"),  # the speed-up if all overhead vanished
        "gpt3_overhead": Value(GPT3_OVERHEAD_US, "µs"),
        "gpt3_work": duration(GPT3_WORK_US / 1e6),
        "gpt3_layer": Value(gpt3, digits=1),
        "gpt3_share": Value(100 * gpt3 / (1 + gpt3), "%", digits=1),
        "gpt3_ceiling": Value(1 + gpt3, "×", digits=5),
    }


TEXT = {
    "vi": {
        "caption": "Định luật phụ trội điều phối cho hai mô hình, với số liệu giả định.",
        "mlp": "MLP nhỏ",
        "gpt3": "Một tầng GPT-3",
        "quantity": "Đại lượng",
        "overhead": "Tổng phụ trội",
        "work": "Việc thật",
        "ratio": "Phụ trội / việc thật",
        "share": "Tỷ lệ phụ trội trong tổng thời gian",
        "ceiling": "Trần tăng tốc",
    },
    "en": {
        "caption": "The dispatch overhead law for two assumed workloads.",
        "mlp": "Small MLP",
        "gpt3": "One GPT-3 layer",
        "quantity": "Quantity",
        "overhead": "Total overhead",
        "work": "Real work",
        "ratio": "Overhead / work",
        "share": "Overhead's share of the time",
        "ceiling": "Ceiling on the speed-up",
    },
}


def show(data: Data, lang: str) -> Result:
    text, values = TEXT[lang], summary(data)
    rows: list[list[Value | str]] = [
        [text["overhead"], values["mlp_overhead"], values["gpt3_overhead"]],
        [text["work"], values["mlp_work"], values["gpt3_work"]],
        [text["ratio"], values["small_mlp"], values["gpt3_layer"]],
        [text["share"], values["overhead_share"], values["gpt3_share"]],
        [text["ceiling"], values["ceiling"], values["gpt3_ceiling"]],
    ]
    return Result(text["caption"], Table([text["quantity"], text["mlp"], text["gpt3"]], rows))


if __name__ == "__main__":
    report(show, summary)
