"""Runs a command and prints its CPU seconds and peak bytes.

A child's peak memory starts from its parent's, so the parent has to be as small as this script.
"""

import os
import sys

if __name__ == "__main__":
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    sys.exit(os.waitstatus_to_exitcode(status))
