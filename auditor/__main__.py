from auditor.management.cli import main

main()
