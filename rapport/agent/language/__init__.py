"""Words to readings: the built-in parser and the LLM ensemble."""
