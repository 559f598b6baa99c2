import MarkdownIt from 'markdown-it';
import { beforeEach, expect, inject, it } from 'vitest';
import { HEAD, startCodeHost } from '../../support/code-hosts.ts';
import { scratchFolder } from '../../support/processes.ts';
import { runFiles } from '../../support/rook-files.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { gatedProject, runId } from './gating.ts';

const HOSTILE = '@all #1 <img src=x> ![a](//b) `\n/close';
const folder = scratchFolder();

const git = { commit: HEAD, branch: 'fix', default_branch: 'main', pull_request: true };

let org, project;
beforeEach(async () => {
  org ??= await seedOrg(inject('instance'));
  project = await gatedProject(org);
});

async function gate(run, env) {
  const line = `gate ${run.id} --project ${project.id} --comment`;
  const { code, result, events } = await org.cli(folder, line, env);
  const warning = events.find((event) => event.code === 'comment_failed')?.message;
  return { code, comment: result.comment, warning, url: result.url };
}

it('comments the verdict and what changed, once for each agent, and quotes evidence as text', async () => {
  await project.send(['Pass', 'Pass'], { id: runId(1) });
  const files = runFiles({ id: runId(2), results: ['Pass', 'Fail', 'Pass'] });
  files[Object.keys(files).find((path) => path.endsWith('SC-002/request.json'))].goal = HOSTILE;
  const failed = await project.sendFiles(files, { id: runId(2), git });
  const otherAgent = await project.send(['Pass'], { agent: 'other', git });
  const host = await startCodeHost('GitHub');
  await gate(failed, host.env());
  expect(await gate(otherAgent, host.env())).toMatchObject({ code: 0, comment: 'posted' });
  const again = await gate(failed, host.env());
  expect(again).toMatchObject({ code: 2, comment: 'posted' });

  const [{ body }, other, ...rest] = host.comments;
  expect([other.body, rest]).toEqual([expect.stringMatching(/✅ pass[^]*no baseline yet/), []]);
  expect(body).toContain('❌ block');
  expect(body).toContain(`(${again.url})`);
  expect(body).toContain('- Passed there, and fails here (1): ` SC-002 `\n- New (1): ` SC-003 `');
  expect(body).toMatch(/Failures by cause[^]*@all/);
  const html = new MarkdownIt({ html: true, linkify: true }).render(body);
  expect(html.replace(/<code>.*?<\/code>/g, '')).not.toMatch(/@all|#1|<img|close/);
});

it('replaces a pass with a block when the server makes no decision', async () => {
  const host = await startCodeHost('GitLab');
  await project.send(['Pass'], { agent: 'third', git: { ...git, commit: 'f'.repeat(40) } });
  const line = `gate --project ${project.id} --entity third --comment`;
  await org.cli(folder, line, host.env());
  expect(host.comments).toMatchObject([{ body: expect.stringContaining('✅ pass') }]);
  const { code } = await org.cli(folder, line, { ...host.env(), ROOKERY_TOKEN: 'revoked' });
  expect(code).toBe(3);
  expect(host.comments).toMatchObject([{ body: expect.stringMatching(/❌ block[^]*no decision/) }]);
});

it('keeps its exit code, and says what to set, when the token may not write', async () => {
  const passed = await project.send(['Pass'], { agent: 'other', git });
  const failed = await project.send(['Fail'], { git });
  const [github, gitlab] = [await startCodeHost('GitHub'), await startCodeHost('GitLab')];
  const jobTokenOnly = { ...gitlab.env('', HEAD), CI_COMMIT_SHA: HEAD, CI_JOB_TOKEN: 'job' };
  expect(
    await Promise.all([gate(passed, github.env('read-only')), gate(failed, jobTokenOnly)]),
  ).toMatchObject([
    { code: 0, comment: 'failed', warning: expect.stringContaining('`pull-requests: write`') },
    { code: 2, comment: 'failed', warning: expect.stringContaining('CI_JOB_TOKEN cannot write') },
  ]);
  expect([github.comments, gitlab.requests]).toEqual([[], []]);
});
