apiVersion: v2
name: tiergate
description: Reviews each pull request as strictly as its risk requires, and gates the merge.
type: application
version: 0.1.0
