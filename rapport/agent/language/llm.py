"""The LLM ensemble: K parallel requests, whose parsed plans vote."""

import hashlib
import json
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np
import openai

from rapport.agent.language.interpreter import Interpretation, Interpreter, Joining, Reading, Situation
from rapport.control.skills import SkillTable, summary_of
from rapport.control.speech import Decline
from rapport.control.steps import Steps
from rapport.errors import RapportError
from rapport.memory.encoder import Encoded
from rapport.settings import LlmSettings

_TEMPERATURES = (0.5, 0.7)
# Parameters that some servers refuse, and how their error messages speak of each.
_OPTIONAL = {
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    "response_format": "response_format|json_schema|grammar",
}


@dataclass
class _Sample:
    temperature: float
    raw: str | None = None
    refusal: str | None = None
    error: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class LlmEnsemble:
    uses_episodes = True

    def __init__(self, settings: LlmSettings, table: SkillTable, fallback: Interpreter) -> None:
        key = os.environ.get("OPENAI_API_KEY")
        if not key and not settings.url and not os.environ.get("OPENAI_BASE_URL"):
            raise RapportError(
                f"--llm {settings.model} needs a key in OPENAI_API_KEY, or your own server's --llm-url."
            )
        self._client = openai.OpenAI(
            api_key=key or "none",
            base_url=settings.url,
            timeout=settings.timeout_s,
            max_retries=settings.retries,
        )
        self._settings, self._table, self._fallback = settings, table, fallback
        self._refused: set[str] = set()
        schema = {
            "type": "object",
            "properties": {
                "plan": {"type": "array", "items": {"$ref": "#/$defs/Step"}},
                "joining": {"type": "string", "enum": list(get_args(Joining))},
            },
            "required": ["plan"],
            "$defs": table.schema(),
        }
        self._format = {"type": "json_schema", "json_schema": {"name": "plan", "schema": schema}}
        self._prompt = _instructions(settings.prompt) + _catalogue(table)

    def interpret(self, text: str, encoded: Encoded, situation: Situation) -> Interpretation:
        request = json.dumps(
            {key: value for key, value in asdict(situation).items() if value} | {"said": text},
            ensure_ascii=False,
        )
        messages = [{"role": "system", "content": self._prompt}, {"role": "user", "content": request}]
        temperatures = np.linspace(*_TEMPERATURES, self._settings.k).round(3).tolist()
        with ThreadPoolExecutor(len(temperatures)) as pool:
            samples = list(pool.map(partial(self._cached_sample, messages), temperatures))
        votes = Counter(vote for sample in samples if (vote := self._vote(sample)))
        trace: dict[str, object] = {
            "model": self._settings.model,
            "samples": [asdict(sample) for sample in samples],
        }
        if votes:  # a lost or unusable sample is a vote for nothing, so it lowers confidence
            readings = [
                Reading(plan, count / len(samples), joining) for (plan, joining), count in votes.most_common()
            ]
            return Interpretation(readings, trace=trace)
        answered = any(sample.raw is not None for sample in samples)
        trouble = (
            "The LLM gave no usable plan"
            if answered
            else f"The LLM server did not answer ({samples[0].error})"
        )
        if not self._settings.fall_back:
            return Interpretation([], f"{trouble}.", trace)
        built_in = self._fallback.interpret(text, encoded, situation)
        return replace(built_in, notice=f"{trouble}, so I used my built-in parser.", trace=trace)

    def _cached_sample(self, messages: Any, temperature: float) -> _Sample:
        settings = self._settings
        if settings.cache is None:
            return self._sample(messages, temperature)
        request = json.dumps([settings.url, settings.model, settings.max_tokens, messages, temperature])
        path = settings.cache / f"{hashlib.sha256(request.encode()).hexdigest()}.json"
        with suppress(OSError, ValueError):
            return _Sample(**json.loads(path.read_text()))
        sample = self._sample(messages, temperature)
        if sample.error is None:
            settings.cache.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(asdict(sample)))
        return sample

    def _sample(self, messages: Any, temperature: float) -> _Sample:
        wanted = {
            "temperature": temperature,
            "max_tokens": self._settings.max_tokens,
            "response_format": self._format,
        }
        while True:
            options: Any = {name: value for name, value in wanted.items() if name not in self._refused}
            try:
                reply = self._client.chat.completions.create(
                    model=str(self._settings.model), messages=messages, **options
                )
                message, usage = reply.choices[0].message, reply.usage
                tokens = (usage.prompt_tokens, usage.completion_tokens) if usage else (None, None)
                return _Sample(temperature, str(message.content or ""), message.refusal, None, *tokens)
            except openai.APIStatusError as error:
                named = [name for name in options if re.search(_OPTIONAL[name], error.message)]
                if not named or error.status_code not in (400, 422, 500, 501):
                    # The body is left out, because a refusal of the key quotes it.
                    return _Sample(
                        temperature, error=f"HTTP {error.status_code} {error.response.reason_phrase}"
                    )
                self._refused.update(named)
            except openai.APITimeoutError:
                return _Sample(temperature, error=f"no reply in {self._settings.timeout_s:g} s")
            except openai.APIConnectionError:
                return _Sample(temperature, error="no connection")
            except AttributeError, IndexError, TypeError, ValueError:
                return _Sample(temperature, error="its reply was not a chat completion")

    def _vote(self, sample: _Sample) -> tuple[Steps, Joining] | None:
        if sample.refusal:
            return (Decline(reason="was refused by the LLM"),), "replace"
        if sample.raw is None:
            return None
        try:  # a server that ignores the schema may wrap the object in thinking, prose or a code fence
            text = sample.raw.rpartition("</think>")[2]
            fields, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
            plan = self._table.plan(fields["plan"])
            joining: Joining = fields.get("joining") or "replace"
            if not plan or joining not in get_args(Joining):
                raise ValueError("no steps, or an unknown way of joining")
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            sample.error = f"not a plan: {error}"[:300]
            return None
        return next(((step,) for step in plan if isinstance(step, Decline)), plan), joining


def _instructions(path: Path | None) -> str:
    try:
        return (path or Path(__file__).with_name("prompt.txt")).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise RapportError(f"{path}: the prompt cannot be read as UTF-8 text: {error}") from error


def _catalogue(table: SkillTable) -> str:
    """The skills in words, for servers that do not show the model the schema."""
    definitions, lines = table.schema(), []
    for name, kind in table.kinds.items():
        properties = definitions[kind.__name__]["properties"]
        fields = "; ".join(
            f"{key}: {_described(schema)}" for key, schema in properties.items() if key != "skill"
        )
        lines.append(
            f"\n- {name}({fields}): {summary_of(kind)} " + " ".join(f'"{said}"' for said in kind.examples[:2])
        )
    return "".join(lines)


def _described(schema: dict[str, Any]) -> str:
    first = schema.get("anyOf", [schema])[0]
    kind = "|".join(map(str, first.get("enum", []))) or first.get("type", "")
    if kind == "array":
        kind = "steps" if "$ref" in first["items"] else "strings"
    return f"{kind}, {schema['description']}" if "description" in schema else kind
