import { once } from 'node:events';
import { request } from 'node:http';
import getPort from 'get-port';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  processesOf,
  readDataFile,
  serviceVariables,
  sql,
  startInstance,
  superuserUrl,
} from '../../support/instance.ts';
import { clientFor } from '../../support/org.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { addProject } from '../admin/team.ts';
import { operate, runServer } from '../../support/operator.ts';

let instance;
let org;
let api;
let worker;

async function freePair() {
  for (;;) {
    const port = await getPort({ host: '127.0.0.1' });
    if ((await getPort({ host: '127.0.0.1', port: port + 1 })) === port + 1) return port;
  }
}

beforeAll(async () => {
  const port = await freePair();
  [api, worker] = [port, port + 1].map((one) => clientFor({ url: `http://127.0.0.1:${one}` }));
  instance = await startInstance({
    env: {
      ROOKERY_METRICS_PORT: `${port}`,
      ROOKERY_STALL_SECONDS: '2',
      ROOKERY_STARTING_CREDITS: '12.5',
    },
  });
  org = await seedOrg(instance);
});
afterAll(() => instance.stop());

const boot = (role, env) => runServer([role], env);

async function metric(role, series) {
  const lines = (await role.request('GET', '/metrics')).bytes.toString().split('\n');
  return Number(lines.find((line) => line.startsWith(`${series} `))?.slice(series.length));
}

describe('a job that fails', () => {
  const workspace = TestWorkspace.create().addRun();
  const ofVerify = (name) => metric(api, `rookery_queue_${name}{topic="run.verify"}`);

  it('stays owed, and shows in the metrics and the list', async () => {
    await sql(instance, 'REVOKE INSERT ON results FROM rookery_app');
    await org.run(workspace, 'runs sync');
    await expect.poll(() => ofVerify('failed')).toBe(1);
    expect(await ofVerify('depth')).toBe(1);
    expect(await ofVerify('oldest_age_seconds')).toBeGreaterThan(0);
    expect((await operate(instance, ['jobs', 'list'])).result.jobs).toMatchObject([
      { org: org.slug, topic: 'run.verify', error: expect.stringContaining('permission denied') },
    ]);
  });

  it('runs at once when it is retried', async () => {
    const postpone = `UPDATE outbox SET due_at = now() + '1 day', id = gen_random_uuid()
                      WHERE topic = 'run.verify' RETURNING id`;
    const [{ id }] = await sql(instance, postpone);
    await sql(instance, 'GRANT INSERT ON results TO rookery_app');
    expect((await operate(instance, ['jobs', 'retry', id])).result).toEqual({ retried: 1 });
    await expect.poll(() => ofVerify('depth')).toBe(0);
    expect(await org.list(`${workspace.api}/runs`)).toMatchObject([{ verification: 'verified' }]);
    const done = 'rookery_job_duration_seconds_count{topic="run.verify",outcome="done"}';
    await expect.poll(() => metric(worker, done)).toBeGreaterThan(0);
  });
});

describe("an operator's command", () => {
  it("has the instance's starting credits, when it is the first to touch an org's", async () => {
    const grant = ['credits', 'grant', '--org', org.slug, '--amount', '1'];
    expect((await operate(instance, grant)).result.balance).toBe(13.5);
  });
});

describe('the metrics', () => {
  it('count requests by route, and are not on the public port', async () => {
    await org.get('/v1/me');
    const labels = '{method="GET",route="/v1/me",status="200"}';
    const count = () => metric(api, `rookery_http_request_duration_seconds_count${labels}`);
    await expect.poll(count).toBeGreaterThan(0);
    expect((await org.request('GET', '/metrics')).bytes.toString()).not.toContain('rookery_http');
  });
});

describe("a worker's liveness", () => {
  it('fails while jobs cannot move, and recovers', async () => {
    const status = async () => (await worker.request('GET', '/healthz')).status;
    await expect.poll(status).toBe(200);
    await sql(instance, 'REVOKE EXECUTE ON FUNCTION list_due_jobs FROM rookery_app');
    await expect.poll(status).toBe(503);
    await sql(instance, 'GRANT EXECUTE ON FUNCTION list_due_jobs TO rookery_app');
    await expect.poll(status).toBe(200);
  });
});

describe('at boot', () => {
  it('a role that bypasses row security, a pending migration and an evicting Redis are refused', async () => {
    const variables = serviceVariables(instance);
    const redis = new Redis(variables.REDIS_URL);
    await redis.config('SET', 'maxmemory-policy', 'allkeys-lru');
    const empty = superuserUrl(instance).replace(/rookery$/, 'postgres');
    const { code, stderr } = await boot('worker', { ...variables, DATABASE_URL: empty });
    await redis.config('SET', 'maxmemory-policy', 'noeviction');
    await redis.quit();
    expect(code).toBe(1);
    expect(stderr).toMatch(/postgres can bypass[^]*rookery-server migrate[^]*allkeys-lru/);
  });

  it('a default secret is refused', async () => {
    const env = { ...serviceVariables(instance), S3_SECRET_ACCESS_KEY: 'minioadmin' };
    expect(await boot('api', env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('S3_SECRET_ACCESS_KEY holds a default'),
    });
  });
});

async function whileFrozen(name, work) {
  const { pid } = processesOf(instance)[name];
  process.kill(pid, 'SIGSTOP');
  await work().finally(() => process.kill(pid, 'SIGCONT'));
}

const runsOf = (workspace) => () => org.list(`${workspace.api}/runs`);

describe('while a service is away', () => {
  it('leaves a run pending, never passed, until a worker verifies it', async () => {
    const workspace = TestWorkspace.create().addRun({ results: ['Pass'] });
    await whileFrozen('worker', async () => {
      const { code, result } = await org.cli(workspace, 'runs sync --wait --timeout 1');
      expect({ code, error: result.code }).toEqual({ code: 1, error: 'verification_timeout' });
      expect(await runsOf(workspace)()).toMatchObject([
        { verification: 'pending', pass_rate: null, totals: { passed: 0, unjudged: 1 } },
      ]);
    });
    await expect.poll(runsOf(workspace)).toMatchObject([{ verification: 'verified' }]);
  });

  it('verifies every run though Redis is wiped again and again', async () => {
    const workspace = TestWorkspace.create();
    for (let day = 10; day < 22; day++) workspace.addRun({ id: `2026-03-${day}T10-00-00Z` });
    const redis = new Redis(serviceVariables(instance).REDIS_URL);
    const wiping = setInterval(() => redis.flushall(), 5);
    await org.run(workspace, 'runs sync');
    clearInterval(wiping);
    await redis.flushall();
    await redis.quit();
    await expect
      .poll(runsOf(workspace))
      .toMatchObject(
        Array(12).fill({ verification: 'verified', totals: { passed: 1, failed: 1 } }),
      );
  });

  it('says which one in /readyz', async () => {
    await whileFrozen('garage', async () => {
      const { status, body } = await org.request('GET', '/readyz');
      expect({ status, checks: body.checks }).toMatchObject({
        status: 503,
        checks: { postgres: true, store: false },
      });
    });
    await expect.poll(async () => (await org.request('GET', '/readyz')).status).toBe(200);
  });
});

describe('the logs', () => {
  it('name each request by its id, and hold no secret', async () => {
    const refused = await org.request('GET', `/v1/projects/${org.token}?access_token=${org.token}`);
    const id = refused.headers.get('x-request-id');
    expect(refused.body).toMatchObject({ status: 401, request_id: id });
    await expect.poll(() => readDataFile(instance, 'logs/api.log')).toContain(id);

    const logs = ['api', 'worker']
      .map((name) => readDataFile(instance, `logs/${name}.log`))
      .join('');
    const secrets = Object.values(JSON.parse(readDataFile(instance, 'secrets.json')));
    for (const secret of [org.token, ...secrets.filter((value) => typeof value === 'string')]) {
      expect(logs).not.toContain(secret);
    }
    for (const line of logs.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');
  });
});

describe('on SIGTERM', () => {
  it('a worker stops, and the next one queues the daily collections that are due', async () => {
    const [due] = await Promise.all([addProject(org), addProject(org)]);
    await sql(
      instance,
      "UPDATE projects SET created_at = now() - interval '25 hours' WHERE id = $1",
      [due.id],
    );
    process.kill(processesOf(instance).worker.pid, 'SIGTERM');
    const collected =
      'rookery_job_duration_seconds_count{topic="lifecycle.collect",outcome="done"}';
    await expect.poll(() => metric(worker, collected).catch(() => 0), { interval: 300 }).toBe(1);
    expect(await sql(instance, 'SELECT project_id FROM project_lifecycles')).toEqual([
      { project_id: due.id },
    ]);
    expect(await sql(instance, 'SELECT FROM list_due_collections(10)')).toEqual([]);
  });

  it('the API finishes a request that is under way, and takes no new one', async () => {
    const headers = {
      authorization: `Bearer ${org.token}`,
      'content-type': 'application/json',
      expect: '100-continue',
    };
    const slow = request(`${org.url}/v1/projects`, { method: 'POST', headers, agent: false });
    await once(slow, 'continue');
    process.kill(processesOf(instance).api.pid, 'SIGTERM');
    const isServing = () =>
      org.request('GET', '/healthz').then(
        ({ status }) => status === 200,
        () => false,
      );
    await expect.poll(isServing).toBe(false);
    const [response] = await once(slow.end('{"local_id":"late"}'), 'response');
    expect(response.resume().statusCode).toBe(200);
  });
});
