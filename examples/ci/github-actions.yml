# Copy to .github/workflows/agent-gate.yml, and make the job `gate` a required check.
# An admin trusts the repository once:
#   rookery trust add agent-gate --github OWNER/REPOSITORY --scope evidence:read,evidence:write,gate:decide,judge:run
name: Agent gate

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read
  # The jobs sign in with their OIDC token, so no secret is stored.
  id-token: write

env:
  ROOKERY_URL: https://rookery.example.com
  ROOKERY_ORG: acme

jobs:
  test:
    # A fork's pull request gets no OIDC token. It is tested in the merge queue instead.
    if: ${{ !github.event.pull_request.head.repo.fork }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24

      - name: Fetch the CLI
        working-directory: ${{ runner.temp }}
        run: |
          curl --fail --silent --show-error --retry 3 --remote-name-all \
            "$ROOKERY_URL/v1/cli/rookery.mjs" "$ROOKERY_URL/v1/cli/rookery.mjs.sha256"
          sha256sum --check rookery.mjs.sha256

      # Start the agent first. `rookery profile list` shows the rule that --allow needs.
      - name: Test the agent
        run: node "$RUNNER_TEMP/rookery.mjs" run --shard "$SHARD" --allow 'run(local)'

  gate:
    needs: test
    # GitHub counts a skipped check as passed, so this also runs when a shard failed or was cancelled.
    # With no merge queue, use `always()` alone: a fork's pull request then stays blocked.
    if: ${{ always() && !github.event.pull_request.head.repo.fork }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      id-token: write
      # For --comment.
      pull-requests: write
    steps:
      # With the history, the gate sees what this commit takes out of the default branch's suite.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 24

      # Name the repository that holds your copy of Rookery, and a tag or commit of it.
      - uses: acme/rookery@main
        with:
          flags: |
            --comment
            --junit gate/junit.xml
            --attestation gate/attestation.json

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate/
