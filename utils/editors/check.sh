#!/usr/bin/env bash
# Installs Vim and VS Code's TextMate engine where they are missing, and runs check.js.
set -euo pipefail
cd "$(dirname "$0")/../.."

if ! command -v vim >/dev/null || ! command -v npm >/dev/null; then
  apt-get update -qq
  command -v vim >/dev/null || apt-get install -y -qq vim
  command -v npm >/dev/null || apt-get install -y -qq npm
fi
npm install --silent --prefix target/editors vscode-textmate@9 vscode-oniguruma@2
NODE_PATH=target/editors/node_modules node utils/editors/check.js
