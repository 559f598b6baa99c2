# Copy into .gitlab-ci.yml. An admin trusts the project once:
#   rookery trust add agent-gate --gitlab GROUP/PROJECT --scope evidence:read,evidence:write,gate:decide,judge:run
# A fork's pipeline is not trusted. After review, a maintainer runs its merge request in this project.
.rookery:
  image: node:24
  rules:
    # Merge trains are merge request pipelines too.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    ROOKERY_URL: https://rookery.example.com
    ROOKERY_ORG: acme
  # The jobs sign in with their OIDC token, so no secret is stored.
  id_tokens:
    ROOKERY_OIDC_TOKEN:
      aud: https://rookery.example.com
  before_script:
    - |
      curl --fail --silent --show-error --retry 3 --remote-name-all \
        "$ROOKERY_URL/v1/cli/rookery.mjs" "$ROOKERY_URL/v1/cli/rookery.mjs.sha256"
    - sha256sum --check rookery.mjs.sha256

agent-test:
  extends: .rookery
  parallel: 3
  script:
    # Start the agent first. `rookery profile list` shows the rule that --allow needs.
    - node rookery.mjs run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --allow 'run(local)'

agent-gate:
  extends: .rookery
  needs: [agent-test]
  # It explains a failed shard, and blocks on a missing one.
  when: always
  variables:
    # With the history, the gate knows which of the default branch's scenarios this commit had.
    GIT_DEPTH: 0
  script:
    # The job's own token cannot comment. Store a project access token (scope api, role Reporter) as
    # the masked variable GITLAB_TOKEN. Without it the gate only warns.
    - node rookery.mjs gate --comment --junit gate/junit.xml --summary gate/summary.md --attestation gate/attestation.json
  artifacts:
    when: always
    paths:
      - gate/
    reports:
      junit: gate/junit.xml
