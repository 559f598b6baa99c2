import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump, load } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { ensureEnvironment } from '../../../apps/server/launcher/toolchain.js';
import { uniqueName } from '../../support/org.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { mustRun, ROOT, scratchFolder, start, USER_NODE } from '../../support/processes.ts';
import { COMMIT, GITHUB_PUSH, startCiIssuer } from '../admin/ci-issuer.ts';
import { startReplica } from '../admin/team.ts';
import { hookedWorkspace } from '../run/support.ts';
import { commitAll, gatedProject, runId } from './gating.ts';

const instance = inject('instance');
const WORKFLOW = join(ROOT, 'examples/ci/github-actions.yml');
const readYaml = (file) => load(readFileSync(file, 'utf8'));
const ACTION = readYaml(join(ROOT, 'action.yml'));
const USES_ACTION = 'acme/rookery@main';

let org;
beforeAll(async () => {
  org = await seedOrg(instance);
});

it('has a GitHub workflow and an action that actionlint accepts', async () => {
  const bin = await ensureEnvironment({ name: 'actionlint', packages: ['actionlint=1.7.12'] });
  // actionlint checks the inputs only of a local action, and steps only in a workflow.
  const inputs = Object.keys(ACTION.inputs).map((name) => [name, { type: 'string' }]);
  const files = {
    'action.yml': dump(ACTION),
    '.github/workflows/example.yml': readFileSync(WORKFLOW, 'utf8').replace(USES_ACTION, './'),
    '.github/workflows/steps.yml': dump({
      on: { workflow_call: { inputs: Object.fromEntries(inputs) } },
      jobs: { gate: { 'runs-on': 'ubuntu-latest', steps: ACTION.runs.steps } },
    }),
  };
  const cwd = scratchFolder('repository');
  await mustRun('git', ['init'], { cwd });
  mkdirSync(join(cwd, '.github/workflows'), { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(join(cwd, path), text);

  const { code, stdout } = await start(join(bin, 'actionlint'), [], { cwd }).ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: '' });
});

describe("an example's commands, with the CLI that the server serves", () => {
  const gitlab = readYaml(join(ROOT, 'examples/ci/gitlab-ci.yml'));
  const gitlabJob = (job) => ({
    script: [...gitlab['.rookery'].before_script, ...gitlab[job].script],
  });

  /** The action's step, with its variables as the runner would fill them from these inputs. */
  function actionJob(inputs) {
    const [{ run, env }] = ACTION.runs.steps;
    const fill = (text) => inputs[/^\$\{\{ inputs\.(\S+) \}\}$/.exec(text)[1]] ?? '';
    const filled = Object.entries(env).map(([name, text]) => [name, fill(text)]);
    return { script: [run], variables: Object.fromEntries(filled) };
  }

  function githubJob(job) {
    const { steps } = readYaml(WORKFLOW).jobs[job];
    const action = steps.find(({ uses }) => uses === USES_ACTION);
    if (action) return actionJob(action.with);
    const script = steps.flatMap((step) => {
      const folder = step['working-directory'] ? '"$RUNNER_TEMP"' : '.';
      return step.run ? `(cd ${folder}; ${step.run}\n)` : [];
    });
    return { script };
  }

  async function runJob({ script, variables }, { root }) {
    const env = {
      CI: 'true',
      PATH: [dirname(USER_NODE), process.env.PATH].join(':'),
      RUNNER_TEMP: scratchFolder('runner'),
      SHARD: '1/1',
      CI_NODE_INDEX: '1',
      CI_NODE_TOTAL: '1',
      ROOKERY_URL: org.url,
      ROOKERY_TOKEN: org.token,
      ROOKERY_HOME: org.home,
      ...variables,
    };
    const ran = await start('bash', ['-ec', script.join('\n')], { cwd: root, env }).ended;
    expect(ran.stdout + ran.stderr).toContain('rookery.mjs: OK');
    return ran.code;
  }

  async function runPipeline([test, gate], reply) {
    const workspace = hookedWorkspace({ code: `reply({ agent_reply: '${reply}' })` });
    await workspace.git('init');
    await commitAll(workspace);
    const codes = [await runJob(test, workspace), await runJob(gate, workspace)];
    return { codes, junit: readFileSync(join(workspace.root, 'gate/junit.xml'), 'utf8') };
  }

  it.each([
    ['GitHub', ['test', 'gate'].map(githubJob)],
    ['GitLab', ['agent-test', 'agent-gate'].map(gitlabJob)],
  ])('pass a good agent and fail a bad one on %s', async (_, jobs) => {
    expect(await Promise.all([runPipeline(jobs, 'done'), runPipeline(jobs, 'no')])).toEqual([
      { codes: [0, 0], junit: expect.stringContaining('failures="0"') },
      { codes: [2, 2], junit: expect.stringContaining('failures="2"') },
    ]);
  });

  it('signs in by the inputs of the action, and never reads one as shell code', async () => {
    const workspace = hookedWorkspace({ code: "reply({ agent_reply: 'done' })" });
    await workspace.git('init');
    await commitAll(workspace);
    await runJob(githubJob('test'), workspace);
    const name = '$(touch ran) `touch ran`; "a" *.md';
    const job = actionJob({
      url: `${org.url}/`,
      token: org.token,
      flags: `\n --summary ${name}\r\n`,
    });
    Object.assign(job.variables, { ROOKERY_URL: '', ROOKERY_TOKEN: 'not-this-one' });

    expect(await runJob(job, workspace)).toBe(0);
    expect(readdirSync(workspace.root)).toContain(name);
    expect(readdirSync(workspace.root)).not.toContain('ran');
    expect(job.script[0]).not.toContain('${{');
  });
});

describe('a trusted CI job', () => {
  let api, issuer;
  beforeAll(async () => {
    [api, issuer] = await Promise.all([
      startReplica(instance, { ROOKERY_ALLOW_PRIVATE_URLS: '127.0.0.1' }),
      startCiIssuer(instance.url),
    ]);
  });
  afterAll(() => Promise.all([api.stop(), issuer.stop()]));

  /** A project, and a way to sign in as one of its jobs. */
  async function trustedProject() {
    const project = await gatedProject(org);
    const repository = `acme/${uniqueName('agents')}`;
    await api.as(org).post('/v1/ci/trusts', {
      name: uniqueName('trust'),
      provider: 'github',
      issuer: issuer.url,
      repository,
      projects: [project.id],
    });
    const jobWith = async (claims) => {
      const token = await issuer.sign({ ...GITHUB_PUSH, repository, ...claims });
      return api.as(await api.as().post('/v1/ci/exchange', { org: org.slug, token }));
    };
    return { project, jobWith };
  }

  it("is not taken for the default branch when it checks out a pull request's code", async () => {
    const { project, jobWith } = await trustedProject();
    const commit = 'd'.repeat(40);
    const git = { commit, branch: 'main', default_branch: 'main', pull_request: false };
    const checkout = { ci: true, commit, committed_at: '2026-01-01T00:00:00Z', tracked: false };
    const gateAs = async (claims, day) => {
      const job = await jobWith(claims);
      await project.send(['Pass'], { id: runId(day), git, as: job });
      return job.post(`${project.api}/decisions`, { checkout });
    };

    for (const [day, event_name] of ['issue_comment', 'workflow_dispatch'].entries()) {
      expect((await gateAs({ event_name }, day + 1)).reasons).toMatchObject([
        { code: 'checkout_differs', message: expect.stringContaining("that commit's own push") },
      ]);
    }
    expect(await gateAs({ event_name: 'pull_request', ref: 'refs/pull/1/merge' }, 3)).toMatchObject(
      {
        decision: 'pass',
        checkout: { commit },
      },
    );
    expect(await org.get(`${project.api}/agents/helper/baseline`)).toEqual({ baseline: null });
  });

  it('keeps its failure when someone else syncs over the run', async () => {
    const { project, jobWith } = await trustedProject();
    await project.setPolicy({ require_ci_upload: true });
    const job = await jobWith({});
    const checkout = {
      ci: true,
      commit: COMMIT,
      committed_at: '2026-01-01T00:00:00Z',
      tracked: false,
    };
    const gate = async (runs = []) =>
      (await job.post(`${project.api}/decisions`, { checkout, runs })).reason_codes;
    const { id } = await project.send(['Fail'], { as: job });
    await project.send(['Pass'], { id: runId(2), as: job });

    await project.send(['Fail'], { header: { name: 'Edited' } });
    expect(await gate()).toEqual(['failed']);
    expect(await gate([{ id, revision: 2 }])).toEqual(['failed']);
    const otherJob = await jobWith({ sha: 'b'.repeat(40) });
    await project.send(['Fail'], { header: { test_mode: true }, as: otherJob });
    expect(await gate()).toEqual(['failed', 'test_mode']);
  });

  it('is held to the claims that its issuer signed, whatever it says itself', async () => {
    const { project, jobWith } = await trustedProject();
    await project.setPolicy({ require_ci_upload: true, require_same_commit: true });
    const [job, laterJob] = [await jobWith({}), await jobWith({ sha: 'b'.repeat(40) })];
    const git = { commit: COMMIT, branch: 'main', default_branch: 'main', pull_request: false };
    const checkout = {
      ci: false,
      commit: COMMIT,
      committed_at: '2026-01-01T00:00:00Z',
      tracked: false,
    };
    const run = await project.send(['Pass'], { as: job });
    const fromLaptop = await project.send(['Pass'], { id: runId(2), git });

    expect(await project.gate(run, { checkout }, job)).toBe('0');
    expect(await project.gate(run, {}, job)).toBe('1 age_unknown');
    expect(await project.gate(run, { checkout }, laterJob)).toBe('1 checkout_differs');
    expect(await project.gate(fromLaptop, { checkout }, job)).toBe('1 untrusted_upload');
  });
});
