#!/bin/sh
# Neither the app nor its engines may pick up the user's own Python packages.
unset PYTHONHOME PYTHONPATH
export PYTHONNOUSERSITE=1
exec "$(dirname "$(readlink -f "$0")")/python/bin/python3.11" -P -m studio "$@"
