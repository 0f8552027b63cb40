"""The same as `oraclemem sweep`, under the name that users of the MemAudit protocol know."""

import sys

from oraclemem.cli import main

if __name__ == "__main__":
    main(["sweep", *sys.argv[1:]])
