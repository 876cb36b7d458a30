"""The audit rules, one a file. `registry` lists them."""
