"""`rapport parse`."""

import json

from rapport.ui import options


def parse(llm: options.Llm = None, llm_url: options.LlmUrl = None, config: options.Config = None) -> None:
    """Turn lines of text into ungrounded plans, one JSON object a line."""
    from rapport.app import text_to_plan
    from rapport.settings import load_settings

    read = text_to_plan(load_settings(config, llm=llm, llm_url=llm_url))
    for line in options.input_lines():
        print(json.dumps(read(line)), flush=True)
