#!/usr/bin/env python
from auditor.management.cli import main

if __name__ == "__main__":
    main()
