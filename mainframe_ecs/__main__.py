import sys

from mainframe_ecs.cli import main

sys.exit(main())
