// A second org's CI. Each `round` must end with the answer that it would get with no fault.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { uniqueName } from '../support/org.ts';
import { folderWith, junitReport, testCase } from '../support/result-files.ts';
import { TestWorkspace } from '../support/workspace.ts';
import { commitAll, outcomeOf } from '../system/gate/gating.ts';
import { ALLOW, callsOf, hookedWorkspace, saysDone } from '../system/run/support.ts';

async function initRepository(workspace) {
  writeFileSync(join(workspace.root, '.gitignore'), 'runs/\n*.log\n*.xml\n');
  await workspace.git('init', '--initial-branch=main');
  await commitAll(workspace);
}

/** Imports a commit's tests and a rerun of them, and gates their pool. Every other first try fails. */
export class ImportPipeline {
  workspace = new TestWorkspace();
  /** Each acknowledged run's totals, by its id. */
  #imported = new Map();

  constructor(client) {
    this.client = client;
  }

  prepare() {
    return initRepository(this.workspace);
  }

  async round(number) {
    const { client, workspace } = this;
    const fails = number % 2 === 0;
    await commitAll(workspace);
    await Promise.all([this.#import('first', fails), this.#import('rerun', false)]);
    const gated = await client.command(workspace, `gate --project ${workspace.project}`);
    expect(outcomeOf(gated)).toBe(fails ? '2 failed' : '0');
    const [pooled] = gated.agents[0].candidates;
    expect(pooled.runs.map(({ id }) => id).sort()).toEqual(
      [...this.#imported.keys()].slice(-2).sort(),
    );
  }

  async #import(name, fails) {
    const { client, workspace } = this;
    const cases = [testCase('greets'), testCase('refunds', fails ? '<failure message="no"/>' : '')];
    folderWith(
      { [`${name}.xml`]: junitReport(cases, `name="desk" id="${randomUUID()}"`) },
      workspace.root,
    );
    const args = `import ${name}.xml --project ${workspace.project}`;
    const { run } = await client.command(workspace, args);
    this.#imported.set(run.id, { passed: fails ? 1 : 2, failed: Number(fails) });
  }

  async assertNothingLost() {
    const runs = await this.client.list(`${this.workspace.api}/runs`);
    expect(runs).toHaveLength(this.#imported.size);
    for (const { id, ...run } of runs) {
      expect(run).toMatchObject({
        verification: 'verified',
        revision: 1,
        totals: this.#imported.get(id),
      });
    }
  }
}

const SCENARIOS = [...'ABC'];
const AGENT = `if (fs.readFileSync('agent.txt', 'utf8') === 'breaks ' + input) reply({ agent_reply: 'No' });`;

/** `rookery run` under a margin, so that it adds trials in rounds. Every other commit breaks one. */
export class TrialPipeline {
  workspace = hookedWorkspace({ code: AGENT, scenarios: SCENARIOS.map((id) => saysDone(id)) });
  /** How many trials each run made, by its id. */
  #made = new Map();

  constructor(client) {
    this.client = client;
  }

  async prepare() {
    const { client, workspace } = this;
    writeFileSync(join(workspace.root, 'agent.txt'), 'first');
    await initRepository(workspace);
    await this.#run('--trials 6');
    const body = { settings: { max_regression: 0.5 } };
    await client.send('PATCH', `${workspace.api}/policy`, { body });
  }

  async round(number) {
    const { client, workspace } = this;
    const breaks = number % 2 === 0;
    await workspace.git('checkout', '-b', `change-${number}`, 'main');
    writeFileSync(join(workspace.root, 'agent.txt'), breaks ? 'breaks B' : `change ${number}`);
    await commitAll(workspace);
    const result = await this.#run('--max-trials 10');
    expect(outcomeOf(result)).toMatch(breaks ? /^2 .*regressed/ : /^0$/);
    const trials = result.statistics.inputs.map((input) => input.trials).join('');
    if (breaks) expect(trials.length, 'more than one round').toBeGreaterThan(SCENARIOS.length);
    const decisions = await client.list(`${workspace.api}/decisions`, `subject=${result.run.id}`);
    expect(decisions).toHaveLength(1);
  }

  async #run(options) {
    const { client, workspace } = this;
    const result = await client.command(workspace, `run ${ALLOW} --concurrency 2 ${options}`, {
      beforeEach: () => writeFileSync(join(workspace.root, 'calls.log'), ''),
    });
    this.#made.set(result.run.id, callsOf(workspace).length);
    return result;
  }

  async assertNothingLost() {
    for (const [id, made] of this.#made) {
      const { trials, ...run } = await this.client.get(`/v1/runs/${id}`);
      expect(run).toMatchObject({ verification: 'verified', completion: 'complete' });
      expect(trials).toEqual({ passed: made - trials.failed, failed: trials.failed, undecided: 0 });
    }
  }
}

const FEATURES = 3;

/** Has the model write scenarios, one question for each feature. */
export class WritingPipeline {
  workspace = new TestWorkspace();
  questions = 0;

  /** What the stand-in answers to this pipeline's prompts, or null for another's. */
  static answer(prompt) {
    const [feature] = /feature-\w{8}/.exec(prompt) ?? [];
    return feature ? { text: JSON.stringify({ scenarios: [feature] }) } : null;
  }

  constructor(client) {
    this.client = client;
  }

  prepare() {
    return this.client.send('POST', '/v1/projects', { body: { local_id: this.workspace.project } });
  }

  async round() {
    const { client, workspace } = this;
    const names = Array.from({ length: FEATURES }, () => uniqueName('feature'));
    const features = names.map((definition) => ({ definition, count: 1, covered: [] }));
    let { body: job } = await client.send('POST', `${workspace.api}/generate-jobs`, {
      body: { agent: 'A desk.', categories: ['happy_path'], reports_calls: false, features },
      headers: { 'idempotency-key': randomUUID() },
    });
    this.questions += FEATURES;
    while (job.status === 'running') {
      await sleep(1000);
      job = await client.get(`/v1/authoring-jobs/${job.id}`);
    }
    expect(job).toMatchObject({
      status: 'done',
      answers: names.map((name) => ({ items: { scenarios: [name] } })),
    });
  }
}
