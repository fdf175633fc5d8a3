from wellform.cli.main import main

raise SystemExit(main())
