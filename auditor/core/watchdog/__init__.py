"""Tool loops, and how well a watchdog tells a stuck run from a healthy one."""
