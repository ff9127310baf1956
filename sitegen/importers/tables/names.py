"""The names that people usually give to our columns."""

import re
from collections.abc import Iterable
from itertools import takewhile
from string import ascii_uppercase

from sitegen.config.importing import ImportSettings
from sitegen.errors import SitegenError, did_you_mean, quoted
from sitegen.results.cells import fold as fold
from sitegen.results.schema import COLUMNS

GRADES = ("passed", "score")
# The settings that map one of our columns, beside `columns` and `compute`.
_SETTINGS = {
    "passed": "metric",
    "passed_lenient": "lenient",
    "family": "family_field",
    "level": "level_field",
}
_ROLES = {"model": "model", "item_id": "item_id", "prompt": "item_id", "passed": "passed", "score": "passed"}

# In order of preference, after our own name.
_USUAL = {
    "model": "model_name model_id llm model_name_or_path agent system generator 模型 模型名 模型名称",
    "item_id": "example_id question_id instance_id task_id problem_id sample_id doc_id prompt_id test_id "
    "case_id qid item id 题号 题目id 题目编号 问题id 编号 idx index 序号 question problem task 题目 问题",
    "passed": "is_correct correct is_pass pass resolved success solved verdict result outcome ok "
    "是否正确 正确 是否通过 通过 结果 对错",
    "score": "accuracy acc exact_match em reward grade 得分 分数",
    "attempt": "epoch trial trial_index attempt_index attempt_number repeat repetition 轮次",
    "family": "category subject task_family task_type topic domain subset dataset benchmark task "
    "类别 分类 类型 题型 学科",
    "level": "difficulty 难度 等级 级别",
    "finish_reason": "stop_reason done_reason termination_reason 结束原因",
    "passed_lenient": "lenient lenient_pass correct_lenient loose 宽松",
    "prompt": "question input problem query 题目 问题 提示词",
    "expected": "target gold reference ground_truth correct_answer expected_answer expected_output "
    "gold_answer reference_answer label 标准答案 参考答案 正确答案",
    "response": "output completion model_output model_response generation raw_output actual_output "
    "prediction pred model_answer 回答 回复 模型输出 模型回答 输出",
    "answer": "extracted_answer extracted parsed_answer predicted_answer prediction pred model_answer 答案",
    "reason": "explanation 原因",
    "cost": "cost_usd cost($) cost(usd) total_cost 成本 费用",
    "tokens": "total_tokens",
    "seconds": "latency_s latency_seconds duration_s duration_seconds time_s latency(s) duration(s) time(s)",
}

OF_AN_ITEM = ("family", "level", "prompt", "expected", "trap_answer", "human_minutes", "image")

PICTURE = re.compile(r"((?:decoded)?image|img|picture|photo|图片)s?(path|url|file|name|id)?\d*")
CONTENT = re.compile(rf"{PICTURE.pattern}|options|choices|(option|choice)[a-j]|选项.?|passage")

KEY_OR_ANSWER = ("answer", "答案")

# These may name the item and be its prompt at once.
QUESTION_NAMES = frozenset({"question", "problem", "题目", "问题"})

# In a wide table, a row or a column of such a name is neither an item nor a model.
SUMMARY_NAMES = (
    *("total", "totals", "sum", "mean", "average", "avg", "overall", "accuracy"),
    *("合计", "总计", "平均", "平均分", "总分", "正确率"),
)

FULL_MARKS_NAMES = frozenset({"maxscore", "maxpoints", "maxmarks", "pointspossible", "outof", "满分"})

# These may hold what the model said just as well as whether it was right.
VAGUE_VERDICT_NAMES = frozenset({"verdict", "result", "outcome", "结果"})

# These may say that a request went through, whatever the answer was.
REQUEST_STATUS_NAMES = frozenset({"ok", "success"})

_REMARK = re.compile(
    r"(is|has|needs|requires)[_ ].+|是否.+|reviewed|verified|checked|flagged|agree|agreement"
    r"|(all|any|both|none|neither)[_ ](correct|pass|passed|wrong|failed)"
    r"|(configs?|settings|params|parameters|args|kwargs|sampling|generation|meta|metadata|usage)\..+",
    re.IGNORECASE,
)
_SETTING_OR_MEASURE = re.compile(
    r"(.+[_ .])?(temp|temperature|top.?[pk]|min.?p|seed|do.sample|stream|penalty|n.?shots?|turn|weight"
    r"|cached|truncated|refused|refusal|timeout|error|latency|confidence|prob|probability|toxicity|similarity"
    r"|precision|recall|f1|bleu|rouge.?[12l]?|meteor|chrf|wer|cer|loss|perplexity|rate)",
    re.IGNORECASE,
)


def is_remark(name: str) -> bool:
    """In a wide table, `has_image`, `both_correct` or `top_p` holds 0 and 1, and is no model."""
    return fold(name) in SUMMARY_NAMES or bool(_REMARK.fullmatch(name) or _SETTING_OR_MEASURE.fullmatch(name))


_FOLDED = {ours: [fold(name) for name in (ours, *_USUAL.get(ours, "").split())] for ours in COLUMNS}


def candidates(ours: str, names: Iterable[str]) -> list[str]:
    """The names that could mean our column, best first."""
    usual = _FOLDED[ours]
    return sorted(
        (name for name in names if fold(name) in usual), key=lambda n: (usual.index(fold(n)), n != ours)
    )


def meaning(name: str, among: Iterable[str]) -> str | None:
    folded = fold(name)
    return next((ours for ours in among if folded in _FOLDED[ours]), None)


def find(wanted: str, names: Iterable[str]) -> str | None:
    matches = [name for name in names if fold(name) == fold(wanted)]
    return wanted if wanted in matches else next(iter(matches), None)


def lettered(pattern: str, names: list[str]) -> list[str]:
    """The columns that have A, B and so on in the pattern's {}, up to the first that is absent."""
    found = (find(pattern.format(letter), names) or "" for letter in ascii_uppercase)
    return list(takewhile(bool, found))


def asked_columns(settings: ImportSettings) -> dict[str, str]:
    """Our column -> the author's name for it. An empty name leaves it out."""
    for flag, key in (("--column", "columns"), ("--compute", "compute")):
        if unknown := [ours for ours in getattr(settings, key) if ours not in COLUMNS]:
            raise SitegenError(
                f"{flag} and [import.{key}] map to our columns, and {quoted(unknown[0])} is not one.",
                fix=f"{did_you_mean(unknown[0], COLUMNS)}Our name comes first, as in {flag} passed=correct.",
            )
    given = {ours: getattr(settings, key) for ours, key in _SETTINGS.items()}
    stated = {ours: "" if name == "none" else name for ours, name in given.items() if name is not None}
    return stated | settings.columns | {ours: ours for ours in settings.compute}


def flag_of(ours: str, settings: ImportSettings) -> str:
    """The option that asked for one of our columns."""
    by_setting = ours in _SETTINGS and ours not in settings.columns
    return "--" + (_SETTINGS[ours].replace("_", "-") if by_setting else "column")


def roles(names: Iterable[str], settings: ImportSettings) -> set[str]:
    """Which of model, item_id and passed (or score) these names could supply."""
    names, asked = [name for name in names if len(name) < 200], asked_columns(settings)
    found = {*settings.compute, *(ours for ours, theirs in asked.items() if theirs and find(theirs, names))}
    return {role for ours, role in _ROLES.items() if ours in found or candidates(ours, names)}
