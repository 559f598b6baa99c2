import { generateKeyPair, UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { sql } from '../../support/instance.ts';
import { uniqueName } from '../../support/org.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { ROOT } from '../../support/processes.ts';
import { TestWorkspace } from '../../support/workspace.ts';
import { COMMIT, GITHUB_PUSH, GITLAB_PUSH, startCiIssuer } from './ci-issuer.ts';
import { addProject, outcomeOf, startReplica, tablesHolding } from './team.ts';

const instance = inject('instance');
let org, admin, api, issuer;

beforeAll(async () => {
  [org, api, issuer] = await Promise.all([
    seedOrg(instance),
    startReplica(instance, { ROOKERY_ALLOW_PRIVATE_URLS: '127.0.0.1' }),
    startCiIssuer(instance.url),
  ]);
  admin = api.as(org);
  await trust({ repository: 'acme/agents', ref: 'main', claims: { repository_id: '74' } });
});
afterAll(() => Promise.all([api.stop(), issuer.stop()]));

async function trust(fields) {
  const projects = fields.projects ?? [(await addProject(org)).id];
  return admin.post('/v1/ci/trusts', {
    name: uniqueName('trust'),
    provider: 'github',
    issuer: issuer.url,
    projects,
    ...fields,
  });
}

async function exchange(token, fields = {}) {
  return api
    .as()
    .request('POST', '/v1/ci/exchange', { body: { org: org.slug, token: await token, ...fields } });
}

const push = (claims, options) => issuer.sign({ ...GITHUB_PUSH, ...claims }, options);
const jobOf = async (token, fields) => api.as((await exchange(token, fields)).body);

describe('a trusted job', () => {
  it.each([
    ['github', 'one/*', { ...GITHUB_PUSH, repository: 'one/agents' }, 'repository_owner_id'],
    ['gitlab', 'two/agents', { ...GITLAB_PUSH, project_path: 'two/agents' }, 'namespace_id'],
  ])(
    'on %s is refused once another account has the name %s',
    async (provider, repository, claims, owner) => {
      await trust({ provider, repository });
      const isAdmitted = async (id) =>
        (await exchange(issuer.sign({ ...claims, [owner]: id }))).status < 300;
      expect([
        await isAdmitted('1'),
        await isAdmitted('2'),
        await isAdmitted(undefined),
        await isAdmitted('1'),
      ]).toEqual([true, false, false, true]);
    },
  );

  it('uploads with its verified claims, which outrank what its client says', async () => {
    const workspace = TestWorkspace.create().addRun();
    const repository = `acme/${workspace.project}`;
    await org.post('/v1/projects', { local_id: workspace.project });
    await admin.run(workspace, `trust add uploads --github ${repository} --issuer ${issuer.url}/`);
    const sync = async (claims, env) =>
      (await (await jobOf(push({ repository, ...claims }))).run(workspace, 'sync', env)).agents[0]
        .outcome;
    const saysMain = { GITHUB_REF: 'refs/heads/main', GITHUB_SHA: 'a'.repeat(40) };
    const saysItsOwnIsDefault = {
      CI_COMMIT_SHA: COMMIT,
      CI_COMMIT_BRANCH: 'topic',
      CI_DEFAULT_BRANCH: 'topic',
    };

    expect(await sync({ ref: 'refs/heads/topic' }, saysMain)).toBe('branched');
    expect(await sync({ ref: 'refs/heads/topic' }, saysItsOwnIsDefault)).toBe('branched');
    expect(await sync({ event_name: 'pull_request_target' }, {})).toBe('branched');
    expect(await sync({}, { GITHUB_REF: 'refs/heads/topic' })).toBe('advanced');

    await (
      await jobOf(push({ repository, ref: 'refs/heads/topic' }))
    ).run(workspace, 'runs sync', { ...saysMain, GITHUB_SHA: COMMIT });
    expect(await org.list(`${workspace.api}/runs`)).toMatchObject([
      {
        git: { branch: 'topic', commit: COMMIT },
        uploaded_by: {
          kind: 'ci',
          name: 'uploads',
          ci: { issuer: issuer.url, repository, claims: { event_name: 'push' } },
        },
      },
    ]);
  });

  it('forces or promotes only from the default branch', async () => {
    const workspace = TestWorkspace.create();
    const repository = `acme/${workspace.project}`;
    const { id } = await org.post('/v1/projects', { local_id: workspace.project });
    await trust({ repository, projects: [id] });
    const job = (claims) => jobOf(push({ repository, ...claims }));
    const pull = await job({ event_name: 'pull_request_target' });
    expect(await pull.cli(workspace, 'sync --force')).toMatchObject({
      code: 1,
      result: { code: 'forbidden' },
    });

    const [agent] = (await pull.run(workspace, 'sync')).agents;
    const path = `${workspace.api}/agents/${agent.local_id}`;
    const [branch] = await org.list(`${path}/branches`);
    const promote = (caller) => outcomeOf(caller, 'POST', `${path}/branches/${branch.id}/promote`);
    expect(await promote(pull)).toBe('403 forbidden');
    for (const ref of ['refs/heads/topic', 'refs/tags/main']) {
      expect(await promote(await job({ ref }))).toBe('403 forbidden');
    }
    expect((await org.get(path)).version).toBeNull();
    expect(await promote(await job({}))).toBe('200');
  });

  it.each(['issue_comment', 'workflow_run'])(
    "counts as a pull request's on %s, unless its trust names that event",
    async (event_name) => {
      const workspace = TestWorkspace.create();
      const repository = `acme/${workspace.project}`;
      const projects = [(await org.post('/v1/projects', { local_id: workspace.project })).id];
      const sync = async () =>
        (await (await jobOf(push({ repository, event_name }))).run(workspace, 'sync')).agents[0];

      await trust({ repository, projects, ref: 'main' });
      expect((await exchange(push({ repository, event_name }))).body.code).toBe('ci_not_trusted');
      await trust({ repository, projects });
      expect(await sync()).toMatchObject({ outcome: 'branched' });
      await trust({ repository, projects, claims: { event_name } });
      expect(await sync()).toMatchObject({ outcome: 'advanced' });
    },
  );

  it('names another default branch only from the default branch, or a ref that its trust names', async () => {
    const repository = `acme/${uniqueName('managed')}`;
    const grant = {
      repository,
      projects: [(await addProject(org)).id],
      scopes: ['project:manage'],
    };
    const rename = async (claims) =>
      outcomeOf(
        await jobOf(push({ repository, ...claims })),
        'PATCH',
        `/v1/projects/${grant.projects[0]}`,
        { default_branch: 'topic' },
      );

    await trust(grant);
    expect(await rename({ ref: 'refs/pull/7/merge', event_name: 'pull_request' })).toBe(
      '403 forbidden',
    );
    expect(await rename({ event_name: 'pull_request_target' })).toBe('403 forbidden');
    expect(await rename({ ref: 'refs/heads/topic' })).toBe('403 forbidden');
    expect(await rename({})).toBe('200');
    await trust({ ...grant, ref: 'refs/*' });
    expect(await rename({ ref: 'refs/tags/v1' })).toBe('200');
    expect(await rename({ ref: 'refs/pull/7/merge', event_name: 'pull_request' })).toBe(
      '403 forbidden',
    );
  });

  it('is pinned, and creates nothing', async () => {
    const job = await jobOf(push());
    const elsewhere = await addProject(org);
    expect(await job.list('/v1/projects')).toHaveLength(1);
    expect(await outcomeOf(job, 'GET', `/v1/projects/${elsewhere.id}`)).toBe('404 not_found');
    expect(await outcomeOf(job, 'POST', '/v1/projects', { local_id: 'new' })).toBe('403 forbidden');
  });

  it('may be a GitLab pipeline in an environment', async () => {
    await trust({
      provider: 'gitlab',
      repository: 'acme/ai/*',
      ref: 'main',
      environment: 'production',
    });
    const job = await jobOf(issuer.sign({ ...GITLAB_PUSH, environment: 'production' }));
    expect((await job.get('/v1/me')).actor.ci).toMatchObject({
      repository: 'acme/ai/agents',
      branch: 'main',
      commit: COMMIT,
    });
    expect((await exchange(issuer.sign(GITLAB_PUSH))).body.code).toBe('ci_not_trusted');
  });

  it('gets the narrowest trust for its project', async () => {
    const repository = 'acme/monorepo';
    const wide = await trust({ repository, scopes: ['evidence:read'] });
    const narrow = await trust({ repository, ref: 'main' });
    const chosen = async (claims, fields) =>
      (await exchange(push({ repository, ...claims }), fields)).body.trust.id;
    expect(await chosen({})).toBe(narrow.id);
    expect(await chosen({ ref: 'refs/heads/topic' })).toBe(wide.id);
    expect(await chosen({}, { project: wide.projects[0].local_id })).toBe(wide.id);
  });

  it('loses its token when that expires, or the trust is removed', async () => {
    const repository = 'acme/brief';
    const { id, name } = await trust({ repository, lifetime_minutes: 5 });
    const first = await jobOf(push({ repository }));
    const { expires_at: expiry } = await first.get('/v1/me');
    expect(Date.parse(expiry)).toBeLessThanOrEqual(Date.now() + 5 * 60_000);
    await sql(
      instance,
      "UPDATE tokens SET expires_at = now() - interval '1 second' WHERE trust_id = $1",
      [id],
    );
    expect(await outcomeOf(first, 'GET', '/v1/me')).toBe('401 unauthenticated');

    const second = await jobOf(push({ repository }));
    expect(await outcomeOf(second, 'GET', '/v1/me')).toBe('200');
    expect((await org.run(ROOT, 'trust list')).trusts).toContainEqual(
      expect.objectContaining({ id, last_used_at: expect.any(String) }),
    );
    await org.run(ROOT, `trust remove ${name}`);
    expect(await outcomeOf(second, 'GET', '/v1/me')).toBe('401 unauthenticated');
    expect((await exchange(push({ repository }))).body.code).toBe('ci_not_trusted');
  });
});

describe('the exchange', () => {
  const soon = () => Math.floor(Date.now() / 1000) + 300;
  const unsigned = () =>
    new UnsecuredJWT({ ...GITHUB_PUSH, iss: issuer.url, aud: instance.url, exp: soon() }).encode();
  const signedBy = async (alg) => push({}, { alg, key: (await generateKeyPair(alg)).privateKey });

  it.each([
    [
      'another repository',
      () => push({ repository: 'other/agents' }),
      'ci_not_trusted',
      'other/agents',
    ],
    [
      'a repository with a longer name',
      () => push({ repository: 'acme/agents-2' }),
      'ci_not_trusted',
      'agents-2',
    ],
    [
      'a new repository of the same name',
      () => push({ repository_id: '75' }),
      'ci_not_trusted',
      'acme/agents',
    ],
    [
      'another branch',
      () => push({ ref: 'refs/heads/topic' }),
      'ci_not_trusted',
      'refs/heads/topic',
    ],
    [
      "a tag with the branch's name",
      () => push({ ref: 'refs/tags/main' }),
      'ci_not_trusted',
      'refs/tags/main',
    ],
    [
      'a pull request that runs as the branch',
      () => push({ event_name: 'pull_request_target' }),
      'ci_not_trusted',
      'pull request',
    ],
    ['another issuer', () => push({ iss: `${issuer.url}/other` }), 'ci_not_trusted', 'issuer'],
    ['another audience', () => push({ aud: 'another-service' }), 'ci_token_invalid', 'audience'],
    ['an expired token', () => push({ exp: soon() - 600 }), 'ci_token_invalid', 'expired'],
    ['a token without expiry', () => push({ exp: undefined }), 'ci_token_invalid', 'exp'],
    ['a token for later', () => push({ nbf: soon() + 600 }), 'ci_token_invalid', 'nbf'],
    ['another key', () => signedBy('RS256'), 'ci_token_invalid', "issuer's keys"],
    ['another algorithm', () => signedBy('ES256'), 'ci_token_invalid', 'RS256'],
    [
      'the public key as a shared secret',
      () => push({}, { alg: 'HS256', key: Buffer.from(issuer.jwk.n) }),
      'ci_token_invalid',
      'RS256',
    ],
    ['no signature', unsigned, 'ci_token_invalid', 'RS256'],
    ['text that is no JWT', () => 'not.a.token', 'ci_token_invalid', 'not a JWT'],
  ])('refuses %s', async (_, make, code, cause) => {
    const token = await make();
    const { body, bytes } = await exchange(token);
    expect(body).toMatchObject({ status: 401, code, detail: expect.stringContaining(cause) });
    expect(String(bytes)).not.toContain(token);
  });

  it('answers alike for an org that trusts nothing and one that does not exist', async () => {
    const { slug } = await seedOrg(instance);
    const detailOf = async (name) =>
      (await exchange(push(), { org: name })).body.detail.replace(name, '');
    expect(await detailOf(slug)).toBe(await detailOf(uniqueName('absent')));
  });

  it('asks the issuer for its keys once, and keeps neither token', async () => {
    const jwt = await push();
    const { body, headers } = await exchange(jwt);
    expect(issuer.requests).toEqual(['/.well-known/openid-configuration', '/keys']);
    await expect.poll(() => api.output.stdout).toContain(headers.get('x-request-id'));
    for (const secret of [body.token.slice(4), jwt.split('.')[2]]) {
      expect(api.output.stdout + api.output.stderr).not.toContain(secret);
      expect(await tablesHolding(instance, secret)).toEqual([]);
    }
  });

  it("does not blame the token when the issuer's keys cannot be read", async () => {
    const iss = `${issuer.url}/away`;
    await trust({ repository: 'acme/agents', issuer: iss });
    expect((await exchange(push({ iss }))).body).toMatchObject({
      code: 'ci_issuer_unreachable',
      retryable: true,
    });
  });
});

describe('a new trust', () => {
  it.each([
    [{ repository: '*/agents' }, 'invalid_request'],
    [{ repository: 'acme*/agents' }, 'invalid_request'],
    [{ repository: 'https://example.test/acme/agents' }, 'invalid_request'],
    [{ enviroment: 'production' }, 'invalid_request'],
    [{ ref: '' }, 'invalid_request'],
    [{ projects: [] }, 'invalid_request'],
    [{ scopes: ['gate:manage'] }, 'invalid_request'],
    [{ projects: ['absent'] }, 'not_found'],
  ])('is refused with %j', async (fields, code) => {
    await expect(trust({ repository: 'acme/agents', ...fields })).rejects.toThrow(code);
  });

  it('needs a name of its own', async () => {
    const { name } = await trust({ repository: 'acme/named' });
    await expect(trust({ repository: 'acme/other', name })).rejects.toThrow('name_taken');
  });
});
