#!/bin/sh
# Makes a fresh checkout ready to work in. `tiergate verify` runs this before any claim.
set -e
