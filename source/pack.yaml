format: 1
name: harnessc
version: 0.1.0
description: An engineering workflow (plan, test, implement, review, verify, remember) that costs little context.
license: MIT
author: harnessc contributors

default-profile: full
profiles:
  minimal:
    description: Plan, test, debug, review and verify, as text alone. No agents, no hooks.
    include:
      - command:plan
      - command:code-review
      - command:build-fix
      - skill:tdd-workflow
      - skill:verification-loop
      - skill:root-cause-debugging
      - skill:git-workflow
      - rule:common/*
  core:
    description: The whole workflow with its agents, hooks, memory and instincts, for any language.
    extends: minimal
    include:
      - agent:*
      - hook:*
      - command:feature-dev
      - command:review-pr
      - command:handoff
      - command:hookify
      - command:instinct-*
      - skill:orch-pipeline
      - skill:strategic-compact
      - skill:safe-refactoring
      - skill:secure-code-review
      - skill:pull-requests
  python:
    description: Core, with the rules and testing skill for Python.
    extends: core
    include: ["rule:python/*", "skill:python-*"]
  typescript:
    description: Core, with the rules and testing skill for TypeScript.
    extends: core
    include: ["rule:typescript/*", "skill:typescript-*"]
  go:
    description: Core, with the rules and testing skill for Go.
    extends: core
    include: ["rule:go/*", "skill:go-*"]
  rust:
    description: Core, with the rules and testing skill for Rust.
    extends: core
    include: ["rule:rust/*", "skill:rust-*"]
  full:
    description: Everything but the short command names.
    include: ["agent:*", "skill:*", "command:*", "rule:*", "hook:*"]
    exclude: ["command:tdd", "command:eval", "command:verify"]
  shims:
    description: Full, with the short command names tdd, eval and verify.
    extends: full
    include: ["command:tdd", "command:eval", "command:verify"]

accept:
  - code: widened-web-search
    target: codex
    where: agents
    reason: Codex runs web search on its provider's side, where neither a role nor a hook can withhold it.
  - code: widened-write
    target: [codex, copilot]
    where: agents/build-error-resolver.md
    reason: The tool that edits files there also creates them, which this agent's shell could do anyway.
  - code: widened-main-agent
    target: copilot
    where: agents/spec-miner.md
    reason: The scope holds when the agent is delegated to. Hooks are not told when a person makes it the main agent.
  - code: widened-tools
    target: cursor
    where: agents
    reason: Cursor has no tool lists. Agents that may not write are marked readonly, and the others get every tool.
  - code: widened-tools
    target: gemini
    where: agents/spec-miner.md
    reason: A Gemini tool list has no scopes and hooks are not told the agent, so only its prompt keeps it in specs/.
  - code: widened-tools
    target: hermes
    where: agents
    reason: Hermes has no named agents. Each one is a skill that runs with the tools and approvals of the session.
  - code: widened-disable-model-invocation
    target: hermes
    where: commands
    reason: Hermes lists every skill to the model. These commands only start work that the model could do unasked anyway.
  - code: widened-block
    target: hermes
    where: hooks/hooks.json
    reason: Hermes cannot block a prompt, so a hookify rule that would is told to the model. Rules on tools still block.
