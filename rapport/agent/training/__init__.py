"""Training the parser and φ, from public corpora and a grammar of our own."""
