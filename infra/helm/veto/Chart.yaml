apiVersion: v2
name: veto
description: A review fleet that checks every change independently, and signs the result.
type: application
version: 0.1.0
appVersion: "0.1.0"
# User namespaces and procMount, which workers need, are on by default from here.
kubeVersion: ">=1.33.0-0"
