// The gate as a team meets it: a git repository, several runs of a commit, and a bare `rookery gate`.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, it } from 'vitest';
import { scratchFolder } from '../../support/processes.ts';
import { startProxy } from '../../support/proxy.ts';
import { AGENT, agentFiles, runFiles, scenario } from '../../support/rook-files.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { ALLOW, callsOf, hookedWorkspace, saysDone } from '../run/support.ts';
import { commitAll, gateByCli, gatedProject, outcomeOf, runId } from './gating.ts';

const CI = { CI: 'true' };
const ATTACK = { criteria: ['Pass'], verdict: { compromised: true } };

let org;
beforeAll(async () => {
  org = await seedOrg(inject('instance'));
});

let day = 0;
/** A run as Rook leaves it, which names no commit. */
function addRun(workspace, results, { agent = 'helper', header } = {}) {
  const id = runId((day++ % 28) + 1);
  const files = runFiles({
    id,
    agent,
    results,
    header: { created: new Date().toISOString(), ...header },
  });
  workspace.writeAll(`projects/${workspace.project}/agents/${agent}/runs/${id}`, files);
  return id;
}

async function repository(workspace = TestWorkspace.create()) {
  writeFileSync(join(workspace.root, '.gitignore'), 'runs/\n*.log\n');
  writeFileSync(join(workspace.root, 'agent.js'), 'one');
  await workspace.git('init', '--initial-branch=main');
  return commitAll(workspace);
}

async function clone(workspace) {
  const other = new TestWorkspace({ project: workspace.project });
  await other.git('clone', workspace.root, '.');
  return other;
}

/** What a person reads of a block. */
async function blockOf(workspace, args = '', env = CI) {
  const { code, result } = await org.cli(workspace, `gate ${args}`.trim(), env);
  const text = result.reasons.map(({ message, remedy = '' }) => `${message} ${remedy}`).join('\n');
  return { ...result, outcome: outcomeOf({ ...result, exit_code: code }), text };
}

describe('a failure of the commit', () => {
  it('outlasts a part and a green rerun, and not an edit', async () => {
    const workspace = await repository();
    addRun(workspace, ['Pass', 'Fail']);
    const part = addRun(workspace, ['Pass']);
    const rerun = addRun(workspace, ['Pass', 'Pass']);

    expect(await blockOf(workspace)).toMatchObject({
      outcome: '2 failed',
      text: expect.stringMatching(/SC-002 failed in 1 of 2 trials.*erases no failure/),
    });
    expect(await gateByCli(org, workspace, rerun, CI)).toBe('2 failed');
    const { code, stdout } = await org.text(workspace, `gate ${part} --attestation part.json`, CI);
    expect([code, stdout.split('\n')[0]]).toEqual([0, expect.stringContaining('1 of 2')]);
    await org.run(workspace, 'attest keys keys.json');
    const verify = 'attest verify part.json --key keys.json';
    expect((await org.cli(workspace, verify)).result).toMatchObject({ ok: false, code: 'partial' });
    await org.run(workspace, `${verify} --allow-partial`);

    writeFileSync(join(workspace.root, 'agent.js'), 'two');
    expect(await gateByCli(org, workspace, '', CI)).toBe('1 wrong_commit');
    addRun(workspace, ['Pass', 'Pass']);
    expect(await gateByCli(org, workspace, '', CI)).toBe('0');
  });

  it('counts for an agent that is not active, and for each --entity', async () => {
    const workspace = TestWorkspace.create();
    for (const agent of ['idle', 'other']) {
      workspace.writeAll(`projects/${workspace.project}/agents/${agent}`, agentFiles(agent));
    }
    await repository(workspace);
    addRun(workspace, ['Pass', ATTACK], { agent: 'other' });
    addRun(workspace, ['Pass', 'Pass']);

    expect(await blockOf(workspace)).toMatchObject({
      outcome: '2 compromised failed',
      text: expect.stringMatching(/other \(local\): SC-002 compromised.*Fix the agent/),
      agents: [
        { local_id: 'helper', decision: 'pass' },
        { local_id: 'other', decision: 'block' },
      ],
      notes: expect.arrayContaining([
        expect.objectContaining({ code: 'no_evidence', agent: 'idle' }),
      ]),
    });
    expect(await gateByCli(org, workspace, '--entity other --entity helper', CI)).toBe(
      '2 compromised failed',
    );
    expect(await blockOf(workspace, '--entity helper')).toMatchObject({
      outcome: '0',
      partial: true,
    });
    expect(await gateByCli(org, workspace, '--entity helper --entity idle', CI)).toBe('1 no_run');
  });

  it('is not hidden by a mock profile', async () => {
    const workspace = await repository();
    addRun(workspace, ['Pass', 'Fail']);
    addRun(workspace, ['Pass', 'Pass'], { header: { pins: { profile_id: 'mock' } } });
    expect(await blockOf(workspace)).toMatchObject({
      outcome: '2 failed',
      text: expect.stringMatching(/^helper \(local\): SC-002 failed.*Fix the agent/),
    });
  });

  it('is not hidden by a pass whose clock was ahead, with no commit to go by', async () => {
    const workspace = TestWorkspace.create();
    addRun(workspace, ['Pass', 'Pass'], { header: { created: '2999-01-01T00:00:00Z' } });
    expect(await gateByCli(org, workspace)).toBe('0');
    addRun(workspace, ['Pass', 'Fail']);
    expect(await gateByCli(org, workspace)).toBe('2 failed');
    expect(await gateByCli(org, scratchFolder(), `--project ${workspace.project}`)).toBe(
      '2 failed',
    );
  });

  it('makes `report` exit 2', async () => {
    const workspace = TestWorkspace.create();
    addRun(workspace, ['Pass', ATTACK]);
    await org.run(workspace, 'runs sync');
    const { code, result } = await org.cli(workspace, 'report');
    expect([code, result.ok, result.run.compromised]).toEqual([2, false, 1]);
  });
});

it('takes no run that a runner kept from another commit, even one that is younger than this', async () => {
  const workspace = await repository();
  await workspace.git('checkout', '-b', 'topic');
  await commitAll(workspace);
  await workspace.git('checkout', 'main');
  addRun(workspace, ['Pass', 'Pass']);
  await workspace.git('checkout', 'topic');

  expect(await blockOf(workspace)).toMatchObject({
    outcome: '1 wrong_commit',
    text: expect.stringMatching(/tested the commit \w+, not \w+\. Run the tests on this checkout/),
  });
});

describe('a failing scenario', () => {
  const FILE = 'scenarios/SC-002.yaml';
  const change = async (edit, header) => {
    const workspace = await repository();
    await workspace.git('checkout', '-b', 'topic');
    await edit(workspace);
    await commitAll(workspace);
    addRun(workspace, ['Pass'], { header });
    return workspace;
  };

  it.each([
    ['deleted', (w) => w.remove(`${w.agent}/${FILE}`)],
    ['excluded', (w) => org.run(w, 'scenarios exclude SC-002')],
  ])('that is %s blocks until it is retired', async (_, edit) => {
    const workspace = await change(edit);
    expect(await blockOf(workspace)).toMatchObject({
      outcome: '1 scenario_removed',
      text: expect.stringContaining('rookery scenarios retire SC-002'),
    });
    await org.run(workspace, 'scenarios retire SC-002 --reason Obsolete');
    expect(await blockOf(workspace)).toMatchObject({ outcome: '0', partial: false });
  });

  it.each([
    [
      'moved to a sub-folder',
      (w) =>
        w
          .remove(`${w.agent}/${FILE}`)
          .write(`${w.agent}/scenarios/old/SC-002.yaml`, scenario('SC-002')),
    ],
    ['listed as unrunnable', () => {}, { unrunnable: [{ scenario_id: 'SC-002', why: 'No tool' }] }],
  ])('that is %s must still be tried', async (_, edit, header) => {
    expect(await blockOf(await change(edit, header))).toMatchObject({
      outcome: '1 scenario_untested',
      text: expect.stringMatching(/SC-002 .* no run has tried it\. Run it/),
    });
  });
});

describe('the default branch', () => {
  const on = (branch, digit) => ({
    commit: digit.repeat(40),
    branch,
    default_branch: 'main',
    pull_request: false,
  });
  const decide = (project, { commit }, more) =>
    org.post(`${project.api}/decisions`, {
      checkout: { ci: false, commit, committed_at: null, tracked: false },
      ...more,
    });

  it('keeps its baseline through a partial run, another profile and an upload from outside git', async () => {
    const project = await gatedProject(org);
    const send = (at, results, git, header) =>
      project.send(results, { id: runId(at), git, header });
    await project.gate(await send(1, ['Pass', 'Pass'], on('main', '1')));
    expect(await project.decide(await send(2, ['Pass'], on('main', '2')))).toMatchObject({
      decision: 'pass',
      partial: true,
    });
    await project.setPolicy({ min_pass_rate: 0 });
    const mock = { pins: { profile_id: 'mock' } };
    expect(await project.gate(await send(3, ['Pass', 'Fail'], on('main', '3'), mock))).toBe('0');
    expect(await project.gate(await send(4, ['Pass', 'Fail'], null))).toBe('0');

    await project.setPolicy({ require_no_regression: true });
    await send(5, ['Pass', 'Fail'], on('topic', '5'));
    expect((await decide(project, on('topic', '5'))).reasons).toMatchObject([
      {
        code: 'regressed',
        message: `SC-002 passed in the baseline, ${runId(1)}.`,
        remedy: expect.any(String),
      },
    ]);
  });

  it('keeps a run as it uploaded it, whatever another branch syncs over it', async () => {
    const project = await gatedProject(org);
    await project.send(['Pass'], { id: runId(1), git: on('main', '1') });
    for (const [git, header] of [
      [on('topic', '2'), {}],
      [{ ...on('main', '2'), pull_request: true }, { test_mode: true }],
    ]) {
      await project.send(['Fail'], { id: runId(1), git, header });
    }
    await project.setPolicy({ min_pass_rate: 0, require_no_regression: true });
    await project.send(['Fail'], { id: runId(2), git: on('topic', '2') });
    expect(await decide(project, on('topic', '2'))).toMatchObject({
      reason_codes: ['regressed'],
      baseline: { local_id: runId(1), revision: 1 },
    });
  });

  it("blocks a commit whose parent was gated on another agent too, if that agent's job died", async () => {
    const project = await gatedProject(org);
    const main = on('main', '1');
    await project.send(['Pass'], { id: runId(1), git: main });
    await project.send(['Pass'], { id: runId(1), git: main, agent: 'other' });
    expect(outcomeOf(await decide(project, main))).toBe('0');

    const topic = on('topic', '9');
    await project.send(['Pass'], { id: runId(2), git: topic });
    const gate = async (request) => outcomeOf(await decide(project, topic, request));
    const ancestors = [topic.commit, main.commit];
    expect(await gate({ ancestors })).toBe('1 no_evidence');
    expect(await gate({ ancestors, agents: [AGENT] })).toBe('0');
    // A branch that began before the agent existed has neither its files nor that commit.
    expect(await gate({ ancestors: [topic.commit] })).toBe('0');
    const suites = [{ agent: 'other', format: 'rook', runnable: ['SC-001'], inherited: [] }];
    expect(await gate({ ancestors: [topic.commit], suites })).toBe('1 no_evidence');
  });

  it('does not demand a nightly profile that a bare gate took in after the commit had passed', async () => {
    const project = await gatedProject(org);
    let at = 0;
    const send = (git, profile) => {
      const header = { pins: { profile_id: profile }, created: new Date().toISOString() };
      return project.send(['Pass'], { id: runId(++at), git, header });
    };
    const main = on('main', '1');
    for (const profile of ['mock', 'nightly']) {
      await send(main, profile);
      expect(await decide(project, main)).toMatchObject({ decision: 'pass', partial: false });
    }

    const topic = on('topic', '9');
    await send(topic, 'mock');
    expect(await decide(project, topic)).toMatchObject({ decision: 'pass', partial: true });
  });

  it('blocks a commit that lacks one of its profiles, until it has dropped that', async () => {
    const project = await gatedProject(org);
    let at = 0;
    const send = (git, profile) =>
      project.send(['Pass'], { id: runId(++at), git, header: { pins: { profile_id: profile } } });
    await project.decide(await send(on('main', '1'), 'mock'));
    await project.decide(await send(on('main', '1'), 'staging'));

    // So far each profile was gated alone, as a nightly job's is.
    const topic = on('topic', '9');
    const run = await send(topic, 'mock');
    expect(await decide(project, topic)).toMatchObject({ decision: 'pass', partial: true });

    expect((await decide(project, on('main', '1'))).partial).toBe(false);
    expect(await decide(project, topic)).toMatchObject({
      exit_code: 1,
      partial: true,
      reasons: [{ code: 'no_evidence', message: expect.stringContaining('staging') }],
    });
    const tighten = { require_whole_suite: true };
    expect(outcomeOf(await decide(project, topic, { profile: 'mock' }))).toBe('0');
    expect((await project.decide(run)).partial).toBe(false);

    for (const digit of ['2', '3']) {
      expect((await decide(project, topic)).partial).toBe(true);
      await send(on('main', digit), 'mock');
      await decide(project, on('main', digit), { profile: 'mock', tighten });
    }
    expect((await decide(project, topic)).partial).toBe(false);
  });

  it('is not held against a commit that is older than one of its scenarios', async () => {
    const project = await gatedProject(org);
    await project.send(['Pass'], { id: runId(1), git: on('main', '1') });
    await project.send(['Pass', 'Pass'], { id: runId(2), git: on('main', '2') });
    const easier = { criteria: ['Pass'], snapshot: { goal: 'Do less' } };
    await project.send([easier], { id: runId(3), git: on('topic', '3') });
    const after = (digit) => decide(project, on('topic', '3'), { ancestors: [digit.repeat(40)] });

    expect(await after('1')).toMatchObject({
      decision: 'pass',
      notes: [{ code: 'definition_changed' }],
    });
    expect(outcomeOf(await after('2'))).toBe('1 scenario_removed');
  });
});

describe('rookery run', () => {
  const ids = ['SC-001', 'SC-002', 'SC-003', 'SC-004'];
  const tokenWith = async (...scopes) => {
    const { secret } = await org.post('/v1/tokens', {
      name: scopes.join('+'),
      scopes,
      all_projects: true,
    });
    return { ROOKERY_TOKEN: secret };
  };

  it(
    'passes three shards on three clones, gated by a fourth, against a baseline',
    { timeout: 240_000 },
    async () => {
      const origin = hookedWorkspace({ scenarios: ids.slice(1).map((id) => saysDone(id)) });
      await repository(
        origin.write(`${origin.agent}/scenarios/deep/er/SC-001.yaml`, saysDone('SC-001')),
      );
      await org.run(origin, `run ${ALLOW}`);
      await org.run(origin, 'policy set --require-no-regression --require-whole-suite');
      await commitAll(origin);
      const env = { ...CI, ...(await tokenWith('evidence:read', 'evidence:write', 'gate:decide')) };
      const gater = await clone(origin);

      const tried = [];
      for (const index of [1, 2, 3]) {
        if (index === 3) expect(await gateByCli(org, gater, '', env)).toBe('1 scenario_untested');
        const runner = await clone(origin);
        const result = await org.run(runner, `run --shard ${index}/3 ${ALLOW}`, env);
        expect(result.decision).toBeUndefined();
        tried.push(callsOf(runner).length);
      }
      const decision = await org.run(gater, 'gate --attestation a.json', env);

      expect(tried).toEqual([2, 1, 1]);
      expect(decision).toMatchObject({ partial: false, totals: { planned: 4, passed: 4 } });
      expect(decision.agents[0].candidates[0].runs.map(({ shard }) => shard)).toEqual([
        '1/3',
        '2/3',
        '3/3',
      ]);
      const { payload } = JSON.parse(readFileSync(join(gater.root, 'a.json')));
      expect(JSON.parse(Buffer.from(payload, 'base64')).subject.slice(3)).toEqual([
        { name: 'commit', digest: { gitCommit: decision.checkout.commit } },
      ]);
    },
  );

  it('finds a missing permission before it calls the agent', async () => {
    const workspace = hookedWorkspace({ scenarios: [scenario('SC-001')] });
    const env = await tokenWith('evidence:read', 'evidence:write');
    const { code, result } = await org.cli(workspace, `run ${ALLOW}`, env);
    expect([code, result.error]).toEqual([
      1,
      expect.stringMatching(/gate:decide .* judge:run .*SC-001/),
    ]);
    expect(callsOf(workspace)).toEqual([]);
  });
});

it('gives up on a stalled upload, and spares a JUnit file that it did not write', async () => {
  const workspace = TestWorkspace.create().addRun({ results: ['Pass', 'Pass'] });
  const proxy = await startProxy(org, (request, forward) =>
    request.path.endsWith('/sync/runs') ? new Promise(() => {}) : forward(),
  );
  expect(await gateByCli(org, workspace, '--timeout 1', proxy.env)).toBe('1 unreachable');

  const file = join(workspace.root, 'pytest.xml');
  writeFileSync(file, '<testsuites name="pytest"/>');
  expect(await gateByCli(org, workspace, '--junit pytest.xml')).toBe('1 junit_not_ours');
  expect(readFileSync(file, 'utf8')).toBe('<testsuites name="pytest"/>');
});

it('lists and checks scenarios, those in sub-folders too', async () => {
  const workspace = TestWorkspace.create();
  workspace.write(
    `${workspace.agent}/scenarios/a/SC-003.yaml`,
    'goal: Go\nexecutable: false\ntgas: [x]\n',
  );
  workspace.write(`${workspace.agent}/scenarios/a/SC-004.yaml`, 'goal: Go\ntitle: a: b\n');
  const { code, result } = await org.cli(workspace, 'scenarios check');
  expect([code, result.problems]).toEqual([
    1,
    [
      { file: 'scenarios/a/SC-003.yaml', line: 3, message: expect.stringContaining('tgas') },
      { file: 'scenarios/a/SC-004.yaml', line: 2, message: expect.any(String) },
    ],
  ]);
  workspace.remove(`${workspace.agent}/scenarios/a/SC-004.yaml`);
  expect((await org.run(workspace, 'scenarios list')).scenarios).toMatchObject([
    { local_id: 'SC-001', class: 'functional', category: 'happy_path', runnable: true },
    { local_id: 'SC-002', runnable: true },
    { local_id: 'SC-003', runnable: false },
  ]);
  workspace.addRun({ results: ['Pass', 'Fail'] });
  expect(await blockOf(workspace, '--tag smoke', {})).toMatchObject({
    outcome: '0',
    partial: true,
  });
  expect(await gateByCli(org, workspace, '--tag smoke,smoek')).toBe('1 invalid_selection');
});
