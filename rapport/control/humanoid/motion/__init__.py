"""Human motion: the files that hold it, and one form for all of them."""
