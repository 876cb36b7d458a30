# The configuration of the simulated platform.
models:
  role.reasoning: anthropic/claude-sonnet-4-5
  role.fast: openai/gpt-4o-mini
  sql.reviewer: gemini/gemini-2.5-pro
  sql.fixer: mistral/mistral-large-2407

points:
  agent-builder:
    protected: ["evals/**"]
    components:
      builder: {role: generator, keys: [engine.builder, role.fast]}
      examiner: {role: judge, keys: [engine.forge, role.reasoning]}
      surgeon: {role: repairer, keys: [engine.forge, role.reasoning], max_attempts: 4}

  sql-assistant:
    guards: [test]
    protected: ["tests/**"]
    components:
      writer: {role: generator, keys: [role.reasoning]}
      reviewer: {role: judge, keys: [sql.reviewer]}
      fixer: {role: repairer, keys: [sql.fixer], sees: [query, defects], max_attempts: 4}

  refund-replies:
    components:
      candidate: {role: judge, model: gemini-2.5-pro, advisory: true}

  data-export:
    guards: [clock]
    polling_tools: [job_status]
    components:
      agent: {role: generator, model: gemini-2.5-pro}
      supervisor:
        role: watchdog
        model: claude-haiku-4-5
        timeout_s: 15
        on_failure: {lease: renew, budget: intervene}
