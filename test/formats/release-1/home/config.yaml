model:
  default: test-model
  provider: custom
  base_url: ${MODEL_URL}
  api_key: ${MODEL_KEY}
  context_length: 32000
approvals:
  deny:
    - git push*
model_prices:
  custom/test-model:
    input: 2
    output: 10
model_aliases:
  quick:
    provider: custom
    model: test-model
fallback_providers:
  - provider: custom
    model: custom:spare-model
    base_url: https://models.example/v1
mcp_servers:
  files:
    command: files-server
    args: []
agent:
  disabled_toolsets:
    - browser
display:
  skin: mono
hooks:
  pre_tool_call:
    - command: ~/guard.sh
      matcher: write_file
