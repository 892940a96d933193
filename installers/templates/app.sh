#!/bin/sh
exec "$(dirname "$0")/../Resources/eval-studio" "$@"
