"""One module a format, each with `handles` and `read`. `auditor.readers.files` lists them."""
