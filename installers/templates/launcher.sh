#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/python/bin/python3.11" -m studio "$@"
