"""The result files of evaluation tools, one module a tool."""
