"""Lets `python -m bayesdesk` stand for the `bayesdesk` command."""

import sys

from bayesdesk.cli.main import main

sys.exit(main())
