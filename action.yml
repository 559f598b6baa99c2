name: Rookery gate
description: Decides by the project's policy whether this commit may ship, and fails the job if not.

inputs:
  url:
    description: The Rookery server. The default is the variable ROOKERY_URL.
  org:
    description: The org that trusts this repository. The default is the variable ROOKERY_ORG.
  token:
    description: A service token, for a job that does not sign in with its OIDC token.
  flags:
    description: Flags of `rookery gate`, one on each line with its value, and without quotes.
  working-directory:
    description: A folder of the workspace.
    default: .
  github-token:
    description: The token that the flag --comment uses.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as variables, so that none is ever read as shell code.
      env:
        INPUT_URL: ${{ inputs.url }}
        INPUT_ORG: ${{ inputs.org }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_FLAGS: ${{ inputs.flags }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
      run: |
        export ROOKERY_URL="${INPUT_URL:-${ROOKERY_URL:?set it, or the input url}}"
        if [ -n "$INPUT_ORG" ]; then export ROOKERY_ORG="$INPUT_ORG"; fi
        if [ -n "$INPUT_TOKEN" ]; then export ROOKERY_TOKEN="$INPUT_TOKEN"; fi

        # The server's own CLI always matches its version.
        folder=$(mktemp -d "$RUNNER_TEMP/rookery.XXXXXX")
        (
          cd "$folder"
          cli="${ROOKERY_URL%/}/v1/cli/rookery.mjs"
          curl --fail --silent --show-error --retry 3 --remote-name-all --url "$cli" --url "$cli.sha256"
          sha256sum --check rookery.mjs.sha256
        )

        words=(gate)
        while read -r flag value; do
          if [ -n "$flag" ]; then words+=("$flag" ${value:+"$value"}); fi
        done <<< "${INPUT_FLAGS//$'\r'/}"
        node "$folder/rookery.mjs" "${words[@]}"
