"""Runs a command, then prints its exit status, CPU milliseconds and peak MiB as the last line.

Linux counts a parent's memory in its child's peak, so the parent has to be as small as this.
"""

import os
import sys

_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\n{os.waitstatus_to_exitcode(status)} {(usage.ru_utime + usage.ru_stime) * 1000} {usage.ru_maxrss / 1024}")
