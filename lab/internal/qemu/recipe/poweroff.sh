#!/bin/sh
# The pause lets the agent answer the command that asked for this.
(sleep 2 && busybox poweroff -f) >/dev/null 2>&1 &
